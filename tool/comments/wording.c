/* What a text says of a fault: that there is one, with which SDK version it began, and in which places it shows. */

#include "tool/comments/sentences.h"
#include "tool/model/finding.h"
#include <string.h>

enum { LOOKBEHIND = 60, MOST_PLACES = 32 };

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

gboolean wording_states_failure(const Rules *rules, const char *text)
{
    return rules_say(rules, WORDS_EXCUSE, text) || rules_say(rules, WORDS_FAILURE, text);
}

gboolean wording_states_fault(const Rules *rules, const char *text)
{
    g_autofree char *rest = g_strdelimit(text_plain_spaces(text, strlen(text)), "\r\n", ' ');
    const gsize length = strlen(rest);
    Match match;

    for (guint at = 0; pattern_find(rules->words[WORDS_CAPABILITY], rest, length, at, &match); at = match_next(&match))
        memset(rest + match.groups[0].start, ' ', match.groups[0].end - match.groups[0].start);
    return rules_say(rules, WORDS_FAULT, rest);
}

gboolean wording_has_fault_word(const Rules *rules, const char *bytes, Span within)
{
    return pattern_find(rules->words[WORDS_FAULT], bytes, within.end, within.start, NULL);
}

gboolean wording_tells_of_crash_or_hang(const char *text)
{
    const Pattern *pattern = PATTERN(
        "(?i)\\b(?:crash|seg ?fault|segmentation|sigsegv|sigabrt|abort|access violation|hang(?:s|ing)?\\b|hung\\b|"
        "deadlock|time[sd]? ?out)");

    return pattern_in(pattern, text);
}

gboolean wording_links_issue(const char *text)
{
    const Pattern *pattern = PATTERN(
        "https?://\\S+|(?<![\\w&])(?<!index |element )#\\d+|\\b(?!UTF|ISO|SHA)[A-Z][A-Z0-9]+-\\d+\\b|\\bb/\\d+");

    return pattern_in(pattern, text);
}

void wording_add_place(GPtrArray *places, const char *place)
{
    if (!strings_contain(places, place))
        strings_add(places, places->len < MOST_PLACES ? place : "many-places");
}

static int by_rank(gconstpointer a, gconstpointer b)
{
    const guint left = ((const NamedPlace *)a)->rank;
    const guint right = ((const NamedPlace *)b)->rank;

    return (left > right) - (left < right);
}

/* A bare "x86" or "Arm" is the 64-bit processor, unless "32-bit" stands with it. */
static const char *narrowed(const NamedPlace *part, const char *clause)
{
    if (memmem(clause + part->span.start, part->span.end - part->span.start, "64", 2))
        return part->tag;
    if (g_str_equal(part->tag, "x86_64"))
        return "x86";
    return g_str_equal(part->tag, "arm64") ? "arm32" : part->tag;
}

/* Makes one place of neighbouring ones, and empties the group. */
static void add_group(GArray *group, const char *clause, GPtrArray *places)
{
    g_autoptr(GPtrArray) tags = strings_new();
    gboolean narrow = FALSE;

    g_array_sort(group, by_rank);
    for (guint i = 0; i < group->len; i++)
        narrow |= g_str_equal(g_array_index(group, NamedPlace, i).tag, "32-bit");
    for (guint i = 0; i < group->len; i++) {
        const NamedPlace *part = &g_array_index(group, NamedPlace, i);

        /* These two processors say their width themselves. */
        if (!g_str_equal(part->tag, "32-bit") || !(strings_contain(tags, "x86") || strings_contain(tags, "arm32")))
            wording_add_place(tags, narrow ? narrowed(part, clause) : part->tag);
    }

    g_autofree char *place = strings_join(tags, " ");
    if (group->len)
        wording_add_place(places, place);
    g_array_set_size(group, 0);
}

static void add_clause_places(const Rules *rules, const char *clause, Reach reach, GPtrArray *places)
{
    const Pattern *joint = PATTERN("\\A(?:[ (-]*| (?:on|under|with|in|at) (?:the |-)?)\\z");
    g_autoptr(GArray) named = places_find(rules, clause, reach);
    g_autoptr(GArray) group = g_array_new(FALSE, FALSE, sizeof(NamedPlace));
    guint end = 0;

    for (guint i = 0; i < named->len; i++) {
        const NamedPlace *part = &g_array_index(named, NamedPlace, i);
        /* A target has to be none of several exceptions. */
        const gboolean excepted_too =
            i > 0 && g_str_has_prefix(part->tag, PLATFORM_NOT) && g_str_has_prefix(part[-1].tag, PLATFORM_NOT);

        if (part->span.start > end && !excepted_too &&
            !pattern_find(joint, clause + end, part->span.start - end, 0, NULL))
            add_group(group, clause, places);
        g_array_append_vals(group, part, 1);
        end = MAX(end, part->span.end);
    }
    add_group(group, clause, places);
}

void wording_add_platforms(const Rules *rules, const char *name, GPtrArray *platforms)
{
    /* A tag means itself: in a comment "x86" is loosely x86_64, but not as a target's tag. */
    EACH (const Platform, platform, rules->platforms) {
        if (g_str_equal(platform->tag, name)) {
            strings_add(platforms, name);
            return;
        }
    }
    add_clause_places(rules, name, REACH_PLATFORMS, platforms);
}

