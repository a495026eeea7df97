/* Holds that come from people's answers to a cleanup: a change that a reviewer took out, a closed pull request, a
 * `restore` that was squashed into the cleanup. Such a hold lapses when a later SDK is pinned, or the workaround gets a
 * new `unskip: retry` mark.
 *
 * The bot reads them from its pull requests. Other commands know those that it left beside the ledger, and those that
 * commits' trailers tell. A table of holds maps interned ids to Hold, whose texts are interned. */
#pragma once
#include "tool/git/repo.h"
#include "tool/model/config.h"
#include "tool/model/finding.h"

#define TRAILER_KEPT "Unskip-Kept: "
#define TRAILER_RESTORED "Unskip-Restored: "
#define HOLD_ANY_MARK "any"

typedef struct {
    const char *id;
    const char *why;  /* NULL for a hold that was lifted */
    const char *note; /* the reviewer's own words, or NULL */
    const char *sdk;  /* that was pinned when it began, or NULL */
    const char *mark; /* stands for the retry mark that the workaround had then; NULL, or HOLD_ANY_MARK if unknown */
    const char *form; /* unless it is NULL, it holds only a workaround of which hold_form_of still gives this */
    gint64 pull;      /* that it comes from, or 0 */
} Hold;

GHashTable *holds_new(void);
void holds_set(GHashTable *holds, Hold hold);

/* "ID sdk=2.31 note=...", which is safe in a trailer and in an HTML comment, and back. */
const char *hold_to_text(const Hold *hold);
Hold hold_from_text(const char *text);

const char *hold_mark_of(const Finding *finding);
const char *hold_form_of(const Finding *finding);

/* Why the finding is held, and what ends that; NULL if it is not. */
const char *holds_reason(GHashTable *holds, const Finding *finding, const char *pinned);

void holds_read_trailers(GHashTable *holds, const Config *config, const Repo *repo, const git_oid *commit);

/* The file beside the ledger. Saving keeps what it says of other findings, for bots on other branches. */
void holds_load(GHashTable *holds, const Repo *repo);
gboolean holds_save(GHashTable *holds, const Repo *repo, GError **error);

/* All that is known without the forge. With a NULL commit, history is not read. */
GHashTable *holds_known(const Config *config, const Repo *repo, const git_oid *commit);

/* Sets the `hold` of the findings that those hold. `repo` may be NULL. */
void holds_apply(const Config *config, const Repo *repo, const git_oid *commit, const GPtrArray *findings);
