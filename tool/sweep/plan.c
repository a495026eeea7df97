#include "tool/sweep/plan.h"

#include "tool/kinds/probe.h"
#include "tool/sweep/progress.h"
#include "tool/syntax/wording.h"
#include <string.h>

void check_close(Check *check, Result result, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_free(check->evidence->detail);
    check->evidence->detail = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    check->evidence->result = result;
    check->open = FALSE;
}

void cell_fail(Sweep *sweep, Cell *cell, const char *why)
{
    if (cell->failure)
        return;
    progress_clear();
    if (!hw_interrupted())
        diagnose("error: target %s, suite %s: %s", cell->target->name, cell->suite->name, why);
    cell->failure = g_strdup(why);
    sweep->degraded = TRUE;
}

static void cell_free(gpointer data)
{
    Cell *cell = data;

    g_clear_pointer(&cell->listing, g_hash_table_unref);
    g_free(cell->sdk);
    g_free(cell->key);
    g_free(cell->failure);
    g_free(cell);
}

static void check_free(gpointer check)
{
    g_ptr_array_unref(((Check *)check)->tests);
    g_free(check);
}

static void candidate_free(gpointer candidate)
{
    g_ptr_array_unref(((Candidate *)candidate)->checks);
    g_free(candidate);
}

static Cell *cell_of(Sweep *sweep, const HwTarget *target, const HwSuite *suite)
{
    EACH (Cell, cell, sweep->cells)
        if (cell->target == target && cell->suite == suite)
            return cell;

    Cell *cell = g_new0(Cell, 1);
    *cell = (Cell){.target = target, .suite = suite};
    g_ptr_array_add(sweep->cells, cell);
    return cell;
}

static gboolean answers_for(const HwSuite *suite, const Finding *finding)
{
    if (*suite->files && !text_matches_glob(suite->files, finding->file))
        return FALSE;
    if (finding->kind != KIND_BROKEN_TEST)
        return TRUE;
    return suite->provider ? strings_contain(finding->providers, suite->provider) : !finding->providers->len;
}

/* An entry under `provider == "a" || provider == "b"` needs a suite for each. */
static const char *missing_provider(const Candidate *candidate)
{
    EACH (const char, provider, candidate->finding->providers) {
        gboolean covered = FALSE;

        EACH (const Check, check, candidate->checks)
            covered |= g_strcmp0(check->cell->suite->provider, provider) == 0;
        if (!covered)
            return provider;
    }
    return NULL;
}

static gboolean has_tags(const Rules *rules, const HwTarget *target, const char *platform)
{
    g_auto(GStrv) wanted = g_strsplit(platform, " ", -1);
    g_autoptr(GPtrArray) tags = strings_new();

    /* A tag also stands for what it means as a word: aarch64 for arm64. */
    for (char **tag = target->tags; *tag; tag++) {
        strings_add(tags, *tag);
        wording_add_platforms(rules, *tag, tags);
    }
    for (char **tag = wanted; *tag; tag++)
        if (!strings_contain(tags, *tag))
            return FALSE;
    return TRUE;
}

const char *plan_missing_platform(const Sweep *sweep, const Candidate *candidate, gboolean ran)
{
    EACH (const char, platform, candidate->finding->platforms) {
        gboolean covered = FALSE;

        EACH (const Check, check, candidate->checks)
            covered |= (!ran || check->evidence->result != RESULT_NOT_APPLICABLE) &&
                       has_tags(sweep->config->rules, check->cell->target, platform);
        if (!covered)
            return platform;
    }
    return NULL;
}

static void judge_unrunnable(const Sweep *sweep, const Candidate *candidate)
{
    Finding *finding = candidate->finding;
    const char *obstacle = finding->obstacle ? finding->obstacle : probe_obstacle(finding);
    const char *declined = sweep->options.declined ? g_hash_table_lookup(sweep->options.declined, finding->id) : NULL;
    const char *provider = missing_provider(candidate);
    const char *platform = plan_missing_platform(sweep, candidate, FALSE);

    if (finding->hold || declined) {
        finding_judge(finding, VERDICT_HELD, "%s", finding->hold ? finding->hold : declined);
    } else if (obstacle) {
        finding_judge(finding, VERDICT_UNPROVEN, "%s", obstacle);
    } else if (provider) {
        finding_judge(finding, VERDICT_UNPROVEN, "no suite answers for this file's entries of provider %s", provider);
        finding->help = g_strdup_printf("add a suite with `provider: %s`", provider);
    } else if (!candidate->checks->len) {
        finding_judge(finding, VERDICT_UNPROVEN, "no suite answers for it");
        finding->help =
            g_strdup(finding->kind == KIND_BROKEN_TEST
                         ? "an unguarded entry needs a suite that has its file in `files`, and no `provider`"
                         : "add its file to a suite's `files`");
    } else if (platform) {
        g_autoptr(GString) tags = g_string_new(platform);

        g_string_replace(tags, " ", ", ", 0);
        finding_judge(finding, VERDICT_UNPROVEN, "it names the platform %s, and no target has those tags", platform);
        finding->help =
            g_strdup_printf("add a target with `tags: [%s]`, or mark it `// unskip: keep <reason>`", tags->str);
    }
}

