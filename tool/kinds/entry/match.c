/* Finds the entries of lists, with their reasons and providers. */
#include "tool/kinds/entry/entry.h"
#include <string.h>

/* The string that an entry starts with, as in "name", {"name", ...} or WIDE("name"); NONE if it has none. */
static int entry_name(const Source *source, Range entry)
{
    for (int i = entry.first; i <= entry.last; i++) {
        if (token_at(source, i)->kind == TOKEN_STRING)
            return token_in(source, i + 1, ", ) }") ? i : NONE;
        if (!token_in(source, i, "{ (") && !(token_at(source, i)->kind == TOKEN_NAME && token_in(source, i + 1, "( {")))
            return NONE;
    }
    return NONE;
}

/* The text between a literal's quotes. */
static char *string_content(const Source *source, Span span)
{
    g_autofree char *literal = span_text(source, span);
    const char *open = strchr(literal, '"');
    char *close = strrchr(literal, '"');

    if (!open || close == open)
        return g_steal_pointer(&literal);
    *close = '\0';
    return g_strdup(open + 1);
}

/* The strings that follow the name at its own level are the reason; a nested list holds versions. */
static char *entry_reason(const Source *source, int name, int last)
{
    GString *reason = g_string_new(NULL);

    for (int i = name + 1; i <= last; i = MAX(i, token_at(source, i)->match) + 1) {
        g_autofree char *part =
            token_at(source, i)->kind == TOKEN_STRING ? string_content(source, token_at(source, i)->span) : NULL;

        g_string_append(reason, part ? part : "");
    }
    return g_string_free(reason, !reason->len);
}

static void add_providers(Finding *finding, const Match *variable)
{
    g_autofree char *own = match_text(variable, "provider");
    Match match;

    if (own)
        strings_add(finding->providers, own);
    EACH (const char, guard, finding->guards) {
        for (guint at = 0; pattern_find(finding->rule->provider, guard, strlen(guard), at, &match);
             at = match_next(&match)) {
            g_autofree char *provider = match_text(&match, "provider");

            if (provider)
                strings_add(finding->providers, provider);
        }
    }
}

static void add_entry_comments(Site *site)
{
    site_add_comment(site, comment_above(site->source, site->extent.start, BOND_WHOLE));
    site_add_comment(site, comment_within(site->source, site->extent, BOND_WHOLE));
    site_add_comment(site,
                     comment_trailing(site->source, site->extent.end,
                                      source_starts_line(site->source, site->extent.start) ? BOND_WHOLE : BOND_NEARBY));
    site_add_branch_comments(site);
}

typedef struct {
    Matching *matching;
    const Rule *rule;
    int variable;
    Match name;
} List;

static void add_entry(const List *list, Shape shape, Range entry, Range removed)
{
    const Source *source = list->matching->source;
    const int name = entry_name(source, entry);
    Finding *finding =
        name == NONE ? NULL : site_add(list->matching, list->rule, shape, token_at(source, name)->span, removed);

    if (!finding)
        return;
    finding->name = string_content(source, token_at(source, name)->span);
    finding->stated_reason = entry_reason(source, name, entry.last);
    finding->site->variable = list->variable;
    add_providers(finding, &list->name);
    add_entry_comments(finding->site);
}

static void add_elements(const List *list, int open)
{
    g_autoptr(GArray) elements = syntax_arguments(list->matching->source, open);

    for (guint i = 0; i < elements->len; i++)
        add_entry(list, SHAPE_ELEMENT, g_array_index(elements, Range, i), g_array_index(elements, Range, i));
}

static void match_insert(const List *list, int open)
{
    const Source *source = list->matching->source;
    const int close = token_at(source, open)->match;

    if (close == NONE || !token_is(source, close + 1, ";"))
        return;
    if (token_is(source, open + 1, "{") && token_is(source, open + 2, "{"))
        add_elements(list, open + 1);
    else
        add_entry(list, SHAPE_INSERT, (Range){open + 1, close - 1}, (Range){list->variable, close + 1});
}

/* The first brace of the declaration that is not just a wrapper holds the elements. */
static void match_initializer(const List *list)
{
    const Source *source = list->matching->source;
    const int last = syntax_statement_last(source, list->variable);

    for (int i = list->variable + 1; i < last; i++) {
        if (token_is(source, i, "{")) {
            if (!token_at(source, i)->block)
                add_elements(list, i);
            return;
        }
    }
}

static void match_list(Matching *matching, const Rule *rule, guint offset)
{
    const Source *source = matching->source;
    List list = {.matching = matching, .rule = rule};
    const int name = list.variable = match_name(matching, rule, offset, &list.name);

    if (name == NONE)
        return;
    if (token_in(source, name + 1, ". ->") && token_in(source, name + 2, "insert emplace push_back emplace_back") &&
        token_is(source, name + 3, "("))
        match_insert(&list, name + 3);
    else if (token_in(source, name + 1, "= [ { (") && !token_is(source, token_at(source, name)->parent, "(") &&
             syntax_is_definition(source, name))
        match_initializer(&list);
}

static void find_text_comments(Source *source, const Rule *rule)
{
    Match match;

    if (source->comments->len)
        return;
    for (guint at = 0; pattern_find(rule->comment, source->text, source->length, at, &match); at = match_next(&match))
        if (match.groups[0].end - match.groups[0].start > 1)
            g_array_append_val(source->comments, match.groups[0]);
}

/* The provider of the last match that starts before the list. */
static char *text_provider(const Source *source, const Rule *rule, guint offset)
{
    char *provider = NULL;
    Match match;

    for (guint at = 0;
         pattern_find(rule->provider, source->text, source->length, at, &match) && match.groups[0].start <= offset;
         at = match_next(&match)) {
        g_free(provider);
        provider = match_text(&match, "provider");
    }
    return provider;
}

static void match_text_list(Matching *matching, const Rule *rule, guint offset)
{
    Source *source = matching->source;
    Match match;

    if (!pattern_find(rule->list, source->text, source->length, offset, &match))
        return;

    const Span body = match_span(&match, "body");
    g_autofree char *provider = text_provider(source, rule, offset);
    find_text_comments(source, rule);
    for (guint at = body.start; pattern_find(rule->entry, source->text, body.end, at, &match);
         at = match_next(&match)) {
        g_autofree char *name = match_text(&match, "name");
        Finding *finding =
            name ? site_add(matching, rule, SHAPE_TEXT_ENTRY, match.groups[0], (Range){NONE, NONE}) : NULL;

        if (!finding)
            continue;

        g_autoptr(GString) unescaped = g_string_new(name);
        g_string_replace(unescaped, "\\\\", "\\", 0);
        finding->name = g_strdup(unescaped->str);
        finding->site->list = body;
        if (provider)
            strings_add(finding->providers, provider);
        add_entry_comments(finding->site);
    }
}

void entry_match(Matching *matching, const Rule *rule, guint offset)
{
    (rule->matcher == MATCHER_TEXT_LIST ? match_text_list : match_list)(matching, rule, offset);
}
