/* Jobs and observations come back from their JSON text as they went in, field by field. */
#include "tool/base/text.h"
#include "tool/model/observation.h"

#define WORD intern

/* Texts are interned, so the same text has the same address. */
#define ASSERT_SAME(a, b, field) g_assert_true((a)->field == (b)->field)

static void assert_same_texts(const GPtrArray *a, const GPtrArray *b)
{
    g_assert_true(!a == !b);
    if (a && b)
        g_assert_cmpmem(a->pdata, a->len * sizeof(gpointer), b->pdata, b->len * sizeof(gpointer));
}

static void assert_same_job(const Job *a, const Job *b)
{
    ASSERT_SAME(a, b, purpose);
    ASSERT_SAME(a, b, cell);
    ASSERT_SAME(a, b, key);
    ASSERT_SAME(a, b, cleaned);
    ASSERT_SAME(a, b, isolates);
    ASSERT_SAME(a, b, whole);
    ASSERT_SAME(a, b, with_disabled);
    ASSERT_SAME(a, b, times);
    ASSERT_SAME(a, b, trials->len);
    ASSERT_SAME(a, b, members->len);
    assert_same_texts(a->tests, b->tests);
    assert_same_texts(a->settings, b->settings);
    assert_same_texts(a->plain, b->plain);
    EACH_IN (const Trial, trial, a->trials)
        g_assert_cmpmem(trial, sizeof(Trial), &g_array_index(b->trials, Trial, trial_index), sizeof(Trial));
    EACH_IN (const Member, member, a->members)
        g_assert_cmpmem(member, sizeof(Member), &g_array_index(b->members, Member, member_index), sizeof(Member));
}

static void assert_same_result(const TestResult *a, const TestResult *b)
{
    ASSERT_SAME(a, b, name);
    ASSERT_SAME(a, b, instance_of);
    ASSERT_SAME(a, b, outcome);
    ASSERT_SAME(a, b, died);
    ASSERT_SAME(a, b, cases);
    ASSERT_SAME(a, b, seconds);
    ASSERT_SAME(a, b, detail);
    assert_same_texts(a->labels, b->labels);
}

/* `earlier` is not stored: whoever reads an observation knows where it comes from. */
static void assert_same_observation(const Observation *a, const Observation *b)
{
    assert_same_job(a->job, b->job);
    ASSERT_SAME(a, b, failure);
    ASSERT_SAME(a, b, ending);
    ASSERT_SAME(a, b, abrupt);
    ASSERT_SAME(a, b, hung);
    ASSERT_SAME(a, b, labels_cut);
    ASSERT_SAME(a, b, seconds);
    ASSERT_SAME(a, b, stamp);
    ASSERT_SAME(a, b, sdk);
    ASSERT_SAME(a, b, results->len);
    ASSERT_SAME(a, b, listed->len);
    ASSERT_SAME(a, b, remarks->len);
    assert_same_texts(a->labels, b->labels);
    EACH_IN (const TestResult, result, a->results)
        assert_same_result(result, &g_array_index(b->results, TestResult, result_index));
    EACH_IN (const Listed, listed, a->listed) {
        const Listed *other = &g_array_index(b->listed, Listed, listed_index);

        ASSERT_SAME(listed, other, test);
        ASSERT_SAME(listed, other, instance);
        ASSERT_SAME(listed, other, file);
        ASSERT_SAME(listed, other, line);
    }
    EACH_IN (const Remark, remark, a->remarks) {
        const Remark *other = &g_array_index(b->remarks, Remark, remark_index);

        ASSERT_SAME(remark, other, kind);
        ASSERT_SAME(remark, other, subject);
        ASSERT_SAME(remark, other, line);
        ASSERT_SAME(remark, other, text);
    }
}

/* Takes the value over. */
static json_t *through_text(json_t *json)
{
    g_autofree char *text = json_dumps(json, JSON_COMPACT);

    json_decref(json);
    return json_loads(text, 0, NULL);
}

