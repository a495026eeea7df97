#include "tool/syntax/cmake/conditions.h"

GArray *cmake_conditions(const Source *source, const GArray *commands, int index)
{
    GArray *conditions = g_array_new(FALSE, FALSE, sizeof(CmakeCondition));
    const CmakeCommand *command = &g_array_index(commands, CmakeCommand, index);

    for (gboolean negated = FALSE; command->opener != NONE; negated = !cmake_is(source, command, "if")) {
        command = &g_array_index(commands, CmakeCommand, command->opener);
        if (command->arguments->len && !cmake_is(source, command, "else"))
            g_array_prepend_vals(conditions, &(CmakeCondition){command, negated}, 1);
    }
    return conditions;
}

char *cmake_condition_text(const Source *source, const CmakeCondition *condition)
{
    const GArray *words = condition->command->arguments;
    g_autofree char *text =
        span_text(source, (Span){g_array_index(words, Span, 0).start, g_array_index(words, Span, words->len - 1).end});
    g_autofree char *line = text_line(text, G_MAXINT);

    return g_strdup_printf(condition->negated ? "NOT (%s)" : "%s", line);
}

gboolean cmake_has_alternatives(const Source *source, const CmakeCondition *condition)
{
    g_autoptr(GArray) outer = g_array_new(FALSE, FALSE, sizeof(gboolean)); /* `negated` before each open bracket */
    gboolean negated = condition->negated;
    gboolean after_not = FALSE;

    EACH_IN (const Span, word, condition->command->arguments) {
        if (span_is(source, *word, negated ? "AND" : "OR"))
            return TRUE;
        if (span_is(source, *word, "(")) {
            g_array_append_val(outer, negated);
            negated = negated != after_not;
        } else if (span_is(source, *word, ")") && outer->len) {
            negated = g_array_index(outer, gboolean, outer->len - 1);
            g_array_set_size(outer, outer->len - 1);
        }
        after_not = span_is(source, *word, "NOT") && !after_not;
    }
    return FALSE;
}
