/* The walk goes back in time, so it meets a stay's end first. Only two versions are in memory at once. */
#include "tool/git/stays.h"

#include "hw/hw.h"
#include "tool/kinds/kind.h"

/* The findings on the later side of a commit. */
typedef struct {
    const GPtrArray *findings;
    GBytes *bytes;
    int depth;
    GHashTable *stays; /* of each finding */
} Later;

static void phase_clear(gpointer phase)
{
    g_free(((Phase *)phase)->fingerprint);
}

static void stay_free(gpointer data)
{
    Stay *stay = data;

    g_array_unref(stay->phases);
    likeness_free(stay->first);
    likeness_free(stay->last);
    g_free(stay);
}

static Stay *add_stay(const Track *track, const Finding *finding, int ended)
{
    Stay *stay = g_new0(Stay, 1);

    *stay = (Stay){
        .path = track->findings ? ((const Finding *)track->findings->pdata[0])->file
                                : g_array_index(track->history->versions, FileVersion, 0).path,
        .ended = ended,
        .phases = g_array_new(FALSE, FALSE, sizeof(Phase)),
        .last = likeness_new(finding, NULL, stay),
        .is_design = (finding_is_bound(finding) || finding->rule->except_usual) && !finding->excused,
    };
    g_array_set_clear_func(stay->phases, phase_clear);
    g_ptr_array_add(track->stays, stay);
    return stay;
}

static Phase *oldest_phase(const Stay *stay)
{
    return stay->phases->len ? &g_array_index(stay->phases, Phase, stay->phases->len - 1) : NULL;
}

static void extend(Stay *stay, const Finding *finding, const FileVersion *version)
{
    Phase *oldest = oldest_phase(stay);
    const Phase phase = {version, finding->number, g_strdup(finding->fingerprint), version->commit};

    if (oldest && finding->number < oldest->number)
        stay->is_design = FALSE;
    if (!oldest || finding->number < oldest->number || finding->number > oldest->number) {
        g_array_append_val(stay->phases, phase);
    } else {
        phase_clear(oldest);
        *oldest = phase;
    }
}

/* Maps findings of `snapshot` to those that they became. */
static GHashTable *successors_of(const Snapshot *snapshot, const Later *later)
{
    g_autoptr(GHashTable) unmatched = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) before = g_ptr_array_new_with_free_func((GDestroyNotify)likeness_free);
    g_autoptr(GPtrArray) after = g_ptr_array_new_with_free_func((GDestroyNotify)likeness_free);
    GHashTable *successors = g_hash_table_new(NULL, NULL);

    EACH (Finding, finding, later->findings)
        g_hash_table_insert(unmatched, finding->fingerprint, finding);
    EACH (Finding, finding, snapshot->scan->findings) {
        gpointer same = NULL;

        if (g_hash_table_steal_extended(unmatched, finding->fingerprint, NULL, &same))
            g_hash_table_insert(successors, finding, same);
        else
            g_ptr_array_add(before, likeness_new(finding, later->bytes, finding));
    }
    EACH (Finding, finding, later->findings)
        if (before->len && g_hash_table_contains(unmatched, finding->fingerprint))
            g_ptr_array_add(after, likeness_new(finding, snapshot->bytes, finding));

    g_autoptr(GHashTable) respelled = likeness_pair(before, after, TRUE);
    EACH (const Likeness, new, after)
        if (g_hash_table_contains(respelled, new->data))
            g_hash_table_insert(successors, g_hash_table_lookup(respelled, new->data), new->data);
    return successors;
}

/* The stays that are left in `later` have no earlier version. */
static void begin_the_rest(const Later *later, gboolean maybe_earlier)
{
    EACH (const Finding, finding, later->findings) {
        Stay *stay = g_hash_table_lookup(later->stays, finding);

        if (stay) {
            stay->began = stay->phases->len ? oldest_phase(stay)->since->depth : DEPTH_UNCOMMITTED;
            stay->began_earlier = maybe_earlier && stay->phases->len;
            stay->first = likeness_new(finding, NULL, stay);
        }
    }
    g_hash_table_unref(later->stays);
}

/* Adds `step` to the count of each string that stands outside a comment. */
static void count_strings(GHashTable *counts, GBytes *bytes, int step)
{
    const Pattern *pattern = PATTERN("//.*(*SKIP)(*FAIL)|\"([^\"\\n]*)\"");
    gsize length = 0;
    const char *text = bytes ? g_bytes_get_data(bytes, &length) : NULL;
    Match match;

    for (guint at = 0; length && pattern_find(pattern, text, length, at, &match); at = match_next(&match)) {
        char *string = g_strndup(text + match.groups[1].start, match.groups[1].end - match.groups[1].start);

        g_hash_table_insert(counts, string,
                            GINT_TO_POINTER(GPOINTER_TO_INT(g_hash_table_lookup(counts, string)) + step));
    }
}

