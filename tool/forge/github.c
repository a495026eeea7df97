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
    Pull *pull =
        pull_new(json_whole(item, "number"), g_str_equal(json_text_at(item, "state"), "open") ? PULL_OPEN : ended,
                 json_text_at(item, "html_url"), json_text_at(item, "title"), json_text_at(item, "body"),
                 json_text_at(item, "head.sha"));

    pull->closed_at = json_time_at(item, "closed_at");
    return pull;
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

/* Adds the comments at a path below the pull request, and gives the items. A review that is not submitted is none. */
static json_t *add_comments(Forge *forge, const char *collection, const Pull *pull, const char *rest, GArray *comments,
                            GError **error)
{
    g_autofree char *path = path_of(forge, collection, pull, rest);
    json_t *items = http_list(forge, path, error);

    for (gsize i = 0; i < json_array_size(items); i++) {
        const json_t *item = json_array_get(items, i);
        const PullComment said = {
            json_whole(item, "id"), MAX(json_time_at(item, "created_at"), json_time_at(item, "submitted_at")),
            intern(json_text_at(item, "user.login")), intern(json_text_at(item, "body")), json_whole(item, "user.id")};

        if (*said.author && !g_str_equal(json_text_at(item, "state"), "PENDING"))
            g_array_append_val(comments, said);
    }
    return items;
}

static gboolean list_comments_github(Forge *forge, const Pull *pull, GArray *comments, GError **error)
{
    g_autoptr(json_t) plain = add_comments(forge, "issues", pull, "/comments?per_page=100", comments, error);
    g_autoptr(json_t) reviews =
        plain ? add_comments(forge, "pulls", pull, "/reviews?per_page=100", comments, error) : NULL;
    g_autoptr(json_t) on_lines = json_array_size(reviews)
                                     ? add_comments(forge, "pulls", pull, "/comments?per_page=100", comments, error)
                                     : json_incref(reviews);

    return on_lines != NULL;
}

static gboolean list_comments_gitea(Forge *forge, const Pull *pull, GArray *comments, GError **error)
{
    g_autoptr(json_t) plain = add_comments(forge, "issues", pull, "/comments", comments, error);
    g_autoptr(json_t) reviews = plain ? add_comments(forge, "pulls", pull, "/reviews?limit=50", comments, error) : NULL;

    for (gsize i = 0; i < json_array_size(reviews); i++) {
        const json_t *review = json_array_get(reviews, i);

        if (!json_whole(review, "comments_count") || g_str_equal(json_text_at(review, "state"), "PENDING"))
            continue;

        g_autoptr(json_t) on_lines =
            add_comments(forge, "pulls", pull,
                         interned("/reviews/%" G_GINT64_FORMAT "/comments", json_whole(review, "id")), comments, error);
        if (!on_lines)
            return FALSE;
    }
    return reviews != NULL;
}

/* An account that was deleted is not found. */
static gboolean may_push(Forge *forge, const PullComment *said, gboolean *may, GError **error)
{
    g_autofree char *name = g_uri_escape_string(said->author, NULL, FALSE);
    g_autoptr(GError) cause = NULL;
    g_autoptr(json_t) answer = http_call(
        forge, "GET", interned("/repos/%s/collaborators/%s/permission", forge->repository, name), NULL, &cause);

    *may = pattern_in(PATTERN("\\A(?:write|admin|owner)\\z"), json_text_at(answer, "permission"));
    if (answer || forge->status == 404)
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&cause));
    return FALSE;
}

/* Gitea tells others' permissions to administrators only. To other tokens it lists those who can be assigned work. */
static gboolean may_push_gitea(Forge *forge, const PullComment *said, gboolean *may, GError **error)
{
    g_autoptr(json_t) repository = http_call(forge, "GET", interned("/repos/%s", forge->repository), NULL, error);

    if (!repository)
        return FALSE;
    if (json_is_true(json_object_get(json_object_get(repository, "permissions"), "admin")))
        return may_push(forge, said, may, error);

    g_autoptr(json_t) writers = http_list(forge, interned("/repos/%s/assignees", forge->repository), error);
    *may = FALSE;
    for (gsize i = 0; i < json_array_size(writers); i++)
        *may |= json_whole(json_array_get(writers, i), "id") == said->author_id;
    return writers != NULL;
}

/* Gitea reads CODEOWNERS only in a syntax of its own. */
static void ask_owner(Forge *forge, const Pull *pull, const char *name)
{
    g_autofree char *path = path_of(forge, "pulls", pull, "/requested_reviewers");
    const char *team = strchr(name, '/');

    http_send_extra(forge, "reviewers", path,
                    json_pack("{s:[s]}", team ? "team_reviewers" : "reviewers", team ? team + 1 : name));
}

static gboolean probe(Forge *forge, GError **error)
{
    g_autofree char *path = g_strconcat("/repos/", forge->repository, NULL);

    return http_send(forge, "GET", path, NULL, error);
}

const ForgeKind forge_github = {
    .name = "GitHub",
    .token_variable = "GITHUB_TOKEN",
    .git_user = "x-access-token",
    .api_path = "/api/v3",
    .authorization = "Authorization: Bearer ",
    .body_limit = 65536,
    .list = list_github,
    .create = create,
    .update = update,
    .comment = comment,
    .list_comments = list_comments_github,
    .may_push = may_push,
    .probe = probe,
    .files_path = "/blob/",
    .commits_path = "/commit/",
};

const ForgeKind forge_gitea = {
    .name = "Gitea",
    .token_variable = "GITEA_TOKEN",
    .git_user = "unskip",
    .api_path = "/api/v1",
    .authorization = "Authorization: token ",
    .draft_prefix = "WIP: ",
    .body_limit = 65535,
    .list = list_gitea,
    .create = create,
    .update = update,
    .comment = comment,
    .list_comments = list_comments_gitea,
    .may_push = may_push_gitea,
    .ask_owner = ask_owner,
    .probe = probe,
    .files_path = "/src/commit/",
    .commits_path = "/commit/",
};
