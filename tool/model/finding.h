/* A finding: one workaround, and what its source and history say of it. It does not change once the scan has ended,
 * which is after vendored_hold and age_date have had their say. */
#pragma once
#include "tool/base/text.h"
#include <glib.h>

typedef enum { KIND_DISABLED_TEST, KIND_TOLERANCE, KIND_BROKEN_TEST, KIND_SKIP, KIND_COUNT } Kind;

/* Before a tag in a platform: any target that lacks the tag will do. */
#define PLATFORM_NOT "non-"

typedef struct Rule Rule;
typedef struct Site Site;

typedef struct {
    const char *id;    /* interned */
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
    GPtrArray *earlier_values; /* of a bound without a default: the tighter ones that history shows, as written */
    char *handed_default;      /* of such a bound: that of the check which its helper hands it to, or NULL */
    GPtrArray *guards, *providers, *platforms; /* strings; a platform is tags joined by spaces */
    char *comment;
    char *stated_reason; /* the reason string in the code, or NULL */
    gboolean kept;       /* its hold is an `unskip: keep` */
    gboolean excused;    /* the comment or reason string says why it is there */
    char *sdk_version;
    const char *added_in, *added_on; /* the commit and its day, if history was read and tells; interned */
    gboolean says_flaky;
    char *hold;        /* why it is not to be examined, or NULL */
    char *vendored_in; /* the directory or file of another project that it is held for, or NULL */
    char *obstacle;    /* why it can be neither proven nor rewritten, or NULL */
    char *masked_by;   /* "file:line" of another entry that hides the same test, or NULL */

    /* What the build leaves out, if it is that kind of finding: one of these is set. */
    char *launch;      /* a test as the build system names it */
    char *filter;      /* a pattern of test names, with `*` and `?` */
    char *source_file; /* the end of a source's path */

    Site *site; /* where it stands among the tokens: tool/sites/site.h. NULL if it comes from the cache. */
    GDestroyNotify site_free;
} Finding;

/* The offsets of the texts and of the lists that a finding owns, ended by 0. tool/scan/stored.c caches these, and names
 * each other member that the scan sets. */
extern const gsize finding_texts[], finding_lists[];

Finding *finding_new(void);
void finding_free(Finding *finding);
GPtrArray *findings_new(void);

/* Sorts by file, line and column. */
void findings_sort(GPtrArray *findings);

/* Splits sorted findings into one borrowed array for each file. */
GPtrArray *findings_by_file(const GPtrArray *findings);

/* Whether it is a tolerance that overrides no default. */
gboolean finding_is_bound(const Finding *finding);

/* The value of a C++ number literal such as 4e-4f; NAN if it is none. */
double literal_value(const char *literal);

/* `value` in the notation and with the suffix of `literal`. */
char *literal_format(const char *literal, double value, gboolean integer);

extern const char *const kind_names[]; /* by Kind, ended by NULL */
