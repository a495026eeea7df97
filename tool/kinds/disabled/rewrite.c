/* Enables a disabled test, suite, instantiation or MAYBE_ macro. */
#include "tool/kinds/disabled/disabled.h"

static char *without_prefix(const Source *source, int token, const char *prefix)
{
    g_autofree char *text = token_text(source, token);

    return g_strdup(text + disabled_prefix_length(source, token_at(source, token)->span, prefix));
}

static void strip(Rewrite *rewrite, int token, const char *prefix)
{
    g_autofree char *name = without_prefix(rewrite->source, token, prefix);

    if (token_has_prefix(rewrite->source, token, prefix))
        rewrite_replace(rewrite, (Range){token, token}, name);
}

static int first_mention(Source *source, int name)
{
    while (syntax_same_before(source, name) != NONE)
        name = syntax_same_before(source, name);
    return name;
}

/* The test whose header has this token as its suite or name, or NULL. Instantiations do not count. */
static const Test *header_at(const Source *source, int token)
{
    const Test *test = outline_test_of(source, token);

    return test && !test->macros->instance && (test->suite == token || test->name == token) ? test : NULL;
}

static gboolean is_enabled_now(const Rewrite *rewrite, const Test *test)
{
    return rewrite_removes(rewrite, rewrite_finding_at(rewrite, test->name)) ||
           rewrite_removes(rewrite, rewrite_finding_at(rewrite, test->suite)) ||
           rewrite_removes(rewrite, rewrite_finding_at(rewrite, test->macro));
}

static char *enabled_key(const char *key, const char *prefix)
{
    GString *enabled = g_string_new(key);

    g_string_replace(enabled, prefix, "", 0);
    return g_string_free(enabled, FALSE);
}

static const GPtrArray *namesakes(Rewrite *rewrite, const char *key, const char *prefix)
{
    const Source *source = rewrite->source;

    for (guint i = g_hash_table_size(rewrite->headers) ? source->tests->len : 0; i < source->tests->len; i++) {
        char *enabled = enabled_key(test_at(source, i)->key, prefix);
        GPtrArray *tests = g_hash_table_lookup(rewrite->headers, enabled);

        tests = tests ? g_ptr_array_ref(tests) : g_ptr_array_new();
        g_ptr_array_add(tests, (gpointer)test_at(source, i));
        g_hash_table_insert(rewrite->headers, enabled, tests);
    }
    return g_hash_table_lookup(rewrite->headers, key);
}

static gboolean check_collision(Rewrite *rewrite, SiteEdit *edit)
{
    const Source *source = rewrite->source;
    const Site *site = edit->finding->site;
    const char *prefix = edit->finding->rule->prefix;
    g_autofree char *key = enabled_key(edit->finding->name, prefix);
    const GPtrArray *others = namesakes(rewrite, key, prefix);

    for (guint i = 0; others && i < others->len; i++) {
        const Test *other = others->pdata[i];
        const gboolean enabled = !site_test_is_disabled(source, other, rewrite->rules);

        if (other != site->test && (enabled || (other < site->test && is_enabled_now(rewrite, other))) &&
            !branches_exclusive(source, token_at(source, other->macro)->branch, site->branch))
            return rewrite_refuse(edit, "enabling it would collide with %s on line %u", key,
                                  source_line(source, token_at(source, other->macro)->span.start));
    }
    return TRUE;
}

/* Renames the test in REGISTER_TYPED_TEST_SUITE_P(Suite, ...) and FRIEND_TEST(Suite, ...). */
static void strip_registrations(Rewrite *rewrite, const Test *test, const char *prefix)
{
    Source *source = rewrite->source;

    for (int i = first_mention(source, test->name); i != NONE; i = syntax_same_after(source, i))
        if (!header_at(source, i) && tokens_equal(source, token_at(source, i)->parent + 1, test->suite))
            strip(rewrite, i, prefix);
}

/* Renames the class and all that names it. Its tests that stay disabled get the prefix on their own names. */
static gboolean rename_class(Rewrite *rewrite, SiteEdit *edit, int first)
{
    Source *source = rewrite->source;
    const char *prefix = edit->finding->rule->prefix;

    for (int i = first; i != NONE; i = syntax_same_after(source, i)) {
        const Test *test = header_at(source, i);

        strip(rewrite, i, prefix);
        if (!test || is_enabled_now(rewrite, test) || token_has_prefix(source, test->name, prefix))
            continue;
        if (gtest_is_registered_by_name(source, test))
            return rewrite_refuse(edit, "the other tests of its type-parameterised suite have to be enabled with it");

        g_autofree char *name = token_text(source, test->name);
        g_autofree char *disabled = g_strconcat(prefix, name, NULL);
        rewrite_replace(rewrite, (Range){test->name, test->name}, disabled);
    }
    return TRUE;
}

