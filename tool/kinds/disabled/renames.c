/* Which names an enabled test changes in other files. */
#include "tool/kinds/disabled/disabled.h"

static NameChange name_at(const Source *source, int token, const char *prefix)
{
    g_autofree char *text = token_text(source, token);

    return (NameChange){intern(text),
                        intern(text + disabled_prefix_length(source, token_at(source, token)->span, prefix))};
}

/* Whether a twin in another #if branch keeps the name. */
static gboolean name_lives_on(const Finding *finding, const GPtrArray *site_edits)
{
    const Site *site = finding->site;
    guint left = 0;

    EACH_IN (const Test, test, site->source->tests)
        left += g_str_equal(test->key, site->test->key);
    EACH (const SiteEdit, edit, site_edits)
        left -= left && edit->finding && edit->action == ACTION_REMOVE && !edit->refusal &&
                edit->finding->site->shape == SHAPE_TEST && g_str_equal(edit->finding->name, finding->name);
    return left > 0;
}

void disabled_add_renames(const Finding *finding, const GPtrArray *site_edits, GArray *renames)
{
    const Site *site = finding->site;
    Source *source = site->source;

    if (site->shape != SHAPE_TEST || site->test->suite == NONE || finding->rule->matcher != MATCHER_TEST_NAME ||
        name_lives_on(finding, site_edits))
        return;

    const NameChange suite = name_at(source, site->test->suite, finding->rule->prefix);
    const Test *first = outline_test_of(source, syntax_find_name(source, suite.before));
    g_autoptr(GArray) own = g_array_new(FALSE, FALSE, sizeof(Rename));

    /* The renames of tests go before those of any class, which would take their places for tests that stay. */
    gtest_add_test_renames(own, suite, name_at(source, site->test->name, finding->rule->prefix));
    g_array_prepend_vals(renames, own->data, own->len);
    if (suite.before != suite.after && gtest_suite_is_class(source, site->test) && first)
        gtest_add_class_renames(renames, suite, finding->rule->prefix);
}
