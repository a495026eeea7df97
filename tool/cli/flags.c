#include "tool/cli/flags.h"

#include "hw/words.h"

#define SWEEPING "verify fix quarantine bot bisect export"
#define BUILDING SWEEPING " import doctor"
#define FILTERING "scan verify fix import"
#define FILTER_DETAILS "This does not change what is examined or committed."
#define MEMBER(name) .member = offsetof(Cli, name)

static void add_formats(GPtrArray *choices)
{
    for (const Format *format = report_formats; format->name; format++)
        strings_add(choices, format->name);
}

static void add_kinds(GPtrArray *choices)
{
    hw_add_all(choices, (char *const *)kind_names);
}

static void add_verdicts(GPtrArray *choices)
{
    hw_add_all(choices, (char *const *)verdict_names);
}

const Flag flags[] = {
    {"directory", FLAG_TEXT, MEMBER(directory), "DIR", .help = "Run as if started in DIR", .short_form = "-C",
     .scope = SCOPE_PROCESS},
    {"config", FLAG_TEXT, MEMBER(config_file), "FILE", .help = "Read FILE instead of " CONFIG_NAME,
     .scope = SCOPE_RENEWABLE},
    {"format", FLAG_TEXT, MEMBER(format_name), "FORMAT", .help = "text, json, sarif, markdown or html",
     .add_choices = add_formats, .scope = SCOPE_PROCESS},
    {"state", FLAG_TEXT, MEMBER(state), "DIR", .help = "Keep the ledger in DIR",
     .details = "An exported sweep is kept there too. The default is .git/unskip.", .scope = SCOPE_PROCESS},
    {"jobs", FLAG_NUMBER, MEMBER(jobs), "N", .help = "Use N threads; builds get it as UNSKIP_JOBS", .short_form = "-j",
     .scope = SCOPE_PROCESS},
    {"kind", FLAG_COMMA_LIST, MEMBER(kinds), "KIND,...", FILTERING, .help = "Show only these kinds",
     .details = FILTER_DETAILS, .add_choices = add_kinds, .scope = SCOPE_PROCESS},
    {"verdict", FLAG_COMMA_LIST, MEMBER(verdicts), "VERDICT,...", FILTERING, .help = "Show only these verdicts",
     .details = FILTER_DETAILS, .add_choices = add_verdicts, .scope = SCOPE_PROCESS},
    {"sdk-version", FLAG_COMMA_LIST, MEMBER(sdk_versions), "VERSION,...", FILTERING,
     .help = "Show only these versions, or `unknown`", .details = FILTER_DETAILS, .scope = SCOPE_PROCESS},
    {"since", FLAG_TEXT, MEMBER(since), "REV", "scan", .help = "Apply the hook's check to all that came after REV"},
    {"history", FLAG_SWITCH, MEMBER(history), NULL, "scan", .help = "Read git history; implied by `sdk.pin`"},
    {"no-cache", FLAG_SWITCH, MEMBER(no_cache), NULL, "scan", .help = "Neither read nor write the cache"},
    {"branch", FLAG_TEXT, MEMBER(branch), "NAME", "fix quarantine bot export import restore",
     .help = "Commit to this branch", .scope = SCOPE_RENEWABLE},
    {"export", FLAG_TEXT, MEMBER(export_directory), "DIR", "fix quarantine bot",
     .help = "Write the bundles of batch targets into DIR, and end",
     .details = "`unskip import DIR` goes on from there.", .scope = SCOPE_PROCESS},
    {"dry-run", FLAG_SWITCH, MEMBER(dry_run), NULL, "fix quarantine bot import edit restore init",
     .help = "Print what would change, and change nothing", .scope = SCOPE_PROCESS},
    {"annotate", FLAG_SWITCH, MEMBER(annotate), NULL, "fix bot export",
     .help = "Note the SDK version on what still fails"},
    {"narrow", FLAG_SWITCH, MEMBER(narrow), NULL, "verify fix bot export",
     .help = "Limit workarounds to the targets that need them",
     .details = "A disabled test that passes with a looser tolerance gets that instead."},
    {"working-tree", FLAG_SWITCH, MEMBER(working_tree), NULL, "verify fix quarantine",
     .help = "Take the files as they are, and edit them in place",
     .details = "New files count unless git ignores them. Nothing is committed."},
    {"results", FLAG_TEXTS, MEMBER(results), "[TARGET=]PATH", "quarantine",
     .help = "Take the failures from CI's result files, and run nothing",
     .details = "PATH is a file or a directory. It may be given more than once."},
    {"ticket", FLAG_TEXT, MEMBER(ticket), "TEXT", "quarantine", .help = "Name this ticket above each workaround"},
    {"sdk", FLAG_TEXT, MEMBER(sdk), "VERSION", "quarantine", .help = "The SDK's version, where no target says it"},
    {"test", FLAG_TEXTS, MEMBER(tests), "NAME", "bisect quarantine",
     .help = "The test to bisect, or one to quarantine in spite of doubts"},
    {"fresh", FLAG_SWITCH, MEMBER(fresh), NULL, SWEEPING, .help = "Reuse no run from the ledger",
     .details = "No failure is recalled either.", .scope = SCOPE_PROCESS},
    {"max-minutes", FLAG_TEXT, MEMBER(max_minutes), "N", "verify fix bot export import",
     .help = "Spend at most N minutes on tests",
     .details = "They are summed over all devices. The next sweep goes on with what is left."},
    {"timeout", FLAG_NUMBER, MEMBER(timeout), "SECONDS", SWEEPING " doctor", .help = "Wait so long for one test",
     .details = "This replaces the configuration's timeouts and the build system's."},
    {"install", FLAG_SWITCH, MEMBER(install), NULL, "hook", .help = "Install it as git's pre-commit hook"},
    {"no-build", FLAG_SWITCH, MEMBER(no_build), NULL, "doctor", .help = "Leave out the builds and suites"},
    {"option", FLAG_TEXTS, MEMBER(options), "WORD", BUILDING " init",
     .help = "Pass WORD to the build system as it configures", .details = "It may be given more than once."},
    {"preset", FLAG_TEXT, MEMBER(preset), "NAME", BUILDING " init", .help = "Configure with this CMake preset"},
    {"verbose", FLAG_SWITCH, MEMBER(verbose), NULL, BUILDING, .help = "Show the builds' output as it comes",
     .details = "It goes to standard error.", .short_form = "-v", .scope = SCOPE_PROCESS},
    {"plan", FLAG_SWITCH, MEMBER(plan), NULL, "verify", .help = "Print the builds, runs, minutes and jobs; make none",
     .details = "It configures the project, and writes text only."},
    {0},
};

