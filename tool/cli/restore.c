/* `unskip restore`: commits a removed workaround back. */
#include "tool/cleanup/restore.h"

#include "tool/cli/cli.h"
#include "tool/git/commit.h"
#include "tool/git/diff.h"
#include "tool/git/evidence.h"
#include "tool/git/holds.h"

/* Where the workaround is put back. */
typedef struct {
    Restoration *restoration;
    git_oid base;
    gboolean merged;    /* that is HEAD, and not the cleanup's branch */
    const char *remote; /* that has the branch, if it was fetched */
    GError *fault;      /* of the first try that found the cleanup */
} Destination;

static void place_clear(Destination *place)
{
    g_clear_pointer(&place->restoration, restoration_free);
    g_clear_error(&place->fault);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Destination, place_clear)

static gboolean commit(const Cli *cli, const Destination *place, GError **error)
{
    const Restoration *restoration = place->restoration;
    const git_oid *base = &place->base;
    const char *branch = cli->branch          ? cli->branch
                         : place->merged      ? interned("unskip/restore-%s", restoration->id)
                         : restoration->lifts ? QUARANTINE_BRANCH
                                              : DEFAULT_BRANCH;
    const CommitOptions options = {.sign_off = cli->config->sign_off, .sign = cli->config->sign};
    g_autofree char *name = text_inert(restoration->name, 100);
    g_autofree char *message =
        restoration->lifts ? g_strdup_printf("Take %s out of quarantine\n\nCommit %.10s had put it there.", name,
                                             git_oid_tostr_s(&restoration->removal))
                           : g_strdup_printf("Restore the workaround for %s\n\nCommit %.10s had taken it out. unskip "
                                             "holds it from now on.\n\n" TRAILER_RESTORED "%s",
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
    cli_say(cli, "%s %s in %s, on the branch %s. %s %s", restoration->lifts ? "Lifted the quarantine of" : "Restored",
            name, restoration->path, branch,
            place->remote ? interned("Send it with: git push %s", place->remote) : "Take it with: git merge", branch);
    return TRUE;
}

static gboolean try_onto(const Cli *cli, const git_oid *from, const git_oid *onto, Destination *place)
{
    if (!git_oid_is_zero(from))
        place->restoration =
            restore_prepare(cli->config, cli->repo, from, onto, cli->arguments[0], place->fault ? NULL : &place->fault);
    place->base = *onto;
    return place->restoration != NULL;
}

/* Whether HEAD has had the cleanup that `tip` has, or a later one. */
static gboolean is_behind(const Cli *cli, const git_oid *tip, const git_oid *head)
{
    git_oid ours;
    git_oid theirs;

    return restore_find_removal(cli->repo, head, cli->arguments[0], &ours) &&
           restore_find_removal(cli->repo, tip, cli->arguments[0], &theirs) &&
           (git_oid_equal(&ours, &theirs) || !commit_descends(cli->repo, &theirs, &ours));
}

/* A squash merge may have dropped the trailers. A cleanup that is not merged yet is mended on its own branch. */
static gboolean try_branch(const Cli *cli, const git_oid *tip, const git_oid *head, Destination *place)
{
    g_auto(Destination) squashed = {0};

    if (is_behind(cli, tip, head))
        return FALSE;
    if (try_onto(cli, tip, head, &squashed)) {
        *place = (Destination){g_steal_pointer(&squashed.restoration), *head, TRUE, NULL, place->fault};
        return TRUE;
    }
    place->merged = FALSE;
    return try_onto(cli, tip, tip, place);
}

/* Looks for the cleanup in HEAD, on its branch here and on the remote, and among those that the bot has recorded. */
static gboolean find(const Cli *cli, const char *branch, Destination *place, GError **error)
{
    const Remote remote = cli_remote(cli);
    git_oid head;
    git_oid tip;

    if (!repo_resolve(cli->repo, "HEAD", &head, error) || !branch_read(cli->repo, branch, &tip, error))
        return FALSE;
    place->merged = TRUE;
    if (try_onto(cli, &head, &head, place) || try_branch(cli, &tip, &head, place) ||
        (!cli->branch && branch_read(cli->repo, QUARANTINE_BRANCH, &tip, NULL) &&
         try_branch(cli, &tip, &head, place)) ||
        !remote.url)
        return TRUE;
    if (!remote_fetch(&remote, branch, &tip, place->fault ? NULL : error))
        return place->fault != NULL;
    if (try_branch(cli, &tip, &head, place)) {
        place->remote = place->merged ? NULL : remote.name;
        return TRUE;
    }
    if (!remote_fetch_ref(&remote, EVIDENCE_REF, &tip, error))
        return FALSE;
    place->merged = TRUE;
    try_onto(cli, &tip, &head, place);
    return TRUE;
}

static gboolean run(Cli *cli, GError **error)
{
    const char *id = cli->arguments[0];
    const char *cleanup = cli->branch ? cli->branch : DEFAULT_BRANCH;
    g_autoptr(GString) diff = g_string_new(NULL);
    g_auto(Destination) place = {0};

    if (!cli_check_id(id, error) || !cli_require_repo(cli, error) || !cli_load_config(cli, error) ||
        !find(cli, cleanup, &place, error))
        return FALSE;
    if (!place.restoration && place.fault) {
        g_propagate_error(error, g_steal_pointer(&place.fault));
        return FALSE;
    }
    if (!place.restoration)
        return fail(error, STATUS_BAD_INPUT, "no commit in HEAD or %s has a trailer for the finding %s", cleanup, id);
    if (!cli->dry_run)
        return commit(cli, &place, error);
    EACH_IN (const NewFile, file, place.restoration->files) {
        g_autoptr(GBytes) current = repo_file(cli->repo, &place.base, file->path);

        diff_append(diff, file->path, current, file->content);
    }
    return cli_write(diff, error);
}

const Command command_restore = {
    "restore",
    "ID",
    "Undo one change of `fix` or `quarantine`, as a commit on a branch.",
    "  unskip restore 3f9a1c07be52     commits to unskip/restore-3f9a1c07be52\n"
    "  unskip restore --dry-run 3f9a1c | git apply",
    1,
    1,
    run,
};
