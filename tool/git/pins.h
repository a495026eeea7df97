/* The SDK versions that `sdk.pin` has named over time. */
#pragma once
#include "tool/git/history.h"
#include "tool/model/config.h"

typedef struct {
    int depth;           /* of the commit that pinned it */
    const char *version; /* interned */
} Pin;

typedef struct {
    GArray *all;    /* Pin, newest first; neighbours differ */
    gboolean whole; /* the clone has all of the file's versions */
} Pins;

/* The version that a commit pins, or NULL. */
const char *pin_in_commit(const Config *config, const Repo *repo, const git_oid *commit);

/* There are none without `sdk.pin`, or if `history` is NULL. */
Pins pins_read(const Config *config, const Repo *repo, History *history);

/* The newest, or NULL. */
const char *pins_present(const Pins *pins);
/* What was pinned in the commit at a depth, or NULL. */
const char *pins_at(const Pins *pins, int depth);
/* Whether a later release is pinned now than at a depth, or than the first one to be pinned after that. */
gboolean pins_moved_on(const Pins *pins, int depth);
/* The oldest of the last `count` releases; NULL if the history at hand has fewer and may be cut short. */
const char *pins_oldest_of_last(const Pins *pins, guint count);
