/* The bytes that a job puts into the workspace: the probes, or the cleanup. */
#include "tool/cleanup/cleanup.h"
#include "tool/cleanup/formatter.h"
#include "tool/cleanup/renames.h"
#include "tool/scan/scan.h"
#include "tool/sweep/execute/execute.h"

static void file_edit_free(gpointer data)
{
    FileEdit *edit = data;

    g_bytes_unref(edit->before);
    g_bytes_unref(edit->after);
    g_ptr_array_unref(edit->changes);
    g_free(edit);
}

GPtrArray *file_edits_new(void)
{
    return g_ptr_array_new_with_free_func(file_edit_free);
}

/* That of its findings, or else the bytes that the commit has. */
static Source *source_of(const Executor *executor, const char *path, const GPtrArray *findings)
{
    if (findings->len)
        return source_ref(((const Finding *)findings->pdata[0])->site->source);

    g_autoptr(GBytes) bytes = repo_file(executor->workspace->repo, &executor->workspace->commit, path);
    return source_new(path, bytes);
}

static void add_site_edit(GPtrArray *site_edits, const Change *change, const Member *member)
{
    SiteEdit *edit = change->finding ? site_edits_add(site_edits, change->finding, member->action, member->text)
                                     : site_edits_add_text(site_edits, change->span, change->text);

    edit->fallback = member->fallback;
    edit->detail = member->detail;
}

/* Adds the file's FileEdit and its renames, unless it stays as it is. `members` are by their changes' ids. */
static void render_file(const Executor *executor, const GPtrArray *changes, GHashTable *members,
                        Observation *observation, GPtrArray *edits, GPtrArray *renames)
{
    const char *path = ((const Change *)changes->pdata[0])->file;
    g_autoptr(GPtrArray) findings = g_ptr_array_new();
    g_autoptr(GPtrArray) site_edits = site_edits_new();
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    gboolean all_noted = TRUE;

    EACH (const Change, change, changes) {
        if (change->finding)
            g_ptr_array_add(findings, (gpointer)change->finding);
        if (g_hash_table_contains(members, change->id)) {
            add_site_edit(site_edits, change, g_hash_table_lookup(members, change->id));
            interned_append(ids, change->id);
            all_noted &= change->finding && change->finding->noted;
        }
    }
    if (!site_edits->len)
        return;

    g_autoptr(Source) source = source_of(executor, path, findings);
    g_autoptr(GBytes) cleaned = cleanup_apply(executor->input->config->rules, source, findings, site_edits);
    FileEdit *edit = g_new0(FileEdit, 1);
    *edit = (FileEdit){path, g_bytes_ref(source->bytes),
                       (all_noted ? formatter_apply_if_kept : formatter_apply)(executor->workspace->directories.source,
                                                                               path, source->bytes, cleaned),
                       g_ptr_array_new(), NULL};
    EACH (const SiteEdit, made, site_edits) {
        if (made->refusal)
            observation_remark(observation, REMARK_REFUSAL, ids->pdata[made_index], 0, made->refusal);
        else
            interned_append(edit->changes, ids->pdata[made_index]);
        EACH (const char, note, made->notes)
            observation_remark(observation, REMARK_NOTE, ids->pdata[made_index], 0, note);
    }
    if (g_bytes_equal(edit->before, edit->after)) {
        file_edit_free(edit);
        return;
    }
    g_ptr_array_add(edits, edit);
    g_ptr_array_add(renames, renames_of(site_edits));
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
            g_ptr_array_add(
                edits, g_memdup2(&(FileEdit){file->path, g_bytes_ref(file->content), after, g_ptr_array_new(), origin},
                                 sizeof(FileEdit)));
        }
    }
}

GPtrArray *render_cleanup(Executor *executor, const GArray *members, Observation *observation)
{
    GPtrArray *edits = file_edits_new();
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    g_autoptr(GHashTable) by_file = lists_new();
    g_autoptr(GPtrArray) renames = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) by_id = g_hash_table_new(NULL, NULL);

    EACH_IN (Member, member, members)
        g_hash_table_insert(by_id, (gpointer)member->change, member);
    EACH (const Change, change, executor->input->changes) {
        if (change->file && !g_hash_table_contains(by_file, change->file))
            interned_append(paths, change->file);
        lists_add(by_file, change->file, change);
    }
    EACH (const char, path, paths)
        render_file(executor, lists_get(by_file, path), by_id, observation, edits, renames);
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
