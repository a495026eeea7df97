#include "tool/sweep/doctor.h"

#include "tool/base/progress.h"
#include "tool/base/secrets.h"
#include "tool/git/pins.h"
#include "tool/project/discover.h"
#include "tool/project/leftovers.h"
#include "tool/project/vendored.h"
#include "tool/sites/site.h"
#include "tool/sweep/backend_summary.h"
#include "tool/sweep/batch/checkup.h"
#include "tool/sweep/proof/sdk_version.h"
#include "tool/sweep/sweep.h"
#include <string.h>

void doctor_tell(Doctor *doctor, const char *what, const char *problem, const char *detail)
{
    doctor->say(interned("%-5s %s%s%s", problem ? "FAIL" : "ok", what, problem || *detail ? ": " : "",
                         problem ? problem : detail),
                doctor->data);
    if (problem) {
        doctor->say(interned("      help: %s", detail), doctor->data);
        doctor->failed = TRUE;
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

static void check_devices(Doctor *doctor)
{
    g_autoptr(GPtrArray) no_suites = g_ptr_array_new();
    HwLab *lab = hw_lab_new(doctor->config->targets, no_suites, &doctor->workspace->directories);

    EACH (const HwTarget, target, doctor->config->targets) {
        g_autofree char *wrapper = *target->wrapper ? g_find_program_in_path(*target->wrapper) : NULL;

        if (hw_target_is_batch(target)) {
            doctor->say(interned("-     target %s: %s", target->name,
                                 target->submit ? "only a bundle reaches it, so it is tried with its suites"
                                                : "it has no `submit`, so only `unskip export` reaches it"),
                        doctor->data);
            continue;
        }
        if (*target->wrapper && !wrapper && **target->wrapper != '{' &&
            g_strcmp0(target->transport ? target->transport : "local", "local") == 0)
            doctor_tell(doctor, *target->wrapper, "there is no such program",
                        "install it, or mend the target's `wrapper`");
        for (guint i = 0; i < hw_target_devices(target); i++) {
            HwJob *job = hw_job_new(HW_JOB_IDENTIFY, target, NULL, doctor->config->timeout);

            job->device = (int)i;
            hw_lab_submit(lab, job);
        }
    }
    for (HwJob *job; (job = next_answer(lab, "reaching the devices")); hw_job_free(job)) {
        const char *device = *job->target->devices ? job->target->devices[job->device] : NULL;
        g_autofree char *what = g_strconcat("target ", job->target->name, device ? ", device " : "", device, NULL);
        g_autofree char *sdk = text_line(job->output ? job->output : "", 200);
        const char *mismatch =
            sdk_version_mismatch(doctor->config, job->target, sdk,
                                 pin_in_commit(doctor->config, doctor->workspace->repo, &doctor->workspace->commit));

        if (job->failure)
            doctor_tell(doctor, what, job->failure,
                        job->output ? "mend the target's `identify` command" : transport_help(job->target));
        else if (mismatch)
            doctor_tell(doctor, what, mismatch, SDK_MISMATCH_HELP);
        else
            doctor_tell(doctor, what, NULL, sdk);
    }
    hw_lab_free(lab);
}

static void tell_backends(Doctor *doctor, const HwJob *whole)
{
    const char *what = interned("backends of suite %s on %s", whole->suite->name, whole->target->name);
    const BackendSummary report = backend_summary(whole);

    if (report.ran)
        doctor_tell(doctor, what, NULL, report.ran);
    if (whole->failure)
        doctor_tell(doctor, what, whole->failure, transport_help(whole->target));
    EACH (const char, down, report.down)
        doctor_tell(doctor, what, down, BACKEND_HELP);
    g_ptr_array_unref(report.down);
}

/* They are the project's to mend, and no fault of the set-up. */
static void tell_red_tests(const Doctor *doctor, const HwJob *whole)
{
    g_autoptr(GList) names =
        whole->failure ? NULL : g_list_sort(g_hash_table_get_keys(whole->results), (GCompareFunc)strcmp);
    guint count = 0;

    for (const GList *name = names; name; name = name->next) {
        const HwResult *result = g_hash_table_lookup(whole->results, name->data);

        if (result->outcome == HW_FAILED && !result->backend_down && ++count)
            doctor->say(interned("red   %s on %s: %s", (const char *)name->data, whole->target->name,
                                 secrets_masked(result->detail)),
                        doctor->data);
    }
    if (count)
        doctor->say("      help: `unskip quarantine` gives each failing test the smallest workaround", doctor->data);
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
static void check_suites(Doctor *doctor)
{
    HwLab *lab = hw_lab_new(doctor->config->targets, doctor->config->suites, &doctor->workspace->directories);
    g_autoptr(GPtrArray) listed = g_ptr_array_new_with_free_func((GDestroyNotify)hw_job_free);

    EACH (const HwSuite, suite, doctor->config->suites) {
        EACH (const HwTarget, target, doctor->config->targets) {
            if (!hw_suite_runs_on(suite, target) || hw_target_is_batch(target))
                continue;

            HwJob *job =
                hw_job_new(hw_suite_lists(suite) ? HW_JOB_LIST : HW_JOB_TESTS, target, suite, doctor->config->timeout);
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
            doctor_tell(doctor, what, job->failure,
                        "check the suite's `command` and `deploy`, and the target's `env` and `wrapper`");
        else if (job->listing && !g_hash_table_size(job->listing))
            doctor_tell(doctor, what, "the program lists no test",
                        "check that `command` names the right program, and that the build compiles its tests in");
        else if (hw_job_was_killed(job))
            doctor_tell(doctor, what, crash, "check the suite's `command` and `deploy`, and the target's `env`");
        else if (job->stray_sign)
            doctor_tell(doctor, what, interned("a backend did not start: %s", job->stray_sign), BACKEND_HELP);
        else if (result && result->outcome == HW_VANISHED)
            doctor_tell(doctor, what, result->detail, "check the suite's `command` and `ran`");
        else if (result && result->outcome == HW_PASSED)
            doctor_tell(doctor, what, "a test that does not exist passed",
                        "pass {name} in `command`, and make `ran` match only when a case ran");
        else
            doctor_tell(doctor, what, NULL, count);
    }
    EACH (const HwJob, job, listed)
        if (!job->failure && job->listing && g_hash_table_size(job->listing))
            run_whole(lab, job);
    for (HwJob *job; (job = next_answer(lab, "running the tests")); hw_job_free(job)) {
        tell_backends(doctor, job);
        tell_red_tests(doctor, job);
    }
    hw_lab_free(lab);
}

static void tell_batch_cell(const Cell *cell, const CellRecord *record, const char *failure, gpointer doctor)
{
    const char *what = interned("suite %s on %s", cell->suite->name, cell->target->name);
    const guint tests = g_hash_table_size(record->instances);

    if (failure || (hw_suite_lists(cell->suite) && !tests))
        doctor_tell(doctor, what, failure ? failure : "the program lists no test",
                    "check the target's `submit` and `env`, and the suite's `command` and `deploy`");
    else
        doctor_tell(doctor, what, NULL,
                    interned("%s%s%s", tests ? interned("%u tests", tests) : "its bundle came back",
                             record->sdk ? "; " : "", record->sdk ? record->sdk : ""));
}

static void check_batch_targets(Doctor *doctor)
{
    g_autoptr(GError) error = NULL;

    if (!checkup_run(doctor->config, doctor->workspace, tell_batch_cell, doctor, &error))
        doctor_tell(doctor, "bundle", error->message, "check `deploy` and `data`");
}

/* Where a target names libraries, the files with workarounds get the probe that reports them, after their last line. */
static gboolean watch_libraries(const Doctor *doctor, const GPtrArray *findings, GError **error)
{
    g_autoptr(GHashTable) overlay = overlay_new();
    g_autoptr(Probes) probes = probes_new(TRUE);

    EACH (const Finding, finding, findings)
        if (scan_is_cxx(finding->file) && !finding->vendored_in && !g_hash_table_contains(overlay, finding->file))
            g_hash_table_insert(overlay, g_strdup(finding->file),
                                probes_stamp(probes, finding->file, finding->site->source->bytes, ""));
    return !config_names_libraries(doctor->config) || workspace_sync(doctor->workspace, overlay, error);
}

static void check_builds(Doctor *doctor)
{
    gboolean built = TRUE;

    EACH (const Build, build, doctor->config->builds) {
        g_autoptr(GError) error = NULL;
        g_autofree char *what = g_strconcat("build ", build->name, NULL);

        if (build->system && !doctor->workspace->projects->len) {
            doctor->say(interned("-     %s: there is no workaround to examine, so there is nothing to build", what),
                        doctor->data);
            continue;
        }
        if (build->exported) {
            doctor->say(interned("-     %s: it is exported, so its bundles make it", what), doctor->data);
            continue;
        }
        built &= workspace_build(doctor->workspace, build, "as it stands", &error);
        doctor_tell(doctor, what, error ? error->message : NULL,
                    error ? "it runs in a copy of HEAD, so all it needs has to be committed" : "");
    }
    if (!built)
        return;
    check_batch_targets(doctor);
    leftovers_mark(doctor->workspace, NULL);
    check_suites(doctor);
}

/* A build that cannot be configured is one more thing to mend. Only a mistake in the settings ends the command. */
static gboolean discover(Doctor *doctor, const GPtrArray *findings, gboolean *configured, GError **error)
{
    g_autoptr(GPtrArray) no_paths = strings_new();
    g_autoptr(GError) cause = NULL;

    vendored_hold(&(VendoredScope){doctor->config, doctor->workspace->repo, &doctor->workspace->commit, NULL, no_paths},
                  findings);

    *configured = project_discover(doctor->workspace, doctor->config, doctor->no_build ? no_paths : findings, &cause);
    if (*configured)
        return TRUE;
    if (hw_interrupted() || error_status(cause) != STATUS_OUTSIDE_FAILED) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return FALSE;
    }
    doctor->say(interned("FAIL  %s", cause->message), doctor->data);
    doctor->failed = TRUE;
    return TRUE;
}

gboolean doctor_check(Doctor *doctor, const GPtrArray *findings, GError **error)
{
    gboolean configured = FALSE;

    if (!discover(doctor, findings, &configured, error))
        return FALSE;
    check_devices(doctor);
    if (!configured || doctor->no_build)
        return TRUE;
    if (!watch_libraries(doctor, findings, error))
        return FALSE;
    check_builds(doctor);
    return TRUE;
}
