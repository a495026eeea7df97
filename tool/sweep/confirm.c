/* Builds the exact tree to be committed, and runs each edited file's tests together: a test can pass alone and break
 * its neighbours. Neighbours that fail before the cleanup are left out, so the probe build runs them first. */
#include "tool/sweep/isolate.h"
#include "tool/sweep/render.h"
#include "tool/sweep/stages.h"
#include <string.h>

/* The tests of one edited file in one cell. */
typedef struct {
    Sweep *sweep;
    Cell *cell;
    const Source *source;
    GPtrArray *neighbours; /* enabled tests that did not fail before */
    GPtrArray *members;    /* Member */
    char *failure;         /* the first thing that went wrong in the last run */
} Group;

typedef struct {
    Finding *finding;
    const Check *check;
} Member;

static void group_free(gpointer data)
{
    Group *group = data;

    g_ptr_array_unref(group->neighbours);
    g_ptr_array_unref(group->members);
    g_free(group->failure);
    g_free(group);
}

static Group *group_of(Sweep *sweep, GPtrArray *groups, Cell *cell, const Source *source)
{
    for (guint i = groups->len; i-- > 0 && ((const Group *)groups->pdata[i])->source == source;)
        if (((const Group *)groups->pdata[i])->cell == cell)
            return groups->pdata[i];

    Group *group = g_new0(Group, 1);
    *group = (Group){sweep, cell, source, strings_new(), g_ptr_array_new_with_free_func(g_free), NULL};
    g_ptr_array_add(groups, group);
    return group;
}

static gboolean make_groups(Sweep *sweep, GPtrArray *groups, GError **error)
{
    g_autoptr(GPtrArray) experiments = experiments_new();

    EACH (const Candidate, candidate, sweep->candidates) {
        EACH (const Check, check, candidate->checks) {
            if (!finding_is_cleaned(candidate->finding))
                break;

            Member *member = g_new0(Member, 1);
            *member = (Member){candidate->finding, check};
            g_ptr_array_add(group_of(sweep, groups, check->cell, candidate->finding->site->source)->members, member);
        }
    }
    EACH (const Group, group, groups) {
        g_autoptr(GPtrArray) tests =
            group->cell->listing ? plan_file_tests(group->cell, group->source, sweep->config->rules) : strings_new();

        experiments_observe(experiments, group->cell, tests);
    }
    if (!trials_run(sweep, "running the neighbours of the edits", experiments, error))
        return FALSE;
    EACH (Group, group, groups)
        EACH (const Trial, trial, ((const Experiment *)experiments->pdata[group_index])->trials)
            if (trial->outcome != OUTCOME_FAILED && trial->outcome < OUTCOME_UNCLEAR)
                g_ptr_array_add(group->neighbours, g_strdup(trial->test));
    return TRUE;
}

typedef struct {
    Group *group;
    GPtrArray *order;
    GHashTable *expected; /* test -> whether it has to pass, rather than just not fail */
} Selection;

static void select_test(Selection *selection, const char *test, gboolean must_pass)
{
    gpointer before = NULL;

    if (!g_hash_table_lookup_extended(selection->expected, test, NULL, &before))
        g_ptr_array_add(selection->order, g_strdup(test));
    g_hash_table_insert(selection->expected, g_strdup(test), GINT_TO_POINTER(must_pass || before));
}

static void selection_free(gpointer data)
{
    Selection *selection = data;

    g_ptr_array_unref(selection->order);
    g_hash_table_unref(selection->expected);
    g_free(selection);
}

