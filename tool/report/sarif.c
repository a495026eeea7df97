/* SARIF 2.1.0, with the fields that GitHub code scanning asks for. */
#include "tool/model/config.h"
#include "tool/report/report.h"

/* In a SARIF message, square brackets make a link, and braces a placeholder. */
static json_t *message(const char *plain)
{
    g_autoptr(GString) text = g_string_new(plain);

    g_string_replace(text, "[", "\\[", 0);
    g_string_replace(text, "]", "\\]", 0);
    g_string_replace(text, "{", "{{", 0);
    g_string_replace(text, "}", "}}", 0);
    return json_pack("{s:o}", "text", json_text(text->str));
}

static json_t *rule_json(const Rule *rule)
{
    g_autofree char *full = g_strconcat(rule->description, " Such a workaround can outlive its cause.", NULL);

    return json_pack("{s:o, s:o, s:o, s:o, s:{s:s}, s:{s:[s,s]}}", "id", json_text(rule->id), "shortDescription",
                     message(rule->description), "fullDescription", message(full), "help",
                     message("Run `unskip verify` to see whether it is still needed, and `unskip fix` to remove it. "
                             "To keep it, add the comment `unskip: keep <reason>`."),
                     "defaultConfiguration", "level", "note", "properties", "tags", "maintainability",
                     kind_names[rule->kind]);
}

static json_t *result_json(const Report *report, const Decision *decision, guint rule)
{
    const Finding *finding = decision->finding;
    g_autofree char *what = describe_finding(finding);
    g_autofree char *plain =
        g_strconcat(decision->verdict ? verdict_names[decision->verdict] : kind_names[finding->kind], ": ", what,
                    decision->reason ? ": " : "", decision->reason, decision->narrow_to && decision->help ? "; " : NULL,
                    decision->help, NULL);
    g_autofree char *uri = g_uri_escape_string(finding->file, "/", FALSE);
    g_autofree char *raw_lead = g_strndup(finding->source_line, finding->column - 1);
    g_autofree char *lead = g_utf8_make_valid(raw_lead, -1);
    const char *level = decision_cleans(decision) ? "warning" : "note";

    return json_pack("{s:o, s:i, s:s, s:o, s:[{s:{s:{s:s, s:s}, s:{s:i, s:i}}}], s:{s:s, s:s}}", "ruleId",
                     json_text(finding->rule->id), "ruleIndex", (int)rule, "level",
                     report->objections ? "error" : level, "message", message(plain), "locations", "physicalLocation",
                     "artifactLocation", "uri", uri, "uriBaseId", "%SRCROOT%", "region", "startLine",
                     (int)finding->line, "startColumn", (int)g_utf8_strlen(lead, -1) + 1, "partialFingerprints",
                     "unskip/v1", finding->id, "primaryLocationLineHash", finding->id);
}

#define RED_RULE "unskip/failing-test"

/* Code scanning wants a place for each result, so one that no program gives is the configuration's. */
static void add_red(const GArray *red, json_t *rules, json_t *results)
{
    const char *about = "An enabled test fails as the code stands.";
    const char *help = "Mend it, or run `unskip quarantine` to give it the smallest workaround.";

    EACH_IN (const SeenTest, seen, red) {
        g_autofree char *uri = g_uri_escape_string(seen->file ? seen->file : CONFIG_NAME, "/", FALSE);
        const char *id = text_digest(interned("%s %s", seen->instance, seen->target ? seen->target : ""));

        json_array_append_new(results,
                              json_pack("{s:s, s:i, s:s, s:o, s:[{s:{s:{s:s, s:s}, s:{s:i}}}], s:{s:s, s:s}}", "ruleId",
                                        RED_RULE, "ruleIndex", (int)json_array_size(rules), "level", "error", "message",
                                        message(describe_red(seen)), "locations", "physicalLocation",
                                        "artifactLocation", "uri", uri, "uriBaseId", "%SRCROOT%", "region", "startLine",
                                        seen->file ? (int)MAX(seen->line, 1) : 1, "partialFingerprints", "unskip/v1",
                                        id, "primaryLocationLineHash", id));
    }
    json_array_append_new(rules, json_pack("{s:s, s:o, s:o, s:o}", "id", RED_RULE, "shortDescription", message(about),
                                           "fullDescription", message(about), "help", message(help)));
}

void report_sarif(GString *out, const Report *report)
{
    g_autoptr(GPtrArray) seen = g_ptr_array_new();
    json_t *rules = json_array();
    json_t *results = json_array();

    EACH (const Decision, decision, report->decisions) {
        const char *id = intern(decision->finding->rule->id); /* which the rules learned from it share */
        guint index = seen->len;

        if (!g_ptr_array_find(seen, id, &index)) {
            interned_append(seen, id);
            json_array_append_new(rules, rule_json(decision->finding->rule));
        }
        json_array_append_new(results, result_json(report, decision, index));
    }

    if (report->red && report->red->len)
        add_red(report->red, rules, results);

    g_autoptr(json_t) root = json_pack("{s:s, s:s, s:[{s:{s:{s:s, s:s, s:o}}, s:s, s:o}]}", "$schema",
                                       "https://json.schemastore.org/sarif-2.1.0.json", "version", "2.1.0", "runs",
                                       "tool", "driver", "name", "unskip", "version", UNSKIP_VERSION, "rules", rules,
                                       "columnKind", "unicodeCodePoints", "results", results);
    report_json_dump(out, root);
}
