#include "tool/project/build_log.h"

#include "hw/hw.h"
#include "tool/base/pattern.h"
#include "tool/base/text.h"
#include <string.h>

enum { SHOWN_LINES = 25, SHOWN_BYTES = 6000, LONGEST_COMPLAINT = 240 };

const char *build_log_first_complaint(const char *log)
{
    g_autofree char *line = pattern_capture(PATTERN("(?im)^(.*\\b(?:error|undefined)\\b.*)"), log);
    g_autofree char *shown = text_line(line ? line : "the build failed", LONGEST_COMPLAINT);

    return intern(shown);
}

const char *build_log_missing_header(const char *log)
{
    g_autofree char *plain = hw_without_colours(log);
    g_autofree char *header = pattern_capture(
        PATTERN("(?m)^\\S.*: fatal error: (?|(\\S+): No such file or directory|'(\\S+)' file not found)"), plain);

    return intern(header);
}

/* A compiler also shows lines of the source, where such words stand in quotes. */
gboolean build_log_blames_machine(const char *log)
{
    return pattern_in(
        PATTERN("(?m)^[^\"\\n|]*(?:No space left on device|Disk quota exceeded|File too large|"
                "File size limit exceeded|Input/output error|Read-only file system|Too many open files|"
                "Cannot allocate memory|memory exhausted|: out of memory|Resource temporarily unavailable|"
                "Killed signal terminated|terminated with signal 9|execute command: Killed)"),
        log);
}

const char *build_log_end(const char *log)
{
    g_autofree char *told = pattern_replace(
        PATTERN("(?m)^\\[(?:\\d+/\\d+| *\\d+%)\\] (?:Building|Compiling|Linking|Built) .*\\n"), log, "");
    const char *text = told ? told : log;
    const gsize length = strlen(text);
    gsize start = length;

    for (guint lines = 0; start && length - start < SHOWN_BYTES; start--)
        if (text[start - 1] == '\n' && ++lines > SHOWN_LINES)
            break;
    return intern(text + start);
}

/* Old code meets a new system. A macro of its own makes each of the two frameworks leave that code out. */
static const char *flags_for_old_code(const char *log, const char **cause)
{
    g_autoptr(GString) flags = g_string_new(NULL);

    if (pattern_in(PATTERN("(?m)^\\S.*: error: .*\\[-Werror\\b"), log)) {
        *cause = "this compiler has warnings that the project makes errors";
        g_string_append(flags, " -w");
    }
    if (pattern_in(PATTERN("(?m)^\\S*(?i:catch|doctest)\\S*: error: .*\\b(?:altStackMem|sigStackSize|sysconf)\\b"),
                   log)) {
        *cause = "its test framework is older than this C library, in which SIGSTKSZ is no constant";
        g_string_append(flags, " -DCATCH_CONFIG_NO_POSIX_SIGNALS -DDOCTEST_CONFIG_NO_POSIX_SIGNALS");
    }
    return flags->len ? intern(flags->str + 1) : NULL;
}

const char *build_log_advice(const char *log)
{
    g_autofree char *plain = hw_without_colours(log);
    const char *header = build_log_missing_header(plain);
    const char *cause = NULL;
    const char *flags = flags_for_old_code(plain, &cause);

    if (header)
        return interned("install what has %s; if it is installed, name its directory in CPLUS_INCLUDE_PATH", header);
    return flags ? interned("%s; run unskip again with CXXFLAGS='%s', or give the build those flags in its own way",
                            cause, flags)
                 : NULL;
}
