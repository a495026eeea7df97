/* The bytes that a job puts into the workspace: the probes, or the cleanup. */
#include "tool/cleanup/cleanup.h"
#include "tool/cleanup/formatter.h"
#include "tool/cleanup/renames.h"
#include "tool/scan/scan.h"
#include "tool/sweep/execute/execute.h"

static void file_edit_free(gpointer data)
{
    FileEdit *edit = data;

    g_bytes_unref(edit->after);
    g_ptr_array_unref(edit->findings);
    g_free(edit);
}

/* Tells whether the file has changed. */
static gboolean render_file(const Executor *executor, const GPtrArray *file, const GPtrArray *site_edits,
                            Observation *observation, GPtrArray *edits)
{
    Source *source = ((const Finding *)file->pdata[0])->site->source;
    g_autoptr(GBytes) cleaned = cleanup_apply(executor->input->config->rules, source, file, site_edits);
    FileEdit *edit = g_new0(FileEdit, 1);

    *edit = (FileEdit){source->path, source->bytes,
                       formatter_apply(executor->workspace->directories.source, source->path, source->bytes, cleaned),
                       g_ptr_array_new(), NULL};
    EACH (const SiteEdit, made, site_edits) {
        if (made->refusal)
            observation_remark(observation, REMARK_REFUSAL, made->finding->id, 0, made->refusal);
        else
            g_ptr_array_add(edit->findings, (gpointer)made->finding);
        EACH (const char, note, made->notes)
            observation_remark(observation, REMARK_NOTE, made->finding->id, 0, note);
    }
    if (g_bytes_equal(edit->before, edit->after)) {
        file_edit_free(edit);
        return FALSE;
    }
    g_ptr_array_add(edits, edit);
    return TRUE;
}

static FileEdit *edit_of(const GPtrArray *edits, const char *path)
{
    EACH (FileEdit, edit, edits)
        if (g_str_equal(edit->path, path))
            return edit;
    return NULL;
}

/* Carries the renames of one edit into all files, on top of what their own edits do. */
static void render_renames(Executor *executor, const FileEdit *origin, const GArray *renames, GPtrArray *edits)
{
    const Workspace *workspace = executor->workspace;

    if (!executor->spellers)
        executor->spellers =
            renames_spellers(executor->input->config->rules, &(Revision){workspace->repo, &workspace->commit}, NULL);
    EACH_IN (const NewFile, file, executor->spellers) {
        FileEdit *edit = edit_of(edits, file->path);
        GBytes *after = renames_apply(renames, file->path, edit ? edit->after : file->content);

        if (after && edit) {
            g_bytes_unref(edit->after);
            edit->after = after;
        } else if (after) {
            g_ptr_array_add(edits, g_memdup2(&(FileEdit){file->path, file->content, after, g_ptr_array_new(), origin},
                                             sizeof(FileEdit)));
        }
    }
}

GPtrArray *render_cleanup(Executor *executor, const GArray *members, Observation *observation)
{
    GPtrArray *edits = g_ptr_array_new_with_free_func(file_edit_free);
    g_autoptr(GPtrArray) findings = g_ptr_array_new();
    g_autoptr(GPtrArray) renames = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) by_id = g_hash_table_new(NULL, NULL);

    EACH_IN (Member, member, members)
        g_hash_table_insert(by_id, (gpointer)member->change, member);
    EACH (const Change, change, executor->input->changes)
        g_ptr_array_add(findings, (gpointer)change->finding);

    g_autoptr(GPtrArray) files = findings_by_file(findings);
    EACH (const GPtrArray, file, files) {
        g_autoptr(GPtrArray) site_edits = site_edits_new();

        EACH (const Finding, finding, file) {
            const Member *member = g_hash_table_lookup(by_id, finding->id);
            SiteEdit *edit = member ? site_edits_add(site_edits, finding, member->action, member->text) : NULL;

            if (edit) {
                edit->fallback = member->fallback;
                edit->detail = member->detail;
            }
        }
        if (site_edits->len && render_file(executor, file, site_edits, observation, edits))
            g_ptr_array_add(renames, renames_of(site_edits));
    }
    EACH (const GArray, some, renames)
        if (some->len)
            render_renames(executor, edits->pdata[some_index], some, edits);
    return edits;
}

/* The confirming build leaves the other files' counters in, so that it need not compile those files again. */
GHashTable *render_tree(const Executor *executor, const Job *job, const GPtrArray *edits)
{
    GHashTable *overlay = overlay_new();
    g_autoptr(GPtrArray) changes = g_ptr_array_new();

    for (guint i = 0; edits && i < edits->len; i++) {
        const FileEdit *edit = edits->pdata[i];

        g_hash_table_insert(overlay, g_strdup(edit->path),
                            scan_is_cxx(edit->path)
                                ? probes_stamp(executor->probes, edit->path, edit->after, executor->stamp)
                                : g_bytes_ref(edit->after));
    }
    EACH_IN (const Member, member, job->members)
        if (!edits)
            g_ptr_array_add(changes, (gpointer)sweep_input_change(executor->input, member->change));
    if (!g_str_equal(job->key, KEY_UNCHANGED))
        probes_render(executor->probes, changes, job->plain, executor->stamp, overlay);
    return overlay;
}
