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

static json_t *value_of(FindingFieldType type, gconstpointer member)
{
    switch (type) {
    case FINDING_LIST:
        return json_texts(*(const GPtrArray *const *)member);
    case FINDING_FLAG:
        return json_boolean(*(const gboolean *)member);
    case FINDING_INTEGER:
        return json_integer(*(const guint *)member);
    case FINDING_NUMBER:
        return number(*(const double *)member);
    case FINDING_KIND:
        return json_text(kind_names[*(const Kind *)member]);
    case FINDING_RULE:
        return json_text((*(const Rule *const *)member)->id);
    default:
        return json_text(*(const char *const *)member);
    }
}

json_t *report_finding(const Decision *decision)
{
    const Finding *finding = decision->finding;
    json_t *item = json_object();

    for (const FindingField *field = finding_fields; field->size; field++)
        if (field->key)
            json_object_set_new(item, field->key, value_of(field->type, G_STRUCT_MEMBER_P(finding, field->offset)));
    json_object_set_new(item, "added",
                        finding->added_on ? json_pack("{s:s, s:s, s:o, s:o}", "commit", finding->added_in, "date",
                                                      finding->added_on, "author", json_text(finding->added_by),
                                                      "subject", json_text(finding->added_subject))
                                          : json_null());
    if (decision->reason) {
        json_object_set_new(item, "reason", json_text(decision->reason));
        json_object_set_new(item, "help", json_text(decision->help));
    }
    if (decision->verdict) {
        json_object_set_new(item, "verdict", json_string(verdict_names[decision->verdict]));
        json_object_set_new(item, "proposed", number(decision->proposed ? literal_value(decision->proposed) : NAN));
        json_object_set_new(item, "proposed_text", json_text(decision->proposed));
        json_object_set_new(item, "narrow_to", json_text(decision->narrow_to));
        json_object_set_new(item, "narrowed", json_boolean(decision->narrowing));
        json_object_set_new(item, "mended_in", json_text(decision->mended_in));
        json_object_set_new(item, "evidence", evidence_of(decision));
        json_object_set_new(item, "proof", proof_of(decision));
    }
    if (decision->addition) {
        json_object_set_new(item, "change", json_text(decision->addition));
        json_object_set_new(item, "cause", json_text(decision->cause));
    }
    if (decision->verdict || decision->notes->len)
        json_object_set_new(item, "notes", json_texts(decision->notes));
    return item;
}

char *report_finding_json(const Decision *decision)
{
    g_autoptr(json_t) item = report_finding(decision);
    GString *out = g_string_new(NULL);

    report_json_dump(out, item);
    return g_string_free(out, FALSE);
}

void report_json(GString *out, const Report *report)
{
    json_t *findings = json_array();
    g_autoptr(json_t) root = json_pack("{s:i, s:o}", "schema", 1, "findings", findings);

    EACH (const Decision, decision, report->decisions)
        json_array_append_new(findings, report_finding(decision));
    if (report->verified)
        json_object_set_new(root, "failing", report_red_json(report));
    if (report->trend)
        json_object_set_new(root, "trend", report_trend_json(report->trend));
    if (report->applied) {
        json_object_set_new(root, "branch", json_text(report->branch));
        json_object_set_new(root, "commit", json_text(report->commit));
        json_object_set_new(root, "diff", json_text(report->diff));
    }
    report_json_dump(out, root);
}
