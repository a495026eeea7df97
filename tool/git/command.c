#include "tool/git/command.h"

#include "hw/process.h"
#include "hw/watchdog.h"
#include "tool/base/pattern.h"
#include <string.h>

enum { ATTEMPTS = 3, COMMAND_SECONDS = 1800 };

GString *command_run(const char *const *argv, const char *directory, char *const *env, GBytes *input, GError **error)
{
    g_autoptr(GString) output = g_string_new(NULL);
    g_autoptr(GString) errors = g_string_new(NULL);
    HwProcess process = {.argv = argv,
                         .env = env,
                         .directory = directory,
                         .input = input,
                         .deadline = hw_deadline(COMMAND_SECONDS),
                         .output = output,
                         .errors = errors};

    if (!hw_process_run(&process, error))
        return NULL;
    if (process.status == 0)
        return g_steal_pointer(&output);
    fail(error, STATUS_OUTSIDE_FAILED, "%s failed: %s", argv[0], g_strstrip(errors->str));
    return NULL;
}

static void staged_free(gpointer staged)
{
    g_free(((Staged *)staged)->path);
    g_free(staged);
}

GPtrArray *command_staged(const Repo *repo, const git_oid *commit, const git_oid *later, GError **error)
{
    g_autofree char *later_id = later ? g_strdup(git_oid_tostr_s(later)) : NULL;
    git_oid empty_tree;

    git_odb_hash(&empty_tree, "", 0, GIT_OBJECT_TREE);

    /* The file system monitor is a command from the repository's configuration, and none of those may run here. */
    const char *const argv[] = {"git",
                                "-c",
                                "core.fsmonitor=false",
                                later ? "diff-tree" : "diff-index",
                                later ? "-r" : "--cached",
                                "--raw",
                                "-z",
                                "--no-renames",
                                "--no-abbrev",
                                "--ignore-submodules",
                                git_oid_tostr_s(commit ? commit : &empty_tree),
                                later ? later_id : "--",
                                later ? "--" : NULL,
                                NULL};
    g_autoptr(GString) output = command_run(argv, repo->root, NULL, NULL, error);
    if (!output)
        return NULL;

    /* Each change is ":mode mode id id status", then its path, both ended by NUL. */
    GPtrArray *changes = g_ptr_array_new_with_free_func(staged_free);
    for (const char *at = output->str, *end = at + output->len; at < end && *at == ':';) {
        g_auto(GStrv) fields = g_strsplit(at + 1, " ", -1);
        const char *path = at + strlen(at) + 1;

        if (path >= end || g_strv_length(fields) != 5)
            break;

        Staged *staged = g_new0(Staged, 1);
        staged->path = g_strdup(path);
        if (g_str_has_prefix(fields[0], "100"))
            git_oid_fromstr(&staged->before, fields[2]);
        if (g_str_has_prefix(fields[1], "100"))
            git_oid_fromstr(&staged->after, fields[3]);
        g_ptr_array_add(changes, staged);
        at = path + strlen(path) + 1;
    }
    return changes;
}

static char **add_setting(char **env, const char *key, const char *value)
{
    const char *existing = g_environ_getenv(env, "GIT_CONFIG_COUNT");
    const guint count = existing ? (guint)g_ascii_strtoull(existing, NULL, 10) : 0;
    g_autofree char *key_name = g_strdup_printf("GIT_CONFIG_KEY_%u", count);
    g_autofree char *value_name = g_strdup_printf("GIT_CONFIG_VALUE_%u", count);
    g_autofree char *next = g_strdup_printf("%u", count + 1);

    env = g_environ_setenv(env, key_name, key, TRUE);
    env = g_environ_setenv(env, value_name, value, TRUE);
    return g_environ_setenv(env, "GIT_CONFIG_COUNT", next, TRUE);
}

static gboolean takes_token(const Remote *remote)
{
    return remote->token && g_str_has_prefix(remote->url, "http");
}

/* The remote's address, with `user` in place of any credentials that it has. */
static const char *url_with(const Remote *remote, const char *user)
{
    g_autofree char *url = pattern_replace(PATTERN("\\A(\\w+://)(?:[^/]*@)?"), remote->url, interned("${1}%s", user));

    return intern(url);
}

/* GitLab's runner puts the job's token into the remote's address, or into an `insteadOf` for its host. Either would
 * take the place of ours, and neither applies to an address that names our user. */
static const char *address_of(const Remote *remote)
{
    return takes_token(remote) ? url_with(remote, interned("%s@", remote->user)) : remote->name;
}

