#include "tool/git/age.h"

#include "tool/comments/comments.h"
#include "tool/git/removal.h"
#include "tool/scan/scan.h"
#include <string.h>

typedef struct {
    guint depth; /* it was pinned from this many commits back */
    char *version;
} Pin;

typedef struct {
    const Config *config;
    const Repo *repo;
    GHashTable *histories;
    GPtrArray *pins; /* newest first */
    gboolean pins_whole;
} Past;

/* One finding, followed back through its file's versions. */
typedef struct {
    Finding *finding;
    const FileVersion *arrival; /* the oldest version of its unbroken stay */
    gboolean stay_ended;
    gboolean retried; /* it has a retry mark, which it did not arrive with */
    /* The walk goes back in time, so these are of the stay that it is in. */
    const FileVersion *earliest; /* NULL between stays */
    const FileVersion *removal;  /* the version that ended the stay, if that was a real removal */
    gboolean came_back;
    gboolean was_absent; /* at any value, in some version that the walk has passed */
} Trace;

static void pin_free(gpointer pin)
{
    g_free(((Pin *)pin)->version);
    g_free(pin);
}

static void read_pins(Past *past)
{
    const FileHistory *history = g_hash_table_lookup(past->histories, past->config->pin_file);

    past->pins_whole = history->whole;
    for (guint i = 0; i < history->versions->len; i++) {
        const FileVersion *version = &g_array_index(history->versions, FileVersion, i);
        g_autoptr(GBytes) bytes = repo_blob(past->repo, &version->blob);
        Match match;

        if (!bytes) {
            past->pins_whole = FALSE;
            return;
        }
        if (!g_bytes_get_size(bytes) ||
            !pattern_find(past->config->pin_pattern, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), 0, &match))
            continue;

        const Span span = match.groups[match.groups[1].end ? 1 : 0];
        Pin *pin = g_new0(Pin, 1);
        *pin = (Pin){version->depth, g_strndup(match.subject + span.start, span.end - span.start)};
        g_ptr_array_add(past->pins, pin);
    }
}

static void hold(Finding *finding, char *why)
{
    if (finding->hold)
        g_free(why);
    else
        finding->hold = why;
}

