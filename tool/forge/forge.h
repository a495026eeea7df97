/* Pull requests on GitHub, Gitea or Forgejo, and GitLab. */
#pragma once
#include "tool/model/config.h"
#include <jansson.h>

typedef enum { PULL_OPEN, PULL_CLOSED, PULL_MERGED } PullState;

typedef struct {
    gint64 number;
    PullState state;
    char *url, *title, *body, *head_commit;
    gint64 closed_at; /* in seconds since 1970 */
} Pull;

/* Its texts are interned. */
typedef struct {
    gint64 id, time;
    const char *author, *text;
    gint64 author_id;
} PullComment;

typedef struct Forge Forge;

typedef struct {
    const char *name;
    const char *token_variable;
    const char *git_user; /* goes with the token when git speaks HTTP */
    const char *api_path;
    const char *authorization; /* the header, up to the token */
    const char *draft_prefix;  /* where a draft is told by its title */
    gsize body_limit;
    /* Adds the pull requests from forge->branch into forge->base, in any state. */
    gboolean (*list)(Forge *forge, GPtrArray *pulls, GError **error);
    Pull *(*create)(Forge *forge, const char *title, const char *body, GError **error);
    /* With a NULL title, only the body changes. */
    gboolean (*update)(Forge *forge, const Pull *pull, const char *title, const char *body, gboolean close,
                       GError **error);
    gboolean (*comment)(Forge *forge, const Pull *pull, const char *text, GError **error);
    /* Adds a PullComment for each comment, in the conversation, in a review or on a line. */
    gboolean (*list_comments)(Forge *forge, const Pull *pull, GArray *comments, GError **error);
    gboolean (*may_push)(Forge *forge, const PullComment *comment, gboolean *may, GError **error);
    /* Asks `user` or `organisation/team` for a review; a failure is a warning. NULL where the forge asks code owners.
     */
    void (*ask_owner)(Forge *forge, const Pull *pull, const char *name);
    /* Whether the token can see the repository. */
    gboolean (*probe)(Forge *forge, GError **error);
    const char *files_path, *commits_path; /* under a repository's page, up to a commit's id */
} ForgeKind;

struct Forge {
    const ForgeKind *kind;
    const ForgeSettings *settings;
    char *api, *repository, *token;
    gboolean same_host; /* the remote is on the forge's host, so git may be given the token */
    const char *base, *branch;
    gboolean moved; /* a request was redirected */
    long status;    /* of the last reply */
};

extern const ForgeKind forge_github, forge_gitea, forge_gitlab;

/* Works out what the settings leave open from the remote's URL. It takes the token from `secrets`. */
Forge *forge_new(const ForgeSettings *settings, const char *remote_url, GHashTable *secrets, GError **error);
void forge_free(Forge *forge);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Forge, forge_free)

/* A repository's web pages. The texts are interned, and NULL where the remote and the settings do not show them. */
typedef struct {
    const char *repository; /* owner/name */
    const char *home;
    const char *files, *commits; /* up to a commit's id */
} ForgePages;

ForgePages forge_pages(const ForgeSettings *settings, const char *remote_url);

/* Moves every forge token, and any variable that holds one, out of this process's environment, so that no build or
 * test can see them. With `with_job_tokens`, so go those that CI systems give each job. Returns name -> value. Call it
 * before any thread starts. */
GHashTable *forge_take_secrets(const ForgeSettings *settings, gboolean with_job_tokens);

Pull *pull_new(gint64 number, PullState state, const char *url, const char *title, const char *body, const char *head);
void pull_free(Pull *pull);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pull, pull_free)
