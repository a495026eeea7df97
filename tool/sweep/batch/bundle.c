#include "tool/sweep/batch/bundle.h"

#include "hw/transports/transport.h"
#include "tool/base/embedded.h"
#include "tool/git/diff.h"
#include "tool/project/leftovers.h"
#include "tool/sweep/batch/plan_script.h"
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#define STAMP_FILE "unskip-bundle"
#define SCRIPTS "tool/sweep/batch/"
enum { COPY_BYTES = 1 << 30 };

static gboolean fail_at(const char *path, GError **error)
{
    return fail(error, STATUS_OUTSIDE_FAILED, "%s: %s", path, g_strerror(errno));
}

static gboolean put(const char *directory, const char *name, const char *text, gssize length, int mode, GError **error)
{
    g_autofree char *path = g_build_filename(directory, name, NULL);
    g_autoptr(GError) cause = NULL;

    return g_file_set_contents_full(path, text, length, G_FILE_SET_CONTENTS_NONE, mode, &cause) ||
           fail(error, STATUS_OUTSIDE_FAILED, "%s", cause->message);
}

/* A script that is the same in every bundle, and the one that it reads. */
static gboolean put_scripts(const char *directory, const HwTarget *target, const char *fixed, const char *own,
                            const Script *script, GError **error)
{
    const char *name = interned("%s.%s", fixed, script_ending(target));

    return put(directory, name, embedded_text(interned(SCRIPTS "%s", name)), -1, 0777, error) &&
           put(directory, interned("%s.%s", own, script_ending(target)), script->text->str, -1, 0666, error);
}

static gboolean copy_file(const char *from, const char *to, gboolean executable, GError **error)
{
    g_autofree char *parent = g_path_get_dirname(to);
    const int in = open(from, O_RDONLY | O_CLOEXEC);

    if (in < 0)
        return fail_at(from, error);

    const int out = g_mkdir_with_parents(parent, 0777) == 0
                        ? open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, executable ? 0777 : 0666)
                        : -1;
    gssize sent = out < 0 ? -1 : 1;
    while (sent > 0)
        sent = sendfile(out, in, NULL, COPY_BYTES);

    const gboolean copied = sent == 0 || fail_at(to, error);
    close(in);
    if (out >= 0)
        close(out);
    return copied;
}

static gboolean copy_files(GHashTable *files, const char *directory, GPtrArray *programs, GError **error)
{
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(files), (GCompareFunc)strcmp);

    for (const GList *name = names; name; name = name->next) {
        const char *from = g_hash_table_lookup(files, name->data);
        g_autofree char *to = g_build_filename(directory, name->data, NULL);
        const gboolean executable = g_file_test(from, G_FILE_TEST_IS_EXECUTABLE);

        if (!copy_file(from, to, executable, error))
            return FALSE;
        if (executable)
            interned_append(programs, intern(name->data));
    }
    return TRUE;
}

static gboolean put_programs(Executor *executor, const Bundle *bundle, const char *directory, GPtrArray *programs,
                             GError **error)
{
    if (!build_again(executor, error))
        return FALSE;
    /* What the tests of a live target left must not travel as data. */
    leftovers_remove(executor->workspace);

    g_autoptr(GHashTable) files =
        hw_batch_files(bundle->target, executor->input->config->suites, &executor->workspace->directories, error);
    return files && copy_files(files, directory, programs, error);
}

static GString *patch_of(Executor *executor)
{
    g_autoptr(GHashTable) overlay = build_overlay(executor, executor->record->built->job);
    g_autoptr(GList) paths = g_list_sort(g_hash_table_get_keys(overlay), (GCompareFunc)strcmp);
    GString *patch = g_string_new(NULL);

    for (const GList *path = paths; path; path = path->next) {
        g_autoptr(GBytes) before = repo_file(executor->workspace->repo, &executor->workspace->commit, path->data);

        diff_append(patch, path->data, before, g_hash_table_lookup(overlay, path->data));
    }
    return patch;
}

