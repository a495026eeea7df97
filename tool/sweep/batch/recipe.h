/* What a bundle of an exported build holds in place of programs: the calls that build.sh or build.ps1 makes, and the
 * patch that they apply. */
#pragma once
#include "tool/sweep/batch/script.h"
#include "tool/sweep/batch/task.h"

typedef struct {
    GString *text;    /* as it travels; see patch_fold */
    const char *hash; /* git's, of that text */
} RecipePatch;

/* From the commit to the tree of the latest build. NULL if the commit cannot be read. */
RecipePatch *recipe_patch_new(Executor *executor, GError **error);
void recipe_patch_free(RecipePatch *patch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RecipePatch, recipe_patch_free)

/* Bundles with the same `trip` share one build on a machine. Adds the files that have to be executable to `programs`.
 */
void recipe_write(const Script *script, const Executor *executor, const Bundle *bundle, const RecipePatch *patch,
                  const char *trip, GPtrArray *programs);
