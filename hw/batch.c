/* To write a job down and to read its results, it is run on a fake device. */
#include "hw/batch.h"

#include "hw/device.h"
#include "hw/files.h"
#include "hw/runners/runner.h"

enum { DEFAULT_SLOTS = 8, SUBMIT_OUTPUT_LIMIT = 65536 };

typedef struct {
    HwDevice device;
    const HwJob *job;
    HwWords *words;
    const HwKept *first, *second;
} FakeDevice;

gboolean hw_target_is_batch(const HwTarget *target)
{
    return hw_transport(target) == &hw_transport_batch;
}

static void run_on_fake(FakeDevice *fake, HwJob *job, const HwTransport *transport, const char *root)
{
    g_autofree char *build = g_strconcat(root, "/build", NULL);
    g_autofree char *source = g_strconcat(root, "/source", NULL);
    g_autofree char *scratch = g_strconcat(root, "/scratch", NULL);
    static GMutex fixtures;

    fake->job = job;
    fake->device = (HwDevice){.target = job->target,
                              .transport = transport,
                              .name = "",
                              .build = build,
                              .remote_build = build,
                              .remote_source = source,
                              .remote_scratch = scratch,
                              .fixtures = &fixtures};
    hw_device_run(&fake->device, 0, job, NULL);
}

static gboolean write_down(const HwDevice *device, HwCommand *command, G_GNUC_UNUSED GError **error)
{
    const HwWords *all = ((const FakeDevice *)device)->words;
    GPtrArray *words = all->run->len ? all->clean_up : all->run;

    hw_add_words(words, command->program ? command->program : "", command->directory, NULL);
    hw_add_list(words, command->env);
    hw_add_words(words, "--", NULL);
    hw_add_list(words, command->argv);
    if (command->flags)
        g_string_append(all->flags, command->flags->str);
    return FALSE;
}

HwWords hw_batch_words(HwJob *job)
{
    const HwTransport writer = {.add_words = hw_transport_batch.add_words, .run = write_down};
    HwWords words = {strings_new(), strings_new(), g_string_new(NULL)};

    run_on_fake(&(FakeDevice){.words = &words}, job, &writer, HW_BUNDLE_ROOT);
    /* A job that cannot run on this target fails in the same way when its results are read. */
    if (!words.run->len)
        hw_add_words(words.run, HW_BUNDLE_ROOT "/none", HW_BUNDLE_ROOT, "--", "none", NULL);
    return words;
}

void hw_words_clear(HwWords *words)
{
    g_ptr_array_unref(words->run);
    g_ptr_array_unref(words->clean_up);
    g_string_free(words->flags, TRUE);
}

HwManner hw_batch_manner(const HwSuite *suite)
{
    const HwRunner *runner = hw_runner(suite);

    return (HwManner){runner->heartbeat, runner->marks, runner->unset, runner->naming, runner->lists_otherwise != NULL};
}

GStrv hw_batch_signs(const HwTarget *target)
{
    GPtrArray *signs = g_ptr_array_new();

    hw_add_words(signs, HW_UBSAN_SIGN, HW_SANITIZER_SIGN, NULL);
    for (char *const *sign = target->backend_down; sign && *sign; sign++)
        hw_add_words(signs, *sign, NULL);
    g_ptr_array_add(signs, NULL);
    return (GStrv)g_ptr_array_free(signs, FALSE);
}

static gboolean play_back(const HwDevice *device, HwCommand *command, G_GNUC_UNUSED GError **error)
{
    const FakeDevice *fake = (const FakeDevice *)device;
    const HwKept *kept = fake->job->second_try && fake->second ? fake->second : fake->first;
    const HwBytes marked = kept->marked.length ? kept->marked : kept->output;

    if (!command->kept_lines) /* a fixture's clean-up */
        return TRUE;
    command->missing = kept->missing;
    command->timed_out = kept->timed_out;
    command->status = kept->status;
    hw_capture(command->output, command->output_limit, kept->output.bytes, kept->output.length);
    hw_kept_lines_hear(command->kept_lines, marked.bytes, marked.length);
    g_string_append_len(command->report, kept->report.bytes, (gssize)kept->report.length);
    g_string_append_len(command->hits, kept->hits.bytes, (gssize)kept->hits.length);
    return TRUE;
}

void hw_batch_read(HwJob *job, const HwKept *first, const HwKept *second)
{
    const HwTransport reader = {.add_words = hw_transport_batch.add_words, .run = play_back};

    run_on_fake(&(FakeDevice){.first = first, .second = second}, job, &reader, "/BUNDLE");
    job->seconds = first->seconds;
}

GHashTable *hw_batch_files(const HwTarget *target, const GPtrArray *suites, const HwDirectories *directories,
                           GError **error)
{
    g_autoptr(GHashTable) files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autofree char *build = g_build_filename(directories->builds, target->build, NULL);
    const HwDevice device = {.target = target, .directories = directories, .build = build};

    EACH (const HwSuite, suite, suites)
        if (hw_suite_runs_on(suite, target) && !hw_files_collect(&device, suite, TRUE, files, error))
            return NULL;
    return g_steal_pointer(&files);
}

static void submit(gpointer data, gpointer directory)
{
    HwSubmission *submission = data;
    const HwTarget *target = submission->target;
    const double limit = hw_start_timeout(target, hw_transport(target)) + 60 * target->max_minutes;
    const char *const argv[] = {"sh", "-c", target->submit, NULL};
    g_auto(GStrv) env = g_environ_setenv(g_environ_setenv(g_get_environ(), "UNSKIP_BUNDLE", submission->bundle, TRUE),
                                         "UNSKIP_RESULTS", submission->results, TRUE);
    g_autoptr(GString) output = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    HwProcess process = {.argv = argv,
                         .env = env,
                         .directory = directory,
                         .deadline = target->max_minutes > 0 || target->start_timeout ? hw_deadline(limit) : 0,
                         .output = output,
                         .output_limit = SUBMIT_OUTPUT_LIMIT};
    const gboolean ran = hw_process_run(&process, &error);
    g_autofree char *line = hw_last_line(output->str);

    if (!ran)
        submission->trouble = g_strdup(error->message);
    else if (process.timed_out)
        submission->trouble = g_strdup_printf("`submit` was ended after %g s", limit);
    else if (process.status)
        submission->trouble =
            g_strdup_printf("`submit` exited with status %d%s%s", process.status, *line ? ": " : "", line);
}

static void drain(gpointer pool)
{
    g_thread_pool_free(pool, FALSE, TRUE);
}

void hw_batch_submit(GArray *submissions, const char *directory)
{
    g_autoptr(GHashTable) pools = g_hash_table_new_full(NULL, NULL, NULL, drain);

    EACH_IN (HwSubmission, submission, submissions) {
        const HwTarget *target = submission->target;

        if (!g_hash_table_contains(pools, target))
            g_hash_table_insert(pools, (gpointer)target,
                                g_thread_pool_new(submit, (gpointer)directory,
                                                  target->slots ? (int)target->slots : DEFAULT_SLOTS, TRUE, NULL));
        g_thread_pool_push(g_hash_table_lookup(pools, target), submission, NULL);
    }
}
