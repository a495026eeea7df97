#include "tool/cli/stretch.h"

#include "hw/words.h"
#include "tool/cli/flags.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* In a saved word, this stands for the working tree, since the next stretch may run in another clone. */
#define ROOT_MARK "{root}"

/* Words may hold any bytes, and JSON may not. */
static json_t *words_to_json(const Cli *cli, const GPtrArray *words)
{
    const gsize length = strlen(cli->root);
    json_t *array = json_array();

    EACH (const char, word, words) {
        const gboolean inside = g_str_has_prefix(word, cli->root) && strchr("/", word[length]);
        g_autofree char *escaped = g_uri_escape_string(word + (inside ? length : 0), "/=:, ", TRUE);

        json_array_append_new(array, json_string(interned("%s%s", inside ? ROOT_MARK : "", escaped)));
    }
    return array;
}

static GPtrArray *words_from_json(const Cli *cli, const json_t *array)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new();
    GPtrArray *words = strings_new();

    json_add_interned(array, texts);
    EACH (const char, text, texts) {
        const gboolean inside = g_str_has_prefix(text, ROOT_MARK);
        g_autofree char *rest = g_uri_unescape_string(text + (inside ? strlen(ROOT_MARK) : 0), NULL);

        g_ptr_array_add(words, g_strconcat(inside ? cli->root : "", rest, NULL));
    }
    return words;
}

static json_t *flags_to_json(const Cli *cli, FlagScope scope)
{
    json_t *object = json_object();

    for (const Flag *flag = flags; flag->name; flag++) {
        g_autoptr(GPtrArray) values = flag_values(flag, cli);

        if (flag->scope == scope && values->len)
            json_object_set_new(object, flag->name, words_to_json(cli, values));
    }
    return object;
}

static Beginning beginning_of(const Cli *cli, const Command *command)
{
    g_autoptr(GPtrArray) arguments = strings_new();
    g_autoptr(GPtrArray) here = strings_new();
    g_autofree char *directory = realpath(".", NULL);

    hw_add_all(arguments, cli->arguments);
    g_ptr_array_add(here, g_strdup(directory ? directory : cli->root));

    json_t *saved = json_pack("{s:s, s:o}", "name", command->name, "flags", flags_to_json(cli, SCOPE_SWEEP));
    g_autofree char *terms = json_dumps(saved, JSON_COMPACT);
    json_object_set_new(saved, "renewable", flags_to_json(cli, SCOPE_RENEWABLE));
    json_object_set_new(saved, "arguments", words_to_json(cli, arguments));
    json_object_set_new(saved, "directory", words_to_json(cli, here));
    return (Beginning){saved, text_digest(terms), NULL};
}

static void make_absolute(char **path)
{
    g_autofree char *given = *path;

    *path = given ? g_canonicalize_filename(given, NULL) : NULL;
}

static gboolean run(Cli *cli, const Command *command, GError **error)
{
    cli->exchange.beginning = beginning_of(cli, command);
    cli->stages = cli->stages ? cli->stages : json_array();
    json_object_set(cli->exchange.beginning.command, "stages", cli->stages);
    return command->run(cli, error) &&
           (cli->waits || cli->dry_run || exchange_finish(&cli->exchange, cli->repo, error));
}

static gboolean open_exchange(Cli *cli, gboolean imports, GError **error)
{
    if (!*cli->export_directory)
        return fail(error, STATUS_BAD_INPUT, "expected the name of a directory");
    make_absolute(&cli->export_directory);
    make_absolute(&cli->config_file);
    make_absolute(&cli->state);
    cli->exchange = (Exchange){.directory = cli->export_directory, .imports = imports};
    return cli_require_repo(cli, error);
}

gboolean stretch_begin(Cli *cli, const Command *command, GError **error)
{
    if (cli->dry_run)
        return fail(error, STATUS_BAD_INPUT, "--dry-run does not go with --export; give it to `unskip import`");
    return open_exchange(cli, FALSE, error) && run(cli, command, error);
}

static gboolean take_flag(Cli *cli, const Flag *flag, const json_t *command, GError **error)
{
    const json_t *group = json_object_get(command, flag->scope == SCOPE_SWEEP ? "flags" : "renewable");
    g_autoptr(GPtrArray) saved = words_from_json(cli, json_object_get(group, flag->name));
    g_autoptr(GPtrArray) given = flag_values(flag, cli);
    g_autofree char *shown = strings_join(saved, " ");

    if (!given->len && saved->len)
        flag_set_values(flag, cli, saved);
    return !given->len || flag->scope != SCOPE_SWEEP || g_strv_equal(hw_vector(given), hw_vector(saved)) ||
           fail(error, STATUS_BAD_INPUT,
                "--%s: the sweep was begun with %s\n  help: leave it out, since `import` remembers it, or export anew",
                flag->name, saved->len ? shown : "none");
}

/* Makes `cli` what it was for the first stretch, and gives the command. */
static const Command *recall(Cli *cli, const json_t *saved, GError **error)
{
    g_autoptr(GPtrArray) arguments = words_from_json(cli, json_object_get(saved, "arguments"));
    g_autoptr(GPtrArray) directory = words_from_json(cli, json_object_get(saved, "directory"));
    const Command *const *command = cli->commands;

    while (*command && g_strcmp0((*command)->name, json_string_value(json_object_get(saved, "name"))) != 0)
        command++;
    if (!*command || !directory->len) {
        fail(error, STATUS_BAD_INPUT, "the sweep was exported by another version of unskip\n  help: export anew");
        return NULL;
    }
    for (const Flag *flag = flags; flag->name; flag++)
        if (flag->scope != SCOPE_PROCESS && !take_flag(cli, flag, saved, error))
            return NULL;
    if (arguments->len && chdir(directory->pdata[0]) != 0) {
        fail(error, STATUS_BAD_INPUT, "the sweep was begun in %s: %s", (char *)directory->pdata[0], g_strerror(errno));
        return NULL;
    }
    g_strfreev(cli->arguments);
    cli->arguments = g_strdupv((char **)hw_vector(arguments));
    return *command;
}

gboolean stretch_go_on(Cli *cli, GError **error)
{
    if (!open_exchange(cli, TRUE, error))
        return FALSE;

    g_autoptr(ExportState) saved = export_state_load(cli->repo->records, error);
    if (*error)
        return FALSE;
    if (!saved && exchange_has_remains(cli->repo))
        return exchange_finish(&cli->exchange, cli->repo, error);
    if (!saved)
        return fail(error, STATUS_BAD_INPUT,
                    "%s knows of no sweep that waits for results, so any results are earlier ones\n"
                    "  help: `unskip export` begins one; give both commands the same --state",
                    cli->repo->records);

    const Command *command = recall(cli, saved->beginning.command, error);
    const char *first = json_string_value(json_object_get(saved->beginning.command, FIRST_COMMIT_KEY));

    git_oid_fromstr(&cli->begun_at, first ? first : saved->commit);
    cli->stages = json_incref(json_object_get(saved->beginning.command, "stages"));
    g_clear_pointer(&saved, export_state_free);
    return command && run(cli, command, error);
}
