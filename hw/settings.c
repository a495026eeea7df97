/* Finds a target's transport and a suite's runner, and checks what users write about them. */
#include "hw/backends.h"
#include "hw/runners/runner.h"
#include "tool/base/text.h"
#include <string.h>

static const HwTransport *const transports[] = {&hw_transport_local, &hw_transport_ssh, &hw_transport_adb,
                                                &hw_transport_slurm, &hw_transport_batch};

enum { MOST_SLOTS = 256, WINDOWS_BATCH_BYTES = 12000, POSIX_BATCH_BYTES = 48000 };

const HwTransport *hw_transport(const HwTarget *target)
{
    for (gsize i = 0; i < G_N_ELEMENTS(transports); i++)
        if (g_str_equal(transports[i]->name, target->transport ? target->transport : "local"))
            return transports[i];
    return NULL;
}

static const HwRunner *runner_named(const char *name)
{
    for (gsize i = 0; hw_runners[i]; i++)
        if (g_str_equal(hw_runners[i]->name, name))
            return hw_runners[i];
    return NULL;
}

const HwRunner *hw_runner(const HwSuite *suite)
{
    return runner_named(suite->runner);
}

HwWordRole hw_word_role(const char *runner, const char *word, const char *previous)
{
    const HwRunner *known = runner_named(runner);

    return known && known->role_of ? known->role_of(word, previous) : HW_WORD_OTHER;
}

HwWordRole hw_variable_role(const char *runner, const char *pair, const char **word)
{
    const HwRunner *known = runner_named(runner);

    return known && known->role_of_variable ? known->role_of_variable(pair, word) : HW_WORD_OTHER;
}

guint hw_target_devices(const HwTarget *target)
{
    return MAX(1, g_strv_length(target->devices));
}

gboolean hw_target_runs_in_place(const HwTarget *target)
{
    return !target->dir && !hw_transport(target)->default_dir;
}

gboolean hw_target_is_local(const HwTarget *target)
{
    return hw_transport(target) == &hw_transport_local && (!*target->wrapper || target->condition);
}

void hw_add_failed_tests(const char *output, GPtrArray *tests)
{
    const gsize length = strlen(output);
    Match match;

    for (gsize i = 0; hw_runners[i]; i++) {
        g_autoptr(Pattern) pattern =
            hw_runners[i]->failure_pattern ? pattern_new_multiline(hw_runners[i]->failure_pattern, NULL) : NULL;

        for (guint at = 0; pattern_find(pattern, output, length, at, &match); at = match_next(&match)) {
            g_autofree char *name = match_text(&match, "name");

            interned_add(tests, intern(name));
        }
    }
}

static char *mistake(const char **key, const char *at, char *cause)
{
    *key = at;
    return cause;
}

