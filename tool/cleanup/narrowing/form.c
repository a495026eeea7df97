#include "tool/cleanup/narrowing/form.h"

#include "tool/kinds/disabled/disabled.h"
#include "tool/kinds/tolerance/tolerance.h"
#include "tool/syntax/conditions.h"
#include <string.h>

enum { MOST_LINES_TWICE = 8 };

static Form no_form(const char *obstacle)
{
    return (Form){.kind = FORM_NONE, .obstacle = obstacle};
}

static const char *text_of(const Source *source, guint start, guint end)
{
    return interned("%.*s", (int)(end - start), source->text + start);
}

/* Whether what leaves the site's branch goes to one place only. That is `*twin`, or NULL for no branch at all. */
static gboolean has_one_way_out(const Site *site, const Branch **twin)
{
    const Source *source = site->source;
    const Branch *own = branch_at(source, site->branch);
    const Branch *head = branch_at(source, own->head);

    if (!condition_of_branch(source, site->branch)) {
        *twin = head;
        return head->next == site->branch;
    }
    *twin = own->next == NONE ? NULL : branch_at(source, own->next);
    return !*twin || !condition_of_branch(source, own->next);
}

static guint directives_in(const Branch *branch)
{
    return (guint)(branch->close - branch->open - 1);
}

/* Whether the site's branch holds these tokens and nothing else, and has one way out. */
static gboolean fills_branch(const Site *site, Range range, const Branch **twin)
{
    const Branch *own = site->branch == NONE ? NULL : branch_at(site->source, site->branch);

    return own && own->first == range.first && own->end == range.last + 1 && !directives_in(own) &&
           has_one_way_out(site, twin) && (!*twin || !directives_in(*twin));
}

static const char *packed(const char *text)
{
    g_autoptr(GString) rest = g_string_new(NULL);

    for (; *text; text++)
        if (!g_ascii_isspace(*text))
            g_string_append_c(rest, *text);
    return intern(rest->str);
}

/* The tokens from `first` to before `end`, without white space. */
static const char *packed_tokens(const Source *source, int first, int end)
{
    g_autofree char *text = first < end ? tokens_text(source, first, end - 1) : g_strdup("");

    return packed(text);
}

static gboolean holds_other_finding(const Finding *finding, const GPtrArray *findings, Span span)
{
    EACH (const Finding, other, findings)
        if (other != finding && other->site->source == finding->site->source && other->site->span.start >= span.start &&
            other->site->span.start < span.end)
            return TRUE;
    return FALSE;
}

/* Disabled tests. */

static const char *without_prefixes(const Finding *finding, Span region)
{
    const Source *source = finding->site->source;
    const Test *test = finding->site->test;
    const int words[] = {test->macro, MIN(test->suite, test->name), MAX(test->suite, test->name)};
    g_autoptr(GString) text = g_string_new(text_of(source, region.start, region.end));

    for (gsize i = G_N_ELEMENTS(words); i-- > 0;) {
        const Span word = token_at(source, words[i])->span;

        if (words[i] != NONE && (words[i] == finding->site->anchor || !test->macros->instance))
            g_string_erase(text, word.start - region.start,
                           disabled_prefix_length(source, word, finding->rule->prefix));
    }
    return intern(text->str);
}

static gboolean can_take_maybe(const Site *site)
{
    Source *source = site->source;
    g_autoptr(GList) macros = g_hash_table_get_keys(source->aliases);
    g_autofree char *name = token_text(source, site->anchor);
    const char *macro = interned(GTEST_MAYBE "%s", strchr(name, '_') ? strchr(name, '_') + 1 : name);
    gboolean used = FALSE;

    for (const GList *link = macros; link; link = link->next)
        used |= g_str_has_prefix(link->data, GTEST_MAYBE);
    return used && !g_hash_table_contains(source->aliases, macro) && syntax_find_name(source, macro) == NONE &&
           syntax_same_before(source, site->anchor) == NONE && syntax_same_after(source, site->anchor) == NONE &&
           site->branch == token_at(source, site->test->end)->branch && source_starts_line(source, site->extent.start);
}

/* Whether the other branch repeats all of the finding's, be that a header or whole tests, less the prefix. */
static gboolean has_enabled_copy(const Finding *finding, const GPtrArray *findings)
{
    const Site *site = finding->site;
    const Source *source = site->source;
    const Branch *own = site->branch == NONE ? NULL : branch_at(source, site->branch);
    const Branch *twin = NULL;

    if (!own || !fills_branch(site, (Range){own->first, own->end - 1}, &twin) || !twin ||
        holds_other_finding(finding, findings, tokens_span(source, own->first, own->end - 1)))
        return FALSE;

    g_autoptr(GString) enabled = g_string_new(packed_tokens(source, own->first, own->end));
    g_string_replace(enabled, finding->rule->prefix, "", 0);
    return intern(enabled->str) == packed_tokens(source, twin->first, twin->end);
}

