/* One self-contained page: the template page.html, filled with its style, its script and the report as data.
 * script/types.d.ts describes the data, and the modules beside it draw it.
 * Where scripts are turned off, the page shows the text report. */
#include "tool/base/embedded.h"
#include "tool/frameworks/gtest.h"
#include "tool/kinds/kind.h"
#include "tool/report/pieces.h"
#include "tool/report/report.h"
#include "tool/sites/site.h"
#include <string.h>

enum { EXCERPT_BEFORE = 5, EXCERPT_AFTER = 4, LONGEST_EXCERPT_LINE = 300, SHA256_BYTES = 32 };

typedef struct {
    const char *name, *text;
} Slot;

/* Adds the lines around a finding to those of its file, which neighbours share. */
static void add_excerpt(json_t *lines, const Source *source, const Finding *finding)
{
    for (guint line = MAX(finding->line, EXCERPT_BEFORE + 1) - EXCERPT_BEFORE;
         line <= MIN(finding->line + EXCERPT_AFTER, source->lines->len); line++) {
        const guint start = g_array_index(source->lines, guint, line - 1);
        g_autofree char *number = g_strdup_printf("%u", line);

        if (start == source->length || json_object_get(lines, number))
            continue;

        g_autofree char *bytes =
            span_text(source, (Span){start, MIN(source_line_end(source, start), start + LONGEST_EXCERPT_LINE)});
        g_autofree char *text = text_printable(bytes);
        json_object_set_new(lines, number, json_text(text));
    }
}

/* Most proofs are alike, so each is stored once in `proofs`, and a finding has its index. */
static void share_proof(json_t *item, json_t *proofs, json_t *indexes)
{
    json_t *proof = json_object_get(item, "proof");
    g_autofree char *key = proof ? json_dumps(proof, JSON_COMPACT) : NULL;

    if (!key)
        return;
    if (!json_object_get(indexes, key)) {
        json_object_set_new(indexes, key, json_integer((json_int_t)json_array_size(proofs)));
        json_array_append(proofs, proof);
    }
    json_object_set(item, "proof", json_object_get(indexes, key));
}

/* The finding as the JSON format has it, less what is absent, and with the wording that the formats share. */
static json_t *finding_data(const Decision *decision)
{
    json_t *item = report_finding(decision);
    g_autofree char *change = decision_cleans(decision) ? describe_change(decision) : NULL;
    g_autofree char *unprefixed = kind_enabled_name(decision->finding);
    g_autofree char *enabled = gtest_enabled_name(unprefixed);
    const char *key = NULL;
    json_t *value = NULL;
    void *next = NULL;

    json_object_set_new(item, "change", json_text(change));
    json_object_set_new(item, "narrowing", json_text(decision->narrowing));
    json_object_set_new(item, "enabled_name",
                        json_text(g_str_equal(enabled, decision->finding->name) ? NULL : enabled));
    json_object_set_new(item, "help", json_text(describe_next_step(decision)));
    json_object_set_new(item, "obstacle", json_text(decision->finding->obstacle));
    EACH_IN (const Evidence, evidence, decision->evidence) {
        json_t *result = json_array_get(json_object_get(item, "evidence"), evidence_index);
        g_autofree char *summary = describe_evidence(decision, evidence);

        json_object_set_new(result, "summary", json_text(summary));
        json_object_set_new(result, "thin", json_boolean(headroom_is_thin(evidence->headroom)));
    }
    json_object_foreach_safe(item, next, key, value)
    {
        if (json_is_null(value) || json_is_false(value) || (json_is_array(value) && !json_array_size(value)))
            json_object_del(item, key);
    }
    return item;
}

static void add_findings(json_t *data, const Report *report)
{
    g_autoptr(json_t) indexes = json_object();
    json_t *findings = json_array();
    json_t *proofs = json_array();
    json_t *files = json_array();
    g_autoptr(Source) source = NULL; /* the file's own lines: a patch's findings stand in a view of it */
    json_t *lines = NULL;

    EACH (const Decision, decision, report->decisions) {
        json_t *item = finding_data(decision);

        if (!source || !g_str_equal(decision->finding->file, source->path)) {
            g_autofree char *url = describe_file_url(report->provenance, decision->finding->file);

            g_clear_pointer(&source, source_unref);
            source = source_new(decision->finding->file, decision->finding->site->source->bytes);
            lines = json_object();
            json_array_append_new(files, json_pack("{s:o, s:o}", "url", json_text(url), "lines", lines));
        }
        add_excerpt(lines, source, decision->finding);
        json_object_set_new(item, "source", json_integer((json_int_t)json_array_size(files) - 1));
        share_proof(item, proofs, indexes);
        json_array_append_new(findings, item);
    }
    json_object_set_new(data, "findings", findings);
    json_object_set_new(data, "proofs", proofs);
    json_object_set_new(data, "sources", files);
}

