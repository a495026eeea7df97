#include "tool/syntax/wording.h"

#include <string.h>

enum { LOOKBEHIND = 60 };

char *wording_version(const Rules *rules, const char *text)
{
    Match match;

    for (guint at = 0; pattern_find(rules->sdk_version, text, strlen(text), at, &match); at = match_next(&match)) {
        const guint start = match.groups[0].start;
        const guint from = start > LOOKBEHIND ? start - LOOKBEHIND : 0;

        if (!pattern_find(rules->words[WORDS_NOT_ONSET], text, start, from, NULL))
            return match_text(&match, "version");
    }
    return NULL;
}

typedef struct {
    Span span;
    guint rank; /* the order of the packs, which puts systems before processors */
    const char *tag;
} Mention;

static int by_place(gconstpointer a, gconstpointer b)
{
    return (int)((const Mention *)a)->span.start - (int)((const Mention *)b)->span.start;
}

static int by_rank(gconstpointer a, gconstpointer b)
{
    return (int)((const Mention *)a)->rank - (int)((const Mention *)b)->rank;
}

static void add_platform(GArray *group, GPtrArray *platforms)
{
    g_autoptr(GPtrArray) tags = strings_new();

    g_array_sort(group, by_rank);
    for (guint i = 0; i < group->len; i++)
        strings_add(tags, g_array_index(group, Mention, i).tag);

    g_autofree char *platform = strings_join(tags, " ");
    if (group->len)
        strings_add(platforms, platform);
    g_array_set_size(group, 0);
}

static void add_clause_platforms(const Rules *rules, const char *clause, GPtrArray *platforms)
{
    static Pattern *joint;
    g_autoptr(GArray) mentions = g_array_new(FALSE, FALSE, sizeof(Mention));
    g_autoptr(GArray) group = g_array_new(FALSE, FALSE, sizeof(Mention));
    Match match;
    guint end = 0;

    EACH (const Platform, platform, rules->platforms) {
        for (guint at = 0; pattern_find(platform->pattern, clause, strlen(clause), at, &match);
             at = match_next(&match)) {
            const Mention mention = {match.groups[0], platform_index, platform->tag};

            /* A word inside a pasted path names no platform. */
            if (!mention.span.start || clause[mention.span.start - 1] != '\\')
                g_array_append_val(mentions, mention);
        }
    }
    g_array_sort(mentions, by_place);
    pattern_constant(&joint, "\\A(?:[ (-]*| on )\\z");
    for (guint i = 0; i < mentions->len; i++) {
        const Mention *mention = &g_array_index(mentions, Mention, i);

        if (mention->span.start > end && !pattern_find(joint, clause + end, mention->span.start - end, 0, NULL))
            add_platform(group, platforms);
        g_array_append_vals(group, mention, 1);
        end = mention->span.end;
    }
    add_platform(group, platforms);
}

void wording_add_platforms(const Rules *rules, const char *text, GPtrArray *platforms)
{
    static Pattern *boundary;
    const guint length = (guint)strlen(text);
    Match match;

    pattern_constant(&boundary, "(?i)[.;] |,? \\b(?:but|while|whereas|although)\\b|[,(] ?(?=(?:it )?(?:works|passes))");
    for (guint at = 0; at < length;) {
        const gboolean more = pattern_find(boundary, text, length, at, &match);
        g_autofree char *clause = g_strndup(text + at, (more ? match.groups[0].start : length) - at);

        if (!rules_say(rules, WORDS_WORKS, clause) || rules_say(rules, WORDS_EXCUSE, clause))
            add_clause_platforms(rules, clause, platforms);
        at = more ? match_next(&match) : length;
    }
}
