#include "tool/syntax/conditions.h"

void conditions_split(const Source *source, int branch, GArray *disjuncts, GArray *names)
{
    for (int i = branch_at(source, branch)->head; i != NONE && i <= branch; i = branch_at(source, i)->next)
        if (condition_of_branch(source, i))
            guard_split(condition_of_branch(source, i), i != branch, disjuncts, names);
}

const char *conditions_split_absence(const Source *source, int head, GArray *disjuncts, GArray *names)
{
    const char *condition = condition_of_branch(source, head);

    if (!condition)
        return "1";
    guard_split(condition, TRUE, disjuncts, names);
    return guard_test(guard_not(condition));
}

const char *condition_of_branch(const Source *source, int branch)
{
    const Directive *directive = directive_at(source, branch_at(source, branch)->open);
    g_autofree char *word = span_text(source, directive_word(source, directive, 1));
    g_autoptr(GString) text = g_string_new(NULL);

    for (int i = 2; i < directive->count; i++) {
        const Span span = directive_word(source, directive, i);
        const gboolean apart = i > 2 && span.start > directive_word(source, directive, i - 1).end;

        g_string_append_printf(text, "%s%.*s", apart ? " " : "", (int)(span.end - span.start),
                               source->text + span.start);
    }
    if (g_str_has_suffix(word, "def"))
        return interned("%sdefined(%s)", g_str_has_suffix(word, "ndef") ? "!" : "", text->str);
    return text->len ? intern(text->str) : NULL;
}
