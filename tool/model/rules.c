#include "tool/model/rules.h"

#include "tool/base/embedded.h"
#include "tool/base/error.h"
#include "tool/base/packing.h"
#include "tool/model/learned_rules.h"
#include <math.h>
#include <string.h>

typedef struct {
    guint version;
    char *name;
    GPtrArray *rules, *tests, *platforms, *conditions;
    Pattern *words[WORDS_COUNT];
    char **sdk_names, **backend_down;
} Pack;

static const struct {
    const char *name;
    Kind kind;
} matchers[MATCHER_PASTED_PREFIX] = {
    [MATCHER_TEST_NAME] = {"test-name", KIND_DISABLED_TEST},
    [MATCHER_TEST_MACRO] = {"test-macro", KIND_DISABLED_TEST},
    [MATCHER_CONSTRUCTOR] = {"constructor", KIND_TOLERANCE},
    [MATCHER_ARGUMENT] = {"argument", KIND_TOLERANCE},
    [MATCHER_LABEL] = {"label", KIND_TOLERANCE},
    [MATCHER_LIST] = {"list", KIND_BROKEN_TEST},
    [MATCHER_TEXT_LIST] = {"text-list", KIND_BROKEN_TEST},
    [MATCHER_SKIP] = {"skip", KIND_SKIP},
    [MATCHER_COMPILED_OUT] = {"compiled-out", KIND_SKIP},
    [MATCHER_NOTED_SKIP] = {"noted-skip", KIND_SKIP},
    [MATCHER_TEST_TAG] = {"test-tag", KIND_DISABLED_TEST},
    [MATCHER_DECORATOR] = {"decorator", KIND_DISABLED_TEST},
    [MATCHER_TEST_ARGUMENT] = {"test-argument", KIND_DISABLED_TEST},
    [MATCHER_LEFT_OUT] = {"left-out", KIND_DISABLED_TEST},
    [MATCHER_FILTER] = {"filter", KIND_BROKEN_TEST},
    [MATCHER_TEST_PROPERTY] = {"test-property", KIND_BROKEN_TEST},
    [MATCHER_REMOVED_SOURCE] = {"removed-source", KIND_BROKEN_TEST},
};

static const Field example_fields[] = {
    {FIELD("match", FIELD_TEXTS, Rule, matching)},
    {FIELD("ignore", FIELD_TEXTS, Rule, not_matching)},
    {0},
};

static const Field rule_fields[] = {
    {FIELD("id", FIELD_TEXT, Rule, id), .required = TRUE},
    {FIELD("description", FIELD_TEXT, Rule, description)},
    {FIELD("match", FIELD_TEXT, Rule, match), .required = TRUE},
    {FIELD("name", FIELD_NAME, Rule, name)},
    {FIELD("trigger", FIELD_PATTERN, Rule, trigger)},
    {FIELD("prefix", FIELD_TEXT, Rule, prefix)},
    {FIELD("position", FIELD_TEXT, Rule, position_text)},
    {FIELD("default", FIELD_TEXT, Rule, default_value)},
    {FIELD("hold", FIELD_TEXT, Rule, hold)},
    {FIELD("files", FIELD_TEXTS, Rule, files)},
    {FIELD("list", FIELD_PATTERN, Rule, list)},
    {FIELD("entry", FIELD_PATTERN, Rule, entry)},
    {FIELD("comment", FIELD_PATTERN, Rule, comment)},
    {FIELD("provider", FIELD_PATTERN, Rule, provider)},
    {FIELD("replacement", FIELD_TEXT, Rule, replacement)},
    {FIELD("through_helpers", FIELD_FLAG, Rule, through_helpers)},
    {FIELD("except_usual", FIELD_FLAG, Rule, except_usual)},
    {FIELD("needs_excuse", FIELD_FLAG, Rule, needs_excuse)},
    {FIELD("needs_fault", FIELD_FLAG, Rule, needs_fault)},
    {FIELD("conditional", FIELD_FLAG, Rule, conditional)},
    {.key = "examples", .type = FIELD_SECTION, .fields = example_fields},
    {0},
};

static const Field test_fields[] = {
    {FIELD("macros", FIELD_TEXTS, TestMacros, macros), .required = TRUE},
    {FIELD("suite", FIELD_COUNT, TestMacros, suite)},
    {FIELD("name", FIELD_COUNT, TestMacros, name)},
    {FIELD("instance", FIELD_COUNT, TestMacros, instance)},
    {FIELD("title", FIELD_COUNT, TestMacros, title)},
    {FIELD("by_line", FIELD_FLAG, TestMacros, by_line)},
    {FIELD("opens", FIELD_TEXT, TestMacros, opens)},
    {FIELD("closes", FIELD_TEXT, TestMacros, closes)},
    {0},
};

