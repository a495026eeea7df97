#include "tool/probes/clocks.h"

#include "tool/syntax/flow.h"

/* A function, class, variable or macro, or a statement that gives a variable its value. */
typedef struct {
    Source *source;
    Span span;
    gboolean is_class, is_member, is_file_local;
    gboolean is_global; /* every file gets it, as with srand() in main() */
    gboolean is_clean;  /* it is known to lead to no clock */
} Definition;

struct Clocks {
    Corpus *corpus;
    GPtrArray *definitions;
    GHashTable *by_name;  /* interned -> Definitions; NULL until it is needed */
    GHashTable *included; /* Source -> the set of CorpusFiles that it includes */
    gboolean any;         /* some test code reads a clock */
};

static const Pattern *clock_pattern(void)
{
    return PATTERN("(?<![\\w.>])(?:time\\s*\\(\\s*(?:NULL|nullptr|0|&\\w+|\\{\\})\\s*\\)|clock\\s*\\(\\s*\\)|"
                   "(?:gettimeofday|clock_gettime|timespec_get|GetTickCount\\w*|GetSystemTime\\w*|GetLocalTime|"
                   "QueryPerformanceCounter|"
                   "mach_absolute_time|__rdtsc|MPI_Wtime)\\s*\\(|__(?:DATE|TIME|TIMESTAMP)__)|"
                   "::(?:[Nn]ow|(?:universal|local)_(?:time|day)|current(?:Date|Time|M?Secs)\\w*|GetCurrentTimeNanos)"
                   "\\s*\\(\\s*\\)|"
                   "(?<=[.>])random_seed\\(\\)");
}

/* Whether the bytes are code, and no part of a comment or a string. */
static gboolean is_code(const Source *source, Span span)
{
    const Token *token = token_at(source, source_token_after(source, span.start));

    return !source_has_comment(source, span) && (token->kind != TOKEN_STRING || token->span.start > span.start);
}

static const char *clock_in(const Source *source, Span span)
{
    Match match;

    for (guint at = span.start; pattern_find(clock_pattern(), source->text, span.end, at, &match);
         at = match_next(&match))
        if (is_code(source, match.groups[0]))
            return interned("%s:%u", source->path, source_line(source, match.groups[0].start));
    return NULL;
}

static const char *name_at(const Source *source, Span span)
{
    return interned("%.*s", (int)(span.end - span.start), source->text + span.start);
}

static void define(const Clocks *clocks, const char *name, Definition definition)
{
    g_ptr_array_add(clocks->definitions, g_memdup2(&definition, sizeof definition));
    lists_add(clocks->by_name, name, clocks->definitions->pdata[clocks->definitions->len - 1]);
}

static void define_statement(const Clocks *clocks, Source *source, int name, int token, Definition definition)
{
    const int first = syntax_statement_first(source, token);

    definition.source = source;
    definition.span = tokens_span(
        source, first, MAX(MAX(first, token_at(source, token)->match), syntax_statement_last(source, token)));
    definition.is_file_local = syntax_is_file_local(source, token);
    if (name != NONE)
        define(clocks, name_at(source, token_at(source, name)->span), definition);
}

/* In a function, `srand(...)` gives rand() its values, and `seed = ...` or `engine.seed(...)` a shared variable's. */
static void define_settings(const Clocks *clocks, Source *source, int body)
{
    for (int i = body + 1; i < token_at(source, body)->match; i++) {
        const gboolean seeds_all = token_in(source, i, "srand srandom srand48");
        const gboolean sets = token_at(source, i)->kind == TOKEN_NAME && token_in(source, i - 1, "; { } )") &&
                              (token_is(source, i + 1, "=") || token_is(source, i + 2, "seed"));

        if (!seeds_all && (!sets || syntax_function(source, syntax_declaration(source, i)) != NONE))
            continue;

        const Definition definition = {.source = source,
                                       .is_global = seeds_all && !outline_test_of(source, i),
                                       .is_member = !seeds_all && flow_class_of(source, i) != NONE,
                                       .is_file_local = !seeds_all && syntax_declaration(source, i) != NONE &&
                                                        syntax_is_file_local(source, syntax_declaration(source, i)),
                                       .span = tokens_span(source, body, MAX(i, syntax_statement_last(source, i)))};
        if (!seeds_all)
            define(clocks, name_at(source, token_at(source, i)->span), definition);
        for (const char *const *name = (const char *const[]){"rand", "random", "drand48", "lrand48", "Random", NULL};
             seeds_all && *name; name++)
            define(clocks, intern(*name), definition);
    }
}

