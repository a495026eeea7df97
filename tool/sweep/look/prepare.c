/* Finds the programs and the models that a look runs. */
#include "hw/words.h"
#include "tool/base/error.h"
#include "tool/frameworks/framework.h"
#include "tool/project/configurations.h"
#include "tool/project/discover.h"
#include "tool/project/project.h"
#include "tool/project/vendored.h"
#include "tool/scan/scan.h"
#include "tool/sweep/look/look.h"
#include <glob.h>
#include <string.h>

typedef struct {
    const Config *config;
    const Repo *repo;
    const GPtrArray *paths;
    GPtrArray *all;        /* the paths of the files under those */
    GPtrArray *with_tests; /* a Finding for each that declares tests, with nothing but its file */
} Choice;

/* A runner of models declares no tests, so its suite's `files` have to tell. */
static gboolean is_of_model_runner(const Config *config, const char *path)
{
    EACH (const HwSuite, suite, config->suites)
        if (!hw_suite_lists(suite) && (!*suite->files || text_matches_glob(suite->files, path)))
            return TRUE;
    return FALSE;
}

static void add_file(const char *path, const git_oid *blob, gpointer data)
{
    const Choice *choice = data;

    if (!text_is_under(choice->paths, path) || text_matches_glob(choice->config->exclude, path))
        return;
    g_ptr_array_add(choice->all, g_strdup(path));

    g_autoptr(GBytes) bytes = scan_is_cxx(path) ? repo_blob(choice->repo, blob) : NULL;
    gsize length = 0;
    const char *text = bytes ? g_bytes_get_data(bytes, &length) : NULL;

    if (!length || frameworks_own(path, text, length) ||
        !(frameworks_find(SIGN_DECLARES, text, length) || is_of_model_runner(choice->config, path)))
        return;

    Finding *file = finding_new();
    file->file = g_strdup(path);
    g_ptr_array_add(choice->with_tests, file);
}

static gboolean answers_for_any(const HwSuite *suite, const GPtrArray *paths, const GPtrArray *files)
{
    EACH (const char, file, files)
        if (text_matches_glob(suite->files, file))
            return TRUE;
    return !*suite->files || strings_contain(paths, "");
}

/* A case's file or directory is named for it. `prefix` is no part of the name. */
static void add_matches(const char *pattern, const char *prefix, gboolean by_directory, GPtrArray *names)
{
    glob_t found = {0};

    glob(pattern, 0, NULL, &found);
    for (gsize i = 0; i < found.gl_pathc; i++) {
        g_autofree char *directory = g_path_get_dirname(found.gl_pathv[i]);
        g_autofree char *name = g_path_get_basename(by_directory ? directory : found.gl_pathv[i]);

        if (!by_directory && g_file_test(found.gl_pathv[i], G_FILE_TEST_IS_REGULAR) && strrchr(name, '.'))
            *strrchr(name, '.') = '\0';
        interned_add(names, intern(name + (g_str_has_prefix(name, prefix) ? strlen(prefix) : 0)));
    }
    globfree(&found);
}

static char *pattern_for(const Workspace *workspace, const Cell *cell, const char *written)
{
    g_autofree char *source = text_escape(workspace->directories.source, "*?[\\");
    g_autofree char *build =
        text_escape(interned("%s/%s", workspace->directories.builds, cell->target->build), "*?[\\");
    g_autofree char *path = hw_expand(written, (const char *const[]){"source", source, "build", build, NULL});

    return g_path_is_absolute(path) ? g_steal_pointer(&path) : g_build_filename(source, path, NULL);
}

/* Without `cases`, those of ONNX Runtime's runner are the directories with a model under the paths that it is given. */
static void add_cases(const Workspace *workspace, const Cell *cell, GHashTable *cases)
{
    const HwSuite *suite = cell->suite;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GPtrArray) words = strings_new();

    for (char **item = suite->cases; item && *item; item++) {
        g_autofree char *pattern = pattern_for(workspace, cell, *item);

        if (strpbrk(*item, "*?"))
            add_matches(pattern, "", FALSE, names);
        else
            interned_add(names, intern(*item));
    }
    if (!names->len && hw_suite_all_cases(suite)) {
        hw_add_all(words, suite->command + 1);
        hw_add_all(words, suite->args);
    }
    EACH (const char, word, words) {
        g_autofree char *directory = strchr(word, '/') ? pattern_for(workspace, cell, word) : NULL;

        for (const char *const *depth = (const char *const[]){"", "/*", "/*/*", "/*/*/*", NULL}; directory && *depth;
             depth++)
            add_matches(interned("%s%s/*.onnx", directory, *depth), "test_", TRUE, names);
    }
    if (!names->len && !hw_suite_all_cases(suite))
        diagnose("warning: suite %s on %s does not say which models it has; give it `cases`, or name one with --test",
                 suite->name, cell->target->name);
    EACH (const char, name, names)
        lists_add(cases, cell->name, name);
}

SweepInput *look_prepare(Look *look, Workspace *workspace, Config *config, const GPtrArray *paths, GError **error)
{
    g_autoptr(GPtrArray) all = strings_new();
    g_autoptr(GPtrArray) with_tests = findings_new();

    look->cases = lists_new();
    look->one_by_one = g_hash_table_new(NULL, NULL);
    if (!repo_each_file(workspace->repo, &workspace->commit, add_file,
                        &(Choice){config, workspace->repo, paths, all, with_tests}, error))
        return NULL;
    vendored_hold(&(VendoredScope){config, workspace->repo, &workspace->commit, NULL, paths}, with_tests);
    if (!project_discover(workspace, config, with_tests, error))
        return NULL;
    if (look->order.extent == LOOK_TO_CONFIRM || look->order.extent == LOOK_AT_CHECKS)
        configurations_add_checks(workspace, config);

    SweepInput *input = sweep_input_new(config);
    Change *change = change_new(intern(LOOK_ID));

    input->looks = change->rests = TRUE;
    EACH (Cell, cell, input->cells) {
        const Project *project = project_find(workspace, cell->target->build);

        if (cell->suite->launch || cell->suite->obstacle || !answers_for_any(cell->suite, paths, all))
            continue;
        g_ptr_array_add(change->cells, cell);
        if (project && project->runs_in_parallel)
            g_hash_table_add(look->one_by_one, (gpointer)cell->name);
        if (!hw_suite_lists(cell->suite) && look->order.extent == LOOK_AT_ALL)
            add_cases(workspace, cell, look->cases);
    }
    sweep_input_add(input, change);
    return input;
}

void look_clear(Look *look)
{
    g_clear_pointer(&look->cases, g_hash_table_unref);
    g_clear_pointer(&look->one_by_one, g_hash_table_unref);
}
