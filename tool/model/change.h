/* A change: the unit of a sweep. It says, as plain data, where it has to be in force, which tests answer for it and how
 * it is tried, so that planning and judging need no source and ask for no kind. Its texts are interned.
 *
 * A finding is one source of changes: tool/kinds/ makes the removal of each. A test that is named is another. */
#pragma once
#include "hw/hw.h"
#include "tool/base/pattern.h"
#include "tool/model/decision.h"
#include "tool/model/narrowing.h"

/* A tolerance is tightened only to this share of its value, or less. */
#define WORTH_TIGHTENING 0.9

/* One suite on one target. */
typedef struct {
    const char *name;
    const HwTarget *target;
    const HwSuite *suite;
} Cell;

const char *cell_name(const char *target, const char *suite);

/* Something that the edit changes, and the label by which a target shows that it was in force there. */
typedef struct {
    const char *label, *what;
} Place;

typedef struct {
    const char *file;
    guint first, last;
} Lines;

/* A test that, by the source, may depend on the finding. */
typedef struct {
    GPtrArray *names; /* under which a program may list it; none if a macro makes it, which `lines` then tells */
    Lines lines;
    gboolean direct; /* it has to get there */
    GArray *calls;   /* Place: the #if branch of each call on its way there, which some target has to compile */
    GArray *guards;  /* Place: each part of those branches' conditions, which counts once it has got there */
} User;

/* What a removed tolerance falls back to. A value is NAN and a label NULL where there is none. */
typedef struct {
    double written;          /* the rule's default, which can be written out */
    const char *empty_label; /* the program reports the value of the empty constructor */
    double helper;           /* the helper's own default, if the argument can be left out */
    const char *helper_label;
    gboolean helper_must_agree; /* the argument may be left out only where that changes no value */
} Defaults;

/* Where it has to be in force. */
typedef struct {
    const char *compiled; /* the label of its own file or branch; NULL outside C++ */
    const char *reached;  /* a label that its tests have to hit when they are tried, or NULL */
    GArray *places;       /* Place */
    GPtrArray *platforms; /* that each need a target; a platform is tags joined by spaces */
    gboolean guarded;     /* its guard names its platforms */
    GPtrArray *included;  /* those platforms, as far as they are known */
    GPtrArray *excluded;  /* the platforms that its guard leaves out */
} Scope;

/* Which tests answer for it: by name, by pattern, or by which of them hit a label when the code runs as it stands. */
typedef struct {
    GPtrArray *names;
    const char *anywhere;  /* one test or instance, in whichever suites have it */
    const char *case_name; /* a listed model: a test's name or its parameter's */
    const char *pattern;   /* of instances, less those that one of `masks` matches */
    GPtrArray *masks;
    GArray *declared;      /* Lines at which the program lists them, where a macro has a say in their names */
    gboolean spread;       /* a program that has none of them does not answer for it */
    const char *in_filter; /* nor does one whose own filter lacks this pattern, unless it is NULL */
    GPtrArray *reach;      /* labels */
    GArray *users;         /* User */
} TestChoice;

/* How it is tried. */
typedef struct {
    const char *setting;    /* that switches its workaround off, or NULL */
    GPtrArray *renames;     /* settings that enable its tests: "DISABLED_Name=9" takes off nine bytes */
    const char *joins;      /* the suite that its tests get into by that, or NULL */
    gboolean brought_in;    /* the probe build has its tests, whatever the settings */
    gboolean trusts_runner; /* the runner's word that the case ran is check enough */
    gboolean has_versions;  /* it hides only some cases of its test */

    /* A tolerance is tried at values instead. */
    const char *value; /* as it is written; NULL for all else */
    double number;
    gboolean integer;
    gboolean in_assertion; /* it stands among an assertion's arguments */
    double floor;          /* it is never tightened below this */
    gboolean only_returns; /* it goes back to what it was, or stays as it is */
    Defaults defaults;
    GPtrArray *returns_to; /* without a default: the literals that it may go back to, from the tightest on */
} Method;

typedef struct {
    const char *id;
    const Finding *finding; /* the workaround that it removes, or NULL */
    const char *file;       /* that it edits, or NULL */
    Span span;              /* without a finding: the bytes of that file which `text` replaces */
    const char *text;
    GArray *lines;    /* Lines at which a compiler's error is its probe's or its rewrite's */
    GPtrArray *cells; /* that answer for it */

    Scope scope;
    TestChoice tests;
    Method method;
    NarrowingOptions narrowing;

    const char *held;      /* why it is not examined, or NULL */
    Claim obstacle;        /* why no run can prove it; `reason` is NULL if one can */
    gboolean rests;        /* it is probed and not run, so that sweeps which try different ones can share a build */
    gboolean says_flaky;   /* its comment or name does */
    gboolean was_flaky;    /* in an earlier sweep */
    const char *mended_in; /* the release that `bisect` has named, or NULL */
} Change;

Change *change_new(const char *id);
/* The removal of a workaround, as far as the finding alone tells. */
Change *change_for(const Finding *finding);
void change_free(Change *change);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Change, change_free)

void change_add_place(Change *change, const char *label, const char *what);

/* Keeps the first obstacle only. */
void change_obstruct(Change *change, Obligation obligation, const char *reason, const char *next);

/* Whether it is neither held nor obstructed. */
gboolean change_is_tried(const Change *change);

/* Whether it is a tolerance, which is tried at values rather than switched off. */
gboolean change_has_value(const Change *change);

/* Whether its comment or an earlier sweep says that it is flaky, so that it has to pass more often. */
gboolean change_may_be_flaky(const Change *change);

/* Whether a file, as a compiler or a test program names it, and a line lie within `lines`. */
gboolean lines_hold(const Lines *lines, const char *file, guint line);
