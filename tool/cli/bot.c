/* `unskip bot`: reads what reviewers have answered, sweeps the base branch, and keeps one pull request current. */
#include "tool/cli/publish.h"
#include "tool/git/commit.h"
#include "tool/git/pins.h"

enum { MOST_SWEEPS = 3 };

static void published_clear(Published *published)
{
    g_clear_pointer(&published->proposal, proposal_free);
    g_clear_pointer(&published->answers, answers_free);
    g_clear_pointer(&published->holds, g_hash_table_unref);
    g_clear_pointer(&published->scan, scan_free);
    g_clear_pointer(&published->declined, g_hash_table_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Published, published_clear)

/* Commits of `unskip restore` on top of the open pull request are rejections. Any other is a person's own work. */
static void read_branch(const Repo *repo, const git_oid *base, Published *published)
{
    const Pull *open = published->proposal->open;
    git_oid top = published->tip;

    for (const char *id; open && (id = commit_pass_restoration(repo, &top));)
        holds_set(published->holds, (Hold){id, answers_rejection(open->number), intern("put back with unskip restore"),
                                           published->pinned, intern(HOLD_ANY_MARK), NULL, open->number});
    if (!commit_find_foreign(repo, &top, base, &published->foreign) ||
        proposal_ended_at(published->proposal, git_oid_tostr_s(&published->tip)))
        published->foreign = (git_oid){0};
}

static gboolean read_published(const Cli *cli, const Remote *remote, Forge *forge, const git_oid *base,
                               Published *published, GError **error)
{
    published->pinned = pin_in_commit(cli->config, cli->repo, base);
    published->holds = holds_new();
    holds_read_trailers(published->holds, cli->config, cli->repo, base);
    if (!(published->proposal = proposal_read(forge, cli->dry_run, error)) ||
        !(published->answers = answers_read(published->proposal, published->pinned, published->holds, error)) ||
        !remote_fetch(remote, forge->branch, &published->tip, error))
        return FALSE;
    read_branch(cli->repo, base, published);
    return (published->declined = sweeping_declined(cli, published->holds, base, &published->scan, error)) &&
           (cli->dry_run || holds_save(published->holds, cli->repo, error));
}

/* Sets `stops` if the branch or the pull request is a person's. */
static gboolean leave_alone(const Cli *cli, const Published *published, gboolean *stops, GError **error)
{
    Proposal *proposal = published->proposal;

    *stops = !git_oid_is_zero(&published->foreign) || proposal_is_foreign(proposal);
    if (git_oid_is_zero(&published->foreign)) {
        if (*stops)
            cli_say(cli, "%s is not unskip's pull request, so unskip leaves it alone", proposal->open->url);
        return TRUE;
    }

    const gboolean paused = proposal_pause(proposal, git_oid_tostr_s(&published->foreign), error);
    cli_say(cli, "%s", g_strchomp(proposal->log->str));
    return paused;
}

/* A sweep that goes on from its bundles stays on the commit that it began with. */
static gboolean fetch_base(const Cli *cli, const Remote *remote, const char *branch, git_oid *base, GError **error)
{
    if (!remote_fetch(remote, branch, base, error))
        return FALSE;
    if (git_oid_is_zero(base))
        return fail(error, STATUS_BAD_INPUT, "the remote %s has no branch %s", remote->name, branch);
    if (git_oid_is_zero(&cli->begun_at))
        return TRUE;
    *base = cli->begun_at;
    return remote_fetch_commit(remote, base, error);
}

static gboolean has_declined_change(const Sweep *sweep, GHashTable *declined)
{
    EACH (const FileEdit, edit, sweep->edits)
        EACH (const char, id, edit->changes)
            if (g_hash_table_contains(declined, id))
                return TRUE;
    return FALSE;
}

static gboolean conclude(const Cli *cli, const Remote *remote, const Published *published, const Sweep *sweep,
                         GError **error)
{
    g_autoptr(GString) diff = sweeping_diff(sweep);
    g_autoptr(GString) red = g_string_new(NULL);
    const gboolean done = publish(cli, remote, published, sweep, error);

    report_red_text(red, &(Report){.red = sweep->seen});
    if (red->len && cli->format->write == report_text)
        cli_say(cli, "%s", red->str + 1);

    if (published->proposal->log->len)
        cli_say(cli, "%s", g_strchomp(published->proposal->log->str));
    return done && (cli->format->write == report_text || cli_report(cli,
                                                                    (Report){.decisions = sweep->decisions,
                                                                             .red = sweep->seen,
                                                                             .verified = TRUE,
                                                                             .applied = TRUE,
                                                                             .diff = diff->str},
                                                                    error));
}

/* A sweep may take hours, so the forge is read again after it. `outdated` says that a review has overtaken it. */
static gboolean keep_current(Cli *cli, Workspace *workspace, const Remote *remote, Forge *forge, gboolean *outdated,
                             GError **error)
{
    g_autoptr(GPtrArray) paths = cli_paths(cli, error);
    g_auto(Published) before = {0};
    g_auto(Published) after = {0};
    gboolean stops = FALSE;

    if (!paths || !fetch_base(cli, remote, forge->base, &workspace->commit, error) ||
        !read_published(cli, remote, forge, &workspace->commit, &before, error) ||
        !leave_alone(cli, &before, &stops, error))
        return FALSE;
    if (stops)
        return TRUE;

    g_autoptr(Sweep) sweep = sweeping_run(cli, workspace, paths, before.declined, TRUE, error);
    if (!sweep || cli->waits)
        return sweep != NULL;
    if (!read_published(cli, remote, forge, &workspace->commit, &after, error) ||
        !leave_alone(cli, &after, &stops, error))
        return FALSE;
    *outdated = !stops && has_declined_change(sweep, after.declined);
    return stops || *outdated || conclude(cli, remote, &after, sweep, error);
}

/* The first time, it takes the tokens out of the environment into `secrets`. */
static gboolean run_once(Cli *cli, GHashTable **secrets, gboolean *outdated, GError **error)
{
    g_autoptr(Workspace) workspace = sweeping_open(cli, *secrets ? NULL : secrets, error);
    g_autoptr(Forge) forge = workspace ? sweeping_forge(cli, *secrets, error) : NULL;
    git_oid unused;

    if (!forge || !branch_read(cli->repo, forge->branch = cli->branch ? cli->branch : DEFAULT_BRANCH, &unused, error))
        return FALSE;

    Remote remote = cli_remote(cli);
    remote.user = forge->kind->git_user;
    remote.token = forge->same_host ? forge->token : NULL;

    g_autofree char *base =
        cli->config->forge.base ? g_strdup(cli->config->forge.base) : remote_default_branch(&remote, error);
    if (!base)
        return FALSE;
    if (g_str_equal(base, forge->branch))
        return fail(error, STATUS_BAD_INPUT, "--branch: %s is the base branch, and the bot never pushes to that", base);
    forge->base = base;
    return keep_current(cli, workspace, &remote, forge, outdated, error);
}

static gboolean run(Cli *cli, GError **error)
{
    g_autoptr(GHashTable) secrets = NULL;

    cli->hides_job_tokens = TRUE;
    for (guint sweeps = 0; sweeps < MOST_SWEEPS; sweeps++) {
        gboolean outdated = FALSE;

        if (!run_once(cli, &secrets, &outdated, error))
            return FALSE;
        if (!outdated)
            return TRUE;
        diagnose("a reviewer has taken a change out meanwhile, so the cleanup is made anew");
        g_clear_pointer(&cli->config, config_free);
    }
    return fail(error, STATUS_OUTSIDE_FAILED, "reviews overtook %d sweeps in a row; run the bot again", MOST_SWEEPS);
}

const Command command_bot = {
    "bot",
    "[PATH...]",
    "Fetch, sweep, push, and keep one cleanup pull request current.",
    "  UNSKIP_TOKEN=... unskip bot\n"
    "  UNSKIP_TOKEN=... unskip bot --dry-run --branch cleanup/qnn test/qnn\n"
    "  UNSKIP_TOKEN=... unskip bot --export jobs    then `unskip import jobs`",
    0,
    G_MAXUINT,
    run,
};
