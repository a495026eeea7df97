#include "tool/sweep/batch/exchange.h"

#include "tool/sweep/batch/bundle.h"
#include "tool/sweep/batch/script.h"
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#define LIST_FILE "bundles.json"
#define OWN_FILE "exported-bundles.json" /* beside the ledger: the name of each bundle that is ours, by its stamp */

static json_t *read_json(const char *directory, const char *name)
{
    return json_load_file(interned("%s/%s", directory, name), 0, NULL);
}

static gboolean write_json(const char *directory, const char *name, const json_t *value, GError **error)
{
    g_autofree char *text = json_dumps(value, JSON_COMPACT);
    g_autofree char *line = g_strconcat(text, "\n", NULL);

    if (g_mkdir_with_parents(directory, 0777) != 0)
        return fail(error, STATUS_OUTSIDE_FAILED, "%s: %s", directory, g_strerror(errno));
    return g_file_set_contents(interned("%s/%s", directory, name), line, -1, error);
}

static gboolean write_list(const char *directory, const Executor *executor, GError **error)
{
    g_autoptr(json_t) list = json_array();

    EACH (const Bundle, bundle, executor->batch->out)
        json_array_append_new(list, json_pack("{s:s, s:s, s:s, s:b, s:s, s:s}", "name", bundle->name, "target",
                                              bundle->target->name, "script",
                                              interned("run.%s", script_ending(bundle->target)), "build",
                                              exported_build_of(executor, bundle->target) != NULL, "stamp",
                                              bundle->stamp, "commit", git_oid_tostr_s(&executor->workspace->commit)));
    return write_json(directory, LIST_FILE, list, error);
}

static gboolean lists_any(const json_t *list, const GPtrArray *bundles)
{
    for (gsize i = 0; i < json_array_size(list); i++)
        EACH (const Bundle, bundle, bundles)
            if (json_interned(json_object_get(json_array_get(list, i), "stamp")) == bundle->stamp)
                return TRUE;
    return FALSE;
}

static gboolean take_results(const Exchange *exchange, Executor *executor, GError **error)
{
    g_autofree char *directory = realpath(exchange->directory, NULL);
    g_autoptr(GError) fault = NULL;

    if (!directory)
        return fail(error, STATUS_BAD_INPUT, "%s: %s", exchange->directory, g_strerror(errno));
    if (batch_import(executor, directory, &fault))
        return TRUE;

    g_autoptr(json_t) list = read_json(directory, LIST_FILE);
    if (list && !lists_any(list, executor->batch->out)) {
        diagnose("note: %s does not list the bundles that the sweep waits for, so they are written now", LIST_FILE);
        return TRUE;
    }
    if (export_state_save(executor, &exchange->beginning, error) && (!list || write_list(directory, executor, error)))
        g_propagate_error(error, g_steal_pointer(&fault));
    return FALSE;
}

gboolean exchange_resume(const Exchange *exchange, Executor *executor, gboolean *resumed, GError **error)
{
    g_autoptr(GError) fault = NULL;
    g_autoptr(ExportState) saved = export_state_load(executor->workspace->repo->records, &fault);

    if (fault) {
        g_propagate_error(error, g_steal_pointer(&fault));
        return FALSE;
    }
    *resumed = saved && export_state_fits(saved, executor, &exchange->beginning);
    if (*resumed)
        return export_state_restore(saved, executor, error) &&
               (!exchange->imports || take_results(exchange, executor, error));
    if (saved && saved->beginning.holds != exchange->beginning.holds)
        diagnose("note: a review has changed what is held, so the sweep begins anew");
    else if (exchange->imports)
        return fail(error, STATUS_BAD_INPUT,
                    "the sweep was exported with another configuration, or by another version of unskip\n"
                    "  help: put the configuration back as it was, or export anew");
    else if (saved)
        diagnose("note: this sweep takes the place of another that waited; with a --state for each, both can wait");
    return TRUE;
}

static json_t *names_by_stamp(const GPtrArray *bundles)
{
    json_t *names = json_object();

    EACH (const Bundle, bundle, bundles)
        json_object_set_new(names, bundle->stamp, json_string(bundle->name));
    return names;
}

/* Deletes those of our bundles that are not `out`. One that has been run stays, unless its results were imported. */
static void remove_spent(const Exchange *exchange, json_t *own, const json_t *out)
{
    const char *stamp;
    json_t *name;

    json_object_foreach(own, stamp, name) if (json_is_string(name) && !json_object_get(out, stamp))
        bundle_remove(exchange->directory, json_string_value(name), intern(stamp), exchange->imports);
}

/* Another sweep's bundle, or anything else, may have a bundle's name. */
static void make_room(const char *directory, const GPtrArray *bundles)
{
    EACH (Bundle, bundle, bundles) {
        g_autofree char *path = g_build_filename(directory, bundle->name, NULL);

        if (g_file_test(path, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK) && bundle_stamp_in(path) != bundle->stamp)
            bundle->name = interned("%s-%.6s", bundle->name, bundle->stamp);
    }
}

gboolean exchange_suspend(const Exchange *exchange, Executor *executor, GError **error)
{
    const char *records = executor->workspace->repo->records;
    const GPtrArray *out = executor->batch->out;
    g_autoptr(json_t) earlier = read_json(records, OWN_FILE);
    g_autoptr(json_t) staying = names_by_stamp(out);

    /* The names may be wanted again. Results, though, are deleted only once the state that holds them is saved. */
    if (!exchange->imports)
        remove_spent(exchange, earlier, staying);
    make_room(exchange->directory, out);

    g_autoptr(json_t) own = names_by_stamp(out);
    g_autoptr(json_t) all = json_copy(own);
    json_object_update_missing(all, earlier);
    if (!write_json(records, OWN_FILE, all, error) || !export_state_save(executor, &exchange->beginning, error) ||
        !bundles_write(executor, exchange->directory, error) || !write_list(exchange->directory, executor, error))
        return FALSE;
    remove_spent(exchange, earlier, own);
    diagnose("round trip %u: %s has %u bundle%s to run; `unskip import` takes the results in", executor->batch->trips,
             exchange->directory, out->len, plural(out->len));
    return write_json(records, OWN_FILE, own, error);
}

gboolean exchange_finish(const Exchange *exchange, const Repo *repo, GError **error)
{
    g_autoptr(json_t) own = read_json(repo->records, OWN_FILE);
    g_autoptr(json_t) none = json_array();

    if (!write_json(exchange->directory, LIST_FILE, none, error))
        return FALSE;
    export_state_remove(repo->records);
    remove_spent(exchange, own, NULL);
    unlink(interned("%s/" OWN_FILE, repo->records));
    return TRUE;
}

gboolean exchange_has_remains(const Repo *repo)
{
    return g_file_test(interned("%s/" OWN_FILE, repo->records), G_FILE_TEST_EXISTS);
}