static Form test_form(const Finding *finding, const GPtrArray *findings)
{
    const Site *site = finding->site;
    Source *source = site->source;
    const Test *test = site->test;
    const gboolean by_suite = token_has_prefix(source, test->suite, finding->rule->prefix);
    const gboolean closer_follows =
        token_in(source, test->close + 1, "{ ;") && token_at(source, test->close + 1)->branch == site->branch;
    const Range whole = {test->macro, test->close + closer_follows};
    const gboolean on_its_line = source_line(source, token_at(source, whole.last)->span.start) ==
                                 source_line(source, token_at(source, test->close)->span.start);
    const Span region = tokens_span(source, test->macro, on_its_line ? whole.last : test->close);

    if (site->shape == SHAPE_TEST && test->suite != NONE && by_suite && gtest_suite_is_class(source, test))
        return no_form("the name of its suite is also that of a class");
    if (site->shape == SHAPE_TEST && test->suite != NONE &&
        (gtest_is_registered_by_name(source, test) || gtest_is_befriended(source, test->name)))
        return no_form("its name stands in more than one place");
    if (source_has_directive(source, region))
        return no_form("its header is split by a preprocessor directive");
    if (has_enabled_copy(finding, findings))
        return (Form){.kind = FORM_GUARD, .region = region};
    if (site->shape == SHAPE_TEST && site->anchor == test->name && !by_suite && can_take_maybe(site))
        return (Form){.kind = FORM_MAYBE, .region = region};
    return (Form){.kind = FORM_TWIN, .region = region, .plain = without_prefixes(finding, region)};
}

static Form alias_form(const Finding *finding)
{
    const Site *site = finding->site;
    const Source *source = site->source;
    const guint name = site->span.start + disabled_prefix_length(source, site->span, finding->rule->prefix);
    const char *plain =
        interned("%s%s", text_of(source, site->extent.start, site->span.start), text_of(source, name, site->span.end));
    const Branch *own = site->branch == NONE ? NULL : branch_at(source, site->branch);
    const Branch *twin = NULL;

    if (own && own->first == own->end && directives_in(own) == 1 && has_one_way_out(site, &twin) && twin &&
        twin->first == twin->end && directives_in(twin) == 1) {
        const Span other = directive_at(source, twin->open + 1)->span;

        if (packed(text_of(source, other.start, other.end)) == packed(plain))
            return (Form){.kind = FORM_GUARD, .region = site->extent};
    }
    return (Form){.kind = FORM_TWIN, .region = site->extent, .plain = plain};
}

/* Skips and entries. */

static Form wrapped(const Site *site, Range range)
{
    const Span region = tokens_span(site->source, range.first, range.last);
    const Branch *twin = NULL;

    if (source_has_directive(site->source, region))
        return no_form("it is split by a preprocessor directive");
    return (Form){.kind =
                      fills_branch(site, range, &twin) && (!twin || twin->first == twin->end) ? FORM_GUARD : FORM_WRAP,
                  .region = region};
}

/* An `if` without braces goes under the condition too. */
static Form insert_form(const Site *site)
{
    const Source *source = site->source;
    const Range statement = {syntax_statement_first(source, site->range.first), site->range.last};

    if (statement.first != site->range.first &&
        (!token_is(source, statement.first, "if") ||
         token_at(source, statement.first + 1)->match + 1 != site->range.first ||
         token_is(source, statement.last + 1, "else")))
        return no_form("the insertion is part of a larger statement");
    return wrapped(site, statement);
}

static Form element_form(const Site *site)
{
    const Source *source = site->source;

    if ((token_is(source, site->variable + 1, "[") && !token_is(source, site->variable + 2, "]")) ||
        token_at(source, site->variable - 2)->kind == TOKEN_NUMBER)
        return no_form("its array has a fixed size");
    if (token_is(source, site->variable + 1, "[") && token_is(source, site->range.first - 1, "{") &&
        token_is(source, site->range.last + 1 + token_is(source, site->range.last + 1, ","), "}"))
        return no_form("it is the only element of an array, and C++ has no empty ones");
    return wrapped(site, (Range){site->range.first, site->range.last + token_is(source, site->range.last + 1, ",")});
}

