/* A disabled test is tried under the name that it will have: a setting takes the prefix off as the program starts. */
#include "tool/kinds/disabled/disabled.h"
#include "tool/kinds/study.h"
#include <string.h>

static char *alias_macro(const Site *site)
{
    return span_text(site->source, directive_word(site->source, directive_at(site->source, site->directive), 2));
}

/* The tests, or instantiations, that the finding switches off. */
static GPtrArray *switched_off(const Site *site)
{
    const Source *source = site->source;
    g_autofree char *macro = site->shape == SHAPE_ALIAS ? alias_macro(site) : NULL;
    GPtrArray *tests = g_ptr_array_new();

    if (!macro)
        g_ptr_array_add(tests, (gpointer)site->test);
    for (guint i = 0; macro && i < source->tests->len; i++)
        if (token_is(source, test_at(source, i)->name, macro) || token_is(source, test_at(source, i)->suite, macro))
            g_ptr_array_add(tests, (gpointer)test_at(source, i));
    return tests;
}

/* A parameterised test runs once for each instantiation of its suite, so each of the two bears on the other. */
static GPtrArray *counterparts(Source *source, const Test *test)
{
    GPtrArray *others = g_ptr_array_new();

    if (test->suite == NONE || !gtest_is_parameterised(source, test))
        return others;
    EACH_IN (const Test, other, source->tests)
        if (!other->macros->instance != !test->macros->instance && tokens_equal(source, other->suite, test->suite))
            g_ptr_array_add(others, (gpointer)other);
    return others;
}

static void add_rename(const Study *study, Span word)
{
    const guint length = disabled_prefix_length(study->site->source, word, study->finding->rule->prefix);
    g_autofree char *text = span_text(study->site->source, word);

    if (length)
        interned_add(study->candidate->renames, interned("%s=%u", text, length));
}

static void add_names(const Study *study, const Test *test, const char *word)
{
    g_autoptr(GPtrArray) keys = strings_new();

    outline_add_keys(study->site->source, test, keys);
    EACH (const char, key, keys) {
        g_auto(GStrv) parts = g_strsplit(key, ".", -1);

        if (test->suite == NONE || g_strv_contains((const char *const *)parts, word))
            interned_add(study->candidate->names, intern(key));
    }
    if (test->by_line && study->site->shape == SHAPE_TEST)
        study_add_test(study, study->site->source, test);
}

void disabled_places(const Study *study)
{
    const Site *site = study->site;
    Source *source = site->source;
    Candidate *candidate = study->candidate;
    g_autoptr(GPtrArray) tests = switched_off(site);
    g_autofree char *word = span_text(source, site->span);

    if (study->finding->rule->matcher == MATCHER_TEST_NAME)
        add_rename(study, site->span);
    EACH (const Test, test, tests) {
        g_autoptr(GPtrArray) others = counterparts(source, test);
        g_autofree char *suite = token_text(source, test->suite);

        if (test->macros->instance)
            candidate->pattern = interned("\\A\\Q%s/%s\\E[./]", word, suite);
        else
            add_names(study, test, word);
        if (site->shape == SHAPE_ALIAS)
            guards_add_branch(study, source, test->macro, "its test");
        EACH (const Test, other, others)
            if (!site_test_is_disabled(source, other, study->rules))
                guards_add_branch(study, source, other->macro,
                                  other->macros->instance ? "its instantiation" : "its test");
        if (site->shape == SHAPE_TEST && token_has_prefix(source, test->suite, study->finding->rule->prefix)) {
            add_rename(study, token_at(source, test->suite)->span);
            candidate->joins = name_renamed(suite, candidate->renames);
        }
        if (test->body != NONE && test->body + 1 == test->end)
            candidate_obstruct(candidate, OBLIGATION_CHECKED,
                               "its body is empty, so it can pass without checking anything",
                               "write the test, or delete it");
    }
}

void disabled_probe(const Study *study)
{
    const Site *site = study->site;
    Source *source = site->source;
    const Framework *framework = corpus_file(study->corpus, source->path)->framework;
    g_autoptr(GPtrArray) tests = switched_off(site);
    Probe *probe = NULL;

    /* A macro that switches its test off cannot be changed at run time, so its test is simply enabled. */
    if (study->finding->rule->matcher == MATCHER_TEST_MACRO && (probe = study_probe(study, study->finding->id)))
        probe_replace(probe,
                      (Span){site->span.start, site->span.start + disabled_prefix_length(source, site->span,
                                                                                         study->finding->rule->prefix)},
                      "");
    else if (framework && framework->renaming_start && (probe = study_probe(study, "renaming")))
        probe_rename(probe, framework);
    EACH (const Test, test, tests) {
        g_autoptr(GPtrArray) others = test->macros->instance ? counterparts(source, test) : g_ptr_array_new();

        witness_test(study, source, test);
        EACH (const Test, other, others)
            witness_test(study, source, other);
    }
}
