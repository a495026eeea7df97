#include "tool/sweep/proof/brought_in.h"

typedef struct {
    const Change *change;
    Pattern *pattern; /* the change's, compiled; or NULL */
} Bringer;

static void bringer_clear(gpointer bringer)
{
    pattern_free(((Bringer *)bringer)->pattern);
}

GArray *brought_in_new(const SweepInput *input, const char *cell)
{
    GArray *bringers = g_array_new(FALSE, FALSE, sizeof(Bringer));

    g_array_set_clear_func(bringers, bringer_clear);
    EACH (const Change, change, input->changes)
        if (change_is_tried(change) && (!change->scope.compiled || change->method.brought_in) &&
            g_ptr_array_find(change->cells, sweep_input_cell(input, cell), NULL))
            g_array_append_vals(
                bringers, &(Bringer){change, change->tests.pattern ? pattern_new(change->tests.pattern, NULL) : NULL},
                1);
    return bringers;
}

static gboolean brings_in(const Bringer *bringer, const CellRecord *cell, const TestResult *result)
{
    const Change *change = bringer->change;

    if (pattern_in(bringer->pattern, result->name) || interned_in(change->tests.names, result->instance_of))
        return TRUE;
    EACH (const Listed, listed, lists_get(cell->instances, result->instance_of))
        EACH_IN (const Lines, lines, change->lines)
            if (change->method.brought_in && lines_hold(lines, listed->file, listed->line))
                return TRUE;
    return FALSE;
}

gboolean brought_in_has(const GArray *bringers, const CellRecord *cell, const TestResult *result)
{
    EACH_IN (const Bringer, bringer, bringers)
        if (brings_in(bringer, cell, result))
            return TRUE;
    return FALSE;
}