/* Tolerances. */

static gboolean is_default(const Finding *finding, const char *text)
{
    g_autofree char *spelled = tolerance_default_text(finding);

    return text == packed(spelled) || literal_value(text) == rule_default(finding->rule);
}

/* How the twin gives the default, if it differs from the site's branch in nothing else; or FALLBACK_GUESSED. */
static Fallback fallback_of_twin(const Finding *finding, const Branch *twin)
{
    const Site *site = finding->site;
    const Source *source = site->source;
    const Branch *own = branch_at(source, site->branch);
    const char *before = packed_tokens(source, own->first, site->range.first);
    const char *after = packed_tokens(source, site->range.last + 1, own->end);
    const char *other = packed_tokens(source, twin->first, twin->end);
    const gboolean left_out =
        token_in(source, site->range.first - 1, ", =") &&
        other == interned("%s%s", packed_tokens(source, own->first, site->range.first - 1), after);

    if (left_out && site->shape == SHAPE_VALUE)
        return tolerance_last_argument_of(source, site->range) != NONE ? FALLBACK_OMITTED : FALLBACK_GUESSED;
    if (left_out)
        return finding->rule->matcher == MATCHER_CONSTRUCTOR ? FALLBACK_WRITTEN : FALLBACK_GUESSED;
    if (strlen(other) < strlen(before) + strlen(after) || !g_str_has_prefix(other, before) ||
        !g_str_has_suffix(other, after))
        return FALLBACK_GUESSED;
    return is_default(finding,
                      interned("%.*s", (int)(strlen(other) - strlen(before) - strlen(after)), other + strlen(before)))
               ? FALLBACK_WRITTEN
               : FALLBACK_GUESSED;
}

/* Whether it is the one assignment to a variable that is declared with the default. */
static gboolean overrides_default(const Finding *finding)
{
    const Site *site = finding->site;
    Source *source = site->source;
    const int declaration = site->shape == SHAPE_VARIABLE ? syntax_declaration(source, site->variable) : NONE;

    if (declaration == NONE || declaration == site->variable || syntax_is_declaration(source, site->variable))
        return FALSE;

    g_autoptr(GArray) mentions = syntax_mentions(source, declaration);
    EACH_IN (const int, name, mentions)
        if (*name != site->variable && syntax_is_definition(source, *name))
            return FALSE;
    if (token_is(source, declaration + 1, ";"))
        return finding->rule->matcher == MATCHER_CONSTRUCTOR;
    return token_is(source, declaration + 1, "=") &&
           is_default(finding, packed_tokens(source, declaration + 2, syntax_statement_last(source, declaration)));
}

static Fallback fallback_of_own_guard(const Finding *finding, const GPtrArray *findings, Range statement)
{
    const Site *site = finding->site;
    const Branch *own = site->branch == NONE ? NULL : branch_at(site->source, site->branch);
    const Branch *twin = NULL;

    if (!own || own->first < statement.first - 1 || own->end > statement.last + 1 ||
        !fills_branch(site, (Range){own->first, own->end - 1}, &twin) ||
        holds_other_finding(finding, findings, tokens_span(site->source, own->first, own->end - 1)))
        return FALLBACK_GUESSED;
    if (twin)
        return fallback_of_twin(finding, twin);
    return overrides_default(finding) ? FALLBACK_WRITTEN : FALLBACK_GUESSED;
}

/* The source from `start` to `end`, less the comments that are tied to the site. */
static const char *without_own_comments(const Site *site, guint start, guint end)
{
    const Source *source = site->source;
    const Comment within = comment_within(source, (Span){start, end}, BOND_WHOLE);
    g_autoptr(GString) text = g_string_new(text_of(source, start, end));

    for (int i = within.first + within.count - 1; i >= within.first; i--) {
        Span span = comment_at(source, i);
        gboolean tied = FALSE;

        EACH_IN (const Comment, comment, site->comments)
            tied |= i >= comment->first && i < comment->first + comment->count;
        if (source_starts_line(source, span.start) && source_ends_line(source, span.end))
            span = (Span){source_line_start(source, span.start), source_next_line(source, span.end)};
        if (tied && span.start >= start && span.end <= end)
            g_string_erase(text, span.start - start, span.end - span.start);
    }
    return intern(text->str);
}

