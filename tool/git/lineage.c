/* A workaround that a commit brings to a file was moved if the commit takes one like it from another file, and copied
 * if another file had the very same then.
 *
 * To read every version of every file would take too long. So one version of a file decides whether all are read: its
 * last, and the one that it had before a commit that brought one of the findings. */
#include "tool/git/lineage.h"

#include "tool/git/merges.h"
#include "tool/sites/site.h"

/* A repository that has had more files than this is taken to keep its tests under names that say so. */
enum { MOST_FILES_TO_SAMPLE = 2000 };

typedef struct {
    const LineageScope *scope;
    PastReader reader;
    GPtrArray *tracks;
    GHashTable *tracked; /* FileHistory */
    GHashTable *names;   /* the findings' keys by which two files can be linked */
    GHashTable *sampled; /* the commits whose replaced files have been looked at */
} Tracing;

typedef struct {
    const FileHistory *file;
    const git_oid *blob;
    const char *path;
    gboolean is_of_interest;
} Sample;

static void in_threads(const Tracing *tracing, GFunc work, const GPtrArray *items, guint from)
{
    GThreadPool *pool = g_thread_pool_new(work, (gpointer)tracing, (int)tracing->scope->threads, TRUE, NULL);

    for (guint i = from; i < items->len; i++)
        g_thread_pool_push(pool, items->pdata[i], NULL);
    g_thread_pool_free(pool, FALSE, TRUE);
}

/* Which files are read. */

static void add_track(const Tracing *tracing, const FileHistory *file, const GPtrArray *findings)
{
    if (g_hash_table_add(tracing->tracked, (gpointer)file))
        g_ptr_array_add(tracing->tracks, track_new(file, findings));
}

static void read_track(gpointer track, gpointer tracing)
{
    track_read(track, &((const Tracing *)tracing)->reader);
}

static gboolean has_test_path(const char *path)
{
    return pattern_in(PATTERN("(?i)test|\\.(?:patch|diff)\\z"), path);
}

static void add_sample(const Tracing *tracing, GPtrArray *samples, Sample sample)
{
    const Config *config = tracing->scope->config;

    if (!sample.file->renamed && !g_hash_table_contains(tracing->tracked, sample.file) &&
        (tracing->scope->history->files->len <= MOST_FILES_TO_SAMPLE || has_test_path(sample.path)) &&
        scan_wants(config->rules, sample.path) && !text_matches_glob(config->exclude, sample.path))
        g_ptr_array_add(samples, g_memdup2(&sample, sizeof sample));
}

static void add_names(GHashTable *names, const Track *track)
{
    EACH (const Stay, stay, track->stays) {
        for (Alike alike = ALIKE_IN_NAME; stay->finding && alike <= ALIKE_BUT_FOR_SUITE; alike++) {
            g_hash_table_add(names, stay->first->keys[alike]);
            g_hash_table_add(names, stay->last->keys[alike]);
        }
    }
}

static gboolean is_test_file(const char *path, GBytes *bytes)
{
    const Pattern *in_code = PATTERN("TEST|_tests?\\b|\\b(?:add|set)_tests?");

    return has_test_path(path) ||
           (bytes && g_bytes_get_size(bytes) &&
            pattern_find(in_code, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), 0, NULL));
}

static void look_at(gpointer item, gpointer data)
{
    const Tracing *tracing = data;
    Sample *sample = item;
    const GPtrArray *paths = tracing->scope->test_paths;
    const gboolean counts = paths && text_is_under(paths, sample->path);
    g_autoptr(GBytes) bytes = hw_interrupted() ? NULL : repo_blob(tracing->reader.repo, sample->blob);

    sample->is_of_interest = counts && is_test_file(sample->path, bytes);

    g_autoptr(Scan) scan = sample->is_of_interest ? NULL : past_scan(&tracing->reader, sample->path, bytes);
    for (guint i = 0; scan && i < scan->findings->len && !sample->is_of_interest; i++) {
        Likeness *likeness = likeness_new(scan->findings->pdata[i], NULL, NULL);

        sample->is_of_interest = counts || g_hash_table_contains(tracing->names, likeness->keys[ALIKE_IN_NAME]) ||
                                 g_hash_table_contains(tracing->names, likeness->keys[ALIKE_BUT_FOR_SUITE]);
        likeness_free(likeness);
    }
}

