/* Chooses the tests that answer for a finding on one target. */
#include "tool/sweep/plan.h"
#include <string.h>

#define GTEST_PREFIX "DISABLED_"

static gboolean cell_has(const Cell *cell, const char *test)
{
    return !cell->listing || g_hash_table_contains(cell->listing, test);
}

static gboolean names_disabled_test(const char *test)
{
    return g_str_has_prefix(test, GTEST_PREFIX) || strstr(test, "." GTEST_PREFIX);
}

static GList *sorted_tests(const Cell *cell)
{
    return g_list_sort(g_hash_table_get_keys(cell->listing), (GCompareFunc)strcmp);
}

GPtrArray *plan_file_tests(const Cell *cell, const Source *source, const Rules *rules)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) keys = strings_new();
    GPtrArray *tests = strings_new();

    for (guint i = 0; i < source->tests->len; i++)
        if (!site_test_is_disabled(source, test_at(source, i), rules))
            outline_add_keys(source, test_at(source, i), keys);
    EACH (char, key, keys)
        if (!names_disabled_test(key) && cell_has(cell, key) && g_hash_table_add(seen, key))
            g_ptr_array_add(tests, g_strdup(key));
    return tests;
}

gboolean plan_needs_discovery(const Finding *finding)
{
    return !finding->site->test && (finding->kind == KIND_TOLERANCE || finding->kind == KIND_SKIP);
}

static void choose_instantiated(const Finding *finding, Check *check)
{
    g_autoptr(GList) tests = check->cell->listing ? sorted_tests(check->cell) : NULL;

    for (const GList *test = tests; test; test = test->next) {
        const GPtrArray *instances = g_hash_table_lookup(check->cell->listing, test->data);

        EACH (const char, instance, instances)
            if (g_str_has_prefix(instance, finding->name) && strchr("./", instance[strlen(finding->name)]) &&
                !names_disabled_test(test->data))
                strings_add(check->tests, test->data);
    }
}

static void choose_disabled(const Finding *finding, Check *check)
{
    const Site *site = finding->site;
    const Source *source = site->source;
    g_autoptr(GPtrArray) keys = strings_new();
    g_autofree char *spelled = span_text(source, site->span);

    if (site->shape == SHAPE_TEST)
        strings_add(keys, finding->name);
    for (guint i = 0; site->shape == SHAPE_ALIAS && i < source->tests->len; i++)
        if (outline_may_spell(source, test_at(source, i)->name, spelled) ||
            outline_may_spell(source, test_at(source, i)->suite, spelled))
            outline_add_keys(source, test_at(source, i), keys);
    EACH (const char, key, keys) {
        g_autofree char *enabled = finding_enabled_name(finding, key);

        if (!cell_has(check->cell, key) || (site->shape == SHAPE_ALIAS && !strstr(key, spelled)))
            continue;
        strings_add(check->tests, key);
        if (check->cell->listing && cell_has(check->cell, enabled))
            check_close(check, RESULT_INCONCLUSIVE, "enabling it would collide with the test %s", enabled);
    }
}

static void choose_enclosing(const Sweep *sweep, const Finding *finding, Check *check)
{
    const Site *site = finding->site;
    g_autoptr(GPtrArray) keys = strings_new();

    outline_add_keys(site->source, site->test, keys);
    EACH (const char, key, keys) {
        if (!cell_has(check->cell, key))
            continue;
        strings_add(check->tests, key);
        if (names_disabled_test(key) ||
            (!check->cell->listing && site_test_is_disabled(site->source, site->test, sweep->config->rules)))
            check_close(check, RESULT_INCONCLUSIVE, "it is masked by another workaround: the test %s is disabled", key);
    }
}

