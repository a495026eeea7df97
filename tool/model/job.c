#include "tool/model/job.h"

#include "tool/base/text.h"
#include <string.h>

const char *const purpose_names[] = {"build", "rewrite",  "survey", "control", "trial",
                                     "alone", "together", "check",  "recall",  NULL};
static const char *const action_names[] = {"remove", "tighten", "annotate", "narrow", NULL};
static const char *const fallback_names[] = {"guessed", "omitted", "written", NULL};

Job *job_new(Purpose purpose, const char *cell)
{
    Job *job = g_rc_box_new0(Job);

    *job = (Job){.purpose = purpose,
                 .cell = cell,
                 .times = 1,
                 .tests = g_ptr_array_new(),
                 .suites = g_ptr_array_new(),
                 .settings = g_ptr_array_new(),
                 .trials = g_array_new(FALSE, FALSE, sizeof(Trial)),
                 .members = g_array_new(FALSE, FALSE, sizeof(Member)),
                 .plain = g_ptr_array_new()};
    return job;
}

Job *job_ref(Job *job)
{
    return g_rc_box_acquire(job);
}

static void job_clear(gpointer data)
{
    Job *job = data;

    g_ptr_array_unref(job->tests);
    g_ptr_array_unref(job->suites);
    g_ptr_array_unref(job->settings);
    g_array_unref(job->trials);
    g_array_unref(job->members);
    g_ptr_array_unref(job->plain);
}

void job_unref(Job *job)
{
    g_rc_box_release_full(job, job_clear);
}

GPtrArray *jobs_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)job_unref);
}

json_t *job_to_json(const Job *job)
{
    json_t *trials = json_array();
    json_t *members = json_array();

    EACH_IN (const Trial, trial, job->trials)
        json_array_append_new(trials, json_pack("[oooo]", json_text(trial->change), json_text(trial->test),
                                                json_text(trial->name), json_text(trial->value)));
    EACH_IN (const Member, member, job->members)
        json_array_append_new(members, json_pack("[ossoo]", json_text(member->change), action_names[member->action],
                                                 fallback_names[member->fallback], json_text(member->text),
                                                 json_text(member->detail)));
    return json_pack("{s:s, s:o, s:o, s:b, s:b, s:b, s:b, s:b, s:i, s:o, s:o, s:o, s:o, s:o, s:s*, s:o*}", "purpose",
                     purpose_names[job->purpose], "cell", json_text(job->cell), "key", json_text(job->key), "cleaned",
                     job->cleaned, "narrows", job->isolates, "whole", job->whole, "with_disabled", job->with_disabled,
                     "same_inputs", job->same_inputs, "times", (int)job->times, "tests", json_texts(job->tests),
                     "settings", json_texts(job->settings), "trials", trials, "members", members, "plain",
                     json_texts(job->plain), "check", job->check, "suites",
                     job->check ? json_texts(job->suites) : NULL);
}

gboolean job_starts_clean(const Job *job)
{
    return job->purpose == PURPOSE_ALONE || job->purpose == PURPOSE_TOGETHER;
}

const char *job_digest(const Job *job)
{
    g_autoptr(json_t) json = job_to_json(job);

    json_object_del(json, "times");
    if (!job->same_inputs) /* as in the digests that ledgers hold */
        json_object_del(json, "same_inputs");

    g_autofree char *text = json_dumps(json, JSON_COMPACT);
    return text_digest(text);
}

Job *job_from_json(const json_t *json)
{
    const json_t *trials = json_object_get(json, "trials");
    const json_t *members = json_object_get(json, "members");
    Job *job = job_new(json_choice(json_object_get(json, "purpose"), purpose_names),
                       json_interned(json_object_get(json, "cell")));

    job->key = json_interned(json_object_get(json, "key"));
    job->check = json_interned(json_object_get(json, "check"));
    job->cleaned = json_is_true(json_object_get(json, "cleaned"));
    job->isolates = json_is_true(json_object_get(json, "narrows"));
    job->whole = json_is_true(json_object_get(json, "whole"));
    job->with_disabled = json_is_true(json_object_get(json, "with_disabled"));
    job->same_inputs = json_is_true(json_object_get(json, "same_inputs"));
    job->times = (guint)json_integer_value(json_object_get(json, "times"));
    json_add_interned(json_object_get(json, "tests"), job->tests);
    json_add_interned(json_object_get(json, "suites"), job->suites);
    json_add_interned(json_object_get(json, "settings"), job->settings);
    json_add_interned(json_object_get(json, "plain"), job->plain);
    for (gsize i = 0; i < json_array_size(trials); i++) {
        const json_t *row = json_array_get(trials, i);
        const Trial trial = {json_interned(json_array_get(row, 0)), json_interned(json_array_get(row, 1)),
                             json_interned(json_array_get(row, 2)), json_interned(json_array_get(row, 3))};

        g_array_append_val(job->trials, trial);
    }
    for (gsize i = 0; i < json_array_size(members); i++) {
        const json_t *row = json_array_get(members, i);
        const Member member = {json_interned(json_array_get(row, 0)), json_choice(json_array_get(row, 1), action_names),
                               json_choice(json_array_get(row, 2), fallback_names),
                               json_interned(json_array_get(row, 3)), json_interned(json_array_get(row, 4))};

        g_array_append_val(job->members, member);
    }
    return job;
}

/* How many bytes the settings take off the front of a word. */
static gsize bytes_taken(const char *word, gsize length, const GPtrArray *settings)
{
    EACH (const char, setting, settings)
        if (strncmp(setting, word, length) == 0 && setting[length] == '=')
            return MIN(length, (gsize)g_ascii_strtoull(setting + length + 1, NULL, 10));
    return 0;
}

const char *name_renamed(const char *name, const GPtrArray *settings)
{
    g_autoptr(GString) renamed = g_string_new(NULL);

    for (const char *word = name; *word;) {
        const gsize length = strcspn(word, "./");
        const gsize taken = bytes_taken(word, length, settings);
        const gsize with_separator = length + (word[length] != '\0');

        g_string_append_len(renamed, word + taken, (gssize)(with_separator - taken));
        word += with_separator;
    }
    return intern(renamed->str);
}
