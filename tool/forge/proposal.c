#include "tool/forge/proposal.h"

#include <string.h>

enum { MOST_MARKED_IDS = 2500 };

static int by_number(gconstpointer a, gconstpointer b)
{
    const gint64 first = (*(const Pull *const *)a)->number;
    const gint64 second = (*(const Pull *const *)b)->number;

    return (first > second) - (first < second);
}

static gboolean refresh(Proposal *proposal, GError **error)
{
    proposal->open = NULL;
    g_ptr_array_set_size(proposal->pulls, 0);
    if (!proposal->forge->kind->list(proposal->forge, proposal->pulls, error))
        return FALSE;
    g_ptr_array_sort(proposal->pulls, by_number);
    EACH (const Pull, pull, proposal->pulls)
        if (pull->state == PULL_OPEN)
            proposal->open = pull;
    return TRUE;
}

Proposal *proposal_read(Forge *forge, gboolean dry_run, GError **error)
{
    g_autoptr(Proposal) proposal = g_new0(Proposal, 1);

    *proposal = (Proposal){forge, dry_run, g_ptr_array_new_with_free_func((GDestroyNotify)pull_free), NULL,

                           g_string_new(NULL)};
    return refresh(proposal, error) ? g_steal_pointer(&proposal) : NULL;
}

void proposal_free(Proposal *proposal)
{
    g_ptr_array_unref(proposal->pulls);

    g_string_free(proposal->log, TRUE);
    g_free(proposal);
}

gboolean proposal_is_foreign(const Proposal *proposal)
{
    return proposal->open && !strstr(proposal->open->body, PROPOSAL_MARKER);
}

gboolean proposal_ended_at(const Proposal *proposal, const char *commit)
{
    EACH (const Pull, pull, proposal->pulls)
        if (!proposal->open && g_str_equal(pull->head_commit, commit) && strstr(pull->body, PROPOSAL_MARKER))
            return TRUE;
    return FALSE;
}

static void add_list(GString *marker, const char *key, const GPtrArray *items)
{
    EACH (const char, item, items)
        if (item_index < MOST_MARKED_IDS)
            g_string_append_printf(marker, "%s%s", item_index ? "," : key, item);
}

/* A name in the body would be a mention. */
static const char *owner_key(const char *owner)
{
    return interned("%.6s", text_digest(owner));
}

GString *proposal_begin_body(const Marker *marker)
{
    GString *body = g_string_new(PROPOSAL_MARKER);
    g_autoptr(GPtrArray) asked = g_ptr_array_new();

    EACH (const char, owner, marker->owners)
        interned_append(asked, owner_key(owner));
    g_string_append(body, marker->commit ? interned("commit=%s", marker->commit) : "withdrawn");
    add_list(body, " findings=", marker->findings);
    if (marker->sdk)
        g_string_append_uri_escaped(g_string_append(body, " sdk="), marker->sdk, NULL, FALSE);
    add_list(body, " heard=", marker->heard);
    add_list(body, " asked=", asked);
    g_string_append_printf(body, " outcome=%s -->\n", marker->outcome);
    return body;
}

GPtrArray *proposal_marked(const Pull *pull, const char *key)
{
    g_autoptr(Pattern) pattern =
        pattern_new(interned("(?m)^" PROPOSAL_MARKER "(?:commit=|withdrawn)[^>\\n]*? %s=(\\S+)", key), NULL);
    g_autofree char *list = pattern_capture(pattern, pull->body);
    g_autofree char *plain = g_uri_unescape_string(list, NULL);
    g_auto(GStrv) items = g_strsplit(plain ? plain : "", ",", -1);
    GPtrArray *values = g_ptr_array_new();

    for (char **item = items; *item; item++)
        interned_append(values, intern(*item));
    return values;
}

gboolean proposal_is_current(const Proposal *proposal, const char *body)
{
    g_autofree char *marker = g_strndup(body, strcspn(body, "\n"));

    return proposal->open && strstr(proposal->open->body, marker);
}

