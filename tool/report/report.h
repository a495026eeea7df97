/* What a command found, and the formats it can be written in. */
#pragma once
#include "tool/model/rules.h"
#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

typedef struct {
    const GPtrArray *findings;
    gboolean verified;
    gboolean objections; /* the findings are those that fail the hook's check */
    gboolean colour;
    gboolean applied;   /* the cleanup was made, not only found possible */
    const char *diff;   /* of the cleanup, or NULL */
    const char *branch; /* where the cleanup was committed, or NULL */
    const char *commit;
    gsize limit; /* the most bytes that Markdown may take, or 0 */
} Report;

typedef struct {
    const char *name;
    void (*write)(GString *out, const Report *report);
} Format;

/* Ended by a NULL name. */
extern const Format report_formats[];

void report_text(GString *out, const Report *report);
void report_json(GString *out, const Report *report);
void report_sarif(GString *out, const Report *report);
void report_markdown(GString *out, const Report *report);
void report_html(GString *out, const Report *report);

/* A finding as the JSON format gives it. */
char *report_finding_json(const Finding *finding);
/* Text in any encoding as a JSON string; null for NULL. */
json_t *report_json_text(const char *bytes);
void report_json_dump(GString *out, const json_t *value);

/* A stored finding with its runs, as text. */
void report_explanation(GString *out, const json_t *finding);

/* The message of the commit that makes one file's changes. It ends with trailers, and without a newline. */
char *report_commit_message(const char *path, const GPtrArray *findings);
#define TRAILER_REMOVED "Unskip-Removed: "
#define TRAILER_TIGHTENED "Unskip-Tightened: "

/* Wording that several formats share. */
char *describe_finding(const Finding *finding);
char *describe_change(const Finding *finding);
char *describe_evidence(const Finding *finding, const Evidence *evidence);
/* "Remove 3 workarounds and tighten 1 tolerance". */
char *describe_cleanup(const GPtrArray *findings);
/* What the passes of the cleaned findings prove, or NULL if there are none. */
char *describe_confidence(const GPtrArray *findings);
gboolean finding_has_thin_headroom(const Finding *finding);
