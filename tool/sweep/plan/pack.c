/* Puts requested runs into as few processes as can still tell them apart.
 *
 * Requests of one kind share a lane, unless too many of them would be set in one test. A lane's tests are then cut into
 * processes: as many as the target runs at once, or more where a command would get too long. */
#include "tool/model/labels.h"
#include "tool/sweep/plan/plan.h"
#include <string.h>

enum { BYTES_BESIDE_A_NAME = 16, BYTES_OF_A_SETTING = 32, SETTINGS_FOR_ONE_TEST = 64 };

/* The changes that are set in one test. */
typedef struct {
    guint count, limit;
} Crowd;

typedef struct {
    const Request *model;
    GHashTable *changes;
    GHashTable *crowds;   /* test -> Crowd */
    GPtrArray *tests;     /* that run */
    GHashTable *requests; /* test -> the Requests that it runs for */
} Lane;

static void lane_free(gpointer data)
{
    Lane *lane = data;

    g_hash_table_unref(lane->changes);
    g_hash_table_unref(lane->crowds);
    g_ptr_array_unref(lane->tests);
    g_hash_table_unref(lane->requests);
    g_free(lane);
}

static gboolean is_control(const Request *request)
{
    return request->purpose == PURPOSE_CONTROL;
}

static gsize room_for(const Request *request)
{
    return hw_batch_bytes(request->state->cell->target, request->state->cell->suite);
}

static guint crowd_limit(const Request *request)
{
    return request->largest_crowd ? request->largest_crowd
                                  : MAX(SETTINGS_FOR_ONE_TEST, room_for(request) / BYTES_OF_A_SETTING);
}

/* A setting acts on all of its change's tests that share its process. */
static const GPtrArray *tests_in_force(const Request *request)
{
    return request->largest_batch == 1 ? request->tests : request->state->tests;
}

static gboolean fits(const Lane *lane, const Request *request)
{
    if (is_control(request))
        return TRUE;
    if (g_hash_table_contains(lane->changes, request->change))
        return FALSE;
    EACH (const char, test, tests_in_force(request)) {
        const Crowd *crowd = g_hash_table_lookup(lane->crowds, test);

        if (crowd && crowd->count >= MIN(crowd->limit, crowd_limit(request)))
            return FALSE;
    }
    return TRUE;
}

static void join(Lane *lane, const Request *request)
{
    g_hash_table_add(lane->changes, (gpointer)request->change);
    EACH (const char, test, tests_in_force(request)) {
        if (!g_hash_table_contains(lane->crowds, test))
            g_hash_table_insert(lane->crowds, (gpointer)test, g_memdup2(&(Crowd){0, G_MAXUINT}, sizeof(Crowd)));

        Crowd *crowd = g_hash_table_lookup(lane->crowds, test);
        *crowd = (Crowd){crowd->count + 1, MIN(crowd->limit, crowd_limit(request))};
    }
    EACH (const char, test, request->tests) {
        if (!g_hash_table_contains(lane->requests, test))
            interned_append(lane->tests, test);
        lists_add(lane->requests, test, request);
    }
}

static Lane *lane_for(GPtrArray *lanes, GHashTable *by_kind, const Request *request)
{
    const char *kind = interned("%s %d %d %d %d %u %u", request->state->cell->name, request->purpose,
                                is_control(request) ? AIM_OBSERVE : request->aim, request->state->with_disabled,
                                request->same_inputs, request->times, request->largest_batch);

    EACH (Lane, lane, lists_get(by_kind, kind))
        if (fits(lane, request))
            return lane;

    Lane *lane = g_new0(Lane, 1);
    *lane = (Lane){request, g_hash_table_new(NULL, NULL), g_hash_table_new_full(NULL, NULL, NULL, g_free),
                   g_ptr_array_new(), lists_new()};
    g_ptr_array_add(lanes, lane);
    lists_add(by_kind, kind, lane);
    return lane;
}

/* A job for the lane's tests from `first` up to `end`. */
static Job *job_of(const Lane *lane, guint first, guint end)
{
    const Request *model = lane->model;
    Job *job = job_new(model->purpose, model->state->cell->name);
    g_autoptr(GHashTable) set = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) renames = g_ptr_array_new();

    job->times = model->times;
    job->same_inputs = model->same_inputs;
    job->with_disabled = model->state->with_disabled && !is_control(model);
    if (is_control(model))
        interned_append(job->settings, intern(SETTING_OBSERVE));
    if (!hw_suite_lists(model->state->cell->suite))
        interned_append(job->settings, intern(SETTING_TABLE));
    for (guint i = first; i < end && !is_control(model); i++) {
        EACH (const Request, request, lists_get(lane->requests, lane->tests->pdata[i])) {
            if (!g_hash_table_add(set, (gpointer)request))
                continue;
            if (request->value)
                interned_append(job->settings, interned("%s=%s", request->change->id, request->value));
            if (!job->with_disabled)
                g_ptr_array_extend(renames, request->change->method.renames, NULL, NULL);
        }
    }
    g_ptr_array_extend(job->settings, renames, NULL, NULL);
    for (guint i = first; i < end; i++) {
        const char *test = lane->tests->pdata[i];
        const char *name = renames->len ? name_renamed(test, renames) : test;

        interned_append(job->tests, name);
        EACH (const Request, request, lists_get(lane->requests, test))
            if (!is_control(request))
                g_array_append_vals(job->trials, &(Trial){request->change->id, test, name, request->value}, 1);
    }
    return job;
}

/* What a test adds to a command. `set` holds the requests whose settings are in it already. */
static gsize bytes_for(const Lane *lane, const char *test, GHashTable *set)
{
    gsize bytes = strlen(test) + BYTES_BESIDE_A_NAME;

    EACH (const Request, request, lists_get(lane->requests, test))
        if (g_hash_table_add(set, (gpointer)request) && lists_get(lane->requests, test)->len > 1)
            bytes += BYTES_OF_A_SETTING;
    return bytes;
}

static void cut(const Lane *lane, GPtrArray *jobs)
{
    const HwTarget *target = lane->model->state->cell->target;
    const guint shares = hw_target_devices(target) * MAX(1, target->slots);
    const guint share = (lane->tests->len + shares - 1) / shares;
    const guint most = lane->model->largest_batch ? MIN(share, lane->model->largest_batch) : share;

    for (guint first = 0, end = 0; first < lane->tests->len; first = end) {
        g_autoptr(GHashTable) set = g_hash_table_new(NULL, NULL);
        gsize bytes = bytes_for(lane, lane->tests->pdata[first], set);

        for (end = first + 1; end < lane->tests->len && end - first < most; end++)
            if ((bytes += bytes_for(lane, lane->tests->pdata[end], set)) > room_for(lane->model))
                break;
        g_ptr_array_add(jobs, job_of(lane, first, end));
    }
}

void pack(const GPtrArray *requests, GPtrArray *jobs)
{
    g_autoptr(GPtrArray) lanes = g_ptr_array_new_with_free_func(lane_free);
    g_autoptr(GHashTable) by_kind = lists_new();

    EACH (const Request, request, requests)
        join(lane_for(lanes, by_kind, request), request);
    EACH (const Lane, lane, lanes)
        cut(lane, jobs);
}
