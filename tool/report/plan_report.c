#include "tool/report/plan_report.h"
#include "hw/batch.h"
#include <math.h>

static void add_builds(GString *out, const SweepInput *input)
{
    g_autoptr(GPtrArray) builds = sweep_input_builds(input);

    g_string_append(out, "\nBuilds, each made once by verify and twice by fix:\n");
    EACH (const Build, build, builds) {
        g_autofree char *how = text_line(build->command ? build->command : build->system, G_MAXINT);

        g_string_append_printf(out, "  %s: %s\n", build->name, how);
    }
}

/* Maps each Cell to the Changes that are tried in it. */
static GHashTable *changes_by_cell(const SweepInput *input)
{
    GHashTable *by_cell = lists_new();

    EACH (const Change, change, input->changes)
        EACH (const Cell, cell, change->cells)
            if (change_is_tried(change))
                lists_add(by_cell, cell, change);
    return by_cell;
}

static void add_programs(GString *out, const SweepInput *input, GHashTable *by_cell)
{
    EACH (const Cell, cell, input->cells) {
        const guint count = lists_get(by_cell, cell)->len;

        if (count)
            g_string_append_printf(out, "  %s on %s: %u workaround%s%s\n", cell->suite->name, cell->target->name, count,
                                   plural(count), hw_suite_lists(cell->suite) ? "; all of its tests run twice" : "");
    }
}

static void add_runs(GString *out, const SweepInput *input)
{
    const Config *config = input->config;
    guint runs = 0;
    guint suspects = 0;
    guint tolerances = 0;

    EACH (const Change, change, input->changes) {
        const gboolean suspect = change_may_be_flaky(change);

        if (!change_is_tried(change))
            continue;
        runs += change->cells->len * (suspect ? MAX(config->repeats, config->flaky_repeats) : config->repeats);
        suspects += suspect;
        tolerances += change_has_value(change);
    }
    g_string_append_printf(
        out, "\nRuns, if all pass:\n  %u of the workarounds' own tests, and one more of each by itself\n", runs);
    if (tolerances)
        g_string_append_printf(out, "  a search for what %u tolerance%s need%s\n", tolerances, plural(tolerances),
                               tolerances == 1 ? "s" : "");
    if (suspects)
        g_string_append_printf(out, "  up to %g s more on each target for each of %u that may be flaky\n",
                               config->flaky_seconds, suspects);
}

/* What the trials and the confirming runs take on one target. */
typedef struct {
    double as_before, if_all_pass, confirming;
    double filled; /* of the last bundle */
    guint jobs;
    gboolean guessed;
} Load;

static void add_cell(Load *load, const GPtrArray *changes, const Costs *costs, const Cell *cell)
{
    const double room = costs_bundle_room(cell->target);
    const guint members = changes->len;

    EACH (const Change, change, changes) {

        const double seconds = costs_to_prove(costs, change, cell);
        if (!load->jobs || (room > 0 && load->filled + seconds > room)) {
            load->jobs++;
            load->filled = 0;
        }
        load->filled += seconds;
        load->if_all_pass += seconds;
        load->as_before += costs_as_before(costs, change, cell);
    }
    load->guessed |= members && !costs_are_recorded(costs, cell);
    load->confirming += (members ? costs_whole(costs, cell) : 0) + costs_to_confirm(costs, cell, members);
}

static const char *minutes_text(double seconds)
{
    const double minutes = seconds / 60;

    return minutes < 10 ? interned("%.2g", minutes) : interned("%.0f", ceil(minutes));
}

static void add_target(GString *out, const SweepInput *input, GHashTable *by_cell, const Costs *costs,
                       const HwTarget *target)
{
    Load load = {0};

    EACH (const Cell, cell, input->cells)
        if (cell->target == target)
            add_cell(&load, lists_get(by_cell, cell), costs, cell);
    if (!load.jobs)
        return;
    g_string_append_printf(out, "  %s: %s minutes", target->name, minutes_text(load.as_before + load.confirming));
    if (load.guessed)
        g_string_append(out, ", guessed until it has been swept");
    else
        g_string_append_printf(out, " by the times on record, and %s if all pass",
                               minutes_text(load.if_all_pass + load.confirming));
    if (hw_target_is_batch(target))
        g_string_append_printf(out, "; %u job%s, and 1 to confirm", load.jobs, plural(load.jobs));
    g_string_append_c(out, '\n');
}

void report_plan(GString *out, const SweepInput *input, const Costs *costs)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GHashTable) by_cell = changes_by_cell(input);
    guint tried = 0;
    guint held = 0;

    EACH (const Change, change, input->changes) {
        tried += change_is_tried(change);
        held += change->held != NULL;
    }
    g_string_printf(text, "%u workaround%s to try, %u held, %u that no run can prove.\n", tried, plural(tried), held,
                    input->changes->len - tried - held);
    if (tried) {
        add_builds(text, input);
        g_string_append(text, "\nPrograms:\n");
        add_programs(text, input, by_cell);
        add_runs(text, input);
        g_string_append(text, "\nDevice time, if no run is reused:\n");
        EACH (const HwTarget, target, input->config->targets)
            add_target(text, input, by_cell, costs, target);
    }

    g_autofree char *shown = text_printable(text->str);
    g_string_append(out, shown);
}