gboolean flag_is_for(const Flag *flag, const Command *command)
{
    g_auto(GStrv) names = flag->commands ? g_strsplit(flag->commands, " ", -1) : NULL;

    return !names || (command && g_strv_contains((const char *const *)names, command->name));
}

char *flag_choices(const Flag *flag, const char *separator)
{
    g_autoptr(GPtrArray) choices = strings_new();

    if (flag->add_choices)
        flag->add_choices(choices);
    return strings_join(choices, separator);
}

gboolean flags_take_value(const char *word)
{
    for (const Flag *flag = flags; flag->name; flag++)
        if (flag->value && ((g_str_has_prefix(word, "--") && g_str_equal(word + 2, flag->name)) ||
                            g_strcmp0(word, flag->short_form) == 0))
            return TRUE;
    return FALSE;
}

static gboolean check_choice(const Flag *flag, const char *value, GError **error)
{
    g_autoptr(GPtrArray) choices = strings_new();

    if (!value || !flag->add_choices)
        return TRUE;
    flag->add_choices(choices);

    g_autofree char *known = strings_join(choices, ", ");
    return strings_contain(choices, value) ||
           fail(error, STATUS_BAD_INPUT, "--%s: '%s' is not one of %s", flag->name, value, known);
}

static gboolean split_list(const Flag *flag, char ***values, GError **error)
{
    if (!*values)
        return TRUE;

    g_autofree char *joined = g_strjoinv(",", *values);
    g_strfreev(*values);
    *values = g_strsplit(joined, ",", -1);
    for (char **value = *values; *value; value++)
        if (!check_choice(flag, *value, error))
            return FALSE;
    return TRUE;
}

