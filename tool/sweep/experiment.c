/* Makes experiments, and sums their trials up into evidence. */
#include "tool/kinds/probe.h"
#include "tool/sweep/trials.h"

static void trial_free(gpointer data)
{
    Trial *trial = data;

    g_free(trial->test);
    g_free(trial->key);
    g_free(trial->detail);
    g_free(trial->labels);
    g_free(trial);
}

static void experiment_free(gpointer data)
{
    Experiment *experiment = data;

    g_ptr_array_unref(experiment->trials);
    g_free(experiment->setting);
    g_free(experiment->label);
    g_free(experiment);
}

GPtrArray *experiments_new(void)
{
    return g_ptr_array_new_with_free_func(experiment_free);
}

Experiment *experiments_observe(GPtrArray *experiments, Cell *cell, const GPtrArray *tests)
{
    Experiment *experiment = g_new0(Experiment, 1);

    *experiment = (Experiment){.cell = cell, .repeats = 1, .trials = g_ptr_array_new_with_free_func(trial_free)};
    EACH (const char, test, tests) {
        Trial *trial = g_new0(Trial, 1);

        trial->experiment = experiment;
        trial->test = g_strdup(test);
        g_ptr_array_add(experiment->trials, trial);
    }
    g_ptr_array_add(experiments, experiment);
    return experiment;
}

char *trials_label(const Finding *finding)
{
    const Shape shape = finding->site->shape;

    if (shape == SHAPE_TEXT_ENTRY || shape == SHAPE_INSTANTIATION ||
        (finding->kind == KIND_DISABLED_TEST && finding->site->test->body == NONE))
        return NULL;
    return g_strconcat(finding->id, shape == SHAPE_VARIABLE ? PROBE_USE : "", NULL);
}

Experiment *experiments_add(GPtrArray *experiments, Candidate *candidate, Check *check, const char *value,
                            guint repeats)
{
    Experiment *experiment = experiments_observe(experiments, check->cell, check->tests);

    experiment->candidate = candidate;
    experiment->check = check;
    experiment->setting = value ? g_strconcat(candidate->finding->id, "=", value, NULL) : NULL;
    experiment->label = trials_label(candidate->finding);
    experiment->repeats = repeats;
    return experiment;
}

/* Whether a trial that did not pass shows only that the finding is not in force on this target. */
static gboolean is_beside_the_point(const Trial *trial)
{
    const Finding *finding = trial->experiment->candidate->finding;
    const gboolean conditional = finding->site->branch != NONE;

    if (trial->passes || finding->kind == KIND_TOLERANCE)
        return FALSE;
    if (trial->outcome == OUTCOME_UNREACHED)
        return conditional || finding->kind != KIND_BROKEN_TEST;
    return trial->outcome == OUTCOME_ABSENT && conditional && !trial->experiment->cell->listing &&
           trial->experiment->label && !trial_reached(trial, trial->experiment->label);
}

static Result result_of(const Trial *trial)
{
    if (trial->outcome == OUTCOME_FAILED)
        return trial->passes ? RESULT_FLAKY : RESULT_FAILED;
    if (trial->outcome == OUTCOME_PASSED)
        return trial->failed_shared ? RESULT_FLAKY : RESULT_PASSED;
    return is_beside_the_point(trial) ? RESULT_NOT_APPLICABLE : RESULT_INCONCLUSIVE;
}

Result experiment_conclude(const Experiment *experiment, Evidence *evidence)
{
    static const int weights[] = {[RESULT_NOT_APPLICABLE] = 0,
                                  [RESULT_PASSED] = 1,
                                  [RESULT_INCONCLUSIVE] = 2,
                                  [RESULT_FLAKY] = 3,
                                  [RESULT_FAILED] = 4};
    const Trial *telling = experiment->trials->pdata[0];

    EACH (const Trial, trial, experiment->trials) {
        const int difference = weights[result_of(trial)] - weights[result_of(telling)];

        if (difference > 0 || (difference == 0 && trial->passes < telling->passes))
            telling = trial;
    }
    if (!evidence)
        return result_of(telling);

    const gboolean name_it = experiment->trials->len > 1 && result_of(telling) != RESULT_PASSED;
    evidence->result = result_of(telling);
    evidence->runs = telling->runs;
    evidence->passes = telling->passes;
    g_free(evidence->detail);
    evidence->detail = g_strconcat(name_it ? telling->test : "", name_it ? ": " : "",
                                   telling->outcome == OUTCOME_PASSED && telling->failed_shared
                                       ? "it failed in a process with other tests, and passed alone"
                                       : telling->detail,
                                   NULL);
    return evidence->result;
}
