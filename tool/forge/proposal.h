/* The bot's one pull request, and what its earlier ones say.
 *
 * The bot keeps no state of its own. A body begins with `<!-- unskip: commit=ID findings=ID,ID -->`, which tells a
 * later run what the body describes, and after a close without merging, what was declined. */
#pragma once
#include "tool/forge/forge.h"

typedef struct {
    Forge *forge;
    gboolean dry_run;
    GPtrArray *pulls;
    const Pull *open;     /* or NULL */
    GHashTable *declined; /* finding id -> why it is held */
    GString *log;         /* what was done, or would be */
} Proposal;

Proposal *proposal_read(Forge *forge, gboolean dry_run, GError **error);
void proposal_free(Proposal *proposal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Proposal, proposal_free)

/* Whether a person opened the open pull request. */
gboolean proposal_is_foreign(const Proposal *proposal);

/* Whether a merged or closed pull request ended at this commit, so that the forge keeps it. */
gboolean proposal_ended_at(const Proposal *proposal, const char *commit);

/* The first line of a body. */
char *proposal_marker(const char *commit, const GPtrArray *ids);

/* Opens the pull request, or edits it unless its body already has this marker. `body` begins with the marker. */
gboolean proposal_publish(Proposal *proposal, const char *title, const char *body, GError **error);

/* Closes the open pull request, if there is one, without declining its findings. */
gboolean proposal_withdraw(Proposal *proposal, GError **error);

/* Says, once for each commit, that the bot leaves the branch alone. */
gboolean proposal_pause(Proposal *proposal, const char *commit, GError **error);
