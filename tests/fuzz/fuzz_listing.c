/* A scan that only lists its findings leaves bodies unlexed. It has to find what a full one does, in every detail. */
#include "tests/fuzz/common.h"
#include "tool/scan/stored.h"
#include <string.h>

static GString *all_found(const char *text, gsize length, gboolean only_lists)
{
    Scanner *scanner = scanner_new(fuzz_rules(), NULL);
    GString *packed = g_string_new(NULL);

    if (only_lists)
        scanner_drop_sites(scanner);
    scanner_add(scanner, "t.cc", text, length);

    g_autoptr(Scan) scan = scan_merge(&scanner, 1, NULL);
    EACH (Finding, finding, scan->findings)
        g_clear_pointer(&finding->content, g_free); /* only for comparing versions */
    stored_pack(packed, fuzz_rules(), scan);
    return packed;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GString) full = all_found((const char *)data, size, FALSE);
    g_autoptr(GString) listed = all_found((const char *)data, size, TRUE);

    g_assert_cmpmem(listed->str, listed->len, full->str, full->len);
    return 0;
}
