#include "tool/forge/proposal.h"

#include <string.h>

#define MARKER "<!-- unskip: "
enum { MOST_MARKED_IDS = 2500 };

static void read_declined(Proposal *proposal, const Pull *pull)
{
    Match match;

    if (!pattern_find(PATTERN("(?m)^" MARKER "commit=\\w+ findings=(?<ids>[0-9a-f,]+)"), pull->body, strlen(pull->body),
                      0, &match))
        return;

    g_autofree char *list = match_text(&match, "ids");
    g_auto(GStrv) ids = g_strsplit(list, ",", -1);
    for (char **id = ids; *id; id++)
        g_hash_table_insert(proposal->declined, g_strdup(*id),
                            g_strdup_printf("its cleanup was declined: pull request %" G_GINT64_FORMAT
                                            " was closed without merging",
                                            pull->number));
}

static gboolean refresh(Proposal *proposal, GError **error)
{
    proposal->open = NULL;
    g_ptr_array_set_size(proposal->pulls, 0);
    if (!proposal->forge->kind->list(proposal->forge, proposal->pulls, error))
        return FALSE;
    EACH (const Pull, pull, proposal->pulls)
        if (pull->state == PULL_OPEN)
            proposal->open = pull;
    return TRUE;
}

Proposal *proposal_read(Forge *forge, gboolean dry_run, GError **error)
{
    g_autoptr(Proposal) proposal = g_new0(Proposal, 1);

    *proposal = (Proposal){forge,
                           dry_run,
                           g_ptr_array_new_with_free_func((GDestroyNotify)pull_free),
                           NULL,
                           g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                           g_string_new(NULL)};
    if (!refresh(proposal, error))
        return NULL;
    EACH (const Pull, pull, proposal->pulls)
        if (pull->state == PULL_CLOSED)
            read_declined(proposal, pull);
    return g_steal_pointer(&proposal);
}

void proposal_free(Proposal *proposal)
{
    g_ptr_array_unref(proposal->pulls);
    g_hash_table_unref(proposal->declined);
    g_string_free(proposal->log, TRUE);
    g_free(proposal);
}

gboolean proposal_is_foreign(const Proposal *proposal)
{
    return proposal->open && !strstr(proposal->open->body, MARKER);
}

gboolean proposal_ended_at(const Proposal *proposal, const char *commit)
{
    EACH (const Pull, pull, proposal->pulls)
        if (!proposal->open && g_str_equal(pull->head_commit, commit) && strstr(pull->body, MARKER))
            return TRUE;
    return FALSE;
}

char *proposal_marker(const char *commit, const GPtrArray *ids)
{
    GString *marker = g_string_new(NULL);

    g_string_printf(marker, MARKER "commit=%s findings=", commit);
    EACH (const char, id, ids)
        if (id_index < MOST_MARKED_IDS)
            g_string_append_printf(marker, "%s%s", id_index ? "," : "", id);
    return g_string_free(g_string_append(marker, " -->\n"), FALSE);
}

/* A duplicate means that an earlier request worked although its answer was lost. */
static gboolean open_pull(Proposal *proposal, const char *title, const char *body, GError **error)
{
    Forge *forge = proposal->forge;
    g_autoptr(GError) cause = NULL;
    g_autoptr(Pull) pull = forge->kind->create(forge, title, body, &cause);

    if (pull) {
        g_string_append_printf(proposal->log, "Opened %s\n", pull->url);
        return TRUE;
    }
    if ((forge->status == 409 || forge->status == 422) && refresh(proposal, NULL) && proposal->open &&
        !proposal_is_foreign(proposal))
        return proposal_publish(proposal, title, body, error);
    g_propagate_error(error, g_steal_pointer(&cause));
    return FALSE;
}

gboolean proposal_publish(Proposal *proposal, const char *title, const char *body, GError **error)
{
    Forge *forge = proposal->forge;
    const Pull *open = proposal->open;
    const char *prefix = forge->kind->draft_prefix;
    /* A person may have marked it ready, or a draft, since. */
    const gboolean draft = prefix && (open ? g_str_has_prefix(open->title, prefix) : forge->settings->draft);
    g_autofree char *full_title = g_strconcat(draft && !g_str_has_prefix(title, prefix) ? prefix : "", title, NULL);
    g_autofree char *marker = g_strndup(body, strcspn(body, "\n"));

    if (open && strstr(open->body, marker)) {
        g_string_append_printf(proposal->log, "Nothing changed: %s is up to date\n", open->url);
        return TRUE;
    }
    if (proposal->dry_run) {
        g_string_append_printf(proposal->log, "Would %s%s: %s\n\n%s", open ? "update " : "open a pull request",
                               open ? open->url : "", full_title, body);
        return TRUE;
    }
    if (!open)
        return open_pull(proposal, full_title, body, error);
    if (!forge->kind->update(forge, open, full_title, body, FALSE, error))
        return FALSE;
    g_string_append_printf(proposal->log, "Updated %s\n", open->url);
    return TRUE;
}

gboolean proposal_withdraw(Proposal *proposal, GError **error)
{
    const Pull *open = proposal->open;

    if (open && !proposal->dry_run &&
        !proposal->forge->kind->update(proposal->forge, open, NULL,
                                       MARKER "withdrawn -->\nNothing is left to clean, so unskip closed this.", TRUE,
                                       error))
        return FALSE;
    if (open)
        g_string_append_printf(proposal->log, "%s %s: nothing is left to clean\n",
                               proposal->dry_run ? "Would close" : "Closed", open->url);
    else
        g_string_append(proposal->log, "Nothing to do: no workaround can be removed or tightened\n");
    return TRUE;
}

gboolean proposal_pause(Proposal *proposal, const char *commit, GError **error)
{
    Forge *forge = proposal->forge;
    const Pull *open = proposal->open;
    g_autofree char *marker = g_strdup_printf(MARKER "paused=%.12s -->", commit);
    g_autofree char *text = g_strdup_printf("%s has somebody else's commit %.12s, so unskip has stopped updating it. "
                                            "Merge or close the pull request, or delete the branch, and it goes on.",
                                            forge->branch, commit);

    g_string_append_printf(proposal->log, "%s\n", text);
    if (!open || proposal->dry_run || proposal_is_foreign(proposal) || strstr(open->body, marker))
        return TRUE;

    g_autofree char *body = g_strconcat(open->body, "\n", marker, NULL);
    return forge->kind->comment(forge, open, text, error) && forge->kind->update(forge, open, NULL, body, FALSE, error);
}