static void add_collecting(const Script *script, const char *area, char *const *patterns)
{
    for (; *patterns; patterns++) {
        g_autofree char *pattern = hw_expand(*patterns, (const char *const[]){NULL});

        script_call(script, "collect", area, pattern, "1", NULL);
    }
}

/* An absolute program is the device's own. A missing one is reported when it is run. */
static void add_program(const Script *script, const char *program, GPtrArray *programs)
{
    const char *area = g_str_has_prefix(program, "{source}/") ? "source" : "build";
    const char *start = interned("{%s}/", area);
    const char *name = g_str_has_prefix(program, start) ? program + strlen(start) : program;

    if (g_path_is_absolute(name))
        return;
    script_call(script, "collect", area, name, "0", NULL);
    if (script->powershell)
        script_call(script, "collect", area, interned("%s.exe", name), "0", NULL);
    interned_add(programs, interned("%s/%s", area, name));
}

static gboolean put_recipe(Executor *executor, const Bundle *bundle, const char *directory, GPtrArray *programs,
                           GError **error)
{
    const Build *build = exported_build_of(executor, bundle->target);
    g_auto(Script) script = script_new(bundle->target);
    g_autoptr(GString) patch = patch_of(executor);

    script_call(&script, "prepare", executor->tree, build->name, NULL);
    for (char **pair = build->release ? build->release->env : NULL; pair && *pair; pair++) {
        g_autofree char *expanded = hw_expand(*pair, (const char *const[]){NULL});

        script_call(&script, "variable", expanded, NULL);
    }
    script_call(&script, "build", build->command, NULL);
    add_collecting(&script, "build", bundle->target->deploy);
    EACH (const HwSuite, suite, executor->input->config->suites) {
        if (!hw_suite_runs_on(suite, bundle->target))
            continue;
        add_program(&script, *suite->command, programs);
        add_collecting(&script, "build", suite->deploy);
        add_collecting(&script, "source", suite->data);
    }
    script_call(&script, "complete_bundle", NULL);
    return put(directory, "changes.patch", patch->str, (gssize)patch->len, 0666, error) &&
           put_scripts(directory, bundle->target, "build", "recipe", &script, error);
}

static gboolean fill(Executor *executor, const Bundle *bundle, const char *directory, GError **error)
{
    g_autoptr(GPtrArray) programs = g_ptr_array_new();
    g_auto(Script) plan = script_new(bundle->target);

    if (g_mkdir_with_parents(directory, 0777) != 0)
        return fail_at(directory, error);
    if (exported_build_of(executor, bundle->target) ? !put_recipe(executor, bundle, directory, programs, error)
                                                    : !put_programs(executor, bundle, directory, programs, error))
        return FALSE;

    g_autoptr(GString) ladders = plan_script_write(&plan, executor, bundle, programs);
    return put_scripts(directory, bundle->target, "run", "plan", &plan, error) &&
           put(directory, "ladders", ladders->str, (gssize)ladders->len, 0666, error) &&
           put(directory, STAMP_FILE, interned("%s\n", bundle->stamp), -1, 0666, error);
}

gboolean bundle_write(Executor *executor, const Bundle *bundle, const char *directory, GError **error)
{
    g_autofree char *draft = g_strconcat(directory, ".", bundle->stamp, NULL);

    hw_remove_tree(draft);

    const gboolean written =
        fill(executor, bundle, draft, error) && (rename(draft, directory) == 0 || fail_at(directory, error));
    hw_remove_tree(draft);
    return written;
}

const char *bundle_stamp_in(const char *directory)
{
    g_autofree char *path = g_build_filename(directory, STAMP_FILE, NULL);
    FILE *file = !g_file_test(directory, G_FILE_TEST_IS_SYMLINK) && !g_file_test(path, G_FILE_TEST_IS_SYMLINK) &&
                         g_file_test(path, G_FILE_TEST_IS_REGULAR)
                     ? fopen(path, "rbe")
                     : NULL;
    char line[64] = "";

    if (!file)
        return NULL;

    const char *stamp = intern(fgets(line, sizeof line, file) ? g_strstrip(line) : "");
    fclose(file);
    return stamp;
}
