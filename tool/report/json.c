/* The JSON format, schema 1. Fields may be added; none is ever removed or changed. */
#include "tool/report/report.h"
#include <math.h>

json_t *report_json_text(const char *bytes)
{
    g_autofree char *text = bytes ? g_utf8_make_valid(bytes, -1) : NULL;

    return text ? json_string(text) : json_null();
}

static int append(const char *bytes, size_t length, void *out)
{
    g_string_append_len(out, bytes, (gssize)length);
    return 0;
}

void report_json_dump(GString *out, const json_t *value)
{
    json_dump_callback(value, append, out, JSON_INDENT(2) | JSON_REAL_PRECISION(9));
    g_string_append_c(out, '\n');
}

static json_t *number(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

static json_t *texts(const GPtrArray *strings)
{
    json_t *array = json_array();

    EACH (const char, text, strings)
        json_array_append_new(array, report_json_text(text));
    return array;
}

static json_t *evidence_of(const Finding *finding)
{
    json_t *array = json_array();

    EACH (const Evidence, evidence, finding->evidence) {
        json_t *item = json_object();

        json_object_set_new(item, "target", report_json_text(evidence->target));
        json_object_set_new(item, "suite", report_json_text(evidence->suite));
        json_object_set_new(item, "sdk", report_json_text(evidence->sdk));
        json_object_set_new(item, "result", json_string(result_names[evidence->result]));
        json_object_set_new(item, "runs", json_integer(evidence->runs));
        json_object_set_new(item, "passes", json_integer(evidence->passes));
        json_object_set_new(item, "failure_rate_below",
                            number(evidence->result == RESULT_PASSED ? failure_rate_bound(evidence->passes) : NAN));
        json_object_set_new(item, "need", number(evidence->need));
        json_object_set_new(item, "headroom", number(finding_headroom(finding, evidence)));
        json_object_set_new(item, "detail", report_json_text(evidence->detail));
        json_array_append_new(array, item);
    }
    return array;
}

static json_t *finding_json(const Finding *finding)
{
    json_t *item = json_object();

    json_object_set_new(item, "id", report_json_text(finding->id));
    json_object_set_new(item, "rule", report_json_text(finding->rule->id));
    json_object_set_new(item, "kind", report_json_text(kind_names[finding->kind]));
    json_object_set_new(item, "file", report_json_text(finding->file));
    json_object_set_new(item, "line", json_integer(finding->line));
    json_object_set_new(item, "column", json_integer(finding->column));
    json_object_set_new(item, "name", report_json_text(finding->name));
    json_object_set_new(item, "test", report_json_text(finding->test));
    json_object_set_new(item, "value", number(finding->number));
    json_object_set_new(item, "value_text", report_json_text(finding->value));
    json_object_set_new(item, "guards", texts(finding->guards));
    json_object_set_new(item, "providers", texts(finding->providers));
    json_object_set_new(item, "comment", report_json_text(finding->comment));
    json_object_set_new(item, "stated_reason", report_json_text(finding->stated_reason));
    json_object_set_new(item, "sdk_version", report_json_text(finding->sdk_version));
    json_object_set_new(item, "platforms", texts(finding->platforms));
    json_object_set_new(item, "hold", report_json_text(finding->hold));
    json_object_set_new(item, "masked_by", report_json_text(finding->masked_by));
    if (finding->reason) {
        json_object_set_new(item, "reason", report_json_text(finding->reason));
        json_object_set_new(item, "help", report_json_text(finding->help));
    }
    if (finding->verdict) {
        json_object_set_new(item, "verdict", json_string(verdict_names[finding->verdict]));
        json_object_set_new(item, "proposed", number(finding->proposed ? literal_value(finding->proposed) : NAN));
        json_object_set_new(item, "proposed_text", report_json_text(finding->proposed));
        json_object_set_new(item, "evidence", evidence_of(finding));
    }
    if (finding->verdict || finding->notes->len)
        json_object_set_new(item, "notes", texts(finding->notes));
    return item;
}

char *report_finding_json(const Finding *finding)
{
    g_autoptr(json_t) item = finding_json(finding);
    GString *out = g_string_new(NULL);

    report_json_dump(out, item);
    return g_string_free(out, FALSE);
}

void report_json(GString *out, const Report *report)
{
    json_t *findings = json_array();
    g_autoptr(json_t) root = json_pack("{s:i, s:o}", "schema", 1, "findings", findings);

    EACH (const Finding, finding, report->findings)
        json_array_append_new(findings, finding_json(finding));
    if (report->applied) {
        json_object_set_new(root, "branch", report_json_text(report->branch));
        json_object_set_new(root, "commit", report_json_text(report->commit));
        json_object_set_new(root, "diff", report_json_text(report->diff));
    }
    report_json_dump(out, root);
}
