/* Reads what comes back from a bundle. It is outside input: its size is limited, no link is followed, and nothing in it
 * is taken for a path.
 *
 * The file `observations` begins with the line "unskip-results 1 TREE STAMP". Each record is the line
 *     run STAMP COUNT TASK STEP STATUS HUNG HUNDREDTHS VALUE OUTPUT MARKED REPORT HITS ITEM
 * then four parts of so many bytes, and a line with the MD5, SHA-1 or SHA-256 of all that. COUNT goes up from 0. */
#pragma once
#include "hw/batch.h"

typedef enum {
    STEP_BUILD,
    STEP_IDENTIFY,
    STEP_LIST,
    STEP_LISTED,
    STEP_WHOLE,
    STEP_CONTROL,
    STEP_TRIAL,
    STEP_ALONE,
    STEP_JOB,
    STEP_FINISHED, /* a task */
    STEP_END,      /* of the bundle */
} Step;

typedef struct {
    guint task; /* from 1; 0 for what comes before them */
    Step step;
    const char *item;  /* a command of the plan, and `=` and a test if the device found that */
    const char *value; /* of a tolerance, or "-" */
    HwKept kept;
} Run;

typedef struct {
    GBytes *bytes;
    GArray *runs;     /* Run */
    gboolean cut_off; /* the job was ended between two records */
} Results;

/* The file's first line, without its end. */
const char *results_heading(const char *tree, const char *stamp);

/* The results with this stamp, wherever they lie under the directory. The error says whether they are missing, cut,
 * damaged or earlier. */
Results *results_read(const char *directory, const char *tree, const char *stamp, GError **error);
void results_free(Results *results);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Results, results_free)
