/* Narrowing as plain data: the ways in which a workaround could be limited to some targets, and the one that is chosen.
 * All texts are interned. tool/docs/boards.md says what users see of it. */
#pragma once
#include "tool/model/job.h"

/* In the order of preference. */
typedef enum {
    ORIGIN_OWN,     /* an alternative of the workaround's own guard */
    ORIGIN_RELEASE, /* the `guard` of one of `sdk.releases` */
    ORIGIN_TARGET,  /* a target's `guard` */
    ORIGIN_COMPILER,
} Origin;

/* A preprocessor condition that the probe build evaluates where the workaround stands. */
typedef struct {
    const char *text;
    Origin origin;
    const char *label; /* that a program reports if it holds */
    const char *known; /* the label that says that it was evaluated; NULL for one of ORIGIN_OWN */
    const char *tag;   /* the platform that a compiler's macro stands for */
} Condition;

/* A macro of the project's that skips a test on the platform in its name. */
typedef struct {
    const char *name, *platform;
} SkipMacro;

typedef struct {
    const char *obstacle; /* why no #if can hold it, or NULL */
    gboolean skippable;   /* a skipping statement can take its place */
    gboolean guarded;     /* an #if holds nothing but it, and is the one to be made smaller */
    gboolean narrowed;    /* it says that it has been narrowed before */
    gboolean restored;    /* somebody has undone that */
    Fallback fallback;    /* the only way in which a tolerance can get its default; FALLBACK_GUESSED for any */
    GArray *conditions;   /* Condition; none if it was not looked at */
    GArray *macros;       /* SkipMacro, the most used first */
} NarrowingOptions;

typedef struct {
    const char *condition; /* for an #if, or NULL */
    const char *skips;     /* or else statements, one on each line, with {reason} in them */
    const char *targets;   /* on which it stays, separated by ", " */
    const char *places;    /* those that its comments name and may go on naming, separated by "," */
    const char *value;     /* that a tolerance is tightened to as well, or NULL */
} Narrowing;

/* One word, as jobs and commit trailers store it. */
const char *narrowing_to_text(const Narrowing *narrowing);
/* Text that is no limit gives one with neither a condition nor skips. */
Narrowing narrowing_from_text(const char *text);

/* The condition or the statements on one line; NULL if it has neither. */
const char *narrowing_spelling(const Narrowing *narrowing);
