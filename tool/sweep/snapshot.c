#include "tool/sweep/snapshot.h"

const char *snapshot_key(const Executor *executor)
{
    const SweepInput *input = executor->input;
    const Config *config = input->config;
    g_autoptr(GString) all = g_string_new(NULL);
    g_autofree char *settings = NULL;

    if (config->file)
        g_file_get_contents(config->file, &settings, NULL, NULL);
    g_string_printf(all, UNSKIP_VERSION " %s %d %d %d %s\n%s\n", probes_version(executor->probes), input->confirms,
                    input->annotates, input->narrows, config->preset ? config->preset : "", settings ? settings : "");
    for (char *const *option = config->options; option && *option; option++)
        g_string_append_printf(all, "%s\n", *option);
    EACH (const Cell, cell, input->cells)
        g_string_append_printf(all, "%s\n", cell->name);
    EACH (const Change, change, input->changes)
        g_string_append_printf(all, "%s %d\n", change->id, change_is_tried(change));
    return text_digest(all->str);
}

json_t *snapshot_take(const Executor *executor)
{
    json_t *observations = json_array();
    json_t *resting = json_object();

    EACH (const Observation, observation, executor->record->observations) {
        json_t *json = observation_to_json(observation);

        json_object_set_new(json, "origin", json_integer(observation->origin));
        json_array_append_new(observations, json);
    }
    EACH (const Change, change, executor->input->changes)
        if (change->rests)
            json_object_set_new(resting, change->id, json_true());
    return json_pack("{s:o, s:o, s:o}", "stamp", json_text(executor->stamp), "resting", resting, "observations",
                     observations);
}

gboolean snapshot_left_out(const json_t *snapshot, const Change *change)
{
    return json_object_get(json_object_get(snapshot, "resting"), change->id) != NULL;
}

gboolean snapshot_restore(const json_t *snapshot, Executor *executor, GError **error)
{
    const json_t *all = json_object_get(snapshot, "observations");
    g_autoptr(Record) discarded = record_new();
    const Record empty = *discarded;

    *discarded = *executor->record;
    *executor->record = empty;
    for (gsize i = 0; i < json_array_size(all); i++) {
        Observation *observation = observation_from_json(json_array_get(all, i));

        observation->origin = (ResultOrigin)json_integer_value(json_object_get(json_array_get(all, i), "origin"));
        record_add(executor->record, observation);
    }
    EACH (Change, change, executor->input->changes)
        change->rests &= snapshot_left_out(snapshot, change);
    executor->stamp = json_interned(json_object_get(snapshot, "stamp"));
    executor->lacks_build = TRUE;
    if (!executor->record->rewritten)
        return TRUE;

    /* The formatter reads its settings from the workspace. */
    g_autoptr(Observation) unused = observation_new(executor->record->rewritten->job);
    if (!workspace_sync(executor->workspace, NULL, error))
        return FALSE;
    g_ptr_array_unref(executor->edits);
    executor->edits = render_cleanup(executor, unused->job->members, unused);
    return TRUE;
}
