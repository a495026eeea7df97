#include "tool/cli/cli.h"

#include "tool/cli/provenance.h"
#include "tool/scan/compare.h"
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A path that is not there, as in a sparse checkout, is only made absolute. */
static char *resolve(const char *path)
{
    g_autofree char *real = realpath(path, NULL);

    return g_canonicalize_filename(real ? real : path, NULL);
}

static const char *below(const char *root, const char *path)
{
    const gsize length = g_str_equal(root, "/") ? 0 : strlen(root);

    return g_str_has_prefix(path, root) && strchr("/", path[length]) ? path + length + (path[length] == '/') : NULL;
}

static void open_at(Cli *cli, const char *directory)
{
    g_clear_pointer(&cli->repo, repo_free);
    g_clear_error(&cli->repo_error);
    g_free(cli->root);
    cli->repo = repo_open(directory, &cli->repo_error);
    cli->root = resolve(cli->repo ? cli->repo->root : directory);
    if (cli->repo && cli->state) {
        g_free(cli->repo->records);
        cli->repo->records = g_canonicalize_filename(cli->state, NULL);
    }
}

void cli_locate(Cli *cli, const char *path)
{
    g_autofree char *named = path ? g_canonicalize_filename(path, NULL) : NULL;
    g_autofree char *real = path ? resolve(path) : NULL;

    open_at(cli, ".");
    if (!path)
        return;

    const gboolean inside = below(cli->root, named) || below(cli->root, real);
    if (inside && (cli->repo || cli->arguments[1]))
        return;

    g_autofree char *directory = g_file_test(real, G_FILE_TEST_IS_DIR) ? g_strdup(real) : g_path_get_dirname(real);
    open_at(cli, directory);
    if (inside && !cli->repo)
        open_at(cli, ".");
}

gboolean cli_require_repo(Cli *cli, GError **error)
{
    if (!cli->root)
        cli_locate(cli, NULL);
    if (cli->repo_error) {
        g_propagate_error(error, g_steal_pointer(&cli->repo_error));
        return FALSE;
    }

    return cli->repo ||
           fail(error, STATUS_BAD_INPUT, "%s is not in a git repository, and this command needs one", cli->root);
}

Config *cli_read_config(gconstpointer data, GError **error)
{
    const Cli *cli = data;
    g_autofree char *here = resolve(".");
    g_autofree char *usual =
        g_str_equal(here, cli->root) ? g_strdup(CONFIG_NAME) : g_build_filename(cli->root, CONFIG_NAME, NULL);

    Config *config = config_load(cli->config_file                         ? cli->config_file
                                 : g_file_test(usual, G_FILE_TEST_EXISTS) ? usual
                                                                          : NULL,
                                 error);
    if (!config)
        return NULL;
    config->options = cli->options;
    config->preset = cli->preset;
    config->narrow |= cli->narrow;

    if (cli->timeout)
        config_force_timeout(config, cli->timeout);
    return config;
}

gboolean cli_load_config(Cli *cli, GError **error)
{
    return (cli->config = cli_read_config(cli, error)) != NULL;
}

Remote cli_remote(const Cli *cli)
{
    const char *name = config_remote(cli->config);
    g_autofree char *url = repo_setting(cli->repo, interned("remote.%s.url", name));

    return (Remote){.repo = cli->repo, .name = name, .url = intern(url)};
}

char *cli_relative_path(const Cli *cli, const char *path, GError **error)
{
    g_autofree char *real = resolve(path);
    const char *relative = below(cli->root, real);

    if (!relative)
        fail(error, STATUS_BAD_INPUT, "%s lies outside %s", path, cli->root);
    return g_strdup(relative);
}

GPtrArray *cli_paths(const Cli *cli, GError **error)
{
    g_autoptr(GPtrArray) paths = strings_new();

    for (char **argument = cli->arguments; *argument; argument++) {
        g_autofree char *path = cli_relative_path(cli, *argument, error);

        if (!path)
            return NULL;
        strings_add(paths, path);
    }
    if (!paths->len)
        strings_add(paths, "");
    return g_steal_pointer(&paths);
}

