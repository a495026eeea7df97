/* What a sweep is asked: all that planning and judging know beside the observations. It does not change. */
#pragma once
#include "tool/model/change.h"
#include "tool/model/config.h"

typedef struct {
    const Config *config;
    GPtrArray *cells;      /* Cell */
    GPtrArray *changes;    /* Change, in the order of their findings */
    GHashTable *positions; /* id -> its place among the changes, from 1 */
    guint tolerances;      /* among the changes, less those that are held */
    gboolean confirms;     /* the cleanup is built and run, not only tried in the probe build */
    gboolean annotates;    /* what is still needed gets a comment */
    gboolean narrows;      /* what is needed on some targets only is limited to those */
    gboolean looks;        /* it changes nothing, and only runs the tests: see look/look.h */
    const char *pinned;    /* the SDK version that the commit pins, or NULL */
} SweepInput;

/* With a cell for each suite on each of its targets, and no changes yet. */
SweepInput *sweep_input_new(const Config *config);
void sweep_input_free(SweepInput *input);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SweepInput, sweep_input_free)

/* Takes the change over. */
void sweep_input_add(SweepInput *input, Change *change);

/* NULL if there is none. Both names are interned. */
const Change *sweep_input_change(const SweepInput *input, const char *id);
const Cell *sweep_input_cell(const SweepInput *input, const char *name);

/* A change's index. */
guint sweep_input_index(const SweepInput *input, const char *id);

/* The Cells of the changes that are tried. */
GPtrArray *sweep_input_tried_cells(const SweepInput *input);

/* The Builds that the changes to be tried need. */
GPtrArray *sweep_input_builds(const SweepInput *input);
