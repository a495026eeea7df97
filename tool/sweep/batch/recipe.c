#include "tool/sweep/batch/recipe.h"

#include "hw/words.h"
#include "tool/git/diff.h"
#include "tool/sweep/batch/patch_files.h"
#include <string.h>

enum { FEWEST_FOLDED = 5 };

/* How many added lines from `line` on repeat those from `first` on. */
static guint count_repeated(char *const *line, const GPtrArray *kept, guint first)
{
    guint count = 0;

    while (line[count] && *line[count] == '+' && first + count < kept->len &&
           g_str_equal(line[count], kept->pdata[first + count]))
        count++;
    return count;
}

/* Every probed file gets the probes' runtime. So a run of lines that has come before is written `= FIRST COUNT`, where
 * FIRST counts the lines that are written out, from 1. No line of a patch begins with that sign. */
static GString *patch_fold(const GString *patch)
{
    g_auto(GStrv) lines = g_strsplit(patch->str, "\n", -1);
    g_autoptr(GPtrArray) kept = g_ptr_array_new();
    g_autoptr(GHashTable) numbers = g_hash_table_new(g_str_hash, g_str_equal);
    GString *folded = g_string_new(NULL);

    for (char **line = lines; *line && line[1];) {
        const guint number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, *line));
        const guint count = number ? count_repeated(line, kept, number - 1) : 0;

        if (count >= FEWEST_FOLDED) {
            g_string_append_printf(folded, "= %u %u\n", number, count);
            line += count;
            continue;
        }
        g_string_append_c(g_string_append(folded, *line), '\n');
        g_ptr_array_add(kept, *line);
        if (!number)
            g_hash_table_insert(numbers, *line, GUINT_TO_POINTER(kept->len));
        line++;
    }
    return folded;
}

RecipePatch *recipe_patch_new(Executor *executor, GError **error)
{
    g_autoptr(GHashTable) overlay = patch_files(executor, error);

    if (!overlay)
        return NULL;

    g_autoptr(GList) paths = g_list_sort(g_hash_table_get_keys(overlay), (GCompareFunc)strcmp);
    g_autoptr(GString) whole = g_string_new(NULL);
    RecipePatch *patch = g_new0(RecipePatch, 1);
    git_oid hash;
    for (const GList *path = paths; path; path = path->next) {
        g_autoptr(GBytes) before = repo_file(executor->workspace->repo, &executor->workspace->commit, path->data);

        diff_append(whole, path->data, before, g_hash_table_lookup(overlay, path->data));
    }
    patch->text = patch_fold(whole);
    git_odb_hash(&hash, patch->text->str, patch->text->len, GIT_OBJECT_BLOB);
    patch->hash = intern(git_oid_tostr_s(&hash));
    return patch;
}

void recipe_patch_free(RecipePatch *patch)
{
    g_string_free(patch->text, TRUE);
    g_free(patch);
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

void recipe_write(const Script *script, const Executor *executor, const Bundle *bundle, const RecipePatch *patch,
                  const char *trip, GPtrArray *programs)
{
    const Build *build = exported_build_of(executor, bundle->target);

    script_call(script, "share", interned("%s %s %s", patch->hash, trip, text_digest(bundle->target->name)), NULL);
    script_call(script, "prepare", executor->tree, build->name, patch->hash, trip, bundle->stamp, NULL);
    for (char **pair = build->release ? build->release->env : NULL; pair && *pair; pair++) {
        g_autofree char *expanded = hw_expand(*pair, (const char *const[]){NULL});

        script_call(script, "variable", expanded, NULL);
    }
    script_call(script, "build", build->command, NULL);
    add_collecting(script, "build", bundle->target->deploy);
    EACH (const HwSuite, suite, executor->input->config->suites) {
        if (!hw_suite_runs_on(suite, bundle->target))
            continue;
        add_program(script, *suite->command, programs);
        add_collecting(script, "build", suite->deploy);
        add_collecting(script, "source", suite->data);
    }
    script_call(script, "complete_bundle", NULL);
}
