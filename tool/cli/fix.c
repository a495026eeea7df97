/* `unskip fix`: sweeps, and commits what is proven to a branch. */
#include "tool/cli/sweeping.h"
#include "tool/git/commit.h"
#include <string.h>

/* The first workaround that an earlier cleanup on the branch removes or narrows, and that this sweep does not prove. A
 * target that is down is no evidence against it. */
static const Decision *contradicted(const Cli *cli, const Sweep *sweep, const git_oid *old)
{
    g_autofree char *messages = commit_series_messages(cli->repo, old, &sweep->workspace->commit);

    EACH (const Decision, decision, sweep->decisions) {
        gboolean failed = FALSE;

        if (sweep_left_out(sweep, decision->finding->id))
            continue;
        for (Obligation obligation = 0; obligation < OBLIGATION_COUNT; obligation++)
            failed |= decision->proof[obligation].state == STATE_FAILED;
        if ((failed || decision->verdict == VERDICT_HELD ||
             (decision->verdict == VERDICT_UNPROVEN && !sweep->degraded)) &&
            (strstr(messages, interned(TRAILER_REMOVED "%s ", decision->finding->id)) ||
             strstr(messages, interned(TRAILER_TIGHTENED "%s ", decision->finding->id))))
            return decision;
        if (decision->verdict != VERDICT_STALE && !decision->narrow_to && !sweep->degraded &&
            strstr(messages, interned(TRAILER_NARROWED "%s ", decision->finding->id)))
            return decision;
    }
    return NULL;
}

#define NOTHING_TO_DO "Nothing to do: no workaround can be removed or tightened."

static gboolean edit_in_place(const Cli *cli, const Sweep *sweep, Report report, GError **error)
{
    g_autoptr(GArray) files = new_files_new();

    EACH (const FileEdit, edit, sweep->edits)
        g_array_append_vals(files, &(NewFile){edit->path, g_bytes_ref(edit->after)}, 1);
    if (!sweeping_edit_in_place(cli, &sweep->workspace->commit, files, error) || !cli_report(cli, report, error))
        return FALSE;
    if (files->len)
        cli_say(cli, "Edited %u file%s in place. Review with: git diff", files->len, plural(files->len));
    else
        cli_say(cli, NOTHING_TO_DO);
    return TRUE;
}

static gboolean run(Cli *cli, GError **error)
{
    const char *branch = cli->branch ? cli->branch : DEFAULT_BRANCH;
    g_autoptr(Workspace) workspace = sweeping_open(cli, NULL, error);
    g_autoptr(GPtrArray) paths = workspace ? cli_paths(cli, error) : NULL;
    git_oid old;
    git_oid new;

    if (!paths || !sweeping_subject(cli, &workspace->commit, error) ||
        !sweeping_own_branch(cli, branch, &workspace->commit, &old, error))
        return FALSE;

    g_autoptr(Sweep) sweep = sweeping_run(cli, workspace, paths, NULL, TRUE, error);
    if (!sweep || !sweep->decisions)
        return sweep != NULL;

    g_autoptr(GString) diff = sweeping_diff(sweep);
    const guint commits = sweeping_count_commits(sweep);
    Report report = {
        .decisions = sweep->decisions, .red = sweep->seen, .verified = TRUE, .applied = TRUE, .diff = diff->str};
    if (cli->dry_run)
        return sweeping_print_diff(cli, report, sweep->edits->len ? NULL : NOTHING_TO_DO, error);
    if (cli->working_tree)
        return edit_in_place(cli, sweep, report, error);
    if (!sweeping_commit(cli, sweep, &new, error))
        return FALSE;

    const gboolean current = commits && commit_is_current(cli->repo, &old, &new, &workspace->commit);
    const Decision *refuted = contradicted(cli, sweep, &old);
    if ((commits || refuted) && !current && !branch_move(cli->repo, branch, &old, commits ? &new : NULL, error))
        return FALSE;

    g_autofree char *tip = g_strdup(git_oid_tostr_s(current ? &old : &new));
    report.branch = commits ? branch : NULL;
    report.commit = commits ? tip : NULL;
    if (!cli_report(cli, report, error))
        return FALSE;
    if (refuted)
        cli_say(cli, "%s %s, which was at %.10s: its change to %s:%u is now %s.", commits ? "Replaced" : "Withdrew",
                branch, git_oid_tostr_s(&old), refuted->finding->file, refuted->finding->line,
                verdict_names[refuted->verdict]);
    if (current)
        cli_say(cli, "Nothing to do: %s already holds this cleanup.", branch);
    else if (commits)
        cli_say(cli, "Made %u commit%s on %s. Review with: git log -p HEAD..%s", commits, plural(commits), branch,
                branch);
    else if (!refuted && !sweeping_tried_nothing(sweep))
        cli_say(cli, NOTHING_TO_DO);
    return TRUE;
}

const Command command_fix = {
    "fix",
    "[PATH...]",
    "Verify, rewrite, confirm, and commit the cleanup to a branch.",
    "  unskip fix                      commits to " DEFAULT_BRANCH "\n"
    "  unskip fix --dry-run | git apply\n"
    "  unskip fix --narrow             also limits workarounds to the targets that need them\n"
    "  unskip fix --annotate --branch sdk-2.35 test/qnn",
    0,
    G_MAXUINT,
    run,
};
