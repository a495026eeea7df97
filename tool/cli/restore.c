/* `unskip restore`: commits a removed workaround back. */
#include "tool/cleanup/restore.h"

#include "tool/cli/cli.h"
#include "tool/git/commit.h"
#include "tool/git/diff.h"

static gboolean commit(const Cli *cli, const Restoration *restoration, const git_oid *base, const char *usual_branch,
                       GError **error)
{
    const char *branch = cli->branch ? cli->branch : usual_branch;
    const CommitOptions options = {.sign_off = cli->config->sign_off, .sign = cli->config->sign};
    g_autofree char *name = text_inert(restoration->name, 100);
    g_autofree char *message = g_strdup_printf("Restore the workaround for %s\n\nCommit %.10s had taken it out. unskip "
                                               "holds it from now on.\n\nUnskip-Restored: %s",
                                               name, git_oid_tostr_s(&restoration->removal), restoration->id);
    git_oid old;
    git_oid new = *base;

    if (!branch_read(cli->repo, branch, &old, error))
        return FALSE;
    if (!git_oid_is_zero(&old) && !git_oid_equal(&old, base) &&
        git_graph_descendant_of(cli->repo->git, base, &old) != 1)
        return fail(error, STATUS_BAD_INPUT,
                    "the branch %s has other commits; merge or delete it, or give another --branch", branch);
    if (!commit_files(cli->repo, &new, restoration->files, message, &options, error) ||
        !branch_move(cli->repo, branch, &old, &new, error))
        return FALSE;
    cli_say(cli, "Restored %s in %s, on the branch %s. Take it with: git merge %s", name, restoration->path, branch,
            branch);
    return TRUE;
}

static gboolean run(Cli *cli, GError **error)
{
    const char *id = cli->arguments[0];
    g_autoptr(GError) cause = NULL;
    git_oid base;

    if (!cli_check_id(id, error) || !cli_require_repo(cli, error) || !cli_load_config(cli, error) ||
        !repo_resolve(cli->repo, "HEAD", &base, error))
        return FALSE;

    /* A cleanup that is not merged yet is mended on its own branch. */
    const char *cleanup = cli->branch ? cli->branch : DEFAULT_BRANCH;
    g_autoptr(Restoration) restoration = restore_prepare(cli->config, cli->repo, &base, id, &cause);
    const gboolean merged = restoration != NULL;
    if (!merged && !cause && branch_read(cli->repo, cleanup, &base, &cause) && !git_oid_is_zero(&base))
        restoration = restore_prepare(cli->config, cli->repo, &base, id, &cause);
    if (cause) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return FALSE;
    }
    if (!restoration)
        return fail(error, STATUS_BAD_INPUT, "no commit in HEAD or %s has a trailer for the finding %s", cleanup, id);
    if (cli->dry_run) {
        g_autoptr(GString) diff = g_string_new(NULL);

        EACH_IN (const NewFile, file, restoration->files) {
            g_autoptr(GBytes) current = repo_file(cli->repo, &base, file->path);

            diff_append(diff, file->path, current, file->content);
        }
        return cli_write(diff, error);
    }

    g_autofree char *own_branch = g_strconcat("unskip/restore-", restoration->id, NULL);
    return commit(cli, restoration, &base, merged ? own_branch : cleanup, error);
}

const Command command_restore = {
    "restore",
    "ID",
    "Put one removed, tightened or narrowed workaround back, as a commit on a branch.",
    "  unskip restore 3f9a1c07be52     commits to unskip/restore-3f9a1c07be52\n"
    "  unskip restore --dry-run 3f9a1c | git apply",
    1,
    1,
    run,
};