/* Returns whether any file was added. */
static gboolean read_files_of_interest(const Tracing *tracing, const GPtrArray *samples)
{
    const guint known = tracing->tracks->len;

    in_threads(tracing, look_at, samples, 0);
    EACH (const Sample, sample, samples)
        if (sample->is_of_interest)
            add_track(tracing, sample->file, NULL);
    in_threads(tracing, read_track, tracing->tracks, known);
    return tracing->tracks->len > known;
}

static void sample_last_versions(const Tracing *tracing)
{
    g_autoptr(GPtrArray) samples = g_ptr_array_new_with_free_func(g_free);

    EACH (const FileHistory, file, tracing->scope->history->files) {
        const FileVersion *last = file->versions->len ? &g_array_index(file->versions, FileVersion, 0) : NULL;

        if (last)
            add_sample(tracing, samples, (Sample){file, &last->blob, last->path, FALSE});
    }
    read_files_of_interest(tracing, samples);
}

static gboolean sample_replaced_versions(const Tracing *tracing, const GPtrArray *stays)
{
    g_autoptr(GPtrArray) samples = g_ptr_array_new_with_free_func(g_free);

    EACH (const Stay, stay, stays) {
        const Stay *oldest = stay;

        while (stay->finding && oldest->origin)
            oldest = oldest->origin;
        if (!stay->finding || oldest->began == DEPTH_UNCOMMITTED)
            continue;

        const PastCommit *commit = history_commit(tracing->scope->history, oldest->began);
        if (g_hash_table_add(tracing->sampled, (gpointer)commit))
            EACH_IN (const Replaced, replaced, commit->replaced)
                add_sample(tracing, samples, (Sample){replaced->file, &replaced->blob, replaced->path, FALSE});
    }
    return read_files_of_interest(tracing, samples);
}

/* Links between files. */

static void link_moves(const GPtrArray *stays)
{
    g_autoptr(GHashTable) ending = lists_new();
    g_autoptr(GHashTable) beginning = lists_new();
    GHashTableIter commits;
    gpointer depth = NULL;
    gpointer brought = NULL;

    EACH (const Stay, stay, stays) {
        lists_add(ending, GINT_TO_POINTER(stay->ended), stay->last);
        lists_add(beginning, GINT_TO_POINTER(stay->began), stay->first);
    }
    for (g_hash_table_iter_init(&commits, beginning); g_hash_table_iter_next(&commits, &depth, &brought);) {
        g_autoptr(GHashTable) pairs = likeness_pair(lists_get(ending, depth), brought, FALSE);

        EACH (const Likeness, first, (GPtrArray *)brought) {
            Stay *origin = g_hash_table_lookup(pairs, first->data);

            ((Stay *)first->data)->origin = origin;
            if (origin)
                origin->moved_on = TRUE;
        }
    }
}

/* Joins the stays of an entry whose list had a name that no rule knows for a while. */
static void link_gaps(const Track *track)
{
    g_autoptr(GPtrArray) ends = g_ptr_array_new();
    g_autoptr(GPtrArray) beginnings = g_ptr_array_new();

    EACH (const Stay, stay, track->stays) {
        if (stay->spelled_after && !stay->moved_on)
            g_ptr_array_add(ends, stay->last);
        if (stay->spelled_before && !stay->origin)
            g_ptr_array_add(beginnings, stay->first);
    }

    g_autoptr(GHashTable) pairs = likeness_pair(ends, beginnings, FALSE);
    EACH (Stay, stay, track->stays) {
        Stay *origin = g_hash_table_lookup(pairs, stay);

        if (origin && origin->ended > stay->began) {
            stay->origin = origin;
            origin->moved_on = TRUE;
        }
    }
}