static void add_all_but(const Rules *rules, const char *clause, GPtrArray *places)
{
    g_autoptr(GPtrArray) spared = strings_new();
    g_autoptr(GString) place = g_string_new(NULL);

    add_clause_places(rules, clause, REACH_PLATFORMS, spared);
    EACH (const char, tags, spared)
        g_string_append_printf(place, "%s" PLATFORM_NOT "%.*s", place->len ? " " : "", (int)strcspn(tags, " "), tags);
    if (place->len)
        wording_add_place(places, place->str);
}

/* A condition is a place of its own, unless one of the text's places has its tag already. */
static void add_conditions(const Rules *rules, const char *clause, GPtrArray *places)
{
    EACH (const Platform, condition, rules->conditions) {
        gboolean is_new = pattern_in(condition->pattern, clause);

        for (guint i = 0; is_new && i < places->len; i++) {
            g_auto(GStrv) tags = g_strsplit(places->pdata[i], " ", -1);

            is_new = !g_strv_contains((const char *const *)tags, condition->tag);
        }
        if (is_new)
            wording_add_place(places, condition->tag);
    }
}

static void find_places(const Rules *rules, const char *text, Reach reach, GPtrArray *places)
{
    const Pattern *boundary =
        PATTERN("(?i)[.;] |,? \\b(?:but|while|whereas|(?:al)?though)\\b|,? (?=except\\b)|"
                "(?:[,(] ?| and )(?=(?:it |this )?(?:works|passes|fine|ok|fails|crashes|hangs|broken|"
                "flaky|not (?:on|under|with|in))\\b)");
    const Pattern *contrast = PATTERN("(?i)^ *(?:not (?:on|under|with|in)|except)\\b");
    const Pattern *sole = PATTERN("(?i)\\b(?:except|only)\\b");
    const guint length = (guint)strlen(text);

    gboolean failed = FALSE; /* the clause before said that it fails */
    Match match;

    for (guint at = 0; at < length;) {
        const gboolean more = pattern_find(boundary, text, length, at, &match);
        g_autofree char *clause = g_strndup(text + at, (more ? match.groups[0].start : length) - at);
        const gboolean fails = wording_states_failure(rules, clause);
        const gboolean contrasts = pattern_in(contrast, clause);

        /* "Not on X" and "except on X" say the opposite of the clause before. */
        if (fails || !(rules_say(rules, WORDS_WORKS, clause) || (failed && contrasts))) {
            add_clause_places(rules, clause, reach, places);
            if (reach > REACH_POINTED)
                add_conditions(rules, clause, places);
        } else if (pattern_in(sole, clause)) {
            add_all_but(rules, clause, places);
        }
        failed = fails && !rules_say(rules, WORDS_WORKS, clause);
        at = more ? match_next(&match) : length;
    }
}

static void add_all_places(GPtrArray *places, const GPtrArray *more)
{
    EACH (const char, place, more)
        wording_add_place(places, place);
}

/* A project gives the same few excuses in many places, so each is read once. */
void wording_add_places(const Rules *rules, const char *text, Reach reach, GPtrArray *places)
{
    static GMutex lock;
    g_autofree char *key = g_strdup_printf("%d%s", (int)reach, text);

    g_mutex_lock(&lock);
    const GPtrArray *known = g_hash_table_lookup(rules->places_by_text, key);
    g_mutex_unlock(&lock);
    if (known) {
        add_all_places(places, known);
        return;
    }

    g_autoptr(GPtrArray) found = strings_new();
    find_places(rules, text, reach, found);
    add_all_places(places, found);
    g_mutex_lock(&lock);
    if (!g_hash_table_contains(rules->places_by_text, key))
        g_hash_table_insert(rules->places_by_text, g_steal_pointer(&key), g_steal_pointer(&found));
    g_mutex_unlock(&lock);
}

guint wording_group_size(const char *text)
{
    static const char *const numbers[] = {"two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"};
    const Pattern *pattern =
        PATTERN("(?i)\\b(?:next|following|these) (?<size>\\d{1,3}|two|three|four|five|six|seven|eight|nine|"
                "ten)\\b(?![.%-])|\\b(?:next|following|these)(?! (?:next|following) \\w+ "
                "(?:tests|cases|models))(?: \\w+){0,2} (?:tests|cases|models)\\b|"
                "\\b(?:tests|cases|models) below\\b|\\ball (?:[\\w-]+ ){0,4}tests\\b");
    Match match;

    if (!pattern_in(pattern, text) || !pattern_find(pattern, text, strlen(text), 0, &match))
        return 0;

    g_autofree char *size = match_text(&match, "size");
    for (guint i = 0; size && i < G_N_ELEMENTS(numbers); i++)
        if (g_ascii_strcasecmp(size, numbers[i]) == 0)
            return i + 2;
    return size ? (guint)g_ascii_strtoull(size, NULL, 10) : G_MAXUINT;
}
