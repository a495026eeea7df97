/* `unskip doctor`: tries the configuration's devices, builds, suites and forge. */
#include "tool/base/progress.h"
#include "tool/cli/sweeping.h"
#include "tool/project/discover.h"
#include "tool/project/leftovers.h"
#include "tool/project/vendored.h"
#include "tool/report/backends.h"
#include "tool/sites/site.h"
#include "tool/sweep/batch/checkup.h"

#define BACKEND_HELP "check the target's library path, and that its SDK has this backend"

static void tell(Cli *cli, const char *what, const char *problem, const char *detail)
{
    cli_say(cli, "%-5s %s%s%s", problem ? "FAIL" : "ok", what, problem || *detail ? ": " : "",
            problem ? problem : detail);
    if (problem) {
        cli_say(cli, "      help: %s", detail);
        cli->status = STATUS_OUTSIDE_FAILED;
    }
}

static const char *transport_help(const HwTarget *target)
{
    if (g_strcmp0(target->transport, "ssh") == 0)
        return "`ssh DEVICE true` has to work without asking anything; `options` takes a port or key";
    if (g_strcmp0(target->transport, "adb") == 0)
        return "`adb devices` has to list it as `device`; check the cable and the phone's authorisation";
    if (g_strcmp0(target->transport, "slurm") == 0)
        return "check `partition`, `constraint` and `gres` against `sinfo`, or raise `start_timeout`";
    return "check `identify` and `wrapper`";
}

static HwJob *next_answer(HwLab *lab, const char *stage)
{
    progress_begin(stage);

    HwJob *job = hw_lab_next(lab);
    progress_end();
    return job;
}

static void check_devices(Cli *cli, const Workspace *workspace)
{
    g_autoptr(GPtrArray) no_suites = g_ptr_array_new();
    HwLab *lab = hw_lab_new(cli->config->targets, no_suites, &workspace->directories);

    EACH (const HwTarget, target, cli->config->targets) {
        g_autofree char *wrapper = *target->wrapper ? g_find_program_in_path(*target->wrapper) : NULL;

        if (hw_target_is_batch(target)) {
            cli_say(cli, "-     target %s: %s", target->name,
                    target->submit ? "only a bundle reaches it, so it is tried with its suites"
                                   : "it has no `submit`, so only `unskip export` reaches it");
            continue;
        }
        if (*target->wrapper && !wrapper && **target->wrapper != '{' &&
            g_strcmp0(target->transport ? target->transport : "local", "local") == 0)
            tell(cli, *target->wrapper, "there is no such program", "install it, or mend the target's `wrapper`");
        for (guint i = 0; i < hw_target_devices(target); i++) {
            HwJob *job = hw_job_new(HW_JOB_IDENTIFY, target, NULL, cli->config->timeout);

            job->device = (int)i;
            hw_lab_submit(lab, job);
        }
    }
    for (HwJob *job; (job = next_answer(lab, "reaching the devices")); hw_job_free(job)) {
        const char *device = *job->target->devices ? job->target->devices[job->device] : NULL;
        g_autofree char *what = g_strconcat("target ", job->target->name, device ? ", device " : "", device, NULL);
        g_autofree char *sdk = text_line(job->output ? job->output : "", 200);

        if (job->failure)
            tell(cli, what, job->failure,
                 job->output ? "mend the target's `identify` command" : transport_help(job->target));
        else
            tell(cli, what, NULL, sdk);
    }
    hw_lab_free(lab);
}

static void tell_backends(Cli *cli, const HwJob *whole)
{
    const char *what = interned("backends of suite %s on %s", whole->suite->name, whole->target->name);
    const BackendReport report = report_backends(whole);

    if (report.ran)
        tell(cli, what, NULL, report.ran);
    if (report.down || whole->failure)
        tell(cli, what, report.down ? report.down : whole->failure, BACKEND_HELP);
}

static void run_whole(HwLab *lab, const HwJob *listed)
{
    HwJob *job = hw_job_new(HW_JOB_WHOLE, listed->target, listed->suite, listed->timeout);

    job->listing = g_hash_table_ref(listed->listing);
    job->on_test = progress_begin_test;
    hw_lab_submit(lab, job);
}

/* A program that lists its tests is asked to, and then runs them to show its backends. Any other is run on a name that
 * no test has. */
