/* The simulated lab. Its program has a test for each plant, and one enabled neighbour that runs last. */
#include "tests/unit/lab.h"

#include "tool/model/labels.h"
#include "tool/sweep/plan/plan.h"
#include <math.h>
#include <stdio.h>
#include <string.h>

#define SOURCE "tests/lab_test.cc"
#define NEIGHBOUR "Lab.Neighbour"
#define PREFIX "DISABLED_"

enum { MOST_ROUNDS = 100, LINES_OF_A_PLANT = 10 };

/* A plant, and its state in the program. */
typedef struct {
    const Plant *plant;
    const Change *change;
    const char *id, *listed_as;
    const char *undone, *done; /* labels of a tolerance's call */
    guint runs;                /* without the workaround, on the first target */

    /* In the running process. */
    gboolean changed;
    double value;
} Planted;

typedef struct {
    Conditions conditions;
    Swept *swept;
    GArray *planted;  /* Planted */
    GPtrArray *tests; /* as the program lists them */
    const Job *built;
} Lab;

/* One process. */
typedef struct {
    const Job *job;
    guint target; /* its index */
} Process;

static const char *word(const char *text)
{
    return intern(text);
}

static gboolean is_on(guint targets, const Process *process)
{
    return (targets >> process->target & 1) != 0;
}

static const char *empty_label(const char *id)
{
    return interned(LABEL_DEFAULT "%s", id);
}

/* Setting up. */

static Config *config_for(Conditions conditions)
{
    static char *tags[MOST_TARGETS][2] = {{"first"}, {"second"}};
    static char *command[] = {"unit", NULL};
    Config *config = config_load(NULL, NULL);

    g_assert_nonnull(config);
    for (guint i = 0; i < (conditions.two_targets ? 2 : 1); i++) {
        HwTarget *target = config_add_target(config, tags[i][0]);

        target->tags = tags[i];
    }

    config->repeat_seconds = 0;

    HwSuite *suite = config_add_suite(config, "unit");
    suite->runner = "gtest";
    suite->command = command;
    return config;
}

static Finding *finding_for(const Plant *plant, guint index)
{
    Finding *finding = finding_new();

    finding->id = interned("id%u", index);
    finding->kind = plant->value ? KIND_TOLERANCE : KIND_DISABLED_TEST;
    finding->file = g_strdup(SOURCE);
    finding->line = (index + 1) * LINES_OF_A_PLANT;
    finding->value = g_strdup(plant->value);
    finding->number = plant->value ? literal_value(plant->value) : NAN;
    finding->comment = g_strdup(plant->comment);
    finding->says_flaky = plant->says_flaky;
    if (plant->platform)
        strings_add(finding->platforms, plant->platform);
    return finding;
}

static void study_tolerance(Change *change, const Plant *plant)
{
    interned_append(change->tests.reach, change->id);
    change->method.integer = plant->integer;
    change->method.floor = plant->integer ? 0 : LAB_FLOOR;
    change->method.only_returns = plant->only_returns;
    change->method.defaults.written = plant->rule_default ? plant->rule_default : NAN;
    change->method.defaults.helper = plant->helper_default ? plant->helper_default : NAN;
    change->method.defaults.empty_label = plant->real_default ? empty_label(change->id) : NULL;
}

static void add_plant(Lab *lab, const Plant *plant)
{
    const guint index = lab->planted->len;
    const char *name = plant->test ? plant->test : interned("%sTest%u", plant->value ? "" : PREFIX, index);
    Finding *finding = finding_for(plant, index);
    Change *change = change_for(finding);
    const Planted planted = {.plant = plant,
                             .change = change,
                             .id = finding->id,
                             .listed_as = interned("Lab.%s", name),
                             .undone = interned("%s" LABEL_UNDONE, finding->id),
                             .done = interned("%s" LABEL_DONE, finding->id)};

    change->held = plant->held;
    change->was_flaky = plant->was_flaky;
    change->scope.compiled = interned(LABEL_COMPILED "%s", finding->id);
    g_ptr_array_extend(change->cells, lab->swept->input->cells, NULL, NULL);
    g_array_append_vals(change->lines, &(Lines){word(SOURCE), finding->line, finding->line}, 1);
    if (plant->has_dead_place)
        change_add_place(change, word(LABEL_COMPILED "nowhere"), "defined(OTHER)");
    if (plant->value) {
        study_tolerance(change, plant);
    } else {
        interned_append(change->tests.names, planted.listed_as);
        interned_append(change->method.renames, interned("%s=%zu", name, strlen(PREFIX)));
    }
    g_ptr_array_add(lab->swept->findings, finding);
    sweep_input_add(lab->swept->input, change);
    interned_add(lab->tests, planted.listed_as);
    g_array_append_val(lab->planted, planted);
}

