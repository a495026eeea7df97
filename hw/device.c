/* Turns a job into a command for one device, and the command's output back into the job's results. */
#include "hw/device.h"

#include "hw/backends.h"
#include "hw/launch.h"
#include "hw/runners/runner.h"
#include "tool/base/secrets.h"
#include "tool/base/text.h"
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { OUTPUT_LIMIT = 512 * 1024 };

static guint count_instances(const HwJob *job)
{
    g_autoptr(GList) all = job->kind == HW_JOB_WHOLE && job->listing ? g_hash_table_get_values(job->listing) : NULL;
    guint count = 0;

    for (const GList *instances = all; instances; instances = instances->next)
        count += ((const GPtrArray *)instances->data)->len;
    EACH (const char, test, job->tests) {
        const GPtrArray *instances = job->listing ? g_hash_table_lookup(job->listing, test) : NULL;

        count += instances ? instances->len : 1;
    }
    return count;
}

/* Wine has this machine's files on drive Z:, and its programs take a path without a drive for a relative one. */
static const char *drive_for(const HwDevice *device, const char *program)
{
    const gboolean built = g_str_has_prefix(program, device->remote_build);
    g_autofree char *here =
        g_strconcat(built ? device->build : "", program + (built ? strlen(device->remote_build) : 0), NULL);
    const int file = hw_target_is_windows(device->target) ? -1 : open(here, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    char magic[2] = {0};

    if (file < 0)
        return "";

    const gboolean is_windows_program = pread(file, magic, sizeof magic, 0) == sizeof magic && !memcmp(magic, "MZ", 2);
    close(file);
    return is_windows_program ? "Z:" : "";
}

/* Chosen tests are split over processes, but a whole run cannot be, however many tests it leaves out. */
static void move_long_flag(const HwJob *job, const char *folder, GPtrArray *words, GString *flags)
{
    const char *flag_file = hw_runner(job->suite)->flag_file;

    for (guint i = words->len; flag_file && i-- > 1;) {
        if (strlen(words->pdata[i]) > 2 * hw_batch_bytes(job->target, job->suite)) {
            g_string_printf(flags, "%s\n", (const char *)words->pdata[i]);
            g_free(words->pdata[i]);
            words->pdata[i] = g_strconcat(flag_file, folder, "/" HW_FLAGS_FILE, NULL);
            return;
        }
    }
}

static void add_suite_command(const HwDevice *device, const HwJob *job, HwCommand *command, const char *const *values)
{
    static const char *const every_line[] = {"", NULL};
    const HwSuite *suite = job->suite;
    const HwRunner *runner = hw_runner(suite);
    g_autoptr(GPtrArray) words = strings_new();
    g_autofree char *program = hw_expand(*suite->command, values);
    const gboolean absolute = g_path_is_absolute(program) || **suite->command == '{';
    const gboolean needs_exe = hw_target_is_windows(job->target) && !strchr(program, '.');

    g_ptr_array_add(words, g_strconcat(absolute ? "" : device->remote_build, absolute ? "" : "/", program,
                                       needs_exe ? ".exe" : "", NULL));
    command->program = words->pdata[0];

    g_autofree char *folder = g_strconcat(drive_for(device, command->program), command->scratch, NULL);
    g_autofree char *report = g_strconcat(folder, "/" HW_REPORT_FILE, NULL);
    hw_add_expanded(words, suite->command + 1, values);
    hw_add_expanded(words, suite->args, values);
    if (runner->add_arguments)
        runner->add_arguments(job, report, words);
    for (guint i = 0; suite->subcommand && suite->subcommand[i]; i++)
        g_ptr_array_insert(words, (int)i + 1, g_strdup(suite->subcommand[i]));
    move_long_flag(job, folder, words, command->flags);
    if (job->loaded && !hw_target_is_windows(job->target))
        hw_launch_add_load(command->argv);
    hw_launch_add_words(device, suite, values, command->argv);
    g_ptr_array_extend_and_steal(command->argv, g_steal_pointer(&words));
    command->unset = runner->unset;
    command->kept_lines->marks = job->kind == HW_JOB_LIST && runner->lists_on_output ? every_line : runner->marks;
    command->kept_lines->begins = job->kind == HW_JOB_LIST ? NULL : runner->heartbeat;
    command->kept_lines->ends = runner->test_ends;
    command->heartbeat = runner->heartbeat;
    command->heartbeats = runner->heartbeat ? count_instances(job) : 0;
}

static void add_variables(const HwDevice *device, HwCommand *command, char *const *pairs, const char *const *values)
{
    for (char *const *pair = pairs; *pair; pair++) {
        g_autofree char *name = g_strndup(*pair, strcspn(*pair, "="));

        if (device->transport->add_words && pairs != device->target->env && secrets_stay_here(*pair))
            continue;
        if (!command->unset || !g_strv_contains(command->unset, name) || !strstr(name, "SHARD"))
            g_ptr_array_add(command->env, hw_expand(*pair, values));
    }
}

static void add_environment(const HwDevice *device, const HwJob *job, HwCommand *command, const char *const *values)
{
    char *libraries = hw_libraries_variable(job->target);

    if (libraries)
        g_ptr_array_add(command->env, libraries);
    if (job->suite)
        add_variables(device, command, job->suite->env, values);
    add_variables(device, command, job->target->env, values);
    hw_add_list(command->env, job->env);
    g_ptr_array_add(command->env, g_strconcat("UNSKIP_BUILD_DIR=", device->remote_build, NULL));
    g_ptr_array_add(command->env, g_strconcat("UNSKIP_SOURCE_DIR=", device->remote_source, NULL));
    g_ptr_array_add(command->env, g_strconcat("UNSKIP_DEVICE=", device->name, NULL));
    g_ptr_array_add(command->env, g_strconcat("UNSKIP_HITS=", command->scratch, "/" HW_HITS_FILE, NULL));
}

/* What a person would type on this machine to run the command again. */
static char *describe(const HwDevice *device, const HwSuite *suite, const HwCommand *command)
{
    g_autoptr(GPtrArray) words = strings_new();
    g_autofree char *directory = g_shell_quote(command->directory);

    hw_add_words(words, "env", NULL);
    EACH (const char, pair, command->env)
        if (!g_str_has_prefix(pair, "UNSKIP_HITS=") && !g_str_has_prefix(pair, "UNSKIP_LIBRARIES="))
            hw_add_words(words, pair, NULL);
    EACH (const char, word, command->argv)
        if (!strstr(word, command->scratch))
            hw_add_words(words, word, NULL);
    if (suite)
        hw_launch_simplify(suite, words);

    g_autofree char *run = hw_shell_words(hw_vector(words));
    g_autofree char *here = g_strdup_printf("cd %s && %s", directory, run);
    if (!device->transport->add_words || hw_target_is_windows(device->target))
        return g_steal_pointer(&here);

    g_autoptr(GPtrArray) outer = strings_new();
    HwDevice unshared = *device;
    unshared.sockets = NULL;
    device->transport->add_words(&unshared, here, outer);
    return hw_shell_words(hw_vector(outer));
}

static void read_hits(HwJob *job, const HwRunner *runner, const char *text)
{
    g_auto(GStrv) lines = g_strsplit_set(text, "\r\n", -1);

    for (char **line = lines; *line; line++) {
        const char *tab = strchr(*line, '\t');

        if (!tab)
            continue;

        HwHit *hit = g_new0(HwHit, 1);
        hit->label = g_strndup(*line, (gsize)(tab - *line));
        hit->instance = g_strdup(runner->test_of ? tab + 1 : "");
        hit->test = runner->test_of ? runner->test_of(tab + 1) : g_strdup("");
        g_ptr_array_add(job->hits, hit);
    }
}

void hw_job_read(HwJob *job, const char *report, const char *hits)
{
    const HwRunner *runner = hw_runner(job->suite);
    const char *alarm = runner->marks ? NULL : strstr(job->kept_lines, HW_SANITIZER_MARK);

    if (alarm)
        job->sanitizer_report =
            g_strndup(alarm + strlen(HW_SANITIZER_MARK), strcspn(alarm + strlen(HW_SANITIZER_MARK), "\n"));
    EACH (const char, test, job->tests)
        if (job->kind == HW_JOB_TESTS)
            hw_job_expect(job, test);
    (job->kind == HW_JOB_LIST ? runner->read_listing : runner->read_results)(job, report);
    if (!job->failure && strlen(report) >= HW_FILE_LIMIT)
        job->failure = g_strdup_printf("its report is larger than %d MiB, which is all that is read; give it several "
                                       "suites, each with a filter of its own",
                                       HW_FILE_LIMIT >> 20);
    job->hits_cut = strlen(hits) >= HW_FILE_LIMIT;
    read_hits(job, runner, hits);
    hw_backends_read(job);
}

/* Whether a list job has to run once more, in another way. If so, it is made ready for that. */
static gboolean lists_again(HwJob *job)
{
    const HwRunner *runner = job->kind == HW_JOB_LIST && job->listing ? hw_runner(job->suite) : NULL;
    char **const texts[] = {&job->failure, &job->output, &job->kept_lines, &job->command, &job->device_name};

    if (!runner || !runner->lists_otherwise || job->second_try || job->timed_out || !runner->lists_otherwise(job))
        return FALSE;
    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
        g_clear_pointer(texts[i], g_free);
    g_clear_pointer(&job->listing, g_hash_table_unref);
    g_ptr_array_set_size(job->hits, 0);
    job->second_try = TRUE;
    return TRUE;
}

static void take_results(const HwDevice *device, HwJob *job, const HwCommand *command)
{
    job->reached = job->suite != NULL;
    if (command->missing) {
        job->failure = g_strdup_printf("there is no program %s; does the build make it?", command->program);
        return;
    }
    if ((job->failure = hw_launch_failure(command)))
        return;
    job->status = command->status;
    job->output = hw_without_colours(command->output->str);
    hw_kept_lines_end(command->kept_lines);
    job->kept_lines = g_strdup(command->kept_lines->lines->str);
    job->command = describe(device, job->suite, command);
    job->device_name = g_strdup(device->name);
    if (job->kind != HW_JOB_IDENTIFY)
        hw_job_read(job, command->report->str, command->hits->str);
    if ((job->kind == HW_JOB_LIST || job->kind == HW_JOB_IDENTIFY) && !job->failure &&
        (job->status || job->timed_out)) {
        g_autofree char *ending = hw_job_ending(job);
        g_autofree char *line = hw_last_line(job->output);
        g_autofree char *unset = pattern_capture(PATTERN("\\{env:(\\w+)\\}"), line);

        job->failure = g_strdup_printf("%s %s: %s", job->kind == HW_JOB_LIST ? "listing the tests" : "`identify`",
                                       ending, unset ? interned("the variable %s is not set", unset) : line);
    }
}

static gboolean run_command(const HwDevice *device, HwCommand *command, GError **error)
{
    if (device->transport->run)
        return device->transport->run(device, command, error);
    return (device->transport->add_words ? hw_remote_run : hw_local_run)(device, command, error);
}

/* It runs however the test ended, and how it ends itself says nothing about the test. */
static void clean_up(const HwDevice *device, const HwJob *job, const HwCommand *test, const char *const *values)
{
    g_autofree char *script = hw_launch_clean_up(device, job->suite, values);
    g_autoptr(GPtrArray) argv = strings_new();
    g_autoptr(GString) ignored = g_string_new(NULL);
    HwCommand command = {.argv = argv,
                         .env = test->env,
                         .directory = device->remote_build,
                         .scratch = test->scratch,
                         .confined = TRUE,
                         .timeout = test->timeout,
                         .output_limit = OUTPUT_LIMIT,
                         .output = ignored,
                         .report = ignored,
                         .hits = ignored};

    if (!script)
        return;
    hw_add_words(argv, "sh", "-c", script, NULL);
    run_command(device, &command, NULL);
}

static gboolean run_job(const HwDevice *device, HwJob *job, const char *scratch, const char *const *values,
                        GError **error)
{
    g_autoptr(GPtrArray) argv = strings_new();
    g_autoptr(GPtrArray) env = strings_new();
    g_autoptr(GString) output = g_string_new(NULL);
    g_autoptr(GString) report = g_string_new(NULL);
    g_autoptr(GString) hits = g_string_new(NULL);
    g_autoptr(GString) flags = g_string_new(NULL);
    g_autoptr(GString) lines = g_string_new(NULL);
    HwKeptLines kept_lines = {.job = job, .lines = lines};
    const gint64 started = g_get_monotonic_time();
    g_autofree char *directory = hw_launch_directory(job->suite ? job->suite->workdir : NULL, values);
    HwCommand command = {.argv = argv,
                         .env = env,
                         .directory = directory,
                         .scratch = scratch,
                         .flags = flags,
                         .confined = job->suite != NULL,
                         .timeout = job->timeout,
                         .output_limit = OUTPUT_LIMIT,
                         .output = output,
                         .report = report,
                         .hits = hits,
                         .kept_lines = &kept_lines};

    if (job->suite) {
        add_suite_command(device, job, &command, values);
    } else {
        const char *script = job->target->identify ? job->target->identify : "exit 0";

        command.directory = device->remote_source;
        if (hw_target_is_windows(job->target))
            hw_add_words(argv, "powershell", "-NoProfile", "-NonInteractive", "-Command", script, NULL);
        else
            hw_add_words(argv, "sh", "-c", script, NULL);
    }
    add_environment(device, job, &command, values);
    /* An earlier try may have been cut off. */
    g_ptr_array_set_size(job->sections, 0);
    g_clear_pointer(&job->stray_sign, g_free);
    if (job->kind == HW_JOB_TESTS && !command.heartbeat)
        hw_job_begin_test(job, job->tests->pdata[0]);

    const gboolean ran = run_command(device, &command, error);
    job->seconds = (double)(g_get_monotonic_time() - started) / G_USEC_PER_SEC;
    if (job->on_test)
        job->on_test(job, NULL);
    job->timed_out = command.timed_out;
    job->cut_off += (guint)command.cut_off;
    if (ran)
        take_results(device, job, &command);
    if (job->suite)
        clean_up(device, job, &command, values);
    return ran && lists_again(job) ? run_job(device, job, scratch, values, error) : ran;
}

gboolean hw_device_run(const HwDevice *device, guint slot, HwJob *job, GError **error)
{
    g_autofree char *scratch = g_strdup_printf("%s/%u", device->remote_scratch, slot);
    g_autofree char *tmp = g_strconcat(scratch, "/" HW_TMP_DIRECTORY, NULL);
    const char *test = job->tests->len ? job->tests->pdata[0] : "";
    const char *const values[] = {"build",  device->remote_build,
                                  "source", device->remote_source,
                                  "tmp",    tmp,
                                  "device", device->name,
                                  "name",   test,
                                  NULL};

    if (job->suite && job->suite->timeout > 0)
        job->timeout = job->suite->timeout;
    if (!job->suite || !hw_suite_has_fixtures(job->suite))
        return run_job(device, job, scratch, values, error);
    if (hw_target_is_windows(job->target)) {
        job->failure = g_strdup("its fixtures need a POSIX shell; give a suite of the same name in their place");
        return TRUE;
    }

    g_mutex_lock(device->fixtures);
    const gboolean ran = run_job(device, job, scratch, values, error);
    g_mutex_unlock(device->fixtures);
    return ran;
}

void hw_device_reset(const HwDevice *device)
{
    enum { RESET_SECONDS = 600 };
    const char *const argv[] = {"sh", "-c", device->target->reset, NULL};
    g_auto(GStrv) env = g_environ_setenv(g_get_environ(), "UNSKIP_DEVICE", device->name, TRUE);
    HwProcess process = {
        .argv = argv, .env = env, .directory = device->directories->source, .deadline = hw_deadline(RESET_SECONDS)};

    hw_process_run(&process, NULL);
}
