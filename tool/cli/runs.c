#include "tool/cli/runs.h"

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

json_t *runs_of(Ledger *ledger, const char *finding)
{
    json_t *runs = json_array();

    ledger_each_run(ledger, finding, add_run, runs);
    return runs;
}

json_t *runs_to_publish(Ledger *ledger, const char *finding)
{
    g_autoptr(json_t) all = runs_of(ledger, finding);
    const json_t *latest = json_object_get(json_array_get(all, json_array_size(all) - 1), "sweep");
    json_t *runs = json_array();

    for (gsize i = 0; i < json_array_size(all); i++) {
        json_t *run = json_array_get(all, i);

        json_object_del(run, "device");
        json_object_del(run, "command");
        json_object_del(run, "log");
        if (json_equal(json_object_get(run, "sweep"), latest))
            json_array_append(runs, run);
    }
    return runs;
}
