/* `unskip hook`: stops a commit that adds a workaround without a reason. */
#include "tool/cli/cli.h"
#include "tool/git/command.h"
#include "tool/git/install.h"
#include "tool/project/vendored.h"
#include "tool/scan/usual.h"

typedef struct {
    const Cli *cli;
    Scanner *before;
    GHashTable *old_texts;
    const GPtrArray *staged;
} Sides;

static gboolean is_examined(const Cli *cli, const char *path)
{
    return scan_wants(cli->config->rules, path) && !text_matches_glob(cli->config->exclude, path);
}

static void add_bytes(Scanner *scanner, const char *path, GBytes *bytes)
{
    if (bytes && g_bytes_get_size(bytes))
        scanner_add(scanner, path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

/* What a merge brings in is not new either. */
static int add_merged(const git_oid *commit, void *data)
{
    const Sides *sides = data;

    EACH (const Staged, staged, sides->staged) {
        g_autoptr(GBytes) bytes =
            is_examined(sides->cli, staged->path) ? repo_file(sides->cli->repo, commit, staged->path) : NULL;

        add_bytes(sides->before, staged->path, bytes);
    }
    return 0;
}

static Scan *scan_before(const Sides *sides, GError **error)
{
    Scanner *scanner = sides->before;

    git_repository_mergehead_foreach(sides->cli->repo->git, add_merged, (void *)sides);
    EACH (const Staged, staged, sides->staged) {
        g_autoptr(GBytes) bytes =
            is_examined(sides->cli, staged->path) ? repo_blob(sides->cli->repo, &staged->before) : NULL;

        add_bytes(scanner, staged->path, bytes);
        cli_texts_add(sides->old_texts, staged->path, bytes);
    }
    return scan_merge(&scanner, 1, error);
}

/* With --from-ref and --to-ref, as in CI, pre-commit stages nothing and names the range instead. */
static GPtrArray *changes_to_check(const Cli *cli, GError **error)
{
    const char *from = g_getenv("PRE_COMMIT_FROM_REF");
    const char *to = g_getenv("PRE_COMMIT_TO_REF");
    git_oid before;
    git_oid after;
    git_oid parting;

    if (!from || !to)
        return command_staged(cli->repo, repo_resolve(cli->repo, "HEAD", &before, NULL) ? &before : NULL, NULL, error);
    if (!repo_resolve(cli->repo, from, &before, error) || !repo_resolve(cli->repo, to, &after, error))
        return NULL;
    return command_staged(
        cli->repo, git_merge_base(&parting, cli->repo->git, &before, &after) == 0 ? &parting : &before, &after, error);
}

static gboolean check(Cli *cli, GError **error)
{
    g_autoptr(GPtrArray) changes = changes_to_check(cli, error);

    if (!changes)
        return FALSE;

    g_autoptr(Headers) headers = headers_new(cli->config->rules, headers_read_file, cli->root);
    Scanner *scanner = scanner_new(cli->config->rules, headers);
    EACH (const Staged, staged, changes) {
        g_autoptr(GBytes) bytes = is_examined(cli, staged->path) ? repo_blob(cli->repo, &staged->after) : NULL;

        add_bytes(scanner, staged->path, bytes);
    }

    g_autoptr(Scan) after = scan_merge(&scanner, 1, error);
    if (!after)
        return FALSE;
    vendored_report_warnings(&(VendoredScope){cli->config, cli->repo, NULL, cli->root, &(GPtrArray){0}}, after);
    usual_drop(after->findings);
    if (!after->findings->len)
        return cli_report(cli, (Report){.decisions = &(GPtrArray){0}, .objections = TRUE}, error);

    g_autoptr(GHashTable) old_texts = cli_texts_new();
    g_autoptr(Scan) before =
        scan_before(&(Sides){cli, scanner_new(cli->config->rules, headers), old_texts, changes}, error);
    return before && cli_check(cli, before, after, old_texts, error);
}

static gboolean run(Cli *cli, GError **error)
{
    if (!cli_require_repo(cli, error))
        return FALSE;
    if (!cli->install)
        return cli_load_config(cli, error) && check(cli, error);

    g_autofree char *outcome = install_hook(cli->repo, error);
    if (outcome)
        cli_say(cli, "%s", outcome);
    return outcome != NULL;
}

/* File names are taken and ignored: pre-commit passes them in batches, and a moved test needs both files. */
const Command command_hook = {
    "hook",
    "",
    "Fail a commit that adds a workaround, or loosens a tolerance, without a reason.",
    "  unskip hook --install\n"
    "  unskip hook                     checks what is staged",
    0,
    G_MAXUINT,
    run,
};
