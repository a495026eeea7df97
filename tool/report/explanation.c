/* The text of `unskip explain`, from a finding as the ledger stores it, with its `runs`. */
#include "tool/report/report.h"
#include <math.h>

enum { LOG_LINES = 15 };

static const char *text_of(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));

    return text ? text : "";
}

static double number_of(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);

    return json_is_number(value) ? json_number_value(value) : NAN;
}

static void add_log(GString *out, const char *log)
{
    g_autofree char *trimmed = g_strchomp(g_strdup(log));
    g_auto(GStrv) lines = g_strsplit(trimmed, "\n", -1);
    const guint count = g_strv_length(lines);

    for (guint i = count > LOG_LINES ? count - LOG_LINES : 0; i < count; i++)
        g_string_append_printf(out, "    | %s\n", lines[i]);
}

static const char *company_of(const json_t *run)
{
    if (g_str_equal(text_of(run, "setting"), "cleanup"))
        return " in the confirming build";
    if (g_str_equal(text_of(run, "purpose"), "together"))
        return " with the whole program";
    return g_str_equal(text_of(run, "purpose"), "alone") ? " by itself" : "";
}

static void add_proof(GString *out, const json_t *proof)
{
    for (gsize i = 0; i < json_array_size(proof); i++) {
        const json_t *claim = json_array_get(proof, i);
        const char *state = text_of(claim, "state");

        g_string_append_printf(out, "%s  [%c] %-9s  %-6s  %s\n", i ? "" : "\n",
                               g_str_equal(state, "met")    ? 'x'
                               : g_str_equal(state, "open") ? ' '
                                                            : '!',
                               text_of(claim, "name"), state, text_of(claim, "reason"));
        if (*text_of(claim, "next"))
            g_string_append_printf(out, "%25snext: %s\n", "", text_of(claim, "next"));
    }
}

static void add_runs(GString *out, const json_t *runs, const json_t *evidence)
{
    const char *target = text_of(evidence, "target");
    const gboolean passed = g_str_equal(text_of(evidence, "result"), "passed");
    const json_t *decisive_run = NULL;

    for (gsize i = 0; i < json_array_size(runs); i++) {
        const json_t *run = json_array_get(runs, i);
        const char *setting = text_of(run, "setting");

        if (!g_str_equal(text_of(run, "target"), target))
            continue;
        g_string_append_printf(out, "  %s  %3.0f x %-13s %s", text_of(run, "date"), number_of(run, "count"),
                               text_of(run, "outcome"), text_of(run, "test"));
        if (g_ascii_isdigit(*setting) || *setting == '-')
            g_string_append_printf(out, " at %.4g", g_ascii_strtod(setting, NULL));
        g_string_append_printf(out, "%s\n", company_of(run));
        /* The latest sweep's last run that agrees with the result tells most. A search fails on purpose. */
        if (!decisive_run || number_of(run, "sweep") > number_of(decisive_run, "sweep") ||
            g_str_equal(text_of(run, "outcome"), "passed") == passed ||
            g_str_equal(text_of(decisive_run, "outcome"), "passed") != passed)
            decisive_run = run;
    }
    if (!*text_of(decisive_run, "command"))
        return;
    g_string_append_printf(out, "  log of a run that %s:\n",
                           g_str_equal(text_of(decisive_run, "outcome"), "unclear") ? "showed nothing"
                                                                                    : text_of(decisive_run, "outcome"));
    add_log(out, text_of(decisive_run, "log"));
    g_string_append_printf(out, "  to reproduce it%s:\n    %s\n",
                           g_str_equal(text_of(decisive_run, "setting"), "cleanup")
                               ? ""
                               : ", with the probe build that `unskip verify` leaves",
                           text_of(decisive_run, "command"));
}

void report_explanation(GString *out, const json_t *finding)
{
    const json_t *all = json_object_get(finding, "evidence");
    const json_t *notes = json_object_get(finding, "notes");
    g_autoptr(GString) text = g_string_new(NULL);

    g_string_printf(text, "%s:%.0f:%.0f: %s: %s [%s]\n  %s\n", text_of(finding, "file"), number_of(finding, "line"),
                    number_of(finding, "column"), text_of(finding, "verdict"), text_of(finding, "name"),
                    text_of(finding, "id"), text_of(finding, "reason"));
    for (gsize i = 0; i < json_array_size(notes); i++)
        g_string_append_printf(text, "  note: %s\n", json_string_value(json_array_get(notes, i)));
    if (*text_of(finding, "narrow_to") && *text_of(finding, "help"))
        g_string_append_printf(text, "  help: %s\n", text_of(finding, "help"));
    add_proof(text, json_object_get(finding, "proof"));
    for (gsize i = 0; i < json_array_size(all); i++) {
        const json_t *evidence = json_array_get(all, i);

        g_string_append_printf(text, "\n%s%s%s: %s, %.0f of %.0f runs passed\n", text_of(evidence, "target"),
                               *text_of(evidence, "sdk") ? ", " : "", text_of(evidence, "sdk"),
                               text_of(evidence, "result"), number_of(evidence, "passes"), number_of(evidence, "runs"));
        if (!isnan(number_of(evidence, "failure_rate_below")))
            g_string_append_printf(text, "  that bounds the failure rate below %s at 95%% confidence\n",
                                   failure_rate_text((guint)number_of(evidence, "passes")));
        if (!isnan(number_of(evidence, "need")))
            g_string_append_printf(text, "  needs %.3g, headroom %.1f%%\n", number_of(evidence, "need"),
                                   100 * number_of(evidence, "headroom"));
        else if (!isnan(number_of(evidence, "need_at_most")))
            g_string_append_printf(text, "  passes at %.3g, the least that was tried; headroom at least %.1f%%\n",
                                   number_of(evidence, "need_at_most"),
                                   floor(1000 * number_of(evidence, "headroom")) / 10);
        add_runs(text, json_object_get(finding, "runs"), evidence);
    }

    g_autofree char *shown = text_printable(text->str);
    g_string_append(out, shown);
}
