/* Finds exclusions, with the conditions and comments around them. */
#include "tool/kinds/exclusion/exclusion.h"
#include "tool/kinds/exclusion/meson.h"
#include "tool/kinds/exclusion/names.h"
#include "tool/kinds/exclusion/scripts.h"
#include "tool/kinds/exclusion/switches.h"
#include "tool/syntax/cmake/conditions.h"
#include <string.h>

static gboolean is_true(const char *word)
{
    return pattern_in(PATTERN("(?i)\\A(?:on|true|yes|y|1)\\z"), word);
}

Subjects exclusion_subjects(const Source *source, const Rule *rule, const CmakeCommand *command)
{
    const guint count = command->arguments->len;
    const gboolean is_single =
        cmake_is(source, command, "set_property") && g_str_equal(cmake_word(source, command, 0), "TEST");
    Subjects subjects = {is_single, is_single, 0, FALSE};

    if (rule->matcher == MATCHER_REMOVED_SOURCE)
        return cmake_is(source, command, "list") && count > 2 && pattern_in(rule->name, cmake_word(source, command, 0))
                   ? (Subjects){2, count, 0, TRUE}
                   : (Subjects){0};
    if (!is_single && !cmake_is(source, command, "set_tests_properties"))
        return (Subjects){0};
    while (subjects.end < count && !g_str_has_prefix(cmake_word(source, command, subjects.end), "PROPERT") &&
           !g_str_equal(cmake_word(source, command, subjects.end), "APPEND"))
        subjects.end++;
    for (guint i = subjects.end + 1; i < count; i++) {
        if (pattern_in(rule->name, cmake_word(source, command, i)) && is_true(cmake_word(source, command, i + 1))) {
            subjects.property = i;
            subjects.only = is_single || count == subjects.end + 3;
            return subjects;
        }
    }
    return (Subjects){0};
}

/* Whether a command removes from a list too, and no empty line follows it. */
static gboolean is_like(const Source *source, const CmakeCommand *before, const CmakeCommand *command)
{
    return cmake_is(source, before, "list") && cmake_word(source, before, 0) == cmake_word(source, command, 0) &&
           source_line(source, before[1].span.start) == source_line(source, before->span.end) + 1;
}

static void add_comments(const Matching *matching, Finding *finding, const GArray *commands, int index)
{
    Site *site = finding->site;
    const Source *source = site->source;
    const CmakeCommand *command = &g_array_index(commands, CmakeCommand, index);

    site_add_comment(site, finding->filter ? comment_above(source, command->span.start, BOND_NEARBY)
                                           : own_comment_over(matching, command->span.start, BOND_NEARBY));
    site_add_comment(site, comment_trailing(source, command->span.end, BOND_NEARBY));
    /* The comment over the first of a row of such commands speaks for all of them. */
    const CmakeCommand *first = command;
    while (!site->comments->len && first > command - index && is_like(source, first - 1, command)) {
        Comment shared = own_comment_over(matching, (--first)->span.start, BOND_NEARBY);

        shared.inherited = TRUE;
        site_add_comment(site, shared);
    }
    if (command->opener == NONE || command - first != index - command->opener - 1 || (guint)index + 1 == commands->len)
        return;

    Comment over_if = finding->filter ? comment_above(source, first[-1].span.start, BOND_NEARBY)
                                      : own_comment_over(matching, first[-1].span.start, BOND_NEARBY);
    if (first == command && cmake_is(source, &command[1], "endif else elseif")) {
        site_add_comment(site, over_if);
        site_add_comment(site, comment_trailing(source, command[-1].span.end, BOND_NEARBY));
    } else if (!site->comments->len) {
        /* It heads a longer block, so it is the excuse of its first row only for want of a nearer one. */
        over_if.inherited = TRUE;
        site_add_comment(site, over_if);
    }
}

/* A condition that stands around the test's declaration too, at the command `declared`, switches nothing off. */
static void add_surroundings(const Matching *matching, Finding *finding, const GArray *commands, int index,
                             int declared)
{
    g_autoptr(GArray) conditions = cmake_conditions(matching->source, commands, index);

    add_comments(matching, finding, commands, index);
    EACH_IN (const CmakeCondition, condition, conditions) {
        g_ptr_array_add(finding->guards, cmake_condition_text(matching->source, condition));
        finding->site->either_or |= cmake_has_alternatives(matching->source, condition);
        if (condition->command - &g_array_index(commands, CmakeCommand, 0) > declared)
            switches_read_cmake(matching, finding, condition);
    }
}

