/* Whose doing it is that a run without all members at once went worse than the code as it stands.
 *
 * The run is made again. If a member's own test fails twice, that member goes. If another test does, the program runs
 * with the tests of fewer and fewer members, to find the one that harms it. */
#include "tool/model/labels.h"
#include "tool/sweep/review.h"
#include <string.h>

enum { MOST_TROUBLES_FOLLOWED = 8 };

/* Something that went worse: an instance, or with a NULL name the process. */
typedef struct {
    const char *name, *test, *detail;
    gboolean known; /* it failed in the control too, which an entry of a text list cannot be kept out of */
} Trouble;

typedef struct {
    Review *review;
    const Observation *run;
    guint index;
    const CellRecord *cell;
    GPtrArray *switched, *valued; /* the findings that have tests here, by how they are tried */
    const Trouble *trouble;
} Narrowing;

static void add_trouble(GArray *troubles, const char *name, const char *test, const char *detail, gboolean known)
{
    g_array_append_vals(troubles, &(Trouble){name, test, name ? interned("%s: %s", name, detail) : detail, known}, 1);
}

static void add_vanished(GArray *troubles, const CellRecord *cell, const Observation *run)
{
    g_autoptr(GHashTable) results = observation_results(run);

    EACH_IN (const TestResult, before, cell->whole->results)
        if (before->instance_of && before->outcome == OUTCOME_PASSED && !g_hash_table_contains(results, before->name) &&
            !interned_in(run->job->tests, before->name) && !interned_in(run->job->tests, before->instance_of))
            add_trouble(troubles, before->name, before->instance_of, "it no longer runs", FALSE);
}

/* Whether the control ran without the entries of a text list, or with tests brought in, and so ran more than the code
 * as it stands does. */
static gboolean lacked_entries(const Inquiry *inquiry, const char *cell)
{
    EACH (const Candidate, candidate, inquiry->candidates)
        if (candidate_is_tried(candidate) && (!candidate->compiled || candidate->brought_in) &&
            g_ptr_array_find(candidate->cells, inquiry_cell(inquiry, cell), NULL))
            return TRUE;
    return FALSE;
}

static GArray *troubles_of(const Narrowing *narrowing, const Observation *run)
{
    const CellRecord *cell = narrowing->cell;
    const gboolean exact = !lacked_entries(narrowing->review->inquiry, run->job->cell);
    GArray *troubles = g_array_new(FALSE, FALSE, sizeof(Trouble));
    gboolean died = FALSE;

    EACH_IN (const TestResult, result, run->results) {
        const TestResult *before = g_hash_table_lookup(cell->control, result->name);
        const gboolean fails_anew =
            result->outcome >= OUTCOME_UNCLEAR && (!before || before->outcome < OUTCOME_UNCLEAR);
        const gboolean skips_anew =
            exact && result->outcome == OUTCOME_SKIPPED && before && before->outcome == OUTCOME_PASSED;
        const gboolean anew = fails_anew || skips_anew || result->died;

        if (result->instance_of && (anew || (!exact && result->outcome >= OUTCOME_UNCLEAR)))
            add_trouble(troubles, result->name, result->instance_of, result->detail, !anew);
        died |= result->died;
    }
    if (run->abrupt && !died && (!cell->whole || !cell->whole->abrupt))
        add_trouble(troubles, NULL, NULL, interned("the process %s", run->ending), FALSE);
    else if (exact && !run->abrupt && cell->whole && !run->earlier)
        add_vanished(troubles, cell, run);
    return troubles;
}

