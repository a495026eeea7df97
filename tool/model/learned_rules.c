#include "tool/model/learned_rules.h"

typedef struct {
    Rule rule;
    TestMacros macros;
    char *names[2];
} Stored;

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

static void stored_free(gpointer stored)
{
    pattern_free(((Stored *)stored)->rule.name);
    g_free(stored);
}

GHashTable *learned_store_new(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, stored_free);
}

LearnedRules *learned_rules_new(void)
{
    return g_memdup2(&(LearnedRules){g_ptr_array_new(), g_ptr_array_new()}, sizeof(LearnedRules));
}

void learned_rules_free(LearnedRules *learned)
{
    g_ptr_array_unref(learned->tests);
    g_ptr_array_unref(learned->rules);
    g_free(learned);
}

static gboolean add_once(GPtrArray *list, gpointer item)
{
    const gboolean is_new = !g_ptr_array_find(list, item, NULL);

    if (is_new)
        g_ptr_array_add(list, item);
    return is_new;
}

gboolean learned_rules_add_macro(LearnedRules *learned, const Rules *rules, const char *macro, TestMacros model)
{
    const char *key = interned("%s %u %u %u %u %s", macro, model.suite, model.name, model.instance, model.title,
                               model.fixed_suite ? model.fixed_suite : "");
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    Stored *stored = g_hash_table_lookup(rules->learned, key);

    if (!stored) {
        stored = g_memdup2(&(Stored){.macros = model, .names = {(char *)intern(macro)}}, sizeof *stored);
        stored->macros.macros = stored->names;
        g_hash_table_insert(rules->learned, (gpointer)key, stored);
    }
    return add_once(learned->tests, &stored->macros);
}

gboolean learned_rules_add_rule(LearnedRules *learned, const Rules *rules, Rule model)
{
    const char *key = key_of(&model);
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    Stored *stored = g_hash_table_lookup(rules->learned, key);

    if (!stored) {
        stored = g_memdup2(&(Stored){.rule = model}, sizeof *stored);
        stored->rule.trigger = stored->rule.name = pattern_new(interned("\\b\\Q%s\\E\\b", model.learned), NULL);
        g_hash_table_insert(rules->learned, (gpointer)key, stored);
    }
    return add_once(learned->rules, &stored->rule);
}

void learned_rules_add_all(LearnedRules *learned, const LearnedRules *more)
{
    EACH (TestMacros, macros, more->tests)
        add_once(learned->tests, macros);
    EACH (Rule, rule, more->rules)
        add_once(learned->rules, rule);
}
