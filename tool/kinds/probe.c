#include "tool/kinds/probe.h"

#include "tool/base/embedded.h"
#include "tool/cleanup/cleanup.h"
#include "tool/kinds/site.h"
#include "tool/kinds/witness.h"
#include <string.h>

typedef struct {
    const Rules *rules;
    Source *source;
    Edits *edits;
    const char *space;
    GHashTable *witnessed; /* tokens: bodies that have their probes */
} Probing;

static void add_witnesses(Probing *probing, const Test *test)
{
    const Test *const first = test_at(probing->source, 0);
    const Test *const end = first + probing->source->tests->len;

    if (test->body == NONE || !g_hash_table_add(probing->witnessed, GINT_TO_POINTER(test->end)))
        return;
    /* The last of twin headers is the one that the shared body follows directly. */
    while (test + 1 < end && test[1].end == test->end)
        test++;
    witness_test(probing->edits, probing->source, probing->rules, test, probing->space);
    for (; test > first && test[-1].end == test->end; test--)
        if (test[-1].body != test->body)
            edits_insert(probing->edits, token_at(probing->source, test[-1].body)->span.end,
                         " ::%s::hit(\"" PROBE_ENTER "\");", probing->space);
}

static void mark_body(Probing *probing, const Finding *finding, const Test *test)
{
    if (test->body != NONE)
        edits_insert(probing->edits, token_at(probing->source, test->body)->span.end, " ::%s::hit(\"%s\");",
                     probing->space, finding->id);
    add_witnesses(probing, test);
}

/* GoogleTest can be told to run a disabled test. Other frameworks need it enabled. */
static void probe_test(Probing *probing, const Finding *finding)
{
    const Source *source = probing->source;
    const Site *site = finding->site;
    g_autofree char *macro = site->shape == SHAPE_ALIAS
                                 ? span_text(source, directive_word(source, directive_at(source, site->directive), 2))
                                 : NULL;

    if (finding->rule->matcher == MATCHER_TEST_MACRO)
        edits_replace(probing->edits, (Span){site->span.start, site->span.start + (guint)strlen(finding->rule->prefix)},
                      "%s", "");
    if (site->shape == SHAPE_TEST)
        mark_body(probing, finding, site->test);
    for (guint i = 0; site->shape != SHAPE_TEST && i < source->tests->len; i++) {
        const Test *test = test_at(source, i);

        if (macro ? token_is(source, test->name, macro) || token_is(source, test->suite, macro)
                  : tokens_equal(source, test->suite, site->test->suite))
            mark_body(probing, finding, test);
    }
}

/* A value read from the environment is no constant expression. */
static void drop_constexpr(Probing *probing, int token)
{
    const Source *source = probing->source;
    const int first = syntax_statement_first(source, token);
    const gboolean local = syntax_function(source, token) != NONE;
    gboolean is_static = FALSE;

    for (int i = first; i < token; i++)
        is_static |= token_is(source, i, "static");
    for (int i = first; i < token; i++) {
        if (!token_is(source, i, "constexpr"))
            continue;
        if (token_is(source, i + 1, "const") || token_is(source, i - 1, "const"))
            edits_replace(probing->edits, token_at(source, i)->span, "%s", "");
        else /* a static local needs no capture, just as the constant needed none */
            edits_replace(probing->edits, token_at(source, i)->span, "%s",
                          local && !is_static ? "static const" : "const");
    }
}

/* The mentions that read a tolerance's variable. */
static GArray *variable_reads(const Site *site)
{
    const int declaration = syntax_declaration(site->source, site->variable);
    g_autoptr(GArray) mentions = syntax_mentions(site->source, declaration == NONE ? site->variable : declaration);
    GArray *reads = g_array_new(FALSE, FALSE, sizeof(int));

    for (guint i = 0; i < mentions->len; i++) {
        const int name = g_array_index(mentions, int, i);

        if (!syntax_is_definition(site->source, name) &&
            !token_is(site->source, token_at(site->source, name)->parent, "["))
            g_array_append_val(reads, name);
    }
    return reads;
}

static void probe_tolerance(Probing *probing, const Finding *finding)
{
    const Source *source = probing->source;
    const Site *site = finding->site;
    const char *type = strpbrk(finding->value, ".eE") && !strpbrk(finding->value, "fF") ? "double" : "float";

    edits_replace(probing->edits, site->span, "::%s::value<%s>(\"%s\", %s)", probing->space,
                  site->type ? site->type : type, finding->id, finding->value);
    drop_constexpr(probing, site->anchor);
    if (site->shape != SHAPE_VARIABLE)
        return;

    g_autoptr(GArray) reads = variable_reads(site);
    for (guint i = 0; i < reads->len; i++) {
        const int name = g_array_index(reads, int, i);

        edits_insert(probing->edits, token_at(source, syntax_qualified_start(source, name))->span.start,
                     "(::%s::hit(\"%s" PROBE_USE "\"), ", probing->space, finding->id);
        edits_insert(probing->edits, token_at(source, name)->span.end, ")");
    }
}

