/* Scan, probe, edit some of the findings, and scan again. */
#include "tests/fuzz/common.h"
#include "tool/cleanup/cleanup.h"
#include "tool/kinds/probe.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = size && data[0] == 'a' ? "BUILD" : "t.cc";
    g_autoptr(GBytes) bytes = g_bytes_new(data, size);
    g_autoptr(Scan) scan = scan_bytes(fuzz_rules(), path, bytes, NULL);
    g_autoptr(GPtrArray) changes = changes_new();
    g_autoptr(GPtrArray) probed = g_ptr_array_new();
    g_autoptr(GRand) random = g_rand_new_with_seed(g_bytes_hash(bytes));
    gboolean any = FALSE;

    EACH (Finding, finding, scan->findings) {
        const int choice = g_rand_int_range(random, 0, 6);

        if (choice == 0)
            changes_add(changes, finding, ACTION_ANNOTATE, "SDK 2.35")->detail = g_strdup(finding->source_line);
        else if (choice == 1 && finding->value)
            changes_add(changes, finding, ACTION_TIGHTEN, "0.0");
        else if (choice > 2)
            changes_add(changes, finding, ACTION_REMOVE, NULL);
        if (!finding->obstacle && !probe_obstacle(finding))
            g_ptr_array_add(probed, finding);
    }
    if (probed->len)
        g_bytes_unref(probe_apply(fuzz_rules(), probed, TRUE));
    if (!changes->len)
        return 0;

    g_autoptr(GBytes) cleaned = cleanup_apply(fuzz_rules(), scan->findings, changes);
    g_autoptr(Scan) again = scan_bytes(fuzz_rules(), path, cleaned, NULL);
    EACH (const Change, change, changes)
        any |= !change->refusal;
    g_assert_true(any || g_bytes_equal(bytes, cleaned));
    g_assert_cmpuint(again->warnings->len, <=, scan->warnings->len);
    return 0;
}
