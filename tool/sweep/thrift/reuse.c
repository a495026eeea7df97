#include "tool/sweep/thrift/reuse.h"

#include "hw/words.h"
#include "tool/project/project.h"
#include "tool/sweep/batch/batch.h"
#include "tool/sweep/snapshot.h"
#include "tool/sweep/thrift/program_inputs.h"

/* `bisect` has its own way to go back to a release. Without `identify`, only a sweep that its budget cut short counts.
 */
static gboolean may_reuse(const Executor *executor)
{
    const Config *config = executor->input->config;
    gboolean any = executor->budget.seconds > 0;

    EACH (const Change, change, executor->input->changes)
        if (!change->finding)
            return FALSE;
    EACH (const HwTarget, target, config->targets)
        any |= target->identify != NULL;
    return any && !config->only_release;
}

/* Of one cell's program, or with NULL of all. */
static const char *inputs_of(Executor *executor, const char *cell)
{
    if (!executor->inputs)
        executor->inputs = program_inputs(executor->workspace, executor->input);
    return g_hash_table_lookup(executor->inputs, cell);
}

static const char *sweep_key(Executor *executor)
{
    return interned("%s %s", snapshot_key(executor), inputs_of(executor, NULL));
}

static const char *need_key(Executor *executor, const Cell *cell)
{
    return interned("%s %s", probes_version(executor->probes), inputs_of(executor, cell->name));
}

static void add_outside(GPtrArray *outside, char *const *patterns)
{
    for (; *patterns; patterns++) {
        g_autofree char *expanded = hw_expand(*patterns, (const char *const[]){NULL});

        if (g_path_is_absolute(expanded))
            hw_add_words(outside, *patterns, NULL);
    }
}

/* All that decides a cell's runs and is not in the tree: its SDK, compiler and settings, and what is deployed from
 * elsewhere. */
static const char *surroundings_of(const Executor *executor, const Cell *cell)
{
    const Config *config = executor->input->config;
    const Build *build = config_build(config, cell->target->build);
    const Project *project = project_find(executor->workspace, cell->target->build);
    const char *sdk = record_cell(executor->record, cell->name)->sdk;
    g_autoptr(GPtrArray) outside = strings_new();
    g_autoptr(GPtrArray) all = strings_new();

    add_outside(outside, cell->target->deploy);
    add_outside(outside, cell->suite->deploy);
    g_ptr_array_add(all, hw_program_manifest(&(HwTarget){.build = build->name, .deploy = (char **)hw_vector(outside)},
                                             &(HwSuite){.command = (char *[]){"/", NULL}, .deploy = (char *[]){NULL}},
                                             &executor->workspace->directories));
    g_ptr_array_add(all, hw_lab_fingerprint(NULL, cell->target, cell->suite));
    hw_add_words(all, sdk ? sdk : "", interned("%g", config->timeout), build->command ? build->command : "",
                 build->preset ? build->preset : "", config->preset, NULL);
    hw_add_words(all, record_cell(executor->record, cell->name)->compiler, NULL);
    if (project)
        hw_add_words(all, project->compiler, project->compiler_version, NULL);
    hw_add_all(all, build->options);
    hw_add_all(all, config->options);
    hw_add_all(all, cell->target->libraries);
    hw_add_all(all, cell->target->backend_down);

    g_autofree char *text = strings_join(all, "\n");
    return text_digest(text);
}

/* The stamp is compiled in, so two programs can be compared only if they have the same. */
static json_t *setup_of(const Executor *executor, const Cell *cell)
{
    const CellKeys *keys = executor_keys(executor, cell->name);

    return json_pack("{s:s, s:s?, s:s?}", "surroundings", surroundings_of(executor, cell), "stamp",
                     executor->record->probed->stamp, "program",
                     keys && !hw_target_is_batch(cell->target) ? keys->exact : NULL);
}

static gboolean is_set_up_as(const json_t *now, const json_t *then, gboolean compares_programs)
{
    return now && json_equal(json_object_get(now, "surroundings"), json_object_get(then, "surroundings")) &&
           (!compares_programs || !json_equal(json_object_get(now, "stamp"), json_object_get(then, "stamp")) ||
            json_equal(json_object_get(now, "program"), json_object_get(then, "program")));
}

/* By the name of each cell that has answered. */
static json_t *setups_of(const Executor *executor)
{
    json_t *setups = json_object();

    EACH (const Cell, cell, executor->input->cells) {
        const CellRecord *record = record_cell(executor->record, cell->name);

        if (record->surveyed && !record->failure)
            json_object_set_new(setups, cell->name, setup_of(executor, cell));
    }
    return setups;
}

static json_t *stored_need(Executor *executor, const Change *change, const Cell *cell)
{
    return ledger_need(executor->ledger, change->id, cell->name, need_key(executor, cell));
}

