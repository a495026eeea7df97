/* Reads the command line and hands over to one command. */
#include "tool/cli/cli.h"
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
    &command_scan,   &command_verify, &command_fix, &command_edit,   &command_explain, &command_restore, &command_init,
    &command_doctor, &command_hook,   &command_bot, &command_export, &command_import,  &command_bisect};

static void print_overview(FILE *stream)
{
    fputs("unskip finds test workarounds, proves on the targets which are stale, and removes them.\n\n"
          "Usage: unskip COMMAND [OPTION...]\n\nCommands:\n",
          stream);
    for (gsize i = 0; i < G_N_ELEMENTS(commands); i++)
        fprintf(stream, "  %-8s %s\n", commands[i]->name, commands[i]->summary);
    fputs("\n`unskip COMMAND --help` shows options and examples; `unskip --version` the version.\n"
          "Exit status: 0 done, 1 a check failed, 2 bad usage, configuration or input,\n"
          "3 a build, target or forge failed.\n",
          stream);
}

static void add_options(GOptionContext *context, Cli *cli, unsigned flags)
{
    const struct {
        unsigned flag;
        GOptionEntry entry;
    } options[] = {
        {0, {"directory", 'C', 0, G_OPTION_ARG_FILENAME, &cli->directory, "Run as if started in DIR", "DIR"}},
        {0, {"config", 0, 0, G_OPTION_ARG_FILENAME, &cli->config_file, "Read FILE instead of " CONFIG_NAME, "FILE"}},
        {0,
         {"format", 0, 0, G_OPTION_ARG_FILENAME, &cli->format_name, "text, json, sarif, markdown or html", "FORMAT"}},
        {0, {"state", 0, 0, G_OPTION_ARG_FILENAME, &cli->state, "Keep the ledger in DIR", "DIR"}},
        {0, {"jobs", 'j', 0, G_OPTION_ARG_INT, &cli->jobs, "Use N threads; builds get it as UNSKIP_JOBS", "N"}},
        {FLAG_FILTERS, {"kind", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &cli->kinds, "Show only these kinds", "KIND,..."}},
        {FLAG_FILTERS,
         {"verdict", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &cli->verdicts, "Show only these verdicts", "VERDICT,..."}},
        {FLAG_FILTERS,
         {"sdk-version", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &cli->sdk_versions,
          "Show only these versions, or `unknown`", "VERSION,..."}},
        {FLAG_SCAN,
         {"since", 0, 0, G_OPTION_ARG_FILENAME, &cli->since, "Apply the hook's check to all that came after REV",
          "REV"}},
        {FLAG_SCAN,
         {"history", 0, 0, G_OPTION_ARG_NONE, &cli->history, "Read git history; implied by `sdk.pin`", NULL}},
        {FLAG_SCAN, {"no-cache", 0, 0, G_OPTION_ARG_NONE, &cli->no_cache, "Neither read nor write the cache", NULL}},
        {FLAG_BRANCH, {"branch", 0, 0, G_OPTION_ARG_FILENAME, &cli->branch, "Commit to this branch", "NAME"}},
        {FLAG_DRY_RUN,
         {"dry-run", 0, 0, G_OPTION_ARG_NONE, &cli->dry_run, "Print what would change, and change nothing", NULL}},
        {FLAG_ANNOTATE,
         {"annotate", 0, 0, G_OPTION_ARG_NONE, &cli->annotate, "Note the SDK version on what still fails", NULL}},
        {FLAG_NARROW,
         {"narrow", 0, 0, G_OPTION_ARG_NONE, &cli->narrow, "Limit workarounds to the targets that need them", NULL}},
        {FLAG_TEST, {"test", 0, 0, G_OPTION_ARG_FILENAME, &cli->test, "Find the release that broke this test", "NAME"}},
        {FLAG_FRESH, {"fresh", 0, 0, G_OPTION_ARG_NONE, &cli->fresh, "Reuse no run from the ledger", NULL}},
        {FLAG_INSTALL,
         {"install", 0, 0, G_OPTION_ARG_NONE, &cli->install, "Install it as git's pre-commit hook", NULL}},
        {FLAG_NO_BUILD, {"no-build", 0, 0, G_OPTION_ARG_NONE, &cli->no_build, "Leave out the builds and suites", NULL}},
        {FLAG_CONFIGURE,
         {"option", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &cli->options, "Pass WORD to the build system as it configures",
          "WORD"}},
        {FLAG_CONFIGURE,
         {"preset", 0, 0, G_OPTION_ARG_FILENAME, &cli->preset, "Configure with this CMake preset", "NAME"}},
        {FLAG_VERBOSE,
         {"verbose", 'v', 0, G_OPTION_ARG_NONE, &cli->verbose, "Show the builds' output as it comes", NULL}},
        {FLAG_PLAN,
         {"plan", 0, 0, G_OPTION_ARG_NONE, &cli->plan, "Print the builds, programs and runs; make none", NULL}},
        {0, {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &cli->arguments, NULL, NULL}},
    };

    for (gsize i = 0; i < G_N_ELEMENTS(options); i++)
        if (!options[i].flag || options[i].flag & flags)
            g_option_context_add_main_entries(context, (const GOptionEntry[]){options[i].entry, {0}}, NULL);
}

