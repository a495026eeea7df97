/* GitHub and GitHub Enterprise, and Gitea and Forgejo, whose API follows GitHub's except in listing and drafts. */
#include "tool/forge/http.h"
#include <string.h>

static char *path_of(const Forge *forge, const char *collection, const Pull *pull, const char *rest)
{
    return g_strdup_printf("/repos/%s/%s/%" G_GINT64_FORMAT "%s", forge->repository, collection, pull->number, rest);
}

static Pull *read_pull(const json_t *item)
{
    const PullState ended = *json_text_at(item, "merged_at") ? PULL_MERGED : PULL_CLOSED;

    return pull_new(json_whole(item, "number"), g_str_equal(json_text_at(item, "state"), "open") ? PULL_OPEN : ended,
                    json_text_at(item, "html_url"), json_text_at(item, "title"), json_text_at(item, "body"),
                    json_text_at(item, "head.sha"));
}

static gboolean list_matching(Forge *forge, const char *query, const char *branch_key, GPtrArray *pulls, GError **error)
{
    g_autofree char *path = g_strdup_printf("/repos/%s/pulls?state=all&%s", forge->repository, query);
    g_autoptr(json_t) items = http_list(forge, path, error);

    for (gsize i = 0; i < json_array_size(items); i++) {
        const json_t *item = json_array_get(items, i);

        if (g_str_equal(json_text_at(item, branch_key), forge->branch) &&
            g_str_equal(json_text_at(item, "base.ref"), forge->base) &&
            json_whole(item, "head.repo.id") == json_whole(item, "base.repo.id"))
            g_ptr_array_add(pulls, read_pull(item));
    }
    return items != NULL;
}

/* The filter is ignored unless the branch comes with its owner. */
static gboolean list_of_owner(Forge *forge, GPtrArray *pulls, GError **error)
{
    g_autofree char *branch = g_uri_escape_string(forge->branch, NULL, FALSE);
    g_autofree char *query =
        g_strdup_printf("per_page=100&head=%.*s:%s", (int)strcspn(forge->repository, "/"), forge->repository, branch);

    return list_matching(forge, query, "head.ref", pulls, error);
}

static gboolean learn_name(Forge *forge, GError **error)
{
    g_autofree char *path = g_strconcat("/repos/", forge->repository, NULL);
    g_autoptr(json_t) answer = http_call(forge, "GET", path, NULL, error);
    const char *name = json_text_at(answer, "full_name");

    if (!answer)
        return FALSE;
    if (!pattern_in(PATTERN("\\A[\\w.-]+/[\\w.-]+\\z"), name))
        return fail(error, STATUS_OUTSIDE_FAILED, "%s has moved, and the forge does not say to which name",
                    forge->repository);
    if (!g_str_equal(name, forge->repository))
        diagnose("note: the repository %s is now %s", forge->repository, name);
    g_free(forge->repository);
    forge->repository = g_strdup(name);
    return TRUE;
}

/* A repository that has moved may have another owner, and under the old one the filter finds nothing. */
static gboolean list_github(Forge *forge, GPtrArray *pulls, GError **error)
{
    const guint before = pulls->len;

    forge->moved = FALSE;
    if (!list_of_owner(forge, pulls, error))
        return FALSE;
    if (!forge->moved)
        return TRUE;
    g_ptr_array_set_size(pulls, (int)before);
    return learn_name(forge, error) && list_of_owner(forge, pulls, error);
}

/* Gitea has no filter by branch, and once the branch is deleted only the label still names it. */
static gboolean list_gitea(Forge *forge, GPtrArray *pulls, GError **error)
{
    return list_matching(forge, "limit=50", "head.label", pulls, error);
}

static Pull *create(Forge *forge, const char *title, const char *body, GError **error)
{
    const ForgeSettings *settings = forge->settings;
    g_autofree char *path = g_strdup_printf("/repos/%s/pulls", forge->repository);
    json_t *request =
        json_pack("{s:s, s:s, s:s, s:s}", "title", title, "body", body, "head", forge->branch, "base", forge->base);

    if (!forge->kind->draft_prefix)
        json_object_set_new(request, "draft", json_boolean(settings->draft));

    g_autoptr(json_t) answer = http_call(forge, "POST", path, request, error);
    if (!answer)
        return NULL;

    Pull *pull = read_pull(answer);
    g_autofree char *labels = path_of(forge, "issues", pull, "/labels");
    g_autofree char *reviewers = path_of(forge, "pulls", pull, "/requested_reviewers");
    if (*settings->labels)
        http_send_extra(forge, "labels", labels, json_pack("{s:o}", "labels", json_strings(settings->labels)));
    if (*settings->reviewers)
        http_send_extra(forge, "reviewers", reviewers,
                        json_pack("{s:o}", "reviewers", json_strings(settings->reviewers)));
    return pull;
}

static gboolean update(Forge *forge, const Pull *pull, const char *title, const char *body, gboolean close,
                       GError **error)
{
    g_autofree char *path = path_of(forge, "pulls", pull, "");

    return http_send(forge, "PATCH", path,
                     json_pack("{s:s*, s:s, s:s*}", "title", title, "body", body, "state", close ? "closed" : NULL),
                     error);
}

static gboolean comment(Forge *forge, const Pull *pull, const char *text, GError **error)
{
    g_autofree char *path = path_of(forge, "issues", pull, "/comments");

    return http_send(forge, "POST", path, json_pack("{s:s}", "body", text), error);
}

static gboolean probe(Forge *forge, GError **error)
{
    g_autofree char *path = g_strconcat("/repos/", forge->repository, NULL);

    return http_send(forge, "GET", path, NULL, error);
}

const ForgeKind forge_github = {
    "GitHub", "GITHUB_TOKEN", "x-access-token", "/api/v3",  "Authorization: Bearer ",
    NULL,     65536,          list_github,      create,     update,
    comment,  probe,          "/blob/",         "/commit/",
};

const ForgeKind forge_gitea = {
    "Gitea", "GITEA_TOKEN", "unskip", "/api/v1", "Authorization: token ", "WIP: ",    65535, list_gitea,
    create,  update,        comment,  probe,     "/src/commit/",          "/commit/",
};
