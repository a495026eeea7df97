#include "tool/sweep/batch/export_state.h"
#include "tool/sweep/snapshot.h"

#include <unistd.h>

#define STATE_FILE "exported.json"

static const char *const task_names[] = {"build", "look", "finding", "job", NULL};

static const char *text_at(const json_t *object, const char *key)
{
    return json_interned(json_object_get(object, key));
}

static guint count_at(const json_t *object, const char *key)
{
    return (guint)json_integer_value(json_object_get(object, key));
}

static gboolean flag_at(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

static const char *key_of(const Executor *executor, const Beginning *beginning)
{
    return text_digest(interned("%s %s %s %s", snapshot_key(executor), git_oid_tostr_s(&executor->workspace->commit),
                                beginning->terms, beginning->holds ? beginning->holds : ""));
}

static const char *sum_of(const json_t *sweep)
{
    g_autofree char *text = json_dumps(sweep, JSON_COMPACT);

    return text_digest(text ? text : "");
}

ExportState *export_state_load(const char *directory, GError **error)
{
    g_autofree char *path = g_build_filename(directory, STATE_FILE, NULL);

    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return NULL;

    g_autoptr(json_t) file = json_load_file(path, 0, NULL);
    json_t *json = json_object_get(file, "sweep");
    if (!json || text_at(file, "sum") != sum_of(json)) {
        fail(error, STATUS_BAD_INPUT, "%s is damaged\n  help: `unskip export --fresh` begins the sweep anew", path);
        return NULL;
    }

    ExportState *saved = g_new0(ExportState, 1);
    *saved = (ExportState){
        text_at(json, "commit"), {json_object_get(json, "command"), NULL, text_at(json, "holds")}, json_incref(json)};
    return saved;
}

void export_state_free(ExportState *saved)
{

    json_decref(saved->json);
    g_free(saved);
}

gboolean export_state_fits(const ExportState *saved, const Executor *executor, const Beginning *beginning)
{
    return text_at(saved->json, "key") == key_of(executor, beginning);
}

static json_t *tasks_to_json(const GPtrArray *tasks)
{
    json_t *all = json_array();

    EACH (const Task, task, tasks)
        json_array_append_new(all, json_pack("{s:s, s:o, s:o, s:o*, s:b, s:b, s:b, s:i, s:i}", "kind",
                                             task_names[task->kind], "cell", json_text(task->cell->name), "finding",
                                             json_text(task->change ? task->change->id : NULL), "job",
                                             task->job ? job_to_json(task->job) : NULL, "with_disabled",
                                             task->with_disabled, "whole", task->whole, "can_wait", task->can_wait,
                                             "starts", (int)task->starts, "setbacks", (int)task->setbacks));
    return all;
}

static void tasks_from_json(const json_t *all, const SweepInput *input, GPtrArray *tasks)
{
    for (gsize i = 0; i < json_array_size(all); i++) {
        const json_t *json = json_array_get(all, i);
        g_autoptr(Job) job = json_object_get(json, "job") ? job_from_json(json_object_get(json, "job")) : NULL;

        tasks_add(tasks, (Task){.kind = json_choice(json_object_get(json, "kind"), task_names),
                                .cell = sweep_input_cell(input, text_at(json, "cell")),
                                .change = sweep_input_change(input, text_at(json, "finding")),
                                .with_disabled = flag_at(json, "with_disabled"),
                                .job = job,
                                .whole = flag_at(json, "whole"),
                                .can_wait = flag_at(json, "can_wait"),
                                .starts = count_at(json, "starts"),
                                .setbacks = count_at(json, "setbacks")});
    }
}

static void restore_thrift(const json_t *json, Executor *executor)
{
    const json_t *known = json_object_get(json, "known");

    executor->budget.spent = json_number_value(json_object_get(json, "spent"));
    executor->budget.reserve = json_number_value(json_object_get(json, "reserve"));
    executor->budget.waves = count_at(json, "waves");
    executor->budget.closed = flag_at(json, "closed");
    for (gsize i = 0; i < json_array_size(known); i++)
        g_hash_table_add(executor->known, (gpointer)json_interned(json_array_get(known, i)));
}

static json_t *thrift_to_json(const Executor *executor)
{
    const Budget *budget = &executor->budget;
    json_t *known = json_array();

    EACH (const Change, change, executor->input->changes)
        if (g_hash_table_contains(executor->known, change->id))
            json_array_append_new(known, json_string(change->id));
    return json_pack("{s:f, s:f, s:i, s:b, s:o}", "spent", budget->spent, "reserve", budget->reserve, "waves",
                     (int)budget->waves, "closed", budget->closed, "known", known);
}

static void restore_batch(const json_t *json, const Executor *executor)
{
    const json_t *out = json_object_get(json, "out");
    Batch *batch = executor->batch;

    batch->trips = count_at(json, "trips");
    tasks_from_json(json_object_get(json, "queue"), executor->input, batch->queue);
    for (gsize i = 0; i < json_array_size(out); i++) {
        const json_t *item = json_array_get(out, i);
        Bundle *bundle = bundles_add(batch->out, text_at(item, "name"), text_at(item, "stamp"), NULL);

        tasks_from_json(json_object_get(item, "tasks"), executor->input, bundle->tasks);
        bundle->target = ((const Task *)bundle->tasks->pdata[0])->cell->target;
    }
}

gboolean export_state_restore(const ExportState *saved, Executor *executor, GError **error)
{
    const json_t *json = saved->json;

    ledger_continue_sweep(executor->ledger, json_integer_value(json_object_get(json, "number")));
    restore_thrift(json_object_get(json, "thrift"), executor);
    restore_batch(json, executor);
    EACH (const Cell, cell, executor->input->cells) {
        const json_t *keys = json_object_get(json_object_get(json, "keys"), cell->name);

        if (keys)
            g_hash_table_insert(
                executor->keys, (gpointer)cell->name,
                g_memdup2(&(CellKeys){text_at(keys, "setup"), text_at(keys, "exact")}, sizeof(CellKeys)));
    }
    return snapshot_restore(json_object_get(json, "snapshot"), executor, error);
}

static json_t *sweep_to_json(const Executor *executor, const Beginning *beginning)
{

    json_t *keys = json_object();
    json_t *out = json_array();

    EACH (const Cell, cell, executor->input->cells) {
        const CellKeys *own = executor_keys(executor, cell->name);

        if (own)
            json_object_set_new(keys, cell->name, json_pack("{s:s, s:s}", "setup", own->setup, "exact", own->exact));
    }
    EACH (const Bundle, bundle, executor->batch->out)
        json_array_append_new(out, json_pack("{s:s, s:s, s:o}", "name", bundle->name, "stamp", bundle->stamp, "tasks",
                                             tasks_to_json(bundle->tasks)));
    return json_pack("{s:s, s:s, s:O, s:o, s:I, s:o, s:i, s:o, s:o, s:o, s:o}", "key", key_of(executor, beginning),
                     "commit", intern(git_oid_tostr_s(&executor->workspace->commit)), "command", beginning->command,
                     "holds", json_text(beginning->holds), "number", (json_int_t)ledger_sweep(executor->ledger),
                     "thrift", thrift_to_json(executor), "trips", (int)executor->batch->trips, "keys", keys, "queue",
                     tasks_to_json(executor->batch->queue), "out", out, "snapshot", snapshot_take(executor));
}

gboolean export_state_save(const Executor *executor, const Beginning *beginning, GError **error)
{
    g_autofree char *path = g_build_filename(executor->workspace->repo->records, STATE_FILE, NULL);
    g_autoptr(json_t) sweep = sweep_to_json(executor, beginning);
    g_autoptr(json_t) file = json_pack("{s:s, s:O}", "sum", sum_of(sweep), "sweep", sweep);
    g_autofree char *text = json_dumps(file, JSON_COMPACT);

    return g_file_set_contents(path, text, -1, error);
}

void export_state_remove(const char *directory)
{
    g_autofree char *path = g_build_filename(directory, STATE_FILE, NULL);

    unlink(path);
}