static void check_suites(Cli *cli, const Workspace *workspace)
{
    HwLab *lab = hw_lab_new(cli->config->targets, cli->config->suites, &workspace->directories);
    g_autoptr(GPtrArray) listed = g_ptr_array_new_with_free_func((GDestroyNotify)hw_job_free);

    EACH (const HwSuite, suite, cli->config->suites) {
        EACH (const HwTarget, target, cli->config->targets) {
            if (!hw_suite_runs_on(suite, target) || hw_target_is_batch(target))
                continue;

            HwJob *job =
                hw_job_new(hw_suite_lists(suite) ? HW_JOB_LIST : HW_JOB_TESTS, target, suite, cli->config->timeout);
            if (job->kind == HW_JOB_TESTS)
                strings_add(job->tests, "unskip_no_such_test");
            hw_lab_submit(lab, job);
        }
    }
    for (HwJob *job; (job = next_answer(lab, "trying the suites")); g_ptr_array_add(listed, job)) {
        g_autofree char *what = g_strdup_printf("suite %s on %s", job->suite->name, job->target->name);
        g_autofree char *count =
            job->listing ? g_strdup_printf("%u tests", g_hash_table_size(job->listing)) : g_strdup("");
        const HwResult *result = job->tests->len ? g_hash_table_lookup(job->results, job->tests->pdata[0]) : NULL;
        g_autofree char *ending = hw_job_ending(job);
        g_autofree char *crash = g_strconcat("without any test, it ", ending, NULL);

        if (job->failure)
            tell(cli, what, job->failure,
                 "check the suite's `command` and `deploy`, and the target's `env` and `wrapper`");
        else if (job->listing && !g_hash_table_size(job->listing))
            tell(cli, what, "the program lists no test",
                 "check that `command` names the right program, and that the build compiles its tests in");
        else if (hw_job_was_killed(job))
            tell(cli, what, crash, "check the suite's `command` and `deploy`, and the target's `env`");
        else if (job->stray_sign)
            tell(cli, what, interned("a backend did not start: %s", job->stray_sign), BACKEND_HELP);
        else if (result && result->outcome == HW_VANISHED)
            tell(cli, what, result->detail, "check the suite's `command` and `ran`");
        else if (result && result->outcome == HW_PASSED)
            tell(cli, what, "a test that does not exist passed",
                 "pass {name} in `command`, and make `ran` match only when a case ran");
        else
            tell(cli, what, NULL, count);
    }
    EACH (const HwJob, job, listed)
        if (!job->failure && job->listing && g_hash_table_size(job->listing))
            run_whole(lab, job);
    for (HwJob *job; (job = next_answer(lab, "running the tests")); hw_job_free(job))
        tell_backends(cli, job);
    hw_lab_free(lab);
}

static void tell_batch_cell(const Cell *cell, const CellRecord *record, const char *failure, gpointer cli)
{
    const char *what = interned("suite %s on %s", cell->suite->name, cell->target->name);
    const guint tests = g_hash_table_size(record->instances);

    if (failure || (hw_suite_lists(cell->suite) && !tests))
        tell(cli, what, failure ? failure : "the program lists no test",
             "check the target's `submit` and `env`, and the suite's `command` and `deploy`");
    else
        tell(cli, what, NULL,
             interned("%s%s%s", tests ? interned("%u tests", tests) : "its bundle came back", record->sdk ? "; " : "",
                      record->sdk ? record->sdk : ""));
}

static void check_batch_targets(Cli *cli, Workspace *workspace)
{
    g_autoptr(GError) error = NULL;

    if (!checkup_run(cli->config, workspace, tell_batch_cell, cli, &error))
        tell(cli, "bundle", error->message, "check `deploy` and `data`");
}

/* Where a target names libraries, the files with workarounds get the probe that reports them, after their last line. */
static gboolean watch_libraries(const Cli *cli, const Workspace *workspace, const GPtrArray *findings, GError **error)
{
    g_autoptr(GHashTable) overlay = overlay_new();
    g_autoptr(Probes) probes = probes_new(TRUE);

    EACH (const Finding, finding, findings)
        if (scan_is_cxx(finding->file) && !finding->vendored_in && !g_hash_table_contains(overlay, finding->file))
            g_hash_table_insert(overlay, g_strdup(finding->file),
                                probes_stamp(probes, finding->file, finding->site->source->bytes, ""));
    return !config_names_libraries(cli->config) || workspace_sync(workspace, overlay, error);
}