/* Whether both sides of a commit spell an entry equally often. `changes` is filled when it is first needed. */
static gboolean is_spelled_on_both_sides(const Finding *finding, const Snapshot *snapshot, const Later *later,
                                         GHashTable *changes)
{
    if (!kind_of(finding)->listed)
        return FALSE;
    if (!g_hash_table_size(changes)) {
        count_strings(changes, snapshot->bytes, -1);
        count_strings(changes, later->bytes, 1);
    }
    return !g_hash_table_lookup(changes, finding->name);
}

/* What is committed and not among the present findings may only have been left out of them, so it has not ended. */
static Later step_back(const Track *track, const Snapshot *snapshot, const Later *later, GHashTable *successors)
{
    const int ended = later->depth == DEPTH_UNCOMMITTED ? track->history->deleted : later->depth;
    g_autoptr(GHashTable) changes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GHashTable *stays = g_hash_table_new(NULL, NULL);

    EACH (Finding, finding, snapshot->scan->findings) {
        const Finding *successor = g_hash_table_lookup(successors, finding);
        Stay *stay = successor ? g_hash_table_lookup(later->stays, successor) : add_stay(track, finding, ended);

        if (!g_hash_table_remove(later->stays, successor))
            stay->spelled_after = is_spelled_on_both_sides(finding, snapshot, later, changes);
        extend(stay, finding, snapshot->version);
        g_hash_table_insert(stays, finding, stay);
    }
    EACH (const Finding, finding, later->findings) {
        Stay *stay = g_hash_table_lookup(later->stays, finding);

        if (stay)
            stay->spelled_before = is_spelled_on_both_sides(finding, snapshot, later, changes);
    }
    begin_the_rest(later, FALSE);
    return (Later){snapshot->scan->findings, snapshot->bytes, snapshot->version->depth, stays};
}

/* A version that is not sound may hide findings. It shows that a workaround was there, but not that it was absent. */
static void pass_over(const Snapshot *snapshot, const Later *later, GHashTable *successors)
{
    EACH (const Finding, finding, snapshot->scan->findings)
        if (g_hash_table_contains(successors, finding))
            extend(g_hash_table_lookup(later->stays, g_hash_table_lookup(successors, finding)), finding,
                   snapshot->version);
}

static void snapshot_clear(Snapshot *snapshot)
{
    g_clear_pointer(&snapshot->bytes, g_bytes_unref);
    g_clear_pointer(&snapshot->scan, scan_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Snapshot, snapshot_clear)

Scan *past_scan(const PastReader *reader, const char *path, GBytes *bytes)
{
    return bytes ? scan_version(reader->rules, &(Source){.path = (char *)path, .taught = reader->taught}, bytes, NULL)
                 : NULL;
}

void track_read(Track *track, const PastReader *reader)
{
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    const Source *source = track->findings ? ((const Finding *)track->findings->pdata[0])->site->source : NULL;
    Later later = {source ? track->findings : none, source ? source->bytes : NULL, DEPTH_UNCOMMITTED,
                   g_hash_table_new(NULL, NULL)};
    g_auto(Snapshot) next = {0};

    track->stays = g_ptr_array_new_with_free_func(stay_free);
    track->whole = track->history->whole;
    EACH (Finding, finding, later.findings) {
        Stay *stay = add_stay(track, finding, DEPTH_NEVER);

        stay->finding = finding;
        g_hash_table_insert(later.stays, finding, stay);
    }
    EACH_IN (const FileVersion, version, track->history->versions) {
        g_auto(Snapshot) snapshot = {version, repo_blob(reader->repo, &version->blob), NULL};

        snapshot.scan = source && snapshot.bytes ? scan_version(reader->rules, source, snapshot.bytes, NULL)
                                                 : past_scan(reader, version->path, snapshot.bytes);
        if (!snapshot.scan || hw_interrupted()) {
            track->whole = FALSE;
            break;
        }

        g_autoptr(GHashTable) successors = successors_of(&snapshot, &later);
        if (snapshot.scan->warnings->len && version_index) {
            pass_over(&snapshot, &later, successors);
            continue;
        }
        if (source)
            reader->visit(track, &snapshot, &next, successors, reader->data);
        later = step_back(track, &snapshot, &later, successors);
        snapshot_clear(&next);
        next = snapshot;
        snapshot = (Snapshot){0};
    }
    begin_the_rest(&later, !track->whole);
}

Track *track_new(const FileHistory *history, const GPtrArray *findings)
{
    return g_memdup2(&(Track){.history = history, .findings = findings}, sizeof(Track));
}

void track_free(Track *track)
{
    g_ptr_array_unref(track->stays);
    g_free(track);
}
