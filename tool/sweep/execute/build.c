/* Builds a job's tree in every configuration that some change needs, and reads the compiler's errors. */
#include "tool/git/diff.h"
#include "tool/project/build_log.h"
#include "tool/project/build_step.h"
#include "tool/project/leftovers.h"
#include "tool/scan/scan.h"
#include "tool/sweep/execute/execute.h"
#include <string.h>

enum { MOST_ERRORS = 500, LONGEST_ERROR = 240 };

/* The line as it is committed. Probes keep their lines, but a cleanup does not. */
static guint committed_line(const GPtrArray *edits, const char *path, guint line)
{
    for (guint i = 0; edits && i < edits->len; i++) {
        const FileEdit *edit = edits->pdata[i];

        if (g_str_equal(edit->path, path))
            return diff_old_line(edit->before, edit->after, line);
    }
    return line;
}

/* Errors in the overlay's files become remarks. The first error of all becomes the `ending`. */
static void read_errors(const char *text, GHashTable *overlay, const GPtrArray *edits, Observation *observation)
{
    const Pattern *pattern =
        PATTERN("(?m)^(?<file>(?:\\w:)?[^:(\\n]++)[:(](?<line>\\d++)[\\d:,) ]++(?<error>(?:fatal )?error\\b[^\\n]*)");
    g_autoptr(GList) paths = g_hash_table_get_keys(overlay);
    const gsize length = strlen(text);
    Match match;

    for (guint at = 0; observation->remarks->len < MOST_ERRORS && pattern_find(pattern, text, length, at, &match);
         at = match_next(&match)) {
        g_autofree char *file = g_strdelimit(match_text(&match, "file"), "\\", '/');
        g_autofree char *name = g_path_get_basename(file);
        g_autofree char *digits = match_text(&match, "line");
        g_autofree char *error = match_text(&match, "error");
        g_autofree char *shown = text_line(error, LONGEST_ERROR);
        const guint line = (guint)g_ascii_strtoull(digits, NULL, 10);

        if (!observation->ending)
            observation->ending = interned("%s:%u: %s", name, line, shown);
        for (const GList *path = paths; path; path = path->next)
            if (lines_hold(&(Lines){path->data, line, line}, file, line))
                observation_remark(observation, REMARK_ERROR, path->data, committed_line(edits, path->data, line),
                                   interned("%s:%u: %s", name, line, shown));
    }
}

static const char *purpose_text(const Job *job)
{
    if (g_str_equal(job->key, KEY_UNCHANGED))
        return "as it stands";
    return job->cleaned ? "with the cleanup" : "with probes";
}

/* Whether a compiler has failed without a word on any file that has probes. A patch's probe lands in another file. */
static gboolean is_error_elsewhere(const char *log, GHashTable *overlay, const Observation *observation)
{
    g_autoptr(GList) paths = g_hash_table_get_keys(overlay);

    for (const GList *path = paths; path; path = path->next) {
        g_autofree char *name = g_path_get_basename(path->data);

        if (!scan_is_cxx(name) || strstr(log, interned("%s:", name)) || strstr(log, interned("%s(", name)))
            return FALSE;
    }
    return observation->ending && !observation->job->cleaned && !strstr(log, "unskip_probe") &&
           !strstr(log, "/probes-");
}

/* Probes include nothing but their own header. Code that a change brings in may include anything. */
static gboolean lacks_header(const Executor *executor, const char *log, const Job *job)
{
    const char *header = job->cleaned ? NULL : build_log_missing_header(log);

    EACH (const Change, change, executor->input->changes)
        if (change_is_tried(change) &&
            (change->method.brought_in || (change->finding && change->finding->rule->matcher == MATCHER_COMPILED_OUT)))
            return FALSE;
    return header && !strstr(header, "probes-");
}

