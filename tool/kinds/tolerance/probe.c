/* A tolerance takes its value from a setting. Each use of its variable is a place of its own. */
#include "tool/kinds/tolerance/tolerance.h"
#include <float.h>
#include <math.h>

enum { ULPS = 4, HALF_BITS = 10, BFLOAT_BITS = 7 };

/* A decorator is evaluated at start-up, and serves its own test alone. */
static gboolean is_in_header(const Site *site)
{
    return site->test && site->test->body != NONE && site->anchor < site->test->close;
}

static int declaration_of(const Site *site)
{
    const int declaration = syntax_declaration(site->source, site->variable);

    return declaration == NONE ? site->variable : declaration;
}

/* Whether an expression begins a parameter's default, which each call evaluates. */
static gboolean is_default_argument(const Source *source, int first)
{
    return token_is(source, first - 1, "=") && token_is(source, token_at(source, first)->parent, "(") &&
           syntax_function(source, first) == NONE;
}

/* Whether its variable is a data member, which any code with an object can read. */
static gboolean is_member(const Site *site)
{
    return syntax_function(site->source, declaration_of(site)) == NONE &&
           flow_class_of(site->source, declaration_of(site)) != NONE;
}

static void add_own_reads(const Site *site, GArray *reads)
{
    Source *source = site->source;
    const gboolean local = syntax_function(source, declaration_of(site)) != NONE;
    g_autoptr(GArray) mentions = syntax_mentions(source, declaration_of(site));

    EACH_IN (const int, name, mentions)
        if (!syntax_is_definition(source, *name) && !token_is(source, token_at(source, *name)->parent, "[") &&
            !(local && *name < site->variable) &&
            !branches_exclusive(source, token_at(source, *name)->branch, site->branch))
            g_array_append_vals(reads, &(Occurrence){source, token_at(source, *name)->span, *name, NONE}, 1);
}

/* The Occurrences that read a tolerance's variable: in its own file, in macros, and in other files that can name it. */
static GArray *variable_reads(const ChangeBuilder *builder)
{
    const Site *site = builder->site;
    GArray *reads = g_array_new(FALSE, FALSE, sizeof(Occurrence));

    if (site->shape != SHAPE_VARIABLE)
        return reads;
    add_own_reads(site, reads);
    if (syntax_function(site->source, declaration_of(site)) != NONE || is_member(site))
        return reads;

    g_autofree char *name = token_text(site->source, site->variable);
    g_autoptr(GPtrArray) files = users_scope(builder->corpus, site->source, site->variable);
    g_autoptr(GArray) mentions = corpus_occurrences(builder->corpus, files, name);
    EACH_IN (const Occurrence, mention, mentions) {
        Source *source = mention->source;
        const int declaration = syntax_declaration(source, mention->token);

        if (mention->token == NONE ||
            (source != site->source && !token_in(source, mention->token - 1, ". ->") &&
             !syntax_is_definition(source, mention->token) &&
             (declaration == NONE || token_is(source, syntax_statement_first(source, declaration), "extern"))))
            g_array_append_val(reads, *mention);
    }
    return reads;
}

static const char *read_label(const ChangeBuilder *builder, guint index)
{
    return interned("%s.%u", builder->finding->id, index);
}

static gboolean stands_in_assertion(const ChangeBuilder *builder, const Source *source, int token)
{
    const int first = syntax_statement_first(source, token);

    return token_is(source, first + 1, "(") && token_at(source, first + 1)->match > token &&
           checks_of_word(builder->checks, source, token_at(source, first)->span) == CHECK_COUNTED;
}

/* A few steps of the type that is compared, at 1. A double is taken only where the value shows that it is one. */
static double floor_of(const Finding *finding)
{
    const Site *site = finding->site;
    const Span written = tokens_span(
        site->source, MAX(site->range.first - 4, syntax_statement_first(site->source, site->anchor)), site->range.last);
    Match match;

    if (site->integer)
        return 0;
    if (span_matches(site->source, written, PATTERN("(?i)\\b(?:(?<brain>bfloat16)|half|_{0,2}f(?:loat|p)16(?:_t)?)\\b"),
                     &match))
        return ldexp(ULPS, match_span(&match, "brain").end ? -BFLOAT_BITS : -HALF_BITS);
    return g_strcmp0(site->type, "double") == 0 ||
                   (finding->number < ULPS * FLT_EPSILON && g_str_equal(tolerance_number_type(finding), "double"))
               ? ULPS * DBL_EPSILON
               : ULPS * FLT_EPSILON;
}

