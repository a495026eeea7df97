#include "tool/sweep/batch/exchange.h"

#include "hw/process.h"
#include "tool/sweep/batch/bundle.h"
#include "tool/sweep/batch/export_state.h"
#include "tool/sweep/batch/script.h"
#include <errno.h>
#include <stdlib.h>

#define LIST_FILE "bundles.json"

gboolean exchange_resume(const Exchange *exchange, Executor *executor, const GPtrArray *paths, gboolean *resumed,
                         GError **error)
{
    const char *state = executor->workspace->repo->records;
    g_autoptr(GError) fault = NULL;
    g_autoptr(ExportState) saved = export_state_load(state, &fault);

    *resumed = saved && export_state_fits(saved, executor);
    if (!fault && !*resumed && exchange->imports)
        fail(&fault, STATUS_BAD_INPUT,
             "the sweep was exported with another configuration, or by another version of unskip\n"
             "  help: give `import` the options that `export` had, or export anew");
    if (*resumed && !export_state_restore(saved, executor, error))
        return FALSE;
    if (*resumed && exchange->imports) {
        g_autofree char *directory = realpath(exchange->directory, NULL);

        if (!directory)
            return fail(error, STATUS_BAD_INPUT, "%s: %s", exchange->directory, g_strerror(errno));
        if (!batch_import(executor, directory, &fault) && !export_state_save(state, executor, paths, error))
            return FALSE;
    }
    if (!fault)
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&fault));
    return FALSE;
}

static gboolean remove_all_but(const GPtrArray *bundles, const char *directory, GError **error)
{
    if (g_mkdir_with_parents(directory, 0777) != 0)
        return fail(error, STATUS_OUTSIDE_FAILED, "%s: %s", directory, g_strerror(errno));

    g_autoptr(GDir) entries = g_dir_open(directory, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(directory, name, NULL);
        const char *stamp = bundle_stamp_in(path);
        gboolean stays = !stamp;

        EACH (const Bundle, bundle, bundles)
            stays |= bundle->stamp == stamp;
        if (!stays)
            hw_remove_tree(path);
    }
    return TRUE;
}

static gboolean write_list(const char *directory, const json_t *list, GError **error)
{
    g_autofree char *path = g_build_filename(directory, LIST_FILE, NULL);
    g_autofree char *text = json_dumps(list, JSON_COMPACT);

    return g_file_set_contents(path, interned("%s\n", text), -1, error);
}

gboolean exchange_suspend(const Exchange *exchange, Executor *executor, const GPtrArray *paths, GError **error)
{
    const GPtrArray *out = executor->batch->out;
    g_autoptr(json_t) list = json_array();

    if (!export_state_save(executor->workspace->repo->records, executor, paths, error) ||
        !remove_all_but(out, exchange->directory, error))
        return FALSE;
    EACH (const Bundle, bundle, out) {
        g_autofree char *path = g_build_filename(exchange->directory, bundle->name, NULL);

        if (bundle_stamp_in(path) != bundle->stamp && !bundle_write(executor, bundle, path, error))
            return FALSE;
        json_array_append_new(list,
                              json_pack("{s:s, s:s, s:s, s:b}", "name", bundle->name, "target", bundle->target->name,
                                        "script", interned("run.%s", script_ending(bundle->target)), "build",
                                        exported_build_of(executor, bundle->target) != NULL));
    }
    if (!write_list(exchange->directory, list, error))
        return FALSE;
    diagnose("round trip %u: %s has %u bundle%s to run; `unskip import` takes the results in", executor->batch->trips,
             exchange->directory, out->len, plural(out->len));
    return TRUE;
}

gboolean exchange_finish(const Exchange *exchange, const Repo *repo, GError **error)
{
    g_autoptr(GPtrArray) none = bundles_new();
    g_autoptr(json_t) list = json_array();

    export_state_remove(repo->records);
    return remove_all_but(none, exchange->directory, error) && write_list(exchange->directory, list, error);
}
