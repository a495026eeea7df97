#include "tool/model/observation.h"

#include "tool/base/text.h"

const char *const outcome_names[] = {"passed", "absent", "skipped", "unknown", "unclear", "failed", NULL};
static const char *const remark_names[] = {"error", "refusal", "note", "flaky", "doubt", "wrote", NULL};

static void result_clear(gpointer result)
{
    g_clear_pointer(&((TestResult *)result)->labels, g_ptr_array_unref);
}

Observation *observation_new(Job *job)
{
    Observation *observation = g_new0(Observation, 1);

    *observation = (Observation){.job = job_ref(job),
                                 .runs = 1,
                                 .results = g_array_new(FALSE, FALSE, sizeof(TestResult)),
                                 .labels = g_ptr_array_new(),
                                 .listed = g_array_new(FALSE, FALSE, sizeof(Listed)),
                                 .remarks = g_array_new(FALSE, FALSE, sizeof(Remark))};
    g_array_set_clear_func(observation->results, result_clear);
    return observation;
}

void observation_free(Observation *observation)
{
    job_unref(observation->job);
    g_array_unref(observation->results);
    g_ptr_array_unref(observation->labels);
    g_array_unref(observation->listed);
    g_array_unref(observation->remarks);
    g_free(observation);
}

void observation_remark(Observation *observation, RemarkKind kind, const char *subject, guint line, const char *text)
{
    g_array_append_vals(observation->remarks, &(Remark){kind, intern(subject), line, intern(text)}, 1);
}

GHashTable *observation_results(const Observation *observation)
{
    GHashTable *by_name = g_hash_table_new(NULL, NULL);

    EACH_IN (TestResult, result, observation->results)
        g_hash_table_insert(by_name, (gpointer)result->name, result);
    return by_name;
}

gboolean observation_passed(const Observation *observation)
{
    EACH_IN (const TestResult, result, observation->results)
        if (result->outcome != OUTCOME_PASSED || result->backend_down)
            return FALSE;
    return !observation->failure && !observation->ending && !observation->cut_off;
}

json_t *observation_to_json(const Observation *observation)
{
    json_t *results = json_array();
    json_t *listed = json_array();
    json_t *remarks = json_array();

    EACH_IN (const TestResult, result, observation->results)
        json_array_append_new(
            results, json_pack("[oosbifoooo]", json_text(result->name), json_text(result->instance_of),
                               outcome_names[result->outcome], result->died, (int)result->cases, result->seconds,
                               json_text(result->detail), result->labels ? json_texts(result->labels) : json_null(),
                               json_text(result->failed), json_text(result->backend_down)));
    EACH_IN (const Listed, item, observation->listed)
        json_array_append_new(listed, json_pack("[oooi]", json_text(item->test), json_text(item->instance),
                                                json_text(item->file), (int)item->line));
    EACH_IN (const Remark, remark, observation->remarks)
        json_array_append_new(remarks, json_pack("[soio]", remark_names[remark->kind], json_text(remark->subject),
                                                 (int)remark->line, json_text(remark->text)));
    return json_pack("{s:o, s:o, s:b, s:o, s:b, s:b, s:b, s:i, s:f, s:o, s:o, s:o, s:o, s:o, s:o, s:i}", "job",
                     job_to_json(observation->job), "failure", json_text(observation->failure), "reached",
                     observation->reached, "ending", json_text(observation->ending), "abrupt", observation->abrupt,
                     "hung", observation->hung, "labels_cut", observation->labels_cut, "cut_off",
                     (int)observation->cut_off, "seconds", observation->seconds, "stamp", json_text(observation->stamp),
                     "sdk", json_text(observation->sdk), "results", results, "labels", json_texts(observation->labels),
                     "listed", listed, "remarks", remarks, "runs", (int)observation->runs);
}

static TestResult result_from_json(const json_t *row)
{
    const TestResult result = {json_interned(json_array_get(row, 0)),
                               json_interned(json_array_get(row, 1)),
                               json_choice(json_array_get(row, 2), outcome_names),
                               json_is_true(json_array_get(row, 3)),
                               (guint)json_integer_value(json_array_get(row, 4)),
                               json_number_value(json_array_get(row, 5)),
                               json_interned(json_array_get(row, 6)),
                               json_is_array(json_array_get(row, 7)) ? g_ptr_array_new() : NULL,
                               json_interned(json_array_get(row, 8)),
                               json_interned(json_array_get(row, 9))};

    json_add_interned(json_array_get(row, 7), result.labels);
    return result;
}

Observation *observation_from_json(const json_t *json)
{
    g_autoptr(Job) job = job_from_json(json_object_get(json, "job"));
    const json_t *results = json_object_get(json, "results");
    const json_t *listed = json_object_get(json, "listed");
    const json_t *remarks = json_object_get(json, "remarks");
    Observation *observation = observation_new(job);

    observation->failure = json_interned(json_object_get(json, "failure"));
    observation->reached = json_is_true(json_object_get(json, "reached"));
    observation->ending = json_interned(json_object_get(json, "ending"));
    observation->abrupt = json_is_true(json_object_get(json, "abrupt"));
    observation->hung = json_is_true(json_object_get(json, "hung"));
    observation->labels_cut = json_is_true(json_object_get(json, "labels_cut"));
    observation->cut_off = (guint)json_integer_value(json_object_get(json, "cut_off"));
    observation->runs = (guint)MAX(1, json_integer_value(json_object_get(json, "runs")));
    observation->seconds = json_number_value(json_object_get(json, "seconds"));
    observation->stamp = json_interned(json_object_get(json, "stamp"));
    observation->sdk = json_interned(json_object_get(json, "sdk"));
    json_add_interned(json_object_get(json, "labels"), observation->labels);
    for (gsize i = 0; i < json_array_size(results); i++) {
        const TestResult result = result_from_json(json_array_get(results, i));

        g_array_append_val(observation->results, result);
    }
    for (gsize i = 0; i < json_array_size(listed); i++) {
        const json_t *row = json_array_get(listed, i);
        const Listed item = {json_interned(json_array_get(row, 0)), json_interned(json_array_get(row, 1)),
                             json_interned(json_array_get(row, 2)), (guint)json_integer_value(json_array_get(row, 3))};

        g_array_append_val(observation->listed, item);
    }
    for (gsize i = 0; i < json_array_size(remarks); i++) {
        const json_t *row = json_array_get(remarks, i);

        observation_remark(observation, json_choice(json_array_get(row, 0), remark_names),
                           json_string_value(json_array_get(row, 1)), (guint)json_integer_value(json_array_get(row, 2)),
                           json_string_value(json_array_get(row, 3)));
    }
    return observation;
}
