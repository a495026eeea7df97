#include "tool/kinds/exclusion/switches.h"

#include "tool/kinds/addition.h"
#include "tool/kinds/exclusion/meson.h"
#include <string.h>

enum { MOST_LINES_ABOVE = 200 };

/* What is missing is a need in any case. What is present may as well bring a fault, if a comment says so. */
static void hold(const Matching *matching, Finding *finding, const char *condition, gboolean is_missing)
{
    if (!finding->hold && (is_missing || !own_comments_state_fault(matching->rules, finding)))
        finding->hold = g_strdup_printf("it is off on purpose: the build leaves it out only with `%s`", condition);
}

static gboolean names_platform(const Rules *rules, const char *name)
{
    g_autofree char *words = g_strdelimit(g_strdup(name), "_:/@", ' ');
    g_autoptr(GPtrArray) platforms = strings_new();

    wording_add_platforms(rules, words, platforms);
    return platforms->len > 0;
}

/* Whether a word of a condition is a variable of the project's or of a package, and tells of no platform or version. */
static gboolean is_switch(const Rules *rules, const char *word)
{
    const Pattern *other =
        PATTERN("\\A(?:NOT|AND|OR|DEFINED|(?:STR)?(?:EQUAL|LESS|GREATER)\\w*|MATCHES|IN_LIST|ON|OFF|TRUE|FALSE|"
                "(?:\\$\\{)?(?:CMAKE_\\w+|UNIX|APPLE|BSD|CYGWIN|MSYS|XCODE|(?:\\w+_)?VERSION\\w*)\\}?)\\z");

    return pattern_in(PATTERN("\\A(?:\\$?(?:ENV)?\\{)?[A-Za-z_]"), word) && !pattern_in(other, word) &&
           !names_platform(rules, word);
}

void switches_read_cmake(const Matching *matching, Finding *finding, const CmakeCondition *condition)
{
    const Pattern *comparison = PATTERN("EQUAL|LESS|GREATER|MATCHES");
    const Source *source = matching->source;
    g_autofree char *text = cmake_condition_text(source, condition);
    gboolean denied = FALSE;

    for (guint i = 0; i < condition->command->arguments->len; i++) {
        const char *word = cmake_word(source, condition->command, i);
        const gboolean is_compared = pattern_in(comparison, cmake_word(source, condition->command, i + 1));

        if (is_switch(matching->rules, word) &&
            !(i && pattern_in(comparison, cmake_word(source, condition->command, i - 1))) &&
            !(is_compared && names_platform(matching->rules, cmake_word(source, condition->command, i + 2))))
            hold(matching, finding, text, !is_compared && denied != condition->negated);
        denied = g_str_equal(word, "NOT") || (denied && !g_str_equal(word, "AND") && !g_str_equal(word, "OR"));
    }
}

static guint indent_at(const Source *source, guint line_start)
{
    return (guint)strlen(addition_indent(source, line_start));
}

/* Whether a line asks for an option or a feature, with the condition as the group `asked`. */
static gboolean asks(const Source *source, Span line, Match *match)
{
    const Pattern *meson = PATTERN(
        "\\A\\s*(?:el)?if (?<asked>.*(?:get_option\\(|\\.(?:found|enabled|disabled|allowed)\\(\\)|\\bha(?:ve|s)_).*)");
    const Pattern *bazel =
        PATTERN("(?:\\A|[{,])\\s*\"(?<asked>(?!@platforms|//conditions:default)[\\w@/.-]*:[\\w.-]+)\"\\s*:");

    return span_matches(source, line, meson_is_named(source->path) ? meson : bazel, match);
}

/* A last branch, such as `else`, depends on what those before it ask. */
void switches_read_build_file(const Matching *matching, Finding *finding)
{
    const Pattern *last_branch = PATTERN("\\A\\s*(?:else\\b|elif\\b|\"//conditions:default\")");
    const Source *source = matching->source;
    guint start = source_line_start(source, finding->site->span.start);
    guint below = indent_at(source, start) + 1;
    gboolean in_last_branch = FALSE;
    Match match;

    for (guint n = 0; n < MOST_LINES_ABOVE && below; n++, start = source_line_start(source, start - 1)) {
        const Span line = {start, source_line_end(source, start)};
        const guint indent = indent_at(source, start);

        if (indent < below && line.start + indent < line.end) {
            g_autofree char *text = span_text(source, line);
            const Span asked = asks(source, line, &match) ? match_span(&match, "asked") : (Span){0, 0};
            g_autofree char *condition = g_strndup(text + asked.start, asked.end - asked.start);

            if (*condition && !names_platform(matching->rules, condition))
                hold(matching, finding, in_last_branch ? interned("not %s", condition) : condition,
                     in_last_branch != g_str_has_prefix(condition, "not "));
            in_last_branch =
                pattern_in(last_branch, text) || (in_last_branch && !*condition && strchr("])", text[indent]));
            below = indent + (guint)in_last_branch;
        }
        if (start <= source_line_start(source, 0))
            break;
    }
}
