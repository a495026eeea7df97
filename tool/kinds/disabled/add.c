/* Switches a test off by a rule's prefix. */
#include "tool/frameworks/gtest.h"
#include "tool/kinds/addition.h"

/* Whether code names the test's class, so that a new name would have to be spelled there too. */
static gboolean is_named_elsewhere(const Subject *subject)
{
    Source *source = subject->source;
    g_autofree char *suite = token_text(source, subject->test->suite);
    g_autofree char *name = token_text(source, subject->test->name);
    g_autoptr(GPtrArray) files = corpus_included(corpus_file(subject->corpus, source->path));
    g_autoptr(GArray) mentions = corpus_occurrences(subject->corpus, files, name);
    g_autoptr(GArray) classes = corpus_occurrences(subject->corpus, files, interned("%s_%s_Test", suite, name));

    EACH_IN (const Occurrence, mention, mentions)
        if (mention->token != NONE && token_is(mention->source, mention->token - 2, suite) &&
            span_matches(mention->source, token_at(mention->source, mention->token - 4)->span, PATTERN("FRIEND_TEST"),
                         NULL))
            return TRUE;
    return classes->len > 0 || gtest_is_registered_by_name(source, subject->test) ||
           g_hash_table_contains(source->aliases, name);
}

gboolean disabled_add(const Subject *subject, const Note *note, Addition *addition)
{
    const Source *source = subject->source;
    const Test *test = subject->test;
    const gboolean by_name = test->suite != NONE;

    EACH (const Rule, rule, subject->rules->rules) {
        if (rule->matcher != (by_name ? MATCHER_TEST_NAME : MATCHER_TEST_MACRO) || !rule->prefix ||
            (by_name && is_named_elsewhere(subject)))
            continue;

        const guint at = token_at(source, by_name ? test->name : test->macro)->span.start;
        *addition = addition_in_lines(source, tokens_span(source, test->macro, test->close), note,
                                      (Splice){{at, at}, intern(rule->prefix)});
        return TRUE;
    }
    return FALSE;
}
