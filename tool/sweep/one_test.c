#include "tool/sweep/one_test.h"

#include "tool/base/progress.h"
#include "tool/project/discover.h"
#include "tool/project/leftovers.h"
#include "tool/scan/scan.h"
#include "tool/sweep/input.h"
#include "tool/sweep/record.h"
#include <string.h>

enum { FAILURES_THAT_COUNT = 2 };

typedef struct {
    const Repo *repo;
    const char *word;
    GPtrArray *files;
} Naming;

/* The runs on one cell. */
typedef struct {
    const Cell *cell;
    guint passes, failures;
    gboolean absent;
    const char *failure, *doubt;
} Runs;

static void add_if_named(const char *path, const git_oid *blob, gpointer data)
{
    const Naming *naming = data;
    g_autoptr(GBytes) bytes = scan_is_cxx(path) ? repo_blob(naming->repo, blob) : NULL;

    if (bytes && g_bytes_get_size(bytes) &&
        memmem(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), naming->word, strlen(naming->word)))
        g_ptr_array_add(naming->files, g_strdup(path));
}

/* A build system is asked for the programs that hold some files: here, those in which the test's own name stands. */
static gboolean build_as_it_stands(Config *config, Workspace *workspace, const char *test, GError **error)
{
    const char *name = strchr(test, '.') ? strchr(test, '.') + 1 : test;
    g_autoptr(GPtrArray) files = strings_new();
    g_autoptr(GHashTable) unchanged = overlay_new();
    Naming naming = {workspace->repo, interned("%.*s", (int)strcspn(name, "/"), name), files};

    leftovers_remove(workspace);
    leftovers_forget(workspace);
    if (!repo_each_file(workspace->repo, &workspace->commit, add_if_named, &naming, error) ||
        !workspace_sync(workspace, unchanged, error) || !project_discover_files(workspace, config, files, error))
        return FALSE;
    EACH (const Build, build, config->builds)
        if (!workspace_build_once(workspace, config, build, "", "as it stands", error))
            return FALSE;
    return leftovers_mark(workspace, error);
}

static void submit(HwLab *lab, const Config *config, Runs *runs, const char *test)
{
    HwJob *job = hw_job_new(HW_JOB_TESTS, runs->cell->target, runs->cell->suite, config->timeout);

    strings_add(job->tests, test);
    job->data = runs;
    job->on_test = progress_begin_test;
    hw_lab_submit(lab, job);
}

static void count(Runs *runs, const HwJob *job, const char *test)
{
    const HwResult *result = job->failure ? NULL : g_hash_table_lookup(job->results, test);
    g_autofree char *ending = result ? hw_job_ending(job) : NULL;

    if (!result) {
        runs->doubt = interned("the target is down: %s", job->failure);
    } else if (result->backend_down) {
        runs->doubt = interned(BACKEND_DOWN "%s", result->backend_down);
    } else if (result->outcome == HW_ABSENT) {
        runs->absent = TRUE;
    } else if (result->outcome == HW_SKIPPED || result->outcome == HW_VANISHED) {
        runs->doubt = intern(result->detail);
    } else if (result->outcome == HW_PASSED && hw_job_is_clean(job)) {
        runs->passes++;
    } else {
        runs->failures++;
        runs->failure = result->outcome == HW_FAILED ? intern(result->detail) : interned("the process %s", ending);
    }
}

static void run_cells(const Config *config, const Workspace *workspace, GArray *all, const char *test, gboolean lists,
                      gboolean *degraded)
{
    HwLab *lab = hw_lab_new(config->targets, config->suites, &workspace->directories);

    EACH_IN (Runs, runs, all)
        if (hw_suite_lists(runs->cell->suite) == lists)
            submit(lab, config, runs, test);
    progress_begin("running the test");
    for (HwJob *job; (job = hw_lab_next(lab)); hw_job_free(job)) {
        Runs *runs = job->data;

        count(runs, job, test);
        *degraded |= job->failure != NULL;
        if (!runs->absent && !runs->doubt && !hw_interrupted() &&
            (runs->failures ? !runs->passes && runs->failures < FAILURES_THAT_COUNT : runs->passes < config->repeats))
            submit(lab, config, runs, test);
    }
    progress_end();
    hw_lab_free(lab);
}

/* A target that only fails it settles the matter, whatever the others say. */
static void conclude(const GArray *all, ReleaseResult *result)
{
    const char *doubt = NULL;
    guint passes = 0;

    EACH_IN (const Runs, runs, all) {
        const char *target = runs->cell->target->name;

        if (runs->failures >= FAILURES_THAT_COUNT && !runs->passes) {
            *result =
                (ReleaseResult){result->version, RELEASE_AFTER, interned("it fails on %s: %s", target, runs->failure)};
            return;
        }
        if (runs->doubt)
            doubt = interned("on %s, %s", target, runs->doubt);
        else if (runs->failures)
            doubt = interned("it both passes and fails on %s: %s", target, runs->failure);
        passes += runs->passes;
    }
    if (doubt || !passes)
        *result = (ReleaseResult){result->version, RELEASE_UNCLEAR, doubt ? doubt : "no suite ran a test of this name"};
    else
        *result = (ReleaseResult){result->version, RELEASE_BEFORE, interned("it passed %u of %u runs", passes, passes)};
}

gboolean one_test_try(Config *config, Workspace *workspace, const char *test, ReleaseResult *result, gboolean *degraded,
                      GError **error)
{
    if (!build_as_it_stands(config, workspace, test, error))
        return FALSE;

    g_autoptr(SweepInput) input = sweep_input_new(config);
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(Runs));
    gboolean listed = FALSE;
    EACH (const Cell, cell, input->cells)
        g_array_append_vals(all, &(Runs){.cell = cell}, 1);
    run_cells(config, workspace, all, test, TRUE, degraded);
    /* A program that lists nothing may fail for any name that is not its own. */
    EACH_IN (const Runs, runs, all)
        listed |= hw_suite_lists(runs->cell->suite) && !runs->absent;
    if (!listed)
        run_cells(config, workspace, all, test, FALSE, degraded);
    conclude(all, result);
    return !hw_interrupted() || fail(error, STATUS_INTERRUPTED, "interrupted");
}
