/* `unskip bot`: sweeps the base branch, and keeps one pull request current. */
#include "tool/cli/provenance.h"
#include "tool/cli/sweeping.h"
#include "tool/forge/proposal.h"
#include "tool/git/command.h"
#include "tool/git/commit.h"

enum { ROOM_FOR_LATER_MARKERS = 400 };

static gboolean publish(const Cli *cli, Proposal *proposal, const Sweep *sweep, const git_oid *tip, GError **error)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    g_autofree char *title = describe_cleanup(sweep->decisions);

    EACH (const FileEdit, edit, sweep->edits)
        g_ptr_array_extend(ids, edit->changes, NULL, NULL);

    g_autofree char *marker = proposal_marker(git_oid_tostr_s(tip), ids);
    g_autoptr(GString) body = g_string_new(marker);
    g_auto(Provenance) provenance = provenance_of(cli, sweep->decisions);
    report_markdown(body, &(Report){.decisions = sweep->decisions,
                                    .provenance = &provenance,
                                    .verified = TRUE,
                                    .applied = TRUE,
                                    .limit = proposal->forge->kind->body_limit - ROOM_FOR_LATER_MARKERS});
    return proposal_publish(proposal, title, body->str, error);
}

static gboolean propose(const Cli *cli, const Remote *remote, Proposal *proposal, const Sweep *sweep,
                        const git_oid *old, GError **error)
{
    const char *branch = proposal->forge->branch;
    git_oid new;

    if (sweep->degraded)
        return fail(error, STATUS_OUTSIDE_FAILED,
                    "a target failed, so the branch and the pull request stay as they are");
    if (!sweep->edits->len)
        return proposal_withdraw(proposal, error);
    if (!sweeping_commit(cli, sweep, &new, error))
        return FALSE;
    if (commit_is_current(cli->repo, old, &new, &sweep->workspace->commit))
        return publish(cli, proposal, sweep, old, error);
    if (!cli->dry_run && !remote_push(remote, branch, old, &new, error))
        return FALSE;
    cli_say(cli, "%s %u commit%s to %s", cli->dry_run ? "Would push" : "Pushed", sweeping_count_commits(sweep),
            plural(sweeping_count_commits(sweep)), branch);
    return publish(cli, proposal, sweep, &new, error);
}

static gboolean keep_current(Cli *cli, Workspace *workspace, const Remote *remote, Proposal *proposal, GError **error)
{
    g_autoptr(GPtrArray) everything = cli_paths(cli, error);
    const Forge *forge = proposal->forge;
    git_oid old;
    git_oid foreign;

    if (!remote_fetch(remote, forge->base, &workspace->commit, error) ||
        !remote_fetch(remote, forge->branch, &old, error))
        return FALSE;
    if (git_oid_is_zero(&workspace->commit))
        return fail(error, STATUS_BAD_INPUT, "the remote %s has no branch %s", remote->name, forge->base);
    if (commit_find_foreign(cli->repo, &old, &workspace->commit, &foreign) &&
        !proposal_ended_at(proposal, git_oid_tostr_s(&old)))
        return proposal_pause(proposal, git_oid_tostr_s(&foreign), error);
    if (proposal_is_foreign(proposal)) {
        cli_say(cli, "%s is not unskip's pull request, so unskip leaves it alone", proposal->open->url);
        return TRUE;
    }

    g_autoptr(Sweep) sweep = sweeping_run(cli, workspace, everything, proposal->declined, TRUE, error);
    if (!sweep || !propose(cli, remote, proposal, sweep, &old, error))
        return FALSE;

    g_autoptr(GString) diff = sweeping_diff(sweep);
    return cli->format->write == report_text ||
           cli_report(cli,
                      (Report){.decisions = sweep->decisions, .verified = TRUE, .applied = TRUE, .diff = diff->str},
                      error);
}

static gboolean run(Cli *cli, GError **error)
{
    g_autoptr(GHashTable) secrets = NULL;
    g_autofree char *url = NULL;
    g_autoptr(Workspace) workspace = sweeping_open(cli, &secrets, error);
    g_autoptr(Forge) forge = workspace ? sweeping_forge(cli, secrets, &url, error) : NULL;
    git_oid unused;

    if (!forge || !branch_read(cli->repo, forge->branch = cli->branch ? cli->branch : DEFAULT_BRANCH, &unused, error))
        return FALSE;

    const Remote remote = {cli->repo, config_remote(cli->config), url, forge->kind->git_user,
                           forge->same_host ? forge->token : NULL};
    g_autofree char *base =
        cli->config->forge.base ? g_strdup(cli->config->forge.base) : remote_default_branch(&remote, error);
    if (!base)
        return FALSE;
    if (g_str_equal(base, forge->branch))
        return fail(error, STATUS_BAD_INPUT, "--branch: %s is the base branch, and the bot never pushes to that", base);
    forge->base = base;

    g_autoptr(Proposal) proposal = proposal_read(forge, cli->dry_run, error);
    const gboolean done = proposal && keep_current(cli, workspace, &remote, proposal, error);
    if (proposal && proposal->log->len)
        cli_say(cli, "%s", g_strchomp(proposal->log->str));
    return done;
}

const Command command_bot = {
    "bot",
    "",
    "Fetch, sweep, push, and keep one cleanup pull request current.",
    "  UNSKIP_TOKEN=... unskip bot\n"
    "  UNSKIP_TOKEN=... unskip bot --dry-run --branch cleanup/qnn",
    0,
    0,
    run,
};
