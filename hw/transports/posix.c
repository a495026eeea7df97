/* Scripts for a POSIX shell, as dash, bash, BusyBox and Android's mksh all read them. Each is one brace group, so the
 * shell has read all of it before anything takes the rest of the input. */
#include "hw/transports/shell.h"

/* Takes NAME=VALUE... -- COMMAND..., and runs the test in a session of its own. On descriptor 4 it tells its process
 * id, and then the test's status: that of `setsid` says nothing, since Android 11's forks and exits with 0 at once.
 *
 * The watcher of the lifeline is in that session too. A signal to the shell's process group, which is how servers end a
 * connection, must not take the watcher and leave the test. Nor must a signal that the test sends to its own group. */
static const char LAUNCHER[] =
    "exec 3<&0 </dev/null 2>/dev/null\n"
    "echo $$ >&4\n"
    "( while [ \"$1\" != -- ]; do export \"$1\"; shift; done; shift; exec \"$@\" ) 2>&1 3<&- 4>&- &\n"
    "unskip_test=$!\n"
    "trap '' HUP INT QUIT TERM USR1 USR2\n"
    "( exec >/dev/null 4>&-; read -r line <&3; kill -9 -$$ || kill -9 $unskip_test ) &\n"
    "wait $unskip_test\n"
    "echo $? >&4";

static void add_quoted(GString *script, const char *before, const char *text, const char *after)
{
    g_autofree char *quoted = g_shell_quote(text);

    g_string_append_printf(script, "%s%s%s", before, quoted, after);
}

/* In pieces, since printf is a program under mksh, and its arguments are limited too. */
static void add_flags(GString *script, const GString *flags)
{
    enum { PIECE = 32000 };

    for (gsize at = 0; flags && at < flags->len; at += PIECE) {
        g_autofree char *piece = g_strndup(flags->str + at, MIN(PIECE, flags->len - at));

        add_quoted(script, "printf %s ", piece, " >>\"$unskip_scratch/" HW_FLAGS_FILE "\" || exit 1\n");
    }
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
    add_flags(script, command->flags);
    add_quoted(script, "echo \"$unskip_word start\"\nif [ -e ", command->program ? command->program : ".",
               " ]; then\n");
    for (const char *const *name = command->unset; name && *name; name++)
        g_string_append_printf(script, "unset %s\n", *name);
    add_quoted(script, "unskip_launch() { $(command -v setsid) sh -c ", LAUNCHER, " sh");
    EACH (const char, pair, command->env)
        add_quoted(script, " ", pair, "");
    g_string_append_printf(script, " -- %s <&3 4>&1 >&5 5>&-; }\n", words);
    /* A launcher that never spoke is the transport's failure. One that told no status was killed with the test. */
    g_string_append(script, "{ set -- $(unskip_launch); } 5>&1\n"
                            "[ $# != 0 ] || exit 1\n"
                            "unskip_status=${2:-137}\n"
                            "kill -9 -$1 2>/dev/null\n"
                            "else unskip_status=missing; fi\n"
                            "echo \"$unskip_word status $unskip_status\"\n"
                            "cat \"$unskip_scratch/" HW_REPORT_FILE "\" 2>/dev/null\n"
                            "echo \"$unskip_word next\"\n"
                            "cat \"$unskip_scratch/" HW_HITS_FILE "\" 2>/dev/null\n"
                            "echo \"$unskip_word end\"\n"
                            "exit 0\n}\n");
    return g_string_free_to_bytes(script);
}

static GBytes *inventory(const char *directory, const GPtrArray *names, const char *word)
{
    GString *script = g_string_new(NULL);

    g_string_printf(script, "{\necho %s start\n", word);
    add_quoted(script, "unskip_dir=", directory, "\n");
    g_string_append(script, "{ mkdir -p \"$unskip_dir/build\" \"$unskip_dir/source\" && cd \"$unskip_dir\"");
    EACH (const char, name, names)
        add_quoted(script, " &&\nrm -rf ", name, "");
    g_string_append_printf(script,
                           " &&\n{ find build source 2>/dev/null || :; }; } 2>&1\necho %s status "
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

const HwShell hw_shell_posix = {"sh", run, inventory, unpack};
