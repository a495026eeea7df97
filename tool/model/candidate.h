/* A candidate: a finding as a sweep sees it. It says, as plain data, what has to be shown and how to try it, so that
 * planning and judging need no source and ask for no kind. tool/kinds/ makes it. Its texts are interned. */
#pragma once
#include "hw/hw.h"
#include "tool/model/decision.h"
#include "tool/model/limit.h"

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

typedef struct {
    const Finding *finding;
    const char *held;   /* why it is not examined, or NULL */
    Claim obstacle;     /* why no run can prove it; `reason` is NULL if one can */
    gboolean was_flaky; /* in an earlier sweep */
    gboolean rests;     /* it is probed and not run, so that sweeps which try different ones can share a build */
    GPtrArray *cells;   /* that answer for it */

    /* Where it is in force. */
    const char *compiled; /* the label of its own file or branch; NULL outside C++ */
    const char *reached;  /* a label that its tests have to hit when they are tried, or NULL */
    GArray *places;       /* Place */
    gboolean guarded;     /* its guard names its platforms */
    GPtrArray *included;  /* those platforms, as far as they are known */
    GPtrArray *excluded;  /* the platforms that its guard leaves out */

    /* Its tests: by name, by pattern, or by which of them hit a label when the code runs as it stands. */
    GPtrArray *names;
    const char *case_name; /* a listed model: a test's name or its parameter's */
    const char *pattern;   /* of instances, less those that one of `masks` matches */
    GPtrArray *masks;
    GArray *declared;      /* Lines at which the program lists them, where a macro has a say in their names */
    gboolean whole;        /* they are all that its suite's command runs */
    gboolean spread;       /* a program that has none of them does not answer for it */
    const char *in_filter; /* nor does one whose own filter lacks this pattern, unless it is NULL */
    GPtrArray *reach;      /* labels */
    GArray *users;         /* User */

    /* How it is tried without the workaround. */
    const char *setting;    /* that switches it off, or NULL */
    GPtrArray *renames;     /* settings that enable its tests: "DISABLED_Name=9" takes off nine bytes */
    const char *joins;      /* the suite that its tests get into by that, or NULL */
    gboolean brought_in;    /* the probe build has its tests, whatever the settings */
    gboolean trusts_runner; /* the runner's word that the case ran is check enough */
    gboolean has_versions;  /* it hides only some cases of its test */

    /* For a tolerance. */
    gboolean integer;
    gboolean in_assertion; /* it stands among an assertion's arguments */
    double floor;          /* it is never tightened below this */
    Defaults defaults;
    GPtrArray *returns_to; /* without a default: the literals that it may go back to, from the tightest on */

    Limits limits;
    const char *mended_in; /* the release that `bisect` has named, or NULL */

    GArray *lines; /* Lines at which a compiler's error is its probe's or its rewrite's */
} Candidate;

Candidate *candidate_new(const Finding *finding);
void candidate_free(Candidate *candidate);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Candidate, candidate_free)

void candidate_add_place(Candidate *candidate, const char *label, const char *what);

/* Keeps the first obstacle only. */
void candidate_obstruct(Candidate *candidate, Obligation obligation, const char *reason, const char *next);

/* Whether it is neither held nor obstructed. */
gboolean candidate_is_tried(const Candidate *candidate);

/* Whether it is a tolerance, which is tried at values rather than switched off. */
gboolean candidate_has_value(const Candidate *candidate);

/* Whether a file, as a compiler or a test program names it, and a line lie within `lines`. */
gboolean lines_hold(const Lines *lines, const char *file, guint line);