void reuse_foresee(Executor *executor)
{
    if (!may_reuse(executor))
        return;

    const gboolean has_all = ledger_has_snapshot(executor->ledger, sweep_key(executor));
    EACH (const Change, change, executor->input->changes) {
        EACH (const Cell, cell, change->cells) {
            g_autoptr(json_t) need = change_is_tried(change) && !has_all ? stored_need(executor, change, cell) : NULL;

            if (need || (has_all && change_is_tried(change)))
                g_hash_table_add(executor->known, (gpointer)change->id);
        }
    }
}

GPtrArray *reuse_surveys(const Executor *executor)
{
    g_autoptr(GPtrArray) cells = sweep_input_tried_cells(executor->input);
    GPtrArray *jobs = jobs_new();

    EACH (const Cell, cell, cells)
        if (!record_cell(executor->record, cell->name)->surveyed && !record_cell(executor->record, cell->name)->failure)
            g_ptr_array_add(jobs, task_survey(cell));
    return jobs;
}

/* A sweep that was cut short has to be gone on with, even if each build gives other bytes. */
static gboolean snapshot_fits(const Executor *executor, const json_t *now, const json_t *stored)
{
    const gboolean is_whole = !json_is_true(json_object_get(stored, "cut_short"));
    const json_t *setups = json_object_get(stored, "setups");

    EACH (const Cell, cell, executor->input->cells)
        if (json_object_get(setups, cell->name) &&
            !is_set_up_as(json_object_get(now, cell->name), json_object_get(setups, cell->name), is_whole))
            return FALSE;
    return stored != NULL;
}

static void add_observations(Executor *executor, const json_t *need)
{
    const json_t *all = json_object_get(need, "observations");

    for (gsize i = 0; i < json_array_size(all); i++)
        record_add(executor->record, observation_from_json(json_array_get(all, i)));
}

/* Its passes on other targets are taken only while they can prove nothing. Adds the cells that are spared. */
static void recall_need(Executor *executor, const json_t *setups, const Change *change, GPtrArray *spared)
{
    for (int failed = TRUE; failed >= FALSE; failed--) {
        if (!failed && (!spared->len || executor->input->narrows || executor->input->config->oldest_supported))
            return;
        EACH (Cell, cell, change->cells) {
            g_autoptr(json_t) need = stored_need(executor, change, cell);

            if (need && json_is_true(json_object_get(need, "failed")) == failed &&
                is_set_up_as(json_object_get(setups, cell->name), json_object_get(need, "setup"), TRUE)) {
                add_observations(executor, need);
                g_ptr_array_add(spared, cell);
            }
        }
    }
}

static void recall_needs(Executor *executor, const json_t *setups)
{
    guint count = 0;

    EACH (Change, change, executor->input->changes) {
        g_autoptr(GPtrArray) spared = g_ptr_array_new();

        if (!g_hash_table_remove(executor->known, change->id))
            continue;
        recall_need(executor, setups, change, spared);
        count += spared->len > 0;
        change->rests &= spared->len < change->cells->len;
        EACH (const Cell, cell, change->cells)
            if (!g_ptr_array_find(spared, cell, NULL))
                batch_foresee(executor, change, cell);
    }
    if (count)
        diagnose("%u workaround%s needed with the same program and SDK, and will not be run again", count,
                 count == 1 ? " was" : "s were");
}

/* The record ends with a cleanup's build, and the trials that are left need the probes that this sweep has built. */
static gboolean go_on_from(Executor *executor, const json_t *stored, GError **error)
{
    Observation *build = observation_new(executor->record->probed->job);
    const gboolean lacks_build = executor->lacks_build;

    build->stamp = executor->stamp;

    const gboolean restored = snapshot_restore(stored, executor, error);
    record_add(executor->record, build);
    executor->stamp = build->stamp;
    executor->lacks_build = lacks_build;
    EACH (const Change, change, executor->input->changes)
        EACH (const Cell, cell, change->cells)
            if (snapshot_left_out(stored, change))
                batch_foresee(executor, change, cell);
    return restored;
}

gboolean reuse_settle(Executor *executor, GError **error)
{
    g_autoptr(json_t) stored = ledger_snapshot(executor->ledger, sweep_key(executor));
    g_autoptr(json_t) setups = setups_of(executor);

    if (!snapshot_fits(executor, setups, stored)) {
        recall_needs(executor, setups);
        return TRUE;
    }
    diagnose("the programs' inputs and SDKs are those of the sweep of %.10s, so its runs stand",
             json_string_value(json_object_get(stored, "commit")));
    g_hash_table_remove_all(executor->known);
    ledger_stop_replaying(executor->ledger);
    return json_is_true(json_object_get(stored, "cut_short")) ? go_on_from(executor, stored, error)
                                                              : snapshot_restore(stored, executor, error);
}

