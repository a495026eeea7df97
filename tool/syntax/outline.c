#include "tool/syntax/outline.h"

#include "tool/syntax/syntax.h"

const Test *test_at(const Source *source, guint index)
{
    return &g_array_index(source->tests, Test, index);
}

/* The argument at `position` (from 1) if it is a single word or number, else NONE. */
static int word_argument(const Source *source, const GArray *arguments, guint position)
{
    if (!position || position > arguments->len)
        return NONE;

    const Range argument = g_array_index(arguments, Range, position - 1);
    return argument.first == argument.last && token_at(source, argument.first)->kind != TOKEN_STRING ? argument.first
                                                                                                     : NONE;
}

static void add_test(Source *source, const TestMacros *macros, int macro, const GPtrArray *nesting)
{
    g_autoptr(GArray) arguments = syntax_arguments(source, macro + 1);
    Test test = {.macros = macros,
                 .macro = macro,
                 .close = token_at(source, macro + 1)->match,
                 .suite = word_argument(source, arguments, macros->suite),
                 .name = word_argument(source, arguments, macros->instance ? macros->instance : macros->name),
                 .body = NONE,
                 .end = NONE};

    if (test.name == NONE || (macros->suite && test.suite == NONE))
        return;

    g_autofree char *suite = macros->suite ? token_text(source, test.suite) : strings_join(nesting, "/");
    g_autofree char *name = token_text(source, test.name);
    if (macros->instance)
        test.key = g_strconcat(name, "/", suite, NULL);
    else
        test.key = g_strconcat(suite, macros->suite ? "." : "/", name, NULL);
    g_array_append_val(source->tests, test);
}

/* A header is followed by its body, or by a twin header in the next #if branch. */
static void find_bodies(Source *source)
{
    for (guint i = source->tests->len; i-- > 0;) {
        Test *test = &g_array_index(source->tests, Test, i);

        if (token_is(source, test->close + 1, "{"))
            test->body = test->close + 1;
        else if (i + 1 < source->tests->len && test[1].macro == test->close + 1 &&
                 branches_exclusive(source, token_at(source, test->macro)->branch,
                                    token_at(source, test[1].macro)->branch))
            test->body = test[1].body;
        test->end = token_at(source, test->body)->match;
        if (test->end == NONE)
            test->body = NONE;
    }
}

static void find_aliases(Source *source)
{
    for (int i = 0; i < (int)source->directives->len; i++) {
        const Directive *directive = directive_at(source, i);

        if (directive->count != 4 || !span_is(source, directive_word(source, directive, 1), "define"))
            continue;

        g_autofree char *macro = span_text(source, directive_word(source, directive, 2));
        g_autofree char *name = span_text(source, directive_word(source, directive, 3));
        if (!g_hash_table_contains(source->aliases, macro))
            g_hash_table_insert(source->aliases, g_strdup(macro), strings_new());
        strings_add(g_hash_table_lookup(source->aliases, macro), name);
    }
}

void outline_build(Source *source, const Rules *rules)
{
    g_autoptr(GPtrArray) nesting = strings_new();
    g_autoptr(GString) word = g_string_new(NULL);

    for (int i = 0; i < (int)source->tokens->len; i++) {
        const Token *token = token_at(source, i);

        if (token->kind != TOKEN_NAME || !token_is(source, i + 1, "(") || token[1].match == NONE)
            continue;
        g_string_append_len(g_string_truncate(word, 0), source->text + token->span.start,
                            token->span.end - token->span.start);

        const TestMacros *macros = g_hash_table_lookup(rules->test_macros, word->str);
        if (!macros)
            continue;
        if (g_strcmp0(word->str, macros->opens) == 0)
            g_ptr_array_add(nesting, tokens_text(source, i + 2, token[1].match - 1));
        else if (g_strcmp0(word->str, macros->closes) != 0)
            add_test(source, macros, i, nesting);
        else if (nesting->len)
            g_ptr_array_remove_index(nesting, nesting->len - 1);
    }
    find_bodies(source);
    find_aliases(source);
}

const Test *outline_test_of(const Source *source, int token)
{
    guint low = 0;

    for (guint high = source->tests->len; low < high;) {
        const guint middle = low + (high - low) / 2;

        if (test_at(source, middle)->macro > token)
            high = middle;
        else
            low = middle + 1;
    }

    const Test *test = low ? test_at(source, low - 1) : NULL;
    return test && token <= MAX(test->close, test->end) ? test : NULL;
}

static GPtrArray *spellings(const Source *source, int token)
{
    g_autofree char *word = token_text(source, token);
    GPtrArray *names = g_hash_table_lookup(source->aliases, word);

    if (names)
        return g_ptr_array_ref(names);
    names = strings_new();
    strings_add(names, word);
    return names;
}

gboolean outline_may_spell(const Source *source, int token, const char *name)
{
    g_autoptr(GPtrArray) names = spellings(source, token);

    return strings_contain(names, name);
}

static void add_own_keys(const Source *source, const Test *test, GPtrArray *keys)
{
    if (test->suite == NONE) {
        g_ptr_array_add(keys, g_strdup(test->key));
        return;
    }

    g_autoptr(GPtrArray) suites = spellings(source, test->suite);
    g_autoptr(GPtrArray) names = spellings(source, test->name);
    EACH (const char, suite, suites)
        EACH (const char, name, names)
            g_ptr_array_add(keys, g_strconcat(suite, ".", name, NULL));
}

void outline_add_keys(const Source *source, const Test *test, GPtrArray *keys)
{
    const Test *const first = test_at(source, 0);
    const Test *twin = test;

    if (test->macros->instance)
        return;
    while (test->end != NONE && twin > first && twin[-1].end == test->end)
        twin--;
    for (; twin <= test; twin++)
        add_own_keys(source, twin, keys);
}
