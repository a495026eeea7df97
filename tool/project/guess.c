#include "tool/project/guess.h"

#include "tool/frameworks/framework.h"
#include "tool/kinds/kind.h"
#include <string.h>

enum { MOST_GLOBS = 8 };

/* For a repository without a build system that unskip can ask. */
static const struct {
    const char *file, *command;
} build_scripts[] = {
    {"build.sh", "./build.sh --build_dir \"$UNSKIP_BUILD_DIR\" # add the project's own options"},
    {"SConstruct", "scons -j \"$UNSKIP_JOBS\" build_dir=\"$UNSKIP_BUILD_DIR\" validation_tests=1"},
    {".", "make -j \"$UNSKIP_JOBS\" BUILD=\"$UNSKIP_BUILD_DIR\""},
};

typedef enum { SUITE_UNIT, SUITE_ACL, SUITE_MODELS, SUITES } SuiteKind;

#define NODE_CASES "{source}/cmake/external/onnx/onnx/backend/test/data/node"
#define QNN_BUILD                                                                                                      \
    "./build.sh --build_dir \"$UNSKIP_BUILD_DIR\" --config Release --update --build --parallel --build_shared_lib\n"   \
    "      --skip_submodule_sync --use_qnn --qnn_home \"$QNN_SDK_ROOT\""

/* The presets for a checkout of ONNX Runtime with its QNN provider. */
typedef struct {
    const char *unit, *models;
} Layout;

static gboolean has_directory(const char *root, const char *name)
{
    g_autofree char *path = g_build_filename(root, name, NULL);

    return g_file_test(path, G_FILE_TEST_IS_DIR);
}

/* NULL for any other project. */
static const Layout *qnn_layout(const char *root)
{
    static const Layout plugin = {"qnn-ep-unit", "qnn-ep-models-cpu"};
    static const Layout upstream = {"ort-unit", "ort-models-cpu"};
    static const Layout earlier = {"ort-test-all", "ort-models-cpu"};
    g_autofree char *path = g_build_filename(root, "cmake", "onnxruntime_unittests.cmake", NULL);
    g_autofree char *programs = NULL;

    if (!has_directory(root, "onnxruntime/test/providers/qnn"))
        return NULL;
    if (has_directory(root, "cmake/patches/ort_core"))
        return &plugin;
    return g_file_get_contents(path, &programs, NULL, NULL) && !strstr(programs, "onnxruntime_provider_test")
               ? &earlier
               : &upstream;
}

gboolean guess_has_script(const char *root)
{
    g_autofree char *script = g_build_filename(root, build_scripts[0].file, NULL);

    return g_file_test(script, G_FILE_TEST_EXISTS);
}

const char *guess_target_lines(const char *root)
{
    return qnn_layout(root) ? "\n    preset: qnn-simulator" : "";
}

const char *guess_build_command(const char *root)
{
    if (qnn_layout(root))
        return QNN_BUILD;
    for (gsize i = 0;; i++) {
        g_autofree char *path = g_build_filename(root, build_scripts[i].file, NULL);

        if (i + 1 == G_N_ELEMENTS(build_scripts) || g_file_test(path, G_FILE_TEST_EXISTS))
            return build_scripts[i].command;
    }
}

/* `choice` is the provider of a suite of models, or else the runner of unit tests. */
static void add_suite(GString *out, SuiteKind kind, const GPtrArray *globs, const char *choice, const Layout *qnn)
{
    static const char *const texts[SUITES] = {
        "unit\n    command: [unit_tests]     # the program, from the build directory",
        "validation\n    runner: acl\n    command: [tests/arm_compute_validation]",
        ("models\n    runner: command           # or onnx, for onnx_test_runner\n"
         "    command: [run_model, \"{name}\"]\n    ran: \"ran 1 case\"         # output without this proves nothing"),
    };

    if (!globs->len)
        return;
    if (qnn && kind == SUITE_UNIT) {
        g_string_append_printf(out, "\n  - name: unit\n    preset: %s", qnn->unit);
        return;
    }
    if (qnn && kind == SUITE_MODELS) {
        g_string_append_printf(out, "\n  - name: models\n    preset: %s\n    args: [\"" NODE_CASES "\"]", qnn->models);
        return;
    }
    g_string_append_printf(out, "\n  - name: %s\n    files: [", texts[kind]);
    EACH (const char, glob, globs)
        if (globs->len <= MOST_GLOBS || !glob_index)
            yaml_append_quoted(out, glob_index ? ", " : "", globs->len <= MOST_GLOBS ? glob : "*");
    g_string_append_c(out, ']');
    if (kind == SUITE_UNIT)
        g_string_append_printf(out, "\n    runner: %s", choice);
    if (kind == SUITE_MODELS && choice)
        yaml_append_quoted(out, "\n    provider: ", choice);
}

/* A framework's rules are in a pack that has its runner's name. NULL for any other pack. */
static const Framework *framework_of_finding(const Finding *finding)
{
    return framework_of_runner(interned("%.*s", (int)strcspn(finding->rule->id, "/"), finding->rule->id));
}

/* GoogleTest's pack also finds workarounds in the tests of other frameworks. */
static const char *unit_runner(const GPtrArray *findings)
{
    EACH (const Finding, finding, findings) {
        const Framework *framework = framework_of_finding(finding);

        if (framework && framework != &framework_gtest && framework != &framework_acl)
            return framework->runner;
    }
    return framework_gtest.runner;
}

char *guess_suites(const char *root, const GPtrArray *findings)
{
    const Layout *qnn = qnn_layout(root);
    GString *out = g_string_new(NULL);

    for (SuiteKind kind = 0; kind < SUITES; kind++) {
        g_autoptr(GPtrArray) globs = strings_new();
        const char *provider = NULL;

        EACH (const Finding, finding, findings) {
            const SuiteKind other = framework_of_finding(finding) == &framework_acl ? SUITE_ACL : SUITE_UNIT;
            g_autofree char *directory = g_path_get_dirname(finding->file);
            g_autofree char *glob = g_str_equal(directory, ".") ? g_strdup("*") : g_strconcat(directory, "/*", NULL);

            if ((kind_of(finding)->listed ? SUITE_MODELS : other) != kind)
                continue;
            strings_add(globs, glob);
            if (finding->providers->len && !provider)
                provider = finding->providers->pdata[0];
        }
        if (kind == SUITE_UNIT && !findings->len)
            strings_add(globs, "*");
        add_suite(out, kind, globs, kind == SUITE_MODELS ? provider : unit_runner(findings), qnn);
    }
    return g_string_free(out, FALSE);
}
