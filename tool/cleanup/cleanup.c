#include "tool/cleanup/cleanup.h"

#include "tool/cleanup/steps.h"
#include "tool/kinds/narrowing/narrowing.h"
#include "tool/scan/scan.h"

static void edit_free(gpointer data)
{
    SiteEdit *edit = data;

    g_ptr_array_unref(edit->notes);
    g_free(edit->refusal);
    g_free(edit);
}

GPtrArray *site_edits_new(void)
{
    return g_ptr_array_new_with_free_func(edit_free);
}

SiteEdit *site_edits_add(GPtrArray *site_edits, const Finding *finding, Action action, const char *text)
{
    SiteEdit *edit = g_new0(SiteEdit, 1);

    edit->finding = finding;
    edit->action = action;
    edit->text = intern(text);
    edit->notes = strings_new();
    g_ptr_array_add(site_edits, edit);
    return edit;
}

/* One attempt at the changes not yet refused. FALSE if it refused another; `*result` is NULL if edits clash. */
static gboolean attempt(const Rules *rules, const GPtrArray *findings, const GPtrArray *site_edits, GBytes **result)
{
    Source *source = ((const Finding *)findings->pdata[0])->site->source;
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
        if (!edit->refusal)
            g_hash_table_insert(active, (gpointer)edit->finding, edit);

    excuses_rewrite(&rewrite);
    EACH (SiteEdit, edit, site_edits)
        if (!edit->refusal && edit->action != ACTION_ANNOTATE)
            ok &= (edit->action == ACTION_NARROW ? narrowing_rewrite : kind_of(edit->finding)->rewrite)(&rewrite, edit);
    if (ok && !source->flaw)
        tidy_up(&rewrite);
    *result = ok ? edits_apply(edits) : NULL;
    g_free(gone);
    return ok;
}

/* The last line of defence: the result has to be as balanced as the original. */
static gboolean is_sound(const Rules *rules, const Source *source, GBytes *result)
{
    g_autoptr(Scan) scan = result ? scan_version(rules, source, result, NULL) : NULL;

    return scan && !scan->warnings->len;
}

/* A build cannot apply an empty patch. Tells whether it has refused a change for that. */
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

GBytes *cleanup_apply(const Rules *rules, const GPtrArray *findings, const GPtrArray *site_edits)
{
    const Source *source = ((const Finding *)findings->pdata[0])->site->source;
    g_autoptr(GBytes) result = NULL;

    EACH (SiteEdit, edit, site_edits) {
        if (edit->finding->obstacle)
            rewrite_refuse(edit, "%s", edit->finding->obstacle);
        else if (edit->action == ACTION_TIGHTEN && !edit->finding->value)
            rewrite_refuse(edit, "only a tolerance takes a value");
    }
    while (!attempt(rules, findings, site_edits, &result) || spare_last_of_patch(source, site_edits, &result))
        continue;
    if (is_sound(rules, source, result))
        return g_steal_pointer(&result);
    EACH (SiteEdit, edit, site_edits)
        if (!edit->refusal)
            rewrite_refuse(edit, "the edits to this file overlap or would unbalance it; make them one at a time");
    return g_bytes_ref(source->bytes);
}