/* An owner may also be an address, by which no forge finds a reviewer. `earlier` is NULL for a new pull request. */
static void ask_owners(Forge *forge, const Pull *pull, const Pull *earlier, const GPtrArray *owners)
{
    g_autoptr(GPtrArray) asked = earlier ? proposal_marked(earlier, "asked") : NULL;

    EACH (const char, owner, owners)
        if (forge->kind->ask_owner && *owner == '@' && !interned_in(asked, owner_key(owner)) &&
            !g_strv_contains((const char *const *)forge->settings->reviewers, owner + 1))
            forge->kind->ask_owner(forge, pull, owner + 1);
}

/* A duplicate means that an earlier request worked although its answer was lost. */
static gboolean open_pull(Proposal *proposal, const char *title, const char *body, const GPtrArray *owners,
                          GError **error)
{
    Forge *forge = proposal->forge;
    g_autoptr(GError) cause = NULL;
    g_autoptr(Pull) pull = forge->kind->create(forge, title, body, &cause);

    if (pull) {
        g_string_append_printf(proposal->log, "Opened %s\n", pull->url);
        ask_owners(forge, pull, NULL, owners);
        return TRUE;
    }
    if ((forge->status == 409 || forge->status == 422) && refresh(proposal, NULL) && proposal->open &&
        !proposal_is_foreign(proposal))
        return proposal_publish(proposal, title, body, owners, error);
    g_propagate_error(error, g_steal_pointer(&cause));
    return FALSE;
}

gboolean proposal_publish(Proposal *proposal, const char *title, const char *body, const GPtrArray *owners,
                          GError **error)
{
    Forge *forge = proposal->forge;
    const Pull *open = proposal->open;
    const char *prefix = forge->kind->draft_prefix;
    /* A person may have marked it ready, or a draft, since. */
    const gboolean draft = prefix && (open ? g_str_has_prefix(open->title, prefix) : forge->settings->draft);
    g_autofree char *full_title = g_strconcat(draft && !g_str_has_prefix(title, prefix) ? prefix : "", title, NULL);

    if (open && proposal_is_current(proposal, body)) {
        g_string_append_printf(proposal->log, "Nothing changed: %s is up to date\n", open->url);
        return TRUE;
    }
    if (proposal->dry_run) {
        g_string_append_printf(proposal->log, "Would %s%s: %s\n\n%s", open ? "update " : "open a pull request",
                               open ? open->url : "", full_title, body);
        return TRUE;
    }
    if (!open)
        return open_pull(proposal, full_title, body, owners, error);
    if (!forge->kind->update(forge, open, full_title, body, FALSE, error))
        return FALSE;
    g_string_append_printf(proposal->log, "Updated %s\n", open->url);
    ask_owners(forge, open, open, owners);
    return TRUE;
}

gboolean proposal_withdraw(Proposal *proposal, const char *body, GError **error)
{
    const Pull *open = proposal->open;

    if (open && !proposal->dry_run && !proposal->forge->kind->update(proposal->forge, open, NULL, body, TRUE, error))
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
    g_autofree char *marker = g_strdup_printf(PROPOSAL_MARKER "paused=%.12s -->", commit);
    g_autofree char *text = g_strdup_printf("%s has somebody else's commit %.12s, so unskip has stopped updating it. "
                                            "Merge or close the pull request, or delete the branch, and it goes on.",
                                            forge->branch, commit);

    g_string_append_printf(proposal->log, "%s\n", text);
    if (!open || proposal->dry_run || proposal_is_foreign(proposal) || strstr(open->body, marker))
        return TRUE;

    g_autofree char *body = g_strconcat(open->body, "\n", marker, NULL);
    return forge->kind->comment(forge, open, text, error) && forge->kind->update(forge, open, NULL, body, FALSE, error);
}
