/* How much device time a sweep's parts take, by what the ledger has on record. Where it has nothing, they are guessed.
 */
#pragma once
#include "tool/sweep/input.h"
#include "tool/sweep/ledger.h"

/* The share of `max_minutes` after which a bundle begins no further run. */
#define USABLE_SHARE 0.9

typedef struct Costs Costs;

Costs *costs_read(Ledger *ledger, const Config *config);
void costs_free(Costs *costs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Costs, costs_free)

gboolean costs_are_recorded(const Costs *costs, const Cell *cell);

/* In seconds: one run of one test, and of the whole program. The latter is 0 until it has run. */
double costs_run(const Costs *costs, const Cell *cell);
double costs_whole(const Costs *costs, const Cell *cell);

/* A change's trials, if they pass; and if they go as they did last time. */
double costs_to_prove(const Costs *costs, const Change *change, const Cell *cell);
double costs_as_before(const Costs *costs, const Change *change, const Cell *cell);

/* The runs that confirm a cleanup with so many members on the cell. */
double costs_to_confirm(const Costs *costs, const Cell *cell, guint members);

/* The number of the last sweep that ran the change's tests, or 0. */
gint64 costs_last_tried(const Costs *costs, const Change *change);

/* How many seconds of work a bundle for the target is filled with; 0 is no limit. */
double costs_bundle_room(const HwTarget *target);
