/* A finding: one workaround, what is known about it, and after verification its verdict. */
#pragma once
#include "tool/base/text.h"
#include <glib.h>

typedef enum { KIND_DISABLED_TEST, KIND_TOLERANCE, KIND_BROKEN_TEST, KIND_SKIP, KIND_COUNT } Kind;

typedef enum {
    VERDICT_NONE,
    VERDICT_STALE,
    VERDICT_LOOSE,
    VERDICT_NEEDED,
    VERDICT_FLAKY,
    VERDICT_UNPROVEN,
    VERDICT_HELD,
    VERDICT_COUNT,
} Verdict;

/* What one target showed without the workaround. */
typedef enum { RESULT_PASSED, RESULT_FAILED, RESULT_FLAKY, RESULT_INCONCLUSIVE, RESULT_NOT_APPLICABLE } Result;

typedef struct {
    char *target, *suite;
    char *sdk; /* what the target's `identify` command printed, or NULL */
    Result result;
    guint runs, passes;
    double need; /* the least tolerance seen to pass; NAN if not measured */
    char *detail;
} Evidence;

typedef struct Rule Rule;
typedef struct Site Site;

typedef struct {
    char *id;
    char *fingerprint; /* like the id, but the same in any file */
    char *content;     /* hash of the code around it, which survives a renamed test */
    const Rule *rule;
    Kind kind;
    char *file;
    guint line, column;
    char *source_line;
    char *name;
    char *test;  /* the enclosing test, or NULL */
    char *value; /* a tolerance as written, or NULL */
    double number;
    GPtrArray *guards, *providers, *platforms; /* strings; a platform is tags joined by spaces */
    char *comment;
    char *stated_reason; /* the reason string in the code, or NULL */
    gboolean kept;       /* its hold is an `unskip: keep` */
    gboolean excused;    /* the comment or reason string says why it is there */
    char *sdk_version;
    gboolean says_flaky;
    char *hold;      /* why it is not to be examined, or NULL */
    char *obstacle;  /* why it can be neither proven nor rewritten, or NULL */
    char *masked_by; /* "file:line" of another entry that hides the same test, or NULL */

    Site *site; /* where it stands among the tokens: tool/kinds/site.h */
    GDestroyNotify site_free;

    Verdict verdict;
    char *reason, *help;
    char *proposed;      /* the tightened value as it will be written */
    GPtrArray *evidence; /* Evidence */
    GPtrArray *notes;    /* strings for the reviewer */
} Finding;

Finding *finding_new(void);
void finding_free(Finding *finding);
GPtrArray *findings_new(void);

/* Sorts by file, line and column. */
void findings_sort(GPtrArray *findings);

/* Splits sorted findings into one borrowed array for each file. */
GPtrArray *findings_by_file(const GPtrArray *findings);

/* The findings with this verdict. */
guint findings_count(const GPtrArray *findings, Verdict verdict);

/* Sets the verdict and its reason, replacing any earlier one. */
void finding_judge(Finding *finding, Verdict verdict, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Whether `fix` removes or tightens it. */
gboolean finding_is_cleaned(const Finding *finding);

/* A test's name once its finding is removed. */
char *finding_enabled_name(const Finding *finding, const char *test);

Evidence *finding_add_evidence(Finding *finding, const char *target, const char *suite, const char *sdk);

/* The tolerance in force once the verdict is acted on. */
double finding_final_value(const Finding *finding);

/* The share of the final tolerance that a target leaves unused; NAN if not measured. */
double finding_headroom(const Finding *finding, const Evidence *evidence);
gboolean headroom_is_thin(double headroom);

/* The failure rate that this many passes in a row rule out at 95% confidence. */
double failure_rate_bound(guint passes);

/* The value of a C++ number literal such as 4e-4f; NAN if it is none. */
double literal_value(const char *literal);

extern const char *const kind_names[];    /* by Kind, ended by NULL */
extern const char *const verdict_names[]; /* by Verdict, ended by NULL */
extern const char *const result_names[];  /* by Result */
