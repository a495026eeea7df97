/* What a sweep is asked: all that planning and judging know beside the observations. It does not change. */
#pragma once
#include "tool/model/candidate.h"
#include "tool/model/config.h"

typedef struct {
    const Config *config;
    GPtrArray *cells;      /* Cell */
    GPtrArray *candidates; /* Candidate, in the order of their findings */
    GHashTable *positions; /* id -> its place among the candidates, from 1 */
    guint tolerances;      /* among the candidates, less those that are held */
    gboolean confirms;     /* the cleanup is built and run, not only tried in the probe build */
    gboolean annotates;    /* what is still needed gets a comment */
    gboolean narrows;      /* what is needed on some targets only is limited to those */
    const char *pinned;    /* the SDK version that the commit pins, or NULL */
} Inquiry;

/* With a cell for each suite on each of its targets, and no candidates yet. */
Inquiry *inquiry_new(const Config *config);
void inquiry_free(Inquiry *inquiry);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Inquiry, inquiry_free)

/* Takes the candidate over. */
void inquiry_add(Inquiry *inquiry, Candidate *candidate);

/* NULL if there is none. Both names are interned. */
const Candidate *inquiry_candidate(const Inquiry *inquiry, const char *id);
const Cell *inquiry_cell(const Inquiry *inquiry, const char *name);

/* A candidate's index. */
guint inquiry_index(const Inquiry *inquiry, const char *id);

/* The Builds that the candidates to be tried need. */
GPtrArray *inquiry_builds(const Inquiry *inquiry);