static void add_checks(Sweep *sweep, Candidate *candidate)
{
    EACH (const HwSuite, suite, sweep->config->suites) {
        EACH (const HwTarget, target, sweep->config->targets) {
            if (!answers_for(suite, candidate->finding) || !hw_suite_runs_on(suite, target))
                continue;

            Check *check = g_new0(Check, 1);
            *check = (Check){.cell = cell_of(sweep, target, suite), .tests = strings_new(), .open = TRUE};
            g_ptr_array_add(candidate->checks, check);
        }
    }
}

void plan_candidates(Sweep *sweep)
{
    const Config *config = sweep->config;
    g_autoptr(GHashTable) used = g_hash_table_new(NULL, NULL);

    g_ptr_array_set_free_func(sweep->cells, cell_free);
    g_ptr_array_set_free_func(sweep->candidates, candidate_free);
    EACH (Finding, finding, sweep->findings) {
        Candidate *candidate = g_new0(Candidate, 1);
        const gboolean flaky = finding->says_flaky || ledger_was_flaky(sweep->ledger, finding->id);

        *candidate = (Candidate){finding, g_ptr_array_new_with_free_func(check_free),
                                 flaky ? MAX(config->flaky_repeats, config->repeats) : config->repeats, FALSE};
        add_checks(sweep, candidate);
        judge_unrunnable(sweep, candidate);
        if (finding->verdict) {
            candidate_free(candidate);
            continue;
        }
        g_ptr_array_add(sweep->candidates, candidate);
        EACH (const Check, check, candidate->checks)
            g_hash_table_add(used, check->cell);
    }
    for (guint i = sweep->cells->len; i-- > 0;)
        if (!g_hash_table_contains(used, sweep->cells->pdata[i]))
            g_ptr_array_remove_index(sweep->cells, i);
    EACH (const Cell, cell, sweep->cells) {
        const Build *build = config_build(config, cell->target->build);

        if (!g_ptr_array_find(sweep->builds, build, NULL))
            g_ptr_array_add(sweep->builds, (gpointer)build);
    }
}

/* A target's devices share its work, so they have to agree on what they are. */
static void take_identity(Sweep *sweep, const HwJob *job)
{
    g_autofree char *sdk = job->failure ? NULL : text_line(job->output, 200);

    EACH (Cell, cell, sweep->cells) {
        if (cell->target != job->target)
            continue;
        if (job->failure && (job->output || !hw_lab_capacity(sweep->lab, job->target))) {
            cell_fail(sweep, cell, job->failure);
        } else if (sdk && cell->sdk && !g_str_equal(sdk, cell->sdk)) {
            g_autofree char *why = g_strdup_printf("it identifies both as \"%s\" and as \"%s\"", cell->sdk, sdk);

            cell_fail(sweep, cell, why);
        } else if (sdk && *sdk && !cell->sdk) {
            cell->sdk = g_strdup(sdk);
        }
    }
}

void plan_survey(Sweep *sweep)
{
    g_autoptr(GHashTable) asked = g_hash_table_new(NULL, NULL);
    g_autoptr(git_tree) tree = repo_tree(sweep->workspace->repo->git, &sweep->workspace->commit);

    hw_lab_refresh(sweep->lab);
    EACH (Cell, cell, sweep->cells) {
        const gboolean first = cell->target->identify && g_hash_table_add(asked, (gpointer)cell->target);

        for (guint i = 0; first && i < hw_target_devices(cell->target); i++) {
            HwJob *job = hw_job_new(HW_JOB_IDENTIFY, cell->target, NULL, sweep->config->timeout);

            job->device = (int)i;
            hw_lab_submit(sweep->lab, job);
        }
        if (hw_suite_lists(cell->suite) && !cell->failure) {
            HwJob *job = hw_job_new(HW_JOB_LIST, cell->target, cell->suite, sweep->config->timeout);

            job->data = cell;
            hw_lab_submit(sweep->lab, job);
        }
    }
    for (HwJob *job; (job = hw_lab_next(sweep->lab)); hw_job_free(job)) {
        Cell *cell = job->data;

        if (!cell) {
            take_identity(sweep, job);
        } else if (job->failure) {
            cell_fail(sweep, cell, job->failure);
        } else {
            g_clear_pointer(&cell->listing, g_hash_table_unref);
            cell->listing = g_steal_pointer(&job->listing);
        }
    }
    EACH (Cell, cell, sweep->cells) {
        g_autofree char *settings = hw_lab_fingerprint(sweep->lab, cell->target, cell->suite);
        g_autofree char *all = g_strdup_printf("%s\n%s\n%s\n%g\n%s", git_oid_tostr_s(git_tree_id(tree)), settings,
                                               cell->sdk ? cell->sdk : "", sweep->config->timeout,
                                               config_build(sweep->config, cell->target->build)->command);

        g_free(cell->key);
        cell->key = g_compute_checksum_for_string(G_CHECKSUM_SHA1, all, -1);
    }
}