/* The neighbours and the tests of `members`. An edit that is left out leaves its own tests out too. */
static Selection *select_tests(Group *group, const GPtrArray *members)
{
    Selection *selection = g_new0(Selection, 1);
    g_autoptr(GHashTable) affected = g_hash_table_new(g_str_hash, g_str_equal);

    *selection = (Selection){group, strings_new(), g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    EACH (const Member, member, group->members)
        EACH (char, test, member->check->tests)
            if (finding_is_cleaned(member->finding))
                g_hash_table_add(affected, test);
    EACH (const Member, member, members) {
        EACH (const char, test, member->check->tests) {
            g_autofree char *enabled = finding_enabled_name(member->finding, test);

            select_test(selection, enabled, member->check->evidence->result == RESULT_PASSED);
        }
    }
    EACH (const char, test, group->neighbours)
        if (!g_hash_table_contains(affected, test))
            select_test(selection, test, FALSE);
    return selection;
}

static void submit(Selection *selection)
{
    Group *group = selection->group;
    const Cell *cell = group->cell;
    const gsize room = 2 * hw_batch_bytes(cell->target, cell->suite); /* no settings have to fit beside the names */
    HwJob *job = NULL;
    gsize bytes = 0;

    g_clear_pointer(&group->failure, g_free);
    EACH (const char, test, selection->order) {
        if (job && (bytes += strlen(test) + 1) > room)
            hw_lab_submit(group->sweep->lab, g_steal_pointer(&job));
        if (!job) {
            job = hw_job_new(HW_JOB_TESTS, cell->target, cell->suite, group->sweep->config->timeout);
            job->listing = cell->listing ? g_hash_table_ref(cell->listing) : NULL;
            job->data = selection;
            bytes = strlen(test) + 1;
        }
        g_ptr_array_add(job->tests, g_strdup(test));
    }
    if (job)
        hw_lab_submit(group->sweep->lab, job);
}

static void record(const Group *group, const HwJob *job, JobReading *reading)
{
    Ledger *ledger = group->sweep->ledger;

    ledger_begin(ledger);
    ledger_add_launch(ledger, job, group->cell->sdk);
    EACH (const Member, member, group->members) {
        EACH (const char, test, member->check->tests) {
            g_autofree char *enabled = finding_enabled_name(member->finding, test);
            Run run = {.trial = "", .finding = member->finding->id, .test = enabled, .setting = "cleanup"};

            if (g_hash_table_contains(job->results, enabled) && job_reading_run(reading, enabled, NULL, &run))
                ledger_add_run(ledger, &run);
        }
    }
    ledger_commit(ledger);
}

static void take_job(const HwJob *job)
{
    const Selection *selection = job->data;
    Group *group = selection->group;
    g_autoptr(JobReading) reading = job_reading_new(job);

    if (job->failure) {
        cell_fail(group->sweep, group->cell, job->failure);
        return;
    }
    record(group, job, reading);
    EACH (const char, test, job->tests) {
        const gboolean must_pass = g_hash_table_lookup(selection->expected, test) != NULL;
        Run run = {0};

        if (!group->failure && job_reading_run(reading, test, NULL, &run) && run.outcome != OUTCOME_PASSED &&
            (must_pass || run.outcome == OUTCOME_FAILED || run.outcome == OUTCOME_UNCLEAR))
            group->failure = g_strdup_printf("%s: %s", test, run.detail);
    }
    EACH (const char, test, job->tests) {
        Run run = {0};

        if (!group->failure && !job_reading_run(reading, test, NULL, &run))
            group->failure = g_strdup(run.detail);
    }
}

static void drain(Sweep *sweep)
{
    for (HwJob *job; (job = hw_lab_next(sweep->lab)); hw_job_free(job))
        take_job(job);
}

static gboolean passes_with(const GPtrArray *members, gpointer data)
{
    Group *group = data;
    Selection *selection = select_tests(group, members);

    submit(selection);
    drain(group->sweep);
    selection_free(selection);
    return !group->failure;
}

static GPtrArray *live_members(const Group *group)
{
    GPtrArray *live = g_ptr_array_new();

    EACH (Member, member, group->members)
        if (finding_is_cleaned(member->finding))
            g_ptr_array_add(live, member);
    return live;
}

/* Drops the edits to blame for a group's failure. If none can be singled out, all of the group's go. */
static void drop_culprits(Group *group)
{
    g_autoptr(GPtrArray) live = live_members(group);
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    g_autofree char *why = text_line(group->cell->failure ? group->cell->failure : group->failure, 200);
    g_autoptr(GPtrArray) culprits = !group->cell->failure && live->len > 1 && passes_with(none, group)
                                        ? isolate_culprits(live, passes_with, group)
                                        : g_ptr_array_new();

    EACH (const Member, member, culprits->len ? culprits : live) {
        finding_judge(member->finding, VERDICT_UNPROVEN,
                      "dropped from the cleanup: it passed its trials, but the confirming run failed on %s: %s",
                      group->cell->target->name, why);
        diagnose("%s:%u: %s", member->finding->file, member->finding->line, member->finding->reason);
    }
}

/* TRUE if every group passed. */
static gboolean run_groups(Sweep *sweep, const GPtrArray *groups)
{
    g_autoptr(GPtrArray) selections = g_ptr_array_new_with_free_func(selection_free);
    g_autoptr(GPtrArray) sizes = g_ptr_array_new();
    gboolean passed = TRUE;

    EACH (Group, group, groups) {
        g_autoptr(GPtrArray) live = live_members(group);

        g_ptr_array_add(sizes, GUINT_TO_POINTER(live->len));
        if (!live->len || group->cell->failure)
            continue;
        g_ptr_array_add(selections, select_tests(group, live));
        submit(selections->pdata[selections->len - 1]);
    }
    drain(sweep);
    EACH (Group, group, groups) {
        g_autoptr(GPtrArray) live = live_members(group);

        /* If another target has cost this file an edit already, that edit may explain this failure too. */
        if (!live->len || live->len != GPOINTER_TO_UINT(sizes->pdata[group_index]) || hw_interrupted() ||
            (!group->failure && !group->cell->failure))
            continue;
        drop_culprits(group);
        passed = FALSE;
    }
    return passed;
}

gboolean sweep_confirm(Sweep *sweep, GError **error)
{
    static const BuildPlan plan = {"with the cleanup", render_cleanup, FALSE,
                                   "dropped from the cleanup: it passed its trials, but the rewritten source does not "
                                   "compile"};
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func(group_free);

    if (!make_groups(sweep, groups, error))
        return FALSE;
    for (gboolean confirmed = FALSE; !confirmed;) {
        g_autoptr(GPtrArray) chosen = render_choose(sweep);

        g_hash_table_unref(render_cleanup(sweep, chosen));
        if (!sweep->edits->len)
            break;
        if (!isolate_build(sweep, &plan, chosen, error))
            return FALSE;
        diagnose("confirming the cleanup");
        plan_survey(sweep);
        confirmed = run_groups(sweep, groups);
        if (hw_interrupted())
            return fail(error, STATUS_INTERRUPTED, "interrupted");
    }
    return ledger_check(sweep->ledger, error);
}