static void check_builds(Cli *cli, Workspace *workspace)
{
    gboolean built = TRUE;

    EACH (const Build, build, cli->config->builds) {
        g_autoptr(GError) error = NULL;
        g_autofree char *what = g_strconcat("build ", build->name, NULL);

        if (build->system && !workspace->projects->len) {
            cli_say(cli, "-     %s: there is no workaround to examine, so there is nothing to build", what);
            continue;
        }
        if (build->exported) {
            cli_say(cli, "-     %s: it is exported, so its bundles make it", what);
            continue;
        }
        built &= workspace_build(workspace, build, "as it stands", &error);
        tell(cli, what, error ? error->message : NULL,
             error ? "it runs in a copy of HEAD, so all it needs has to be committed" : "");
    }
    if (!built)
        return;
    check_batch_targets(cli, workspace);
    leftovers_mark(workspace, NULL);
    check_suites(cli, workspace);
}

static void check_forge(Cli *cli, GHashTable *secrets)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *url = NULL;
    g_autoptr(Forge) forge = sweeping_forge(cli, secrets, &url, &error);
    const ForgeSettings *settings = &cli->config->forge;

    if (!forge && !settings->kind && !settings->api_url && !settings->token_env)
        cli_say(cli, "-     forge: not set up; only `unskip bot` needs one");
    else if (forge && forge->kind->probe(forge, &error))
        tell(cli, forge->kind->name, NULL, forge->repository);
    else
        tell(cli, "forge", error->message, "check the `bot` settings and the token");
}

/* A build that cannot be configured is one more thing to mend. Only a mistake in the settings ends the command. */
static gboolean discover(Cli *cli, Workspace *workspace, const GPtrArray *findings, gboolean *configured,
                         GError **error)
{
    g_autoptr(GPtrArray) no_paths = strings_new();
    g_autoptr(GError) cause = NULL;

    vendored_hold(&(VendoredScope){cli->config, cli->repo, &workspace->commit, NULL, no_paths}, findings);

    *configured = project_discover(workspace, cli->config, cli->no_build ? no_paths : findings, &cause);
    if (*configured)
        return TRUE;
    if (hw_interrupted() || error_status(cause) != STATUS_OUTSIDE_FAILED) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return FALSE;
    }
    cli_say(cli, "FAIL  %s", cause->message);
    cli->status = STATUS_OUTSIDE_FAILED;
    return TRUE;
}

static gboolean run(Cli *cli, GError **error)
{
    g_autoptr(GHashTable) secrets = NULL;
    g_autoptr(Workspace) workspace = sweeping_open(cli, &secrets, error);
    g_autoptr(GHashTable) unchanged = overlay_new();

    if (!workspace || !repo_resolve(cli->repo, "HEAD", &workspace->commit, error) ||
        !workspace_sync(workspace, unchanged, error))
        return FALSE;

    g_autoptr(Scan) scan = sweep_scan_commit(cli->config, cli->repo, &workspace->commit, error);
    gboolean configured = FALSE;
    if (!scan)
        return FALSE;

    g_autofree char *count =
        g_strdup_printf("%u workaround%s in HEAD", scan->findings->len, plural(scan->findings->len));
    tell(cli, cli->config->file ? cli->config->file : "no " CONFIG_NAME, NULL, count);
    if (!discover(cli, workspace, scan->findings, &configured, error))
        return FALSE;
    check_devices(cli, workspace);
    if (configured && !cli->no_build && !watch_libraries(cli, workspace, scan->findings, error))
        return FALSE;
    if (configured && !cli->no_build)
        check_builds(cli, workspace);
    check_forge(cli, secrets);
    return !hw_interrupted() || fail(error, STATUS_INTERRUPTED, "interrupted");
}

const Command command_doctor = {
    "doctor",
    "",
    "Try each target, build, suite and the forge, and say what to mend.",
    "  unskip doctor\n"
    "  unskip doctor --no-build        only reaches the devices and the forge",
    0,
    0,
    run,
};
