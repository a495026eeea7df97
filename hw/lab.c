/* Shares jobs among devices. Each slot of each device has a thread that takes jobs from its target's queue. */
#include "hw/device.h"
#include "hw/files.h"
#include "hw/launch.h"
#include "hw/sandbox.h"

enum { ATTEMPTS = 3, MOST_DEVICES_LOST_BY_ONE_JOB = 2 };

static const double RETRY_SECONDS = 0.5;

typedef struct {
    GQueue queue;
    guint alive;
    char *last_failure;
} Pool;

typedef struct {
    HwDevice device;
    Pool *pool;
    guint *busy; /* shared by all targets on the same physical device */
    gboolean lost;
    GMutex fixtures;
} Member;

typedef struct {
    HwLab *lab;
    Member *member;
    guint index;
    GThread *thread;
} Slot;

struct HwLab {
    const HwDirectories *directories;
    GMutex lock;
    GMutex fixtures; /* for all devices that run in place */
    GCond work, done;
    GHashTable *pools;    /* HwTarget -> Pool */
    GHashTable *physical; /* device's name -> guint */
    GPtrArray *members, *slots;
    GQueue finished, notices;
    guint unfinished, generation;
    gboolean closing;
};

static guint slots_of(const HwTarget *target)
{
    return MAX(target->slots, 1);
}

static void finish(HwLab *lab, HwJob *job)
{
    g_queue_push_tail(&lab->finished, job);
    g_cond_signal(&lab->done);
}

static void give_up(HwLab *lab, HwJob *job, const char *why)
{
    job->failure = g_strdup(why);
    finish(lab, job);
}

static HwJob *take(const Member *member)
{
    if (member->lost || *member->busy >= slots_of(member->device.target))
        return NULL;
    for (GList *link = member->pool->queue.head; link; link = link->next) {
        HwJob *job = link->data;

        if (job->device < 0 || job->device == (int)member->device.index) {
            g_queue_delete_link(&member->pool->queue, link);
            return job;
        }
    }
    return NULL;
}

static gboolean prepare(HwDevice *device, guint generation, gboolean again, GError **error)
{
    gboolean ready = TRUE;

    g_mutex_lock(&device->preparing);
    if (again || device->prepared != generation)
        ready = hw_device_prepare(device, error);
    device->prepared = ready ? generation : 0;
    g_mutex_unlock(&device->preparing);
    return ready;
}

static gboolean run_with_retries(const Slot *slot, HwJob *job, guint generation, GError **error)
{
    HwDevice *device = &slot->member->device;

    for (guint attempt = 1;; attempt++) {
        job->timed_out = FALSE;

        const gboolean ran =
            prepare(device, generation, attempt > 1, error) && hw_device_run(device, slot->index, job, error);
        if (job->timed_out && device->target->reset) {
            hw_device_reset(device);
            prepare(device, generation, TRUE, NULL);
        }
        if (ran || attempt == ATTEMPTS || !device->transport->add_words || !hw_sleep(RETRY_SECONDS * attempt))
            return ran;
        g_clear_error(error);
    }
}

/* The device's work moves to the others; with the last device, all that waits fails. */
static void lose(HwLab *lab, Member *member, HwJob *job, const char *why)
{
    Pool *pool = member->pool;
    const char *name = member->device.name;

    g_free(pool->last_failure);
    pool->last_failure = g_strdup_printf("%s%s%s", name, *name ? ": " : "", why);
    pool->alive -= !member->lost;
    if (!member->lost && pool->alive && !hw_interrupted())
        g_queue_push_tail(&lab->notices, g_strdup_printf("target %s goes on without %s", member->device.target->name,
                                                         pool->last_failure));
    member->lost = TRUE;
    if (job->device >= 0 || ++job->devices_lost == MOST_DEVICES_LOST_BY_ONE_JOB)
        give_up(lab, job, pool->last_failure);
    else
        g_queue_push_head(&pool->queue, job);
    while (!pool->alive && pool->queue.length)
        give_up(lab, g_queue_pop_head(&pool->queue), pool->last_failure);
}

