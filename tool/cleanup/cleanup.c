/* A narrowing adds directives, which other edits would have to make room for. So all other edits are made first, and
 * then one narrowing after another, each on a new scan of the last one's result. */
#include "tool/cleanup/cleanup.h"

#include "tool/cleanup/steps.h"
#include "tool/model/narrowing.h"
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

SiteEdit *site_edits_add_text(GPtrArray *site_edits, Span span, const char *text)
{
    SiteEdit *edit = site_edits_add(site_edits, NULL, ACTION_REMOVE, text);

    edit->span = span;
    return edit;
}

/* An edit to one test of a disabled suite may move the prefix of the others. */
static const char *plain_name(const Finding *finding)
{
    g_autofree char *name = kind_enabled_name(finding);

    return intern(name);
}

static gboolean are_alike(const Finding *a, const Finding *b)
{
    return a->rule == b->rule && plain_name(a) == plain_name(b);
}

/* The finding among `later` that is in the same place among its like as `finding` is among `earlier`; or NULL. */
static const Finding *find_again(const Finding *finding, const GPtrArray *earlier, const GPtrArray *later)
{
    guint position = 0;

    EACH (const Finding, other, earlier) {
        if (other == finding)
            break;
        position += are_alike(other, finding);
    }
    EACH (const Finding, other, later)
        if (are_alike(other, finding) && position-- == 0)
            return other;
    return NULL;
}

static guint count_alike(const Finding *finding, const GPtrArray *findings)
{
    guint count = 0;

    EACH (const Finding, other, findings)
        count += are_alike(other, finding);
    return count;
}

/* Removes and tightens. `staying` gets the findings that are left. */
static GBytes *apply_others(const Rules *rules, Source *source, const GPtrArray *findings, const GPtrArray *site_edits,
                            GPtrArray *staying)
{
    g_autoptr(GPtrArray) others = g_ptr_array_new();

    EACH (SiteEdit, edit, site_edits) {
        if (edit->action == ACTION_NARROW && (edit->text = narrowing_from_text(edit->detail).value))
            edit->action = ACTION_TIGHTEN;
        if (edit->action != ACTION_NARROW)
            g_ptr_array_add(others, edit);
    }

    GBytes *bytes = pass_apply(rules, source, findings, others);
    g_ptr_array_extend(staying, (GPtrArray *)findings, NULL, NULL);
    EACH (const SiteEdit, edit, others)
        if (edit->action == ACTION_REMOVE && !edit->refusal)
            g_ptr_array_remove(staying, (gpointer)edit->finding);
    return bytes;
}

/* Replaces `*scan` by that of the result, or refuses the edit. */
static void narrow_one(const Rules *rules, SiteEdit *edit, const Finding *finding, GBytes **bytes, Scan **scan)
{
    g_autoptr(GPtrArray) only = site_edits_new();
    SiteEdit *step = site_edits_add(only, finding, ACTION_NARROW, NULL);

    step->fallback = edit->fallback;
    step->detail = edit->detail;

    g_autoptr(GBytes) result = pass_apply(rules, finding->site->source, (*scan)->findings, only);
    g_autoptr(Scan) after = step->refusal ? NULL : scan_version(rules, finding->site->source, result, NULL);
    if (step->refusal) {
        rewrite_refuse(edit, "%s", step->refusal);
    } else if (!after || after->findings->len < (*scan)->findings->len) {
        rewrite_refuse(edit, "no rule would find it any more, so it could never be removed");
    } else {
        g_bytes_unref(*bytes);
        scan_free(*scan);
        *bytes = g_steal_pointer(&result);
        *scan = g_steal_pointer(&after);
    }
}

GBytes *cleanup_apply(const Rules *rules, Source *source, const GPtrArray *findings, const GPtrArray *site_edits)
{
    g_autoptr(GPtrArray) narrowings = g_ptr_array_new();
    g_autoptr(GPtrArray) staying = g_ptr_array_new();

    /* From the last to the first, so that those to come keep their place among their like. */
    EACH (SiteEdit, edit, site_edits)
        if (edit->action == ACTION_NARROW)
            g_ptr_array_insert(narrowings, 0, edit);
    if (!narrowings->len)
        return pass_apply(rules, source, findings, site_edits);

    GBytes *bytes = apply_others(rules, source, findings, site_edits, staying);
    g_autoptr(Scan) scan = scan_version(rules, source, bytes, NULL);
    EACH (SiteEdit, edit, narrowings)
        if (!edit->refusal &&
            (!scan || count_alike(edit->finding, staying) != count_alike(edit->finding, scan->findings)))
            rewrite_refuse(edit, "the other edits to this file leave it unclear which workaround it is");
    EACH (SiteEdit, edit, narrowings) {
        const Finding *finding = scan && !edit->refusal ? find_again(edit->finding, staying, scan->findings) : NULL;

        edit->action = ACTION_NARROW;
        if (finding)
            narrow_one(rules, edit, finding, &bytes, &scan);
        else if (!edit->refusal)
            rewrite_refuse(edit, "another narrowing has taken its place");
    }
    return bytes;
}