/* Each bit of `flags` sets one of the job's. */
static Job *full_job(Purpose purpose, guint flags)
{
    const Trial trials[] = {{WORD("a1"), WORD("S.DISABLED_Größe"), WORD("S.Größe"), NULL},
                            {WORD("b2"), WORD("S.Near"), WORD("S.Near"), WORD("4e-3")}};
    const Member members[] = {{WORD("a1"), ACTION_REMOVE, FALLBACK_OMITTED, NULL, NULL},
                              {WORD("b2"), ACTION_TIGHTEN, FALLBACK_WRITTEN, WORD("0.004f"), NULL},
                              {WORD("c3"), ACTION_ANNOTATE, FALLBACK_GUESSED, WORD("SDK 2.31"), WORD("\"a\" != \\b")}};
    Job *job = job_new(purpose, WORD("board unit"));

    job->key = WORD("key/1");
    job->cleaned = (flags & 1) != 0;
    job->isolates = (flags & 2) != 0;
    job->whole = (flags & 4) != 0;
    job->with_disabled = (flags & 8) != 0;
    job->times = 3000;
    interned_append(job->tests, trials[0].name);
    interned_append(job->tests, trials[1].name);
    interned_append(job->settings, WORD("b2=4e-3"));
    interned_append(job->plain, WORD("tests/a b.cc"));
    g_array_append_vals(job->trials, trials, G_N_ELEMENTS(trials));
    g_array_append_vals(job->members, members, G_N_ELEMENTS(members));
    return job;
}

static Observation *full_observation(Job *job, guint flags)
{
    Observation *observation = observation_new(job);

    observation->failure = WORD("no route");
    observation->ending = WORD("was killed by signal 11");
    observation->abrupt = (flags & 1) != 0;
    observation->hung = (flags & 2) != 0;
    observation->labels_cut = (flags & 4) != 0;
    observation->seconds = 1.0 / 3;
    observation->stamp = WORD("0123456789ab");
    observation->sdk = WORD("2.31");
    interned_append(observation->labels, WORD("is:gcc"));
    for (Outcome outcome = OUTCOME_PASSED; outcome <= OUTCOME_FAILED; outcome++) {
        const TestResult result = {.name = interned("P/S.N/%u", outcome),
                                   .instance_of = outcome ? WORD("S.N") : NULL,
                                   .outcome = outcome,
                                   .died = outcome == OUTCOME_FAILED,
                                   .cases = outcome + 2,
                                   .seconds = 0.1 * outcome,
                                   .detail = outcome ? WORD("line 1\n\tline 2") : NULL,
                                   .labels = outcome ? g_ptr_array_new() : NULL};

        if (outcome == OUTCOME_FAILED)
            interned_append(result.labels, WORD("test+"));
        g_array_append_val(observation->results, result);
    }
    g_array_append_vals(observation->listed, &(Listed){WORD("S.N"), WORD("P/S.N/0"), WORD("a.cc"), 7}, 1);
    for (RemarkKind kind = REMARK_ERROR; kind <= REMARK_DOUBT; kind++)
        observation_remark(observation, kind, "a.cc", kind + 10, kind ? "a text" : NULL);
    return observation;
}

static void check_job(const Job *job)
{
    g_autoptr(json_t) json = through_text(job_to_json(job));
    g_autoptr(Job) read = job_from_json(json);

    assert_same_job(job, read);
    g_assert_cmpstr(job_digest(read), ==, job_digest(job));
}

static void check_observation(const Observation *observation)
{
    g_autoptr(json_t) json = through_text(observation_to_json(observation));
    g_autoptr(Observation) read = observation_from_json(json);

    assert_same_observation(observation, read);
}

static void test_jobs(void)
{
    for (Purpose purpose = PURPOSE_BUILD; purpose <= PURPOSE_RECALL; purpose++) {
        g_autoptr(Job) bare = job_new(purpose, NULL);
        g_autoptr(Job) full = full_job(purpose, 1U << purpose % 4);

        check_job(bare);
        check_job(full);
    }
}

static void test_observations(void)
{
    g_autoptr(Job) job = full_job(PURPOSE_TRIAL, 0);
    g_autoptr(Observation) bare = observation_new(job);

    check_observation(bare);
    for (guint flag = 1; flag <= 4; flag *= 2) {
        g_autoptr(Observation) full = full_observation(job, flag);

        check_observation(full);
    }
}

static void test_a_digest_ignores_only_how_often(void)
{
    g_autoptr(Job) job = full_job(PURPOSE_TRIAL, 0);
    const char *digest = job_digest(job);

    job->times = 1;
    g_assert_cmpstr(job_digest(job), ==, digest);
    job->settings->pdata[0] = (gpointer)WORD("b2=5e-3");
    g_assert_cmpstr(job_digest(job), !=, digest);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/model/job", test_jobs);
    g_test_add_func("/model/observation", test_observations);
    g_test_add_func("/model/digest", test_a_digest_ignores_only_how_often);
    return g_test_run();
}
