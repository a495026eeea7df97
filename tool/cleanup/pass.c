/* Makes several edits to one source at once, and refuses those that cannot be made safely. */
#include "tool/cleanup/narrowing/narrowing.h"
#include "tool/cleanup/steps.h"
#include "tool/scan/scan.h"
#include "tool/syntax/lexer.h"

static void annotate(Rewrite *rewrite)
{
    EACH (const Finding, finding, rewrite->findings) {
        const SiteEdit *edit = g_hash_table_lookup(rewrite->site_edits, finding);
        const KindModule *kind = kind_of(finding);

        if (edit && edit->action == ACTION_ANNOTATE)
            annotation_write(rewrite, edit,
                             kind->annotated_at ? kind->annotated_at(finding->site) : finding->site->extent.start);
    }
}

/* Returns FALSE with the edit refused. */
static gboolean make(Rewrite *rewrite, SiteEdit *edit)
{
    if (!edit->finding)
        edits_replace(rewrite->edits, edit->span, "%s", edit->text);
    else if (edit->action != ACTION_ANNOTATE)
        return (edit->action == ACTION_NARROW ? narrowing_rewrite : kind_of(edit->finding)->rewrite)(rewrite, edit);
    return TRUE;
}

/* One attempt at the edits not yet refused. FALSE if it refused another; `*result` is NULL if edits clash. */
static gboolean attempt(const Rules *rules, Source *source, const GPtrArray *findings, const GPtrArray *site_edits,
                        GBytes **result)
{
    g_autoptr(Edits) edits = edits_new(source);
    g_autoptr(GHashTable) active = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) spellings = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) touched = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) by_anchor = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) headers =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    const guint tokens = source->tokens->len + 1;
    guint8 *gone = g_new0(guint8, tokens + source->comments->len + source->directives->len);
    Rewrite rewrite = {
        rules,     source,  findings, active,    edits,  gone, gone + tokens, gone + tokens + source->comments->len,
        spellings, touched, done,     by_anchor, headers};
    gboolean ok = TRUE;

    EACH (Finding, finding, findings)
        if (finding->site->range.first != NONE)
            g_hash_table_insert(by_anchor, GINT_TO_POINTER(finding->site->anchor), finding);
    EACH (SiteEdit, edit, site_edits)
        if (edit->finding && !edit->refusal)
            g_hash_table_insert(active, (gpointer)edit->finding, edit);

    annotate(&rewrite);
    excuses_rewrite(&rewrite);
    EACH (SiteEdit, edit, site_edits)
        ok &= edit->refusal || make(&rewrite, edit);
    if (ok && !source->flaw)
        tidy_up(&rewrite);
    *result = ok ? edits_apply(edits) : NULL;
    g_free(gone);
    return ok;
}

static gboolean is_balanced(const char *path, GBytes *bytes)
{
    g_autoptr(Source) source = source_new(path, bytes);
    g_autoptr(GPtrArray) batch = g_ptr_array_new();

    g_ptr_array_add(batch, source);
    return !scan_is_cxx(path) || (lexer_read(batch, NULL) && !source->flaw && !source->too_deep);
}

/* The last line of defence: the result has to be balanced. A scan looks at that only where a rule could match. */
static gboolean is_sound(const Rules *rules, const Source *source, const GPtrArray *site_edits, GBytes *result)
{
    gboolean has_free_text = FALSE;
    g_autoptr(Scan) scan = result ? scan_version(rules, source, result, NULL) : NULL;

    EACH (const SiteEdit, edit, site_edits)
        has_free_text |= !edit->finding && !edit->refusal;
    return scan && !scan->warnings->len && (!has_free_text || is_balanced(source->path, result));
}

/* A build cannot apply an empty patch. Tells whether it has refused an edit for that. */
static gboolean spare_last_of_patch(const Source *source, const GPtrArray *site_edits, GBytes **result)
{
    for (guint i = source->view && *result && !g_bytes_get_size(*result) ? site_edits->len : 0; i-- > 0;) {
        SiteEdit *edit = site_edits->pdata[i];

        if (!edit->refusal) {
            g_clear_pointer(result, g_bytes_unref);
            return !rewrite_refuse(edit,
                                   "it is all that its patch changes; delete the patch, and the step that applies it");
        }
    }
    return FALSE;
}

GBytes *pass_apply(const Rules *rules, Source *source, const GPtrArray *findings, const GPtrArray *site_edits)
{
    g_autoptr(GBytes) result = NULL;

    EACH (SiteEdit, edit, site_edits) {
        if (edit->span.start > edit->span.end || edit->span.end > source->length)
            rewrite_refuse(edit, "its place is not in the file");
        else if (edit->finding && edit->finding->obstacle)
            rewrite_refuse(edit, "%s", edit->finding->obstacle);
        else if (edit->finding && edit->action == ACTION_TIGHTEN && !edit->finding->value)
            rewrite_refuse(edit, "only a tolerance takes a value");
    }
    while (!attempt(rules, source, findings, site_edits, &result) || spare_last_of_patch(source, site_edits, &result))
        continue;
    if (is_sound(rules, source, site_edits, result))
        return g_steal_pointer(&result);
    EACH (SiteEdit, edit, site_edits)
        if (!edit->refusal)
            rewrite_refuse(edit, "the edits to this file overlap or would unbalance it; make them one at a time");
    return g_bytes_ref(source->bytes);
}
