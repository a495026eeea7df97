#include "tool/syntax/conditions.h"

#include "tool/base/limits.h"
#include "tool/syntax/syntax.h"

typedef struct {
    const Source *source;
    const Directive *directive;
    GArray *disjuncts, *names;
} Splitting;

/* A part of the condition, by the positions of its words in the directive. */
typedef struct {
    Range words;
    gboolean negated;
} Part;

static gboolean word_is(const Splitting *splitting, int n, const char *text)
{
    return span_is(splitting->source, directive_word(splitting->source, splitting->directive, n), text);
}

static gboolean is_name(const Splitting *splitting, int n)
{
    static Pattern *slot;

    pattern_constant(&slot, "\\A(?!(?:defined|true|false|and|or|not)\\z)[A-Za-z_]\\w*\\z");
    return span_matches(splitting->source, directive_word(splitting->source, splitting->directive, n), slot, NULL);
}

/* The word itself, or the partner of an opening bracket. */
static int last_of(const Splitting *splitting, int n)
{
    for (int depth = 0; n < splitting->directive->count; n++) {
        depth += word_is(splitting, n, "(") - word_is(splitting, n, ")");
        if (depth <= 0)
            break;
    }
    return n;
}

static const char *spell(const Splitting *splitting, Part part, gboolean for_test)
{
    g_autoptr(GString) text = g_string_new(NULL);
    int arguments_end = NONE;

    for (int n = part.words.first; n <= part.words.last; n++) {
        const Span span = directive_word(splitting->source, splitting->directive, n);
        g_autofree char *word = span_text(splitting->source, span);
        const gboolean takes_arguments =
            word_is(splitting, n, "defined") || (is_name(splitting, n) && word_is(splitting, n + 1, "("));

        if (text->len && span.start > directive_word(splitting->source, splitting->directive, n - 1).end)
            g_string_append_c(text, ' ');
        if (for_test && n > arguments_end && !takes_arguments && is_name(splitting, n))
            g_string_append_printf(text, "(defined(%s) ? %s : 0)", word, word);
        else
            g_string_append(text, word);
        if (takes_arguments && n > arguments_end)
            arguments_end = last_of(splitting, n + 1);
    }
    return interned(part.negated ? "!(%s)" : "%s", text->str);
}

static GArray *operands(const Splitting *splitting, Range words, const char *sign, const char *sign_as_word)
{
    GArray *parts = g_array_new(FALSE, FALSE, sizeof(Range));
    Range operand = {words.first, words.last};

    for (int n = words.first; n <= words.last; n = last_of(splitting, n) + 1) {
        if (word_is(splitting, n, sign) || word_is(splitting, n, sign_as_word)) {
            g_array_append_vals(parts, &(Range){operand.first, n - 1}, 1);
            operand.first = n + 1;
        }
    }
    return g_array_append_val(parts, operand);
}

/* Takes off brackets around the whole, and a negation of those. */
static Part unwrap(const Splitting *splitting, Part part)
{
    for (;;) {
        const int negations = word_is(splitting, part.words.first, "!") || word_is(splitting, part.words.first, "not");
        const int open = part.words.first + negations;

        if (!word_is(splitting, open, "(") || last_of(splitting, open) != part.words.last)
            return part;
        part = (Part){{open + 1, part.words.last - 1}, part.negated != negations};
    }
}

static void add_names(const Splitting *splitting, Part part)
{
    const gboolean negated = part.negated != word_is(splitting, part.words.first, "!");

    for (int n = part.words.first; n <= part.words.last; n++)
        if (is_name(splitting, n))
            g_array_append_vals(splitting->names,
                                &(ConditionName){directive_word(splitting->source, splitting->directive, n), negated},
                                1);
}

/* `context` is what has to hold beside the part: the alternative that it stands in, or NULL. */
static void split(const Splitting *splitting, Part whole, const char *context, guint depth)
{
    const Part part = unwrap(splitting, whole);
    g_autoptr(GArray) by_or = operands(splitting, part.words, "||", "or");
    g_autoptr(GArray) by_and = operands(splitting, part.words, "&&", "and");
    const GArray *parts = by_or->len > 1 ? by_or : by_and;
    const gboolean alternatives = (by_or->len > 1) != part.negated;

    if (parts->len == 1 || depth > LIMIT_NESTING) {
        add_names(splitting, part);
        return;
    }
    EACH_IN (const Range, words, parts) {
        const Part inner = {*words, part.negated};
        const char *test = context;

        if (alternatives) {
            test = interned("(%s)%s%s", spell(splitting, inner, TRUE), context ? " && " : "", context ? context : "");
            g_array_append_vals(splitting->disjuncts, &(Disjunct){spell(splitting, inner, FALSE), test}, 1);
        }
        split(splitting, inner, test, depth + 1);
    }
}

void conditions_split(const Source *source, int branch, GArray *disjuncts, GArray *names)
{
    for (int i = branch_at(source, branch)->head; i != NONE && i <= branch; i = branch_at(source, i)->next) {
        const Splitting splitting = {source, directive_at(source, branch_at(source, i)->open), disjuncts, names};
        const gboolean asks_undefined = word_is(&splitting, 1, "ifndef") || word_is(&splitting, 1, "elifndef");

        split(&splitting, (Part){{2, splitting.directive->count - 1}, (i != branch) != asks_undefined}, NULL, 0);
    }
}

const char *conditions_split_absence(const Source *source, int head, GArray *disjuncts, GArray *names)
{
    const Splitting splitting = {source, directive_at(source, branch_at(source, head)->open), disjuncts, names};
    const Part absence = {{2, splitting.directive->count - 1}, !word_is(&splitting, 1, "ifndef")};

    split(&splitting, absence, NULL, 0);
    if (word_is(&splitting, 1, "if"))
        return spell(&splitting, absence, TRUE);
    return interned("%sdefined(%s)", absence.negated ? "!" : "",
                    spell(&splitting, (Part){absence.words, FALSE}, FALSE));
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
