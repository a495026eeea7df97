#include "tool/cli/sweeping.h"

#include "hw/words.h"
#include "tool/git/commit.h"
#include "tool/git/diff.h"
#include "tool/project/preset_secrets.h"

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

    g_autoptr(GHashTable) taken = forge_take_secrets(&cli->config->forge);
    if (secrets)
        *secrets = g_steal_pointer(&taken);

    note_secrets(cli);

    Workspace *workspace = workspace_open(cli->repo, (guint)cli->jobs, error);
    if (workspace)
        workspace->verbose = cli->verbose;
    return workspace;
}

static gboolean is_same_commit(const Cli *cli, const Workspace *workspace, GError **error)
{
    g_autofree char *begun_at = g_strdup(git_oid_tostr_s(&cli->begun_at));

    return git_oid_is_zero(&cli->begun_at) || git_oid_equal(&cli->begun_at, &workspace->commit) ||
           fail(error, STATUS_BAD_INPUT,
                "the results are for the commit %.10s, and HEAD is %.10s\n"
                "  help: check that commit out, or export anew",
                begun_at, git_oid_tostr_s(&workspace->commit));
}

Sweep *sweeping_run(Cli *cli, Workspace *workspace, const GPtrArray *paths, GHashTable *declined, gboolean confirm,
                    GError **error)
{
    Trend **trend = cli->format->shows_trend && !cli->trend ? &cli->trend : NULL;
    const SweepOptions options = {paths,         cli->fresh, cli->annotate, confirm, declined,
                                  cli->exchange, NULL,       NULL,          trend};
    g_autoptr(Sweep) sweep =
        is_same_commit(cli, workspace, error) ? sweep_new(cli->config, workspace, &options, error) : NULL;

    if (!sweep || !sweep_run(sweep, error))
        return NULL;
    cli->waits = !sweep->decisions;
    if (cli->waits)
        return g_steal_pointer(&sweep);
    if (!sweep_record(sweep, report_finding_json, error))
        return NULL;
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
    const CommitOptions options = {cli->config->sign_off, cli->config->sign, TRUE, &sweep->workspace->commit};

    *tip = sweep->workspace->commit;
    EACH (const FileEdit, edit, sweep->edits) {
        if (edit->follows)
            continue;

        g_autoptr(GPtrArray) decisions = sweep_decisions_of(sweep, edit);
        g_autofree char *message = report_commit_message(edit->path, decisions);
        g_autoptr(GArray) files = new_files_new();
        EACH (const FileEdit, other, sweep->edits)
            if (other == edit || other->follows == edit)
                g_array_append_vals(files, &(NewFile){other->path, g_bytes_ref(other->after)}, 1);
        if (!commit_files(cli->repo, tip, files, message, &options, error))
            return FALSE;
    }
    return !hw_interrupted() || fail(error, STATUS_INTERRUPTED, "interrupted");
}

Forge *sweeping_forge(const Cli *cli, GHashTable *secrets, char **url, GError **error)
{
    g_autofree char *key = g_strdup_printf("remote.%s.url", config_remote(cli->config));

    *url = repo_setting(cli->repo, key);
    if (*url)
        return forge_new(&cli->config->forge, *url, secrets, error);
    fail(error, STATUS_BAD_INPUT, "the repository has no remote named %s; add it, or set `bot.remote`",
         config_remote(cli->config));
    return NULL;
}
