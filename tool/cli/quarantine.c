/* `unskip quarantine`: gives each failing test the smallest workaround, and commits that to a branch. */
#include "tool/quarantine/quarantine.h"
#include "hw/words.h"
#include "tool/base/error.h"
#include "tool/cli/stretch.h"
#include "tool/cli/sweeping.h"
#include "tool/git/diff.h"
#include <string.h>

/* A shell's `--results *.xml` leaves all but the first among the arguments. */
static void take_results_from_arguments(Cli *cli)
{
    g_autoptr(GPtrArray) results = strings_new();
    g_autoptr(GPtrArray) paths = strings_new();

    hw_add_all(results, cli->results);
    for (char **word = cli->arguments; *word; word++) {
        g_autofree char *path = cli_relative_path(cli, *word, NULL);
        g_autoptr(git_object) tracked = NULL;

        git_revparse_single(&tracked, cli->repo->git, interned("HEAD:%s", path ? path : "/"));
        g_ptr_array_add(tracked && !pattern_in(PATTERN("(?i)\\.(?:xml|json)\\z"), *word) ? paths : results,
                        g_strdup(*word));
    }
    g_strfreev(cli->results);
    g_strfreev(cli->arguments);
    cli->results = g_strdupv((char **)hw_vector(results));
    cli->arguments = g_strdupv((char **)hw_vector(paths));
}

static gboolean check_flags(const Cli *cli, GError **error)
{
    if (cli->results && cli->export_directory)
        return fail(error, STATUS_BAD_INPUT, "--export does not go with --results, which runs nothing");
    if (cli->sdk && !pattern_in(PATTERN("\\A\\d+(?:\\.\\d+)*\\z"), cli->sdk))
        return fail(error, STATUS_BAD_INPUT, "--sdk: '%s' is not a version such as 2.35.0", cli->sdk);
    if (cli->ticket && !pattern_in(PATTERN("\\S"), cli->ticket))
        return fail(error, STATUS_BAD_INPUT, "--ticket: expected a text such as AB-1234");
    return TRUE;
}

/* For `explain`. */
static gboolean record(const Cli *cli, const git_oid *commit, const Quarantine *quarantine, GError **error)
{
    g_autoptr(Ledger) ledger = ledger_open(cli->repo->records, error);

    if (!ledger)
        return FALSE;
    ledger_begin_sweep(ledger, git_oid_tostr_s(commit), FALSE);
    ledger_begin(ledger);
    EACH (const Decision, decision, quarantine->decisions) {
        g_autofree char *json = report_finding_json(decision);

        ledger_add_verdict(ledger, decision->finding->id, json, FALSE);
        EACH (const char, test, decision->tests)
            ledger_give_runs(ledger, LOOK_ID, test, decision->finding->id);
    }
    ledger_end_sweep(ledger);
    ledger_commit(ledger);
    return ledger_check(ledger, error);
}

static GString *diff_of(const Cli *cli, const git_oid *commit, const Quarantine *quarantine)
{
    GString *diff = g_string_new(NULL);

    EACH_IN (const NewFile, file, quarantine->files) {
        g_autoptr(GBytes) before = repo_file(cli->repo, commit, file->path);

        diff_append(diff, file->path, before, file->content);
    }
    return diff;
}

/* Sets `*tip` to the branch's. One that holds the same already stays as it is. */
static gboolean commit(const Cli *cli, const char *branch, const git_oid *base, const Quarantine *quarantine,
                       git_oid *tip, GError **error)
{
    const CommitOptions options = {cli->config->sign_off, cli->config->sign, TRUE, base};
    g_autofree char *message = report_quarantine_message(quarantine->decisions);
    git_oid made = *base;

    if (!commit_files(cli->repo, &made, quarantine->files, message, &options, error))
        return FALSE;
    if (commit_is_current(cli->repo, tip, &made, base))
        return TRUE;
    if (!branch_move(cli->repo, branch, tip, &made, error))
        return FALSE;
    *tip = made;
    return TRUE;
}

static gboolean deliver(const Cli *cli, const char *branch, const git_oid *base, git_oid *tip,
                        const Quarantine *quarantine, GError **error)
{
    g_autoptr(GString) diff = diff_of(cli, base, quarantine);
    const guint count = quarantine->decisions->len;
    const char *remark = count ? ((const Decision *)quarantine->decisions->pdata[0])->proof[OBLIGATION_GREEN].reason
                         : quarantine->left->len ? "No workaround was added."
                                                 : "Nothing to do: no enabled test fails.";
    Report report = {.decisions = quarantine->decisions,
                     .red = quarantine->left,
                     .verified = TRUE,
                     .quarantines = TRUE,
                     .applied = TRUE,
                     .diff = diff->str};

    if (cli->dry_run)
        return sweeping_print_diff(cli, report, remark, error);
    if (count && !(cli->working_tree ? sweeping_edit_in_place(cli, base, quarantine->files, error)
                                     : commit(cli, branch, base, quarantine, tip, error)))
        return FALSE;
    report.branch = count && !cli->working_tree ? branch : NULL;
    report.commit = report.branch ? intern(git_oid_tostr_s(tip)) : NULL;
    if (!cli_report(cli, report, error))
        return FALSE;
    cli_say(cli, "%s%s", count || quarantine->left->len ? "\n" : "", remark);
    if (report.branch)
        cli_say(cli, "Added %u workaround%s on %s. Review with: git log -p HEAD..%s", count, plural(count), branch,
                branch);
    else if (count)
        cli_say(cli, "Added %u workaround%s in place. Review with: git diff", count, plural(count));
    return TRUE;
}

static gboolean run(Cli *cli, GError **error)
{
    const char *branch = cli->branch ? cli->branch : QUARANTINE_BRANCH;
    g_autoptr(Workspace) workspace = check_flags(cli, error) ? sweeping_open(cli, NULL, error) : NULL;

    if (!workspace)
        return FALSE;
    if (cli->results)
        take_results_from_arguments(cli);

    g_autoptr(GPtrArray) paths = cli_paths(cli, error);
    g_auto(Stages) stages = sweeping_stages(cli, workspace);
    QuarantineOrder order = {.config = cli->config,
                             .repo = cli->repo,
                             .paths = paths,
                             .tests = cli->tests,
                             .ticket = cli->ticket,
                             .version = cli->sdk};
    git_oid tip;

    if (!paths || !sweeping_subject(cli, &order.commit, error) ||
        !sweeping_own_branch(cli, branch, &order.commit, &tip, error))
        return FALSE;
    if (cli->exchange.directory)
        json_object_set_new(cli->exchange.beginning.command, FIRST_COMMIT_KEY,
                            json_string(git_oid_tostr_s(&order.commit)));

    g_autoptr(Quarantine) quarantine = cli->results ? quarantine_by_results(&order, cli->results, error)
                                                    : quarantine_by_running(&order, &stages, error);
    cli->waits = stages.waits;
    if (!quarantine)
        return !*error;
    cli->swept = order.commit;
    cli->status = quarantine->incomplete ? STATUS_CHECK_FAILED : STATUS_DONE;
    return record(cli, &order.commit, quarantine, error) &&
           deliver(cli, branch, &order.commit, &tip, quarantine, error);
}

const Command command_quarantine = {
    "quarantine",
    "[PATH...]",
    "Give each failing test the smallest workaround, and commit that to a branch.",
    "  unskip quarantine               commits to " QUARANTINE_BRANCH "\n"
    "  unskip quarantine --ticket AB-1234 --dry-run\n"
    "  unskip quarantine --results phone=artifacts/arm64 --results x64.xml",
    0,
    G_MAXUINT,
    run,
};
