/* `unskip explain`: shows what the ledger, or else the bot's evidence, has on one workaround. */
#include "tool/cli/cli.h"
#include "tool/cli/runs.h"
#include "tool/git/evidence.h"

/* What the bot has left on the remote, for a clone that has not swept. */
static GPtrArray *published_verdicts(const Cli *cli, const char *id, GError **error)
{
    const Remote remote = cli_remote(cli);
    git_oid commit = {0};

    if (remote.url && !remote_fetch_ref(&remote, EVIDENCE_REF, &commit, error)) {
        g_prefix_error(error, "the ledger has no finding '%s', and the bot's evidence cannot be fetched: ", id);
        return NULL;
    }
    return evidence_find(cli->repo, &commit, id);
}

static gboolean run(Cli *cli, GError **error)
{
    const char *id = cli->arguments[0];
    g_autoptr(Ledger) ledger = cli_require_repo(cli, error) ? ledger_open(cli->repo->records, error) : NULL;

    if (!ledger)
        return FALSE;
    if (cli->format->write != report_text && cli->format->write != report_json)
        return fail(error, STATUS_BAD_INPUT, "--format: explain writes text or json");

    g_autoptr(GPtrArray) found = ledger_find_verdicts(ledger, id);
    if (!ledger_check(ledger, error))
        return FALSE;

    const gboolean is_published = !found->len;
    if (is_published) {
        g_ptr_array_unref(found);
        found = cli_load_config(cli, error) ? published_verdicts(cli, id, error) : NULL;
    }
    if (!found)
        return FALSE;
    if (found->len > 1)
        return fail(error, STATUS_BAD_INPUT, "%u findings begin with '%s'; give more of the id", found->len, id);

    g_autoptr(json_t) finding = found->len ? json_loads(found->pdata[0], 0, NULL) : NULL;
    if (!finding)
        return fail(error, STATUS_BAD_INPUT,
                    "the ledger has no finding '%s'; `unskip verify` records and shows the ids", id);

    g_autoptr(GString) out = g_string_new(NULL);
    if (is_published)
        diagnose("note: this is from the bot's sweep, whose logs are in its own ledger");
    else
        json_object_set_new(finding, "runs", runs_of(ledger, json_string_value(json_object_get(finding, "id"))));
    if (cli->format->write == report_json) {
        g_autoptr(json_t) root = json_pack("{s:i, s:[O]}", "schema", 1, "findings", finding);

        report_json_dump(out, root);
    } else {
        report_explanation(out, finding);
    }
    return cli_write(out, error);
}

const Command command_explain = {
    "explain",
    "ID",
    "Show all evidence on one finding: runs, logs, headroom, and how to rerun it.",
    "  unskip explain 3f9a1c           the beginning of an id will do\n"
    "  unskip explain --format json 3f9a1c07be52",
    1,
    1,
    run,
};