static void add_reads(const ChangeBuilder *builder, const GArray *reads)
{
    Change *change = builder->change;

    EACH_IN (const Occurrence, read, reads) {
        Source *source = read->source;

        interned_append(change->tests.reach, read_label(builder, read_index));
        change_add_place(change, read_label(builder, read_index),
                         interned("its use at %s:%u", source->path, source_line(source, read->span.start)));
        if (read->token == NONE) {
            users_add_macro(builder, source, read->directive);
            continue;
        }
        if (syntax_function(source, read->token) == NONE && !is_default_argument(source, read->token))
            change_obstruct(change, OBLIGATION_COVERED,
                            "another constant is made from it, so no probe can tell which tests use it",
                            "try it by hand, and then `unskip edit` it");
        change->method.in_assertion |= stands_in_assertion(builder, source, read->token);
        condition_probes_add_branch(builder, source, read->token, "its use");
        users_add(builder, source, read->token, FALSE);
    }
}

/* Where no program lists its tests, those of the file are asked, or else the one case that the finding names. */
static void add_file_tests(const ChangeBuilder *builder)
{
    const Source *source = builder->site->source;

    if (!source->tests->len)
        interned_append(builder->change->tests.names, intern(builder->finding->name));
    for (guint i = 0; !builder->site->test && i < source->tests->len; i++)
        if (test_at(source, i)->suite == NONE && !site_test_is_disabled(source, test_at(source, i), builder->rules))
            interned_append(builder->change->tests.names, intern(test_at(source, i)->key));
}

static int by_value(gconstpointer a, gconstpointer b)
{
    const double first = literal_value(*(const char *const *)a);
    const double second = literal_value(*(const char *const *)b);

    return (first > second) - (first < second);
}

/* A bound goes back to what it was. One that was born loose goes no lower than the project's default for its check. */
static void find_values_to_return_to(const Finding *finding, Change *change)
{
    EACH (const char, value, finding->earlier_values)
        interned_append(change->method.returns_to, intern(value));
    g_ptr_array_sort(change->method.returns_to, by_value);
    if (change->method.returns_to->len || !finding->handed_default)
        return;
    if (literal_value(finding->handed_default) < finding->number)
        interned_append(change->method.returns_to, intern(finding->handed_default));
    else
        change->method.floor = finding->number;
}

static const char *clock_of_user(const ChangeBuilder *builder, const User *user)
{
    Source *source = corpus_source(builder->corpus, corpus_file(builder->corpus, user->lines.file));
    const guint start = g_array_index(source->lines, guint, user->lines.last - 1);
    const Test *test = outline_test_of(source, source_token_after(source, start));

    return test ? clocks_read_by(builder->clocks, source, (Range){test->macro, MAX(test->close, test->end)}) : NULL;
}

/* Input that follows the clock is much the same in all runs of a sweep, which so say nothing of other days. */
static void check_clocks(const ChangeBuilder *builder)
{
    const Site *site = builder->site;
    const int function = syntax_function(site->source, site->anchor);
    const int first = site->test ? site->test->macro : function;
    const char *clock = function == NONE ? NULL
                                         : clocks_read_by(builder->clocks, site->source,
                                                          (Range){first, token_at(site->source, function)->match});

    EACH_IN (const User, user, builder->change->tests.users)
        if (!clock)
            clock = clock_of_user(builder, user);
    if (clock)
        change_obstruct(
            builder->change, OBLIGATION_REPEATED,
            interned("its test reads the clock at %s, so the runs of one sweep say little of others", clock),
            "give the test a fixed seed and no clock, or choose the value by hand");
}

void tolerance_places(const ChangeBuilder *builder)
{
    const Site *site = builder->site;
    Change *change = builder->change;
    g_autoptr(GArray) reads = variable_reads(builder);
    const gboolean in_function = syntax_function(site->source, site->anchor) != NONE || is_in_header(site);

    change->method.integer = site->integer;
    change->method.floor = floor_of(builder->finding);
    if (!builder->finding->raised_from)
        find_values_to_return_to(builder->finding, change);
    change->method.in_assertion = stands_in_assertion(builder, site->source, site->anchor);
    condition_probes_add_statements(builder);
    add_file_tests(builder);
    if (site->shape != SHAPE_VARIABLE && !in_function && !is_default_argument(site->source, site->range.first))
        change_obstruct(change, OBLIGATION_COVERED,
                        "it is evaluated at start-up, so no probe can tell which tests use it",
                        "try it by hand, and then `unskip edit` it");
    if (site->shape != SHAPE_VARIABLE || is_member(site)) {
        interned_append(change->tests.reach, builder->finding->id);
        users_add(builder, site->source, site->anchor, FALSE);
    } else if (!reads->len) {
        change_obstruct(change, OBLIGATION_COVERED, "its variable is not used, so it was not reached by any test",
                        "delete the variable");
    } else if (in_function) {
        change_add_place(change, builder->finding->id, "the statement that gives the value");
    }
    add_reads(builder, reads);
    check_clocks(builder);
    if (builder->finding->raised_from)
        tolerance_find_return(builder);
    else
        tolerance_find_defaults(builder, reads);
}

