/* Scan, probe, edit some of the findings, and scan again. */
#include "tests/fuzz/common.h"
#include "tool/cleanup/cleanup.h"
#include "tool/kinds/kind.h"

static GBytes *no_other_file(const char *path G_GNUC_UNUSED, gpointer data G_GNUC_UNUSED)
{
    return NULL;
}

static void probe_all(const GPtrArray *findings)
{
    Source *source = ((const Finding *)findings->pdata[0])->site->source;
    g_autoptr(Corpus) corpus = corpus_new(fuzz_rules(), no_other_file, NULL);
    g_autoptr(Probes) probes = probes_new(FALSE);
    g_autoptr(GPtrArray) changes = g_ptr_array_new_with_free_func((GDestroyNotify)change_free);
    g_autoptr(GHashTable) overlay =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);

    if (scan_is_cxx(source->path)) {
        corpus_add(corpus, source->path, source->text, source->length);
        corpus_adopt(corpus, source, &framework_gtest);
    }
    corpus_link(corpus);

    g_autoptr(ChangeBuilder) builder = builder_new(fuzz_rules(), findings, corpus, probes);
    EACH (const Finding, finding, findings) {
        if (!finding->obstacle) {
            g_ptr_array_add(changes, change_for(finding));
            kind_fill_change(builder, changes->pdata[changes->len - 1]);
        }
    }
    probes_render(probes, changes, NULL, "stamp", overlay);
}

static const char *path_for(uint8_t first)
{
    switch (first) {
    case 'a':
        return "BUILD";
    case 'd':
        return "t.patch";
    case 'l':
        return "CMakeLists.txt";
    case '.':
        return "run.sh";
    default:
        return "t.cc";
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = path_for(size ? data[0] : 0);
    g_autoptr(GBytes) bytes = g_bytes_new(data, size);
    g_autoptr(Scan) scan = scan_bytes(fuzz_rules(), NULL, path, bytes, NULL);
    g_autoptr(GPtrArray) site_edits = site_edits_new();
    g_autoptr(GRand) random = g_rand_new_with_seed(g_bytes_hash(bytes));
    gboolean any = FALSE;

    EACH (Finding, finding, scan->findings) {
        const int choice = g_rand_int_range(random, 0, 6);

        if (choice == 0)
            site_edits_add(site_edits, finding, ACTION_ANNOTATE, "SDK 2.35")->detail = intern(finding->source_line);
        else if (choice == 1 && finding->value)
            site_edits_add(site_edits, finding, ACTION_TIGHTEN, "0.0");
        else if (choice > 2)
            site_edits_add(site_edits, finding, ACTION_REMOVE, NULL);
    }
    if (scan->findings->len)
        probe_all(scan->findings);
    if (!site_edits->len)
        return 0;

    g_autoptr(GBytes) cleaned = cleanup_apply(fuzz_rules(), ((const Finding *)scan->findings->pdata[0])->site->source,
                                              scan->findings, site_edits);
    g_autoptr(Scan) again = scan_bytes(fuzz_rules(), NULL, path, cleaned, NULL);
    EACH (const SiteEdit, edit, site_edits)
        any |= !edit->refusal;
    g_assert_true(any || g_bytes_equal(bytes, cleaned));
    g_assert_cmpuint(again->warnings->len, <=, scan->warnings->len);
    return 0;
}
