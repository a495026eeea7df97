/* A look's runs on one cell, counted by instance. Private to this folder, and pure. */
#pragma once
#include "tool/sweep/look/look.h"

typedef struct {
    guint passes, failures;
} Runs;

typedef struct {
    const char *test, *instance;
    Runs whole, alone;
    guint unclear; /* runs alone that neither passed nor failed */
    guint hangs;
    double seconds; /* of one run */
    gboolean died;
    const char *detail, *backend_down;
} Count;

typedef struct {
    const Cell *cell;
    const CellRecord *record;
    GPtrArray *all;              /* Count, in the order in which they were first seen */
    GHashTable *by_name;         /* instance -> Count */
    GHashTable *by_job;          /* the digest of a job with several tests -> its Observation */
    guint wholes;                /* runs of the whole program that got to their end */
    const TestResult *all_cases; /* of a run of all models at once, or NULL */
} Counts;

Counts *counts_new(const Cell *cell, const Record *record);
void counts_free(Counts *counts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Counts, counts_free)
/* Adds it if it is new. */
Count *counts_of(Counts *counts, const char *instance);

/* Whether it has failed in every whole run, and never by itself. */
gboolean count_needs_company(const Count *count);
/* The test after which it fails. If that is not known yet, it gives NULL, and adds any jobs that would tell more. */
const char *counts_find_culprit(const Counts *counts, const Count *count, GPtrArray *jobs);
