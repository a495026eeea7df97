/* How other files spell a disabled test: as a friend, in a filter or list, and as the class of its suite. */
#include "tool/frameworks/framework.h"
#include "tool/kinds/disabled/disabled.h"

typedef struct {
    const char *before, *after;
} Name;

static Name name_at(const Source *source, int token, const char *prefix)
{
    g_autofree char *text = token_text(source, token);

    return (Name){intern(text), intern(text + disabled_prefix_length(source, token_at(source, token)->span, prefix))};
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

static void add(GArray *renames, Rename rename)
{
    g_array_append_val(renames, rename);
}

static void add_test_renames(GArray *renames, Name suite, Name name)
{
    const char *word = name.before == name.after ? suite.before : name.before;
    const char *friend = "\\bFRIEND_TEST\\w*\\(\\s*";

    /* Where a class befriends both names, the old one has nothing left to do. */
    add(renames, (Rename){word,
                          interned("(?m)^[ \\t]*%s%s\\s*,\\s*%s\\s*\\);[ \\t]*\\R(?=[^{}]*%s%s\\s*,\\s*%s\\s*\\))",
                                   friend, suite.before, name.before, friend, suite.after, name.after),
                          "", NULL, TRUE});
    add(renames, (Rename){word, interned("(%s)%s(\\s*,\\s*)%s\\b", friend, suite.before, name.before),
                          interned("${1}%s${2}%s", suite.after, name.after), NULL, TRUE});
    add(renames, (Rename){word, interned("\\b%s_%s_Test\\b", suite.before, name.before),
                          interned("%s_%s_Test", suite.after, name.after), NULL, TRUE});
    add(renames, (Rename){word, interned("\\b%s((?:/[\\d*]+)?\\.)%s\\b", suite.before, name.before),
                          interned("%s${1}%s", suite.after, name.after), NULL, FALSE});
}

/* The class loses the prefix everywhere, so the tests that stay disabled get it on their own names. */
static void add_class_renames(GArray *renames, Name suite, const char *prefix)
{
    const char *local = interned("\\b(?:class|struct|using)\\s+%s\\s*[:{=]", suite.before);

    add(renames,
        (Rename){suite.before,
                 interned("(\\b(?!\\w*_(?:SUITE|CASE))\\w*TEST\\w*\\(\\s*)%s(\\s*,\\s*)(?:%s)?", suite.before, prefix),
                 interned("${1}%s${2}%s", suite.after, prefix), local, TRUE});
    add(renames, (Rename){suite.before, interned("\\b%s\\.(?:%s)?(?=\\w)", suite.before, prefix),
                          interned("%s.%s", suite.after, prefix), local, FALSE});
    add(renames, (Rename){suite.before, interned("\\b%s\\b", suite.before), suite.after, local, FALSE});
}

void disabled_add_renames(const Finding *finding, const GPtrArray *site_edits, GArray *renames)
{
    const Site *site = finding->site;
    Source *source = site->source;

    if (site->shape != SHAPE_TEST || site->test->suite == NONE || finding->rule->matcher != MATCHER_TEST_NAME ||
        name_lives_on(finding, site_edits))
        return;

    const Name suite = name_at(source, site->test->suite, finding->rule->prefix);
    const Test *first = outline_test_of(source, syntax_find_name(source, suite.before));
    g_autoptr(GArray) own = g_array_new(FALSE, FALSE, sizeof(Rename));

    /* The renames of tests go before those of any class, which would take their places for tests that stay. */
    add_test_renames(own, suite, name_at(source, site->test->name, finding->rule->prefix));
    g_array_prepend_vals(renames, own->data, own->len);
    if (suite.before != suite.after && gtest_suite_is_class(source, site->test) && first)
        add_class_renames(renames, suite, finding->rule->prefix);
}
