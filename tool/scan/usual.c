#include "tool/scan/usual.h"

#include "tool/model/rules.h"
#include <math.h>

/* A value is usual if it is used this often, and either half of the time or in as many files. */
enum { FEWEST_USES = 5 };

static const char *use_of(const Finding *finding)
{
    return interned("%s\n%s", finding->rule->id,
                    isnan(finding->number) ? finding->value : interned("%g", finding->number));
}

static guint count(GHashTable *counts, gconstpointer key, guint more)
{
    const guint total = GPOINTER_TO_UINT(g_hash_table_lookup(counts, key)) + more;

    g_hash_table_insert(counts, (gpointer)key, GUINT_TO_POINTER(total));
    return total;
}

static void mark_usual(const GPtrArray *findings, GHashTable *marked)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL); /* of each rule, and of each use */
    g_autoptr(GHashTable) usual = g_hash_table_new(NULL, NULL);  /* rule -> a Finding with its usual value */
    g_autoptr(GHashTable) files = g_hash_table_new(NULL, NULL);  /* of each use */

    EACH (const Finding, finding, findings) {
        count(files, use_of(finding), count(counts, interned("%s\n%s", finding->file, use_of(finding)), 1) == 1);
        count(counts, finding->rule, 1);
        count(counts, use_of(finding), 1);
    }
    EACH (Finding, finding, findings)
        if (count(counts, use_of(finding), 0) >= MAX(FEWEST_USES, (count(counts, finding->rule, 0) + 1) / 2))
            g_hash_table_insert(usual, (gpointer)finding->rule, finding);
    EACH (Finding, finding, findings) {
        const Finding *model = g_hash_table_lookup(usual, finding->rule);

        if (!finding->excused && (count(files, use_of(finding), 0) >= FEWEST_USES ||
                                  (model && (use_of(finding) == use_of(model) || finding->number < model->number))))
            g_hash_table_add(marked, finding);
    }
}

void usual_drop(GPtrArray *findings)
{
    g_autoptr(GPtrArray) bounds = g_ptr_array_new();
    g_autoptr(GHashTable) marked = g_hash_table_new(NULL, NULL);

    EACH (Finding, finding, findings)
        if (finding->rule->except_usual && finding->value)
            g_ptr_array_add(bounds, finding);
    mark_usual(bounds, marked);

    g_autoptr(GPtrArray) files = findings_by_file(bounds);
    EACH (const GPtrArray, file, files)
        mark_usual(file, marked);
    for (guint i = g_hash_table_size(marked) ? findings->len : 0; i-- > 0;)
        if (g_hash_table_contains(marked, findings->pdata[i]))
            g_ptr_array_remove_index(findings, i);
}
