/* The enabled tests that fail as the code stands, in words, text, HTML and JSON. */
#include "tool/base/json.h"
#include "tool/report/report.h"

enum { MOST_SHOWN = 50, LONGEST_LINE = 400 };

static guint count_of(const Report *report)
{
    return report->red ? report->red->len : 0;
}

const char *describe_red_count(const Report *report)
{
    const guint count = count_of(report);

    if (report->quarantines)
        return interned("%u failing test%s left as %s", count, count == 1 ? " is" : "s are",
                        count == 1 ? "it is" : "they are");
    return interned("%u enabled test%s as the code stands", count, count == 1 ? " fails" : "s fail");
}

const char *describe_red(const SeenTest *seen)
{
    const char *where = seen->target ? interned(" on %s", seen->target) : "";
    const char *how = "";

    if (seen->conduct == CONDUCT_COMES_AND_GOES)
        how = interned(" in %u of %u runs", seen->failures, seen->runs);
    else if (seen->conduct == CONDUCT_FAILS_AFTER_ANOTHER)
        how = seen->after ? interned(" only after %s", seen->after) : " only in the whole program";
    else if (seen->conduct == CONDUCT_FAILS_ALONE)
        how = " only by itself";
    else if (seen->conduct == CONDUCT_LACKS_BACKEND)
        how = " without its backend";

    g_autofree char *line =
        text_line(interned("%s fails%s%s: %s", seen->instance, where, how, seen->detail ? seen->detail : "no message"),
                  LONGEST_LINE);
    return intern(line);
}

static const char *place_of(const SeenTest *seen)
{
    g_autofree char *file = seen->file ? text_line(seen->file, G_MAXINT) : NULL;

    return file ? interned("%s:%u: ", file, seen->line) : "";
}

const char *describe_red_advice(const SeenTest *seen)
{
    g_autofree char *line = seen->why_left ? text_line(interned("%s; %s", seen->why_left, seen->help), G_MAXINT) : NULL;

    return intern(line);
}

void report_red_text(GString *out, const Report *report)
{
    if (!count_of(report))
        return;
    g_string_append_printf(out, "\n%s:\n", describe_red_count(report));
    EACH_IN (const SeenTest, seen, report->red) {
        if (seen_index == MOST_SHOWN) {
            g_string_append_printf(out, "and %u more; `--format json` lists them all\n", count_of(report) - MOST_SHOWN);
            break;
        }
        g_string_append_printf(out, "%s%s\n", place_of(seen), describe_red(seen));
        if (describe_red_advice(seen))
            g_string_append_printf(out, "  help: %s\n", describe_red_advice(seen));
    }
    if (!report->quarantines)
        g_string_append(out, "  help: `unskip quarantine` " QUARANTINE_ADVICE "\n");
}

void report_red_html(GString *out, const Report *report)
{
    if (!count_of(report))
        return;
    g_string_append_printf(out, "<details id=\"red\" class=\"drawn\" open><summary>%s</summary><ul>\n",
                           describe_red_count(report));
    EACH_IN (const SeenTest, seen, report->red) {
        g_autofree char *item =
            g_markup_printf_escaped("<li>%s%s <span class=\"soft\">%s</span></li>\n", place_of(seen),
                                    describe_red(seen), describe_red_advice(seen) ? describe_red_advice(seen) : "");

        g_string_append(out, item);
    }
    g_string_append(out, report->quarantines ? "</ul></details>"
                                             : "</ul><p><code>unskip quarantine</code> " QUARANTINE_ADVICE
                                               "</p></details>");
}

json_t *report_red_json(const Report *report)
{
    json_t *all = json_array();

    for (guint i = 0; i < count_of(report); i++) {
        const SeenTest *seen = &g_array_index(report->red, SeenTest, i);

        json_array_append_new(
            all, json_pack("{s:o, s:o, s:o, s:o, s:o, s:o, s:s, s:i, s:i, s:o, s:o, s:o, s:o}", "test",
                           json_text(seen->instance), "target", json_text(seen->target), "suite",
                           json_text(seen->suite), "sdk", json_text(seen->sdk), "file", json_text(seen->file), "line",
                           seen->file ? json_integer(seen->line) : json_null(), "conduct", conduct_names[seen->conduct],
                           "failures", (int)seen->failures, "runs", (int)seen->runs, "detail", json_text(seen->detail),
                           "after", json_text(seen->after), "reason", json_text(seen->why_left), "help",
                           json_text(seen->help ? seen->help : "`unskip quarantine` " QUARANTINE_ADVICE)));
    }
    return all;
}
