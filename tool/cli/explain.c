/* `unskip explain`: shows what the ledger has on one workaround. */
#include "tool/cli/cli.h"
#include "tool/sweep/ledger.h"

static void add_run(const RunGroup *run, gpointer runs)
{
    json_array_append_new(runs, json_pack("{s:i, s:i, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "sweep",
                                          (int)run->sweep, "count", (int)run->count, "date", json_text(run->date),
                                          "target", json_text(run->target), "device", json_text(run->device), "sdk",
                                          json_text(run->sdk), "test", json_text(run->test), "setting",
                                          json_text(run->setting), "purpose", json_text(run->purpose), "outcome",
                                          json_text(run->outcome), "detail", json_text(run->detail), "command",
                                          json_text(run->command), "log", json_text(run->log)));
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
    if (found->len > 1)
        return fail(error, STATUS_BAD_INPUT, "%u findings begin with '%s'; give more of the id", found->len, id);

    g_autoptr(json_t) finding = found->len ? json_loads(found->pdata[0], 0, NULL) : NULL;
    if (!finding)
        return fail(error, STATUS_BAD_INPUT,
                    "the ledger has no finding '%s'; `unskip verify` records and shows the ids", id);

    json_t *runs = json_array();
    g_autoptr(GString) out = g_string_new(NULL);
    json_object_set_new(finding, "runs", runs);
    ledger_each_run(ledger, json_string_value(json_object_get(finding, "id")), add_run, runs);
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
