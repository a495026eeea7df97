#include "tool/model/learned_rules.h"

typedef struct {
    Rule rule;
    TestMacros macros;
    char *names[2];
} Learned;

#define AT(member) offsetof(Rule, member)
const gsize learned_texts[] = {AT(learned), AT(default_value), AT(defined_in), AT(plain_macro), 0};
const gsize learned_numbers[] = {AT(matcher),         AT(position),      AT(through_helpers),
                                 AT(except_usual),    AT(conditional),   AT(states_fault),
                                 AT(has_own_default), AT(numbered_last), 0};

static GMutex lock;

static const char *key_of(const Rule *rule)
{
    g_autoptr(GString) key = g_string_new(rule->id);

    for (const gsize *member = learned_texts; *member; member++) {
        const char *text = G_STRUCT_MEMBER(const char *, rule, *member);

        g_string_append_printf(key, "\n%s%s", text ? "=" : "", text ? text : "");
    }
    for (const gsize *member = learned_numbers; *member; member++)
        g_string_append_printf(key, "\n%u", G_STRUCT_MEMBER(guint, rule, *member));
    return intern(key->str);
}

static void learned_free(gpointer learned)
{
    pattern_free(((Learned *)learned)->rule.name);
    g_free(learned);
}

GHashTable *learned_store_new(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, learned_free);
}

LearnedRules *learned_rules_new(void)
{
    return g_memdup2(&(LearnedRules){g_ptr_array_new(), g_ptr_array_new()}, sizeof(LearnedRules));
}

void learned_rules_free(LearnedRules *lessons)
{
    g_ptr_array_unref(lessons->tests);
    g_ptr_array_unref(lessons->rules);
    g_free(lessons);
}

static gboolean add_once(GPtrArray *list, gpointer item)
{
    const gboolean is_new = !g_ptr_array_find(list, item, NULL);

    if (is_new)
        g_ptr_array_add(list, item);
    return is_new;
}

gboolean learned_rules_add_macro(LearnedRules *lessons, const Rules *rules, const char *macro, TestMacros model)
{
    const char *key = interned("%s %u %u %u %u %s", macro, model.suite, model.name, model.instance, model.title,
                               model.fixed_suite ? model.fixed_suite : "");
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    Learned *learned = g_hash_table_lookup(rules->learned, key);

    if (!learned) {
        learned = g_memdup2(&(Learned){.macros = model, .names = {(char *)intern(macro)}}, sizeof *learned);
        learned->macros.macros = learned->names;
        g_hash_table_insert(rules->learned, (gpointer)key, learned);
    }
    return add_once(lessons->tests, &learned->macros);
}

gboolean learned_rules_add_rule(LearnedRules *lessons, const Rules *rules, Rule model)
{
    const char *key = key_of(&model);
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    Learned *learned = g_hash_table_lookup(rules->learned, key);

    if (!learned) {
        learned = g_memdup2(&(Learned){.rule = model}, sizeof *learned);
        learned->rule.trigger = learned->rule.name = pattern_new(interned("\\b\\Q%s\\E\\b", model.learned), NULL);
        g_hash_table_insert(rules->learned, (gpointer)key, learned);
    }
    return add_once(lessons->rules, &learned->rule);
}

void learned_rules_add_all(LearnedRules *lessons, const LearnedRules *more)
{
    EACH (TestMacros, macros, more->tests)
        add_once(lessons->tests, macros);
    EACH (Rule, rule, more->rules)
        add_once(lessons->rules, rule);
}
