#include "tool/sweep/batch/task.h"

#include "tool/model/labels.h"
#include "tool/sweep/plan/plan.h"
#include <string.h>

static void task_free(gpointer data)
{
    Task *task = data;

    g_clear_pointer(&task->job, job_unref);
    g_free(task);
}

GPtrArray *tasks_new(void)
{
    return g_ptr_array_new_with_free_func(task_free);
}

void tasks_add(GPtrArray *tasks, Task task)
{
    if (task.job)
        job_ref(task.job);
    g_ptr_array_add(tasks, g_memdup2(&task, sizeof task));
}

static void bundle_free(gpointer bundle)
{
    g_ptr_array_unref(((Bundle *)bundle)->tasks);
    g_free(bundle);
}

GPtrArray *bundles_new(void)
{
    return g_ptr_array_new_with_free_func(bundle_free);
}

Bundle *bundles_add(GPtrArray *bundles, const char *name, const char *stamp, const HwTarget *target)
{
    Bundle *bundle = g_new0(Bundle, 1);

    *bundle = (Bundle){name, stamp, target, tasks_new()};
    g_ptr_array_add(bundles, bundle);
    return bundle;
}

GPtrArray *task_tests(const Task *task)
{
    const Change *change = task->change;
    const gboolean found_there = change->tests.reach->len || change->tests.pattern || change->tests.case_name;
    GPtrArray *tests = g_ptr_array_new();

    EACH (const char, name, change->tests.names)
        if (!found_there || !hw_suite_lists(task->cell->suite))
            interned_add(tests, name);
    EACH_IN (const User, user, change->tests.users)
        EACH (const char, name, user->names)
            if (change->tests.reach->len)
                interned_add(tests, name);
    return tests;
}

Job *task_trial(const Task *task, Purpose purpose, const char *test, const char *value, gboolean same_inputs)
{
    g_autoptr(GPtrArray) tests = g_ptr_array_new();
    g_autoptr(GPtrArray) requests = g_ptr_array_new();
    g_autoptr(GPtrArray) jobs = jobs_new();
    const TargetState state = {.cell = task->cell, .tests = tests, .with_disabled = task->with_disabled};
    Request request = {.change = task->change,
                       .state = &state,
                       .purpose = purpose,
                       .value = intern(change_has_value(task->change) ? value : task->change->method.setting),
                       .tests = tests,
                       .times = 1,
                       .same_inputs = same_inputs};

    interned_append(tests, intern(test));
    g_ptr_array_add(requests, &request);
    pack(requests, jobs);
    return job_ref(jobs->pdata[0]);
}

Job *task_survey(const Cell *cell)
{
    Job *job = job_new(PURPOSE_SURVEY, cell->name);

    interned_append(job->settings, intern(SETTING_TABLE));
    return job;
}

Job *task_whole(const Cell *cell, const char *const *left_out)
{
    Job *job = job_new(PURPOSE_CONTROL, cell->name);

    job->whole = TRUE;
    interned_append(job->settings, intern(SETTING_TABLE));
    interned_append(job->settings, intern(SETTING_OBSERVE));
    for (; left_out && *left_out; left_out++)
        interned_append(job->tests, intern(*left_out));
    return job;
}

HwWords task_words(const Executor *executor, Job *job, gboolean exact)
{
    g_autoptr(HwJob) process = observe_begin(executor, job, job->whole ? HW_JOB_WHOLE : HW_JOB_TESTS);

    if (exact && process->listing) {
        g_hash_table_remove_all(process->listing);
        EACH (const char, test, job->tests)
            if (!strchr(test, '/')) /* such a name is an instance's anyway */
                hw_listing_add(process->listing, test, test);
    }
    return hw_batch_words(process);
}

const char *task_title(const Task *task)
{
    const Job *job = task->job;

    if (task->change)
        return interned("%s:%u", task->change->finding->file, task->change->finding->line);
    if (job)
        return interned("%s run of %s", purpose_names[job->purpose],
                        job->whole || !job->tests->len ? "the whole program" : (const char *)job->tests->pdata[0]);
    return task->kind == TASK_LOOK ? "the code as it stands" : "the build";
}

const Build *exported_build_of(const Executor *executor, const HwTarget *target)
{
    const Build *build = config_build(executor->input->config, target->build);

    return build->exported ? build : NULL;
}