static void define_all(Clocks *clocks, Source *source)
{
    clocks->any |= clock_in(source, (Span){0, source->length}) != NULL;
    EACH_IN (const Directive, directive, source->directives)
        if (span_is(source, directive_word(source, directive, 1), "define"))
            define(clocks, name_at(source, directive_word(source, directive, 2)),
                   (Definition){.source = source, .span = directive->span});
    for (int i = 0; i < (int)source->tokens->len; i++) {
        const gboolean is_body = token_at(source, i)->block && syntax_function(source, i + 1) == i;
        const int class = is_body ? flow_class_of(source, i + 1) : NONE;

        if (is_body)
            define_settings(clocks, source, i);
        if (is_body && !outline_test_of(source, i)) {
            const int name = flow_declared_name(source, i + 1);

            if (class == NONE || !tokens_equal(source, name, class))
                define_statement(clocks, source, name, i, (Definition){.is_member = class != NONE});
            define_statement(clocks, source, class, i, (Definition){.is_class = TRUE});
        } else if (token_is(source, i, "{") && token_in(source, syntax_scope_keyword(source, i), "class struct")) {
            define_statement(clocks, source, flow_scope_name(source, i), i, (Definition){.is_class = TRUE});
        } else if (token_is(source, i, ";") && !token_is(source, i - 1, ";") && flow_class_of(source, i) == NONE &&
                   !(token_is(source, i - 1, "}") &&
                     syntax_scope_keyword(source, token_at(source, i - 1)->match) != NONE)) {
            define_statement(clocks, source, flow_declared_name(source, i - 1), i - 1, (Definition){0});
        }
        i = is_body ? MAX(i, token_at(source, i)->match) : i;
    }
}

static gboolean is_test_path(const char *path)
{
    return pattern_in(PATTERN("(?i)(?<![a-z])(?:unit)?test|fixture"), path);
}

/* Test code, with the helpers under a test's path that it includes, and the sources that implement those. */
static void find_definitions(Clocks *clocks)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

    clocks->by_name = lists_new();
    EACH (CorpusFile, file, corpus_test_code(clocks->corpus))
        if (g_hash_table_add(seen, file))
            g_ptr_array_add(files, file);
    EACH (CorpusFile, file, files) {
        Source *source = corpus_source(clocks->corpus, file);

        if (source)
            define_all(clocks, source);
        EACH (CorpusFile, other, file->includes)
            if (is_test_path(other->path) && g_hash_table_add(seen, other))
                g_ptr_array_add(files, other);
        EACH (CorpusFile, other, file->includers)
            if (is_test_path(other->path) && g_hash_table_add(seen, other))
                g_ptr_array_add(files, other);
    }
}

Clocks *clocks_new(Corpus *corpus)
{
    Clocks *clocks = g_new0(Clocks, 1);

    *clocks = (Clocks){.corpus = corpus,
                       .definitions = g_ptr_array_new_with_free_func(g_free),
                       .included = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref)};
    return clocks;
}

void clocks_free(Clocks *clocks)
{
    g_clear_pointer(&clocks->by_name, g_hash_table_unref);
    g_ptr_array_unref(clocks->definitions);
    g_hash_table_unref(clocks->included);
    g_free(clocks);
}