/* A switched-off entry stays in its list under a name that no test has. */
static void probe_entry(Probing *probing, const Finding *finding)
{
    const Source *source = probing->source;
    const Site *site = finding->site;
    const gboolean wrapped = token_is(source, site->anchor + 1, ")") && site->anchor - 2 > site->variable + 2 &&
                             token_at(source, site->anchor - 2)->kind == TOKEN_NAME;
    const Range name = {site->anchor - (wrapped ? 2 : 0), site->anchor + wrapped};
    g_autofree char *written = tokens_text(source, name.first, name.last);
    g_autoptr(GString) other = g_string_new(written);
    const char *quote = strrchr(other->str, '"');

    g_string_insert(other, quote ? quote - other->str : 0, "-unskipped");
    edits_insert(probing->edits, token_at(source, name.first)->span.start, "(::%s::off(\"%s\") ? %s : ", probing->space,
                 finding->id, other->str);
    edits_insert(probing->edits, token_at(source, name.last)->span.end, ")");
    if (site->shape == SHAPE_ELEMENT)
        drop_constexpr(probing, site->variable);
}

/* The branch that stands in for statements gets a copy of them, on one line. */
static void probe_skip(Probing *probing, const Finding *finding)
{
    const Source *source = probing->source;
    const Site *site = finding->site;
    g_autofree char *copy = NULL;

    if (site->shape == SHAPE_COMPILED_OUT) {
        const Branch *branch = branch_at(source, site->branch);
        const Branch *other = branch_at(source, branch->next == NONE ? branch->head : branch->next);
        g_autofree char *statements = tokens_text(source, other->first, other->end - 1);

        copy = g_strdup_printf("{ %s ::%s::hit(\"" PROBE_CHECK "\"); }", statements, probing->space);
    }
    if (site->range.first == NONE) {
        edits_insert(probing->edits, source_next_line(source, site->span.end), "if (::%s::off(\"%s\")) %s ",
                     probing->space, finding->id, copy);
        return;
    }
    edits_insert(probing->edits, site->extent.start, "if (::%s::off(\"%s\")) %s else { ", probing->space, finding->id,
                 copy ? copy : "{}");
    edits_insert(probing->edits, site->extent.end, " }");
}

static void (*const probers[KIND_COUNT])(Probing *, const Finding *) = {
    [KIND_DISABLED_TEST] = probe_test,
    [KIND_TOLERANCE] = probe_tolerance,
    [KIND_BROKEN_TEST] = probe_entry,
    [KIND_SKIP] = probe_skip,
};

/* A list outside C++ cannot be switched at run time, so the probe build simply goes without its entries. */
static GBytes *remove_entries(const Rules *rules, const GPtrArray *findings)
{
    g_autoptr(GPtrArray) changes = changes_new();

    EACH (Finding, finding, findings)
        changes_add(changes, finding, ACTION_REMOVE, NULL);
    return cleanup_apply(rules, findings, changes);
}

GBytes *probe_apply(const Rules *rules, const GPtrArray *findings, gboolean name_tests)
{
    const Site *first = ((const Finding *)findings->pdata[0])->site;

    if (first->shape == SHAPE_TEXT_ENTRY)
        return remove_entries(rules, findings);

    Source *source = first->source;
    g_autoptr(Edits) edits = edits_new(source);
    g_autoptr(GHashTable) witnessed = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) prologue = g_string_new(embedded_text("tool/kinds/probe.inc"));
    Probing probing = {rules, source, edits, name_tests ? "unskip_gtest" : "unskip_plain", witnessed};
    gboolean all_tests = FALSE;

    g_string_replace(prologue, "@SPACE@", probing.space, 0);
    g_string_replace(prologue, "@NAMED@", name_tests ? "1" : "0", 0);
    edits_insert(edits, source_line_start(source, 0), "%s", prologue->str);

    /* Statement marks come first, so that they stand before any expression probe at the same offset. */
    EACH (const Finding, finding, findings) {
        if (finding->site->test)
            add_witnesses(&probing, finding->site->test);
        all_tests |= !finding->site->test && finding->kind == KIND_SKIP;
    }
    for (guint i = 0; all_tests && i < source->tests->len; i++)
        add_witnesses(&probing, test_at(source, i));
    witness_death_tests(edits, source, rules, probing.space);
    EACH (const Finding, finding, findings)
        probers[finding->kind](&probing, finding);

    GBytes *probed = edits_apply(edits);
    return probed ? probed : g_bytes_ref(source->bytes);
}

const char *probe_obstacle(const Finding *finding)
{
    const Site *site = finding->site;

    if (finding->kind != KIND_TOLERANCE || syntax_function(site->source, site->anchor) != NONE)
        return NULL;
    if (site->shape != SHAPE_VARIABLE)
        return token_is(site->source, site->range.first - 1, "=")
                   ? NULL /* a default argument, which each call evaluates */
                   : "it is evaluated at start-up, so no probe can tell which tests use it";
    if (!syntax_is_file_local(site->source, site->variable))
        return "other files can use this constant, and no probe can tell which of their tests do";

    g_autoptr(GArray) reads = variable_reads(site);
    for (guint i = 0; i < reads->len; i++)
        if (syntax_function(site->source, g_array_index(reads, int, i)) == NONE)
            return "another constant is made from it, so no probe can tell which tests use it";
    return NULL;
}
