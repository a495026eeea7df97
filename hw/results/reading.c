#include "hw/results/reading.h"

#include "tool/base/pattern.h"
#include "tool/base/text.h"
#include <string.h>

enum { LONGEST_DETAIL = 200 };

static void case_free(gpointer data)
{
    HwReportedCase *reported = data;

    g_free(reported->origin);
    g_free(reported->test);
    g_free(reported->instance);
    g_free(reported->program);
    g_free(reported->file);
    g_free(reported->detail);
    g_free(reported);
}

GPtrArray *hw_cases_new(void)
{
    return g_ptr_array_new_with_free_func(case_free);
}

HwReportedCase *hw_case_add(const HwReading *reading, HwFormat format, const char *test, const char *instance)
{
    HwReportedCase *reported = g_new(HwReportedCase, 1);

    *reported = (HwReportedCase){.format = format,
                                 .origin = g_strdup(reading->origin),
                                 .test = g_strdup(test),
                                 .instance = g_strdup(instance),
                                 .outcome = HW_PASSED};
    g_ptr_array_add(reading->cases, reported);
    return reported;
}

void hw_case_fail(HwReportedCase *reported, const char *text)
{
    g_autofree char *plain = hw_log_plain(text ? text : "");
    g_autofree char *line = text_line(g_strdelimit(plain, "\r", ' '), LONGEST_DETAIL);

    reported->outcome = HW_FAILED;
    g_free(reported->detail);
    reported->detail = g_strdup(*line ? line : "failed");
}

void hw_case_place(HwReportedCase *reported, const char *file, guint line)
{
    if (reported->file || !file || !*file)
        return;
    reported->file = g_strdup(file);
    reported->line = line;
}

void hw_case_place_at(HwReportedCase *reported, const char *text)
{
    g_autofree char *file = pattern_capture(PATTERN("\\A\\s*+(.+?)[:(]\\d+\\)?(?::|\\s*$|\\r?\\n)"), text);

    hw_case_place(reported, file, pattern_number(PATTERN("\\A\\s*+.+?[:(](\\d+)\\)?(?::|\\s*$|\\r?\\n)"), text));
}

char *hw_log_plain(const char *log)
{
    char *plain = pattern_replace(PATTERN("(?:\\e|\\\\x1[Bb]|\\[NON-XML-CHAR-0x1B]|\\?)\\[[0-9;]*m"), log, "");

    return plain ? plain : g_strdup(log);
}

char *hw_log_failure(const char *log)
{
    /* The most telling first: a sanitizer, the frameworks' own words, the C and C++ runtimes, and then anybody's. */
    const Pattern *const patterns[] = {
        PATTERN("SUMMARY: (\\w+Sanitizer: .*)"),
        PATTERN("\\d\\)?: FAILED:\\s*\\n((?:.*\\S.*\\n){1,6})"),
        PATTERN("\\d\\)?: (?:FATAL )?ERROR: (.*(?:\\n +values: .*)?)"),
        PATTERN("error: in \".*?\": (.*)"),
        PATTERN("(?m)^ +what\\(\\): +(.*)"),
        PATTERN("(Assertion .* failed.*)"),
        PATTERN("(?mi)^(.*?\\b(?:error|fatal|fail(?:ed|ure|s)?|exception|abort(?:ed)?|fault|timeout)\\b.*)"),
    };
    char *line = NULL;

    for (gsize i = 0; !line && i < G_N_ELEMENTS(patterns); i++)
        line = pattern_capture(patterns[i], log);
    return line;
}
