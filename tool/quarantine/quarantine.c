#include "tool/quarantine/quarantine.h"

#include "tool/base/error.h"
#include "tool/comments/comments.h"
#include "tool/git/pins.h"
#include "tool/quarantine/triage.h"
#include "tool/sweep/proof/sdk_version.h"
#include "tool/sweep/red.h"

void quarantine_free(Quarantine *quarantine)
{
    g_array_unref(quarantine->files);
    g_ptr_array_unref(quarantine->decisions);
    g_array_unref(quarantine->left);
    g_ptr_array_unref(quarantine->scans);
    g_free(quarantine);
}

static Triage *triage_for(const QuarantineOrder *order, const git_oid *commit, GError **error)
{
    Triage *triage = triage_new(order->config, order->repo, commit, order->paths, error);

    if (triage) {
        triage->ticket = intern(order->ticket);
        triage->version = order->version ? intern(order->version) : pin_in_commit(order->config, order->repo, commit);
    }
    return triage;
}

/* Takes the files over. */
static Quarantine *quarantine_of(const Triage *triage, GArray *files, Claim green)
{
    Quarantine *quarantine = g_new0(Quarantine, 1);

    *quarantine = (Quarantine){files, decisions_new(), g_array_ref(triage->left), triage->incomplete,
                               g_ptr_array_new_with_free_func((GDestroyNotify)scan_free)};
    EACH_IN (const NewFile, file, files)
        g_ptr_array_add(quarantine->scans, outcome_add(triage, file, green, quarantine->decisions));
    return quarantine;
}

static gboolean is_named(const QuarantineOrder *order, const Failure *failure)
{
    const char *const *names = (const char *const *)order->tests;

    EACH_IN (const SeenTest, seen, failure->seen)
        if (names && (g_strv_contains(names, seen->test) || g_strv_contains(names, seen->instance) ||
                      g_strv_contains(names, failure->name)))
            return TRUE;
    return FALSE;
}

/* What it writes has to pass the project's own hook. */
static gboolean check_hook(const Triage *triage, GError **error)
{
    const char *const *require = (const char *const *)triage->config->hook_require;

    EACH (const Failure, failure, triage->failures) {
        if (g_strv_contains(require, "issue") && !wording_links_issue(triage->ticket))
            return fail(error, STATUS_BAD_INPUT,
                        "`hook.require` asks each workaround to link an issue\n  help: give --ticket, such as AB-1234, "
                        "#12 or an address");
        if (g_strv_contains(require, "sdk_version") && !triage->version &&
            !sdk_version_in(triage->config->rules, failure_first(failure)->sdk))
            return fail(error, STATUS_BAD_INPUT,
                        "`hook.require` asks each workaround to name an SDK version, and none is known\n  help: give "
                        "--sdk VERSION");
    }
    return TRUE;
}

static gboolean admit_all(const QuarantineOrder *order, Triage *triage, const GArray *all, GError **error)
{
    EACH_IN (const SeenTest, seen, all)
        if (seen->conduct != CONDUCT_PASSES)
            triage_admit(triage, seen, all);
    for (char *const *name = order->tests; name && *name; name++) {
        gboolean fails = FALSE;

        EACH (const Failure, failure, triage->failures)
            fails |= is_named(&(QuarantineOrder){.tests = (char *const[]){*name, NULL}}, failure);
        if (!fails)
            diagnose("warning: --test %s: no test of this name was seen to fail", *name);
    }
    return check_hook(triage, error);
}

/* The last of `sdk.releases` before the one in use, which is taken to be the last of all if nothing says. */
static guint release_before(const Triage *triage)
{
    const GPtrArray *releases = triage->config->releases;
    const char *own = sdk_version_in(triage->config->rules, failure_first(triage->failures->pdata[0])->sdk);
    const char *present = own ? own : triage->version;
    guint before = !present && releases->len > 1 ? releases->len - 2 : USUAL_RELEASE;

    EACH (const Release, release, releases)
        if (present && version_compare(present, release->version) > 0 && version_compare(release->version, present) < 0)
            before = release_index;
    return before;
}

static void weigh_release_before(const QuarantineOrder *order, Triage *triage, const GArray *then, const char *version)
{
    EACH (Failure, failure, triage->failures) {
        gboolean failed = FALSE;

        failure->since = TRUE;
        EACH_IN (const SeenTest, seen, failure->seen) {
            const SeenTest *earlier = seen_tests_find(then, seen);

            failure->since &= !seen_test_is_treatable(seen) || (earlier && earlier->conduct == CONDUCT_PASSES);
            failed |= seen_test_is_treatable(seen) && earlier && seen_test_is_treatable(earlier);
        }
        if (!failed || is_named(order, failure))
            continue;

        const gboolean was_incomplete = triage->incomplete;
        triage_give_up(triage, failure,
                       interned("it fails with release %s too, so the upgrade is not its cause", version),
                       interned("mend it, or give --test '%s'", failure->name));
        triage->incomplete = was_incomplete;
    }
}

static gboolean try_release_before(const QuarantineOrder *order, Triage *triage, Stages *stages, GError **error)
{
    const guint release = triage->failures->len ? release_before(triage) : USUAL_RELEASE;
    g_autoptr(GArray) failing = seen_tests_new();

    if (release == USUAL_RELEASE)
        return TRUE;

    const char *version = intern(((const Release *)order->config->releases->pdata[release])->version);
    EACH (const Failure, failure, triage->failures)
        EACH_IN (const SeenTest, seen, failure->seen)
            if (seen_test_is_treatable(seen))
                g_array_append_val(failing, *seen);
    diagnose("trying what fails on release %s", version);
    if (!stages_run(
            stages, &order->commit, release,
            (SweepOptions){.paths = order->paths, .look = &(LookOrder){.extent = LOOK_AT_SOME, .tests = failing}},
            error)) {
        g_prefix_error(error, "release %s: ", version);
        return FALSE;
    }
    weigh_release_before(order, triage, stages->sweep->seen, version);
    return TRUE;
}

