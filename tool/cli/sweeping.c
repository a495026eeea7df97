#include "tool/cli/sweeping.h"

#include "hw/words.h"
#include "tool/cleanup/replace.h"
#include "tool/git/commit.h"
#include "tool/git/diff.h"
#include "tool/git/draft.h"
#include "tool/git/holds.h"
#include "tool/git/pins.h"
#include "tool/project/preset_secrets.h"
#include "tool/quarantine/weaken.h"
#include "tool/sweep/batch/batch.h"
#include <string.h>

#define NOTHING_TRIED "No workaround could be tried, so this sweep does not tell whether any is stale."

/* A build may print a variable before any command has asked for it. */
static void note_secrets(const Cli *cli)
{
    g_autofree char *settings = NULL;

    if (cli->config->file && g_file_get_contents(cli->config->file, &settings, NULL, NULL))
        g_free(hw_expand(settings, (const char *const[]){NULL}));
    preset_secrets_add(cli->config, cli->root);
}

Workspace *sweeping_open(Cli *cli, GHashTable **secrets, GError **error)
{
    if (!cli_require_repo(cli, error) || !cli_load_config(cli, error))
        return NULL;

    g_autoptr(GHashTable) taken = forge_take_secrets(&cli->config->forge, cli->hides_job_tokens);
    if (secrets)
        *secrets = g_steal_pointer(&taken);

    note_secrets(cli);

    Workspace *workspace = workspace_open(cli->repo, (guint)cli->jobs, error);
    if (workspace)
        workspace->verbose = cli->verbose;
    return workspace;
}

static gboolean is_same_commit(const Cli *cli, const git_oid *commit, GError **error)
{
    g_autofree char *begun_at = g_strdup(git_oid_tostr_s(&cli->begun_at));

    return git_oid_is_zero(&cli->begun_at) || git_oid_equal(&cli->begun_at, commit) ||
           fail(error, STATUS_BAD_INPUT,
                "the results are for the commit %.10s, and HEAD is %.10s\n"
                "  help: check that commit out, or export anew",
                begun_at, git_oid_tostr_s(commit));
}

gboolean sweeping_subject(const Cli *cli, git_oid *commit, GError **error)
{
    if (cli->working_tree && cli->branch)
        return fail(error, STATUS_BAD_INPUT, "--branch does not go with --working-tree, which commits nothing");
    return (cli->working_tree ? draft_of_working_tree(cli->repo, commit, error)
                              : repo_resolve(cli->repo, "HEAD", commit, error)) &&
           is_same_commit(cli, commit, error);
}

Stages sweeping_stages(const Cli *cli, Workspace *workspace)
{
    return (Stages){.workspace = workspace,
                    .load_config = cli_read_config,
                    .data = cli,
                    .fresh = cli->fresh,
                    .exchange = cli->exchange,
                    .finished = cli->stages};
}

gboolean sweeping_own_branch(const Cli *cli, const char *branch, const git_oid *base, git_oid *tip, GError **error)
{
    const gboolean commits = !cli->dry_run && !cli->working_tree;
    git_oid foreign;

    if (!branch_read(cli->repo, branch, tip, error) || (commits && !branch_has_room(cli->repo, branch, error)))
        return FALSE;
    return !commits || !commit_find_foreign(cli->repo, tip, base, &foreign) ||
           fail(error, STATUS_BAD_INPUT,
                "the branch %s has commit %.10s, which unskip did not make and will not overwrite\n"
                "  help: merge or delete the branch, or give another --branch",
                branch, git_oid_tostr_s(&foreign));
}

gboolean sweeping_edit_in_place(const Cli *cli, const git_oid *swept, GArray *files, GError **error)
{
    return draft_fit_working_tree(cli->repo, swept, files, error) && files_replace(cli->root, files, error);
}

gboolean sweeping_print_diff(const Cli *cli, Report report, const char *remark, GError **error)
{
    g_autoptr(GString) verdicts = g_string_new(NULL);
    g_autoptr(GString) diff = g_string_new(report.diff);

    if (cli->format->write != report_text)
        return cli_report(cli, report, error);
    report_text(verdicts, &report);
    diagnose("%s%s%s", verdicts->str, remark ? "\n" : "", remark ? remark : "");
    return cli_write(diff, error);
}

/* That takes sweeps of its own, which neither an export nor a budget of minutes has room for. Unasked, it is not worth
 * a round trip, or the minutes of a bot. */
static gboolean try_weaker_workarounds(const Cli *cli, Sweep *sweep, const GPtrArray *paths, gboolean confirm,
                                       GError **error)
{
    const gboolean asked = cli->config->narrow;
    g_auto(Stages) stages = sweeping_stages(cli, sweep->workspace);

    if (cli->exchange.directory || cli->max_minutes || sweep->degraded ||
        (!asked && (cli->hides_job_tokens || sweep->executor->batch->trips)))
        return TRUE;
    return weaken(sweep, paths, &stages, asked, asked && confirm, error);
}

GHashTable *sweeping_declined(const Cli *cli, GHashTable *holds, const git_oid *commit, Scan **scan, GError **error)
{
    const char *pinned = pin_in_commit(cli->config, cli->repo, commit);

    if (g_hash_table_size(holds) && !(*scan = sweep_scan_commit(cli->config, cli->repo, commit, error)))
        return NULL;

    GHashTable *declined = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; *scan && i < (*scan)->findings->len; i++) {
        const Finding *finding = (*scan)->findings->pdata[i];
        const char *why = holds_reason(holds, finding, pinned);

        if (why)
            g_hash_table_insert(declined, (gpointer)finding->id, (gpointer)why);
    }
    return declined;
}