static char *check_env(char *const *env)
{
    for (char *const *pair = env; *pair; pair++)
        if (g_ascii_isdigit(**pair) || **pair == '=' ||
            (*pair)[strspn(*pair, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_")] != '=')
            return g_strdup_printf("expected NAME=value, not '%s'", *pair);
    return NULL;
}

static gboolean is_workdir(const char *text)
{
    return pattern_in(PATTERN("\\A(?:build|source|\\{(?:build|source)\\}(?:/(?!\\.\\.(?:/|\\z))[^/]*)*)\\z"), text);
}

char *hw_target_check(const HwTarget *target, const char **key)
{
    const HwTransport *transport = hw_transport(target);
    g_autofree char *bad_env = check_env(target->env);

    if (!transport) {
        GString *cause = g_string_new(NULL);

        g_string_printf(cause, "'%s' is none of", target->transport);
        for (gsize i = 0; i < G_N_ELEMENTS(transports); i++)
            g_string_append_printf(cause, "%s %s", i ? "," : "", transports[i]->name);
        return mistake(key, "transport", g_string_free(cause, FALSE));
    }
    if (transport->needs_devices && !*target->devices)
        return mistake(key, "devices", g_strdup_printf("the %s transport needs at least one", transport->name));
    for (char **device = target->devices; *device; device++)
        if (!**device || **device == '-' || g_strv_contains((const char *const *)device + 1, *device))
            return mistake(key, "devices", g_strdup_printf("'%s' is no name, or stands twice", *device));
    if (bad_env)
        return mistake(key, "env", g_steal_pointer(&bad_env));
    if (target->os && !g_str_equal(target->os, "posix") && !hw_target_is_windows(target))
        return mistake(key, "os", g_strdup("expected posix or windows"));
    if (hw_target_is_windows(target) && transport != &hw_transport_ssh && transport != &hw_transport_batch)
        return mistake(key, "os", g_strdup("Windows is reached by `transport: ssh` or `batch` only"));
    if (hw_target_is_windows(target) && target->dir && strpbrk(target->dir, "\"%$`"))
        return mistake(key, "dir", g_strdup("on Windows it cannot hold any of \" % $ `"));
    if (target->dir && (!transport->add_words || *target->dir == '~'))
        return mistake(key, "dir", g_strdup("expected a path on a remote device, absolute or from the home directory"));
    if (transport != &hw_transport_batch && (target->submit || target->max_minutes > 0))
        return mistake(key, target->submit ? "submit" : "max_minutes", g_strdup("this goes with `transport: batch`"));
    if (transport == &hw_transport_batch && (*target->devices || target->dir || target->reset))
        return mistake(key,
                       *target->devices ? "devices"
                       : target->dir    ? "dir"
                                        : "reset",
                       g_strdup("with `transport: batch`, that is up to whoever runs the bundle"));
    for (char **path = target->writable; *path; path++)
        if (**path != '/' && !g_str_has_prefix(*path, "{env:"))
            return mistake(key, "writable", g_strdup_printf("expected a path from / or {env:NAME}, not '%s'", *path));
    if (target->slots > MOST_SLOTS)
        return mistake(key, "slots", g_strdup_printf("at most %d", MOST_SLOTS));
    return mistake(key, "libraries", hw_libraries_check(target));
}

char *hw_suite_check(const HwSuite *suite, const char **key)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Pattern) ran = suite->ran ? pattern_new_multiline(suite->ran, &error) : NULL;

    if (!hw_runner(suite)) {
        GString *cause = g_string_new(NULL);

        g_string_printf(cause, "'%s' is none of", suite->runner);
        for (gsize i = 0; hw_runners[i]; i++)
            g_string_append_printf(cause, "%s %s", i ? "," : "", hw_runners[i]->name);
        return mistake(key, "runner", g_string_free(cause, FALSE));
    }
    if (!*suite->command || !**suite->command)
        return mistake(key, "command", g_strdup("give at least the program"));
    if (suite->ran && !ran)
        return mistake(key, "ran", g_strdup(error->message));
    if (suite->workdir && !is_workdir(suite->workdir))
        return mistake(key, "workdir",
                       g_strdup("expected build or source, or a directory under one, such as \"{build}/tests\""));
    return mistake(key, "env", check_env(suite->env));
}

gboolean hw_suite_runs_on(const HwSuite *suite, const HwTarget *target)
{
    return !*suite->targets || g_strv_contains((const char *const *)suite->targets, target->name);
}

gboolean hw_suite_lists(const HwSuite *suite)
{
    return hw_runner(suite)->read_listing != NULL;
}

const char *hw_suite_all_cases(const HwSuite *suite)
{
    return hw_runner(suite)->all_cases;
}

gboolean hw_suite_draws_inputs(const HwSuite *suite)
{
    const char *flag = hw_runner(suite)->seed_flag;
    char *const *const lists[] = {suite->command, suite->args};

    for (gsize i = 0; flag && i < G_N_ELEMENTS(lists); i++)
        for (char *const *word = lists[i]; *word; word++)
            if (g_str_has_prefix(*word, flag))
                return FALSE;
    return flag != NULL;
}

const char *hw_suite_filter(const HwSuite *suite, const HwTarget *target)
{
    char *const *const lists[] = {suite->command + 1, suite->args};
    const char *previous = "";
    const char *filter = NULL;

    if (hw_runner(suite)->own_filter)
        return hw_runner(suite)->own_filter(target, suite);
    for (gsize i = 0; i < G_N_ELEMENTS(lists); i++)
        for (char *const *word = lists[i]; *word; previous = *word++)
            filter = hw_word_role(suite->runner, *word, previous) == HW_WORD_CHOOSES ? *word : filter;
    return filter;
}

gsize hw_batch_bytes(const HwTarget *target, const HwSuite *suite)
{
    if (!hw_suite_lists(suite))
        return 0;

    const gboolean is_exe = *suite->command && g_str_has_suffix(*suite->command, ".exe");
    return hw_target_is_windows(target) || is_exe ? WINDOWS_BATCH_BYTES : POSIX_BATCH_BYTES;
}