static Planted *planted_of(const Lab *lab, const char *id)
{
    return &g_array_index(lab->planted, Planted, sweep_input_index(lab->swept->input, id));
}

/* Builds and rewrites. */

static void build(Lab *lab, Observation *observation)
{
    const Job *job = observation->job;

    lab->swept->builds++;
    lab->built = job;
    EACH_IN (const Member, member, job->members) {
        const Planted *planted = planted_of(lab, member->change);
        const BuildError error = job->cleaned ? planted->plant->cleanup_error : planted->plant->probe_error;
        const guint line = planted->change->finding->line + (error == ERROR_ELSEWHERE);

        if (error == COMPILES)
            continue;
        observation->failure = word("the build failed");
        observation->ending = word(error == ERROR_IN_LINKER ? "undefined reference" : "error: no such thing");
        if (error != ERROR_IN_LINKER)
            observation_remark(observation, REMARK_ERROR, SOURCE, line, observation->ending);
    }
}

static void rewrite(const Lab *lab, Observation *observation)
{
    EACH_IN (const Member, member, observation->job->members) {
        const char *refusal = planted_of(lab, member->change)->plant->refusal;

        if (refusal)
            observation_remark(observation, REMARK_REFUSAL, member->change, 0, refusal);
    }
}

/* What a program says of itself. */

static void add_table(const Lab *lab, const Process *process, Observation *observation)
{
    const gboolean stale =
        is_on(lab->conditions.stale, process) || (lab->conditions.stale_after && process->job->cleaned);

    if (is_on(lab->conditions.silent, process) || !interned_in(process->job->settings, word(SETTING_TABLE)))
        return;
    interned_append(observation->labels, word(LABEL_ANSWER));
    interned_append(observation->labels, interned(LABEL_STAMP "%s", stale ? "old" : observation->stamp));
    EACH_IN (const Planted, planted, lab->planted) {
        guint64 bits = 0;

        memcpy(&bits, &planted->plant->real_default, sizeof bits);
        if (!is_on(planted->plant->absent_on, process))
            interned_append(observation->labels, planted->change->scope.compiled);
        if (bits)
            interned_append(observation->labels,
                            interned("%s=%" G_GINT64_MODIFIER "x", empty_label(planted->id), bits));
    }
}

static gboolean is_compiled(const Lab *lab, const Process *process, const char *test)
{
    EACH_IN (const Planted, planted, lab->planted)
        if (planted->listed_as == test && !is_on(planted->plant->absent_on, process))
            return TRUE;
    return test == word(NEIGHBOUR);
}

static void list_tests(const Lab *lab, const Process *process, Observation *observation)
{
    EACH (const char, test, lab->tests)
        if (is_compiled(lab, process, test))
            g_array_append_vals(observation->listed, &(Listed){test, test, word(SOURCE), test_index + 1}, 1);
}

static void recall(const Lab *lab, const char *cell)
{
    g_autoptr(Job) job = job_new(PURPOSE_RECALL, cell);
    Observation *observation = observation_new(job);

    observation->origin = FROM_INTERRUPTED_SWEEP;
    EACH_IN (const Planted, planted, lab->planted) {
        if (planted->plant->recalled_flaky)
            observation_remark(observation, REMARK_FLAKY, planted->id, 0, planted->plant->recalled_flaky);
        if (planted->plant->recalled_doubt)
            observation_remark(observation, REMARK_DOUBT, planted->id, 0, planted->plant->recalled_doubt);
    }
    record_add(lab->swept->record, observation);
}

/* Running tests. A process goes by its settings and by what was built last, never by the job's trials. */

static double cleaned_value(const Plant *plant, const Member *member)
{
    if (member->action == ACTION_TIGHTEN)
        return literal_value(member->text);
    if (member->fallback == FALLBACK_OMITTED)
        return plant->helper_default;
    return plant->real_default ? plant->real_default : plant->rule_default;
}

static void take_setting(const Lab *lab, const char *setting)
{
    const char *equals = strchr(setting, '=');
    const char *key = interned("%.*s", (int)(equals - setting), setting);

    if (sweep_input_change(lab->swept->input, key)) {
        planted_of(lab, key)->changed = TRUE;
        planted_of(lab, key)->value = g_ascii_strtod(equals + 1, NULL);
    }
}

