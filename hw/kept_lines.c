#include "hw/kept_lines.h"

#include "hw/transports/transport.h"
#include "tool/base/pattern.h"
#include <string.h>

enum { SECTION_LIMIT = 4000 };

/* UBSan goes on after a report and exits with 0, and the others can be told to. */
static gboolean is_sanitizer_report(const char *line)
{
    return (strstr(line, HW_UBSAN_SIGN) || strstr(line, HW_SANITIZER_SIGN)) &&
           pattern_in(
               PATTERN("(?::\\d+|<unknown>|\\+0x[0-9a-f]+\\)): runtime error: |(?:ERROR|WARNING): \\w+Sanitizer: "),
               line);
}

static const char *find_any(const char *line, const char *const *texts)
{
    for (; texts && *texts; texts++)
        if (strstr(line, *texts))
            return strstr(line, *texts);
    return NULL;
}

/* `name` is the rest of the line. Some runners put it in quotes. */
static void begin_section(HwKeptLines *kept_lines, const char *name)
{
    g_autofree char *bare = *name == '"' ? g_strndup(name + 1, strcspn(name + 1, "\"")) : g_strdup(name);

    kept_lines->section = g_new0(HwSection, 1);
    kept_lines->section->text = g_string_new(NULL);
    g_ptr_array_add(kept_lines->job->sections, kept_lines->section);
    bare[strcspn(bare, "\"\r")] = '\0';
    hw_job_begin_test(kept_lines->job, bare);
}

/* A sign is quoted from its text on, since a log's lines begin with the time. */
static void add_to_section(HwKeptLines *kept_lines, const char *line)
{
    HwJob *job = kept_lines->job;
    const char *sign = find_any(line, (const char *const *)job->target->backend_down);
    char **kept = kept_lines->section ? &kept_lines->section->sign : &job->stray_sign;

    if (sign && !*kept)
        *kept = g_strchomp(g_strdup(sign));
    if (!kept_lines->section)
        return;
    hw_capture(kept_lines->section->text, SECTION_LIMIT, line, strlen(line));
    g_string_append_c(kept_lines->section->text, '\n');
    if (find_any(line, kept_lines->ends))
        kept_lines->section = NULL;
}

static char *take_pending(HwKeptLines *kept_lines)
{
    kept_lines->line[kept_lines->pending] = '\0';
    kept_lines->pending = 0;
    return hw_without_colours(kept_lines->line);
}

static void take_line(HwKeptLines *kept_lines)
{
    g_autofree char *line = take_pending(kept_lines);
    const gboolean has_room = kept_lines->lines->len <= HW_FILE_LIMIT;
    const char *begin = kept_lines->begins && has_room ? strstr(line, kept_lines->begins) : NULL;

    if (begin)
        begin_section(kept_lines, begin + strlen(kept_lines->begins));
    add_to_section(kept_lines, line);
    if (!has_room)
        return;
    if (is_sanitizer_report(line))
        g_string_append_printf(kept_lines->lines, HW_SANITIZER_MARK "%s\n", g_strstrip(line));
    for (const char *const *mark = kept_lines->marks; mark && *mark; mark++)
        if (strstr(line, *mark))
            g_string_append_printf(kept_lines->lines, "%s\n", g_strchomp(strstr(line, *mark)));
}

void hw_kept_lines_end(HwKeptLines *kept_lines)
{
    g_autofree char *line = take_pending(kept_lines);

    if (*line)
        add_to_section(kept_lines, line);
}

/* Of a line that is too long only the end is kept, since a test's own output may run into a mark. */
static void add_to_line(HwKeptLines *kept_lines, const char *bytes, gsize length)
{
    const gsize room = sizeof kept_lines->line - 1;
    const gsize taken = MIN(length, room);
    const gsize kept = MIN(kept_lines->pending, room - taken);

    memmove(kept_lines->line, kept_lines->line + kept_lines->pending - kept, kept);
    for (gsize i = 0; i < taken; i++)
        kept_lines->line[kept + i] = bytes[length - taken + i] ? bytes[length - taken + i] : ' ';
    kept_lines->pending = kept + taken;
}

void hw_kept_lines_hear(HwKeptLines *kept_lines, const char *bytes, gsize length)
{
    for (const char *end = bytes + length; bytes < end;) {
        const char *newline = memchr(bytes, '\n', (gsize)(end - bytes));

        add_to_line(kept_lines, bytes, (gsize)((newline ? newline : end) - bytes));
        if (!newline)
            return;
        take_line(kept_lines);
        bytes = newline + 1;
    }
}
