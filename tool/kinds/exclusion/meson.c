#include "tool/kinds/exclusion/meson.h"

#include "tool/kinds/exclusion/names.h"
#include <string.h>

#define STRING "(?:'{3}(?s:.*?)'{3}|'(?:[^'\\\\\\n]++|\\\\.)*+')"

gboolean meson_is_named(const char *path)
{
    return g_str_has_suffix(path, "meson.build");
}

/* In `'sum_' + name` the variable stands for any text, as one of CMake's does. */
static char *name_of(const char *argument)
{

    GString *name = g_string_new(NULL);
    Match match;

    for (guint at = 0;
         pattern_find(PATTERN("'(?<text>[^'@]*)'(?!\\.)|[^\\s+]+"), argument, strlen(argument), at, &match);
         at = match_next(&match)) {
        g_autofree char *text = match_text(&match, "text");

        g_string_append(name, text ? text : "${name}");
    }
    return g_string_free(name, FALSE);
}

/* Meson lists tests by name alone, so under a condition the name has to be this call's and no other's. */
static gboolean may_be_another(const Source *source, Span call, const char *name)
{
    g_autofree char *escaped = pattern_escape(name);
    g_autoptr(Pattern) twin = pattern_new(interned("\\btest\\s*\\(\\s*'%s'", escaped), NULL);

    return source_line_start(source, call.start) < call.start &&
           (strstr(name, "${") || pattern_find(twin, source->text, call.start, 0, NULL) ||
            pattern_find(twin, source->text, source->length, call.end, NULL));
}

static void add_keyword(Matching *matching, const Rule *rule, const Match *call, Span keyword)
{
    const Source *source = matching->source;
    const Span whole = call->groups[0];
    g_autofree char *argument = match_text(call, "name");
    Finding *finding = site_add(matching, rule, SHAPE_EXCLUSION, keyword, (Range){NONE, NONE});

    if (!finding)
        return;
    finding->site->list = whole;
    finding->name = name_of(argument ? argument : "");
    names_set_launch(finding);
    if (!finding->obstacle && may_be_another(source, whole, finding->name))
        finding->obstacle =
            g_strdup("another call may declare a test of this name, and Meson does not tell which is in force");
    site_add_comment(finding->site, own_comment_over(matching, keyword.start, BOND_NEARBY));
    site_add_comment(finding->site, comment_above(source, whole.start, BOND_NEARBY));
    site_add_comment(finding->site,
                     comment_within(source, (Span){whole.start, source_line_end(source, whole.end)}, BOND_NEARBY));
    if (rule->needs_fault && !own_comments_state_fault(matching->rules, finding))
        site_withdraw(matching);
}

void meson_match(Matching *matching, const Rule *rule)
{
    const Pattern *test =
        PATTERN("(?m)^[ \\t]*\\Ktest\\s*(\\((?:\\s*+(?<name>(?:" STRING "|[^,()'#])++)(?=,))?(?:" STRING
                "|#.*|[^()'#]++|(?<inner>\\((?:" STRING "|#.*|[^()'#]++|(?&inner))*+\\)))*+\\))");
    const Source *source = matching->source;
    Match call;
    Match keyword;

    for (guint at = 0; pattern_find(test, source->text, source->length, at, &call); at = match_next(&call))
        for (guint from = call.groups[0].start; pattern_find(PATTERN("\\b(\\w+)\\s*:\\s*true\\b(?=\\s*[,)#])"),
                                                             source->text, call.groups[0].end, from, &keyword);
             from = match_next(&keyword))
            if (span_matches(source, keyword.groups[1], rule->name, NULL) &&
                !source_has_comment(source, keyword.groups[0]))
                add_keyword(matching, rule, &call, keyword.groups[0]);
}

void meson_drop_keyword(Rewrite *rewrite, Span keyword)
{
    const Source *source = rewrite->source;
    guint before = keyword.start;
    Match comma;

    while (g_ascii_isspace(source->text[before - 1]))
        before--;
    if (pattern_find(PATTERN("\\G\\s*,"), source->text, source->length, keyword.end, &comma))
        edits_delete(rewrite->edits, (Span){keyword.start, comma.groups[0].end});
    else if (source->text[before - 1] == ',' && !source_has_comment(source, (Span){before - 1, keyword.start}) &&
             !source_has_comment(source, (Span){keyword.end, source_line_end(source, keyword.end)}))
        edits_replace(rewrite->edits, (Span){before - 1, keyword.end}, "%s", "");
    else
        edits_delete(rewrite->edits, keyword);
}
