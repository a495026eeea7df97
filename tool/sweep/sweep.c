#include "tool/sweep/sweep.h"

#include "tool/git/age.h"
#include "tool/git/holds.h"
#include "tool/git/owners.h"
#include "tool/git/pins.h"
#include "tool/project/conditions.h"
#include "tool/project/configurations.h"
#include "tool/project/discover.h"
#include "tool/project/leftovers.h"
#include "tool/project/vendored.h"
#include "tool/scan/usual.h"
#include "tool/sweep/plan/plan.h"
#include "tool/sweep/prepare.h"
#include "tool/sweep/proof/facts.h"
#include "tool/sweep/proof/judge.h"
#include "tool/sweep/proof/narrowing.h"
#include "tool/sweep/proof/sdk_version.h"
#include "tool/sweep/red.h"
#include "tool/sweep/snapshot.h"
#include "tool/sweep/thrift/budget.h"
#include "tool/sweep/thrift/reuse.h"
#include <string.h>

typedef struct {
    const Config *config;
    const Repo *repo;
    Scanner *scanner;
} Reader;

static void scan_blob(const char *path, const git_oid *blob, gpointer data)
{
    const Reader *reader = data;

    if (!scan_wants(reader->config->rules, path) || text_matches_glob(reader->config->exclude, path))
        return;

    g_autoptr(GBytes) bytes = repo_blob(reader->repo, blob);
    if (!bytes)
        scan_warn(scanner_result(reader->scanner), path, "skipped: " PARTIAL_CLONE_HELP);
    else if (g_bytes_get_size(bytes))
        scanner_add(reader->scanner, path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

Scan *sweep_scan_commit(const Config *config, const Repo *repo, const git_oid *commit, GError **error)
{
    Revision revision = {repo, commit};
    g_autoptr(Headers) headers = headers_new(config->rules, repo_read, &revision);
    Reader reader = {config, repo, scanner_new(config->rules, headers)};
    const gboolean read = repo_each_file(repo, commit, scan_blob, &reader, error);
    g_autoptr(Scan) scan = scan_merge(&reader.scanner, 1, read ? error : NULL);

    if (scan)
        usual_drop(scan->findings);
    return read ? g_steal_pointer(&scan) : NULL;
}

static gboolean check_paths(const Workspace *workspace, const GPtrArray *paths, GError **error)
{
    g_autoptr(git_tree) tree = repo_tree(workspace->repo->git, &workspace->commit);

    EACH (const char, path, paths) {
        g_autoptr(git_tree_entry) entry = NULL;

        if (*path && tree && git_tree_entry_bypath(&entry, tree, path) != 0)
            return fail(error, STATUS_BAD_INPUT, "%s: there is no such path in the commit, and only that is swept",
                        path);
    }
    return TRUE;
}

/* These two give the pinned version. */
static const char *hold_and_date(const Config *config, const Workspace *workspace, const SweepOptions *options,
                                 GPtrArray *findings)
{
    const Repo *repo = workspace->repo;

    vendored_hold(&(VendoredScope){config, repo, &workspace->commit, NULL, options->paths}, findings);
    owners_assign(repo, &workspace->commit, NULL, findings);
    return age_date(&(AgeScope){config, repo, &workspace->commit, options->paths, workspace->jobs, options->trend},
                    findings);
}

static const char *hold_all_but(const Config *config, const Workspace *workspace, GHashTable *only,
                                const GPtrArray *findings)
{
    EACH (Finding, finding, findings) {
        g_free(finding->hold);
        finding->hold = g_hash_table_contains(only, finding->id) ? NULL : g_strdup("it is not asked about");
    }
    return pin_in_commit(config, workspace->repo, &workspace->commit);
}

/* What is measured on these targets holds for them, whatever others there may be. And a failure at some value shows
 * that the tolerance is compared with, so no other file needs probes. */
static void ask_for_needs_only(const Sweep *sweep)
{
    probes_keep_to_changes(sweep->probes);
    EACH (const Change, change, sweep->input->changes) {
        g_array_set_size(change->scope.places, 0);
        g_array_set_size(change->tests.users, 0);
    }
}

/* The removal of each finding under the paths. */
static gboolean take_findings(Sweep *sweep, Config *config, const SweepOptions *options, GError **error)
{
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    Workspace *workspace = sweep->workspace;
    const Repo *repo = workspace->repo;

    if (!(sweep->scan = sweep_scan_commit(config, repo, &workspace->commit, error)))
        return FALSE;
    if (!options->only)
        vendored_report_warnings(&(VendoredScope){config, repo, &workspace->commit, NULL, options->paths}, sweep->scan);
    EACH (Finding, finding, sweep->scan->findings)
        if (text_is_under(options->paths, finding->file))
            g_ptr_array_add(chosen, finding);
    const char *pinned = options->only ? hold_all_but(config, workspace, options->only, chosen)
                                       : hold_and_date(config, workspace, options, chosen);
    if (!project_discover(workspace, config, chosen, error) || !conditions_add(workspace, config, chosen, error))
        return FALSE;
    if (options->confirm)
        configurations_add_checks(workspace, config);
    sweep->input = sweep_input_new(config);
    sweep->input->confirms = options->confirm;
    sweep->input->annotates = options->annotate;
    sweep->input->narrows = config->narrow;
    sweep->input->pinned = pinned;
    if (!prepare(&(Preparation){repo, &workspace->commit, sweep->scan->findings, chosen, options->declined,
                                sweep->ledger, workspace->orphans},
                 sweep->input, sweep->probes, error))
        return FALSE;
    if (options->measures)
        ask_for_needs_only(sweep);
    return TRUE;
}

typedef struct {
    const Repo *repo;
    const char *word;
    GPtrArray *files;
} Naming;

static void add_if_named(const char *path, const git_oid *blob, gpointer data)
{
    const Naming *naming = data;
    g_autoptr(GBytes) bytes = scan_is_cxx(path) ? repo_blob(naming->repo, blob) : NULL;

    if (text_is_in(bytes, naming->word))
        g_ptr_array_add(naming->files, g_strdup(path));
}

/* A change that edits nothing. A build system is asked for the programs whose files spell the test's own name. */
static gboolean take_test(Sweep *sweep, Config *config, const char *test, GError **error)
{
    const char *name = strchr(test, '.') ? strchr(test, '.') + 1 : test;
    g_autoptr(GPtrArray) files = strings_new();
    Workspace *workspace = sweep->workspace;
    Naming naming = {workspace->repo, interned("%.*s", (int)strcspn(name, "/"), name), files};

    if (!repo_each_file(workspace->repo, &workspace->commit, add_if_named, &naming, error) ||
        !project_discover_files(workspace, config, files, error))
        return FALSE;
    sweep->input = sweep_input_new(config);

    Change *change = change_new(text_digest(test));
    change->tests.anywhere = intern(test);
    change->method.trusts_runner = TRUE;
    g_ptr_array_extend(change->cells, sweep->input->cells, NULL, NULL);
    if (!change->cells->len)
        change_obstruct(change, OBLIGATION_COVERED, "there is no suite", "add one");
    sweep_input_add(sweep->input, change);
    return TRUE;
}

static gboolean take_changes(Sweep *sweep, Config *config, const SweepOptions *options, GError **error)
{
    const Workspace *workspace = sweep->workspace;

    if (options->test)
        return take_test(sweep, config, options->test, error);
    if (!options->look)
        return take_findings(sweep, config, options, error);
    sweep->look.order = *options->look;
    if (!(sweep->input = look_prepare(&sweep->look, sweep->workspace, config, options->paths, error)))
        return FALSE;
    sweep->input->pinned = pin_in_commit(config, workspace->repo, &workspace->commit);
    return TRUE;
}

Sweep *sweep_new(Config *config, Workspace *workspace, const SweepOptions *options, GError **error)
{
    g_autoptr(Sweep) sweep = g_new0(Sweep, 1);

    *sweep = (Sweep){.workspace = workspace,
                     .fresh = options->fresh,
                     .exchange = options->exchange,
                     .probes = probes_new(config_names_libraries(config)),
                     .seen = seen_tests_new(),
                     .record = record_new()};
    /* What an earlier sweep of this process has marked must not make new build directories look like leftovers. */
    leftovers_remove(workspace);
    leftovers_forget(workspace);
    if (!check_paths(workspace, options->paths, error) ||
        !(sweep->ledger = ledger_open(workspace->repo->records, error)) || !take_changes(sweep, config, options, error))
        return NULL;
    EACH (Change, change, sweep->input->changes)
        change->rests |= options->resting && g_hash_table_contains(options->resting, change->id);
    sweep->executor = executor_new(sweep->input, sweep->probes, workspace, sweep->ledger, sweep->record);
    sweep->executor->batch->trips = options->trips;
    sweep->executor->budget.seconds = 60 * options->max_minutes;
    return g_steal_pointer(&sweep);
}

static gboolean begin(Sweep *sweep, GError **error)
{
    gboolean resumed = FALSE;

    budget_begin(sweep->executor);
    sweep->executor->batch->exports = sweep->exchange.directory != NULL;
    if (!batch_check(sweep->executor, error) ||
        (sweep->exchange.directory && !sweep->fresh && !sweep->executor->batch->trips &&
         !exchange_resume(&sweep->exchange, sweep->executor, &resumed, error)))
        return FALSE;
    if (resumed)
        return TRUE;
    ledger_begin_sweep(sweep->ledger, git_oid_tostr_s(&sweep->workspace->commit), sweep->fresh);
    EACH (const Change, change, sweep->input->changes)
        if (sweep->fresh)
            ledger_forget_failures(sweep->ledger, change->id);
    if (!sweep->input->looks)
        reuse_foresee(sweep->executor);
    return TRUE;
}

/* Once the probes are built, and before the planner asks for runs: finds out which of them are on record. */
static gboolean look_back(Executor *executor, GError **error)
{
    g_autoptr(GPtrArray) surveys = reuse_surveys(executor);

    if (!executor->budget.waves)
        budget_take_up(executor);
    return surveys->len ? execute(executor, surveys, error) : reuse_settle(executor, error);
}

/* `review` is NULL for a look. */
static void conclude(Sweep *sweep, const Review *review)
{
    g_autoptr(GArray) cleanup = review ? judge_pick(review) : NULL;

    budget_end(sweep->executor);
    sweep->decisions = review ? judge(review) : decisions_new();
    sweep->edits = cleanup && cleanup->len ? g_ptr_array_ref(sweep->executor->edits) : file_edits_new();
    sweep->degraded = executor_conclude(sweep->executor);
    if (review)
        red_tests_add(sweep->input, sweep->record, sweep->seen);
    else
        look_read(&sweep->look, sweep->input, sweep->record, sweep->seen);
    red_tests_place(sweep->seen, sweep->workspace->directories.source);
}

/* Fails if what has been seen so far makes it senseless to go on. */
static gboolean can_go_on(Sweep *sweep, const Review *review, GError **error)
{
    const Observation *built = sweep->record->built;
    const char *fatal = review ? review->fatal : built ? built->failure : NULL;

    sweep->unbuilt = fatal != NULL;
    if (fatal)
        return fail(error, STATUS_OUTSIDE_FAILED, "%s", fatal);
    return narrowing_check_guards(sweep->input, sweep->record, error) &&
           facts_check_tags(sweep->input, sweep->record, error) &&
           sdk_version_check(sweep->input, sweep->record, error);
}

static Review *review_of(const Sweep *sweep)
{
    return sweep->input->looks ? NULL : review_new(sweep->input, sweep->record);
}

gboolean sweep_replay(Sweep *sweep, const json_t *snapshot, GError **error)
{
    if (!snapshot_restore(snapshot, sweep->executor, error))
        return FALSE;

    g_autoptr(Review) review = review_of(sweep);
    if (!can_go_on(sweep, review, error))
        return FALSE;
    conclude(sweep, review);
    return TRUE;
}

gboolean sweep_run(Sweep *sweep, GError **error)
{
    if (!begin(sweep, error))
        return FALSE;
    for (;;) {
        if (!batch_send(sweep->executor, error))
            return FALSE;
        if (sweep->executor->batch->out->len)
            return exchange_suspend(&sweep->exchange, sweep->executor, error);

        if (sweep->record->probed && g_hash_table_size(sweep->executor->known)) {
            if (!look_back(sweep->executor, error))
                return FALSE;
            continue;
        }

        g_autoptr(Review) review = review_of(sweep);
        g_autoptr(GPtrArray) jobs = review ? plan(review) : look_plan(&sweep->look, sweep->input, sweep->record);

        if (!can_go_on(sweep, review, error))
            return FALSE;
        if (budget_steer(sweep->executor, jobs) || batch_hold_up(sweep->executor, jobs))
            continue;
        if (!jobs->len) {
            conclude(sweep, review);
            return TRUE;
        }
        if (!execute(sweep->executor, jobs, error))
            return FALSE;
    }
}

gboolean sweep_record(Sweep *sweep, char *(*describe)(const Decision *), GError **error)
{
    ledger_begin(sweep->ledger);
    EACH (const Decision, decision, sweep->decisions) {
        if (!decision->finding)
            continue;

        const char *id = decision->finding->id;
        g_autofree char *json = describe ? describe(decision) : NULL;
        gboolean flaky = FALSE;

        EACH_IN (const Evidence, evidence, decision->evidence) {
            const CellKeys *keys = executor_keys(sweep->executor, cell_name(evidence->target, evidence->suite));

            flaky |= evidence->result == RESULT_FLAKY;
            if (evidence->lasting && keys)
                ledger_add_failure(sweep->ledger, keys->setup, id,
                                   evidence->result == RESULT_FLAKY ? REMARK_FLAKY : REMARK_DOUBT, evidence->detail);
        }
        if (json && !sweep_left_out(sweep, id))
            ledger_add_verdict(sweep->ledger, id, json, flaky);
    }
    reuse_remember(sweep->executor, sweep->decisions);
    if (!sweep->degraded)
        ledger_end_sweep(sweep->ledger);
    ledger_commit(sweep->ledger);
    return ledger_check(sweep->ledger, error);
}

gboolean sweep_left_out(const Sweep *sweep, const char *id)
{
    const Change *change = sweep_input_change(sweep->input, id);

    return change && change->rests;
}

GPtrArray *sweep_decisions_of(const Sweep *sweep, const FileEdit *edit)
{
    GPtrArray *decisions = g_ptr_array_new();

    EACH (const char, id, edit->changes)
        g_ptr_array_add(decisions, sweep->decisions->pdata[sweep_input_index(sweep->input, id)]);
    return decisions;
}

void sweep_free(Sweep *sweep)
{
    g_clear_pointer(&sweep->executor, executor_free);
    g_clear_pointer(&sweep->decisions, g_ptr_array_unref);
    g_clear_pointer(&sweep->edits, g_ptr_array_unref);
    g_clear_pointer(&sweep->input, sweep_input_free);
    g_clear_pointer(&sweep->scan, scan_free);
    g_clear_pointer(&sweep->ledger, ledger_close);
    g_array_unref(sweep->seen);
    look_clear(&sweep->look);
    probes_free(sweep->probes);
    record_free(sweep->record);
    g_free(sweep);
}
