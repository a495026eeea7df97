#include "tool/sweep/plan/plan.h"

#include "tool/model/labels.h"
#include "tool/sweep/proof/confirm.h"
#include "tool/sweep/proof/judge.h"

/* The build of all probes that compile; NULL if there was never anything to probe. */
static Job *probe_build(const Review *review)
{
    g_autoptr(GArray) members = g_array_new(FALSE, FALSE, sizeof(Member));
    gboolean edits_any = FALSE;

    EACH (const Change, change, review->input->changes)
        if (change_is_tried(change) && !g_hash_table_contains(review->unprobed, change->id))
            g_array_append_vals(members, &(Member){.change = change->id}, 1);
    EACH (const Change, change, review->input->changes)
        edits_any |= change->file != NULL;
    /* Without members, a build still tells whether the last one's failure was theirs. */
    if (!members->len && (!review->record->built || record_find(review->record, intern(KEY_UNCHANGED))))
        return NULL;

    Job *job = review_job(PURPOSE_BUILD, FALSE, members, review->plain);
    if (members->len && !edits_any)
        job->key = intern(KEY_UNCHANGED);
    return job;
}

static Job *first_look(const Cell *cell, const CellRecord *record)
{
    Job *job = job_new(record->surveyed ? PURPOSE_CONTROL : PURPOSE_SURVEY, cell->name);

    interned_append(job->settings, intern(SETTING_TABLE));
    if (record->surveyed) {
        job->whole = TRUE;
        interned_append(job->settings, intern(SETTING_OBSERVE));
        g_ptr_array_extend(job->tests, record->died_in, NULL, NULL);
    }
    return job;
}

/* Its tests are listed under the names that they would get. */
static Job *selection_of(const Review *review, const Cell *cell)
{
    Job *job = job_new(PURPOSE_SURVEY, cell->name);

    job->whole = TRUE;
    EACH (const Change, change, review->input->changes)
        if (g_ptr_array_find(change->cells, cell, NULL))
            EACH (const char, rename, change->method.renames)
                interned_add(job->settings, rename);
    return job;
}

/* The surveys, and then the whole programs as they stand, that changes wait for. */
static void add_first_looks(const Review *review, GPtrArray *jobs)
{
    g_autoptr(GHashTable) asked = g_hash_table_new(NULL, NULL);

    EACH (const Assessment, assessment, review->assessments) {
        EACH_IN (const TargetState, state, assessment->states) {
            const CellRecord *record = state->record;
            const gboolean lacks_run = scope_lacks_whole_run(assessment, state);

            const gboolean lacks_selection = record->surveyed && selection_is_lacking(assessment, state);

            if (!record->failure && (!record->surveyed || lacks_run || lacks_selection) &&
                g_hash_table_add(asked, (gpointer)state->cell))
                g_ptr_array_add(jobs,
                                lacks_selection ? selection_of(review, state->cell) : first_look(state->cell, record));
        }
    }
}

/* Crowds that are being halved come first, so that all who pass share their repeats afterwards. Runs alone come last,
 * since the workspace is cleared of leftovers for them. */
typedef enum { TURN_HALVING, TURN_SHARED, TURN_ALONE } Turn;

static Turn turn_of(const Request *request)
{
    return request->purpose == PURPOSE_ALONE ? TURN_ALONE : request->largest_crowd > 1 ? TURN_HALVING : TURN_SHARED;
}

static void add_requests(const Review *review, GPtrArray *jobs)
{
    g_autoptr(GPtrArray) requests = g_ptr_array_new();

    for (Turn turn = TURN_HALVING; turn <= TURN_ALONE && !requests->len; turn++)
        EACH (const Assessment, assessment, review->assessments)
            EACH_IN (Request, request, assessment->requests)
                if (turn_of(request) == turn && !g_hash_table_contains(review->blames, assessment->change->id))
                    g_ptr_array_add(requests, request);
    pack(requests, jobs);
}

static GPtrArray *copy_of(const GPtrArray *jobs)
{
    GPtrArray *copy = jobs_new();

    EACH (Job, job, jobs)
        g_ptr_array_add(copy, job_ref(job));
    return copy;
}

/* Whether there is a probe build, and it has no member that it has to go without. */
static gboolean is_probed(const Review *review)
{
    const Observation *probed = review->record->probed;

    for (guint i = 0; probed && i < probed->job->members->len; i++)
        if (g_hash_table_contains(review->unprobed, g_array_index(probed->job->members, Member, i).change))
            return FALSE;
    return probed != NULL;
}

GPtrArray *plan(const Review *review)
{
    const Record *record = review->record;
    const gboolean probed = is_probed(review);

    if (review->fatal || review->isolating->len)
        return copy_of(review->isolating);

    g_autoptr(Job) build = probed ? job_ref(record->probed->job) : probe_build(review);
    GPtrArray *jobs = jobs_new();

    if (probed)
        add_first_looks(review, jobs);
    if (probed && !jobs->len)
        add_requests(review, jobs);
    if (probed && !jobs->len) {
        g_autoptr(GArray) cleanup = judge_pick(review);

        g_ptr_array_unref(jobs);
        return confirm_jobs(review, cleanup);
    }
    if (build && (!probed || record->in_place != build->key)) {
        g_ptr_array_set_size(jobs, 0);
        g_ptr_array_add(jobs, g_steal_pointer(&build));
    }
    return jobs;
}