static void start(const Lab *lab, const Job *job)
{
    EACH_IN (Planted, planted, lab->planted) {
        planted->changed =
            !planted->plant->value && interned_in(job->settings, planted->change->method.renames->pdata[0]);
        planted->value = planted->change->method.number;
    }
    EACH (const char, setting, job->settings)
        take_setting(lab, setting);
    EACH_IN (const Member, member, lab->built->members) {
        Planted *planted = planted_of(lab, member->change);

        if (lab->built->cleaned) {
            planted->changed = TRUE;
            planted->value = planted->plant->value ? cleaned_value(planted->plant, member) : NAN;
        }
    }
}

static const char *running_name(const Lab *lab, const char *test)
{
    EACH_IN (const Planted, planted, lab->planted)
        if (planted->listed_as == test && planted->changed)
            return name_renamed(test, planted->change->method.renames);
    return test;
}

static gboolean tolerates(const Planted *planted, const Process *process)
{
    const double need = planted->plant->need[process->target];

    if (planted->plant->use == USE_NEGATED)
        return planted->value < need;
    return planted->plant->use != USE_COMPARED || planted->value >= need;
}

/* Whether the plant's own test fails, now that it is without the workaround. */
static gboolean fails(Planted *planted, const Process *process)
{
    const Plant *plant = planted->plant;
    const gboolean by_chance = process->target == 0 && ++planted->runs == plant->fails_in_run;

    return by_chance || is_on(plant->fails_on, process) || (plant->value && !tolerates(planted, process)) ||
           (plant->needs_company && process->job->purpose == PURPOSE_ALONE) ||
           (plant->fails_in_whole_run && process->job->whole);
}

static void run_plant(Planted *planted, const Process *process, TestResult *result)
{
    const Plant *plant = planted->plant;

    if (plant->value && (planted->changed || interned_in(process->job->settings, word(SETTING_OBSERVE)))) {
        interned_append(result->labels, planted->id);
        interned_append(result->labels, plant->use == USE_OVERWRITTEN ? planted->undone : planted->done);
    }
    if (plant->asserts_nothing)
        result->labels->pdata[1] = (gpointer)word(LABEL_TEST LABEL_UNDONE);
    if (plant->seconds)
        result->seconds = plant->seconds;
    if (planted->changed && fails(planted, process)) {
        result->outcome = OUTCOME_FAILED;
        result->died |= plant->crashes;
    }
}

/* `harmed` says that a test before it in this process has spoiled something, and is set if this one does. */
static TestResult run_test(const Lab *lab, const Process *process, const char *test, gboolean *harmed)
{
    TestResult result = {.name = running_name(lab, test), .cases = 1, .seconds = 0.001, .labels = g_ptr_array_new()};

    result.instance_of = process->job->whole ? result.name : NULL;
    interned_append(result.labels, word(LABEL_TEST));
    interned_append(result.labels, word(LABEL_TEST LABEL_DONE));
    EACH_IN (Planted, planted, lab->planted) {
        if (planted->listed_as == test && !is_on(planted->plant->absent_on, process)) {
            run_plant(planted, process, &result);
            *harmed |= planted->changed && planted->plant->breaks_neighbour;
        }
    }
    if (lab->conditions.setup_broken || (*harmed && test == word(NEIGHBOUR)))
        result.outcome = OUTCOME_FAILED;
    if (result.outcome == OUTCOME_FAILED)
        result.detail = word(result.died ? "it crashed" : "an assertion failed");
    if (is_on(lab->conditions.silent, process))
        g_clear_pointer(&result.labels, g_ptr_array_unref);
    return result;
}

static gboolean is_chosen(const Job *job, const char *name)
{
    return interned_in(job->tests, name) != job->whole && (job->with_disabled || !strstr(name, PREFIX));
}

static void run_tests(const Lab *lab, const Process *process, Observation *observation)
{
    const Job *job = process->job;
    gboolean harmed = FALSE;

    lab->swept->processes++;
    start(lab, job);
    EACH (const char, test, lab->tests) {
        TestResult result = {.name = running_name(lab, test), .outcome = OUTCOME_UNKNOWN};

        if (!is_compiled(lab, process, test) || !is_chosen(job, result.name) || (observation->abrupt && job->whole))
            continue;
        if (!observation->abrupt)
            result = run_test(lab, process, test, &harmed);
        if (result.outcome == OUTCOME_FAILED)
            observation->ending = word(result.died ? "was killed by signal 11" : "exited with 1");
        observation->abrupt |= result.died;
        observation->seconds += result.seconds;
        g_array_append_val(observation->results, result);
    }
    g_assert_true(job->whole || observation->results->len == job->tests->len);
}

