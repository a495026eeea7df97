#include "tool/sweep/brought_in.h"

typedef struct {
    const Candidate *candidate;
    Pattern *pattern; /* the candidate's, compiled; or NULL */
} Bringer;

static void bringer_clear(gpointer bringer)
{
    pattern_free(((Bringer *)bringer)->pattern);
}

GArray *brought_in_new(const Inquiry *inquiry, const char *cell)
{
    GArray *bringers = g_array_new(FALSE, FALSE, sizeof(Bringer));

    g_array_set_clear_func(bringers, bringer_clear);
    EACH (const Candidate, candidate, inquiry->candidates)
        if (candidate_is_tried(candidate) && (!candidate->compiled || candidate->brought_in) &&
            g_ptr_array_find(candidate->cells, inquiry_cell(inquiry, cell), NULL))
            g_array_append_vals(
                bringers, &(Bringer){candidate, candidate->pattern ? pattern_new(candidate->pattern, NULL) : NULL}, 1);
    return bringers;
}

static gboolean brings_in(const Bringer *bringer, const CellRecord *cell, const TestResult *result)
{
    const Candidate *candidate = bringer->candidate;

    if (pattern_in(bringer->pattern, result->name) || interned_in(candidate->names, result->instance_of))
        return TRUE;
    EACH (const Listed, listed, lists_get(cell->instances, result->instance_of))
        EACH_IN (const Lines, lines, candidate->lines)
            if (candidate->brought_in && lines_hold(lines, listed->file, listed->line))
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
