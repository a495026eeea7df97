/* Where one program is started in several ways, each with a filter of its own: which of them would run a test. */
#include "hw/batch.h"
#include "tool/sweep/proof/assess.h"

static gboolean shares_program(const TargetState *state, const TargetState *other)
{
    return other != state && other->cell->target == state->cell->target &&
           g_str_equal(*other->cell->suite->command, *state->cell->suite->command);
}

gboolean selection_is_lacking(const Assessment *assessment, const TargetState *state)
{
    const Cell *cell = state->cell;
    gboolean is_shared = FALSE;

    if (state->record->selection || !hw_suite_lists(cell->suite) || hw_target_is_batch(cell->target) ||
        !hw_suite_filter(cell->suite, cell->target))
        return FALSE;
    EACH_IN (const TargetState, other, assessment->states)
        is_shared |= shares_program(state, other);
    return is_shared;
}

static gboolean selects(const TargetState *state, const char *name)
{
    return !state->record->selection || g_hash_table_contains(state->record->selected, name);
}

gboolean selection_leaves_to_others(const Assessment *assessment, const TargetState *state, const char *test)
{
    const char *name = name_renamed(test, assessment->change->method.renames);

    EACH_IN (const TargetState, other, assessment->states)
        if (!selects(state, name) && shares_program(state, other) && selects(other, name))
            return TRUE;
    return FALSE;
}
