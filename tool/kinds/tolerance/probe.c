/* A tolerance takes its value from a setting. Each use of its variable is a place of its own. */
#include "tool/kinds/study.h"
#include "tool/kinds/tolerance/tolerance.h"
#include <float.h>
#include <math.h>

enum { ULPS = 4, HALF_BITS = 10, BFLOAT_BITS = 7 };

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
static GArray *variable_reads(const Study *study)
{
    const Site *site = study->site;
    GArray *reads = g_array_new(FALSE, FALSE, sizeof(Occurrence));

    if (site->shape != SHAPE_VARIABLE)
        return reads;
    add_own_reads(site, reads);
    if (syntax_function(site->source, declaration_of(site)) != NONE || is_member(site))
        return reads;

    g_autofree char *name = token_text(site->source, site->variable);
    g_autoptr(GPtrArray) files = users_scope(study->corpus, site->source, site->variable);
    g_autoptr(GArray) mentions = corpus_occurrences(study->corpus, files, name);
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

static const char *read_label(const Study *study, guint index)
{
    return interned("%s.%u", study->finding->id, index);
}

static gboolean stands_in_assertion(const Study *study, const Source *source, int token)
{
    const int first = syntax_statement_first(source, token);

    return token_is(source, first + 1, "(") && token_at(source, first + 1)->match > token &&
           checks_of_word(study->checks, source, token_at(source, first)->span) == CHECK_COUNTED;
}

/* A few steps of the type that is compared, at 1. A double is taken only where the value shows that it is one. */
static double floor_of(const Finding *finding)
{
    static Pattern *slot;
    const Site *site = finding->site;
    const Span written = tokens_span(
        site->source, MAX(site->range.first - 4, syntax_statement_first(site->source, site->anchor)), site->range.last);
    Match match;

    if (site->integer)
        return 0;
    if (span_matches(site->source, written,
                     pattern_constant(&slot, "(?i)\\b(?:(?<brain>bfloat16)|half|_{0,2}f(?:loat|p)16(?:_t)?)\\b"),
                     &match))
        return ldexp(ULPS, match_span(&match, "brain").end ? -BFLOAT_BITS : -HALF_BITS);
    return g_strcmp0(site->type, "double") == 0 ||
                   (finding->number < ULPS * FLT_EPSILON && g_str_equal(tolerance_number_type(finding), "double"))
               ? ULPS * DBL_EPSILON
               : ULPS * FLT_EPSILON;
}

static void add_reads(const Study *study, const GArray *reads)
{
    Candidate *candidate = study->candidate;

    EACH_IN (const Occurrence, read, reads) {
        Source *source = read->source;

        interned_append(candidate->reach, read_label(study, read_index));
        candidate_add_place(candidate, read_label(study, read_index),
                            interned("its use at %s:%u", source->path, source_line(source, read->span.start)));
        if (read->token == NONE) {
            users_add_macro(study, source, read->directive);
            continue;
        }
        if (syntax_function(source, read->token) == NONE && !is_default_argument(source, read->token))
            candidate_obstruct(candidate, OBLIGATION_COVERED,
                               "another constant is made from it, so no probe can tell which tests use it",
                               "try it by hand, and then `unskip edit` it");
        candidate->in_assertion |= stands_in_assertion(study, source, read->token);
        guards_add_branch(study, source, read->token, "its use");
        users_add(study, source, read->token, FALSE);
    }
}

/* Where no program lists its tests, those of the file are asked, or else the one case that the finding names. */
static void add_file_tests(const Study *study)
{
    const Source *source = study->site->source;

    if (!source->tests->len)
        interned_append(study->candidate->names, intern(study->finding->name));
    for (guint i = 0; !study->site->test && i < source->tests->len; i++)
        if (test_at(source, i)->suite == NONE && !site_test_is_disabled(source, test_at(source, i), study->rules))
            interned_append(study->candidate->names, intern(test_at(source, i)->key));
}

static int by_value(gconstpointer a, gconstpointer b)
{
    const double first = literal_value(*(const char *const *)a);
    const double second = literal_value(*(const char *const *)b);

    return (first > second) - (first < second);
}

/* A bound goes back to what it was. One that was born loose goes no lower than the project's default for its check. */
static void find_values_to_return_to(const Finding *finding, Candidate *candidate)
{
    EACH (const char, value, finding->earlier_values)
        interned_append(candidate->returns_to, intern(value));
    g_ptr_array_sort(candidate->returns_to, by_value);
    if (candidate->returns_to->len || !finding->handed_default)
        return;
    if (literal_value(finding->handed_default) < finding->number)
        interned_append(candidate->returns_to, intern(finding->handed_default));
    else
        candidate->floor = finding->number;
}

void tolerance_places(const Study *study)
{
    const Site *site = study->site;
    Candidate *candidate = study->candidate;
    g_autoptr(GArray) reads = variable_reads(study);
    const gboolean in_function = syntax_function(site->source, site->anchor) != NONE;

    candidate->integer = site->integer;
    candidate->floor = floor_of(study->finding);
    find_values_to_return_to(study->finding, candidate);
    candidate->in_assertion = stands_in_assertion(study, site->source, site->anchor);
    guards_add_statements(study);
    add_file_tests(study);
    if (site->shape != SHAPE_VARIABLE && !in_function && !is_default_argument(site->source, site->range.first))
        candidate_obstruct(candidate, OBLIGATION_COVERED,
                           "it is evaluated at start-up, so no probe can tell which tests use it",
                           "try it by hand, and then `unskip edit` it");
    if (site->shape != SHAPE_VARIABLE || is_member(site)) {
        interned_append(candidate->reach, study->finding->id);
        users_add(study, site->source, site->anchor, FALSE);
    } else if (!reads->len) {
        candidate_obstruct(candidate, OBLIGATION_COVERED, "its variable is not used, so it was not reached by any test",
                           "delete the variable");
    } else if (in_function) {
        candidate_add_place(candidate, study->finding->id, "the statement that gives the value");
    }
    add_reads(study, reads);
    tolerance_find_defaults(study, reads);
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
    static Pattern *before;
    static Pattern *after;
    Source *source = read->source;

    if (read->token != NONE)
        return flow_call_of(source, (Range){syntax_qualified_start(source, read->token), read->token}) != NONE;

    const Span directive = directive_at(source, read->directive)->span;
    return span_matches(source, (Span){directive.start, read->span.start},
                        pattern_constant(&before, "(?:,|\\w\\()[\\s\\\\]*\\z"), NULL) &&
           span_matches(source, (Span){read->span.end, directive.end}, pattern_constant(&after, "\\A[\\s\\\\]*[,)]"),
                        NULL);
}

static void probe_reads(const Study *study)
{
    g_autoptr(GArray) reads = variable_reads(study);
    const gboolean final = reads->len && is_final_value(study->site);

    EACH_IN (const Occurrence, read, reads) {
        Source *source = read->source;
        const Range name = {syntax_qualified_start(source, read->token), read->token};
        const char *label = read_label(study, read_index);
        Probe *probe = probes_take(study->probes, study->candidate, source, label);

        probe_insert(probe, LAYER_USE,
                     read->token == NONE ? read->span.start : token_at(source, name.first)->span.start,
                     "(static_cast<void>(%s), ", given(label, final && is_whole_argument(read)));
        probe_insert(probe, LAYER_END_OF_USE, read->span.end, ")");
    }
}

void tolerance_probe(const Study *study)
{
    const Site *site = study->site;
    const Source *source = site->source;
    const Finding *finding = study->finding;
    const char *type = tolerance_number_type(finding);
    const char *empty = study->candidate->defaults.empty_label;
    const gboolean is_argument =
        flow_call_of(source, site->range) != NONE || is_default_argument(source, site->range.first);
    g_autofree char *constructor = empty ? tolerance_constructor(site) : NULL;
    const char *asks_default =
        empty ? interned(".with_empty<%s, decltype(%s(%s))>(\"%s\")", type, constructor, finding->value, empty) : "";
    const int first = syntax_statement_first(source, site->anchor);
    Probe *probe = study_probe(study, finding->id);

    probe_replace(probe, site->span,
                  interned("(%s%s.value<%s>(\"%s\", %s))",
                           given(finding->id, site->shape == SHAPE_VALUE && is_argument), asks_default, type,
                           finding->id, finding->value));
    study_drop_constexpr(study, site->anchor);
    /* A static local is evaluated for the first test only, and serves all that come by. */
    if (syntax_function(source, site->anchor) != NONE && token_in(source, first, "static constexpr thread_local"))
        probe_insert(probe, LAYER_STATEMENT, token_at(source, first)->span.start, PROBE "note(\"%s\"); ", finding->id);
    probe_reads(study);
}
