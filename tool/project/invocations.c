#include "tool/project/invocations.h"

#include "hw/hw.h"
#include "tool/frameworks/framework.h"
#include <string.h>

void invocations_find_programs(const GPtrArray *launches, const GPtrArray *units)
{
    g_autoptr(GHashTable) by_file = g_hash_table_new(g_str_hash, g_str_equal);

    EACH (Unit, unit, units)
        if (unit->runner && unit->file)
            g_hash_table_insert(by_file, unit->file, unit);
    EACH (Launch, launch, launches) {
        for (guint i = 0; !launch->program && i < launch->words->len; i++) {
            g_autofree char *path = g_canonicalize_filename(launch->words->pdata[i], launch->workdir);

            if ((launch->program = g_hash_table_lookup(by_file, path))) {
                g_free(launch->words->pdata[i]);
                launch->words->pdata[i] = g_steal_pointer(&path);
            }
        }
    }
}

static void invocation_free(Invocation *invocation)
{
    g_ptr_array_unref(invocation->subcommand);
    g_ptr_array_unref(invocation->args);
    g_ptr_array_unref(invocation->env);
    g_ptr_array_unref(invocation->choice);
    g_free(invocation);
}

/* A sweep has its own choice of tests and its own reports, and wants no coverage data. */
static void add_variable(Invocation *invocation, const char *pair)
{
    const Unit *program = invocation->launch->program;
    const char *word = NULL;
    const HwWordRole role = hw_variable_role(program->runner, pair, &word);

    if (role == HW_WORD_CHOOSES)
        g_ptr_array_add(invocation->choice, g_strdup(word));
    else if (role == HW_WORD_OTHER && !g_str_has_prefix(pair, "LLVM_PROFILE_FILE="))
        g_ptr_array_add(invocation->env, g_strdup(pair));
}

static Invocation *invocation_new(const Launch *launch)
{
    Invocation *invocation = g_new0(Invocation, 1);

    *invocation =
        (Invocation){launch, 0, strings_new(), strings_new(), strings_new(), strings_new(), 1, launch->timeout, FALSE};
    g_ptr_array_find_with_equal_func(launch->words, launch->program->file, g_str_equal, &invocation->position);
    EACH (const char, pair, launch->env)
        add_variable(invocation, pair);
    for (guint i = invocation->position + 1; i < launch->words->len; i++) {
        const char *word = launch->words->pdata[i];
        const HwWordRole role = hw_word_role(launch->program->runner, word,
                                             i > invocation->position + 1 ? launch->words->pdata[i - 1] : "");

        if (role == HW_WORD_CHOOSES && i == invocation->position + 1 + invocation->subcommand->len &&
            g_hash_table_contains(launch->program->words, word))
            g_ptr_array_add(invocation->subcommand, g_strdup(word));
        else if (role != HW_WORD_REPORTS)
            g_ptr_array_add(role == HW_WORD_CHOOSES ? invocation->choice : invocation->args, g_strdup(word));
    }
    return invocation;
}

/* Equal for launches of the same invocation. */
static char *key_of(const Invocation *invocation)
{
    const Launch *launch = invocation->launch;
    GString *key = g_string_new(launch->workdir);

    for (guint i = 0; i < invocation->position; i++)
        g_string_append_printf(key, "\1%s", (const char *)launch->words->pdata[i]);
    EACH (const char, word, invocation->subcommand)
        g_string_append_printf(key, "\6%s", word);
    EACH (const char, word, invocation->args)
        g_string_append_printf(key, "\2%s", word);
    EACH (const char, pair, invocation->env)
        g_string_append_printf(key, "\3%s", pair);
    EACH (const Launch, step, launch->set_up)
        g_string_append_printf(key, "\4%s", step->name);
    EACH (const Launch, step, launch->clean_up)
        g_string_append_printf(key, "\5%s", step->name);
    return g_string_free(key, FALSE);
}

static gboolean chooses_disabled_test(const Launch *launch, const char *word)
{
    return launch->program && framework_is_off(framework_of_runner(launch->program->runner),
                                               strchr(word, '=') ? strchr(word, '=') + 1 : word);
}

/* A launch that is off only because its test is will run once that is enabled. */
static gboolean is_last_resort(const Launch *launch)
{
    EACH (const char, word, launch->words)
        if (word_index && chooses_disabled_test(launch, word))
            return FALSE;
    return launch->last_resort;
}

static void add_invocations(GPtrArray *invocations, const Unit *program, const GPtrArray *launches,
                            gboolean last_resort)
{
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    EACH (const Launch, launch, launches) {
        if (launch->program != program || launch->foreign || launch->pending || is_last_resort(launch) != last_resort)
            continue;

        Invocation *invocation = invocation_new(launch);
        g_autofree char *key = key_of(invocation);
        Invocation *same = g_hash_table_lookup(known, key);
        if (same) {
            same->timeout = same->timeout > 0 && invocation->timeout > 0 ? MAX(same->timeout, invocation->timeout) : 0;
            same->launches++;
            invocation_free(invocation);
        } else {
            g_hash_table_insert(known, g_steal_pointer(&key), invocation);
            g_ptr_array_add(invocations, invocation);
        }
    }
}

GPtrArray *invocations_of(const Unit *program, const GPtrArray *launches, guint *pending)
{
    GPtrArray *invocations = g_ptr_array_new_with_free_func((GDestroyNotify)invocation_free);

    *pending = 0;
    EACH (const Launch, launch, launches)
        *pending += launch->pending && launch->program == program;
    add_invocations(invocations, program, launches, FALSE);
    /* A program whose launches are all disabled still shows how it would be started. */
    if (!invocations->len)
        add_invocations(invocations, program, launches, TRUE);
    EACH (Invocation, invocation, invocations)
        invocation->has_siblings = invocations->len > 1;
    return invocations;
}

/* A filter that a person wrote is kept. Those that name each test are not: the names change with the cleanup. */
gboolean invocation_keeps_choice(const Invocation *invocation)
{
    const char *word = invocation->choice->len ? invocation->choice->pdata[invocation->choice->len - 1] : "";
    const char *filter = *word == '-' && strchr(word, '=') ? strchr(word, '=') + 1 : word;
    const gboolean is_written =
        strpbrk(filter, "-*?:[~!") || (invocation->has_siblings && *filter && !strchr(filter, '.'));

    return invocation->launches == 1 && !g_str_equal(filter, "*") && is_written &&
           !chooses_disabled_test(invocation->launch, word);
}
