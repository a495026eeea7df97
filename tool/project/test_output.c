#include "tool/project/test_output.h"

#include "hw/process.h"
#include "tool/project/build_log.h"
#include "tool/project/build_step.h"
#include "tool/project/project.h"

#include <string.h>

enum { LONGEST_LINE = 200, CANNOT_EXECUTE = 126, NOT_FOUND = 127 };

static void add(GArray *results, TestResult result)
{
    EACH_IN (TestResult, earlier, results) {
        if (earlier->name != result.name)
            continue;
        if (result.outcome > earlier->outcome)
            *earlier = result;
        return;
    }
    g_array_append_val(results, result);
}

void test_output_add(GArray *results, const char *name, Outcome outcome, const char *detail)
{
    add(results, (TestResult){.name = intern(name), .outcome = outcome, .detail = intern(detail)});
}

/* Tells whether any has failed. */
static gboolean read_lines(const char *expression, const char *output, GArray *results)
{
    g_autoptr(Pattern) pattern = pattern_new_multiline(expression, NULL);
    const gsize length = strlen(output);
    gboolean any_failed = FALSE;
    Match match;

    for (guint at = 0; pattern_find(pattern, output, length, at, &match); at = match_next(&match)) {
        g_autofree char *name = match_text(&match, "name");
        g_autofree char *failure = match_text(&match, "failed");
        g_autofree char *skip = match_text(&match, "skipped");

        test_output_add(results, name,
                        failure ? OUTCOME_FAILED
                        : skip  ? OUTCOME_SKIPPED
                                : OUTCOME_PASSED,
                        failure ? failure : skip);
        any_failed |= failure != NULL;
    }
    return any_failed;
}

static void read_ending(const char *output, int status, GArray *results)
{
    g_autofree char *last = hw_last_line(output);
    g_autofree char *line = text_line(last, LONGEST_LINE);

    add(results,
        (TestResult){.name = intern(CHECK_COMMAND),
                     .outcome = OUTCOME_FAILED,
                     .died = status == STEP_HUNG || status == CANNOT_EXECUTE || status == NOT_FOUND,
                     .detail = interned("%s%s%s",
                                        status == STEP_HUNG ? "it hung" : interned("it exited with status %d", status),
                                        *line ? ": " : "", line)});
}

void test_output_read(const char *output, int status, GArray *results)
{
    g_autofree char *text = hw_without_colours(output);
    g_autoptr(GArray) told = g_array_new(FALSE, FALSE, sizeof(TestResult));
    g_autoptr(GPtrArray) inner = g_ptr_array_new();
    gboolean any_failed = FALSE;

    for (const BuildSystem *const *system = build_systems; *system; system++)
        any_failed |= read_lines((*system)->result_pattern, text, told);
    /* The status has the last word: a command may try a test again, or forgive it. */
    EACH_IN (const TestResult, result, told)
        if (status || result->outcome != OUTCOME_FAILED)
            add(results, *result);
    if (!status)
        return;
    hw_add_failed_tests(text, inner);
    EACH (const char, name, inner)
        add(results, (TestResult){.name = name, .instance_of = name, .outcome = OUTCOME_FAILED, .detail = "Failed"});
    if ((!any_failed && !inner->len) || status == STEP_HUNG)
        read_ending(text, status, results);
}

void test_output_read_build(const char *log, GArray *results)
{
    g_autofree char *text = hw_without_colours(log);

    test_output_add(results, CHECK_BUILD, OUTCOME_FAILED, build_log_first_complaint(text));
    read_lines("^(?<failed>FAILED): (?:\\[code=\\d+] )?(?<name>\\S+)", text, results);
}
