/* The bytes that a job puts into the workspace: the probes, or the cleanup. */
#include "tool/cleanup/echoes.h"
#include "tool/cleanup/formatter.h"
#include "tool/cleanup/narrow.h"
#include "tool/scan/scan.h"
#include "tool/sweep/execute.h"

static void file_edit_free(gpointer data)
{
    FileEdit *edit = data;

    g_bytes_unref(edit->after);
    g_ptr_array_unref(edit->findings);
    g_free(edit);
}

/* Tells whether the file has changed. */
static gboolean render_file(const Executor *executor, const GPtrArray *file, const GPtrArray *changes,
                            Observation *observation, GPtrArray *edits)
{
    const Source *source = ((const Finding *)file->pdata[0])->site->source;
    g_autoptr(GBytes) cleaned = cleanup_apply_all(executor->inquiry->config->rules, file, changes);
    FileEdit *edit = g_new0(FileEdit, 1);

    *edit = (FileEdit){source->path, source->bytes,
                       formatter_apply(executor->workspace->directories.source, source->path, source->bytes, cleaned),
                       g_ptr_array_new(), NULL};
    EACH (const Change, change, changes) {
        if (change->refusal)
            observation_remark(observation, REMARK_REFUSAL, change->finding->id, 0, change->refusal);
        else
            g_ptr_array_add(edit->findings, (gpointer)change->finding);
        EACH (const char, note, change->notes)
            observation_remark(observation, REMARK_NOTE, change->finding->id, 0, note);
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
static void render_echoes(Executor *executor, const FileEdit *origin, const GArray *echoes, GPtrArray *edits)
{
    const Workspace *workspace = executor->workspace;

    if (!executor->spellers)
        executor->spellers =
            echoes_spellers(executor->inquiry->config->rules, &(Revision){workspace->repo, &workspace->commit}, NULL);
    EACH_IN (const NewFile, file, executor->spellers) {
        FileEdit *edit = edit_of(edits, file->path);
        GBytes *after = echoes_apply(echoes, file->path, edit ? edit->after : file->content);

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
    g_autoptr(GPtrArray) echoes = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) by_id = g_hash_table_new(NULL, NULL);

    EACH_IN (Member, member, members)
        g_hash_table_insert(by_id, (gpointer)member->finding, member);
    EACH (const Candidate, candidate, executor->inquiry->candidates)
        g_ptr_array_add(findings, (gpointer)candidate->finding);

    g_autoptr(GPtrArray) files = findings_by_file(findings);
    EACH (const GPtrArray, file, files) {
        g_autoptr(GPtrArray) changes = changes_new();

        EACH (const Finding, finding, file) {
            const Member *member = g_hash_table_lookup(by_id, finding->id);
            Change *change = member ? changes_add(changes, finding, member->action, member->text) : NULL;

            if (change) {
                change->fallback = member->fallback;
                change->detail = member->detail;
            }
        }
        if (changes->len && render_file(executor, file, changes, observation, edits))
            g_ptr_array_add(echoes, echoes_of(changes));
    }
    EACH (const GArray, some, echoes)
        if (some->len)
            render_echoes(executor, edits->pdata[some_index], some, edits);
    return edits;
}

/* The confirming build leaves the other files' counters in, so that it need not compile those files again. */
GHashTable *render_tree(const Executor *executor, const Job *job, const GPtrArray *edits)
{
    GHashTable *overlay = overlay_new();
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();

    for (guint i = 0; edits && i < edits->len; i++) {
        const FileEdit *edit = edits->pdata[i];

        g_hash_table_insert(overlay, g_strdup(edit->path),
                            scan_is_cxx(edit->path)
                                ? probes_stamp(executor->probes, edit->path, edit->after, executor->stamp)
                                : g_bytes_ref(edit->after));
    }
    EACH_IN (const Member, member, job->members)
        if (!edits)
            g_ptr_array_add(candidates, (gpointer)inquiry_candidate(executor->inquiry, member->finding));
    if (!g_str_equal(job->key, KEY_UNCHANGED))
        probes_render(executor->probes, candidates, job->plain, executor->stamp, overlay);
    return overlay;
}
