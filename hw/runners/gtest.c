/* GoogleTest: the flags and the filter that make a program list or run tests. */
#include "hw/runners/gtest.h"

#include <string.h>

#define FILTER_FLAG "--gtest_filter="
#define FILTER_VARIABLE "GTEST_FILTER="

static const char *const marks[] = {GTEST_RUN_LINE,     GTEST_OK_LINE,   GTEST_FAILED_LINE,
                                    GTEST_SKIPPED_LINE, GTEST_RANK_LINE, NULL};

static const char *const test_ends[] = {GTEST_OK_LINE, GTEST_FAILED_LINE, GTEST_SKIPPED_LINE, NULL};

/* The first rank alone writes the report and is heard. Each other rank names the tests that failed in it, and fails if
 * any did, whatever its main() returns. */
static const char RANK_SCRIPT[] =
    "rank=${PMI_RANK:-${OMPI_COMM_WORLD_RANK:-${PMIX_RANK:-${SLURM_PROCID:-0}}}}\n"
    "[ \"$rank\" != 0 ] || exec \"$@\"\n"
    "own=$UNSKIP_HITS.rank$rank\n"
    "mkdir -p \"${own%/*}\"\n"
    "\"$@\" \"--gtest_output=json:$own.json\" >\"$own.log\"\n"
    "status=$?\n"
    "if grep -qs -e '\"failures\": *\\[' -e '^\\[  FAILED  ]' \"$own.json\" \"$own.log\"; then\n"
    "  grep -v '^\\[' \"$own.log\" | tail -n 40\n"
    "  sed -n 's/^\\[  FAILED  ] \\([^ ,]*\\.[^ ,]*\\).*/" GTEST_RANK_LINE "'\"$rank\"' \\1/p' \"$own.log\"\n"
    "  [ $status != 0 ] || status=1\n"
    "fi\n"
    "exit $status";

static const char *const unset[] = {
    "GTEST_TOTAL_SHARDS",
    "GTEST_SHARD_INDEX",
    "GTEST_SHARD_STATUS_FILE",
    "GTEST_ALSO_RUN_DISABLED_TESTS",
    "GTEST_BREAK_ON_FAILURE",
    "GTEST_BRIEF",
    "GTEST_CATCH_EXCEPTIONS",
    "GTEST_COLOR",
    "GTEST_DEATH_TEST_STYLE",
    "GTEST_DEATH_TEST_USE_FORK",
    "GTEST_FAIL_FAST",
    "GTEST_FILTER",
    "GTEST_FLAGFILE",
    "GTEST_LIST_TESTS",
    "GTEST_OUTPUT",
    "GTEST_RANDOM_SEED",
    "GTEST_REPEAT",
    "GTEST_SHUFFLE",
    "GTEST_STREAM_RESULT_TO",
    "GTEST_THROW_ON_FAILURE",
    "TESTBRIDGE_TEST_ONLY",
    "TESTBRIDGE_TEST_RUNNER_FAIL_FAST",
    "TEST_PREMATURE_EXIT_FILE",
    "XML_OUTPUT_FILE",
    NULL,
};

static const HwNaming naming = {.joint = ".",
                                .separators = "/.",
                                .forms = "*/*/*.* $2.$4\n"
                                         "*/*.*/* $2.$3\n"
                                         "*/*.* $1.$3\n"
                                         "*.* $1.$2",
                                .off_mark = "DISABLED_",
                                .joiner = ":",
                                .indent = "  ",
                                .remark = "  #"};

/* A filter has no escapes, so its own characters in a name become wildcards. */
static void add_patterns(GString *filter, const char *test, const GPtrArray *instances)
{
    g_autofree char *safe = g_strdelimit(g_strdup(test), ":-*", '?');
    const int suite = (int)strcspn(safe, ".");
    gboolean plain = !instances;
    gboolean valued = !instances && !strchr(test, '/'); /* with a slash, it is one instance's whole name */
    gboolean typed = valued;

    for (guint i = 0; instances && i < instances->len; i++) {
        const char *instance = instances->pdata[i];
        const gboolean has_value = strchr(instance + strcspn(instance, "."), '/') != NULL;

        plain |= g_str_equal(instance, test);
        valued |= has_value;
        typed |= !has_value && !g_str_equal(instance, test);
    }
    if (plain)
        g_string_append_printf(filter, "%s:", safe);
    if (valued)
        g_string_append_printf(filter, "%s/*:*/%s/*:", safe, safe);
    if (typed)
        g_string_append_printf(filter, "%.*s/*%s:*/%.*s/*%s:", suite, safe, safe + suite, suite, safe, safe + suite);
}

