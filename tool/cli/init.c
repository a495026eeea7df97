/* `unskip init`: writes a configuration from the findings and from what the build system tells. */
#include "tool/base/embedded.h"
#include "tool/cli/cli.h"
#include "tool/forge/forge.h"
#include "tool/project/detect.h"
#include "tool/project/discover.h"
#include "tool/project/guess.h"
#include "tool/project/vendored.h"
#include "tool/scan/walk.h"
#include <string.h>
#include <sys/utsname.h>

/* What the file is to say, beside the findings. */
typedef struct {
    Detected *detected; /* NULL if the build needs a command */
    GPtrArray *options, *tags;
    GPtrArray *programs; /* names of the suites that the build system gave */
    gboolean ready;
} Found;

/* A script at the root knows more than a build system in a directory below it. */
static Detected likeliest_system(const Cli *cli, const GPtrArray *findings)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new();

    EACH (const Finding, finding, findings)
        g_ptr_array_add(files, finding->file);

    g_autoptr(GPtrArray) all = detect_all(cli->root, files);
    const Detected *chosen = detect_likeliest(all, cli->preset != NULL);
    if (!chosen || (chosen->directory && guess_has_script(cli->root)))
        return (Detected){0};
    return (Detected){chosen->system, document_text(cli->config->document, chosen->directory)};
}

static void take_project(const Config *config, const Workspace *workspace, Found *found)
{
    const HwTarget *target = config->targets->pdata[0];
    const Build *build = config->builds->pdata[0];

    *found->detected = (Detected){system_named(build->system), build->directory};

    EACH (const Project, project, workspace->projects)
        hw_add_list(found->options, project->turned_on);
    EACH (const HwSuite, suite, config->suites)
        strings_add(found->programs, suite->name);
    g_ptr_array_set_size(found->tags, 0);
    for (char **tag = target->tags; *tag; tag++)
        strings_add(found->tags, *tag);
    found->ready = found->programs->len || !workspace->projects->len;
}

/* Configures HEAD as a sweep would. If that fails, the file is still the place where the user mends it. */
static gboolean try_system(Cli *cli, const GPtrArray *findings, Found *found, GError **error)
{
    g_autoptr(Workspace) workspace = workspace_open(cli->repo, (guint)cli->jobs, error);
    g_autoptr(GError) cause = NULL;

    if (!workspace)
        return FALSE;

    if (repo_resolve(cli->repo, "HEAD", &workspace->commit, &cause) &&
        project_discover(workspace, cli->config, findings, &cause))
        take_project(cli->config, workspace, found);
    else if (!hw_interrupted())
        diagnose("warning: %s", cause->message);
    return !hw_interrupted() || fail(error, STATUS_INTERRUPTED, "interrupted");
}

static char *builds_text(const Cli *cli, const Found *found)
{
    if (found->detected)
        return detect_lines(found->detected, DEFAULT_BUILD, found->options, cli->preset, "");
    return g_strconcat("builds:\n  - name: " DEFAULT_BUILD "\n"
                       "    # Run by sh in a copy of HEAD. It has to leave the test programs in $UNSKIP_BUILD_DIR.\n"
                       "    command: >-\n      ",
                       guess_build_command(cli->root), NULL);
}

/* With a build system, the guesses stand as comments: the file has to run as it is. */
static char *suites_section(const Cli *cli, const GPtrArray *findings, const Found *found)
{
    g_autofree char *guesses = guess_suites(cli->root, findings);
    GString *text = g_string_new("suites:");

    g_string_append(text, guesses);
    if (!found->detected)
        return g_string_free(text, FALSE);

    g_autoptr(GString) heading = g_string_new(NULL);
    g_string_printf(heading, "Each sweep asks %s for the test programs that hold workarounds%s\n",
                    found->detected->system->title, found->programs->len ? ". Now they are:" : ".");
    EACH (const char, name, found->programs)
        g_string_append_printf(heading, "  %s\n", name);
    g_string_append(heading, "A suite here adds to them, or replaces the one of its name.\n");
    g_string_replace(g_string_prepend(text, heading->str), "\n", "\n# ", 0);
    return g_string_free(g_string_prepend(text, "# "), FALSE);
}

