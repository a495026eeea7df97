#include "tool/syntax/outline.h"

#include "tool/syntax/flow.h"

const Test *test_at(const Source *source, guint index)
{
    return &g_array_index(source->tests, Test, index);
}

static Range argument_at(const GArray *arguments, guint position)
{
    return position && position <= arguments->len ? g_array_index(arguments, Range, position - 1) : (Range){NONE, NONE};
}

/* An argument that is a single word or number; of a macro's call, its only argument or else the macro. Or NONE. */
static int word_of(const Source *source, Range argument)
{
    if (token_at(source, argument.first)->kind == TOKEN_STRING)
        return NONE;
    if (argument.first == argument.last)
        return argument.first;
    if (token_at(source, argument.first)->kind != TOKEN_NAME || !token_is(source, argument.first + 1, "(") ||
        token_at(source, argument.first + 1)->match != argument.last)
        return NONE;
    return argument.last == argument.first + 3 ? argument.first + 2 : argument.first;
}

/* The text of the string literals from `first` on. */
static char *title_of(const Source *source, int first)
{
    GString *title = g_string_new(NULL);

    for (int i = first; token_at(source, i)->kind == TOKEN_STRING; i++) {
        const Span span = token_at(source, i)->span;

        if (source->text[span.start] == '"' && span.end - span.start >= 2)
            g_string_append_len(title, source->text + span.start + 1, span.end - span.start - 2);
    }
    g_string_replace(title, "\\\"", "\"", 0);
    g_string_replace(title, "\\\\", "\\", 0);
    return g_string_free(title, FALSE);
}

static char *path_of(const Source *source, const GArray *nesting, const char *name, gboolean rooted)
{
    GString *path = g_string_new(rooted && !nesting->len ? "/" : "");

    EACH_IN (const guint, index, nesting)
        g_string_append_printf(path, "%s/", g_array_index(source->suites, Test, *index).key);
    return g_string_free(g_string_append(path, name), FALSE);
}

static char *key_of(const Source *source, const Test *test, const GArray *nesting)
{
    const TestMacros *macros = test->macros;
    g_autofree char *suite = macros->fixed_suite ? g_strdup(macros->fixed_suite) : token_text(source, test->suite);
    g_autofree char *name = token_text(source, test->name);

    if (macros->title)
        return title_of(source, test->name);
    if (macros->instance)
        return g_strconcat(name, "/", suite, NULL);
    return *suite ? g_strconcat(suite, ".", name, NULL) : path_of(source, nesting, name, !macros->by_line);
}

/* Tells whether the call fits these macros. */
static gboolean add_test(Source *source, const TestMacros *macros, int macro, const GArray *nesting)
{
    g_autoptr(GArray) arguments = syntax_arguments(source, macro + 1);
    const Range suite = argument_at(arguments, macros->suite);
    const Range name = argument_at(arguments, macros->title      ? macros->title
                                              : macros->instance ? macros->instance
                                                                 : macros->name);
    const gboolean titled = macros->title && token_at(source, name.first)->kind == TOKEN_STRING;
    Test test = {.macros = macros,
                 .macro = macro,
                 .close = token_at(source, macro + 1)->match,
                 .suite = word_of(source, suite),
                 .name = titled          ? name.first
                         : macros->title ? NONE
                                         : word_of(source, name),
                 .body = NONE,
                 .end = NONE,
                 .by_line = macros->by_line || titled || suite.first != suite.last || name.first != name.last ||
                            flow_is_macro_name(source, suite.first)};

    if (test.name == NONE || (macros->suite && test.suite == NONE))
        return FALSE;
    test.key = key_of(source, &test, nesting);
    g_array_append_val(source->tests, test);
    return TRUE;
}

/* A suite ends with its braces, or else with the macro that closes it. */
static void open_suite(Source *source, const TestMacros *macros, int macro, GArray *nesting)
{
    g_autoptr(GArray) arguments = syntax_arguments(source, macro + 1);
    const Range name = argument_at(arguments, 1);
    const int close = token_at(source, macro + 1)->match;
    const gboolean braced = token_is(source, close + 1, "{");
    const Test suite = {.macros = macros,
                        .macro = macro,
                        .close = close,
                        .suite = NONE,
                        .name = name.first,
                        .body = NONE,
                        .end = braced ? token_at(source, close + 1)->match : (int)source->tokens->len - 1,
                        .key = token_at(source, name.first)->kind == TOKEN_STRING
                                   ? title_of(source, name.first)
                                   : tokens_text(source, name.first, name.last)};

    if (!braced)
        g_array_append_val(nesting, source->suites->len);
    g_array_append_val(source->suites, suite);
}

/* Tells whether the call was understood. */
static gboolean read_call(Source *source, const TestMacros *macros, int macro, GArray *nesting)
{
    if (macros->opens && token_is(source, macro, macros->opens)) {
        open_suite(source, macros, macro, nesting);
    } else if (!macros->closes || !token_is(source, macro, macros->closes)) {
        return add_test(source, macros, macro, nesting);
    } else if (nesting->len) {
        g_array_index(source->suites, Test, g_array_index(nesting, guint, nesting->len - 1)).end = macro;
        g_array_set_size(nesting, nesting->len - 1);
    }
    return TRUE;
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

const TestMacros *outline_macros_named(const Rules *rules, const GPtrArray *learned, const char *macro)
{
    const GPtrArray *known = g_hash_table_lookup(rules->test_macros, macro);

    for (guint i = 0; !known && learned && i < learned->len; i++)
        if (g_str_equal(*((const TestMacros *)learned->pdata[i])->macros, macro))
            return learned->pdata[i];
    return known ? known->pdata[0] : NULL;
}

void outline_build(Source *source, const Rules *rules, const GPtrArray *learned)
{
    g_autoptr(GArray) nesting = g_array_new(FALSE, FALSE, sizeof(guint));
    g_autoptr(GString) word = g_string_new(NULL);

    for (int i = 0; i < (int)source->tokens->len; i++) {
        const Token *token = token_at(source, i);

        if (token->kind != TOKEN_NAME || !token_is(source, i + 1, "(") || token[1].match == NONE)
            continue;
        g_string_append_len(g_string_truncate(word, 0), source->text + token->span.start,
                            token->span.end - token->span.start);

        const GPtrArray *known = g_hash_table_lookup(rules->test_macros, word->str);
        const TestMacros *own =
            known || !learned || !learned->len ? NULL : outline_macros_named(rules, learned, word->str);
        for (guint n = 0; known && n < known->len && !read_call(source, known->pdata[n], i, nesting);)
            n++;
        if (own)
            add_test(source, own, i, nesting);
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
