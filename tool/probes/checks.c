#include "tool/probes/checks.h"

#include "tool/sites/site.h"

/* A function, macro or variable that is not known to assert yet. */
typedef struct {
    const Source *source;
    const char *name;
    Range body;
    int directive; /* of a macro, or NONE */
    gboolean file_local;
    const char *key; /* under which its own file knows it */
} Helper;

struct Checks {
    const Rules *rules;
    const Corpus *corpus;
    GHashTable *asserting; /* interned names, and "path name" for what a file defines itself */
    GHashTable *defined;   /* "path name", and "path name function" for a local variable */
    GHashTable *lambdas;   /* those of the latter that hold a lambda */
};

Check checks_of_word(const Checks *checks, const Source *source, Span word)
{
    const CorpusFile *file = corpus_file(checks->corpus, source->path);
    const Check check = file && file->framework ? file->framework->check_of(source, word) : CHECK_NONE;

    return !check && span_matches(source, word, checks->rules->words[WORDS_ASSERTION], NULL) ? CHECK_UNCOUNTED : check;
}

/* What a file defines itself hides what others do under that name. */
static gboolean calls_asserting(const Checks *checks, const Source *source, Span word)
{
    g_autofree char *name = span_text(source, word);
    g_autofree char *own = g_strconcat(source->path, " ", name, NULL);

    return g_hash_table_contains(checks->asserting, g_hash_table_contains(checks->defined, own) ? own : name);
}

static char *local_key(const Source *source, int name)
{
    g_autofree char *text = token_text(source, name);

    return g_strdup_printf("%s %s %d", source->path, text, syntax_function(source, name));
}

/* Whether a name stands for something that asserts, and is called. A local lambda may be handed on instead. */
static gboolean runs_asserting(const Checks *checks, const Source *source, int name, gboolean called)
{
    g_autofree char *key = local_key(source, name);

    if (!g_hash_table_contains(checks->defined, key))
        return called && calls_asserting(checks, source, token_at(source, name)->span);
    return (token_is(source, name + 1, "(") || g_hash_table_contains(checks->lambdas, key)) &&
           g_hash_table_contains(checks->asserting, key);
}

/* A template calls its own methods through `this`. */
static gboolean is_on_other_object(const Source *source, int name)
{
    const int access = name - 1 - token_is(source, name - 1, "template");

    return token_in(source, access, ". ->") && !token_is(source, access - 1, "this");
}

gboolean checks_within(const Checks *checks, const Source *source, Range range)
{
    for (int i = range.first; i <= range.last; i++) {
        if (token_at(source, i)->kind != TOKEN_NAME || !token_in(source, i + 1, "( < , )") ||
            is_on_other_object(source, i))
            continue;

        const gboolean called = token_in(source, i + 1, "( <");
        const Check check = called ? checks_of_word(checks, source, token_at(source, i)->span) : CHECK_NONE;
        if (check == CHECK_FAILURE ? checks_deciding_statement(source, i) >= range.first
                                   : check || runs_asserting(checks, source, i, called))
            return TRUE;
    }
    return FALSE;
}

static gboolean macro_asserts(const Checks *checks, const Source *source, const Directive *directive)
{
    for (int n = 3; n < directive->count; n++)
        if (checks_of_word(checks, source, directive_word(source, directive, n)) ||
            calls_asserting(checks, source, directive_word(source, directive, n)))
            return TRUE;
    return FALSE;
}

int checks_deciding_statement(const Source *source, int failure)
{
    const int function = syntax_function(source, failure);

    for (int block = token_at(source, failure)->parent; function != NONE && block >= function;
         block = token_at(source, block)->parent) {
        g_autoptr(GArray) statements =
            token_at(source, block)->block ? flow_statements(source, block) : g_array_new(FALSE, FALSE, sizeof(Range));

        EACH_IN (const Range, statement, statements) {
            if (failure < statement->first || failure > statement->last)
                continue;
            if (token_in(source, statement->first, "if for while switch try"))
                return statement->first;
            /* As in `if (found) return; FAIL();` */
            if (statement_index && token_in(source, statement[-1].first, "if for while") &&
                flow_mentions(source, statement[-1], "return continue"))
                return statement[-1].first;
        }
    }
    return NONE;
}

Range checks_last_statement(const Checks *checks, const Source *source, const GArray *statements)
{
    for (guint i = statements->len; i-- > 0;) {
        const Range statement = g_array_index(statements, Range, i);
        const Range with_next = {statement.first,
                                 g_array_index(statements, Range, MIN(i + 1, statements->len - 1)).last};

        if (checks_within(checks, source, with_next))
            return statement;
    }
    return (Range){NONE, NONE};
}

