/* A finding: one workaround, and what its source and history say of it. It does not change once the scan has ended,
 * which is after vendored_hold, age_date and owners_assign have had their say. */
#pragma once
#include "tool/base/text.h"
#include <glib.h>

typedef enum { KIND_DISABLED_TEST, KIND_TOLERANCE, KIND_BROKEN_TEST, KIND_SKIP, KIND_COUNT } Kind;

/* Before a tag in a platform: any target that lacks the tag will do. */
#define PLATFORM_NOT "non-"

typedef struct Rule Rule;
typedef struct Site Site;

/* A finding's fields, as X(type, member, key in the JSON report or NULL), in the order of that report. A row is all
 * that a field needs to be declared, freed, cached and reported. A text that does not apply is NULL. */
#define FINDING_FIELDS(X)                                                                                              \
    X(INTERNED, id, "id")                                                                                              \
    X(TEXT, fingerprint, NULL) /* like the id, but the same in any file */                                             \
    X(TEXT, content, NULL)     /* hash of the code around it, which survives a renamed test */                         \
    X(RULE, rule, "rule")                                                                                              \
    X(KIND, kind, "kind")                                                                                              \
    X(TEXT, file, "file")                                                                                              \
    X(INTEGER, line, "line")                                                                                           \
    X(INTEGER, column, "column")                                                                                       \
    X(TEXT, source_line, NULL)                                                                                         \
    X(TEXT, name, "name")                                                                                              \
    X(TEXT, test, "test") /* the enclosing test */                                                                     \
    X(NUMBER, number, "value")                                                                                         \
    X(TEXT, value, "value_text")  /* a tolerance as written */                                                         \
    X(LIST, earlier_values, NULL) /* of a bound without a default: the tighter ones that history shows */              \
    X(TEXT, handed_default, NULL) /* of such a bound: that of the check which its helper hands it to */                \
    X(LIST, guards, "guards")                                                                                          \
    X(LIST, providers, "providers")                                                                                    \
    X(TEXT, comment, "comment")                                                                                        \
    X(TEXT, stated_reason, "stated_reason") /* the reason string in the code */                                        \
    X(FLAG, excused, NULL)                  /* the comment or reason string says why it is there */                    \
    X(FLAG, says_flaky, NULL)                                                                                          \
    X(TEXT, sdk_version, "sdk_version")                                                                                \
    X(LIST, platforms, "platforms")  /* a platform is tags joined by spaces */                                         \
    X(TEXT, hold, "hold")            /* why it is not to be examined */                                                \
    X(FLAG, is_design, NULL)         /* a bound that is no finding unless history shows a raise */                     \
    X(FLAG, kept, NULL)              /* its hold is an `unskip: keep` */                                               \
    X(TEXT, vendored_in, NULL)       /* the directory or file of another project that it is held for */                \
    X(TEXT, obstacle, NULL)          /* why it can be neither proven nor rewritten */                                  \
    X(TEXT, masked_by, "masked_by")  /* "file:line" of another entry that hides the same test */                       \
    X(INTERNED, added_in, NULL)      /* the commit, if history was read and tells */                                   \
    X(INTERNED, added_on, NULL)      /* that commit's day */                                                           \
    X(INTERNED, added_by, NULL)      /* its author's name */                                                           \
    X(INTERNED, added_subject, NULL) /* and the first line of its message */                                           \
    X(LIST, owners, "owners")        /* of its file, from CODEOWNERS */                                                \
    X(LIST, tickets, "tickets")      /* that its comment and that commit name */                                       \
    X(FLAG, noted, "quarantined")    /* it stands under a note of `quarantine`, which tells all about it */            \
    X(TEXT, raised_from, NULL)       /* what such a tolerance was before, */                                           \
    X(INTEGER, written_out, NULL)    /* and how many arguments, itself included, were left to their defaults then */   \
    X(TEXT, left_out_by, NULL)       /* the #if that keeps a test from some platforms only, with its line */           \
    X(TEXT, runs_with, NULL)         /* a variable or wrapper that its script runs the tests with */                   \
    X(TEXT, launch, NULL)            /* what the build leaves out: a test as the build system names it, */             \
    X(TEXT, filter, NULL)            /* or a pattern of test names, with `*` and `?`, */                               \
    X(TEXT, source_file, NULL)       /* or the end of a source's path */

typedef enum {
    FINDING_TEXT,
    FINDING_INTERNED,
    FINDING_LIST,
    FINDING_FLAG,
    FINDING_INTEGER,
    FINDING_NUMBER,
    FINDING_KIND,
    FINDING_RULE,
} FindingFieldType;

#define FINDING_TYPE_TEXT char *
#define FINDING_TYPE_INTERNED const char *
#define FINDING_TYPE_LIST GPtrArray * /* of texts; never NULL */
#define FINDING_TYPE_FLAG gboolean
#define FINDING_TYPE_INTEGER guint
#define FINDING_TYPE_NUMBER double /* NAN if there is none */
#define FINDING_TYPE_KIND Kind
#define FINDING_TYPE_RULE const Rule *
#define FINDING_MEMBER(type, name, key) FINDING_TYPE_##type name;

typedef struct {
    FINDING_FIELDS(FINDING_MEMBER)
    Site *site; /* where it stands among the tokens: tool/sites/site.h. NULL if it comes from the cache. */
    GDestroyNotify site_free;
} Finding;

typedef struct {
    FindingFieldType type;
    gsize offset, size;
    const char *key;
} FindingField;

/* Ended by one of size 0. */
extern const FindingField finding_fields[];

Finding *finding_new(void);
void finding_free(Finding *finding);
GPtrArray *findings_new(void);

/* Sorts by file, line and column. */
void findings_sort(GPtrArray *findings);

/* Splits sorted findings into one borrowed array for each file. */
GPtrArray *findings_by_file(const GPtrArray *findings);

/* Whether it is a tolerance that overrides no default. */
gboolean finding_is_bound(const Finding *finding);

/* Whether its `launch` is this test of the build system's. A variable in it stands for any text. */
gboolean finding_names_launch(const Finding *finding, const char *name);

/* The value of a C++ number literal such as 4e-4f; NAN if it is none. */
double literal_value(const char *literal);

/* `value` in the notation and with the suffix of `literal`. */
char *literal_format(const char *literal, double value, gboolean integer);

extern const char *const kind_names[]; /* by Kind, ended by NULL */