/* Lifetimes that the page cannot tell apart are one item, with a count. */
static json_t *trend_data(const Trend *trend)
{
    g_autoptr(json_t) known = json_object();
    json_t *data = report_trend_json(trend);
    json_t *lifetimes = json_array();

    EACH_IN (const Lifetime, lifetime, trend->lifetimes) {
        const Finding *finding = lifetime->finding;
        g_autoptr(json_t) item =
            json_pack("{s:s, s:o, s:o, s:o, s:s?, s:s?}", "kind", kind_names[finding->kind], "file",
                      json_text(finding->file), "providers", json_texts(finding->providers), "owners",
                      json_texts(finding->owners), "from", lifetime->from, "until", lifetime->until);
        g_autofree char *key = json_dumps(item, JSON_COMPACT);

        if (!json_object_get(known, key)) {
            json_object_set(known, key, item);
            json_array_append(lifetimes, item);
        }

        json_t *group = json_object_get(known, key);
        json_object_set_new(group, "count", json_integer(json_integer_value(json_object_get(group, "count")) + 1));
    }
    json_object_set_new(data, "lifetimes", lifetimes);
    json_object_set_new(data, "end", json_text(trend->end));
    return data;
}

static json_t *provenance_data(const Provenance *provenance)
{
    return json_pack("{s:o, s:o, s:o, s:o, s:o, s:i}", "repository", json_text(provenance->repository), "url",
                     json_text(provenance->url), "commit", json_text(provenance->commit), "commits_url",
                     json_text(provenance->commits_url), "day", json_text(provenance->day), "changed_files",
                     (int)provenance->changed->len);
}

/* JSON in which no `<` is left, so that no text can end the element that holds it. */
static char *page_data(const Report *report)
{
    g_autofree char *confidence = describe_confidence(report->decisions);
    g_autofree char *patch = report->diff ? g_base64_encode((const guchar *)report->diff, strlen(report->diff)) : NULL;
    g_autoptr(json_t) data =
        json_pack("{s:o, s:b, s:o, s:o, s:o, s:o, s:I}", "provenance", provenance_data(report->provenance), "verified",
                  report->verified, "confidence", json_text(confidence), "branch", json_text(report->branch), "patch",
                  json_text(patch), "diff", pieces_of_diff(report->diff, report->unfiltered), "left_out",
                  (json_int_t)(report->unfiltered->len - report->decisions->len));

    add_findings(data, report);
    if (report->trend && report->trend->periods->len)
        json_object_set_new(data, "trend", trend_data(report->trend));

    g_autofree char *text = json_dumps(data, JSON_COMPACT | JSON_REAL_PRECISION(6));
    g_auto(GStrv) parts = g_strsplit(text, "<", -1);
    return g_strjoinv("\\u003c", parts);
}

/* A page that is one file cannot import, so the modules are joined in one scope, each after those that it needs. */
static char *joined_script(void)
{
    static const char *const modules[] = {"elements", "model",   "charts", "trend",
                                          "filters",  "finding", "views",  "main"};
    g_autoptr(GString) text = g_string_new("\"use strict\";\n");

    for (gsize i = 0; i < G_N_ELEMENTS(modules); i++)
        g_string_append(text, embedded_text(interned("tool/report/script/%s.js", modules[i])));
    return pattern_replace(PATTERN("(?m)^import [^;]*;\\n|^export "), text->str, "");
}

/* For the page's content security policy, which lets no other script run. */
static char *script_hash(const char *script)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    guint8 digest[SHA256_BYTES];
    gsize length = sizeof digest;

    g_checksum_update(checksum, (const guchar *)script, -1);
    g_checksum_get_digest(checksum, digest, &length);
    return g_base64_encode(digest, length);
}

static char *as_markup(const char *text)
{
    g_autofree char *printable = text_printable(text);

    return g_markup_escape_text(printable, -1);
}

static char *plain_report(const Report *report)
{
    g_autoptr(GString) text = g_string_new(NULL);
    Report plain = *report;

    plain.colour = FALSE;
    report_text(text, &plain);
    if (report->diff)
        g_string_append_printf(text, "\n%s", report->diff);
    return as_markup(text->str);
}

/* Replaces each {{name}} in one pass, so that what is filled in is never read as the template. */
static void fill(GString *out, const char *template, const Slot *slots)
{
    for (const char *mark = NULL; (mark = strstr(template, "{{")); template = strstr(mark, "}}") + strlen("}}")) {
        g_string_append_len(out, template, mark - template);
        for (const Slot *slot = slots; slot->name; slot++)
            if (g_str_has_prefix(mark, slot->name))
                g_string_append(out, slot->text);
    }
    g_string_append(out, template);
}

void report_html(GString *out, const Report *report)
{
    const Provenance *provenance = report->provenance;
    g_autofree char *script = joined_script();
    g_autofree char *hash = script_hash(script);
    g_autofree char *data = page_data(report);
    g_autofree char *plain = plain_report(report);
    g_autoptr(GString) red = g_string_new(NULL);
    g_autofree char *title = as_markup(interned("%u test workaround%s in %s", report->decisions->len,
                                                plural(report->decisions->len), provenance->repository));

    report_red_html(red, report);
    fill(out, embedded_text("tool/report/page.html"),
         (const Slot[]){{"{{title}}", title},
                        {"{{commit}}", provenance->commit ? provenance->commit : ""},
                        {"{{day}}", provenance->day},
                        {"{{style}}", embedded_text("tool/report/page.css")},
                        {"{{script}}", script},
                        {"{{script-hash}}", hash},
                        {"{{data}}", data},
                        {"{{plain}}", plain},
                        {"{{red}}", red->str},
                        {0}});
}