/* The statement that makes the disabled suite another name for the class `base`; `first` is NONE if it is none. */
static Range alias_statement(const Source *source, int name, const char *base)
{
    const Range statement = {name - 1, syntax_statement_last(source, name)};
    g_autofree char *text = tokens_text(source, name + 1, statement.last);
    g_autofree char *using = g_strconcat("=", base, ";", NULL);
    g_autofree char *derived = g_strconcat(":public", base, "{};", NULL);
    g_autoptr(GString) packed = g_string_new(text);

    g_string_replace(packed, " ", "", 0);
    return token_in(source, name - 1, "using class struct") &&
                   (g_str_equal(packed->str, using) || g_str_equal(packed->str, derived))
               ? statement
               : (Range){NONE, NONE};
}

static gboolean enable_suite(Rewrite *rewrite, SiteEdit *edit, const Test *test)
{
    Source *source = rewrite->source;
    const char *prefix = edit->finding->rule->prefix;
    g_autofree char *enabled = without_prefix(source, test->suite, prefix);

    strip(rewrite, test->suite, prefix);
    if (!gtest_suite_is_class(source, test))
        return TRUE;

    const int first = first_mention(source, test->suite);
    const Range alias = alias_statement(source, first, enabled);
    if (alias.first == NONE && syntax_find_name(source, enabled) != NONE)
        return rewrite_refuse(edit, "renaming its class would collide with the name %s", enabled);
    if (!rewrite_once(rewrite, SHARED_DECLARATION, first))
        return TRUE;
    if (alias.first == NONE)
        return rename_class(rewrite, edit, first);

    for (int i = syntax_same_after(source, first); i != NONE; i = syntax_same_after(source, i)) {
        if (!header_at(source, i))
            return rewrite_refuse(edit, "its suite is an alias that is also used on line %u",
                                  source_line(source, token_at(source, i)->span.start));
        if (!is_enabled_now(rewrite, header_at(source, i)))
            return TRUE;
    }
    rewrite_drop_statement(rewrite, alias);
    return TRUE;
}

static gboolean defines_are_plain(const Rewrite *rewrite, const char *macro, const char *name, GArray *defines)
{
    const Source *source = rewrite->source;

    EACH (const Finding, other, rewrite->findings)
        if (other->site->shape == SHAPE_ALIAS && !rewrite_removes(rewrite, other) &&
            span_is(source, directive_word(source, directive_at(source, other->site->directive), 2), macro))
            return FALSE;
    for (int i = 0; i < (int)source->directives->len; i++) {
        const Directive *directive = directive_at(source, i);
        g_autofree char *value = span_text(source, directive_word(source, directive, 3));

        if (!span_is(source, directive_word(source, directive, 2), macro))
            continue;
        if (!span_is(source, directive_word(source, directive, 1), "define") || directive->count != 4 ||
            !g_str_has_suffix(value, name))
            return FALSE;
        g_array_append_val(defines, i);
    }
    return TRUE;
}

/* Once the macro means the same everywhere, it goes and its uses take the plain name. */
static void enable_alias(Rewrite *rewrite, const Finding *finding)
{
    Source *source = rewrite->source;
    const Site *site = finding->site;
    g_autofree char *macro = span_text(source, directive_word(source, directive_at(source, site->directive), 2));
    g_autofree char *name =
        span_text(source, (Span){site->span.start + disabled_prefix_length(source, site->span, finding->rule->prefix),
                                 site->span.end});
    g_autoptr(GArray) defines = g_array_new(FALSE, FALSE, sizeof(int));

    if (!defines_are_plain(rewrite, macro, name, defines)) {
        edits_replace(rewrite->edits, site->span, "%s", name);
        return;
    }
    for (guint i = 0; i < defines->len; i++)
        rewrite_drop_directive(rewrite, g_array_index(defines, int, i));
    for (int i = syntax_find_name(source, macro); i != NONE; i = syntax_same_after(source, i))
        rewrite_replace(rewrite, (Range){i, i}, name);
}

gboolean disabled_rewrite(Rewrite *rewrite, SiteEdit *edit)
{
    const Site *site = edit->finding->site;
    const char *prefix = edit->finding->rule->prefix;

    if (!check_collision(rewrite, edit))
        return FALSE;
    if (site->shape == SHAPE_ALIAS) {
        enable_alias(rewrite, edit->finding);
        return TRUE;
    }
    strip(rewrite, site->anchor, prefix);
    if (site->shape == SHAPE_INSTANTIATION || site->test->suite == NONE)
        return TRUE;
    if (site->anchor == site->test->name)
        strip_registrations(rewrite, site->test, prefix);
    return !token_has_prefix(rewrite->source, site->test->suite, prefix) || enable_suite(rewrite, edit, site->test);
}