static const Field platform_fields[] = {
    {FIELD("tag", FIELD_TEXT, Platform, tag), .required = TRUE},
    {FIELD("pattern", FIELD_NAME, Platform, pattern), .required = TRUE},
    {0},
};

static const Field word_fields[] = {
    {FIELD("excuse", FIELD_PATTERN, Pack, words[WORDS_EXCUSE])},
    {FIELD("log", FIELD_PATTERN, Pack, words[WORDS_LOG])},
    {FIELD("printed", FIELD_PATTERN, Pack, words[WORDS_PRINTED])},
    {FIELD("description", FIELD_PATTERN, Pack, words[WORDS_DESCRIPTION])},
    {FIELD("on_purpose", FIELD_PATTERN, Pack, words[WORDS_ON_PURPOSE])},
    {FIELD("on_purpose_name", FIELD_PATTERN, Pack, words[WORDS_ON_PURPOSE_NAME])},
    {FIELD("warning", FIELD_PATTERN, Pack, words[WORDS_WARNING])},
    {FIELD("need", FIELD_PATTERN, Pack, words[WORDS_NEED])},
    {FIELD("opt_in", FIELD_PATTERN, Pack, words[WORDS_OPT_IN])},
    {FIELD("flaky", FIELD_PATTERN, Pack, words[WORDS_FLAKY])},
    {FIELD("not_onset", FIELD_PATTERN, Pack, words[WORDS_NOT_ONSET])},
    {FIELD("works", FIELD_PATTERN, Pack, words[WORDS_WORKS])},
    {FIELD("failure", FIELD_PATTERN, Pack, words[WORDS_FAILURE])},
    {FIELD("heading", FIELD_PATTERN, Pack, words[WORDS_HEADING])},
    {FIELD("place", FIELD_PATTERN, Pack, words[WORDS_PLACE])},
    {FIELD("place_noun", FIELD_PATTERN, Pack, words[WORDS_PLACE_NOUN])},
    {FIELD("input", FIELD_PATTERN, Pack, words[WORDS_INPUT])},
    {FIELD("filler", FIELD_PATTERN, Pack, words[WORDS_FILLER])},
    {FIELD("stop", FIELD_PATTERN, Pack, words[WORDS_STOP])},
    {FIELD("verb", FIELD_PATTERN, Pack, words[WORDS_VERB])},
    {FIELD("takes_on", FIELD_PATTERN, Pack, words[WORDS_TAKES_ON])},
    {FIELD("platform_macro", FIELD_PATTERN, Pack, words[WORDS_PLATFORM_MACRO])},
    {FIELD("assertion", FIELD_PATTERN, Pack, words[WORDS_ASSERTION])},
    {FIELD("fault", FIELD_PATTERN, Pack, words[WORDS_FAULT])},
    {FIELD("capability", FIELD_PATTERN, Pack, words[WORDS_CAPABILITY])},
    {FIELD("requirement", FIELD_PATTERN, Pack, words[WORDS_REQUIREMENT])},
    {FIELD("death_assertion", FIELD_PATTERN, Pack, words[WORDS_DEATH_ASSERTION])},
    {0},
};

static const Field pack_fields[] = {
    {FIELD("version", FIELD_COUNT, Pack, version)},
    {FIELD("name", FIELD_TEXT, Pack, name)},
    {FIELD("rules", FIELD_LIST, Pack, rules), .fields = rule_fields, .item_size = sizeof(Rule)},
    {FIELD("tests", FIELD_LIST, Pack, tests), .fields = test_fields, .item_size = sizeof(TestMacros)},
    {FIELD("platforms", FIELD_LIST, Pack, platforms), .fields = platform_fields, .item_size = sizeof(Platform)},
    {FIELD("conditions", FIELD_LIST, Pack, conditions), .fields = platform_fields, .item_size = sizeof(Platform)},
    {FIELD("sdk_names", FIELD_TEXTS, Pack, sdk_names)},
    {FIELD("backend_down", FIELD_TEXTS, Pack, backend_down)},
    {.key = "words", .type = FIELD_SECTION, .fields = word_fields},
    {0},
};

