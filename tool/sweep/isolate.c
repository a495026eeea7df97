#include "tool/sweep/isolate.h"

#include <string.h>

typedef struct {
    Acceptance accepts;
    gpointer data;
    const GPtrArray *items;
    GPtrArray *good, *culprits;
} Bisection;

/* Adds items from `first` up to `end` to the good ones, as far as they are accepted. TRUE if all were. */
static gboolean add_range(Bisection *bisection, guint first, guint end, gboolean known_bad)
{
    const guint before = bisection->good->len;

    for (guint i = first; i < end; i++)
        g_ptr_array_add(bisection->good, bisection->items->pdata[i]);
    if (first == end || (!known_bad && bisection->accepts(bisection->good, bisection->data)))
        return TRUE;
    g_ptr_array_set_size(bisection->good, (int)before);
    if (end - first == 1) {
        g_ptr_array_add(bisection->culprits, bisection->items->pdata[first]);
        return FALSE;
    }

    /* The second half is tried even if the first was fine: a failure may have been chance. */
    add_range(bisection, first, first + (end - first) / 2, FALSE);
    add_range(bisection, first + (end - first) / 2, end, FALSE);
    return FALSE;
}

GPtrArray *isolate_culprits(const GPtrArray *items, Acceptance accepts, gpointer data)
{
    g_autoptr(GPtrArray) good = g_ptr_array_new();
    Bisection bisection = {accepts, data, items, good, g_ptr_array_new()};

    add_range(&bisection, 0, items->len, TRUE);
    return bisection.culprits;
}

typedef struct {
    Sweep *sweep;
    const BuildPlan *plan;
    GError *error;
    gboolean fatal; /* the workspace could not be written, or we were interrupted */
} Attempt;

static gboolean builds(const GPtrArray *findings, gpointer data)
{
    Attempt *attempt = data;
    Sweep *sweep = attempt->sweep;

    if (attempt->fatal)
        return TRUE;

    g_autoptr(GHashTable) overlay = attempt->plan->render(sweep, findings);
    g_clear_error(&attempt->error);
    attempt->fatal = !workspace_sync(sweep->workspace, overlay, &attempt->error);
    EACH (const Build, build, sweep->builds)
        if (!attempt->error)
            workspace_build(sweep->workspace, build, findings->len ? attempt->plan->purpose : "as it stands",
                            &attempt->error);
    attempt->fatal |= hw_interrupted() || (attempt->error && attempt->error->domain == G_FILE_ERROR);
    return !attempt->error;
}

/* The findings on lines at which the compiler reported an error. */
static GPtrArray *blame_by_log(const GString *log, const GPtrArray *findings)
{
    static Pattern *slot;
    g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GPtrArray *blamed = g_ptr_array_new();
    Match match;

    pattern_constant(&slot,
                     "(?m)^(?:[^\\n]*?[/\\\\])?(?<file>[^/\\\\:(\\n]++)[:(](?<line>\\d++)[\\d:,) ]++(?:fatal )?error");
    for (guint at = 0; pattern_find(slot, log->str, log->len, at, &match); at = match_next(&match)) {
        g_autofree char *file = match_text(&match, "file");
        g_autofree char *line = match_text(&match, "line");

        g_hash_table_add(places, g_strconcat(file, ":", line, NULL));
    }
    EACH (Finding, finding, findings) {
        g_autofree char *name = g_path_get_basename(finding->file);
        g_autofree char *place = g_strdup_printf("%s:%u", name, finding->line);

        if (g_hash_table_contains(places, place))
            g_ptr_array_add(blamed, finding);
    }
    return blamed;
}

gboolean isolate_build(Sweep *sweep, const BuildPlan *plan, GPtrArray *findings, GError **error)
{
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    Attempt attempt = {sweep, plan, NULL, FALSE};

    while (!builds(findings, &attempt) && !attempt.fatal && findings->len) {
        g_autoptr(GPtrArray) culprits = blame_by_log(sweep->workspace->log, plan->keeps_lines ? findings : none);

        if (!culprits->len && builds(none, &attempt)) {
            g_ptr_array_unref(culprits);
            culprits = isolate_culprits(findings, builds, &attempt);
            if (!culprits->len && !attempt.fatal)
                break; /* the last attempt had them all, and built */
        }
        if (!culprits->len || attempt.fatal)
            break;
        EACH (Finding, finding, culprits) {
            finding_judge(finding, VERDICT_UNPROVEN, "%s", plan->excuse);
            g_ptr_array_remove(findings, finding);
        }
    }
    if (attempt.error)
        g_propagate_error(error, attempt.error);
    return !attempt.error;
}
