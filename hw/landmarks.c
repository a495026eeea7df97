#include "hw/landmarks.h"

#include "hw/device.h"
#include <string.h>

/* UBSan goes on after a report and exits with 0, and the others can be told to. */
static gboolean is_sanitizer_report(const char *line)
{
    return (strstr(line, "runtime error: ") || strstr(line, "Sanitizer: ")) &&
           g_regex_match_simple(
               "(?::\\d+|<unknown>|\\+0x[0-9a-f]+\\)): runtime error: |(?:ERROR|WARNING): \\w+Sanitizer: ", line,
               G_REGEX_RAW, 0);
}

static void take_line(HwLandmarks *landmarks)
{
    char *line = landmarks->line;

    line[landmarks->pending] = '\0';
    landmarks->pending = 0;
    if (landmarks->lines->len > HW_FILE_LIMIT)
        return;
    if (is_sanitizer_report(line))
        g_string_append_printf(landmarks->lines, HW_SANITIZER_MARK "%s\n", g_strstrip(line));
    for (const char *const *mark = landmarks->marks; mark && *mark; mark++)
        if (strstr(line, *mark))
            g_string_append_printf(landmarks->lines, "%s\n", g_strchomp(strstr(line, *mark)));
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
