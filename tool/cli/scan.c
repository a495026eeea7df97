/* `unskip scan`: lists the workarounds of the working tree. */
#include "tool/base/packing.h"
#include "tool/cli/cli.h"
#include "tool/git/age.h"
#include "tool/git/holds.h"
#include "tool/git/owners.h"
#include "tool/project/vendored.h"
#include "tool/scan/walk.h"
#include "tool/sweep/sweep.h"

/* What came after REV is measured from where the two histories part, as a pull request is. */
static gboolean check_since(Cli *cli, const Scan *after, GError **error)
{
    g_autoptr(GHashTable) old_texts = cli_texts_new();
    git_oid since;
    git_oid head;
    git_oid base;

    if (!cli_require_repo(cli, error) || !repo_resolve(cli->repo, cli->since, &since, error))
        return FALSE;
    if (!repo_resolve(cli->repo, "HEAD", &head, NULL) || git_merge_base(&base, cli->repo->git, &since, &head) != 0)
        base = since;

    g_autoptr(Scan) before = sweep_scan_commit(cli->config, cli->repo, &base, error);
    g_autoptr(GPtrArray) files = findings_by_file(after->findings);
    EACH (const GPtrArray, file, files) {
        const char *path = ((const Finding *)file->pdata[0])->file;
        g_autoptr(GBytes) bytes = repo_file(cli->repo, &base, path);

        cli_texts_add(old_texts, path, bytes);
    }
    return before && cli_check(cli, before, after, old_texts, error);
}

static Cache *open_cache(const Cli *cli)
{
    const Config *config = cli->config;
    const guint64 hashes[] = {document_hash(config->document), document_hash(config->rules->document)};

    return cli->no_cache ? NULL : cache_new(cli->root, config->rules, bytes_hash(0, hashes, sizeof hashes));
}

/* `head` is NULL unless history is read. */
static gboolean report(Cli *cli, const GPtrArray *paths, const git_oid *head, GError **error)
{
    const Scan *scan = cli->scan;

    vendored_report_warnings(&(VendoredScope){cli->config, cli->repo, NULL, cli->root, paths}, scan);
    if (cli->since)
        return check_since(cli, scan, error);

    vendored_hold(&(VendoredScope){cli->config, cli->repo, NULL, cli->root, paths}, scan->findings);
    owners_assign(cli->repo, NULL, cli->root, scan->findings);
    age_date(&(AgeScope){cli->config, head ? cli->repo : NULL, head, paths, (guint)cli->jobs,
                         cli->history || cli->format->shows_trend ? &cli->trend : NULL},
             scan->findings);
    holds_apply(cli->config, cli->repo, head, scan->findings);

    g_autoptr(GPtrArray) decisions = decisions_for(scan->findings);
    return cli_report(cli, (Report){.decisions = decisions}, error);
}

static gboolean run(Cli *cli, GError **error)
{
    git_oid head;

    cli_locate(cli, cli->arguments[0]);
    if (cli->repo_error && !cli->since)
        diagnose("warning: scanning without git's ignore rules: %s", cli->repo_error->message);

    g_autoptr(GPtrArray) paths = cli_load_config(cli, error) ? cli_paths(cli, error) : NULL;
    if (!paths)
        return FALSE;

    const gboolean with_history =
        (cli->history || cli->config->pin_file) && cli->repo && repo_resolve(cli->repo, "HEAD", &head, NULL);
    const gboolean needs_sites = with_history || cli->since || cli->format->shows_provenance;
    cli->cache = open_cache(cli);
    const Walk walk = {cli->root, paths, cli->config->exclude, (guint)cli->jobs, cli->repo ? repo_ignores : NULL,
                       cli->repo, FALSE, cli->cache,           !needs_sites};
    if (!(cli->scan = walk_scan(cli->config->rules, &walk, error)))
        return FALSE;
    if (cli->cache)
        cache_save(cli->cache);
    return report(cli, paths, with_history ? &head : NULL, error);
}

const Command command_scan = {
    "scan",
    "[PATH...]",
    "List the workarounds in the working tree. Needs no configuration or build.",
    "  unskip scan\n"
    "  unskip scan --kind tolerance --sdk-version 2.17 test/qnn\n"
    "  unskip scan --format sarif >unskip.sarif\n"
    "  unskip scan --since origin/main",
    0,
    G_MAXUINT,
    run,
};