static void add_helper(Checks *checks, GArray *helpers, Helper helper)
{
    helper.key = helper.key ? helper.key : interned("%s %s", helper.source->path, helper.name);
    g_hash_table_add(checks->defined, (gpointer)helper.key);
    g_array_append_val(helpers, helper);
}

/* Whether a variable is given a lambda, or what a function returns, and may be called. */
static gboolean holds_function(Source *source, int name)
{
    const int parent = token_at(source, name)->parent;

    if (token_at(source, name)->kind != TOKEN_NAME || !token_is(source, name + 1, "=") ||
        (parent != NONE && !token_at(source, parent)->block) || token_in(source, name - 1, ". ->"))
        return FALSE;
    if (flow_lambda_body(source, name) != NONE)
        return TRUE;
    if (!syntax_is_declaration(source, name))
        return FALSE;

    const int function = syntax_function(source, name);
    const int end = function == NONE ? G_MAXINT : token_at(source, function)->match;
    if (function == NONE && token_is(source, name - 1, "auto"))
        return TRUE;
    for (int i = syntax_same_after(source, name); i != NONE && i < end; i = syntax_same_after(source, i))
        if (token_is(source, i + 1, "(") && !token_in(source, i - 1, ". ->") && i > syntax_statement_last(source, name))
            return TRUE;
    return FALSE;
}

static void add_variable(Checks *checks, Source *source, int name, GArray *helpers)
{
    const gboolean local = syntax_function(source, name) != NONE;
    g_autofree char *text = token_text(source, name);
    g_autofree char *key = local ? local_key(source, name) : NULL;

    add_helper(checks, helpers,
               (Helper){source,
                        intern(text),
                        {name + 2, syntax_statement_last(source, name)},
                        NONE,
                        local || syntax_is_file_local(source, name),
                        local ? intern(key) : NULL});
    if (local && flow_lambda_body(source, name) != NONE)
        g_hash_table_add(checks->lambdas, (gpointer)intern(key));
}

static void add_helpers(Checks *checks, Source *source, GArray *helpers)
{
    g_autoptr(GArray) functions = flow_functions(source);

    EACH_IN (const int, body, functions) {
        g_autofree char *name = token_text(source, site_function_name(source, *body));

        if (*name && !outline_test_of(source, *body))
            add_helper(checks, helpers,
                       (Helper){source,
                                intern(name),
                                {*body, token_at(source, *body)->match},
                                NONE,
                                syntax_is_file_local(source, *body + 1),
                                NULL});
    }
    for (int i = 0; i < (int)source->tokens->len; i++)
        if (holds_function(source, i))
            add_variable(checks, source, i, helpers);
    EACH_IN (const Directive, directive, source->directives) {
        g_autofree char *name = span_text(source, directive_word(source, directive, 2));

        if (span_is(source, directive_word(source, directive, 1), "define"))
            add_helper(checks, helpers,
                       (Helper){source, intern(name), {NONE, NONE}, (int)directive_index, FALSE, NULL});
    }
}

/* One pass over the helpers. Those that assert leave the array, and it tells whether there were any. */
static gboolean learn(Checks *checks, GArray *helpers)
{
    const guint before = helpers->len;
    guint kept = 0;

    EACH_IN (const Helper, helper, helpers) {
        if (helper->directive == NONE
                ? !checks_within(checks, helper->source, helper->body)
                : !macro_asserts(checks, helper->source, directive_at(helper->source, helper->directive))) {
            g_array_index(helpers, Helper, kept++) = *helper;
            continue;
        }
        g_hash_table_add(checks->asserting, (gpointer)helper->key);
        if (!helper->file_local)
            g_hash_table_add(checks->asserting, (gpointer)helper->name);
    }
    g_array_set_size(helpers, kept);
    return kept < before;
}

Checks *checks_new(const Rules *rules, Corpus *corpus)
{
    g_autoptr(GArray) helpers = g_array_new(FALSE, FALSE, sizeof(Helper));
    Checks *checks = g_new0(Checks, 1);

    *checks = (Checks){rules, corpus, g_hash_table_new(g_str_hash, g_str_equal),
                       g_hash_table_new(g_str_hash, g_str_equal), g_hash_table_new(g_str_hash, g_str_equal)};
    EACH (CorpusFile, file, corpus_test_code(corpus))
        if (corpus_source(corpus, file))
            add_helpers(checks, corpus_source(corpus, file), helpers);
    while (learn(checks, helpers))
        continue;
    return checks;
}

void checks_free(Checks *checks)
{
    g_hash_table_unref(checks->asserting);
    g_hash_table_unref(checks->defined);
    g_hash_table_unref(checks->lambdas);
    g_free(checks);
}
