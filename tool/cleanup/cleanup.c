#include "tool/cleanup/cleanup.h"

#include "tool/cleanup/steps.h"
#include "tool/kinds/narrowing/narrowing.h"
#include "tool/scan/scan.h"

static void change_free(gpointer data)
{
    Change *change = data;

    g_ptr_array_unref(change->notes);
    g_free(change->refusal);
    g_free(change);
}

GPtrArray *changes_new(void)
{
    return g_ptr_array_new_with_free_func(change_free);
}

Change *changes_add(GPtrArray *changes, const Finding *finding, Action action, const char *text)
{
    Change *change = g_new0(Change, 1);

    change->finding = finding;
    change->action = action;
    change->text = intern(text);
    change->notes = strings_new();
    g_ptr_array_add(changes, change);
    return change;
}

/* One attempt at the changes not yet refused. FALSE if it refused another; `*result` is NULL if edits clash. */
static gboolean attempt(const Rules *rules, const GPtrArray *findings, const GPtrArray *changes, GBytes **result)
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
    EACH (Change, change, changes)
        if (!change->refusal)
            g_hash_table_insert(active, (gpointer)change->finding, change);

    excuses_rewrite(&rewrite);
    EACH (Change, change, changes)
        if (!change->refusal && change->action != ACTION_ANNOTATE)
            ok &= (change->action == ACTION_NARROW ? narrowing_rewrite : kind_of(change->finding)->rewrite)(&rewrite,
                                                                                                            change);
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
static gboolean spare_last_of_patch(const Source *source, const GPtrArray *changes, GBytes **result)
{
    for (guint i = source->view && *result && !g_bytes_get_size(*result) ? changes->len : 0; i-- > 0;) {
        Change *change = changes->pdata[i];

        if (!change->refusal) {
            g_clear_pointer(result, g_bytes_unref);
            return !rewrite_refuse(change,
                                   "it is all that its patch changes; delete the patch, and the step that applies it");
        }
    }
    return FALSE;
}

GBytes *cleanup_apply(const Rules *rules, const GPtrArray *findings, const GPtrArray *changes)
{
    const Source *source = ((const Finding *)findings->pdata[0])->site->source;
    g_autoptr(GBytes) result = NULL;

    EACH (Change, change, changes) {
        if (change->finding->obstacle)
            rewrite_refuse(change, "%s", change->finding->obstacle);
        else if (change->action == ACTION_TIGHTEN && !change->finding->value)
            rewrite_refuse(change, "only a tolerance takes a value");
    }
    while (!attempt(rules, findings, changes, &result) || spare_last_of_patch(source, changes, &result))
        continue;
    if (is_sound(rules, source, result))
        return g_steal_pointer(&result);
    EACH (Change, change, changes)
        if (!change->refusal)
            rewrite_refuse(change, "the edits to this file overlap or would unbalance it; make them one at a time");
    return g_bytes_ref(source->bytes);
}