static gpointer serve(gpointer data)
{
    const Slot *slot = data;
    HwLab *lab = slot->lab;
    Member *member = slot->member;

    g_mutex_lock(&lab->lock);
    while (!lab->closing) {
        g_autoptr(GError) error = NULL;
        const guint generation = lab->generation;
        HwJob *job = take(member);

        if (!job) {
            g_cond_wait(&lab->work, &lab->lock);
            continue;
        }
        ++*member->busy;
        g_mutex_unlock(&lab->lock);

        const gboolean ran = run_with_retries(slot, job, generation, &error);
        g_mutex_lock(&lab->lock);
        --*member->busy;
        if (ran)
            finish(lab, job);
        else
            lose(lab, member, job, error ? error->message : "unknown failure");
        g_cond_broadcast(&lab->work);
    }
    g_mutex_unlock(&lab->lock);
    return NULL;
}

static void add_member(HwLab *lab, const HwDevice *device, Pool *pool)
{
    Member *member = g_new0(Member, 1);
    const HwTarget *target = device->target;
    /* Unnamed adb targets all mean the one attached phone; other unnamed devices are each their own. */
    char *physical = g_strdup_printf("%s %s %s", device->transport->name, device->name,
                                     *device->name || device->transport == &hw_transport_adb ? "" : target->name);

    if (!g_hash_table_contains(lab->physical, physical))
        g_hash_table_insert(lab->physical, g_strdup(physical), g_new0(guint, 1));
    *member = (Member){.device = *device, .pool = pool, .busy = g_hash_table_lookup(lab->physical, physical)};
    member->device.fixtures = hw_target_runs_in_place(target) ? &lab->fixtures : &member->fixtures;
    g_free(physical);
    g_ptr_array_add(lab->members, member);
    for (guint i = 0; i < slots_of(target); i++) {
        Slot *slot = g_new0(Slot, 1);

        *slot = (Slot){lab, member, i, NULL};
        g_ptr_array_add(lab->slots, slot);
    }
}

static void pool_free(gpointer data)
{
    Pool *pool = data;

    g_queue_clear_full(&pool->queue, (GDestroyNotify)hw_job_free);
    g_free(pool->last_failure);
    g_free(pool);
}

static void member_free(gpointer data)
{
    HwDevice *device = &((Member *)data)->device;

    if (device->transport->disconnect)
        device->transport->disconnect(device);
    g_free(device->build);
    g_free(device->remote_build);
    g_free(device->remote_source);
    g_free(device->remote_scratch);
    g_free(data);
}

HwLab *hw_lab_new(const GPtrArray *targets, const GPtrArray *suites, const HwDirectories *directories)
{
    HwLab *lab = g_new0(HwLab, 1);

    lab->pools = g_hash_table_new_full(NULL, NULL, NULL, pool_free);
    lab->physical = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    lab->members = g_ptr_array_new_with_free_func(member_free);
    lab->slots = strings_new();
    lab->directories = directories;
    lab->generation = 1;
    EACH (HwTarget, target, targets) {
        Pool *pool = g_new0(Pool, 1);

        pool->alive = hw_target_devices(target);
        g_hash_table_insert(lab->pools, target, pool);
        for (guint i = 0; i < pool->alive; i++)
            add_member(lab,
                       &(HwDevice){.target = target,
                                   .transport = hw_transport(target),
                                   .suites = suites,
                                   .directories = directories,
                                   .name = *target->devices ? target->devices[i] : "",
                                   .index = i,
                                   .build = g_build_filename(directories->builds, target->build, NULL)},
                       pool);
    }
    EACH (Slot, slot, lab->slots)
        slot->thread = g_thread_new("device", serve, slot);
    return lab;
}

void hw_lab_free(HwLab *lab)
{
    g_mutex_lock(&lab->lock);
    lab->closing = TRUE;
    g_cond_broadcast(&lab->work);
    g_mutex_unlock(&lab->lock);
    EACH (Slot, slot, lab->slots)
        g_thread_join(slot->thread);
    g_ptr_array_unref(lab->slots);
    g_ptr_array_unref(lab->members);
    g_hash_table_unref(lab->pools);
    g_hash_table_unref(lab->physical);
    g_queue_clear_full(&lab->finished, (GDestroyNotify)hw_job_free);
    g_queue_clear_full(&lab->notices, g_free);
    g_free(lab);
}

void hw_lab_refresh(HwLab *lab)
{
    g_mutex_lock(&lab->lock);
    lab->generation++;
    g_mutex_unlock(&lab->lock);
}