GHashTable *sweeping_declined_as_known(const Cli *cli, const git_oid *commit, GError **error)
{
    g_autoptr(GHashTable) holds = holds_known(cli->config, cli->repo, commit);
    g_autoptr(Scan) scan = NULL;

    return sweeping_declined(cli, holds, commit, &scan, error);
}

static const char *digest_of_keys(GHashTable *table)
{
    g_autoptr(GList) keys = g_list_sort(g_hash_table_get_keys(table), (GCompareFunc)strcmp);
    g_autoptr(GString) all = g_string_new(NULL);

    for (const GList *key = keys; key; key = key->next)
        g_string_append(all, key->data);
    return keys ? text_digest(all->str) : NULL;
}

gboolean sweeping_tried_nothing(const Sweep *sweep)
{
    gboolean any = FALSE;

    EACH (const Decision, decision, sweep->decisions) {
        if (decision->verdict == VERDICT_HELD || sweep_left_out(sweep, decision->finding->id))
            continue;
        if (decision->verdict != VERDICT_UNPROVEN)
            return FALSE;
        /* A run that checked nothing is no evidence, but its test was tried. */
        EACH_IN (const Evidence, evidence, decision->evidence)
            if (evidence->runs || decision->reason == decision->proof[OBLIGATION_CHECKED].reason)
                return FALSE;
        any = TRUE;
    }
    return any;
}

Sweep *sweeping_run(Cli *cli, Workspace *workspace, const GPtrArray *paths, GHashTable *declined, gboolean confirm,
                    GError **error)
{

    if (!is_same_commit(cli, &workspace->commit, error))
        return NULL;

    g_autoptr(GHashTable) held =
        declined ? g_hash_table_ref(declined) : sweeping_declined_as_known(cli, &workspace->commit, error);
    if (!held)
        return NULL;
    cli->exchange.beginning.holds = digest_of_keys(held);

    const SweepOptions options = {.paths = paths,
                                  .fresh = cli->fresh,
                                  .annotate = cli->annotate,
                                  .confirm = confirm,
                                  .declined = held,
                                  .exchange = cli->exchange,
                                  .max_minutes = cli->max_minutes ? g_ascii_strtod(cli->max_minutes, NULL) : 0,
                                  .trend = cli->format->shows_trend && !cli->trend ? &cli->trend : NULL};
    g_autoptr(Sweep) sweep = sweep_new(cli->config, workspace, &options, error);

    if (!sweep || !sweep_run(sweep, error))
        return NULL;
    cli->waits = !sweep->decisions;
    if (cli->waits)
        return g_steal_pointer(&sweep);
    if (!try_weaker_workarounds(cli, sweep, paths, confirm, error) || !sweep_record(sweep, report_finding_json, error))
        return NULL;
    if (sweeping_tried_nothing(sweep) && cli->dry_run)
        diagnose(NOTHING_TRIED);
    else if (sweeping_tried_nothing(sweep))
        cli_say(cli, NOTHING_TRIED);
    cli->swept = workspace->commit;
    if (sweep->degraded)
        cli->status = STATUS_OUTSIDE_FAILED;
    return g_steal_pointer(&sweep);
}

GString *sweeping_diff(const Sweep *sweep)
{
    GString *diff = g_string_new(NULL);

    EACH (const FileEdit, edit, sweep->edits)
        diff_append(diff, edit->path, edit->before, edit->after);
    return diff;
}

guint sweeping_count_commits(const Sweep *sweep)
{
    guint commits = 0;

    EACH (const FileEdit, edit, sweep->edits)
        commits += !edit->follows;
    return commits;
}

gboolean sweeping_commit(const Cli *cli, const Sweep *sweep, git_oid *tip, GError **error)
{
    return sweeping_commit_edits(cli, sweep, sweep->edits, "", tip, error);
}

gboolean sweeping_commit_edits(const Cli *cli, const Sweep *sweep, const GPtrArray *edits, const char *trailers,
                               git_oid *tip, GError **error)
{
    const CommitOptions options = {cli->config->sign_off, cli->config->sign, TRUE, &sweep->workspace->commit};

    *tip = sweep->workspace->commit;
    EACH (const FileEdit, edit, edits) {
        if (edit->follows)
            continue;

        g_autoptr(GPtrArray) decisions = sweep_decisions_of(sweep, edit);
        g_autofree char *own = report_commit_message(edit->path, decisions);
        g_autofree char *message = g_strconcat(own, git_oid_equal(tip, options.base) ? trailers : "", NULL);
        g_autoptr(GArray) files = new_files_new();
        EACH (const FileEdit, other, edits)
            if (other == edit || other->follows == edit)
                g_array_append_vals(files, &(NewFile){other->path, g_bytes_ref(other->after)}, 1);
        if (!commit_files(cli->repo, tip, files, message, &options, error))
            return FALSE;
    }
    return !hw_interrupted() || fail(error, STATUS_INTERRUPTED, "interrupted");
}

Forge *sweeping_forge(const Cli *cli, GHashTable *secrets, GError **error)
{
    const Remote remote = cli_remote(cli);

    if (remote.url)
        return forge_new(&cli->config->forge, remote.url, secrets, error);
    fail(error, STATUS_BAD_INPUT, "the repository has no remote named %s; add it, or set `bot.remote`", remote.name);
    return NULL;
}