/* A source that its path, its list or its CMake file ties to tests; or a plain word in a list of tests. */
static gboolean names_a_test(const Source *source, const char *list, const char *item)
{
    const Pattern *code = PATTERN("(?i)\\.(?:cc|cpp|cxx|cu|mm)\\z");
    const Pattern *word = PATTERN("\\A\\w+\\z");

    if (pattern_in(word, item))
        return strcasestr(list, "test") != NULL;
    return pattern_in(code, item) &&
           (strcasestr(item, "test") || strcasestr(list, "test") || strcasestr(source->path, "test"));
}

/* What follows the last variable, or parent directory, of a path. */
static char *known_part(const char *path)
{
    Match match;

    return pattern_find(PATTERN("\\A(?:.*(?:\\}|\\.\\.?)/)?(?<part>[^${}]+)\\z"), path, strlen(path), 0, &match)
               ? match_text(&match, "part")
               : NULL;
}

static void add_subject(Matching *matching, const Rule *rule, const GArray *commands, int index, guint argument,
                        int declared)
{
    const Source *source = matching->source;
    const CmakeCommand *command = &g_array_index(commands, CmakeCommand, index);
    const Span span = g_array_index(command->arguments, Span, argument);
    const char *word = cmake_word(source, command, argument);
    const gboolean is_source = rule->matcher == MATCHER_REMOVED_SOURCE;
    Finding *finding = is_source && !names_a_test(source, cmake_word(source, command, 1), word)
                           ? NULL
                           : site_add(matching, rule, SHAPE_EXCLUSION, span, (Range){NONE, NONE});

    if (!finding)
        return;
    finding->site->list = command->span;
    finding->source_file = is_source ? known_part(word) : NULL;

    finding->name = g_strdup(finding->source_file ? finding->source_file : word);
    if (!is_source)
        names_set_launch(finding);
    else if (!finding->source_file)
        finding->obstacle = g_strdup(NAME_IS_COMPUTED);
    site_add_comment(finding->site, comment_above(source, span.start, BOND_WHOLE));
    if (source_starts_line(source, span.start))
        site_add_comment(finding->site, comment_trailing(source, span.end, BOND_WHOLE));
    site_add_comment(finding->site, comment_within(source, is_source ? (Span){0, 0} : command->span, BOND_NEARBY));
    add_surroundings(matching, finding, commands, index, declared);
    if (rule->needs_fault && !own_comments_state_fault(matching->rules, finding))
        site_withdraw(matching);
}

/* Whether a command may declare a test, as add_test and a project's wrappers of it do. */
static gboolean may_declare(const Source *source, const CmakeCommand *command)
{
    return span_matches(source, command->name, PATTERN("(?i)\\A(?!set_|get_|enable_).*test|\\Aadd_subdirectory\\z"),
                        NULL);
}

/* What a rule finds only with words about a fault is no switch. */
static void match_commands(Matching *matching, const Rule *rule)
{
    const Source *source = matching->source;
    g_autoptr(GArray) commands = cmake_commands(matching->source);
    g_autoptr(GHashTable) declarations =
        g_hash_table_new(NULL, NULL); /* a word -> the command that last had it, from 1 */
    int last_declaration = NONE;

    EACH_IN (const CmakeCommand, command, commands) {
        const Subjects subjects = exclusion_subjects(source, rule, command);

        if (may_declare(source, command)) {
            last_declaration = (int)command_index;
            for (guint i = 0; i < MIN(command->arguments->len, 2); i++)
                g_hash_table_insert(declarations, (gpointer)cmake_word(source, command, i),
                                    GINT_TO_POINTER(last_declaration + 1));
        }
        for (guint i = subjects.first; i < subjects.end; i++) {
            const int named = GPOINTER_TO_INT(g_hash_table_lookup(declarations, cmake_word(source, command, i)));

            add_subject(matching, rule, commands, (int)command_index, i,
                        rule->needs_fault ? G_MAXINT
                        : named           ? named - 1
                                          : last_declaration);
        }
    }
}

/* Where a script or a CI job runs, and which of its lines, is not known. An indented line has some condition over it.
 */
static void add_script_surroundings(const Matching *matching, Finding *finding)
{
    Site *site = finding->site;
    const Source *source = site->source;
    const guint start = script_command_start(source, site->span.start);
    g_autofree char *words = g_strdelimit(g_strdup(source->path), "/_-.", ' ');
    const gboolean is_build_file = pattern_in(PATTERN("(?:BUILD|\\.bazel|meson\\.build)\\z"), source->path);
    const char *setting = is_build_file ? NULL : script_own_setting(source, site->span.start);

    if (start > source_line_start(source, start) && !is_build_file)
        g_ptr_array_add(finding->guards, g_strdup("a job or branch of this script"));
    wording_add_platforms(matching->rules, words, finding->platforms);
    site_add_comment(site, comment_above(source, start, BOND_NEARBY));
    site_add_comment(
        site, comment_within(source, (Span){site->list.end, source_line_end(source, site->list.end)}, BOND_NEARBY));
    if (is_build_file)
        switches_read_build_file(matching, finding);
    finding->runs_with = g_strdup(setting);
}

