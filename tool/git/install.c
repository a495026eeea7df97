#include "tool/git/install.h"

#include "tool/base/pattern.h"
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define MARK "# added by unskip hook --install"
#define KEPT_NAME "pre-commit.before-unskip"

static char *hooks_directory(const Repo *repo)
{
    g_autofree char *chosen = repo_setting(repo, "core.hooksPath");

    if (chosen && g_str_has_prefix(chosen, "~/"))
        return g_build_filename(g_get_home_dir(), chosen + 2, NULL);
    return chosen ? g_canonicalize_filename(chosen, repo->root)
                  : g_canonicalize_filename("hooks", git_repository_commondir(repo->git));
}

/* Git clients often run hooks with a short PATH, so this program's own path stands behind the plain name. */
static char *call_line(void)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *quoted = g_shell_quote(self ? self : "unskip");

    return g_strdup_printf("\"$(command -v unskip || echo %s)\" hook || exit " MARK "\n", quoted);
}

static gboolean is_active_shell_script(const char *path, const char *text)
{
    const Pattern *shell = PATTERN("\\A#! ?\\S*(?:/env +|/)(?:ba|da|z)?sh\\b.*\\n");

    return pattern_in(shell, text) && !g_file_test(path, G_FILE_TEST_IS_SYMLINK) &&
           g_file_test(path, G_FILE_TEST_IS_EXECUTABLE);
}

static gboolean holds(const char *directory, const char *name)
{
    g_autofree char *path = g_build_filename(directory, name, NULL);

    return g_file_test(path, G_FILE_TEST_EXISTS);
}

char *install_hook(const Repo *repo, GError **error)
{
    g_autofree char *hooks = hooks_directory(repo);
    /* husky rewrites its stubs at each install. They hand over to the scripts one level up, which `sh` runs. */
    const gboolean has_stubs = g_str_has_suffix(hooks, "/_") && holds(hooks, "h");
    g_autofree char *directory = has_stubs ? g_path_get_dirname(hooks) : g_strdup(hooks);
    g_autofree char *path = g_build_filename(directory, "pre-commit", NULL);
    g_autofree char *kept = g_build_filename(directory, KEPT_NAME, NULL);
    g_autofree char *line = call_line();
    g_autofree char *old = NULL;
    g_autoptr(GString) script = g_string_new("#!/bin/sh\n");
    gsize length = 0;

    if (g_file_get_contents(path, &old, &length, NULL) && (strstr(old, MARK) || strstr(old, "unskip hook")))
        return g_strdup_printf("%s already runs unskip.", path);

    /* A shell hook may go by its own name, so it keeps that name and gets one more line. */
    const gboolean in_place = old && (has_stubs || is_active_shell_script(path, old));
    if (in_place)
        g_string_append_len(g_string_truncate(script, 0), old, (gssize)length);
    g_string_insert(
        script,
        g_str_has_prefix(script->str, "#!") && strchr(script->str, '\n') ? (gssize)strcspn(script->str, "\n") + 1 : 0,
        line);
    if (old && !in_place) {
        g_string_append(script,
                        "kept=\"$(dirname \"$0\")/" KEPT_NAME "\"\n[ ! -x \"$kept\" ] || exec \"$kept\" \"$@\"\n");
        if (renameat2(AT_FDCWD, path, AT_FDCWD, kept, RENAME_NOREPLACE) != 0) {
            fail(error, STATUS_BAD_INPUT, "cannot keep the existing hook as %s: %s", kept, g_strerror(errno));
            return NULL;
        }
    }
    g_mkdir_with_parents(directory, 0777);
    if (!g_file_set_contents_full(path, script->str, (gssize)script->len, G_FILE_SET_CONTENTS_CONSISTENT, 0777, error))
        return NULL;
    return g_strdup_printf(
        "Installed in %s.%s%s", path, old ? " The hook that was there still runs after it." : "",
        !has_stubs && holds(hooks, ".gitignore")
            ? " That directory looks generated: if a tool overwrites it, add `unskip hook` to that tool's own settings."
            : "");
}