static void blame_finding(const Narrowing *narrowing, const char *finding, const char *detail, gboolean flaky)
{
    const Job *job = narrowing->run->job;
    const char *target = inquiry_cell(narrowing->review->inquiry, job->cell)->target->name;
    g_autofree char *shown = text_line(detail, LONGEST_DETAIL);
    const char *reason =
        narrowing->run->earlier ? interned("a failure of this tree is on record: on %s, %s", target, shown)
        : job->cleaned
            ? interned("dropped from the cleanup: it passed its trials, but the confirming run failed on %s: %s",
                       target, shown)
            : interned("it passed its trials, but the whole program then failed on %s: %s", target, shown);

    review_blame(narrowing->review, finding,
                 (Blame){{flaky || narrowing->run->earlier ? OBLIGATION_REPEATED : OBLIGATION_ALONE, STATE_FAILED,
                          reason, HELP_ON_RECORD},
                         job->cell,
                         detail,
                         flaky,
                         TRUE});
}

static void blame_all(const Narrowing *narrowing, const GPtrArray *findings, const char *detail)
{
    EACH (const char, finding, findings)
        blame_finding(narrowing, finding, detail, FALSE);
}

/* Blames those among `findings` whose own test it is, and tells whether there were any. */
static gboolean blame_owners(const Narrowing *narrowing, const GPtrArray *findings, const Trouble *trouble,
                             gboolean flaky)
{
    gboolean blamed = FALSE;

    EACH_IN (const Trial, trial, narrowing->run->job->trials) {
        if (trouble->name && (trial->name == trouble->name || trial->name == trouble->test) &&
            interned_in(findings, trial->finding)) {
            blame_finding(narrowing, trial->finding, trouble->detail, flaky);
            blamed = TRUE;
        }
    }
    return blamed;
}

/* Whether the trouble comes again with the tests of the first `count` switched findings. */
static int recurs_with(guint count, gpointer data)
{
    const Narrowing *narrowing = data;
    const Job *root = narrowing->run->job;
    g_autoptr(GHashTable) left_out = g_hash_table_new(NULL, NULL);
    Job *job = job_new(PURPOSE_TOGETHER, root->cell);

    job->key = interned("%s/%u/%u", root->key, narrowing->index, count);
    job->cleaned = root->cleaned;
    job->whole = TRUE;
    g_ptr_array_extend(job->settings, root->settings, NULL, NULL);
    g_ptr_array_extend(job->tests, root->tests, NULL, NULL);
    for (guint i = count; i < narrowing->switched->len; i++)
        g_hash_table_add(left_out, narrowing->switched->pdata[i]);
    EACH_IN (const Trial, trial, root->trials) {
        if (g_hash_table_contains(left_out, trial->finding))
            interned_append(job->tests, trial->name);
        else
            g_array_append_vals(job->trials, trial, 1);
    }

    const Observation *step = review_narrow(narrowing->review, job);
    if (!step || step->failure)
        return -1;

    g_autoptr(GArray) troubles = troubles_of(narrowing, step);
    EACH_IN (const Trouble, trouble, troubles)
        if (trouble->name == narrowing->trouble->name)
            return 1;
    return 0;
}

static void follow(Narrowing *narrowing, const Trouble *trouble)
{
    narrowing->trouble = trouble;
    if (trouble->known && recurs_with(0, narrowing) != 0)
        return;
    if (narrowing->run->hung && blame_owners(narrowing, narrowing->switched, trouble, FALSE))
        return;

    const int again = recurs_with(narrowing->switched->len, narrowing);
    if (again == 0 && !trouble->known &&
        blame_owners(narrowing, narrowing->switched, trouble, TRUE) +
                blame_owners(narrowing, narrowing->valued, trouble, TRUE) ==
            0) {
        const char *detail = interned("%s; it did not do so again, so anybody may be to blame", trouble->detail);

        blame_all(narrowing, narrowing->switched, detail);
        blame_all(narrowing, narrowing->valued, detail);
    }
    if (again <= 0 || blame_owners(narrowing, narrowing->switched, trouble, FALSE))
        return;

    const int count = review_bisect(narrowing->switched->len, recurs_with, narrowing);
    if (count > 0)
        blame_finding(narrowing, narrowing->switched->pdata[count - 1], trouble->detail, FALSE);
    if (count != 0 || blame_owners(narrowing, narrowing->valued, trouble, FALSE))
        return;
    blame_all(narrowing, narrowing->valued->len ? narrowing->valued : narrowing->switched, trouble->detail);
    EACH_IN (const Member, member, narrowing->run->job->members)
        if (!narrowing->run->job->trials->len)
            blame_finding(narrowing, member->finding, trouble->detail, FALSE);
}

