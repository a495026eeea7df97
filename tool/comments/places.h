/* Finds the words of a clause that name a place: a system, processor, compiler, board, backend or configuration.
 *
 * A pack's `platforms` are known by their spelling. Other places are known by where they stand, as in "fails on X",
 * "the X board" and "X only", once the pack's word lists have ruled out what describes the input or the time. */
#pragma once
#include "tool/model/rules.h"

typedef struct {
    Span span;
    guint rank; /* the order of the packs, which puts systems before processors, and unknown places last */
    char *tag;
} NamedPlace;

/* How far to go beyond the packs' platforms. */
typedef enum {
    REACH_KNOWN,   /* not at all */
    REACH_NAMES,   /* to what looks like a name after "on" or "under", or before "only" */
    REACH_PHRASES, /* to whatever may be a place: for a clause that is about a failure */
} Reach;

/* The NamedPlaces, in the order of the text. */
GArray *places_find(const Rules *rules, const char *text, Reach reach);
