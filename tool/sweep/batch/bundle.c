#include "tool/sweep/batch/bundle.h"

#include "hw/transports/transport.h"
#include "tool/base/embedded.h"
#include "tool/project/leftovers.h"
#include "tool/sweep/batch/plan_script.h"
#include "tool/sweep/batch/recipe.h"
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#define STAMP_FILE "unskip-bundle"
#define SCRIPTS "tool/sweep/batch/"
#define PATCH_FILE "changes.patch"
enum { COPY_BYTES = 1 << 30, LINKED_BYTES = 1 << 20 };

/* What the bundles of one round trip share. */
typedef struct {
    Executor *executor;
    RecipePatch *patch; /* made when the first exported build needs it */
    GHashTable *files;  /* HwTarget -> hw_batch_files */
    GHashTable *firsts; /* HwTarget -> the interned path of its first bundle */
} Writer;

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

    script_finish(script);
    return put(directory, name, embedded_text(interned(SCRIPTS "%s", name)), -1, 0777, error) &&
           put(directory, interned("%s.%s", own, script_ending(target)), script->text->str, -1, 0666, error);
}

static gboolean copy_file(const char *from, const char *to, gboolean executable, GError **error)
{
    const int in = open(from, O_RDONLY | O_CLOEXEC);

    if (in < 0)
        return fail_at(from, error);

    const int out = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, executable ? 0777 : 0666);
    gssize sent = out < 0 ? -1 : 1;
    while (sent > 0)
        sent = sendfile(out, in, NULL, COPY_BYTES);

    const gboolean copied = sent == 0 || fail_at(to, error);
    close(in);
    if (out >= 0)
        close(out);
    return copied;
}

/* Programs and large files take their room once: they are linked to an earlier `copy`, unless that is NULL. */
static gboolean put_file(const char *from, const char *copy, const char *to, GError **error)
{
    g_autofree char *parent = g_path_get_dirname(to);
    struct stat status;

    if (stat(from, &status) != 0)
        return fail_at(from, error);
    if (g_mkdir_with_parents(parent, 0777) != 0)
        return fail_at(parent, error);
    if (copy && (status.st_mode & S_IXUSR || status.st_size >= LINKED_BYTES) && link(copy, to) == 0)
        return TRUE;
    return copy_file(from, to, (status.st_mode & S_IXUSR) != 0, error);
}

static GHashTable *files_of(const Writer *writer, const HwTarget *target, GError **error)
{
    Executor *executor = writer->executor;
    GHashTable *files = g_hash_table_lookup(writer->files, target);

    if (files || !build_again(executor, error))
        return files;
    /* What the tests of a live target left must not travel as data. */
    leftovers_remove(executor->workspace);
    files = hw_batch_files(target, executor->input->config->suites, &executor->workspace->directories, error);
    if (files)
        g_hash_table_insert(writer->files, (gpointer)target, files);
    return files;
}

static gboolean put_programs(const Writer *writer, const Bundle *bundle, const char *directory, GPtrArray *programs,
                             GError **error)
{
    const char *first = g_hash_table_lookup(writer->firsts, bundle->target);
    GHashTable *files = files_of(writer, bundle->target, error);
    g_autoptr(GList) names = files ? g_list_sort(g_hash_table_get_keys(files), (GCompareFunc)strcmp) : NULL;

    for (const GList *name = names; name; name = name->next) {
        const char *from = g_hash_table_lookup(files, name->data);
        g_autofree char *copy = first ? g_build_filename(first, name->data, NULL) : NULL;
        g_autofree char *to = g_build_filename(directory, name->data, NULL);

        if (hw_interrupted())
            return fail(error, STATUS_INTERRUPTED, "interrupted");
        /* The workspace has a copy of the user's own presets, which are no data. */
        if (g_str_has_suffix(from, "/CMakeUserPresets.json"))
            continue;
        if (!put_file(from, copy, to, error))
            return FALSE;

        if (g_file_test(from, G_FILE_TEST_IS_EXECUTABLE))
            interned_append(programs, intern(name->data));
    }
    return files != NULL;
}

/* Exported bundles lie side by side, so the first of a build holds the patch for all. Submitted ones travel alone. */
static gboolean holds_patch(const Executor *executor, const Bundle *bundle)
{
    const Build *build = exported_build_of(executor, bundle->target);

    EACH (const Bundle, other, executor->batch->out)
        if (build && executor->batch->exports && exported_build_of(executor, other->target) == build)
            return other == bundle;
    return build != NULL;
}

static const RecipePatch *patch_of(Writer *writer, GError **error)
{
    return writer->patch ? writer->patch : (writer->patch = recipe_patch_new(writer->executor, error));
}