static gboolean includes(const Clocks *clocks, const Source *source, const CorpusFile *file)
{
    GHashTable *set = g_hash_table_lookup(clocks->included, source);

    if (!set) {
        g_autoptr(GPtrArray) files = corpus_included(corpus_file(clocks->corpus, source->path));

        set = g_hash_table_new(NULL, NULL);
        EACH (CorpusFile, included, files)
            g_hash_table_add(set, included);
        g_hash_table_insert(clocks->included, (gpointer)source, set);
    }
    return g_hash_table_contains(set, file);
}

/* Whether a source can name another file's definition: it includes that file, or a header of that file with the name.
 */
static gboolean is_visible(const Clocks *clocks, const Definition *definition, const Source *source, const char *name)
{
    const CorpusFile *file = corpus_file(clocks->corpus, definition->source->path);

    if (definition->is_global || includes(clocks, source, file))
        return !definition->is_member;
    EACH (CorpusFile, header, file->includes) {
        const Source *declaring =
            !definition->is_member && !definition->is_file_local && includes(clocks, source, header)
                ? corpus_source(clocks->corpus, header)
                : NULL;

        if (declaring && syntax_find_name(declaring, name) != NONE)
            return TRUE;
    }
    return FALSE;
}

/* Whether a class's name makes an object that chooses for itself. A reference makes none, and `Random r{2345}` has its
 * seed. */
static gboolean makes_unseeded_object(const Source *source, int name)
{
    const int open = name + 1 + (token_at(source, name + 1)->kind == TOKEN_NAME);
    const gboolean is_initialised =
        token_in(source, open, "( {") && !token_in(source, name - 1, "public protected private :");

    for (int i = open; is_initialised && i < token_at(source, open)->match; i++)
        if (token_at(source, i)->kind == TOKEN_NUMBER)
            return FALSE;
    return !token_in(source, name + 1, "& *") &&
           !(token_is(source, name + 1, "::") && !token_is(source, name + 3, "("));
}

/* A file's own definition hides those of other files. A member of another file's class counts only with its class. */
static void follow_name(const Clocks *clocks, Source *source, Span span, GHashTable *seen, GPtrArray *queue)
{
    const char *name = name_at(source, span);
    const GPtrArray *definitions = lists_get(clocks->by_name, name);
    const int next = definitions->len ? source_token_after(source, span.start) : NONE;
    const int token = token_at(source, next)->span.start == span.start ? next : NONE; /* none in a macro */
    gboolean is_own = token_in(source, token - 1, ". ->");

    if (!definitions->len || !is_code(source, span) ||
        (!is_own && token != NONE && !token_is(source, token + 1, "(") &&
         token_at(source, token + 1)->kind != TOKEN_NAME &&
         syntax_function(source, syntax_declaration(source, token)) != NONE))
        return;
    EACH (const Definition, definition, definitions)
        is_own |= definition->source == source && source_is_unit(source->path);
    EACH (Definition, definition, definitions) {
        if (definition->is_clean || g_hash_table_contains(seen, definition) ||
            (definition->is_class && token != NONE && !makes_unseeded_object(source, token)))
            continue;
        if (definition->source == source || (!is_own && is_visible(clocks, definition, source, name))) {
            g_hash_table_add(seen, definition);
            g_ptr_array_add(queue, definition);
        }
    }
}

const char *clocks_read_by(Clocks *clocks, Source *source, Range range)
{
    Definition start = {.source = source, .span = tokens_span(source, range.first, range.last)};
    g_autoptr(GPtrArray) queue = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    Match match;

    if (!clocks->by_name)
        find_definitions(clocks);
    g_ptr_array_add(queue, &start);
    EACH (const Definition, definition, queue) {
        const char *clock = clock_in(definition->source, definition->span);

        if (clock || !clocks->any)
            return clock;
        for (guint at = definition->span.start;
             pattern_find(PATTERN("\\b[A-Za-z_]\\w*"), definition->source->text, definition->span.end, at, &match);
             at = match_next(&match))
            follow_name(clocks, definition->source, match.groups[0], seen, queue);
    }
    EACH (Definition, definition, queue)
        definition->is_clean = TRUE;
    return NULL;
}