/* The key that a rule's matcher needs and the rule lacks, or NULL. */
static const char *missing_key(const Rule *rule)
{
    switch (rule->matcher) {
    case MATCHER_TEST_NAME:
    case MATCHER_TEST_MACRO:
        if (!rule->prefix || !*rule->prefix)
            return "prefix";
        return rule->trigger ? NULL : "trigger";
    case MATCHER_COMPILED_OUT:
    case MATCHER_NOTED_SKIP:
    case MATCHER_LEFT_OUT:
        return rule->trigger ? NULL : "trigger";
    case MATCHER_TEST_TAG:
        return rule->entry ? NULL : "entry";
    case MATCHER_FILTER:
        if (!*rule->files)
            return "files";
        return rule->list ? NULL : "list";
    case MATCHER_TEST_PROPERTY:
    case MATCHER_REMOVED_SOURCE:
        if (!*rule->files)
            return "files";
        return rule->name ? NULL : "name";
    case MATCHER_TEXT_LIST:
        if (!*rule->files)
            return "files";
        if (!rule->list)
            return "list";
        return rule->entry ? NULL : "entry";
    default:
        if (rule->matcher == MATCHER_ARGUMENT && !rule->position_text)
            return "position";
        if (rule->matcher == MATCHER_TEST_ARGUMENT && !rule->replacement)
            return "replacement";
        return rule->name ? NULL : "name";
    }
}

static gboolean check_rule(const Document *document, Rule *rule, GError **error)
{
    g_autoptr(GPtrArray) known = strings_new();
    gint64 position = 0;

    for (rule->matcher = 0; rule->matcher < G_N_ELEMENTS(matchers); rule->matcher++) {
        if (g_str_equal(matchers[rule->matcher].name, rule->match))
            break;
        strings_add(known, matchers[rule->matcher].name);
    }
    if (rule->matcher == G_N_ELEMENTS(matchers)) {
        g_autofree char *names = strings_join(known, ", ");

        return document_fail(document, rule, "match", error, "'%s' is none of %s", rule->match, names);
    }
    rule->kind = matchers[rule->matcher].kind;
    if (missing_key(rule))
        return document_fail(document, rule, missing_key(rule), error, "required by `match: %s`", rule->match);
    if (rule->default_value && isnan(rule_default(rule)))
        return document_fail(document, rule, "default", error, "expected a C++ number, such as 1e-5f");
    if (g_strcmp0(rule->position_text, "last") == 0)
        position = POSITION_LAST;
    else if (rule->position_text && !g_ascii_string_to_signed(rule->position_text, 10, 1, G_MAXINT, &position, NULL))
        return document_fail(document, rule, "position", error, "expected a number from 1, or `last`");
    rule->position = (int)position;
    if (!rule->trigger)
        rule->trigger = rule->matcher == MATCHER_TEXT_LIST || rule->matcher == MATCHER_FILTER ? rule->list
                        : rule->matcher == MATCHER_TEST_TAG                                   ? rule->entry
                                                                                              : rule->name;
    if (!rule->description)
        rule->description = rule->id;
    return TRUE;
}

gboolean rules_check_signs(const Document *document, gconstpointer item, char *const *signs, GError **error)
{
    for (; *signs; signs++)
        if (!(*signs)[strspn(*signs, " \t")] || strpbrk(*signs, "\r\n"))
            return document_fail(document, item, "backend_down", error,
                                 "expected words that stand on one line of a log");
    return TRUE;
}

static gboolean check_pack(const Document *document, const Pack *pack, GError **error)
{
    if (pack->version > 1)
        return document_fail(document, pack, "version", error, "this unskip reads version 1; upgrade it");
    EACH (Rule, rule, pack->rules)
        if (!check_rule(document, rule, error))
            return FALSE;
    EACH (const TestMacros, macros, pack->tests) {
        if (!macros->name && !macros->instance && !macros->title)
            return document_fail(document, macros, "name", error, "give the position of the test's name");
        if (macros->instance && !macros->suite)
            return document_fail(document, macros, "suite", error, "required by `instance`");
    }
    return rules_check_signs(document, pack, pack->backend_down, error);
}

gboolean rule_reads_text(const Rule *rule)
{
    return rule->matcher == MATCHER_TEXT_LIST || rule->matcher == MATCHER_FILTER ||
           rule->matcher == MATCHER_TEST_PROPERTY || rule->matcher == MATCHER_REMOVED_SOURCE;
}

gboolean rules_is_path(const char *pack)
{
    return strchr(pack, '/') || strchr(pack, '.');
}