static gboolean put_patch(Writer *writer, const Bundle *bundle, const char *directory, GError **error)
{
    return !holds_patch(writer->executor, bundle) ||
           (patch_of(writer, error) &&
            put(directory, PATCH_FILE, writer->patch->text->str, (gssize)writer->patch->text->len, 0666, error));
}

static gboolean put_recipe(Writer *writer, const Bundle *bundle, const char *directory, GPtrArray *programs,
                           GError **error)
{
    const Batch *batch = writer->executor->batch;
    g_auto(Script) script = script_new(bundle->target);

    if (!patch_of(writer, error))
        return FALSE;
    hw_leave_variables(batch->exports);
    recipe_write(&script, writer->executor, bundle, writer->patch, ((const Bundle *)batch->out->pdata[0])->stamp,
                 programs);
    hw_leave_variables(FALSE);
    return put_patch(writer, bundle, directory, error) &&
           put_scripts(directory, bundle->target, "build", "recipe", &script, error);
}

static gboolean fill(Writer *writer, const Bundle *bundle, const char *directory, GError **error)
{
    const Executor *executor = writer->executor;
    g_autoptr(GPtrArray) programs = g_ptr_array_new();
    g_auto(Script) plan = script_new(bundle->target);

    if (g_mkdir_with_parents(directory, 0777) != 0)
        return fail_at(directory, error);
    if (exported_build_of(executor, bundle->target) ? !put_recipe(writer, bundle, directory, programs, error)
                                                    : !put_programs(writer, bundle, directory, programs, error))
        return FALSE;

    /* An exported bundle is kept, often as a CI artifact. A submitted one is deleted once it has run. */
    hw_leave_variables(executor->batch->exports);
    g_autoptr(GString) ladders = plan_script_write(&plan, executor, bundle, programs);
    hw_leave_variables(FALSE);
    return put_scripts(directory, bundle->target, "run", "plan", &plan, error) &&
           put(directory, "ladders", ladders->str, (gssize)ladders->len, 0666, error) &&
           put(directory, STAMP_FILE, interned("%s\n", bundle->stamp), -1, 0666, error);
}

/* Where a bundle lies while it is written or deleted. A shell's `*` does not find it there. */
static char *hidden_path(const char *directory, const char *name, const char *stamp)
{
    return g_strdup_printf("%s/.%s.%s", directory, name, stamp);
}

static gboolean write_bundle(Writer *writer, const Bundle *bundle, const char *directory, GError **error)
{
    g_autofree char *path = g_build_filename(directory, bundle->name, NULL);
    g_autofree char *draft = hidden_path(directory, bundle->name, bundle->stamp);

    if (bundle_stamp_in(path) == bundle->stamp)
        return put_patch(writer, bundle, path, error);
    hw_remove_tree(draft);

    const gboolean written = fill(writer, bundle, draft, error) && (rename(draft, path) == 0 || fail_at(path, error));
    hw_remove_tree(draft);
    if (!g_hash_table_contains(writer->firsts, bundle->target))
        g_hash_table_insert(writer->firsts, (gpointer)bundle->target, (gpointer)intern(path));
    return written;
}

gboolean bundles_write(Executor *executor, const char *directory, GError **error)
{
    g_autoptr(GHashTable) files = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
    g_autoptr(GHashTable) firsts = g_hash_table_new(NULL, NULL);
    Writer writer = {executor, NULL, files, firsts};
    gboolean written = TRUE;

    EACH (const Bundle, bundle, executor->batch->out)
        written = written && (!hw_interrupted() || fail(error, STATUS_INTERRUPTED, "interrupted")) &&
                  write_bundle(&writer, bundle, directory, error);
    g_clear_pointer(&writer.patch, recipe_patch_free);
    return written;
}

static gboolean is_as_written(const char *path)
{
    const Pattern *own =
        PATTERN("\\A(?:(?:run|plan|build|recipe)\\.(?:sh|ps1)|build|source|ladders|" PATCH_FILE "|" STAMP_FILE ")\\z");
    g_autoptr(GDir) entries = g_dir_open(path, 0, NULL);

    for (const char *name; entries && (name = g_dir_read_name(entries));)
        if (!pattern_in(own, name))
            return FALSE;
    return TRUE;
}

void bundle_remove(const char *directory, const char *name, const char *stamp, gboolean even_if_used)
{
    g_autofree char *path = g_build_filename(directory, name, NULL);
    g_autofree char *hidden = hidden_path(directory, name, stamp);

    hw_remove_tree(hidden);
    if (bundle_stamp_in(path) == stamp && (even_if_used || is_as_written(path)) && rename(path, hidden) == 0)
        hw_remove_tree(hidden);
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