static GString *starting_configuration(const Cli *cli, const GPtrArray *findings, const Found *found)
{
    g_autoptr(GPtrArray) packs = strings_new();

    strings_add(packs, "gtest");
    EACH (const Finding, finding, findings) {
        g_autofree char *pack = g_strndup(finding->rule->id, strcspn(finding->rule->id, "/"));

        strings_add(packs, pack);
    }

    g_autofree char *count = g_strdup_printf("%u workaround%s", findings->len, plural(findings->len));
    g_autofree char *pack_list = strings_join(packs, ", ");
    g_autofree char *tags = strings_join(found->tags, ", ");
    g_autofree char *builds = builds_text(cli, found);
    g_autofree char *suites = suites_section(cli, findings, found);
    GString *text = g_string_new(embedded_text("tool/cli/init.yaml.in"));
    /* From the end, so that no text of the user's is taken for a later mark. */
    g_string_replace(text, "@SUITES@", suites, 1);
    g_string_replace(text, "@PRESET@", guess_target_lines(cli->root), 1);
    g_string_replace(text, "@TAGS@", tags, 1);
    g_string_replace(text, "@BUILDS@", builds, 1);
    g_string_replace(text, "@PACKS@", pack_list, 1);
    g_string_replace(text, "@COUNT@", count, 1);
    return text;
}

static GString *describe_repository(Cli *cli, const GPtrArray *all_findings, const GPtrArray *paths, gboolean *ready,
                                    GError **error)
{
    g_autoptr(GPtrArray) findings = g_ptr_array_new();
    g_autoptr(GPtrArray) options = strings_new();
    g_autoptr(GPtrArray) tags = strings_new();
    g_autoptr(GPtrArray) programs = strings_new();
    struct utsname machine;

    vendored_hold(&(VendoredScope){cli->config, cli->repo, NULL, cli->root, paths}, all_findings);
    EACH (Finding, finding, all_findings)
        if (!finding->vendored_in && !finding->is_design)
            g_ptr_array_add(findings, finding);

    Detected detected = likeliest_system(cli, findings);
    Found found = {detected.system ? &detected : NULL, options, tags, programs, FALSE};

    if ((cli->options && !found.detected) ||
        (cli->preset && !(found.detected && found.detected->system->has_presets))) {
        fail(error, STATUS_BAD_INPUT, "%s: found no build system that takes it", cli->preset ? "--preset" : "--option");
        return NULL;
    }
    uname(&machine);
    hw_add_words(tags, "linux", machine.machine, NULL);
    for (char **option = cli->options; option && *option; option++)
        hw_add_words(options, *option, NULL);

    if (found.detected && cli->repo && !try_system(cli, findings, &found, error))
        return NULL;
    *ready = found.ready;
    return starting_configuration(cli, findings, &found);
}

/* The project's code may run, and must not see a forge's token, not even one that an earlier configuration names. */
static void hide_tokens(Config *config, const char *file)
{
    Config *earlier = config_load(file, NULL);

    g_hash_table_unref(forge_take_secrets(&(earlier ? earlier : config)->forge, FALSE));
    g_clear_pointer(&earlier, config_free);
}

static gboolean run(Cli *cli, GError **error)
{
    gboolean ready = FALSE;

    cli_locate(cli, NULL);

    g_autofree char *file =
        cli->config_file ? g_strdup(cli->config_file) : g_build_filename(cli->root, CONFIG_NAME, NULL);
    if (!cli->dry_run && (g_file_test(file, G_FILE_TEST_EXISTS) || g_file_test(file, G_FILE_TEST_IS_SYMLINK)))
        return fail(error, STATUS_BAD_INPUT, "%s exists already; `unskip init --dry-run` prints a new one", file);
    if (!(cli->config = config_load(NULL, error)))
        return FALSE;
    hide_tokens(cli->config, file);
    cli->config->options = cli->options;
    cli->config->preset = cli->preset;

    g_autoptr(GPtrArray) paths = cli_paths(cli, error);
    const Walk walk = {cli->root,
                       paths,
                       (char *[]){"third_party/*", NULL},
                       (guint)cli->jobs,
                       cli->repo ? repo_ignores : NULL,
                       cli->repo,
                       FALSE,
                       NULL,
                       FALSE};
    g_autoptr(Scan) scan = walk_scan(cli->config->rules, &walk, error);
    g_autoptr(GString) text = scan ? describe_repository(cli, scan->findings, paths, &ready, error) : NULL;
    if (!text)
        return FALSE;
    if (cli->dry_run)
        return cli_write(text, error);
    if (!g_file_set_contents(file, text->str, (gssize)text->len, error))
        return FALSE;
    cli_say(cli, "Wrote %s. %s", file,
            ready ? "`unskip fix` can run with it as it is."
                  : "Check its build and test programs, then run `unskip doctor`.");
    return TRUE;
}

const Command command_init = {
    "init",
    "",
    "Write a commented starting configuration from what is in the repository.",
    "  unskip init\n"
    "  unskip init --dry-run           prints it instead",
    0,
    0,
    run,
};
