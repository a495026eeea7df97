/* What a command found, and the formats it can be written in. */
#pragma once
#include "tool/base/json.h"
#include "tool/model/decision.h"
#include "tool/model/rules.h"
#include "tool/model/seen_test.h"
#include "tool/model/trend.h"

/* Which repository, commit and day a report shows. The texts are interned. */
typedef struct {
    const char *repository, *day;
    const char *commit;                        /* NULL outside a repository */
    const char *url, *files_url, *commits_url; /* up to a path or a commit's id; NULL if the forge is unknown */
    GPtrArray *changed;                        /* the files that were scanned with other lines than the commit has */
} Provenance;

typedef struct {
    const GPtrArray *decisions;
    const GPtrArray *unfiltered;  /* those and the ones that the command's filters left out */
    const Provenance *provenance; /* for the formats that show it */
    const Trend *trend;           /* of all findings under the paths, whatever the filters; NULL if it was not read */
    const GArray *red;            /* SeenTest: enabled tests that fail, and stay as they are; may be NULL */
    gboolean verified;
    gboolean quarantines; /* the findings are those that `quarantine` has added */
    gboolean objections;  /* the findings are those that fail the hook's check */
    gboolean in_full;     /* the text report lists each finding, even where many have one cause */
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
    gboolean shows_provenance;
    gboolean shows_trend; /* even without `--history` */
} Format;

/* Ended by a NULL name. */
extern const Format report_formats[];

void report_text(GString *out, const Report *report);
void report_json(GString *out, const Report *report);
void report_sarif(GString *out, const Report *report);
void report_markdown(GString *out, const Report *report);
void report_html(GString *out, const Report *report);

/* The trend as the text and JSON formats give it. */
void report_trend_text(GString *out, const Trend *trend);
json_t *report_trend_json(const Trend *trend);

/* A finding as the JSON format gives it. */
json_t *report_finding(const Decision *decision);
char *report_finding_json(const Decision *decision);
void report_json_dump(GString *out, const json_t *value);

/* A stored finding with its runs, as text. */
void report_explanation(GString *out, const json_t *finding);

/* The message of the commit that makes one file's changes. It ends with trailers, and without a newline. */
char *report_commit_message(const char *path, const GPtrArray *decisions);
char *report_quarantine_message(const GPtrArray *decisions);
#define TRAILER_QUARANTINED "Unskip-Quarantined: "
#define TRAILER_REMOVED "Unskip-Removed: "
#define TRAILER_TIGHTENED "Unskip-Tightened: "
#define TRAILER_NARROWED "Unskip-Narrowed: "

/* red.c: the failing tests in each format. Each adds nothing if there are none. */
void report_red_text(GString *out, const Report *report);

void report_red_html(GString *out, const Report *report);
json_t *report_red_json(const Report *report);
/* Each is one line, interned. The last is NULL unless `quarantine` has left the test. */
const char *describe_red_count(const Report *report);
const char *describe_red(const SeenTest *seen);
const char *describe_red_advice(const SeenTest *seen);
#define QUARANTINE_ADVICE "gives each the smallest workaround, if they cannot be mended now."

/* Wording that several formats share. */
char *describe_finding(const Finding *finding);
char *describe_change(const Decision *decision);
char *describe_evidence(const Decision *decision, const Evidence *evidence);
/* "Remove 3 workarounds and tighten 1 tolerance". */
char *describe_cleanup(const GPtrArray *decisions);
/* What the passes of the cleaned findings prove, or NULL if there are none. */
char *describe_confidence(const GPtrArray *decisions);
/* A list of the added workarounds' Decisions for each cause, in the order of their first. */
GPtrArray *decisions_by_cause(const GPtrArray *decisions);
/* What a person can do about the finding. Interned; `this` is code. */
const char *describe_next_step(const Decision *decision);
/* The file's page on the forge; NULL if there is none, or it has other lines than those that were scanned. */
char *describe_file_url(const Provenance *provenance, const char *file);
gboolean decision_has_thin_headroom(const Decision *decision);
