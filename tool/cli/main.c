/* Reads the command line and hands over to one command. */
#include "hw/words.h"
#include "tool/cli/flags.h"
#include "tool/cli/generate.h"
#include "tool/cli/stretch.h"
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MOST_JOBS = 256 };

#ifdef __SANITIZE_ADDRESS__
enum { LEAKS_ARE_CHECKED = TRUE };
#else
enum { LEAKS_ARE_CHECKED = FALSE };
#endif

static const Command *const commands[] = {
    &command_scan,    &command_verify,  &command_fix,    &command_quarantine, &command_edit,
    &command_explain, &command_restore, &command_init,   &command_doctor,     &command_hook,
    &command_bot,     &command_export,  &command_import, &command_bisect,     NULL};

static void print_overview(FILE *stream)
{
    fputs("unskip finds test workarounds, proves on the targets which are stale, and removes them.\n\n"
          "Usage: unskip COMMAND [OPTION...]\n\nCommands:\n",
          stream);
    for (gsize i = 0; commands[i]; i++)
        fprintf(stream, "  %-10s %s\n", commands[i]->name, commands[i]->summary);
    fputs("\n`unskip COMMAND --help` shows options and examples; `unskip --version` the version.\n"
          "Exit status: 0 done, 1 a check failed, 2 bad usage, configuration or input,\n"
          "3 a build, target or forge failed.\n",
          stream);
}

static gboolean check_flags(Cli *cli, const Command *command, GError **error)
{
    if (g_strv_length(cli->arguments) < command->fewest_arguments ||
        g_strv_length(cli->arguments) > command->most_arguments)
        return fail(error, STATUS_BAD_INPUT, "usage: unskip %s [OPTION...] %s", command->name, command->usage);
    cli->format = report_formats;
    while (cli->format_name && !g_str_equal(cli->format->name, cli->format_name))
        cli->format++;
    if (cli->state && !*cli->state)
        return fail(error, STATUS_BAD_INPUT, "--state: expected the name of a directory");
    if (cli->timeout < 0)
        return fail(error, STATUS_BAD_INPUT, "--timeout: expected seconds above 0, not %d", cli->timeout);
    if (cli->jobs < 1)
        return fail(error, STATUS_BAD_INPUT, "-j: expected a number from 1");
    if (cli->max_minutes && !pattern_in(PATTERN("\\A(?=.*[1-9])\\d*\\.?\\d+\\z"), cli->max_minutes))
        return fail(error, STATUS_BAD_INPUT, "--max-minutes: '%s' is not a number above 0", cli->max_minutes);
    cli->jobs = MIN(cli->jobs, MOST_JOBS);
    if (cli->directory && chdir(cli->directory) != 0)
        return fail(error, STATUS_BAD_INPUT, "-C %s: %s", cli->directory, g_strerror(errno));
    for (char **version = cli->sdk_versions; version && *version; version++)
        if (!g_ascii_isdigit(**version) && !g_str_equal(*version, "unknown"))
            return fail(error, STATUS_BAD_INPUT, "--sdk-version: '%s' is not one of a version such as 2.31, unknown",
                        *version);
    return TRUE;
}

/* Takes the command's name out of the words, wherever among the flags it stands, and opens up `-j4`. */
static const char *split_words(char **argv, GPtrArray *words)
{
    const char *name = NULL;

    g_ptr_array_add(words, g_strdup("unskip"));
    for (char **word = argv + 1; *word; word++) {
        const gboolean is_value = flags_take_value(word[-1]);

        if (!name && !is_value && **word != '-')
            name = *word;
        else if (!is_value && g_str_has_prefix(*word, "-j") && g_ascii_isdigit((*word)[2]))
            g_ptr_array_add(words, g_strconcat("--jobs=", *word + 2, NULL));
        else
            g_ptr_array_add(words, g_strdup(*word));
    }
    return name;
}

static gboolean run(Cli *cli, const Command *command, GPtrArray *words, GError **error)
{
    return flags_parse(cli, command, (char *const *)hw_vector(words), error) && check_flags(cli, command, error) &&
           (cli->export_directory ? stretch_begin(cli, command, error) : command->run(cli, error));
}

static void cli_clear(Cli *cli)
{
    flags_clear(cli);
    g_free(cli->root);
    json_decref(cli->exchange.beginning.command);
    json_decref(cli->stages);
    g_clear_pointer(&cli->scan, scan_free);
    g_clear_pointer(&cli->cache, cache_free);
    g_clear_pointer(&cli->trend, trend_free);
    g_clear_pointer(&cli->config, config_free);
    g_clear_pointer(&cli->repo, repo_free);
    g_clear_error(&cli->repo_error);
}

int main(G_GNUC_UNUSED int argc, char **argv)
{
    g_autoptr(GPtrArray) words = strings_new();
    g_autoptr(GError) error = NULL;
    const char *name = split_words(argv, words);
    Cli cli = {.jobs = (int)g_get_num_processors(), .commands = commands};

    g_setenv("CHARSET", "UTF-8", FALSE);        /* GLib's help text has a character outside ASCII */
    g_setenv("LIBCLANG_NOTHREADS", "1", FALSE); /* or it starts a thread for each parse, and waits for it */
    signal(SIGXFSZ, SIG_IGN);                   /* a file size limit then fails a write like a full disk */
    if (!name && strings_contain(words, "--version"))
        return puts("unskip " UNSKIP_VERSION) < 0;
    if (!name && words->len == 2 && g_str_has_prefix(words->pdata[1], GENERATE_FLAG))
        return generate((const char *)words->pdata[1] + strlen(GENERATE_FLAG), commands);
    if (!name || g_str_equal(name, "help")) {
        const gboolean asked = name || strings_contain(words, "--help") || strings_contain(words, "-h");

        print_overview(asked ? stdout : stderr);
        return asked ? STATUS_DONE : STATUS_BAD_INPUT;
    }
    for (gsize i = 0; commands[i]; i++) {
        if (!g_str_equal(commands[i]->name, name))
            continue;
        if (!run(&cli, commands[i], words, &error)) {
            diagnose("unskip: %s", hw_interrupted() ? "interrupted" : error->message);
            cli.status = hw_interrupted() ? STATUS_INTERRUPTED : error_status(error);
        }
        if (!LEAKS_ARE_CHECKED && fflush(NULL) == 0)
            _exit((int)cli.status); /* LLVM's exit handlers take a tenth of the time of a whole scan */
        cli_clear(&cli);
        return (int)cli.status;
    }
    diagnose("unskip: there is no command '%s'; `unskip --help` lists them", name);
    return STATUS_BAD_INPUT;
}
