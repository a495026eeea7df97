#include "tool/base/embedded.h"
#include "tool/cli/cli.h"
#include "tool/scan/walk.h"
#include <string.h>
#include <sys/utsname.h>

enum { MOST_GLOBS = 8 };

static const struct {
    const char *file, *command;
} build_systems[] = {
    {"build.sh", "./build.sh --build_dir \"$UNSKIP_BUILD_DIR\" # add the project's own options"},
    {"CMakeLists.txt", "cmake -B \"$UNSKIP_BUILD_DIR\" && cmake --build \"$UNSKIP_BUILD_DIR\" -j \"$UNSKIP_JOBS\""},
    {"meson.build", "meson setup \"$UNSKIP_BUILD_DIR\" && meson compile -C \"$UNSKIP_BUILD_DIR\""},
    {"MODULE.bazel", "bazel build //... && cp -rLf bazel-bin/. \"$UNSKIP_BUILD_DIR\""},
    {"WORKSPACE", "bazel build //... && cp -rLf bazel-bin/. \"$UNSKIP_BUILD_DIR\""},
    {"SConstruct", "scons -j \"$UNSKIP_JOBS\" build_dir=\"$UNSKIP_BUILD_DIR\" validation_tests=1"},
    {".", "make -j \"$UNSKIP_JOBS\" BUILD=\"$UNSKIP_BUILD_DIR\""},
};

typedef enum { SUITE_UNIT, SUITE_ACL, SUITE_MODELS, SUITES } SuiteKind;

static const char *build_command(const char *root)
{
    for (gsize i = 0;; i++) {
        g_autofree char *path = g_build_filename(root, build_systems[i].file, NULL);

        if (i + 1 == G_N_ELEMENTS(build_systems) || g_file_test(path, G_FILE_TEST_EXISTS))
            return build_systems[i].command;
    }
}

/* JSON's strings are YAML's too. */
static void add_quoted(GString *out, const char *before, const char *text)
{
    g_autoptr(json_t) value = report_json_text(text);
    g_autofree char *quoted = json_dumps(value, JSON_ENCODE_ANY);

    g_string_append_printf(out, "%s%s", before, quoted);
}

static void add_suite(GString *out, SuiteKind kind, const GPtrArray *globs, const char *provider, gboolean qnn)
{
    static const char *const texts[SUITES] = {
        "unit\n    runner: gtest\n    command: [unit_tests]     # the program, from the build directory",
        "validation\n    runner: acl\n    command: [tests/arm_compute_validation]",
        ("models\n    runner: command           # or onnx, for onnx_test_runner\n"
         "    command: [run_model, \"{name}\"]\n    ran: \"ran 1 case\"         # output without this proves nothing"),
    };
    static const char *const qnn_texts[SUITES] = {
        "unit\n    preset: qnn-unit", NULL,
        "models\n    preset: qnn-models-htp\n    args: [\"{source}/cmake/external/onnx/onnx/backend/test/data/node\"]"};

    if (!globs->len)
        return;
    g_string_append_printf(out, "\n  - name: %s\n    files: [", qnn && qnn_texts[kind] ? qnn_texts[kind] : texts[kind]);
    EACH (const char, glob, globs)
        if (globs->len <= MOST_GLOBS || !glob_index)
            add_quoted(out, glob_index ? ", " : "", globs->len <= MOST_GLOBS ? glob : "*");
    g_string_append_c(out, ']');
    if (kind == SUITE_MODELS && provider && !qnn)
        add_quoted(out, "\n    provider: ", provider);
}

static char *suites_text(const GPtrArray *findings, gboolean qnn)
{
    GString *out = g_string_new(NULL);

    for (SuiteKind kind = 0; kind < SUITES; kind++) {
        g_autoptr(GPtrArray) globs = strings_new();
        const char *provider = NULL;

        EACH (const Finding, finding, findings) {
            const SuiteKind other = g_str_has_prefix(finding->rule->id, "acl/") ? SUITE_ACL : SUITE_UNIT;
            g_autofree char *directory = g_path_get_dirname(finding->file);
            g_autofree char *glob = g_str_equal(directory, ".") ? g_strdup("*") : g_strconcat(directory, "/*", NULL);

            if ((finding->kind == KIND_BROKEN_TEST ? SUITE_MODELS : other) != kind)
                continue;
            strings_add(globs, glob);
            if (finding->providers->len && !provider)
                provider = finding->providers->pdata[0];
        }
        if (kind == SUITE_UNIT && !findings->len)
            strings_add(globs, "*");
        add_suite(out, kind, globs, provider, qnn);
    }
    return g_string_free(out, FALSE);
}

static GString *starting_configuration(const char *root, const GPtrArray *findings)
{
    g_autoptr(GPtrArray) packs = strings_new();
    g_autofree char *provider = g_build_filename(root, "onnxruntime", "test", "providers", "qnn", NULL);
    const gboolean qnn = g_file_test(provider, G_FILE_TEST_IS_DIR);
    struct utsname machine;

    uname(&machine);
    strings_add(packs, "gtest");
    EACH (const Finding, finding, findings) {
        g_autofree char *pack = g_strndup(finding->rule->id, strcspn(finding->rule->id, "/"));

        strings_add(packs, pack);
    }

    g_autofree char *count = g_strdup_printf("%u workaround%s", findings->len, plural(findings->len));
    g_autofree char *pack_list = strings_join(packs, ", ");
    g_autofree char *suites = suites_text(findings, qnn);
    GString *text = g_string_new(embedded_text("tool/cli/init.yaml.in"));
    g_string_replace(text, "@COUNT@", count, 1);
    g_string_replace(text, "@PACKS@", pack_list, 1);
    g_string_replace(text, "@BUILD@", build_command(root), 1);
    g_string_replace(text, "@MACHINE@", machine.machine, 1);
    g_string_replace(text, "@PRESET@", qnn ? "\n    preset: qnn-simulator" : "", 1);
    g_string_replace(text, "@SUITES@", suites, 1);
    return text;
}

static gboolean run(Cli *cli, GError **error)
{
    cli_locate(cli, NULL);

    g_autofree char *file =
        cli->config_file ? g_strdup(cli->config_file) : g_build_filename(cli->root, CONFIG_NAME, NULL);
    if (!cli->dry_run && (g_file_test(file, G_FILE_TEST_EXISTS) || g_file_test(file, G_FILE_TEST_IS_SYMLINK)))
        return fail(error, STATUS_BAD_INPUT, "%s exists already; `unskip init --dry-run` prints a new one", file);
    if (!(cli->config = config_load(NULL, error)))
        return FALSE;

    g_autoptr(GPtrArray) paths = cli_paths(cli, error);
    const Walk walk = {
        cli->root, paths, (char *[]){"third_party/*", NULL}, (guint)cli->jobs, cli->repo ? repo_ignores : NULL,
        cli->repo, FALSE};
    g_autoptr(Scan) scan = walk_scan(cli->config->rules, &walk, error);
    if (!scan)
        return FALSE;

    g_autoptr(GString) text = starting_configuration(cli->root, scan->findings);
    if (cli->dry_run)
        return cli_write(text, error);
    if (!g_file_set_contents(file, text->str, (gssize)text->len, error))
        return FALSE;
    cli_say(cli, "Wrote %s. Check its build command and test programs, then run `unskip doctor`.", file);
    return TRUE;
}

const Command command_init = {
    "init",
    "",
    "Write a commented starting configuration from what is in the repository.",
    "  unskip init\n"
    "  unskip init --dry-run           prints it instead",
    FLAG_DRY_RUN,
    0,
    0,
    run,
};
