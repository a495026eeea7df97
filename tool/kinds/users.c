/* Which tests may depend on a piece of shared code, by following names outwards through helpers, macros and fixtures.
 *
 * A run shows which tests do get there. This adds those that no run can show, because they are disabled, skipped or
 * not compiled. It may name too many, which can only leave a finding unproven. */
#include "tool/kinds/change_builder.h"

typedef struct {
    const ChangeBuilder *builder;
    gboolean watched;
    GHashTable *seen; /* interned names of what has been followed, and Tests */
} Tracing;

static void follow_token(const Tracing *tracing, Source *source, int token, gboolean direct);

/* A file with its includers, and the pieces of code, such as .inc files, that those take in. */
static GPtrArray *sharing_files(Corpus *corpus, const Source *source)
{
    static Pattern *header;
    GPtrArray *files = corpus_includers(corpus_file(corpus, source->path));
    g_autoptr(GPtrArray) pieces = g_ptr_array_new();

    EACH (const CorpusFile, file, files)
        EACH (CorpusFile, piece, file->includes)
            if (!pattern_in(pattern_constant(&header, "(?i)\\.h\\w*$"), piece->path) &&
                !g_ptr_array_find(files, piece, NULL) && !g_ptr_array_find(pieces, piece, NULL))
                g_ptr_array_add(pieces, piece);
    g_ptr_array_extend(files, pieces, NULL, NULL);
    return files;
}

GPtrArray *users_scope(Corpus *corpus, const Source *source, int token)
{
    GPtrArray *files = sharing_files(corpus, source);
    const guint own = files->len;

    if (token == NONE || !source_is_unit(source->path) || syntax_is_file_local(source, token))
        return files;
    EACH (CorpusFile, file, corpus_test_code(corpus)) {
        gboolean known = FALSE;

        for (guint i = 0; i < own; i++)
            known |= files->pdata[i] == file;
        if (!known)
            g_ptr_array_add(files, file);
    }
    return files;
}

static Lines lines_of(const Source *source, int first, int last)
{
    return (Lines){intern(source->path), source_line(source, token_at(source, first)->span.start),
                   source_line(source, token_at(source, last)->span.start)};
}

static void add_test(const Tracing *tracing, Source *source, const Test *test, gboolean direct)
{
    g_autoptr(GPtrArray) keys = strings_new();

    if (!g_hash_table_add(tracing->seen, (gpointer)test))
        return;

    const User user = {g_ptr_array_new(), lines_of(source, test->macro, test->close), direct};
    outline_add_keys(source, test, keys);
    EACH (const char, key, keys)
        interned_add(user.names, intern(key));
    g_array_append_val(tracing->builder->change->tests.users, user);
    if (tracing->watched)
        witness_test(tracing->builder, source, test);
}

/* Whatever tests the macro makes, the program lists them at these lines. */
static void add_macro_call(const Tracing *tracing, Source *source, int macro)
{
    const User user = {g_ptr_array_new(), lines_of(source, macro, token_at(source, macro + 1)->match), FALSE};

    g_array_append_val(tracing->builder->change->tests.users, user);
    guards_add_branch(tracing->builder, source, macro, "its use");
}

/* Whether the mention is of a local variable, or of what its own file defines under the same name. */
static gboolean is_shadowed(const Occurrence *mention, const Source *origin)
{
    const int declaration = syntax_declaration(mention->source, mention->token);

    return declaration != NONE && (syntax_function(mention->source, declaration) != NONE ||
                                   (mention->source != origin && syntax_is_file_local(mention->source, declaration)));
}

typedef struct {
    Span name;
    int token;       /* in its definition; NONE for a macro */
    gboolean member; /* it can be named after `.` or `->` */
    gboolean direct; /* whoever names it gets to the finding */
} Owner;

