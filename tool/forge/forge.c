#include "tool/forge/forge.h"

#include "tool/base/error.h"
#include <string.h>
#include <unistd.h>

#define OWN_TOKEN "UNSKIP_TOKEN"
enum { SHORTEST_TOKEN = 8 };

static const struct {
    const char *name;
    const ForgeKind *kind;
} kinds[] = {{"github", &forge_github}, {"gitlab", &forge_gitlab}, {"gitea", &forge_gitea}, {"forgejo", &forge_gitea}};

static gboolean holds_secret(const char *pair, GHashTable *secrets)
{
    g_autoptr(GList) values = g_hash_table_get_values(secrets);
    g_autofree char *name = g_strndup(pair, strcspn(pair, "="));

    for (const GList *value = values; value; value = value->next)
        if (strlen(value->data) >= SHORTEST_TOKEN && strstr(pair, value->data))
            return TRUE;
    return g_hash_table_contains(secrets, name);
}

/* GitHub's and Gitea's Actions, GitLab, Woodpecker and Drone, Azure Pipelines, Buildkite and CircleCI. */
static gboolean is_job_token(const char *name)
{
    return pattern_in(PATTERN("\\A(?:(?:ACTIONS|CI|DRONE|BUILDKITE|CIRCLE|FORGEJO|GITEA|GITHUB|GH)_(?:\\w+_)?"
                              "(?:TOKEN(?:_V2)?|PASSWORD|JWT(?:_V\\d)?)|SYSTEM_ACCESSTOKEN)\\z"),
                      name);
}

static void take_variable(GHashTable *secrets, const char *name)
{
    if (name && g_getenv(name) && *g_getenv(name))
        g_hash_table_insert(secrets, g_strdup(name), g_strstrip(g_strdup(g_getenv(name))));
}

GHashTable *forge_take_secrets(const ForgeSettings *settings, gboolean with_job_tokens)
{
    const char *const names[] = {
        OWN_TOKEN,  forge_github.token_variable, forge_gitea.token_variable, forge_gitlab.token_variable,
        "GH_TOKEN", settings->token_env};
    GHashTable *secrets = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_auto(GStrv) variables = g_listenv();
    g_autoptr(GPtrArray) doomed = g_ptr_array_new();

    for (gsize i = 0; i < G_N_ELEMENTS(names); i++)
        take_variable(secrets, names[i]);
    for (char **name = variables; with_job_tokens && *name; name++)
        if (is_job_token(*name))
            take_variable(secrets, *name);
    for (char **pair = environ; *pair; pair++)
        if (strchr(*pair, '=') && holds_secret(*pair, secrets))
            g_ptr_array_add(doomed, *pair);
    EACH (char, pair, doomed) {
        g_autofree char *name = g_strndup(pair, strcspn(pair, "="));

        g_unsetenv(name);
        memset(pair, 0, strlen(pair)); /* or a child could still read it in /proc */
    }
    return secrets;
}

/* Splits https://host/path, ssh://user@host/path or user@host:path. `origin` is the forge's web address. */
static gboolean split_remote(const char *url, char **origin, char **path)
{
    const Pattern *pattern =
        PATTERN("\\A(?:(?<scheme>https?)://(?:[^/]*@)?(?<host>[^/]+)/|\\w+://(?:[^/@]*@)?(?<host>[^/:]+)(?::\\d+)?/|"
                "(?:[^/@]*@)?(?<host>[^/:]+):(?!//))/*(?<path>.+?)(?:\\.git)?/*\\z");
    Match match;

    if (!pattern_find(pattern, url, strlen(url), 0, &match))
        return FALSE;

    g_autofree char *scheme = match_text(&match, "scheme");
    g_autofree char *host = match_text(&match, "host");
    *origin = g_strdup_printf("%s://%s", scheme ? scheme : "https", host);
    *path = match_text(&match, "path");
    return TRUE;
}

static const ForgeKind *find_kind(const ForgeSettings *settings, const char *origin)
{
    for (gsize i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (settings->kind ? g_str_equal(settings->kind, kinds[i].name) : origin && strstr(origin, kinds[i].name))
            return kinds[i].kind;
    return g_strcmp0(origin, "https://codeberg.org") == 0 ? &forge_gitea : NULL;
}

static char *default_api(const ForgeKind *kind, const char *origin)
{
    if (g_strcmp0(origin, "https://github.com") == 0)
        return g_strdup("https://api.github.com");
    return origin ? g_strconcat(origin, kind->api_path, NULL) : NULL;
}

static char *find_token(const Forge *forge, GHashTable *secrets, GError **error)
{
    const char *chosen = forge->settings->token_env;
    const char *token = g_hash_table_lookup(secrets, chosen ? chosen : OWN_TOKEN);

    if (!token && !chosen)
        token = g_hash_table_lookup(secrets, forge->kind->token_variable);
    if (!token)
        fail(error, STATUS_BAD_INPUT, "there is no token in the environment; set %s%s%s", chosen ? chosen : OWN_TOKEN,
             chosen ? "" : " or ", chosen ? "" : forge->kind->token_variable);
    return g_strdup(token);
}

Forge *forge_new(const ForgeSettings *settings, const char *remote_url, GHashTable *secrets, GError **error)
{
    g_autofree char *origin = NULL;
    g_autofree char *path = NULL;
    g_autoptr(Forge) forge = g_new0(Forge, 1);

    split_remote(remote_url, &origin, &path);
    forge->settings = settings;
    forge->kind = find_kind(settings, origin);
    if (!forge->kind) {
        fail(error, STATUS_BAD_INPUT,
             "the remote's address does not show its forge; set `bot.forge` to github, gitea or gitlab");
        return NULL;
    }

    g_autofree char *usual_api = default_api(forge->kind, origin);
    g_autofree char *home = origin ? g_strconcat(origin, "/", NULL) : NULL;
    forge->api = g_strdup(settings->api_url ? settings->api_url : usual_api);
    forge->repository = g_strdup(settings->repository ? settings->repository : path);
    if (!forge->api || !g_str_has_prefix(forge->api, "http") || !forge->repository || !strchr(forge->repository, '/')) {
        fail(error, STATUS_BAD_INPUT,
             "set `bot.api_url` (https://...) and `bot.repository` (owner/name); the remote does not show them");
        return NULL;
    }
    if (g_str_has_suffix(forge->api, "/"))
        forge->api[strlen(forge->api) - 1] = '\0';
    forge->same_host = g_strcmp0(forge->api, usual_api) == 0 || (home && g_str_has_prefix(forge->api, home));
    forge->token = find_token(forge, secrets, error);
    return forge->token ? g_steal_pointer(&forge) : NULL;
}

ForgePages forge_pages(const ForgeSettings *settings, const char *remote_url)
{
    g_autofree char *origin = NULL;
    g_autofree char *path = NULL;

    if (!split_remote(remote_url, &origin, &path))
        return (ForgePages){0};

    const ForgeKind *kind = find_kind(settings, origin);
    const char *repository = intern(settings->repository ? settings->repository : path);
    if (!kind)
        return (ForgePages){.repository = repository};

    g_autofree char *home = g_uri_escape_string(interned("%s/%s", origin, repository), ":/[]%", FALSE);
    return (ForgePages){repository, intern(home), interned("%s%s", home, kind->files_path),
                        interned("%s%s", home, kind->commits_path)};
}

void forge_free(Forge *forge)
{
    g_free(forge->api);
    g_free(forge->repository);
    g_free(forge->token);
    g_free(forge);
}
