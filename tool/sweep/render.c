#include "tool/sweep/render.h"

#include "tool/cleanup/cleanup.h"
#include "tool/cleanup/formatter.h"
#include "tool/kinds/probe.h"
#include "tool/sweep/plan.h"
#include "tool/syntax/wording.h"
#include <string.h>

/* Probes name the current test only where every suite for the file has GoogleTest linked in. */
static gboolean names_tests(const Sweep *sweep, const GPtrArray *findings)
{
    const Finding *first = findings->pdata[0];
    gboolean all_gtest = TRUE;
    gboolean any_gtest = FALSE;

    EACH (const HwSuite, suite, sweep->config->suites) {
        if (*suite->files && !text_matches_glob(suite->files, first->file))
            continue;
        all_gtest &= hw_suite_lists(suite);
        any_gtest |= hw_suite_lists(suite);
    }
    if (first->site->source->tests->len)
        return any_gtest;
    EACH (const Finding, finding, findings)
        if (finding->kind != KIND_BROKEN_TEST)
            return all_gtest;
    return FALSE;
}

GHashTable *render_probes(Sweep *sweep, const GPtrArray *findings)
{
    g_autoptr(GPtrArray) files = findings_by_file(findings);
    GHashTable *overlay = overlay_new();

    EACH (const GPtrArray, file, files)
        g_hash_table_insert(overlay, g_strdup(((const Finding *)file->pdata[0])->file),
                            probe_apply(sweep->config->rules, file, names_tests(sweep, file)));
    return overlay;
}

/* The failure on the newest SDK; sets `version` to that SDK's, or to the pinned one. */
static const Evidence *newest_failure(const Sweep *sweep, const Finding *finding, char **version)
{
    static Pattern *bare;
    const Evidence *newest = NULL;
    Match match;

    pattern_constant(&bare, "(?<version>\\d+(?:\\.\\d+)+)");
    EACH (const Evidence, evidence, finding->evidence) {
        const char *sdk = evidence->sdk ? evidence->sdk : "";
        g_autofree char *own = wording_version(sweep->config->rules, sdk);

        if (!own)
            own = pattern_find(bare, sdk, strlen(sdk), 0, &match) ? match_text(&match, "version")
                                                                  : g_strdup(sweep->pinned);
        if (evidence->result != RESULT_FAILED || !own || (*version && version_compare(own, *version) <= 0))
            continue;
        g_free(*version);
        *version = g_steal_pointer(&own);
        newest = evidence;
    }
    return newest;
}

GPtrArray *render_choose(const Sweep *sweep)
{
    GPtrArray *chosen = g_ptr_array_new();

    EACH (Finding, finding, sweep->findings) {
        const gboolean annotated = sweep->options.annotate && finding->verdict == VERDICT_NEEDED;
        g_autofree char *version = NULL;

        if (finding_is_cleaned(finding) || (annotated && newest_failure(sweep, finding, &version)))
            g_ptr_array_add(chosen, finding);
        else if (annotated)
            strings_add(finding->notes, "not annotated: neither the target's `identify` nor `sdk.pin` gives a version");
    }
    return chosen;
}

static void add_change(const Sweep *sweep, GPtrArray *changes, Finding *finding)
{
    const GPtrArray *names = sweep->config->rules->sdk_names;
    g_autofree char *version = NULL;
    const Evidence *failure = finding->verdict == VERDICT_NEEDED ? newest_failure(sweep, finding, &version) : NULL;

    if (finding_is_cleaned(finding)) {
        changes_add(changes, finding, finding->proposed ? ACTION_TIGHTEN : ACTION_REMOVE, finding->proposed);
    } else if (failure) {
        g_autofree char *sdk = g_strdup_printf("%s SDK %s", names->len ? (const char *)names->pdata[0] : "", version);

        changes_add(changes, finding, ACTION_ANNOTATE, g_strchug(sdk))->detail = g_strdup(failure->detail);
    }
}

static void file_edit_free(gpointer data)
{
    FileEdit *edit = data;

    g_bytes_unref(edit->after);
    g_ptr_array_unref(edit->findings);
    g_free(edit);
}

static void render_file(Sweep *sweep, const GPtrArray *file, GHashTable *chosen, GHashTable *overlay)
{
    const Source *source = ((const Finding *)file->pdata[0])->site->source;
    g_autoptr(GPtrArray) changes = changes_new();

    EACH (Finding, finding, file)
        if (g_hash_table_contains(chosen, finding))
            add_change(sweep, changes, finding);
    if (!changes->len)
        return;

    g_autoptr(GBytes) cleaned = cleanup_apply(sweep->config->rules, file, changes);
    FileEdit *edit = g_new0(FileEdit, 1);
    *edit = (FileEdit){source->path, source->bytes,
                       formatter_apply(sweep->workspace->directories.source, source->path, source->bytes, cleaned),
                       g_ptr_array_new()};
    EACH (const Change, change, changes) {
        if (!change->refusal)
            g_ptr_array_add(edit->findings, change->finding);
        else if (change->action != ACTION_ANNOTATE)
            finding_judge(change->finding, VERDICT_UNPROVEN, "it passed, but cannot be rewritten: %s", change->refusal);
    }
    if (g_bytes_equal(edit->before, edit->after)) {
        file_edit_free(edit);
        return;
    }
    g_ptr_array_add(sweep->edits, edit);
    g_hash_table_insert(overlay, g_strdup(edit->path), g_bytes_ref(edit->after));
}

GHashTable *render_cleanup(Sweep *sweep, const GPtrArray *findings)
{
    g_autoptr(GPtrArray) files = findings_by_file(sweep->findings);
    g_autoptr(GHashTable) chosen = g_hash_table_new(NULL, NULL);
    GHashTable *overlay = overlay_new();

    g_ptr_array_set_free_func(sweep->edits, file_edit_free);
    g_ptr_array_set_size(sweep->edits, 0);
    EACH (Finding, finding, findings)
        g_hash_table_add(chosen, finding);
    EACH (const GPtrArray, file, files)
        render_file(sweep, file, chosen, overlay);
    return overlay;
}
