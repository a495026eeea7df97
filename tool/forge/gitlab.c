/* GitLab's merge requests. */
#include "tool/forge/http.h"

static char *project_path(const Forge *forge, const char *rest)
{
    g_autofree char *project = g_uri_escape_string(forge->repository, NULL, FALSE);

    return g_strconcat("/projects/", project, rest, NULL);
}

static char *request_path(const Forge *forge, const Pull *pull, const char *rest)
{
    g_autofree char *own = g_strdup_printf("/merge_requests/%" G_GINT64_FORMAT "%s", pull->number, rest);

    return project_path(forge, own);
}

static Pull *read_pull(const json_t *item)
{
    const char *state = json_text_at(item, "state");
    const PullState alive = g_str_equal(state, "merged") ? PULL_MERGED : PULL_OPEN;

    return pull_new(json_whole(item, "iid"), g_str_equal(state, "closed") ? PULL_CLOSED : alive,
                    json_text_at(item, "web_url"), json_text_at(item, "title"), json_text_at(item, "description"),
                    json_text_at(item, "sha"));
}

static gboolean list(Forge *forge, GPtrArray *pulls, GError **error)
{
    g_autofree char *branch = g_uri_escape_string(forge->branch, NULL, FALSE);
    g_autofree char *base = g_uri_escape_string(forge->base, NULL, FALSE);
    g_autofree char *query =
        g_strdup_printf("/merge_requests?state=all&per_page=100&source_branch=%s&target_branch=%s", branch, base);
    g_autofree char *path = project_path(forge, query);
    g_autoptr(json_t) items = http_list(forge, path, error);

    for (gsize i = 0; i < json_array_size(items); i++) {
        const json_t *item = json_array_get(items, i);

        if (json_whole(item, "source_project_id") == json_whole(item, "target_project_id"))
            g_ptr_array_add(pulls, read_pull(item));
    }
    return items != NULL;
}

static json_t *reviewer_ids(Forge *forge)
{
    json_t *ids = json_array();

    for (char **name = forge->settings->reviewers; *name; name++) {
        g_autofree char *escaped = g_uri_escape_string(*name, NULL, FALSE);
        g_autofree char *path = g_strconcat("/users?username=", escaped, NULL);
        g_autoptr(json_t) users = http_call(forge, "GET", path, NULL, NULL);

        if (json_array_size(users))
            json_array_append_new(ids, json_integer(json_whole(json_array_get(users, 0), "id")));
        else
            diagnose("warning: GitLab knows no user %s to ask for a review", *name);
    }
    return ids;
}

static Pull *create(Forge *forge, const char *title, const char *body, GError **error)
{
    g_autofree char *path = project_path(forge, "/merge_requests");
    g_autofree char *labels = g_strjoinv(",", forge->settings->labels);
    g_autoptr(json_t) answer = http_call(forge, "POST", path,
                                         json_pack("{s:s, s:s, s:s, s:s, s:s, s:o}", "title", title, "description",
                                                   body, "source_branch", forge->branch, "target_branch", forge->base,
                                                   "labels", labels, "reviewer_ids", reviewer_ids(forge)),
                                         error);

    return answer ? read_pull(answer) : NULL;
}

static gboolean update(Forge *forge, const Pull *pull, const char *title, const char *body, gboolean close,
                       GError **error)
{
    g_autofree char *path = request_path(forge, pull, "");

    return http_send(
        forge, "PUT", path,
        json_pack("{s:s*, s:s, s:s*}", "title", title, "description", body, "state_event", close ? "close" : NULL),
        error);
}

static gboolean comment(Forge *forge, const Pull *pull, const char *text, GError **error)
{
    g_autofree char *path = request_path(forge, pull, "/notes");

    return http_send(forge, "POST", path, json_pack("{s:s}", "body", text), error);
}

static gboolean probe(Forge *forge, GError **error)
{
    g_autofree char *path = project_path(forge, "");

    return http_send(forge, "GET", path, NULL, error);
}

const ForgeKind forge_gitlab = {
    "GitLab", "GITLAB_TOKEN", "oauth2", "/api/v4", "PRIVATE-TOKEN: ", "Draft: ",    1000000, list,
    create,   update,         comment,  probe,     "/-/blob/",        "/-/commit/",
};
