#include "tool/project/switches.h"

#include "tool/base/pattern.h"
#include <string.h>

enum { MOST_TRIES = 8 };

#define TESTS "(?:unit[-_]?)?test(?:s|ing)?"

static gboolean turns_tests_off(const char *name)
{
    return pattern_in(PATTERN("(?i)(?:\\A|[-_])(?:disable|skip|no|without)[-_]?(?:build[-_]?)?" TESTS "\\z"), name);
}

gboolean switch_is_for_tests(const Switch *option)
{
    const Pattern *pattern = PATTERN("(?i)(?:\\A|(?:\\A|[-_])(?:build|enable|with|compile|include)[-_]?)" TESTS "\\z");

    return turns_tests_off(option->name) ? option->on : !option->on && pattern_in(pattern, option->name);
}

static gboolean may_be_for_tests(const Switch *option)
{
    return !option->on && !turns_tests_off(option->name) &&
           pattern_in(PATTERN("(?i)(?:\\A|[-_])" TESTS "(?:[-_]enabled?)?\\z"), option->name);
}

gboolean switch_is_set(const GPtrArray *options, const char *name)
{
    EACH (const char, word, options) {
        const char *setting = g_str_has_prefix(word, "-D") ? word + strlen("-D") : word;

        if (g_str_has_prefix(setting, name) && setting[strlen(name)] && strchr("=:", setting[strlen(name)]))
            return TRUE;
    }
    return FALSE;
}

const Switch *switches_next(const GPtrArray *switches, const GPtrArray *options, const GPtrArray *tried, gboolean guess)
{
    const Switch *best = NULL;

    EACH (const Switch, option, switches) {
        if (tried->len == MOST_TRIES || strings_contain(tried, option->name) || switch_is_set(options, option->name))
            continue;
        if (switch_is_for_tests(option))
            return option;
        /* FOO_TEST is the likelier beside FOO_CUDA_TEST. */
        if (guess && may_be_for_tests(option) && (!best || strlen(option->name) < strlen(best->name)))
            best = option;
    }
    return best;
}