/* A pass on the release before shows that the test has what it needs here. */
static void leave_those_without_files(const QuarantineOrder *order, Triage *triage)
{
    EACH (Failure, failure, triage->failures)
        if (failure->remedy != REMEDY_NONE && !failure->since && !is_named(order, failure) &&
            set_up_may_lack_a_file(failure))
            triage_give_up(triage, failure,
                           "it seems to lack a file, which may be so only in unskip's own build directory",
                           interned("check its suite's `workdir` and `data`, or give --test '%s'", failure->name));
}

/* No tolerance keeps a test from crashing, and one run at each value says nothing of a test that comes and goes. */
static void prepare_loosening(const Triage *triage)
{
    EACH (Failure, failure, triage->failures) {
        gboolean may_help = failure->test && failure->remedy != REMEDY_NONE;

        EACH_IN (const SeenTest, seen, failure->seen)
            may_help &= !seen->died && seen->conduct != CONDUCT_COMES_AND_GOES;
        if (may_help)
            loosen_prepare(triage, failure);
    }
}

Quarantine *quarantine_by_running(const QuarantineOrder *order, Stages *stages, GError **error)
{
    const LookOrder look = {.extent = LOOK_AT_ALL, .names = order->tests};

    if (!stages_run(stages, &order->commit, USUAL_RELEASE, (SweepOptions){.paths = order->paths, .look = &look}, error))
        return NULL;

    const Sweep *sweep = stages->sweep;
    const char *trouble = look_trouble(&sweep->look, sweep->input, sweep->record);
    g_autoptr(GArray) seen = g_array_copy(sweep->seen);
    Claim green = {0};

    if (trouble || !seen->len) {
        fail(error, STATUS_CHECK_FAILED,
             "%s, so the set-up looks broken, and nothing is quarantined\n  help: `unskip doctor` tries the targets",
             trouble ? trouble : "no test has run");
        return NULL;
    }

    g_autoptr(Triage) triage =
        set_up_check(seen, 0, order->tests, error) ? triage_for(order, &order->commit, error) : NULL;
    if (!triage)
        return NULL;
    triage_take_targets(triage, stages->config);
    if (!admit_all(order, triage, seen, error) || !try_release_before(order, triage, stages, error))
        return NULL;
    leave_those_without_files(order, triage);
    prepare_loosening(triage);

    GArray *files =
        loosen_measure(triage, stages, error) ? confirm_remedies(triage, stages, seen, &green, error) : NULL;
    return files ? quarantine_of(triage, files, green) : NULL;
}

/* The tests that the files with failing ones declare. */
static guint count_declared(const Triage *triage, const GArray *all)
{
    g_autoptr(GHashTable) files = g_hash_table_new(NULL, NULL);
    guint count = 0;

    EACH_IN (const SeenTest, seen, all) {
        const TestFile *file = seen_test_is_treatable(seen) ? test_files_find(triage->files, seen).file : NULL;

        if (file && g_hash_table_add(files, (gpointer)file))
            count += file->source->tests->len;
    }
    return count;
}

static void add_restored(Quarantine *quarantine, const Triage *triage, GHashTable *restored, const GArray *files,
                         Claim green)
{
    EACH_IN (const NewFile, file, files) {
        const TestFile *put_back = test_files_get(triage->files, file->path);
        gboolean has_more = FALSE;

        EACH_IN (const NewFile, later, quarantine->files)
            has_more |= later->path == file->path;
        if (!has_more)
            g_array_append_vals(quarantine->files, &(NewFile){file->path, g_bytes_ref(file->content)}, 1);
        if (!put_back)
            continue;

        Scan *scan = scan_version(triage->config->rules, put_back->source, file->content, NULL);
        g_ptr_array_add(quarantine->scans, scan);
        EACH (const Finding, finding, scan->findings)
            if (g_hash_table_contains(restored, finding->id))
                g_ptr_array_add(quarantine->decisions,
                                outcome_of_restored(finding, g_hash_table_lookup(restored, finding->id), green));
    }
}

Quarantine *quarantine_by_results(const QuarantineOrder *order, char *const *sources, GError **error)
{
    const Claim unconfirmed = {OBLIGATION_GREEN, STATE_OPEN,
                               "This edit is unconfirmed: it follows result files, and nothing was built or run.",
                               "let CI run it"};
    g_autoptr(GHashTable) restored = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GArray) restored_files = new_files_new();
    g_autoptr(GArray) seen = ci_results_read(order->config, sources, error);
    g_autoptr(Triage) triage = seen ? triage_for(order, &order->commit, error) : NULL;
    git_oid commit = order->commit;

    if (!triage || !set_up_check(seen, count_declared(triage, seen), order->tests, error) ||
        !put_back(triage, seen, &commit, restored, restored_files, error))
        return NULL;
    if (restored_files->len) {
        triage_free(triage);
        if (!(triage = triage_for(order, &commit, error)))
            return NULL;
    }
    triage_take_targets(triage, order->config);
    if (!admit_all(order, triage, seen, error))
        return NULL;

    Quarantine *quarantine = quarantine_of(triage, remedies_write(triage), unconfirmed);
    red_tests_place(quarantine->left, order->repo->root);
    add_restored(quarantine, triage, restored, restored_files, unconfirmed);
    return quarantine;
}