static void visit_target(Lab *lab, Observation *observation)
{
    const Job *job = observation->job;
    const Process process = {job, job->cell != ((const Cell *)lab->swept->input->cells->pdata[0])->name};

    if (job->purpose == PURPOSE_ALONE)
        lab->conditions.down |= lab->conditions.goes_down;
    if (is_on(lab->conditions.down, &process)) {
        observation->failure = word("no route to it");
        return;
    }
    g_assert(lab->built && job->cleaned == lab->built->cleaned);
    observation->stamp = lab->built->key;
    observation->sdk = word("2.31");
    add_table(lab, &process, observation);
    if (job->purpose != PURPOSE_SURVEY)
        run_tests(lab, &process, observation);
    else if (!job->cleaned)
        list_tests(lab, &process, observation);
}

/* Does the job once, and tells whether all went well. */
static gboolean do_job(Lab *lab, Job *job)
{
    Observation *observation = observation_new(job);

    if (job->purpose == PURPOSE_BUILD)
        build(lab, observation);
    else if (job->purpose == PURPOSE_REWRITE)
        rewrite(lab, observation);
    else
        visit_target(lab, observation);
    record_add(lab->swept->record, observation);
    if (job->purpose == PURPOSE_SURVEY && !job->cleaned && !observation->failure)
        recall(lab, job->cell);
    return observation_passed(observation);
}

/* Returns FALSE once the sweep is judged. */
static gboolean do_round(Lab *lab)
{
    Swept *swept = lab->swept;
    g_autoptr(Review) review = review_new(swept->input, swept->record);
    g_autoptr(GPtrArray) jobs = plan(review);
    g_autoptr(GPtrArray) decisions = judge(review);

    g_assert_null(review->fatal);
    if (!jobs->len) {
        swept->decisions = g_steal_pointer(&decisions);
        swept->cleanup = judge_pick(review);
        return FALSE;
    }
    swept->rounds++;
    g_assert_cmpuint(swept->rounds, <, MOST_ROUNDS);
    EACH (const Decision, decision, decisions)
        g_assert_false(decision_cleans(decision));
    EACH (Job, job, jobs) {
        for (guint run = 0; run < job->times && do_job(lab, job); run++)
            continue;
    }
    return TRUE;
}

/* What would be committed is what the verdicts allow, no more and no less. */
static void check_cleanup(const Swept *swept)
{
    EACH_IN (const Member, member, swept->cleanup) {
        const Decision *decision = swept->decisions->pdata[sweep_input_index(swept->input, member->change)];

        assert_verdict(decision, member->action == ACTION_TIGHTEN ? VERDICT_LOOSE : VERDICT_STALE, NULL);
        g_assert_cmpstr(member->text, ==, decision->proposed);
    }
    g_assert_cmpuint(swept->cleanup->len, ==,
                     decisions_count(swept->decisions, VERDICT_STALE) +
                         decisions_count(swept->decisions, VERDICT_LOOSE));
}

Swept *lab_sweep(Conditions conditions, const Plant *plants, guint count)
{
    g_autoptr(GArray) planted = g_array_new(FALSE, FALSE, sizeof(Planted));
    g_autoptr(GPtrArray) tests = g_ptr_array_new();
    Swept *swept = g_new0(Swept, 1);
    Lab lab = {conditions, swept, planted, tests, NULL};

    *swept = (Swept){.config = config_for(conditions), .findings = findings_new(), .record = record_new()};
    swept->supported[0] = (char *)conditions.supported;
    swept->config->supported = swept->supported;
    swept->input = sweep_input_new(swept->config);
    swept->input->confirms = !conditions.verifies;
    for (guint i = 0; i < count; i++)
        add_plant(&lab, &plants[i]);
    interned_append(tests, word(NEIGHBOUR));
    while (do_round(&lab))
        continue;
    check_cleanup(swept);
    return swept;
}

void swept_free(Swept *swept)
{
    g_ptr_array_unref(swept->decisions);
    g_array_unref(swept->cleanup);
    record_free(swept->record);
    sweep_input_free(swept->input);
    g_ptr_array_unref(swept->findings);
    config_free(swept->config);
    g_free(swept);
}

void assert_verdict(const Decision *decision, Verdict verdict, const char *words)
{
    if (decision->verdict != verdict || (words && !strstr(decision->reason, words)))
        g_test_fail_printf("%s: expected %s (%s), but it is %s: %s", decision->finding->id, verdict_names[verdict],
                           words ? words : "for any reason", verdict_names[decision->verdict], decision->reason);
}