/* A run of chosen tests stands in for what the whole program does not run. */
static void weigh_chosen(const Narrowing *narrowing)
{
    const Observation *run = narrowing->run;
    g_autoptr(GHashTable) results = observation_results(run);
    gboolean explained = FALSE;

    EACH_IN (const Trial, trial, run->job->trials) {
        const TestResult *result = g_hash_table_lookup(results, trial->name);
        const gboolean stays_off = g_strcmp0(trial->value, TRIAL_KEPT) == 0 &&
                                   (result->outcome == OUTCOME_ABSENT || result->outcome == OUTCOME_SKIPPED);

        if (result->outcome != OUTCOME_PASSED && result->outcome != OUTCOME_UNKNOWN && !stays_off)
            blame_finding(narrowing, trial->finding, interned("%s: %s", result->name, result->detail), FALSE);
        explained |= result->died;
    }
    EACH_IN (const Trial, trial, run->job->trials)
        if (run->abrupt && !explained)
            blame_finding(narrowing, trial->finding, interned("the process %s", run->ending), FALSE);
}

/* TRUE if the confirming run came from the confirming build. */
static gboolean check_stamp(const Narrowing *narrowing)
{
    const Observation *run = narrowing->run;
    const char *own = interned(LABEL_STAMP "%s", run->stamp);
    gboolean foreign = FALSE;
    gboolean expected = FALSE;

    EACH (const char, label, run->labels)
        foreign |= label != own && g_str_has_prefix(label, LABEL_STAMP);
    EACH_IN (const Trial, trial, run->job->trials) {
        const Candidate *candidate = inquiry_candidate(narrowing->review->inquiry, trial->finding);

        /* An edit of a build file leaves no stamp. */
        expected |= candidate->compiled && !candidate->finding->source_file;
    }
    if (!foreign && (!expected || interned_in(run->labels, own)))
        return TRUE;
    EACH_IN (const Member, member, run->job->members)
        review_blame(
            narrowing->review, member->finding,
            (Blame){
                .claim = {
                    OBLIGATION_FRESH, STATE_OPEN,
                    interned("dropped from the cleanup: on %s, the confirming build left an earlier program in place",
                             inquiry_cell(narrowing->review->inquiry, run->job->cell)->target->name),
                    HELP_SWALLOWED}});
    return FALSE;
}

void blame_run(Review *review, const Observation *observation, guint index)
{
    const Job *job = observation->job;
    g_autoptr(GPtrArray) switched = g_ptr_array_new();
    g_autoptr(GPtrArray) valued = g_ptr_array_new();
    Narrowing narrowing = {review, observation, index, record_cell(review->record, job->cell), switched, valued, NULL};
    const char *previous = NULL;
    guint followed = 0;

    EACH_IN (const Trial, trial, job->trials) {
        const Candidate *candidate = inquiry_candidate(review->inquiry, trial->finding);

        if (candidate && trial->finding != previous)
            interned_append(candidate_has_value(candidate) ? valued : switched, trial->finding);
        previous = trial->finding;
    }
    if (job->cleaned && !observation->earlier && !check_stamp(&narrowing))
        return;
    if (!job->whole) {
        weigh_chosen(&narrowing);
        return;
    }

    g_autoptr(GArray) troubles = troubles_of(&narrowing, observation);
    EACH_IN (const Trouble, trouble, troubles) {
        if (observation->earlier) {
            blame_owners(&narrowing, switched, trouble, FALSE);
            blame_owners(&narrowing, valued, trouble, FALSE);
        } else if (trouble->known || followed++ < MOST_TROUBLES_FOLLOWED) {
            follow(&narrowing, trouble);
        }
    }
}