static gboolean load_pack(Rules *rules, const char *name, const char *directory, gboolean chosen, GPtrArray *packs,
                          GError **error)
{
    Pack *pack = document_allocate(rules->document, sizeof *pack);
    const gboolean own = rules_is_path(name);
    g_autofree char *path = own ? g_canonicalize_filename(name, directory) : g_strdup_printf("rules/%s.yaml", name);
    const char *text = own ? NULL : embedded_text(path);

    if (!own && !text)
        return fail(error, STATUS_BAD_INPUT, "no built-in rule pack is named '%s'", name);
    if (!(own ? document_load_file(rules->document, path, pack_fields, pack, error)
              : document_load(rules->document, path, text, strlen(text), pack_fields, pack, error)) ||
        !check_pack(rules->document, pack, error))
        return FALSE;

    g_ptr_array_add(packs, pack);
    if (chosen)
        g_ptr_array_extend(rules->rules, pack->rules, NULL, NULL);
    g_ptr_array_extend(rules->platforms, pack->platforms, NULL, NULL);
    g_ptr_array_extend(rules->conditions, pack->conditions, NULL, NULL);
    g_ptr_array_extend(rules->tests, pack->tests, NULL, NULL);
    for (char **sign = pack->backend_down; *sign; sign++)
        g_ptr_array_add(rules->backend_down, *sign);
    return TRUE;
}

static gboolean compile_sdk_version(Rules *rules, GError **error)
{
    g_autoptr(GString) names = g_string_new("(?<!CUDA |Android |Windows |Vulkan )SDK");

    EACH (const char, name, rules->sdk_names) {
        g_autofree char *escaped = pattern_escape(name);

        g_string_append_printf(names, "|%s", escaped);
    }
    /* A name before the number, a name after it, or a release such as "with 2.34" that ends its clause. */
    g_autofree char *expression =
        g_strdup_printf("(?i)\\b(?:%s)(?:[ -]+(?:SDK|EP|HTP|CPU|GPU|version|release))*(?:[ -]+v?|v)"
                        "(?<version>\\d+\\.\\d{1,3}(?:\\.\\d+)*+)(?![\\w%%])"
                        "|(?<![\\w.=])v?(?<version>\\d+\\.\\d{1,3}(?:\\.\\d+)*+) (?:%s)\\b"
                        "|\\b(?:with|since|after) v?(?<version>[1-9]\\.\\d\\d(?:\\.\\d+)*+)(?=[,;:)]|\\.?$|\\. )",
                        names->str, names->str);
    rules->sdk_version = pattern_new(expression, error);
    return rules->sdk_version != NULL;
}

/* The last pack to name a macro is asked first. */
static void add_test_macro(const Rules *rules, char *macro, TestMacros *macros)
{
    if (!g_hash_table_contains(rules->test_macros, macro))
        g_hash_table_insert(rules->test_macros, macro, g_ptr_array_new());
    g_ptr_array_insert(g_hash_table_lookup(rules->test_macros, macro), 0, macros);
}

static int by_length(gconstpointer a, gconstpointer b)
{
    return (int)strlen(a) - (int)strlen(b);
}

static void find_test_words(Rules *rules)
{
    g_autoptr(GList) macros = g_list_sort(g_hash_table_get_keys(rules->test_macros), by_length);
    g_autoptr(GPtrArray) words = g_ptr_array_new();

    for (const GList *macro = macros; macro; macro = macro->next) {
        gboolean holds_another = FALSE;

        EACH (const char, word, words)
            holds_another |= strstr(macro->data, word) != NULL;
        if (!holds_another)
            g_ptr_array_add(words, macro->data);
    }
    EACH (const char, word, words)
        pattern_add_word(&rules->test_words, word);
}

static gboolean compile(Rules *rules, const GPtrArray *packs, char *const *sdk_names, GError **error)
{
    g_autoptr(GPtrArray) triggers = g_ptr_array_new();

    for (WordList list = 0; list < WORDS_COUNT; list++)
        EACH (const Pack, pack, packs)
            pattern_add_alternative(&rules->words[list], pack->words[list]);
    EACH (TestMacros, macros, rules->tests) {
        for (char **macro = macros->macros; *macro; macro++)
            add_test_macro(rules, *macro, macros);
        if (macros->opens && macros->closes) {
            add_test_macro(rules, macros->opens, macros);
            add_test_macro(rules, macros->closes, macros);
        }
    }
    find_test_words(rules);
    for (char *const *name = sdk_names; *name; name++)
        strings_add(rules->sdk_names, *name);
    EACH (const Pack, pack, packs)
        for (char **name = pack->sdk_names; !*sdk_names && *name; name++)
            strings_add(rules->sdk_names, *name);
    EACH (const Rule, rule, rules->rules)
        if (!rule_reads_text(rule))
            g_ptr_array_add(triggers, rule->trigger);
    /* A keep mark in a file without workarounds gets a warning. */
    rules->mark = PATTERN("unskip:");
    g_ptr_array_add(triggers, (gpointer)rules->mark);
    rules->prefilter = sieve_new(triggers);
    return compile_sdk_version(rules, error);
}

