#include "tool/sweep/inquiry.h"

Inquiry *inquiry_new(const Config *config)
{
    Inquiry *inquiry = g_new0(Inquiry, 1);

    *inquiry = (Inquiry){.config = config,
                         .cells = g_ptr_array_new_with_free_func(g_free),
                         .candidates = g_ptr_array_new_with_free_func((GDestroyNotify)candidate_free),
                         .positions = g_hash_table_new(NULL, NULL)};
    EACH (const HwSuite, suite, config->suites) {
        EACH (const HwTarget, target, config->targets) {
            const Cell cell = {cell_name(target->name, suite->name), target, suite};

            if (hw_suite_runs_on(suite, target))
                g_ptr_array_add(inquiry->cells, g_memdup2(&cell, sizeof cell));
        }
    }
    return inquiry;
}

void inquiry_free(Inquiry *inquiry)
{
    g_ptr_array_unref(inquiry->cells);
    g_ptr_array_unref(inquiry->candidates);
    g_hash_table_unref(inquiry->positions);
    g_free(inquiry);
}

void inquiry_add(Inquiry *inquiry, Candidate *candidate)
{
    g_ptr_array_add(inquiry->candidates, candidate);
    inquiry->tolerances += candidate_has_value(candidate) && !candidate->held;
    g_hash_table_insert(inquiry->positions, (gpointer)candidate->finding->id,
                        GUINT_TO_POINTER(inquiry->candidates->len));
}

const Candidate *inquiry_candidate(const Inquiry *inquiry, const char *id)
{
    return g_hash_table_contains(inquiry->positions, id) ? inquiry->candidates->pdata[inquiry_index(inquiry, id)]
                                                         : NULL;
}

guint inquiry_index(const Inquiry *inquiry, const char *id)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(inquiry->positions, id)) - 1;
}

const Cell *inquiry_cell(const Inquiry *inquiry, const char *name)
{
    EACH (const Cell, cell, inquiry->cells)
        if (cell->name == name)
            return cell;
    return NULL;
}

GPtrArray *inquiry_builds(const Inquiry *inquiry)
{
    GPtrArray *builds = g_ptr_array_new();

    EACH (const Candidate, candidate, inquiry->candidates) {
        EACH (const Cell, cell, candidate->cells) {
            const Build *build = config_build(inquiry->config, cell->target->build);

            if (candidate_is_tried(candidate) && !g_ptr_array_find(builds, build, NULL))
                g_ptr_array_add(builds, (gpointer)build);
        }
    }
    return builds;
}
