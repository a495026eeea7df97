#include "tool/sweep/input.h"

SweepInput *sweep_input_new(const Config *config)
{
    SweepInput *input = g_new0(SweepInput, 1);

    *input = (SweepInput){.config = config,
                          .cells = g_ptr_array_new_with_free_func(g_free),
                          .changes = g_ptr_array_new_with_free_func((GDestroyNotify)change_free),
                          .positions = g_hash_table_new(NULL, NULL)};
    EACH (const HwSuite, suite, config->suites) {
        EACH (const HwTarget, target, config->targets) {
            const Cell cell = {cell_name(target->name, suite->name), target, suite};

            if (hw_suite_runs_on(suite, target))
                g_ptr_array_add(input->cells, g_memdup2(&cell, sizeof cell));
        }
    }
    return input;
}

void sweep_input_free(SweepInput *input)
{
    g_ptr_array_unref(input->cells);
    g_ptr_array_unref(input->changes);
    g_hash_table_unref(input->positions);
    g_free(input);
}

void sweep_input_add(SweepInput *input, Change *change)
{
    g_ptr_array_add(input->changes, change);
    input->tolerances += change_has_value(change) && !change->held;
    g_hash_table_insert(input->positions, (gpointer)change->id, GUINT_TO_POINTER(input->changes->len));
}

const Change *sweep_input_change(const SweepInput *input, const char *id)
{
    return g_hash_table_contains(input->positions, id) ? input->changes->pdata[sweep_input_index(input, id)] : NULL;
}

guint sweep_input_index(const SweepInput *input, const char *id)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(input->positions, id)) - 1;
}

const Cell *sweep_input_cell(const SweepInput *input, const char *name)
{
    EACH (const Cell, cell, input->cells)
        if (cell->name == name)
            return cell;
    return NULL;
}

GPtrArray *sweep_input_tried_cells(const SweepInput *input)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    GPtrArray *cells = g_ptr_array_new();

    EACH (const Change, change, input->changes)
        EACH (Cell, cell, change->cells)
            if (change_is_tried(change) && g_hash_table_add(seen, cell))
                g_ptr_array_add(cells, cell);
    return cells;
}

GPtrArray *sweep_input_builds(const SweepInput *input)
{
    GPtrArray *builds = g_ptr_array_new();

    EACH (const Change, change, input->changes) {
        EACH (const Cell, cell, change->cells) {
            const Build *build = config_build(input->config, cell->target->build);

            if (change_is_tried(change) && !g_ptr_array_find(builds, build, NULL))
                g_ptr_array_add(builds, (gpointer)build);
        }
    }
    return builds;
}
