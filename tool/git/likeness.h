/* Tells whether two findings, before and after a commit, are one workaround that was respelled, moved or copied. */
#pragma once
#include "tool/model/finding.h"

/* What two findings may have in common, from the most telling on. */
typedef enum {
    ALIKE_IN_ALL,
    ALIKE_IN_NAME_AND_VALUE,
    ALIKE_IN_NAME,
    ALIKE_BUT_FOR_SUITE,
    /* These tell too little to link two files. */
    ALIKE_IN_SHORT_NAME,
    ALIKE_IN_CODE,
    ALIKE_COUNT,
} Alike;

typedef struct {
    char *keys[ALIKE_COUNT]; /* equal in findings that are so alike; NULL if it is like none in that way */
    Kind kind;
    GPtrArray *providers;
    gboolean is_distinct; /* a copy of it is one even if it shows no provider, or its original none */
    gpointer data;        /* the caller's */
} Likeness;

/* `other` is the file on the other side of the commit, if that is known, and shows whether a test was renamed. */
Likeness *likeness_new(const Finding *finding, GBytes *other, gpointer data);
void likeness_free(Likeness *likeness);

/* Pairs what a commit took away with what it brought. Maps the `data` of items of `after` to that of `before`. */
GHashTable *likeness_pair(const GPtrArray *before, const GPtrArray *after, gboolean in_one_file);

/* For two that are ALIKE_IN_ALL. */
gboolean likeness_is_copy(const Likeness *copy, const Likeness *original);
