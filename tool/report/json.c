/* The JSON format, schema 1. Fields may be added; none is ever removed or changed. */
#include "tool/report/report.h"
#include <math.h>

void report_json_dump(GString *out, const json_t *value)
{
    json_write(out, value);
    g_string_append_c(out, '\n');
}

static json_t *number(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

static json_t *proof_of(const Decision *decision)
{
    json_t *array = json_array();

    for (Obligation obligation = 0; obligation < OBLIGATION_COUNT; obligation++) {
        const Claim *claim = &decision->proof[obligation];

        json_array_append_new(array, json_pack("{s:s, s:s, s:o, s:o}", "name", obligation_names[obligation], "state",
                                               state_names[claim->state], "reason", json_text(claim->reason), "next",
                                               json_text(claim->next)));
    }
    return array;
}

static json_t *evidence_of(const Decision *decision)
{
    json_t *array = json_array();

    EACH_IN (const Evidence, evidence, decision->evidence) {
        json_t *item = json_object();

        json_object_set_new(item, "target", json_text(evidence->target));
        json_object_set_new(item, "suite", json_text(evidence->suite));
        json_object_set_new(item, "sdk", json_text(evidence->sdk));
        json_object_set_new(item, "result", json_string(result_names[evidence->result]));
        json_object_set_new(item, "runs", json_integer(evidence->runs));
        json_object_set_new(item, "passes", json_integer(evidence->passes));
        json_object_set_new(item, "failure_rate_below",
                            number(evidence->result == RESULT_PASSED ? failure_rate_bound(evidence->passes) : NAN));
        json_object_set_new(item, "need", number(evidence->need_measured ? evidence->need : NAN));
        json_object_set_new(item, "need_at_most", number(evidence->need));
        json_object_set_new(item, "headroom", number(evidence->headroom));
        json_object_set_new(item, "detail", json_text(evidence->detail));
        json_array_append_new(array, item);
    }
    return array;
}

/* Takes the value. */
typedef void (*Put)(gpointer item, const char *key, json_t *value);

static void put_members(const Decision *decision, Put put, gpointer item)
{
    const Finding *finding = decision->finding;

    put(item, "id", json_text(finding->id));
    put(item, "rule", json_text(finding->rule->id));
    put(item, "kind", json_text(kind_names[finding->kind]));
    put(item, "file", json_text(finding->file));
    put(item, "line", json_integer(finding->line));
    put(item, "column", json_integer(finding->column));
    put(item, "name", json_text(finding->name));
    put(item, "test", json_text(finding->test));
    put(item, "value", number(finding->number));
    put(item, "value_text", json_text(finding->value));
    put(item, "guards", json_texts(finding->guards));
    put(item, "providers", json_texts(finding->providers));
    put(item, "comment", json_text(finding->comment));
    put(item, "stated_reason", json_text(finding->stated_reason));
    put(item, "sdk_version", json_text(finding->sdk_version));
    put(item, "platforms", json_texts(finding->platforms));
    put(item, "hold", json_text(finding->hold));
    put(item, "masked_by", json_text(finding->masked_by));
    put(item, "added",
        finding->added_on ? json_pack("{s:s, s:s}", "commit", finding->added_in, "date", finding->added_on)
                          : json_null());
    if (decision->reason) {
        put(item, "reason", json_text(decision->reason));
        put(item, "help", json_text(decision->help));
    }
    if (decision->verdict) {
        put(item, "verdict", json_string(verdict_names[decision->verdict]));
        put(item, "proposed", number(decision->proposed ? literal_value(decision->proposed) : NAN));
        put(item, "proposed_text", json_text(decision->proposed));
        put(item, "narrow_to", json_text(decision->narrow_to));
        put(item, "narrowed", json_boolean(decision->narrowing));
        put(item, "mended_in", json_text(decision->mended_in));
        put(item, "evidence", evidence_of(decision));
        put(item, "proof", proof_of(decision));
    }
    if (decision->verdict || decision->notes->len)
        put(item, "notes", json_texts(decision->notes));
}

static void put_in_object(gpointer object, const char *key, json_t *value)
{
    json_object_set_new(object, key, value);
}

json_t *report_finding(const Decision *decision)
{
    json_t *item = json_object();

    put_members(decision, put_in_object, item);
    return item;
}

char *report_finding_json(const Decision *decision)
{
    g_autoptr(json_t) item = report_finding(decision);
    GString *out = g_string_new(NULL);

    report_json_dump(out, item);
    return g_string_free(out, FALSE);
}

static void put_in_writer(gpointer writer, const char *key, json_t *value)
{
    json_put(writer, key, value);
}

void report_json(GString *out, const Report *report)
{
    JsonWriter writer = {.out = out};

    json_open(&writer, NULL, '{');
    json_put(&writer, "schema", json_integer(1));
    json_open(&writer, "findings", '[');
    EACH (const Decision, decision, report->decisions) {
        json_open(&writer, NULL, '{');
        put_members(decision, put_in_writer, &writer);
        json_close(&writer, '}');
    }
    json_close(&writer, ']');
    if (report->applied) {
        json_put(&writer, "branch", json_text(report->branch));
        json_put(&writer, "commit", json_text(report->commit));
        json_put(&writer, "diff", json_text(report->diff));
    }
    json_close(&writer, '}');
    g_string_append_c(out, '\n');
}