static const char *last_value(char *const *words, const char *prefix, const char *value)
{
    for (; *words; words++)
        if (g_str_has_prefix(*words, prefix))
            value = *words + strlen(prefix);
    return value;
}

static const char *own_filter(const HwTarget *target, const HwSuite *suite)
{
    const char *inherited = last_value(target->env, FILTER_VARIABLE, last_value(suite->env, FILTER_VARIABLE, NULL));

    return last_value(suite->args, FILTER_FLAG, last_value(suite->command, FILTER_FLAG, inherited));
}

/* The suite's own filter stands for a whole run, and what is to be left out joins its negative patterns. */
static char *filter_flag(const HwJob *job)
{
    const char *own = own_filter(job->target, job->suite);
    GString *filter = g_string_new(FILTER_FLAG);

    if (job->kind == HW_JOB_LIST)
        g_string_append_printf(filter, "%s:", job->keeps_choice && own ? own : "*");
    else if (job->kind == HW_JOB_WHOLE)
        g_string_append_printf(filter, "%s%c", own ? own : "*", own && strchr(own, '-') ? ':' : '-');
    EACH (const char, test, job->tests)
        add_patterns(filter, test, job->listing ? g_hash_table_lookup(job->listing, test) : NULL);
    return g_string_free(g_string_truncate(filter, filter->len - 1), FALSE);
}

static void add_arguments(const HwJob *job, const char *report, GPtrArray *words)
{
    if (job->kind != HW_JOB_WHOLE || job->tests->len)
        g_ptr_array_add(words, filter_flag(job));
    if (job->kind == HW_JOB_LIST)
        hw_add_words(words, "--gtest_list_tests", NULL);
    else
        hw_add_words(words, "--gtest_repeat=1", "--gtest_color=no",
                     job->with_disabled ? "--gtest_also_run_disabled_tests" : "--gtest_also_run_disabled_tests=0",
                     NULL);
    if (job->shuffle) {
        hw_add_words(words, "--gtest_shuffle", NULL);
        g_ptr_array_add(words, g_strdup_printf("--gtest_random_seed=%u", job->shuffle));
    }
    g_ptr_array_add(words, g_strconcat("--gtest_output=json:", report, NULL));
}

static HwWordRole role_of(const char *word, G_GNUC_UNUSED const char *previous)
{
    if (g_str_has_prefix(word, FILTER_FLAG))
        return HW_WORD_CHOOSES;
    return pattern_in(PATTERN("\\A--gtest_(?:output|color|repeat|also_run_disabled_tests|brief)(?:=|\\z)"), word)
               ? HW_WORD_REPORTS
               : HW_WORD_OTHER;
}

static HwWordRole role_of_variable(const char *pair, const char **word)
{
    if (!g_str_has_prefix(pair, FILTER_VARIABLE))
        return pattern_in(PATTERN("\\AGTEST_(?:OUTPUT|COLOR|TOTAL_SHARDS|SHARD_INDEX)="), pair) ? HW_WORD_REPORTS
                                                                                                : HW_WORD_OTHER;
    *word = interned(FILTER_FLAG "%s", pair + strlen(FILTER_VARIABLE));
    return HW_WORD_CHOOSES;
}

const HwRunner hw_runner_gtest = {.name = "gtest",
                                  .unset = unset,
                                  .heartbeat = GTEST_RUN_LINE,
                                  .test_ends = test_ends,
                                  .marks = marks,
                                  .rank_script = RANK_SCRIPT,
                                  .flag_file = "--gtest_flagfile=",
                                  .failure_pattern = "^\\[  FAILED  ] (?<name>[^\\s,]+\\.[^\\s,]+)",
                                  .naming = &naming,
                                  .add_arguments = add_arguments,
                                  .read_listing = hw_gtest_read_listing,
                                  .read_results = hw_gtest_read_results,
                                  .test_of = hw_gtest_test_of,
                                  .own_filter = own_filter,
                                  .role_of = role_of,
                                  .role_of_variable = role_of_variable};
