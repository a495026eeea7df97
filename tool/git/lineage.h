/* Follows findings back through history, from file to file, to where each was first written. */
#pragma once
#include "tool/git/stays.h"
#include "tool/model/config.h"

typedef struct {
    const Config *config;
    const Repo *repo;
    History *history;
    guint threads;
    const GPtrArray *test_paths; /* the test files under these are read whatever they hold today. May be NULL. */
    SnapshotVisitor visit;
    gpointer data;
} LineageScope;

/* `files` holds the findings of each file. Returns Tracks: first one for each of those, in their order, with its
 * findings' stays first among its own; then those of other files. */
GPtrArray *lineage_read(const LineageScope *scope, const GPtrArray *files);

/* When a finding's stay, or one that it comes from, got its present value or a looser one. */
typedef struct {
    Phase *phase;   /* NULL if it is not committed */
    gboolean known; /* FALSE if the clone's history ends before that */
} Arrival;

Arrival lineage_arrival(const Stay *stay);
