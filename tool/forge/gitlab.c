/* GitLab's merge requests. */
#include "tool/forge/http.h"
#include <string.h>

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
    Pull *pull = pull_new(json_whole(item, "iid"), g_str_equal(state, "closed") ? PULL_CLOSED : alive,
                          json_text_at(item, "web_url"), json_text_at(item, "title"), json_text_at(item, "description"),
                          json_text_at(item, "sha"));

    pull->closed_at = json_time_at(item, "closed_at");
    return pull;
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

static void add_user_id(Forge *forge, const char *name, json_t *ids)
{
    g_autofree char *escaped = g_uri_escape_string(name, NULL, FALSE);
    g_autoptr(json_t) users = http_call(forge, "GET", interned("/users?username=%s", escaped), NULL, NULL);

    if (json_array_size(users))
        json_array_append_new(ids, json_integer(json_whole(json_array_get(users, 0), "id")));
    else
        diagnose("warning: GitLab knows no user %s to ask for a review", name);
}

static json_t *reviewer_ids(Forge *forge)
{
    json_t *ids = json_array();

    for (char **name = forge->settings->reviewers; *name; name++)
        add_user_id(forge, *name, ids);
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

static gboolean list_comments(Forge *forge, const Pull *pull, GArray *comments, GError **error)
{
    g_autofree char *path = request_path(forge, pull, "/notes?per_page=100&sort=asc");
    g_autoptr(json_t) items = http_list(forge, path, error);

    for (gsize i = 0; i < json_array_size(items); i++) {
        const json_t *item = json_array_get(items, i);
        const PullComment said = {json_whole(item, "id"), json_time_at(item, "created_at"),
                                  intern(json_text_at(item, "author.username")), intern(json_text_at(item, "body")),
                                  json_whole(item, "author.id")};

        if (!json_is_true(json_object_get(item, "system")))
            g_array_append_val(comments, said);
    }
    return items != NULL;
}

static gboolean may_push(Forge *forge, const PullComment *said, gboolean *may, GError **error)
{
    enum { DEVELOPER = 30 };
    g_autofree char *path =
        project_path(forge, interned("/members/all?user_ids%%5B%%5D=%" G_GINT64_FORMAT, said->author_id));
    g_autoptr(json_t) members = http_list(forge, path, error);

    *may = FALSE;
    for (gsize i = 0; i < json_array_size(members); i++) {
        const json_t *member = json_array_get(members, i);

        *may |= json_whole(member, "id") == said->author_id && json_whole(member, "access_level") >= DEVELOPER;
    }
    return members != NULL;
}

/* The list of reviewers can only be replaced. A group cannot be on it. */
static void ask_owner(Forge *forge, const Pull *pull, const char *name)
{
    g_autofree char *path = request_path(forge, pull, "");
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) request = strchr(name, '/') ? NULL : http_call(forge, "GET", path, NULL, &error);
    const json_t *reviewers = json_object_get(request, "reviewers");
    g_autoptr(json_t) ids = json_array();

    for (gsize i = 0; i < json_array_size(reviewers); i++)
        json_array_append_new(ids, json_integer(json_whole(json_array_get(reviewers, i), "id")));
    if (request)
        add_user_id(forge, name, ids);
    if (json_array_size(ids) > json_array_size(reviewers))
        http_send(forge, "PUT", path, json_pack("{s:O}", "reviewer_ids", ids), &error);
    if (error)
        diagnose("warning: the reviewers were not set: %s", error->message);
}

static gboolean probe(Forge *forge, GError **error)
{
    g_autofree char *path = project_path(forge, "");

    return http_send(forge, "GET", path, NULL, error);
}

const ForgeKind forge_gitlab = {
    .name = "GitLab",
    .token_variable = "GITLAB_TOKEN",
    .git_user = "oauth2",
    .api_path = "/api/v4",
    .authorization = "PRIVATE-TOKEN: ",
    .draft_prefix = "Draft: ",
    .body_limit = 1000000,
    .list = list,
    .create = create,
    .update = update,
    .comment = comment,
    .list_comments = list_comments,
    .may_push = may_push,
    .ask_owner = ask_owner,
    .probe = probe,
    .files_path = "/-/blob/",
    .commits_path = "/-/commit/",
};