static const char *with_default(const Finding *finding, Span region, gboolean omitted)
{
    const Site *site = finding->site;
    const Source *source = site->source;
    g_autofree char *spelled = omitted ? g_strdup("") : tolerance_default_text(finding);
    const Token *previous = token_at(source, site->range.first - 1);
    const Span cut =
        !omitted ? site->extent
                 : (Span){token_is(source, site->range.first - 1, ",") ? previous->span.start : previous->span.end,
                          token_at(source, site->range.last + 1)->span.start};

    return interned("%s%s%s", without_own_comments(site, region.start, cut.start),
                    omitted || *spelled || token_is(source, site->range.last + 1, ";") ? spelled : "{}",
                    without_own_comments(site, cut.end, region.end));
}

static Span lines_around(const Source *source, Range range)
{
    const guint first = source_line(source, token_at(source, range.first)->span.start);
    const guint last = source_line(source, token_at(source, range.last)->span.start);

    while (range.first > 0 && source_line(source, token_at(source, range.first - 1)->span.start) == first)
        range.first--;
    while ((guint)range.last + 1 < source->tokens->len &&
           source_line(source, token_at(source, range.last + 1)->span.start) == last)
        range.last++;

    const Span span = tokens_span(source, range.first, range.last);
    const Comment label = comment_within(source, (Span){source_line_start(source, span.start), span.start}, BOND_WHOLE);
    return (Span){label.count ? comment_at(source, label.first).start : span.start, span.end};
}

/* A short statement is written twice. Of a long one, or of a table, only the tolerance's own lines are. */
static Form tolerance_form(const Finding *finding, const GPtrArray *findings, Fallback fallback)
{
    const Site *site = finding->site;
    const Source *source = site->source;
    const Range statement = {syntax_statement_first(source, site->range.first),
                             syntax_statement_last(source, site->range.first)};
    const Span whole = tokens_span(source, statement.first, statement.last);
    const Span lines = lines_around(source, site->range);

    if (!finding->rule->default_value)
        return no_form("it has no default that the other targets could get");

    const Fallback own = fallback_of_own_guard(finding, findings, statement);
    if (own != FALLBACK_GUESSED)
        return (Form){.kind = FORM_GUARD, .region = lines, .fallback = own};
    if (token_is(source, statement.last, ";") && !source_has_directive(source, whole) &&
        source_line(source, whole.end) - source_line(source, whole.start) < MOST_LINES_TWICE &&
        !holds_other_finding(finding, findings, whole)) {
        const gboolean omissible =
            site->shape == SHAPE_VALUE && tolerance_last_argument_of(source, site->range) != NONE;

        return (Form){.kind = FORM_TWIN,
                      .region = whole,
                      .plain = with_default(finding, whole, omissible && fallback != FALLBACK_WRITTEN),
                      .fallback = omissible ? FALLBACK_GUESSED : FALLBACK_WRITTEN};
    }
    if (holds_other_finding(finding, findings, lines) || source_has_directive(source, lines) ||
        (site->test && token_at(source, site->test->macro)->span.start >= lines.start))
        return no_form("it shares its line with another workaround or with its test's header");
    return (Form){
        .kind = FORM_TWIN, .region = lines, .plain = with_default(finding, lines, FALSE), .fallback = FALLBACK_WRITTEN};
}

Form form_of(const Finding *finding, const GPtrArray *findings, Fallback fallback)
{
    const Site *site = finding->site;

    switch (site->shape) {
    case SHAPE_TEST:
    case SHAPE_INSTANTIATION:
        return test_form(finding, findings);
    case SHAPE_ALIAS:
        return alias_form(finding);
    case SHAPE_VALUE:
    case SHAPE_VARIABLE:
        return tolerance_form(finding, findings, fallback);
    case SHAPE_INSERT:
        return insert_form(site);
    case SHAPE_ELEMENT:
        return element_form(site);
    case SHAPE_SKIP:
        return wrapped(site, site->range);
    case SHAPE_COMPILED_OUT:
        return (Form){.kind = FORM_GUARD, .region = site->extent};
    default:
        return no_form("unskip knows no way to put a workaround of this shape under a condition");
    }
}

gboolean form_is_skippable(const Finding *finding)
{
    const Site *site = finding->site;
    Source *source = site->source;
    const Test *test = site->test;

    if (finding->noted)
        return FALSE; /* its note would be left behind */
    if (site->shape == SHAPE_SKIP)
        return !source_has_directive(source, site->extent);
    if ((site->shape != SHAPE_TEST && site->shape != SHAPE_ALIAS) || test->body == NONE || test->suite == NONE)
        return FALSE;
    return site->shape == SHAPE_TEST ||
           (token_has_prefix(source, test->name, GTEST_MAYBE) && syntax_same_after(source, test->name) == NONE);
}
