/* A disabled test is tried under the name that it will have: a setting takes the prefix off as the program starts. */
#include "tool/kinds/disabled/disabled.h"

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

static void add_rename(const ChangeBuilder *builder, Span word)
{
    const guint length = disabled_prefix_length(builder->site->source, word, builder->finding->rule->prefix);
    g_autofree char *text = span_text(builder->site->source, word);

    if (length)
        interned_add(builder->change->method.renames, interned("%s=%u", text, length));
}

static void add_names(const ChangeBuilder *builder, const Test *test, const char *word)
{
    g_autoptr(GPtrArray) keys = strings_new();

    outline_add_keys(builder->site->source, test, keys);
    EACH (const char, key, keys) {
        g_auto(GStrv) parts = g_strsplit(key, ".", -1);

        if (test->suite == NONE || g_strv_contains((const char *const *)parts, word))
            interned_add(builder->change->tests.names, intern(key));
    }
    if (test->by_line && builder->site->shape == SHAPE_TEST)
        builder_add_test(builder, builder->site->source, test);
}

/* The rewrite of an alias sees one file, and so does the choice of its tests. */
static void check_alias_is_local(const ChangeBuilder *builder)
{
    const Source *source = builder->site->source;
    g_autofree char *macro = alias_macro(builder->site);
    g_autoptr(GPtrArray) files = users_scope(builder->corpus, source, NONE);
    g_autoptr(GArray) mentions = corpus_occurrences(builder->corpus, files, macro);

    EACH_IN (const Occurrence, mention, mentions)
        if (mention->source != source)
            change_obstruct(builder->change, OBLIGATION_COVERED,
                            interned("its macro also names a test in %s", mention->source->path),
                            "define the macro in the file of its tests");
}

void disabled_places(const ChangeBuilder *builder)
{
    const Site *site = builder->site;
    Source *source = site->source;
    Change *change = builder->change;
    g_autoptr(GPtrArray) tests = switched_off(site);
    g_autofree char *word = span_text(source, site->span);

    if (builder->finding->rule->matcher == MATCHER_TEST_NAME)
        add_rename(builder, site->span);
    if (site->shape == SHAPE_ALIAS)
        check_alias_is_local(builder);
    EACH (const Test, test, tests) {
        g_autoptr(GPtrArray) others = counterparts(source, test);
        g_autofree char *suite = token_text(source, test->suite);

        if (test->macros->instance)
            change->tests.pattern = interned("\\A\\Q%s/%s\\E[./]", word, suite);
        else
            add_names(builder, test, word);
        if (site->shape == SHAPE_ALIAS)
            condition_probes_add_branch(builder, source, test->macro, "its test");
        EACH (const Test, other, others)
            if (!site_test_is_disabled(source, other, builder->rules))
                condition_probes_add_branch(builder, source, other->macro,
                                            other->macros->instance ? "its instantiation" : "its test");
        if (site->shape == SHAPE_TEST && token_has_prefix(source, test->suite, builder->finding->rule->prefix)) {
            add_rename(builder, token_at(source, test->suite)->span);
            change->method.joins = name_renamed(suite, change->method.renames);
        }
        if (test->body != NONE && test->body + 1 == test->end)
            change_obstruct(change, OBLIGATION_CHECKED, "its body is empty, so it can pass without checking anything",
                            "write the test, or delete it");
    }
}

void disabled_probe(const ChangeBuilder *builder)
{
    const Site *site = builder->site;
    Source *source = site->source;
    const Framework *framework = corpus_file(builder->corpus, source->path)->framework;
    g_autoptr(GPtrArray) tests = switched_off(site);
    Probe *probe = NULL;

    /* A macro that switches its test off cannot be changed at run time, so its test is simply enabled. */
    if (builder->finding->rule->matcher == MATCHER_TEST_MACRO && (probe = builder_probe(builder, builder->finding->id)))
        probe_replace(
            probe,
            (Span){site->span.start,
                   site->span.start + disabled_prefix_length(source, site->span, builder->finding->rule->prefix)},
            "");
    else if (framework && framework->renaming_start && (probe = builder_probe(builder, "renaming")))
        probe_rename(probe, framework);
    EACH (const Test, test, tests) {
        g_autoptr(GPtrArray) others = test->macros->instance ? counterparts(source, test) : g_ptr_array_new();

        assertion_probes_watch_test(builder, source, test);
        EACH (const Test, other, others)
            assertion_probes_watch_test(builder, source, other);
    }
}