static void follow_name(const Tracing *tracing, Source *source, Owner owner)
{
    g_autofree char *name = span_text(source, owner.name);

    if (!g_hash_table_add(tracing->seen, (gpointer)interned("%s %s", source->path, name)))
        return;

    g_autoptr(GPtrArray) files = users_scope(tracing->builder->corpus, source, owner.token);
    g_autoptr(GArray) mentions = corpus_occurrences(tracing->builder->corpus, files, name);
    guint definitions = 0;
    EACH_IN (const Occurrence, mention, mentions)
        definitions += mention->token != NONE && syntax_function(mention->source, mention->token) == NONE &&
                       token_is(mention->source, token_at(mention->source, mention->token + 1)->match + 1, "{");

    const gboolean direct = owner.direct && !owner.member && definitions == 1;
    EACH_IN (const Occurrence, mention, mentions) {
        const Directive *directive = mention->token == NONE ? directive_at(mention->source, mention->directive) : NULL;

        if (directive && span_is(mention->source, directive_word(mention->source, directive, 1), "define"))
            follow_name(tracing, mention->source,
                        (Owner){.name = directive_word(mention->source, directive, 2), .token = NONE});
        if (directive || (!owner.member && token_in(mention->source, mention->token - 1, ". ->")) ||
            is_shadowed(mention, source) ||
            (mention->source == tracing->builder->site->source &&
             branches_exclusive(mention->source, token_at(mention->source, mention->token)->branch,
                                tracing->builder->site->branch)))
            continue;
        if (direct && syntax_function(mention->source, mention->token) != NONE)
            guards_add_branch(tracing->builder, mention->source, mention->token, "its use");
        follow_token(tracing, mention->source, mention->token, direct);
    }
}

/* Whether the name begins an attribute, or a macro call that more of the statement follows. */
static gboolean precedes_declaration(const Source *source, int name)
{
    return token_is(source, name + 1, "(") &&
           (token_in(source, name, NAMELESS_CALLS) || flow_is_macro_name(source, name)) &&
           token_at(source, token_at(source, name + 1)->match + 1)->kind != TOKEN_PUNCTUATION;
}

/* The function, variable or class that a statement outside any function declares, or NONE. */
static int declared_name(const Source *source, int first)
{
    const int last = syntax_statement_last(source, first);

    for (int i = first; i < last; i = MAX(MAX(i, token_at(source, i)->match), syntax_template_end(source, i)) + 1)
        if (token_at(source, i)->kind == TOKEN_NAME && token_in(source, i + 1, "= ( { [ : ; final") &&
            !precedes_declaration(source, i))
            return i;
    return NONE;
}

static void follow_token(const Tracing *tracing, Source *source, int token, gboolean direct)
{
    const Test *test = outline_test_of(source, token);
    const int function = syntax_function(source, token);
    const int first = syntax_statement_first(source, function == NONE ? token : function);
    int name = function == NONE ? declared_name(source, first) : site_function_name(source, function);
    const int class = function != NONE && token_is(source, name - 1, "::") ? syntax_callee(source, name - 1)
                                                                           : flow_class_of(source, token);

    if (test && !test->macros->instance) {
        add_test(tracing, source, test, direct);
        return;
    }
    /* Such calls need no semicolon, so the statement may hold several. */
    for (int i = first; !test && i <= token && flow_is_macro_name(source, i) && token_is(source, i + 1, "(");) {
        const int next = token_at(source, i + 1)->match + 1;

        if (token < next || next == function) {
            add_macro_call(tracing, source, i);
            return;
        }
        i = next;
    }
    if (test)
        name = test->suite;
    else if (class != NONE && (gtest_is_fixture_step(source, name) || name == NONE ||
                               (function == NONE && !token_is(source, name + 1, "("))))
        name = class;
    if (name != NONE)
        follow_name(tracing, source,
                    (Owner){token_at(source, name)->span, token, class != NONE && name != class,
                            direct && function != NONE && !flow_is_conditional(source, token) && class == NONE &&
                                token_at(source, token)->branch == token_at(source, function)->branch});
}

void users_add_macro(const ChangeBuilder *builder, Source *source, int directive)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

    follow_name(&(Tracing){builder, FALSE, seen}, source,
                (Owner){.name = directive_word(source, directive_at(source, directive), 2), .token = NONE});
}

void users_add(const ChangeBuilder *builder, Source *source, int token, gboolean watched)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

    follow_token(&(Tracing){builder, watched, seen}, source, token, TRUE);
}