static void snapshot_clear(Snapshot *snapshot)
{
    g_clear_pointer(&snapshot->bytes, g_bytes_unref);
    g_clear_pointer(&snapshot->scan, scan_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Snapshot, snapshot_clear)

/* A mark that came back with the workaround was meant for the time before. */
static gboolean has_new_retry_mark(const Finding *now, const Finding *then)
{
    g_autofree char *line = marks_retry_line(now->comment);

    return line && (!then->comment || !strstr(then->comment, line));
}

/* The walk has passed the beginning of a stay. */
static void close_stay(const Past *past, const FileHistory *history, Trace *trace)
{
    trace->came_back |= trace->removal && !removal_backs_out(past->repo, history, trace->removal, trace->earliest);
    trace->removal = NULL;
    trace->earliest = NULL;
}

/* `then` is the finding as `snapshot` has it, and `next` the version after that. */
static void follow(Trace *trace, const Finding *then, const Snapshot *snapshot, const Snapshot *next)
{
    if (!trace->stay_ended) {
        trace->arrival = snapshot->version;
        trace->retried = has_new_retry_mark(trace->finding, then);
    } else if (trace->arrival && !trace->earliest && removal_is_real(then, snapshot, next)) {
        trace->removal = next->version;
    }
    trace->earliest = snapshot->version;
}

/* A tolerance counts as present only at its current value or looser, so tightening it is a removal too. */
static void follow_each(const Past *past, const FileHistory *history, GArray *traces, const Snapshot *snapshot,
                        const Snapshot *next)
{
    g_autoptr(GHashTable) present = g_hash_table_new(g_str_hash, g_str_equal);

    EACH (Finding, finding, snapshot->scan->findings)
        g_hash_table_insert(present, finding->fingerprint, finding);
    for (guint n = 0; n < traces->len; n++) {
        Trace *trace = &g_array_index(traces, Trace, n);
        const Finding *then = g_hash_table_lookup(present, trace->finding->fingerprint);

        trace->was_absent |= !then;
        if (then && !trace->was_absent && finding_is_bound(trace->finding) && then->number < trace->finding->number)
            strings_add(trace->finding->earlier_values, then->value);
        if (!then || then->number < trace->finding->number) {
            trace->stay_ended = TRUE;
            close_stay(past, history, trace);
        } else {
            follow(trace, then, snapshot, next);
        }
    }
}

/* FALSE if a version is missing from the clone. */
static gboolean follow_all(const Past *past, const FileHistory *history, GArray *traces)
{
    g_auto(Snapshot) next = {0};

    for (guint i = 0; i < history->versions->len; i++) {
        const FileVersion *version = &g_array_index(history->versions, FileVersion, i);
        g_auto(Snapshot) snapshot = {version, repo_blob(past->repo, &version->blob), NULL};

        /* The findings may be the working tree's; if not, the newest version needs no second scan. */
        if (i == 0 && snapshot.bytes &&
            g_bytes_equal(snapshot.bytes, g_array_index(traces, Trace, 0).finding->site->source->bytes)) {
            for (guint n = 0; n < traces->len; n++)
                g_array_index(traces, Trace, n).arrival = version;
            continue;
        }
        snapshot.scan = snapshot.bytes
                            ? scan_version(past->config->rules, g_array_index(traces, Trace, 0).finding->site->source,
                                           snapshot.bytes, NULL)
                            : NULL;
        if (!snapshot.scan || hw_interrupted())
            return FALSE;
        if (snapshot.scan->warnings->len)
            continue;
        follow_each(past, history, traces, &snapshot, &next);
        snapshot_clear(&next);
        next = snapshot;
        snapshot = (Snapshot){0};
    }
    return history->whole;
}

/* Whether a later release is pinned now than `depth` commits back, or than the first one to be pinned after that. */
static gboolean sdk_moved_on(const Past *past, guint depth)
{
    const Pin *const *pins = (const Pin *const *)past->pins->pdata;
    guint then = 0;

    while (then + 1 < past->pins->len && pins[then]->depth < depth)
        then++;
    return then > 0 && version_compare(pins[0]->version, pins[then]->version) > 0;
}

static void hold_returned(const Past *past, const Trace *trace)
{
    if (trace->came_back && !trace->retried && !sdk_moved_on(past, trace->arrival->depth))
        hold(trace->finding,
             g_strdup_printf("it was removed once and came back in commit %.10s; it is examined again once %sit is "
                             "marked `unskip: retry`",
                             git_oid_tostr_s(&trace->arrival->commit),
                             past->pins->len ? "a later SDK is pinned, or " : ""));
}

/* A bound that overrides nothing is how its test was designed, unless something says that it was loosened. */
static void hold_authors_bound(const Trace *trace, gboolean whole)
{
    Finding *finding = trace->finding;
    g_autofree char *retry = marks_retry_line(finding->comment);

    if (!finding_is_bound(finding) || finding->excused || finding->earlier_values->len || retry)
        return;
    hold(finding, g_strdup_printf("it is its author's bound: it overrides no default, gives no excuse, and %s; "
                                  "`// unskip: retry` has it examined",
                                  whole || trace->was_absent ? "was never raised"
                                                             : "this clone lacks the history that could show a raise"));
}

static void note_arrival(const Repo *repo, Finding *finding, const git_oid *arrival)
{
    g_autoptr(git_commit) commit = NULL;

    if (git_commit_lookup(&commit, repo->git, arrival) != 0)
        return;

    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(git_commit_time(commit));
    g_autofree char *day = time ? g_date_time_format(time, "%F") : NULL;
    const char *message = git_commit_message(commit);

    finding->added_in = intern(git_oid_tostr_s(arrival));
    finding->added_on = intern(day);
    finding->added_by = intern(git_commit_author(commit)->name);
    finding->added_subject = interned("%.*s", (int)strcspn(message, "\r\n"), message);
    tickets_add(message, finding->tickets);
}

static void date(const Past *past, const Trace *trace, gboolean whole)
{
    const Config *config = past->config;
    Finding *finding = trace->finding;
    const gboolean dated = !trace->arrival || trace->stay_ended || whole;
    const guint depth = trace->arrival ? trace->arrival->depth : 0; /* without an arrival it is not committed yet */

    if (dated && trace->arrival)
        note_arrival(past->repo, finding, &trace->arrival->commit);
    EACH (const Pin, pin, past->pins)
        if (dated && !finding->sdk_version && pin->depth >= depth)
            finding->sdk_version = g_strdup(pin->version);
    if (config->pin_file && (config->examine_through || config->keep_recent) && !finding->sdk_version &&
        (!dated || !past->pins_whole))
        hold(finding, g_strdup("its age is unknown, because this shallow or partial clone lacks the history"));
}

static void trace_file(gpointer file, gpointer data)
{
    const GPtrArray *findings = file;
    const Past *past = data;
    const char *path = ((const Finding *)findings->pdata[0])->file;
    const FileHistory *history = g_hash_table_lookup(past->histories, path);
    g_autoptr(GArray) traces = g_array_new(FALSE, FALSE, sizeof(Trace));

    EACH (Finding, finding, findings)
        g_array_append_vals(traces, &(Trace){.finding = finding}, 1);

    const gboolean whole = follow_all(past, history, traces);
    for (guint i = 0; i < traces->len; i++) {
        Trace *trace = &g_array_index(traces, Trace, i);

        close_stay(past, history, trace);
        hold_returned(past, trace);
        hold_authors_bound(trace, whole);
        date(past, trace, whole);
    }
}

/* The oldest of the last `keep_recent` releases; NULL if the history at hand has fewer and may be cut short. */
static const char *oldest_recent(const Past *past)
{
    g_autoptr(GPtrArray) releases = g_ptr_array_new();

    EACH (const Pin, pin, past->pins)
        if (releases->len < past->config->keep_recent && !strings_contain(releases, pin->version))
            g_ptr_array_add(releases, pin->version);
    return releases->len && (releases->len == past->config->keep_recent || past->pins_whole)
               ? releases->pdata[releases->len - 1]
               : NULL;
}

static void hold_recent(const Past *past, const GPtrArray *findings)
{
    const Config *config = past->config;
    const char *recent = oldest_recent(past);

    EACH (Finding, finding, findings) {
        const char *version = finding->sdk_version;

        if (!version)
            continue;
        if (config->examine_through && version_compare(version, config->examine_through) > 0)
            hold(finding, g_strdup_printf("it is for SDK %s, and `sdk.examine_through` is %s", version,
                                          config->examine_through));
        else if (recent && version_compare(recent, version) <= 0)
            hold(finding,
                 g_strdup_printf("it is for SDK %s, and `sdk.keep_recent` holds those from %s on", version, recent));
        else if (config->keep_recent && !recent && past->repo)
            hold(finding,
                 g_strdup("the recent releases are unknown, because this clone lacks the history of `sdk.pin`"));
    }
}

char *age_date(const Config *config, const Repo *repo, const git_oid *commit, const GPtrArray *findings, guint threads)
{
    g_autoptr(GPtrArray) files = findings_by_file(findings);
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    g_autoptr(GPtrArray) pins = g_ptr_array_new_with_free_func(pin_free);

    EACH (const GPtrArray, file, files)
        g_ptr_array_add(paths, ((const Finding *)file->pdata[0])->file);
    if (config->pin_file && !strings_contain(paths, config->pin_file))
        g_ptr_array_add(paths, config->pin_file);

    g_autoptr(GHashTable) histories = repo ? history_read(repo, commit, paths) : NULL;
    Past past = {config, repo, histories, pins, FALSE};
    if (repo && config->pin_file)
        read_pins(&past);
    if (repo && config->pin_file && !pins->len)
        diagnose("%s: warning: `sdk.pin` finds no version in this file", config->pin_file);
    if (repo) {
        GThreadPool *pool = g_thread_pool_new(trace_file, &past, (int)threads, TRUE, NULL);

        EACH (GPtrArray, file, files)
            g_thread_pool_push(pool, file, NULL);
        g_thread_pool_free(pool, FALSE, TRUE);
    }
    hold_recent(&past, findings);
    return pins->len ? g_strdup(((const Pin *)pins->pdata[0])->version) : NULL;
}