/* Every test that could reach it; running them tells which do. */
static void choose_possible(const Sweep *sweep, const Finding *finding, Check *check)
{
    const Site *site = finding->site;

    if (check->cell->listing && !syntax_is_file_local(site->source, site->anchor)) {
        g_autoptr(GList) tests = sorted_tests(check->cell);

        for (const GList *test = tests; test; test = test->next)
            if (!names_disabled_test(test->data))
                g_ptr_array_add(check->tests, g_strdup(test->data));
    } else if (!check->cell->listing && !site->source->tests->len &&
               g_str_equal(check->cell->suite->runner, "command")) {
        strings_add(check->tests, finding->name);
    } else if (!syntax_is_file_local(site->source, site->anchor)) {
        check_close(check, RESULT_INCONCLUSIVE, "other files can reach it, and this runner cannot list their tests");
    } else {
        g_ptr_array_extend_and_steal(check->tests, plan_file_tests(check->cell, site->source, sweep->config->rules));
    }
}

static gboolean is_excluded_by_other(const Sweep *sweep, const Finding *finding, const char *instance)
{
    EACH (const Finding, other, sweep->findings) {
        if (other == finding || other->site->source != finding->site->source ||
            other->site->list.start != finding->site->list.start)
            continue;

        g_autoptr(Pattern) pattern = pattern_new(other->name, NULL);
        if (pattern_in(pattern, instance))
            return TRUE;
    }
    return FALSE;
}

/* A listed name is a test's name or its parameter's; an entry of a text list is a pattern. */
static void choose_listed(const Sweep *sweep, const Finding *finding, Check *check)
{
    const gboolean is_pattern = finding->site->shape == SHAPE_TEXT_ENTRY;
    g_autofree char *escaped = g_regex_escape_string(finding->name, -1);
    g_autofree char *ending = g_strdup_printf("(?:^|[./]|/\\w*_)%s$", escaped);
    g_autoptr(Pattern) pattern = pattern_new(is_pattern ? finding->name : ending, NULL);
    g_autoptr(GList) tests = sorted_tests(check->cell);
    gboolean masked = FALSE;

    for (const GList *test = tests; test; test = test->next) {
        const GPtrArray *instances = g_hash_table_lookup(check->cell->listing, test->data);

        EACH (const char, instance, instances) {
            if (!pattern_in(pattern, instance) || names_disabled_test(instance))
                continue;
            if (is_pattern && is_excluded_by_other(sweep, finding, instance))
                masked = TRUE;
            else
                g_ptr_array_add(check->tests, g_strdup(instance));
        }
    }
    if (!check->tests->len)
        check_close(check, RESULT_INCONCLUSIVE, "%s",
                    masked ? "it is masked: other entries exclude all of its tests too" : "it matches no test");
}

static void choose(const Sweep *sweep, const Finding *finding, Check *check)
{
    if (finding->site->shape == SHAPE_INSTANTIATION)
        choose_instantiated(finding, check);
    else if (finding->kind == KIND_DISABLED_TEST)
        choose_disabled(finding, check);
    else if (finding->kind == KIND_BROKEN_TEST && check->cell->listing)
        choose_listed(sweep, finding, check);
    else if (finding->kind == KIND_BROKEN_TEST)
        strings_add(check->tests, finding->name);
    else if (plan_needs_discovery(finding))
        choose_possible(sweep, finding, check);
    else
        choose_enclosing(sweep, finding, check);
    if (check->open && !check->tests->len)
        check_close(check, RESULT_NOT_APPLICABLE, "its test is not compiled");
}

void plan_tests(Sweep *sweep)
{
    EACH (const Candidate, candidate, sweep->candidates) {
        EACH (Check, check, candidate->checks) {
            const Cell *cell = check->cell;

            check->evidence =
                finding_add_evidence(candidate->finding, cell->target->name, cell->suite->name, cell->sdk);
            if (cell->failure)
                check_close(check, RESULT_INCONCLUSIVE, "the target is down: %s", cell->failure);
            else
                choose(sweep, candidate->finding, check);
        }
    }
}