static guint crowd_of(const Job *job, const char *name)
{
    guint count = 0;

    EACH_IN (const Trial, trial, job->trials)
        count += trial->name == name;
    return count;
}

/* What a process showed of one change, less what may be the doing of others. NULL if that is nothing. */
static json_t *share_of(const Observation *whole, const char *id)
{
    g_autoptr(json_t) job_json = job_to_json(whole->job);
    g_autoptr(Job) job = job_from_json(job_json);
    g_autoptr(GHashTable) results = observation_results(whole);
    g_autoptr(GArray) own = g_array_new(FALSE, FALSE, sizeof(TestResult));
    Observation share = *whole;
    gboolean explained = !whole->abrupt || job->tests->len == 1;

    g_array_set_size(job->trials, 0);
    g_ptr_array_set_size(job->settings, 0);
    EACH_IN (const Trial, trial, whole->job->trials) {
        const TestResult *result = trial->change == id ? g_hash_table_lookup(results, trial->name) : NULL;

        if (!result || (result->outcome != OUTCOME_PASSED && crowd_of(whole->job, trial->name) > 1))
            continue;
        g_array_append_vals(job->trials, trial, 1);
        g_array_append_vals(own, result, 1);
        explained |= result->died;
    }
    /* Of its tests, it only matters whether there were several. */
    g_ptr_array_set_size(job->tests, (int)MIN(job->tests->len, MAX(own->len, 2)));
    share.job = job;
    share.results = own;
    return own->len && explained ? observation_to_json(&share) : NULL;
}

/* Maps "CELL ID" to the trials' observations. */
static GHashTable *trials_by_change(const Record *record)
{
    GHashTable *trials = lists_new();

    EACH (const Observation, observation, record->observations) {
        const Job *job = observation->job;

        if (job->purpose != PURPOSE_TRIAL || observation->origin != FROM_THIS_SWEEP || observation->failure)
            continue;
        EACH_IN (const Trial, trial, job->trials) {
            const char *key = interned("%s %s", job->cell, trial->change);
            const GPtrArray *so_far = lists_get(trials, key);

            if (!so_far->len || so_far->pdata[so_far->len - 1] != observation)
                lists_add(trials, key, observation);
        }
    }
    return trials;
}

static void remember_need(Executor *executor, const Decision *decision, GHashTable *trials, const json_t *setups)
{
    const char *id = decision->finding->id;

    EACH_IN (const Evidence, evidence, decision->evidence) {
        const Cell *cell = sweep_input_cell(executor->input, cell_name(evidence->target, evidence->suite));
        g_autoptr(json_t) shares = json_array();

        if (!evidence->sdk || !json_object_get(setups, cell->name))
            continue;
        EACH (const Observation, observation, lists_get(trials, interned("%s %s", cell->name, id)))
            json_array_append_new(shares, share_of(observation, id));

        g_autoptr(json_t) need = json_pack("{s:O, s:b, s:O}", "setup", json_object_get(setups, cell->name), "failed",
                                           evidence->result == RESULT_FAILED, "observations", shares);
        ledger_add_need(executor->ledger, id, cell->name, need_key(executor, cell), need);
    }
}

void reuse_remember(Executor *executor, const GPtrArray *decisions)
{
    if (!may_reuse(executor) || !executor->record->probed)
        return;

    g_autoptr(GHashTable) trials = trials_by_change(executor->record);
    g_autoptr(GPtrArray) cells = sweep_input_tried_cells(executor->input);
    g_autoptr(json_t) setups = setups_of(executor);
    gboolean identified = TRUE;
    gboolean sound = TRUE;
    gboolean cut_short = FALSE;
    EACH (const Cell, cell, cells) {
        const CellRecord *record = record_cell(executor->record, cell->name);

        identified &= !record->surveyed || record->sdk;
        sound &= !record->failure;
    }
    EACH (const Change, change, executor->input->changes) {
        const Decision *decision = decisions->pdata[change_index];

        cut_short |= change->rests;
        if (change->rests || change->held)
            continue;
        ledger_forget_needs(executor->ledger, change->id);
        if (decision->verdict == VERDICT_NEEDED)
            remember_need(executor, decision, trials, setups);
    }
    if (!sound || (!identified && !cut_short)) {
        ledger_forget_snapshot(executor->ledger, sweep_key(executor));
        return;
    }

    g_autoptr(json_t) snapshot = snapshot_take(executor);
    json_object_set(snapshot, "setups", setups);
    json_object_set_new(snapshot, "cut_short", json_boolean(cut_short));
    json_object_set_new(snapshot, "commit", json_string(git_oid_tostr_s(&executor->workspace->commit)));
    ledger_add_snapshot(executor->ledger, sweep_key(executor), snapshot, identified);
}