static void tag_free(gpointer data)
{
    Platform *tag = data;

    g_free(tag->tag);
    pattern_free(tag->pattern);
    g_free(tag);
}

static gboolean has_tag(const GPtrArray *platforms, const char *tag)
{
    EACH (const Platform, platform, platforms)
        if (g_ascii_strcasecmp(platform->tag, tag) == 0)
            return TRUE;
    return FALSE;
}

void rules_add_tags(Rules *rules, char *const *tags)
{
    for (; *tags; tags++) {
        if (!**tags || has_tag(rules->platforms, *tags) || has_tag(rules->conditions, *tags) ||
            has_tag(rules->tags, *tags))
            continue;

        g_auto(GStrv) words = g_strsplit_set(*tags, "-_ ", -1);
        g_autoptr(GString) expression = g_string_new("(?i)(?<!\\w)");
        for (char **word = words; *word; word++) {
            g_autofree char *escaped = pattern_escape(*word);

            g_string_append_printf(expression, "%s%s", escaped, word[1] ? "[-_ ]?" : "(?!\\w)");
        }

        Platform *tag = g_new0(Platform, 1);
        *tag = (Platform){g_ascii_strdown(*tags, -1), pattern_new(expression->str, NULL)};
        g_ptr_array_add(rules->tags, tag);
    }
}

/* It finds what unskip itself writes, so it is always chosen. */
#define OWN_PACK "quarantine"

Rules *rules_load(char *const *chosen, const char *directory, char *const *sdk_names, GError **error)
{
    g_autoptr(Rules) rules = g_new0(Rules, 1);
    g_autoptr(GPtrArray) packs = g_ptr_array_new();
    g_auto(GStrv) built_in = embedded_names("rules");

    rules->document = document_new();
    rules->rules = g_ptr_array_new();
    rules->tests = g_ptr_array_new();
    rules->platforms = g_ptr_array_new();
    rules->conditions = g_ptr_array_new();
    rules->tags = g_ptr_array_new_with_free_func(tag_free);
    rules->sdk_names = strings_new();
    rules->backend_down = g_ptr_array_new();
    rules->test_macros = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    rules->learned = learned_store_new();
    rules->places_by_text = g_hash_table_new_full(text_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);

    /* The first rule to match a place takes it, so users' packs come before the built-in ones. */
    if (!load_pack(rules, OWN_PACK, directory, TRUE, packs, error))
        return NULL;
    for (char *const *name = chosen; *name; name++)
        if (!g_strv_contains((const char *const *)built_in, *name) &&
            !load_pack(rules, *name, directory, TRUE, packs, error))
            return NULL;
    for (char **name = built_in; *name; name++)
        if (!g_str_equal(*name, OWN_PACK) &&
            !load_pack(rules, *name, directory, !*chosen || g_strv_contains((const char *const *)chosen, *name), packs,
                       error))
            return NULL;
    return compile(rules, packs, sdk_names, error) ? g_steal_pointer(&rules) : NULL;
}

void rules_free(Rules *rules)
{
    for (WordList list = 0; list < WORDS_COUNT; list++)
        pattern_free(rules->words[list]);
    pattern_free(rules->sdk_version);
    g_clear_pointer(&rules->prefilter, sieve_free);
    g_hash_table_unref(rules->test_macros);
    g_hash_table_unref(rules->learned);
    g_hash_table_unref(rules->places_by_text);
    g_ptr_array_unref(rules->sdk_names);
    g_ptr_array_unref(rules->backend_down);
    g_ptr_array_unref(rules->platforms);
    g_ptr_array_unref(rules->conditions);
    g_ptr_array_unref(rules->tags);
    g_ptr_array_unref(rules->tests);
    pattern_free(rules->test_words);
    g_ptr_array_unref(rules->rules);
    document_free(rules->document);
    g_free(rules);
}

gboolean rules_say(const Rules *rules, WordList list, const char *text)
{
    return pattern_in(rules->words[list], text);
}

double rule_default(const Rule *rule)
{
    return rule->default_value ? literal_value(rule->default_value) : NAN;
}
