#include "tool/model/learned_rules.h"

typedef struct {
    Rule rule;
    TestMacros macros;
    char *names[2];
} Learned;

static GMutex lock;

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

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

gboolean learned_rules_add_macro(LearnedRules *lessons, const Rules *rules, const char *macro, TestMacros model)
{
    const char *key = interned("%s %u %u %u %u %s", macro, model.suite, model.name, model.instance, model.title,
                               or_empty(model.fixed_suite));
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
    const char *key = interned(
        "%s\n%s %d %d %d %s\n%s\n%s", model.id, model.learned, model.matcher, model.position,
        model.conditional + 2 * model.states_fault + 4 * model.has_own_default + 8 * model.numbered_last,
        or_empty(model.default_value), or_empty(model.defined_in), model.plain_macro ? model.plain_macro : "-");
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
