/* The bot's one pull request, and its earlier ones.
 *
 * The bot keeps its state in their bodies. Each begins with `<!-- unskip: commit=ID findings=ID,ID sdk=VERSION ...
 * -->`, which tells a later run what the body describes. answers.h reads what people have made of that. */
#pragma once
#include "tool/forge/forge.h"

#define PROPOSAL_MARKER "<!-- unskip: "

typedef struct {
    Forge *forge;
    gboolean dry_run;
    GPtrArray *pulls; /* the oldest first */
    const Pull *open; /* or NULL */

    GString *log; /* what was done, or would be */
} Proposal;

Proposal *proposal_read(Forge *forge, gboolean dry_run, GError **error);
void proposal_free(Proposal *proposal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Proposal, proposal_free)

/* Whether a person opened the open pull request. */
gboolean proposal_is_foreign(const Proposal *proposal);

/* Whether a merged or closed pull request ended at this commit, so that the forge keeps it. */
gboolean proposal_ended_at(const Proposal *proposal, const char *commit);

typedef struct {
    const char *commit; /* NULL for a pull request that is withdrawn */
    const GPtrArray *findings;
    const char *sdk;         /* that is pinned, or NULL */
    const GPtrArray *heard;  /* see answers.h */
    const GPtrArray *owners; /* of the changed files */
    const char *outcome;     /* changes whenever the body has to */
} Marker;

/* A body with nothing but its first line. */
GString *proposal_begin_body(const Marker *marker);

/* What a pull request's marker has under a key, interned. */
GPtrArray *proposal_marked(const Pull *pull, const char *key);

/* Whether the open pull request has the marker that `body` begins with. */
gboolean proposal_is_current(const Proposal *proposal, const char *body);

/* Opens the pull request, or edits it unless it is current. Asks the owners for a review, each of them once. */
gboolean proposal_publish(Proposal *proposal, const char *title, const char *body, const GPtrArray *owners,
                          GError **error);

/* Closes the open pull request, if there is one. */
gboolean proposal_withdraw(Proposal *proposal, const char *body, GError **error);

/* Says, once for each commit, that the bot leaves the branch alone. */
gboolean proposal_pause(Proposal *proposal, const char *commit, GError **error);
