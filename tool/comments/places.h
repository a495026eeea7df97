/* Finds the words of a clause that name a place: a system, processor, compiler, board, backend or configuration.
 *
 * A place is a word that a pack or the configuration knows, or one that looks like a name or a model number. The latter
 * is a guess: whoever knows the test drops it if the test's own code has that word. */
#pragma once
#include "tool/model/rules.h"

/* Before the tag of a place that only looks like one. */
#define PLACE_GUESS '?'

typedef struct {
    Span span;
    guint rank; /* the order of the packs, which puts systems before processors, and other places last */
    char *tag;
} NamedPlace;

/* Which words count. Each includes those before it. */
typedef enum {
    REACH_PLATFORMS, /* the packs' platforms: for the name of a macro, file or tag */
    REACH_POINTED,   /* any place in "on X" or "X only": for a sentence that may be a description */
    REACH_KNOWN,     /* known places wherever they stand: for pasted output, which is full of other names */
    REACH_ALL,       /* for an excuse */
} Reach;

/* The NamedPlaces, in the order of the text. */
GArray *places_find(const Rules *rules, const char *text, Reach reach);
