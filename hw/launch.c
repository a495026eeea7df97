#include "hw/launch.h"

#include "hw/runners/runner.h"
#include "tool/base/text.h"
#include <string.h>

#define SET_UP_FAILED "unskip: set-up failed: "
enum { SET_UP_STATUS = 125, RANK_SCRIPT_WORDS = 4 };

static gboolean is_named(const char *word, const char *const *prefixes)
{
    for (; *prefixes; prefixes++)
        if (g_str_has_prefix(text_base_name(word), *prefixes))
            return TRUE;
    return FALSE;
}

gboolean hw_starts_ranks(const char *word)
{
    static const char *const launchers[] = {"mpiexec", "mpirun", "orterun", "prterun", "srun", NULL};

    return is_named(word, launchers);
}

/* The script goes right before the program, or before a tool that would take the shell for the program. */
static void insert_rank_script(GPtrArray *argv, guint from, const char *script)
{
    static const char *const tools[] = {"valgrind", "qemu-", "wine", NULL};
    const char *const words[RANK_SCRIPT_WORDS] = {"sh", "-c", script, "sh"};
    guint at = from;

    while (at < argv->len && !hw_starts_ranks(argv->pdata[at]))
        at++;
    if (at == argv->len)
        return;
    while (at < argv->len && !is_named(argv->pdata[at], tools))
        at++;
    for (guint i = 0; i < RANK_SCRIPT_WORDS; i++)
        g_ptr_array_insert(argv, (int)(at + i), g_strdup(words[i]));
}

void hw_launch_simplify(const HwSuite *suite, GPtrArray *argv)
{
    const char *script = hw_runner(suite)->rank_script;
    guint at = 0;

    if (script && g_ptr_array_find_with_equal_func(argv, script, g_str_equal, &at))
        g_ptr_array_remove_range(argv, at - 2, RANK_SCRIPT_WORDS);
}

char *hw_launch_directory(const char *workdir, const char *const *values)
{
    if (!workdir || g_str_equal(workdir, "build"))
        return hw_expand("{build}", values);
    return hw_expand(g_str_equal(workdir, "source") ? "{source}" : workdir, values);
}

/* A device runs its own programs, and a target's wrapper is the user's choice of emulator. */
static void add_runner_of_program(const HwDevice *device, char *const *emulator, const char *const *values,
                                  GPtrArray *argv)
{
    const gboolean emulated = !device->transport->add_words && !*device->target->wrapper;

    hw_add_expanded(argv, emulated ? emulator : device->target->wrapper, values);
}

/* A subshell that runs the step. Its program may have probes too, and those must not count as the test's. */
static void append_step(GString *script, const HwDevice *device, const HwStep *step, const char *const *values)
{
    g_autoptr(GPtrArray) words = strings_new();
    g_autofree char *directory = hw_launch_directory(step->workdir, values);
    g_autofree char *quoted = g_shell_quote(directory);

    hw_add_words(words, "env", NULL);
    hw_add_expanded(words, step->env, values);
    if (*step->emulator)
        add_runner_of_program(device, step->emulator, values, words);
    hw_add_expanded(words, step->command, values);

    g_autofree char *command = hw_shell_words(hw_vector(words));
    g_string_append_printf(script, "(unset UNSKIP_HITS; mkdir -p %s && cd %s && exec %s)", quoted, quoted, command);
}

static char *set_up_script(const HwDevice *device, const HwSuite *suite, const char *const *values)
{
    GString *script = g_string_new("log=${UNSKIP_HITS:+$UNSKIP_HITS.set-up}; ");

    for (HwStep *const *step = suite->set_up; *step; step++) {
        g_autofree char *name = g_shell_quote((*step)->name);

        append_step(script, device, *step, values);
        g_string_append_printf(script,
                               " >\"${log:-/dev/null}\" 2>&1 || { printf '" SET_UP_FAILED "%%s: ' %s; "
                               "tail -n 1 \"${log:-/dev/null}\"; exit %d; }; ",
                               name, SET_UP_STATUS);
    }
    return g_string_free(g_string_append(script, "exec \"$@\""), FALSE);
}

void hw_launch_add_words(const HwDevice *device, const HwSuite *suite, const char *const *values, GPtrArray *argv)
{
    const char *rank_script = hw_target_is_windows(device->target) ? NULL : hw_runner(suite)->rank_script;

    if (suite->set_up && *suite->set_up) {
        g_autofree char *script = set_up_script(device, suite, values);

        hw_add_words(argv, "sh", "-c", script, "sh", NULL);
    }

    const guint launcher = argv->len;
    hw_add_expanded(argv, suite->launcher, values);
    add_runner_of_program(device, suite->emulator, values, argv);
    if (rank_script)
        insert_rank_script(argv, launcher, rank_script);
}

void hw_launch_add_load(GPtrArray *argv)
{
    static const char script[] = "n=$(nproc 2>/dev/null || echo 2); [ \"$n\" -le 16 ] || n=16; busy=; "
                                 "while [ \"$n\" -gt 0 ]; do (while :; do :; done) </dev/null >/dev/null 2>&1 & "
                                 "busy=\"$busy $!\"; n=$((n - 1)); done; "
                                 "\"$@\"; status=$?; kill -9 $busy; exit $status";

    hw_add_words(argv, "sh", "-c", script, "sh", NULL);
}

char *hw_launch_clean_up(const HwDevice *device, const HwSuite *suite, const char *const *values)
{
    GString *script = g_string_new(NULL);

    for (HwStep *const *step = suite->clean_up; step && *step; step++) {
        append_step(script, device, *step, values);
        g_string_append_c(script, '\n');
    }
    return g_string_free(script, !script->len);
}

char *hw_launch_failure(const HwCommand *command)
{
    const char *mark = command->status == SET_UP_STATUS ? strstr(command->output->str, SET_UP_FAILED) : NULL;

    if (!mark)
        return NULL;
    mark += strlen(SET_UP_FAILED);
    return g_strdup_printf("the set-up of its fixture failed: %.*s", (int)strcspn(mark, "\n"), mark);
}

gboolean hw_suite_has_fixtures(const HwSuite *suite)
{
    return (suite->set_up && *suite->set_up) || (suite->clean_up && *suite->clean_up);
}

char *hw_launch_steps_text(const HwSuite *suite)
{
    HwStep *const *const lists[] = {suite->set_up, suite->clean_up};
    GString *text = g_string_new(NULL);

    for (gsize i = 0; i < G_N_ELEMENTS(lists); i++) {
        for (HwStep *const *step = lists[i]; step && *step; step++) {
            g_autofree char *env = hw_shell_words((const char *const *)(*step)->env);
            g_autofree char *command = hw_shell_words((const char *const *)(*step)->command);

            g_string_append_printf(text, "%zu %s %s %s\n", i, (*step)->workdir, env, command);
        }
    }
    return g_string_free(text, FALSE);
}
