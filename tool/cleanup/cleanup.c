#include "tool/cleanup/cleanup.h"

#include "tool/kinds/rewrite.h"
#include "tool/scan/scan.h"
#include <math.h>
#include <string.h>

static void change_free(gpointer data)
{
    Change *change = data;

    g_free(change->text);
    g_free(change->detail);
    g_free(change->refusal);
    g_free(change);
}

GPtrArray *changes_new(void)
{
    return g_ptr_array_new_with_free_func(change_free);
}

Change *changes_add(GPtrArray *changes, Finding *finding, Action action, const char *text)
{
    Change *change = g_new0(Change, 1);

    change->finding = finding;
    change->action = action;
    change->text = g_strdup(text);
    g_ptr_array_add(changes, change);
    return change;
}

static gboolean rewrite_skip(Rewrite *rewrite, Change *change)
{
    const Site *site = change->finding->site;

    if (site->range.first != NONE && source_has_directive(rewrite->source, site->extent))
        return rewrite_refuse(change, "the statement is split by a preprocessor directive");
    if (site->shape == SHAPE_SKIP) {
        rewrite_drop_statement(rewrite, site->range);
        return TRUE;
    }

    const Branch *branch = branch_at(rewrite->source, site->branch);
    const int other = branch->next == NONE ? branch->head : branch->next;
    if (!rewrite_once(rewrite, branch_at(rewrite->source, branch->head)->first))
        return rewrite_refuse(change, "both branches of its conditional skip the test");
    tidy_keep_branch(rewrite, other);
    return TRUE;
}

static gboolean (*const rewriters[KIND_COUNT])(Rewrite *, Change *) = {
    [KIND_DISABLED_TEST] = rewrite_test,
    [KIND_TOLERANCE] = rewrite_tolerance,
    [KIND_BROKEN_TEST] = rewrite_entry,
    [KIND_SKIP] = rewrite_skip,
};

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
            g_hash_table_insert(active, change->finding, change);

    excuses_rewrite(&rewrite);
    EACH (Change, change, changes)
        if (!change->refusal && change->action != ACTION_ANNOTATE)
            ok &= rewriters[change->finding->kind](&rewrite, change);
    if (ok && !source->flaw)
        tidy_up(&rewrite);
    *result = ok ? edits_apply(edits) : NULL;
    g_free(gone);
    return ok;
}

/* The last line of defence: the result has to be as balanced as the original. */
static gboolean is_sound(const Rules *rules, const char *path, GBytes *result)
{
    g_autoptr(Scan) scan = result ? scan_bytes(rules, path, result, NULL) : NULL;

    return scan && !scan->warnings->len;
}

GBytes *cleanup_apply(const Rules *rules, const GPtrArray *findings, const GPtrArray *changes)
{
    const Source *source = ((const Finding *)findings->pdata[0])->site->source;
    g_autoptr(GBytes) result = NULL;

    EACH (Change, change, changes) {
        if (change->finding->obstacle)
            rewrite_refuse(change, "%s", change->finding->obstacle);
        else if (change->action == ACTION_TIGHTEN && change->finding->kind != KIND_TOLERANCE)
            rewrite_refuse(change, "only a tolerance takes a value");
    }
    while (!attempt(rules, findings, changes, &result))
        continue;
    if (is_sound(rules, source->path, result))
        return g_steal_pointer(&result);
    EACH (Change, change, changes)
        if (!change->refusal)
            rewrite_refuse(change, "the edits to this file overlap or would unbalance it; make them one at a time");
    return g_bytes_ref(source->bytes);
}

static void trim_zeros(char *number)
{
    char *end = number + strlen(number);

    while (strchr(number, '.') && end[-1] == '0')
        *--end = '\0';
}

char *literal_format(const char *literal, double value, gboolean integer)
{
    const char *suffix = literal + strspn(literal, "0123456789'.eE+-");
    const char *exponent = strpbrk(literal, "eE");
    const int power = value > 0 ? (int)floor(log10(value) + 1e-9) : 0;
    char digits[G_ASCII_DTOSTR_BUF_SIZE * 10];
    g_autofree char *format = g_strdup_printf("%%.%df", exponent ? 2 : CLAMP(2 - power, 1, 60));

    if (integer)
        return g_strdup_printf("%.0f%s%s", value, strpbrk(suffix, "fF") ? ".0" : "", suffix);
    g_ascii_formatd(digits, sizeof digits, format, exponent ? value / pow(10, power) : value);
    trim_zeros(digits);
    if (exponent && value > 0) {
        if (g_str_has_suffix(digits, "."))
            digits[strlen(digits) - 1] = '\0';
        return g_strdup_printf("%s%c%d%s", digits, *exponent, power, suffix);
    }
    return g_strconcat(digits, g_str_has_suffix(digits, ".") ? "0" : "", strpbrk(literal, ".eE") ? suffix : "", NULL);
}
