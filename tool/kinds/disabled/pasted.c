/* Tests that get their prefix from a project's macro: TEST(Suite, MAYBE(Name)), or FLAKY_TEST(Suite, Name).
 * The finding is the macro's use. It is in force where a definition that pastes was compiled. */
#include "tool/kinds/disabled/disabled.h"
#include <string.h>

/* The word that gets the prefix, or NONE if that is not the test's name. */
static int pasted_word(const Source *source, const Rule *rule, const Test *test, int macro)
{
    g_autoptr(GArray) arguments = syntax_arguments(source, macro + 1);
    const Range argument = (guint)rule->position <= arguments->len ? g_array_index(arguments, Range, rule->position - 1)
                                                                   : (Range){NONE, NONE};

    return argument.first == argument.last && (argument.first == test->name || argument.first == test->suite)
               ? argument.first
               : NONE;
}

static void match(Matching *matching, const Rule *rule, guint offset)
{
    const Source *source = matching->source;
    const int macro = match_name(matching, rule, offset, NULL);
    const Test *test = outline_test_of(source, macro);
    const int word =
        test && macro < test->close && !test->macros->instance ? pasted_word(source, rule, test, macro) : NONE;
    Finding *finding = word == NONE ? NULL
                                    : site_add(matching, rule, SHAPE_PASTED, token_at(source, macro)->span,
                                               (Range){test->macro, test->close});

    if (!finding)
        return;

    GString *name = g_string_new(test->key);
    const guint length = token_at(source, word)->span.end - token_at(source, word)->span.start;
    finding->name = g_string_free(
        g_string_insert(name, word == test->name ? (gssize)(name->len - length) : 0, rule->prefix), FALSE);
    finding->site->variable = word;
    if (!rule->plain_macro)
        finding->obstacle =
            g_strdup_printf("the macro %s does more than to put %s before the name", rule->learned, rule->prefix);
    site_add_branch_comments(finding->site);
    own_comments_add_header(matching, finding->site, test);
}

static gboolean pastes(const Source *source, const Directive *directive, const Rule *rule)
{
    if (!span_is(source, directive_word(source, directive, 1), "define") ||
        !span_is(source, directive_word(source, directive, 2), rule->learned))
        return FALSE;
    for (int n = 3; n < directive->count; n++)
        if (span_is(source, directive_word(source, directive, n), rule->prefix))
            return TRUE;
    return FALSE;
}

static void places(const ChangeBuilder *builder)
{
    const Site *site = builder->site;
    const Rule *rule = builder->finding->rule;
    CorpusFile *file = corpus_file(builder->corpus, rule->defined_in);
    Source *origin = file ? corpus_source(builder->corpus, file) : NULL;
    g_autofree char *word = token_text(site->source, site->variable);

    interned_append(builder->change->method.renames, interned("%s%s=%zu", rule->prefix, word, strlen(rule->prefix)));
    builder_add_test(builder, site->source, site->test);
    builder->change->tests.names->pdata[0] = (gpointer)intern(builder->finding->name);
    if (!origin) {
        change_obstruct(builder->change, OBLIGATION_COVERED, interned("%s cannot be read", rule->defined_in),
                        "try it by hand, and then `unskip edit` it");
        return;
    }
    EACH_IN (const Directive, directive, origin->directives)
        if (pastes(origin, directive, rule))
            condition_probes_add_definition(builder, origin, directive);
}

static gboolean rewrite_use(Rewrite *rewrite, SiteEdit *edit)
{
    const Site *site = edit->finding->site;
    const char *plain = edit->finding->rule->plain_macro;
    g_autofree char *word = token_text(site->source, site->variable);

    if (*plain)
        rewrite_replace(rewrite, (Range){site->anchor, site->anchor}, plain);
    else
        rewrite_replace(rewrite, (Range){site->anchor, token_at(site->source, site->anchor + 1)->match}, word);
    return TRUE;
}

const KindModule kind_pasted = {
    .removal = "Enable",
    .is_test = TRUE,
    .match = match,
    .context = site_test_body,
    .places = places,
    .probe = disabled_probe,
    .rewrite = rewrite_use,
};
