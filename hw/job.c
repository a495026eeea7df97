/* A job's results and how its process ended, and the helpers with which runners read them. */
#include "hw/runners/runner.h"
#include <string.h>

enum { SIGNAL_BASE = 128, LAST_SIGNAL = 64, LOWEST_PLAIN_STATUS = -65536, OWN_OUTPUT_LIMIT = 4000 };

static void result_free(gpointer data)
{
    HwResult *result = data;

    g_free(result->detail);
    g_free(result->test);
    g_free(result->backend_down);
    g_clear_pointer(&result->failed, g_ptr_array_unref);
    if (result->output)
        g_string_free(result->output, TRUE);
    g_free(result);
}

static void section_free(gpointer data)
{
    HwSection *section = data;

    g_string_free(section->text, TRUE);
    g_free(section->sign);
    g_free(section);
}

static void hit_free(gpointer data)
{
    HwHit *hit = data;

    g_free(hit->label);
    g_free(hit->test);
    g_free(hit->instance);
    g_free(hit);
}

HwJob *hw_job_new(HwJobKind kind, const HwTarget *target, const HwSuite *suite, double timeout)
{
    HwJob *job = g_new0(HwJob, 1);

    *job = (HwJob){.kind = kind,
                   .target = target,
                   .suite = suite,
                   .tests = strings_new(),
                   .env = strings_new(),
                   .timeout = timeout,
                   .device = -1,
                   .sections = g_ptr_array_new_with_free_func(section_free),
                   .results = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, result_free),
                   .origins = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                   .hits = g_ptr_array_new_with_free_func(hit_free)};
    return job;
}

void hw_job_free(HwJob *job)
{
    g_hash_table_unref(job->results);
    g_hash_table_unref(job->origins);
    g_ptr_array_unref(job->tests);
    g_ptr_array_unref(job->env);
    g_ptr_array_unref(job->hits);
    g_clear_pointer(&job->listing, g_hash_table_unref);
    g_free(job->failure);
    g_free(job->output);
    g_free(job->kept_lines);
    g_ptr_array_unref(job->sections);
    g_free(job->sanitizer_report);
    g_free(job->stray_sign);
    g_free(job->device_name);
    g_free(job->command);
    g_free(job);
}

GHashTable *hw_listing_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
}

void hw_listing_add(GHashTable *listing, const char *test, const char *instance)
{
    if (!g_hash_table_contains(listing, test))
        g_hash_table_insert(listing, g_strdup(test), strings_new());
    g_ptr_array_add(g_hash_table_lookup(listing, test), g_strdup(instance));
}

gboolean hw_job_is_clean(const HwJob *job)
{
    return !job->failure && !job->timed_out && job->status == 0 && !job->sanitizer_report;
}

static gboolean is_signal(int status)
{
    return status > SIGNAL_BASE && status <= SIGNAL_BASE + LAST_SIGNAL;
}

/* The shell, or the loader of Windows, could not run the program. */
static gboolean never_started(int status)
{
    static const guint32 statuses[] = {126, 127, 0xC000007B, 0xC0000135, 0xC0000138, 0xC0000139, 0xC0000142};

    for (gsize i = 0; i < G_N_ELEMENTS(statuses); i++)
        if ((guint32)status == statuses[i])
            return TRUE;
    return FALSE;
}

/* On Windows, a process that crashes ends with the code of its exception. */
static gboolean is_exception(int status)
{
    return status < LOWEST_PLAIN_STATUS && !never_started(status);
}

gboolean hw_job_was_killed(const HwJob *job)
{
    return job->timed_out || is_signal(job->status) || is_exception(job->status);
}

char *hw_job_ending(const HwJob *job)
{
    if (job->timed_out)
        return g_strdup_printf("hung, and was ended at the timeout of %g s", job->timeout);
    if (is_exception(job->status))
        return g_strdup_printf("crashed with exception 0x%08X", (guint32)job->status);
    if (job->status < LOWEST_PLAIN_STATUS)
        return g_strdup_printf("could not be loaded (0x%08X): is a DLL missing?", (guint32)job->status);
    if (is_signal(job->status))
        return g_strdup_printf("crashed with signal %d (%s)", job->status - SIGNAL_BASE,
                               g_strsignal(job->status - SIGNAL_BASE));
    if (job->sanitizer_report)
        return g_strdup_printf("drew a sanitizer's report: %s", job->sanitizer_report);
    return g_strdup_printf("exited with status %d", job->status);
}

HwResult *hw_job_expect(HwJob *job, const char *name)
{
    HwResult *result = g_new0(HwResult, 1);

    g_hash_table_insert(job->results, g_strdup(name), result);
    return result;
}

void hw_job_begin_test(HwJob *job, const char *name)
{
    if (!job->on_test)
        return;
    job->begun++;
    job->on_test(job, name);
}

void hw_job_take_section(HwJob *job, const char *name, guint index)
{
    HwResult *result = name ? g_hash_table_lookup(job->results, name) : NULL;
    const HwSection *section = index < job->sections->len ? job->sections->pdata[index] : NULL;

    if (!result || !section)
        return;
    if (!result->output)
        result->output = g_string_new(NULL);
    hw_capture(result->output, OWN_OUTPUT_LIMIT, section->text->str, section->text->len);
    if (!result->backend_down)
        result->backend_down = g_strdup(section->sign);
}

/* Catch2 writes the escape character out. */
char *hw_without_colours(const char *text)
{
    if (!strchr(text, '\033') && !strstr(text, "\\x1B["))
        return g_strdup(text);
    return pattern_replace(PATTERN("(?:\\e|\\\\x1B)(?:\\[[0-9;:?]*[A-Za-z]|\\(B)"), text, "");
}

void hw_job_conclude(HwJob *job, const char *test, HwOutcome outcome, const char *format, ...)
{
    HwResult *result = g_hash_table_lookup(job->results, test);
    va_list arguments;

    if (!result)
        return;
    va_start(arguments, format);

    g_autofree char *detail = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_free(result->detail);
    result->detail = hw_without_colours(detail);
    result->outcome = outcome;
}

void hw_job_conclude_failure(HwJob *job, const char *test, const char *line)
{
    g_autofree char *ending = hw_job_ending(job);
    const gboolean line_tells = *line && !hw_job_was_killed(job) && !job->sanitizer_report;

    hw_job_conclude(job, test, never_started(job->status) ? HW_VANISHED : HW_FAILED, "%s", line_tells ? line : ending);
}