static void find_script_comments(Source *source)
{
    Match match;

    for (guint at = source->comments->len ? source->length : 0;
         pattern_find(PATTERN("(?<![^\\s])#(?!!)[^\\r\\n]+"), source->text, source->length, at, &match);
         at = match_next(&match))
        g_array_append_val(source->comments, match.groups[0]);
}

/* The patterns that some filter of the file asks for. To leave one of them out only divides the tests among two runs.
 */
static GHashTable *chosen_patterns(const Source *source)
{
    const Pattern *positive = PATTERN("(?:(?i:filter)[=: ]+[\"']?|\\G(?!\\A):)([\\w.*?/]+)");
    GHashTable *chosen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Match match;

    for (guint at = 0; pattern_find(positive, source->text, source->length, at, &match); at = match_next(&match))
        g_hash_table_add(chosen, span_text(source, match.groups[1]));
    return chosen;
}

/* A filter in a test's own declaration is a switch if another branch declares the test without it. */
static int filter_declared(const Source *source, const GArray *commands, int index)
{
    const CmakeCommand *command = &g_array_index(commands, CmakeCommand, index);
    const gboolean has_twin =
        command->opener != NONE && (!cmake_is(source, &g_array_index(commands, CmakeCommand, command->opener), "if") ||
                                    ((guint)index + 1 < commands->len && cmake_is(source, command + 1, "else elseif")));

    if (may_declare(source, command) && !has_twin)
        return index;
    return command->opener == NONE || has_twin || command->opener + 1 == index ? MAX(command->opener, 0) - 1 : index;
}

static void add_pattern(Matching *matching, const Rule *rule, const GArray *commands, Span body, Span span)
{
    const Pattern *one_test = PATTERN("\\w[^.]*\\.\\w");
    const Source *source = matching->source;
    g_autofree char *pattern = span_text(source, span);
    const int command = commands ? cmake_command_at(commands, span.start) : NONE;
    Finding *finding = strpbrk(pattern, "$%{") || strstr(pattern, "DISABLED")
                           ? NULL
                           : site_add(matching, rule, SHAPE_EXCLUSION, span, (Range){NONE, NONE});

    if (!finding)
        return;
    finding->name = g_strdup(pattern);
    finding->filter = g_strdup(pattern);
    finding->site->list = body;
    site_add_comment(finding->site, comment_above(source, script_command_start(source, span.start), BOND_NEARBY));
    if (command == NONE)
        add_script_surroundings(matching, finding);
    else
        add_surroundings(matching, finding, commands, command, filter_declared(source, commands, command));
    /* A whole class of tests, such as *Gpu*, is usually left out for want of a capability. */
    if (!pattern_in(one_test, pattern) && !own_comments_state_fault(matching->rules, finding))
        site_withdraw(matching);
}

static void match_filters(Matching *matching, const Rule *rule)
{
    Source *source = matching->source;
    g_autoptr(GArray) commands = cmake_is_named(source->path) ? cmake_commands(source) : NULL;
    Match filter;
    Match entry;

    g_autoptr(GHashTable) chosen = chosen_patterns(source);
    for (guint at = 0; pattern_find(rule->list, source->text, source->length, at, &filter); at = match_next(&filter)) {
        const Span body = match_span(&filter, "body");

        for (guint from = body.start; !source_has_comment(source, body) &&
                                      pattern_find(PATTERN("[^:\\s\\\\]+"), source->text, body.end, from, &entry);
             from = match_next(&entry)) {
            g_autofree char *pattern = span_text(source, entry.groups[0]);

            if (!g_hash_table_contains(chosen, pattern))
                add_pattern(matching, rule, commands, body, entry.groups[0]);
        }
    }
}

void exclusion_match(Matching *matching, const Rule *rule, G_GNUC_UNUSED guint offset)
{
    if (!cmake_is_named(matching->source->path) &&
        (rule->matcher == MATCHER_FILTER || meson_is_named(matching->source->path)))
        find_script_comments(matching->source);
    if (rule->matcher == MATCHER_FILTER)
        match_filters(matching, rule);
    else
        (meson_is_named(matching->source->path) ? meson_match : match_commands)(matching, rule);
}
