/* What `quarantine` says above a workaround that it adds. tool/comments/notes.c writes it, and reads it back exactly.
 * Its texts are interned, and NULL where there is nothing to say. */
#pragma once
#include <glib.h>

typedef struct {
    const char *sdk;                            /* such as "QNN SDK 2.41.0" */
    gboolean since;                             /* the test passes on the release before */
    const char *targets;                        /* separated by ", " */
    guint failures, runs;                       /* of a test that comes and goes; else 0 */
    gboolean skipped;                           /* the statement below it ends the test */
    const char *need, *raised_from, *raised_to; /* of a tolerance */
    guint written_out; /* arguments that were left to their defaults, with the tolerance as the last */
    guint occurrence;  /* of the raised value in its statement, from 1; 0 without one */
    const char *ticket;
    const char *failure; /* never NULL */
} Note;
