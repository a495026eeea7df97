#include "hw/landmarks.h"

#include "hw/device.h"
#include <string.h>

enum { SECTION_LIMIT = 4000 };

/* UBSan goes on after a report and exits with 0, and the others can be told to. */
static gboolean is_sanitizer_report(const char *line)
{
    return (strstr(line, "runtime error: ") || strstr(line, "Sanitizer: ")) &&
           g_regex_match_simple(
               "(?::\\d+|<unknown>|\\+0x[0-9a-f]+\\)): runtime error: |(?:ERROR|WARNING): \\w+Sanitizer: ", line,
               G_REGEX_RAW, 0);
}

static const char *find_any(const char *line, const char *const *texts)
{
    for (; texts && *texts; texts++)
        if (strstr(line, *texts))
            return strstr(line, *texts);
    return NULL;
}

void hw_section_free(HwSection *section)
{
    g_string_free(section->text, TRUE);
    g_free(section->sign);
    g_free(section);
}

/* `name` is the rest of the line. Some runners put it in quotes. */
static void begin_section(HwLandmarks *landmarks, const char *name)
{
    g_autofree char *bare = *name == '"' ? g_strndup(name + 1, strcspn(name + 1, "\"")) : g_strdup(name);

    landmarks->section = g_new0(HwSection, 1);
    landmarks->section->text = g_string_new(NULL);
    g_ptr_array_add(landmarks->job->sections, landmarks->section);
    bare[strcspn(bare, "\"\r")] = '\0';
    hw_job_begin_test(landmarks->job, bare);
}

/* A sign is quoted from its text on, since a log's lines begin with the time. */
static void add_to_section(HwLandmarks *landmarks, const char *line)
{
    HwJob *job = landmarks->job;
    const char *sign = find_any(line, (const char *const *)job->target->backend_down);
    char **kept = landmarks->section ? &landmarks->section->sign : &job->stray_sign;

    if (sign && !*kept)
        *kept = g_strchomp(g_strdup(sign));
    if (!landmarks->section)
        return;
    hw_capture(landmarks->section->text, SECTION_LIMIT, line, strlen(line));
    g_string_append_c(landmarks->section->text, '\n');
    if (find_any(line, landmarks->ends))
        landmarks->section = NULL;
}

static char *take_pending(HwLandmarks *landmarks)
{
    landmarks->line[landmarks->pending] = '\0';
    landmarks->pending = 0;
    return hw_without_colours(landmarks->line);
}

static void take_line(HwLandmarks *landmarks)
{
    g_autofree char *line = take_pending(landmarks);
    const gboolean has_room = landmarks->lines->len <= HW_FILE_LIMIT;
    const char *begin = landmarks->begins && has_room ? strstr(line, landmarks->begins) : NULL;

    if (begin)
        begin_section(landmarks, begin + strlen(landmarks->begins));
    add_to_section(landmarks, line);
    if (!has_room)
        return;
    if (is_sanitizer_report(line))
        g_string_append_printf(landmarks->lines, HW_SANITIZER_MARK "%s\n", g_strstrip(line));
    for (const char *const *mark = landmarks->marks; mark && *mark; mark++)
        if (strstr(line, *mark))
            g_string_append_printf(landmarks->lines, "%s\n", g_strchomp(strstr(line, *mark)));
}

void hw_landmarks_end(HwLandmarks *landmarks)
{
    g_autofree char *line = take_pending(landmarks);

    if (*line)
        add_to_section(landmarks, line);
}

/* Of a line that is too long only the end is kept, since a test's own output may run into a mark. */
static void add_to_line(HwLandmarks *landmarks, const char *bytes, gsize length)
{
    const gsize room = sizeof landmarks->line - 1;
    const gsize taken = MIN(length, room);
    const gsize kept = MIN(landmarks->pending, room - taken);

    memmove(landmarks->line, landmarks->line + landmarks->pending - kept, kept);
    for (gsize i = 0; i < taken; i++)
        landmarks->line[kept + i] = bytes[length - taken + i] ? bytes[length - taken + i] : ' ';
    landmarks->pending = kept + taken;
}

void hw_landmarks_hear(HwLandmarks *landmarks, const char *bytes, gsize length)
{
    for (const char *end = bytes + length; bytes < end;) {
        const char *newline = memchr(bytes, '\n', (gsize)(end - bytes));

        add_to_line(landmarks, bytes, (gsize)((newline ? newline : end) - bytes));
        if (!newline)
            return;
        take_line(landmarks);
        bytes = newline + 1;
    }
}