/* The token travels in git's environment, never on a command line or in a file, and no hook runs to see it. */
static char **environment(const Remote *remote)
{
    char **env = g_environ_setenv(g_get_environ(), "GIT_TERMINAL_PROMPT", "0", TRUE);

    env = add_setting(env, "core.hooksPath", "/dev/null");
    env = add_setting(env, "core.fsmonitor", "false");
    env = add_setting(env, "gc.auto", "0");
    if (!takes_token(remote))
        return env;

    /* A header would follow a redirect to any host, and a helper is asked for its own address only. The empty values
     * drop a header that a CI checkout left in the configuration, and helpers that would store the token. */
    const char *url = url_with(remote, "");
    const char *host = strstr(url, "://") ? strstr(url, "://") + strlen("://") : url;
    g_autofree char *header = g_strdup_printf("http.%s.extraHeader", url);
    g_autofree char *helper = g_strdup_printf("credential.%.*s.helper", (int)(host + strcspn(host, "/") - url), url);
    env = add_setting(add_setting(env, header, ""), "credential.helper", "");
    env = add_setting(
        env, helper,
        "!answer() { printf 'username=%s\\npassword=%s\\n' \"$UNSKIP_GIT_USER\" \"$UNSKIP_GIT_TOKEN\"; }; answer");
    env = g_environ_setenv(env, "UNSKIP_GIT_USER", remote->user, TRUE);
    return g_environ_setenv(env, "UNSKIP_GIT_TOKEN", remote->token, TRUE);
}

static GString *run_remote(const Remote *remote, const char *const *argv, GError **error)
{
    g_auto(GStrv) env = environment(remote);

    for (guint attempt = 1;; attempt++) {
        g_autoptr(GError) cause = NULL;
        GString *output = command_run(argv, remote->repo->root, env, NULL, &cause);

        if (output)
            return output;
        if (attempt == ATTEMPTS || strstr(cause->message, "rejected") || !hw_sleep(attempt / 2.0)) {
            g_autoptr(GString) message = g_string_new(cause->message);

            if (remote->token)
                g_string_replace(message, remote->token, "***", 0);
            fail(error, STATUS_OUTSIDE_FAILED, "%s with the remote %s: %s", argv[1], remote->name, message->str);
            return NULL;
        }
    }
}

char *remote_default_branch(const Remote *remote, GError **error)
{
    static const char prefix[] = "ref: refs/heads/";
    const char *const argv[] = {"git", "ls-remote", "--symref", "--", address_of(remote), "HEAD", NULL};
    g_autoptr(GString) output = run_remote(remote, argv, error);

    if (output && g_str_has_prefix(output->str, prefix))
        return g_strndup(output->str + strlen(prefix), strcspn(output->str + strlen(prefix), "\t"));
    if (output)
        fail(error, STATUS_BAD_INPUT, "the remote %s has no default branch; set `bot.base`", remote->name);
    return NULL;
}

static gboolean fetch(const Remote *remote, const char *refspec, const char *how, GError **error)
{
    const char *const argv[] = {"git",
                                "fetch",
                                how,
                                "--no-tags",
                                "--no-recurse-submodules",
                                "--no-write-fetch-head",
                                "--refmap=",
                                "--",
                                address_of(remote),
                                refspec,
                                NULL};
    g_autoptr(GString) output = run_remote(remote, argv, error);

    return output != NULL;
}

gboolean remote_fetch(const Remote *remote, const char *branch, git_oid *tip, GError **error)
{
    return remote_fetch_ref(remote, interned("refs/heads/%s", branch), tip, error);
}

gboolean remote_fetch_ref(const Remote *remote, const char *ref, git_oid *tip, GError **error)
{
    g_autofree char *line = g_strconcat("\t", ref, "\n", NULL);
    const char *const list[] = {"git", "ls-remote", "--", address_of(remote), ref, NULL};
    g_autoptr(GString) listed = run_remote(remote, list, error);

    *tip = (git_oid){0};
    if (!listed || !strstr(listed->str, line))
        return listed != NULL;

    /* A name of its own for each run: no two runs meet, and a lock left by a killed one is in nobody's way. */
    g_autofree char *local = g_strdup_printf("refs/unskip/fetched-%08x", g_random_int());
    g_autofree char *refspec = g_strdup_printf("+%s:%s", ref, local);
    if (!fetch(remote, refspec, "--quiet", error))
        return FALSE;
    if (git_reference_name_to_id(tip, remote->repo->git, local) != 0)
        return repo_fail(error, "cannot read what was fetched of %s", ref);
    git_reference_remove(remote->repo->git, local);
    return TRUE;
}

gboolean remote_fetch_commit(const Remote *remote, const git_oid *commit, GError **error)
{
    g_autoptr(git_tree) tree = repo_tree(remote->repo->git, commit);

    return tree || fetch(remote, intern(git_oid_tostr_s(commit)), "--quiet", error);
}

gboolean remote_deepen(const Remote *remote, const char *branch)
{
    return git_repository_is_shallow(remote->repo->git) == 1 &&
           fetch(remote, interned("refs/heads/%s", branch), "--deepen=500", NULL);
}

gboolean remote_push(const Remote *remote, const char *branch, const git_oid *old, const git_oid *new, GError **error)
{
    return remote_push_ref(remote, interned("refs/heads/%s", branch), old, new, error);
}

gboolean remote_push_ref(const Remote *remote, const char *ref, const git_oid *old, const git_oid *new, GError **error)
{
    g_autofree char *lease =
        g_strdup_printf("--force-with-lease=%s:%s", ref, git_oid_is_zero(old) ? "" : git_oid_tostr_s(old));
    g_autofree char *refspec = g_strdup_printf("%s:%s", git_oid_tostr_s(new), ref);
    const char *const argv[] = {"git", "push", "--quiet", lease, "--", address_of(remote), refspec, NULL};
    g_autoptr(GString) output = run_remote(remote, argv, error);

    return output != NULL;
}