/* Tells whether the build worked. */
static gboolean read_log(const Executor *executor, const GString *log, const char *failure, GHashTable *overlay,
                         const GPtrArray *edits, Observation *observation)
{
    g_autofree char *text = hw_without_colours(log->str);

    read_errors(text, overlay, edits, observation);
    /* A build may swallow its error. */
    if (!failure && !observation->remarks->len)
        return TRUE;
    observation->abrupt = build_log_blames_machine(text) || is_error_elsewhere(text, overlay, observation) ||
                          lacks_header(executor, text, observation->job);
    observation->ending = observation->ending ? observation->ending : build_log_first_complaint(text);
    observation->failure = failure ? intern(failure) : observation->ending;
    return FALSE;
}

static gboolean run_builds(const Executor *executor, GHashTable *overlay, const GPtrArray *edits,
                           Observation *observation, GError **error)
{
    g_autoptr(GPtrArray) builds = sweep_input_builds(executor->input);
    Workspace *workspace = executor->workspace;

    EACH (const Build, build, builds) {
        g_autoptr(GError) failure = NULL;

        /* A condition is tried, and not confirmed. */
        if (build->role == BUILD_FOR_CONDITION && (observation->job->cleaned || observation->job->isolates))
            continue;
        workspace_build_once(workspace, executor->input->config, build,
                             interned("%s %s", executor->stamp, observation->job->key), purpose_text(observation->job),
                             &failure);
        if (hw_interrupted() || (failure && failure->domain == G_FILE_ERROR))
            return fail(error, STATUS_OUTSIDE_FAILED, "%s", failure ? failure->message : "interrupted");
        if (build->role == BUILD_FOR_CONDITION) {
            if (failure)
                diagnose("warning: the build %s failed: %s", build->name,
                         build_log_first_complaint(workspace->log->str));
        } else if (!read_log(executor, workspace->log, failure ? failure->message : NULL, overlay, edits,
                             observation)) {
            break;
        }
    }
    return TRUE;
}

/* NULL for a probe build. */
static GPtrArray *edits_of(Executor *executor, const Job *job)
{
    g_autoptr(Observation) unused = observation_new((Job *)job);

    if (!job->cleaned)
        return NULL;
    return job->isolates ? render_cleanup(executor, job->members, unused) : g_ptr_array_ref(executor->edits);
}

GHashTable *build_overlay(Executor *executor, const Job *job)
{
    g_autoptr(GPtrArray) edits = edits_of(executor, job);

    return render_tree(executor, job, edits);
}

Observation *build_reported(Executor *executor, Job *job, const GString *log, const char *failure)
{
    g_autoptr(GPtrArray) edits = edits_of(executor, job);
    g_autoptr(GHashTable) overlay = render_tree(executor, job, edits);
    Observation *observation = observation_new(job);

    observation->stamp = executor->stamp;
    read_log(executor, log, failure, overlay, edits, observation);
    return observation;
}

Observation *build_tree(Executor *executor, Job *job, GError **error)
{
    g_autoptr(Observation) observation = observation_new(job);
    g_autoptr(GPtrArray) edits = edits_of(executor, job);

    /* An annotation may be there already. */
    if (edits && !edits->len && !job->isolates)
        return g_steal_pointer(&observation);
    /* The builds that isolate a failure keep its stamp, so that they compile only what differs. */
    observation->stamp = executor->stamp = text_digest(interned(
        "%s %.*s %s", executor->tree, (int)strcspn(job->key, "/"), job->key, probes_version(executor->probes)));

    g_autoptr(GHashTable) overlay = render_tree(executor, job, edits);
    executor_clear_leftovers(executor);
    leftovers_forget(executor->workspace);
    if (!workspace_sync(executor->workspace, overlay, error) ||
        !run_builds(executor, overlay, edits, observation, error) || !leftovers_mark(executor->workspace, error))
        return NULL;
    hw_lab_refresh(executor->lab);
    executor->phase = NULL;
    executor->lacks_build = FALSE;
    return g_steal_pointer(&observation);
}

gboolean build_again(Executor *executor, GError **error)
{
    if (!executor->lacks_build)
        return TRUE;

    g_autoptr(Observation) observation = build_tree(executor, executor->record->built->job, error);
    return observation && (!observation->failure || fail(error, STATUS_OUTSIDE_FAILED, "%s", observation->failure));
}