/* `stays` has the oldest first. */
static void link_copies(const GPtrArray *stays)
{
    g_autoptr(GHashTable) alike = lists_new();

    EACH (const Stay, stay, stays) {
        lists_add(alike, intern(stay->first->keys[ALIKE_IN_ALL]), stay->first);
        lists_add(alike, intern(stay->last->keys[ALIKE_IN_ALL]), stay->last);
    }
    EACH (Stay, stay, stays) {
        const GPtrArray *candidates = lists_get(alike, intern(stay->first->keys[ALIKE_IN_ALL]));

        EACH (const Likeness, likeness, candidates) {
            const Stay *original = likeness->data;

            if (stay->origin || original->began <= stay->began)
                break;
            if (original->ended <= stay->began && original->path != stay->path &&
                likeness_is_copy(stay->first, likeness)) {
                stay->origin = original;
                stay->is_copy = TRUE;
            }
        }
    }
}

static int oldest_first(gconstpointer a, gconstpointer b)
{
    return (*(const Stay *const *)b)->began - (*(const Stay *const *)a)->began;
}

/* Returns the stays of all tracks. */
static GPtrArray *link_all(const GPtrArray *tracks)
{
    GPtrArray *stays = g_ptr_array_new();

    EACH (const Track, track, tracks)
        g_ptr_array_extend(stays, track->stays, NULL, NULL);
    EACH (Stay, stay, stays)
        stay->is_copy = stay->moved_on = FALSE;
    g_ptr_array_sort(stays, oldest_first);
    link_moves(stays);
    EACH (const Track, track, tracks)
        link_gaps(track);
    link_copies(stays);
    return stays;
}

/* An original may have had other values since it was copied. */
Arrival lineage_arrival(const Stay *stay)
{
    const double number = stay->finding->number;
    Arrival arrival = {NULL, TRUE};

    for (int passed = DEPTH_NEVER; stay; passed = stay->began, stay = stay->origin) {
        EACH_IN (Phase, phase, stay->phases) {
            if (phase->since->depth <= passed)
                continue;
            if (phase->number < number)
                return (Arrival){arrival.phase, TRUE};
            arrival.phase = phase;
        }
        arrival.known = !stay->began_earlier;
    }
    return arrival;
}

static void look_behind(gpointer phases, gpointer tracing)
{
    merges_look_behind(&((const Tracing *)tracing)->reader, phases);
}

static void look_behind_merges(const Tracing *tracing, const GPtrArray *stays)
{
    g_autoptr(GHashTable) by_version = lists_new();
    g_autoptr(GPtrArray) groups = g_ptr_array_new();

    EACH (const Stay, stay, stays) {
        const Phase *phase = stay->finding ? lineage_arrival(stay).phase : NULL;

        if (!phase || !history_commit(tracing->scope->history, phase->since->depth)->is_merge)
            continue;
        lists_add(by_version, phase->since, phase);
        if (lists_get(by_version, phase->since)->len == 1)
            g_ptr_array_add(groups, g_hash_table_lookup(by_version, phase->since));
    }
    in_threads(tracing, look_behind, groups, 0);
}

GPtrArray *lineage_read(const LineageScope *scope, const GPtrArray *files)
{
    g_autoptr(LearnedRules) taught = learned_rules_new();
    g_autoptr(GHashTable) tracked = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) sampled = g_hash_table_new(NULL, NULL);
    GPtrArray *tracks = g_ptr_array_new_with_free_func((GDestroyNotify)track_free);
    const Tracing tracing = {
        scope, {scope->repo, scope->config->rules, taught, scope->visit, scope->data}, tracks, tracked, names, sampled};

    EACH (const GPtrArray, findings, files) {
        const Finding *first = findings->pdata[0];

        add_track(&tracing, history_follow(scope->history, first->file), findings);
        if (first->site->source->taught)
            learned_rules_add_all(taught, first->site->source->taught);
    }
    in_threads(&tracing, read_track, tracks, 0);
    EACH (const Track, track, tracks)
        add_names(names, track);
    if (files->len || scope->test_paths)
        sample_last_versions(&tracing);
    for (gboolean more = TRUE; more;) {
        g_autoptr(GPtrArray) stays = link_all(tracks);

        more = sample_replaced_versions(&tracing, stays);
        if (!more)
            look_behind_merges(&tracing, stays);
    }
    return tracks;
}