gboolean hw_lab_clean(HwLab *lab)
{
    gboolean any = hw_sandbox_renew(lab->directories);

    EACH (Member, member, lab->members)
        if (!member->lost && member->device.prepared)
            any |= hw_device_clean(&member->device);
    return any;
}

static const Member *member_of(const HwLab *lab, const HwTarget *target, int index)
{
    EACH (const Member, member, lab->members)
        if (member->device.target == target && (int)member->device.index == index)
            return member;
    return NULL;
}

void hw_lab_submit(HwLab *lab, HwJob *job)
{
    Pool *pool = g_hash_table_lookup(lab->pools, job->target);
    const Member *only = member_of(lab, job->target, job->device);

    g_mutex_lock(&lab->lock);
    lab->unfinished++;
    if (pool->alive && !(only && only->lost))
        g_queue_push_tail(&pool->queue, job);
    else
        give_up(lab, job, pool->last_failure);
    g_cond_broadcast(&lab->work);
    g_mutex_unlock(&lab->lock);
}

HwJob *hw_lab_next(HwLab *lab)
{
    g_mutex_lock(&lab->lock);
    while (lab->unfinished && !lab->finished.length)
        g_cond_wait(&lab->done, &lab->lock);

    HwJob *job = g_queue_pop_head(&lab->finished);
    lab->unfinished -= job != NULL;
    g_mutex_unlock(&lab->lock);
    return job;
}

guint hw_lab_capacity(HwLab *lab, const HwTarget *target)
{
    g_mutex_lock(&lab->lock);

    const guint alive = ((const Pool *)g_hash_table_lookup(lab->pools, target))->alive;
    g_mutex_unlock(&lab->lock);
    return alive * slots_of(target);
}

char *hw_lab_take_notice(HwLab *lab)
{
    g_mutex_lock(&lab->lock);

    char *notice = g_queue_pop_head(&lab->notices);
    g_mutex_unlock(&lab->lock);
    return notice;
}

char *hw_program_manifest(const HwTarget *target, const HwSuite *suite, const HwDirectories *directories)
{
    g_autoptr(GHashTable) files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autofree char *build = g_build_filename(directories->builds, target->build, NULL);

    hw_files_collect(&(HwDevice){.target = target, .directories = directories, .build = build}, suite, FALSE, files,
                     NULL);
    return hw_files_manifest(files);
}

char *hw_lab_fingerprint(const HwLab *lab, const HwTarget *target, const HwSuite *suite)
{
    static const char *const no_values[] = {NULL};
    g_autoptr(GString) all = g_string_new(NULL);
    g_autofree char *manifest =
        lab ? hw_program_manifest(target, suite, member_of(lab, target, 0)->device.directories) : NULL;
    g_autofree char *steps = hw_launch_steps_text(suite);
    g_autofree char *timeout = g_strdup_printf("%g", suite->timeout);
    const char *const texts[] = {
        target->name, target->transport, target->identify, target->os,     target->partition, target->constraint,
        target->gres, suite->runner,     suite->ran,       suite->workdir, manifest,          steps,
        timeout};
    char *const *const lists[] = {target->env,     target->wrapper,
                                  target->devices, target->options,
                                  suite->command,  suite->args,
                                  suite->data,     suite->env,
                                  suite->launcher, suite->emulator ? suite->emulator : (char *const *)no_values};
    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
        g_string_append_printf(all, "%s\1", texts[i] ? texts[i] : "");
    for (gsize i = 0; i < G_N_ELEMENTS(lists); i++) {
        g_autofree char *words = hw_shell_words((const char *const *)lists[i]);
        g_autofree char *expanded = hw_expand(words, no_values);

        g_string_append_printf(all, "%s\1", expanded);
    }
    for (char **word = suite->subcommand; word && *word; word++)
        g_string_append_printf(all, "%s\1", *word);
    for (char **path = target->writable; lab && *path; path++)
        g_string_append_printf(all, "%s\1", *path);
    for (char **library = target->libraries; lab && *library; library++)
        g_string_append_printf(all, "%s\1", *library);
    for (char **sign = target->backend_down; lab && *sign; sign++)
        g_string_append_printf(all, "%s\1", *sign);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA1, all->str, -1);
}