static void add_entry(GOptionContext *context, GOptionEntry entry)
{
    g_option_context_add_main_entries(context, (const GOptionEntry[]){entry, {0}}, NULL);
}

gboolean flags_parse(Cli *cli, const Command *command, char *const *words, GError **error)
{
    /* As file names, values may hold any bytes. */
    static const GOptionArg types[] = {[FLAG_SWITCH] = G_OPTION_ARG_NONE,
                                       [FLAG_NUMBER] = G_OPTION_ARG_INT,
                                       [FLAG_TEXT] = G_OPTION_ARG_FILENAME,
                                       [FLAG_TEXTS] = G_OPTION_ARG_FILENAME_ARRAY,
                                       [FLAG_COMMA_LIST] = G_OPTION_ARG_FILENAME_ARRAY};
    g_autofree char *examples = g_strconcat("Examples:\n", command->examples, NULL);
    g_autoptr(GOptionContext) context = g_option_context_new(command->usage);
    g_auto(GStrv) argv = g_strdupv((char **)words);

    g_set_prgname(interned("unskip %s", command->name));
    g_option_context_set_summary(context, command->summary);
    g_option_context_set_description(context, examples);
    for (const Flag *flag = flags; flag->name; flag++)
        if (flag_is_for(flag, command))
            add_entry(context,
                      (GOptionEntry){flag->name, (flag->short_form ? flag->short_form : "-")[1], 0, types[flag->type],
                                     G_STRUCT_MEMBER_P(cli, flag->member), flag->help, flag->value});
    add_entry(context,
              (GOptionEntry){G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &cli->arguments, NULL, NULL});
    if (!g_option_context_parse_strv(context, &argv, error))
        return FALSE;
    if (!cli->arguments)
        cli->arguments = g_new0(char *, 1);
    for (const Flag *flag = flags; flag->name; flag++)
        if ((flag->type == FLAG_TEXT && !check_choice(flag, G_STRUCT_MEMBER(char *, cli, flag->member), error)) ||
            (flag->type == FLAG_COMMA_LIST && !split_list(flag, G_STRUCT_MEMBER_P(cli, flag->member), error)))
            return FALSE;
    return TRUE;
}

void flags_clear(Cli *cli)
{
    for (const Flag *flag = flags; flag->name; flag++) {
        if (flag->type == FLAG_TEXT)
            g_free(G_STRUCT_MEMBER(char *, cli, flag->member));
        else if (flag->type == FLAG_TEXTS || flag->type == FLAG_COMMA_LIST)
            g_strfreev(G_STRUCT_MEMBER(char **, cli, flag->member));
    }
    g_strfreev(cli->arguments);
}

GPtrArray *flag_values(const Flag *flag, const Cli *cli)
{
    gconstpointer member = G_STRUCT_MEMBER_P(cli, flag->member);
    GPtrArray *values = strings_new();

    if (flag->type == FLAG_SWITCH || flag->type == FLAG_NUMBER) {
        if (*(const int *)member)
            hw_add_words(values, flag->type == FLAG_SWITCH ? "" : interned("%d", *(const int *)member), NULL);
    } else if (flag->type == FLAG_TEXT) {
        hw_add_words(values, *(char *const *)member, NULL);
    } else {
        hw_add_all(values, *(char **const *)member);
    }
    return values;
}

void flag_set_values(const Flag *flag, Cli *cli, GPtrArray *values)
{
    gpointer member = G_STRUCT_MEMBER_P(cli, flag->member);

    if (flag->type == FLAG_SWITCH)
        *(gboolean *)member = TRUE;
    else if (flag->type == FLAG_NUMBER)
        *(int *)member = (int)g_ascii_strtoll(values->pdata[0], NULL, 10);
    else if (flag->type == FLAG_TEXT)
        *(char **)member = g_strdup(values->pdata[0]);
    else
        *(char ***)member = g_strdupv((char **)hw_vector(values));
}
