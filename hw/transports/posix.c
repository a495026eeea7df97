/* Scripts for a POSIX shell, as dash, bash, BusyBox and Android's mksh all read them. Each is one brace group, so the
 * shell has read all of it before anything takes the rest of the input. */
#include "hw/transports/shell.h"

/* Takes NAME=VALUE... -- COMMAND..., and becomes the test. The watcher of the lifeline starts first, and in the test's
 * own session: a signal to the shell's process group, which is how servers end a connection, must not take the watcher
 * and leave the test. It is a grandchild, so that a test which waits for all its children does not wait for it. */
static const char LAUNCHER[] =
    "exec 3<&0 </dev/null\n"
    "( trap '' HUP INT TERM; { read -r line <&3; kill -9 -$$ || kill -9 $$; } >/dev/null 2>&1 & )\n"
    "while [ \"$1\" != -- ]; do export \"$1\"; shift; done\n"
    "shift\n"
    "exec \"$@\" 3<&-";

static void add_quoted(GString *script, const char *before, const char *text, const char *after)
{
    g_autofree char *quoted = g_shell_quote(text);

    g_string_append_printf(script, "%s%s%s", before, quoted, after);
}

static GBytes *run(const HwCommand *command, const char *word)
{
    GString *script = g_string_new(NULL);
    g_autofree char *words = hw_shell_words(hw_vector(command->argv));

    g_string_printf(script, "{\nexec 3<&0\nunskip_word=%s\n", word);
    add_quoted(script, "unskip_scratch=", command->scratch, "\n");
    add_quoted(script, "unskip_dir=", command->directory, "\n");
    g_string_append(script, "rm -rf \"$unskip_scratch\" && mkdir -p \"$unskip_scratch/" HW_TMP_DIRECTORY "\" "
                            "\"$unskip_dir\" && cd \"$unskip_dir\" || exit 1\n");
    add_quoted(script, "echo \"$unskip_word start\"\nif [ -e ", command->program ? command->program : ".",
               " ]; then\n");
    for (const char *const *name = command->unset; name && *name; name++)
        g_string_append_printf(script, "unset %s\n", *name);
    add_quoted(script, "$(command -v setsid) sh -c ", LAUNCHER, " sh");
    EACH (const char, pair, command->env)
        add_quoted(script, " ", pair, "");
    g_string_append_printf(script, " -- %s <&3 2>&1 &\n", words);
    g_string_append(script, "unskip_test=$!\n"
                            "wait $unskip_test 2>/dev/null\n"
                            "unskip_status=$?\n"
                            "kill -9 -$unskip_test 2>/dev/null\n"
                            "else unskip_status=missing; fi\n"
                            "echo \"$unskip_word status $unskip_status\"\n"
                            "cat \"$unskip_scratch/" HW_REPORT_FILE "\" 2>/dev/null\n"
                            "echo \"$unskip_word next\"\n"
                            "cat \"$unskip_scratch/" HW_HITS_FILE "\" 2>/dev/null\n"
                            "echo \"$unskip_word end\"\n"
                            "exit 0\n}\n");
    return g_string_free_to_bytes(script);
}

static GBytes *survey(const char *directory, const GPtrArray *names, const char *word)
{
    GString *script = g_string_new(NULL);

    g_string_printf(script, "{\necho %s start\n", word);
    add_quoted(script, "unskip_dir=", directory, "\n");
    g_string_append(script, "{ mkdir -p \"$unskip_dir/build\" \"$unskip_dir/source\" && cd \"$unskip_dir\"");
    EACH (const char, name, names)
        add_quoted(script, " &&\nrm -f ", name, "");
    g_string_append_printf(script,
                           " &&\n{ find build source ! -type d 2>/dev/null || :; }; } 2>&1\necho %s status "
                           "$?\npwd\necho %s next\ncat " HW_MANIFEST_FILE " 2>/dev/null\n"
                           "echo %s end\nexit 0\n}\n",
                           word, word, word);
    return g_string_free_to_bytes(script);
}

static char *unpack(const char *directory)
{
    g_autofree char *quoted = g_shell_quote(directory);

    return g_strdup_printf("cd %s && tar -xmof -", quoted);
}

const HwShell hw_shell_posix = {"sh", run, survey, unpack};