/* Splits values at commas, and checks them against `known` if that is given. */
static gboolean read_list(char ***values, const char *flag, const char *const *known, GError **error)
{
    g_autofree char *joined = *values ? g_strjoinv(",", *values) : NULL;
    g_autofree char *choices = known ? g_strjoinv(", ", (char **)known) : NULL;

    if (!joined)
        return TRUE;
    g_strfreev(*values);
    *values = g_strsplit(joined, ",", -1);
    for (char **value = *values; *value; value++)
        if (known ? !g_strv_contains(known, *value) : !g_ascii_isdigit(**value) && !g_str_equal(*value, "unknown"))
            return fail(error, STATUS_BAD_INPUT, "%s: '%s' is not one of %s", flag, *value,
                        choices ? choices : "a version such as 2.31, unknown");
    return TRUE;
}

static gboolean check_flags(Cli *cli, const Command *command, GError **error)
{
    if (!cli->arguments)
        cli->arguments = g_new0(char *, 1);
    if (g_strv_length(cli->arguments) < command->fewest_arguments ||
        g_strv_length(cli->arguments) > command->most_arguments)
        return fail(error, STATUS_BAD_INPUT, "usage: unskip %s [OPTION...] %s", command->name, command->usage);
    for (cli->format = report_formats; cli->format_name && g_strcmp0(cli->format->name, cli->format_name) != 0;
         cli->format++)
        if (!cli->format->name)
            return fail(error, STATUS_BAD_INPUT, "--format: '%s' is not one of text, json, sarif, markdown, html",
                        cli->format_name);
    if (cli->state && !*cli->state)
        return fail(error, STATUS_BAD_INPUT, "--state: expected the name of a directory");
    if (cli->jobs < 1)
        return fail(error, STATUS_BAD_INPUT, "-j: expected a number from 1");
    cli->jobs = MIN(cli->jobs, MOST_JOBS);
    if (cli->directory && chdir(cli->directory) != 0)
        return fail(error, STATUS_BAD_INPUT, "-C %s: %s", cli->directory, g_strerror(errno));
    return read_list(&cli->kinds, "--kind", kind_names, error) &&
           read_list(&cli->verdicts, "--verdict", verdict_names, error) &&
           read_list(&cli->sdk_versions, "--sdk-version", NULL, error);
}

/* Takes the command's name out of the words, wherever among the common flags it stands, and opens up `-j4`. */
static const char *split_words(char **argv, GPtrArray *words)
{
    static const char *const with_value[] = {"-C",       "-j",       "--directory", "--jobs",  "--config",
                                             "--format", "--option", "--preset",    "--state", NULL};
    const char *name = NULL;

    g_ptr_array_add(words, g_strdup("unskip"));
    for (char **word = argv + 1; *word; word++) {
        const gboolean is_value = g_strv_contains(with_value, word[-1]);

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
    g_autofree char *program = g_strconcat("unskip ", command->name, NULL);
    g_autofree char *examples = g_strconcat("Examples:\n", command->examples, NULL);
    g_autoptr(GOptionContext) context = g_option_context_new(command->usage);

    g_ptr_array_add(words, NULL);

    g_auto(GStrv) argv = g_strdupv((char **)words->pdata);
    g_set_prgname(program);
    g_option_context_set_summary(context, command->summary);
    g_option_context_set_description(context, examples);
    add_options(context, cli, command->flags);
    return g_option_context_parse_strv(context, &argv, error) && check_flags(cli, command, error) &&
           command->run(cli, error);
}

static void cli_clear(Cli *cli)
{
    char *const texts[] = {cli->directory, cli->config_file, cli->format_name, cli->branch, cli->since,
                           cli->root,      cli->state,       cli->preset,      cli->test};
    char **const lists[] = {cli->kinds, cli->verdicts, cli->sdk_versions, cli->arguments, cli->options};

    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    for (gsize i = 0; i < G_N_ELEMENTS(lists); i++)
        g_strfreev(lists[i]);
    g_clear_pointer(&cli->scan, scan_free);
    g_clear_pointer(&cli->cache, cache_free);
    g_clear_pointer(&cli->config, config_free);
    g_clear_pointer(&cli->repo, repo_free);
    g_clear_error(&cli->repo_error);
}

int main(G_GNUC_UNUSED int argc, char **argv)
{
    g_autoptr(GPtrArray) words = strings_new();
    g_autoptr(GError) error = NULL;
    const char *name = split_words(argv, words);
    Cli cli = {.jobs = (int)g_get_num_processors()};

    g_setenv("CHARSET", "UTF-8", FALSE);        /* GLib's help text has a character outside ASCII */
    g_setenv("LIBCLANG_NOTHREADS", "1", FALSE); /* or it starts a thread for each batch, and waits for it */
    signal(SIGXFSZ, SIG_IGN);                   /* a file size limit then fails a write like a full disk */
    if (!name && strings_contain(words, "--version"))
        return puts("unskip " UNSKIP_VERSION) < 0;
    if (!name || g_str_equal(name, "help")) {
        const gboolean asked = name || strings_contain(words, "--help") || strings_contain(words, "-h");

        print_overview(asked ? stdout : stderr);
        return asked ? STATUS_DONE : STATUS_BAD_INPUT;
    }
    for (gsize i = 0; i < G_N_ELEMENTS(commands); i++) {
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