/* Whether every read of the variable gets this value: it is given once, or given last and under no condition. */
static gboolean is_final_value(const Site *site)
{
    Source *source = site->source;
    const int declaration = declaration_of(site);
    g_autoptr(GArray) mentions = syntax_mentions(source, declaration);

    EACH_IN (const int, name, mentions)
        if (*name > site->variable &&
            (syntax_is_definition(source, *name) || token_in(source, *name + 1, "+= -= *= /=") ||
             token_is(source, *name + 3, "=")) &&
            !branches_exclusive(source, token_at(source, *name)->branch, site->branch))
            return FALSE;
    return syntax_is_declaration(source, site->variable) ||
           (token_in(source, site->variable - 1, "; { }") &&
            token_at(source, site->variable)->parent == token_at(source, declaration)->parent);
}

/* An assertion within its lifetime says something only if the tolerance is an argument of the call. */
static const char *given(const char *label, gboolean is_argument)
{
    return is_argument ? interned(PROBE "Given(\"%s\", \"%s" LABEL_DONE "\")", label, label)
                       : interned(PROBE "Given(\"%s\", nullptr)", label);
}

/* A macro's body has no tokens, so there its bytes have to tell. */
static gboolean is_whole_argument(const Occurrence *read)
{
    const Pattern *before = PATTERN("(?:,|\\w\\()[\\s\\\\]*\\z");
    const Pattern *after = PATTERN("\\A[\\s\\\\]*[,)]");
    Source *source = read->source;

    if (read->token != NONE)
        return flow_call_of(source, (Range){syntax_qualified_start(source, read->token), read->token}) != NONE;

    const Span directive = directive_at(source, read->directive)->span;
    return span_matches(source, (Span){directive.start, read->span.start}, before, NULL) &&
           span_matches(source, (Span){read->span.end, directive.end}, after, NULL);
}

static void probe_reads(const ChangeBuilder *builder)
{
    g_autoptr(GArray) reads = variable_reads(builder);
    const gboolean final = reads->len && is_final_value(builder->site);

    EACH_IN (const Occurrence, read, reads) {
        Source *source = read->source;
        const Range name = {syntax_qualified_start(source, read->token), read->token};
        const char *label = read_label(builder, read_index);
        Probe *probe = probes_take(builder->probes, builder->change, source, label);

        probe_insert(probe, LAYER_USE,
                     read->token == NONE ? read->span.start : token_at(source, name.first)->span.start,
                     "(static_cast<void>(%s), ", given(label, final && is_whole_argument(read)));
        probe_insert(probe, LAYER_END_OF_USE, read->span.end, ")");
    }
}

void tolerance_probe(const ChangeBuilder *builder)
{
    const Site *site = builder->site;
    const Source *source = site->source;
    const Finding *finding = builder->finding;
    const char *type = tolerance_number_type(finding);
    const char *empty = builder->change->method.defaults.empty_label;
    const gboolean is_argument =
        flow_call_of(source, site->range) != NONE || is_default_argument(source, site->range.first);
    g_autofree char *constructor = empty ? tolerance_constructor(site) : NULL;
    const char *asks_default =
        empty ? interned(".with_empty<%s, decltype(%s(%s))>(\"%s\")", type, constructor, finding->value, empty) : "";
    const int first = syntax_statement_first(source, site->anchor);
    Probe *probe = builder_probe(builder, finding->id);

    probe_replace(probe, site->span,
                  interned("(%s%s.value<%s>(\"%s\", %s))",
                           is_in_header(site) ? PROBE "Given(nullptr, nullptr)"
                                              : given(finding->id, site->shape == SHAPE_VALUE && is_argument),
                           asks_default, type, finding->id, finding->value));
    if (is_in_header(site))
        probe_insert(probe, LAYER_MARK, token_at(source, site->test->body)->span.end,
                     " const " PROBE "Given unskip_given%d(\"%s\", \"%s" LABEL_DONE "\");", site->anchor, finding->id,
                     finding->id);
    else
        builder_drop_constexpr(builder, site->anchor);
    /* A static local is evaluated for the first test only, and serves all that come by. */
    if (syntax_function(source, site->anchor) != NONE && token_in(source, first, "static constexpr thread_local"))
        probe_insert(probe, LAYER_STATEMENT, token_at(source, first)->span.start, PROBE "note(\"%s\"); ", finding->id);
    probe_reads(builder);
}