gboolean cli_check_id(const char *id, GError **error)
{
    enum { SHORTEST_ID = 4 };

    return strlen(id) >= SHORTEST_ID ||
           fail(error, STATUS_BAD_INPUT, "give at least %d characters of the id", SHORTEST_ID);
}

Finding *cli_finding_with(const GPtrArray *findings, const char *id, GError **error)
{
    Finding *found = NULL;
    guint count = 0;

    if (!cli_check_id(id, error))
        return NULL;
    EACH (Finding, finding, findings) {
        if (g_str_has_prefix(finding->id, id)) {
            found = finding;
            count++;
        }
    }
    if (count > 1)
        fail(error, STATUS_BAD_INPUT, "%u findings begin with '%s'; give more of the id", count, id);
    else if (!count)
        fail(error, STATUS_BAD_INPUT, "no workaround has the id '%s'; `unskip scan` lists them", id);
    return count == 1 ? found : NULL;
}

static gboolean is_chosen(char *const *choices, const char *name)
{
    return !choices || g_strv_contains((const char *const *)choices, name);
}

static gboolean has_version(char *const *versions, const char *version)
{
    for (char *const *wanted = versions; wanted && *wanted; wanted++)
        if (g_str_equal(*wanted, "unknown") ? !version : version && version_compare(version, *wanted) == 0)
            return TRUE;
    return !versions;
}

gboolean cli_write(const GString *text, GError **error)
{
    return (fwrite(text->str, 1, text->len, stdout) == text->len && fflush(stdout) == 0) ||
           fail(error, STATUS_OUTSIDE_FAILED, "cannot write the output: %s", g_strerror(errno));
}

gboolean cli_report(const Cli *cli, Report report, GError **error)
{
    g_autoptr(GPtrArray) shown = g_ptr_array_new();
    g_autoptr(GString) out = g_string_new(NULL);
    const char *no_colour = g_getenv("NO_COLOR");

    EACH (Decision, decision, report.decisions) {
        const Finding *finding = decision->finding;

        if (is_chosen(cli->kinds, kind_names[finding->kind]) && has_version(cli->sdk_versions, finding->sdk_version) &&
            is_chosen(cli->verdicts,
                      verdict_names[!decision->verdict && finding->hold ? VERDICT_HELD : decision->verdict]))
            g_ptr_array_add(shown, decision);
    }

    g_auto(Provenance) provenance = cli->format->shows_provenance ? provenance_of(cli, shown) : (Provenance){0};
    report.provenance = &provenance;
    report.trend = cli->trend;
    report.unfiltered = report.decisions;
    report.decisions = shown;
    report.in_full = cli->verdicts != NULL;
    report.colour = isatty(STDOUT_FILENO) && !(no_colour && *no_colour) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
    cli->format->write(out, &report);
    return cli_write(out, error);
}

void cli_say(const Cli *cli, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autofree char *shown = text_printable(message);
    FILE *stream = cli->format->write == report_text ? stdout : stderr;
    fprintf(stream, "%s\n", shown);
    fflush(stream);
}

GHashTable *cli_texts_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

void cli_texts_add(GHashTable *texts, const char *path, GBytes *bytes)
{
    if (bytes)
        g_hash_table_insert(texts, g_strdup(path), g_strndup(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)));
}

gboolean cli_check(Cli *cli, const Scan *before, const Scan *after, GHashTable *old_texts, GError **error)
{
    g_autoptr(GPtrArray) failing =
        compare_findings(before->findings, after->findings, old_texts, cli->config->rules, cli->config->hook_require);

    cli->status = failing->len ? STATUS_CHECK_FAILED : STATUS_DONE;
    return cli_report(cli, (Report){.decisions = failing, .objections = TRUE}, error);
}
