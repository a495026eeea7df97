/* Any text as the comment over a disabled test: cleaning it may take comments away, but never code. */
#include "tests/fuzz/common.h"
#include "tool/cleanup/cleanup.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const gboolean block = size && data[0] == '*';
    GString *text = g_string_new(block ? "int before;\n/* " : "int before;\n// ");

    for (size_t i = 0; i < size; i++) {
        const gboolean breaks = data[i] == '\n' || data[i] == '\r';

        g_string_append_c(text, block && data[i] == '/' ? '-' : (char)data[i]);
        g_string_append(text, breaks && !block ? "// " : "");
    }
    g_string_append(text, block ? " */\nTEST(S, DISABLED_A) { after(); }\n" : ".\nTEST(S, DISABLED_A) { after(); }\n");

    g_autoptr(GBytes) bytes = g_string_free_to_bytes(text);
    g_autoptr(Scan) scan = scan_bytes(fuzz_rules(), NULL, "t.cc", bytes, NULL);
    g_autoptr(GPtrArray) site_edits = site_edits_new();
    g_assert_cmpuint(scan->findings->len, ==, 1);

    const SiteEdit *edit = site_edits_add(site_edits, scan->findings->pdata[0], ACTION_REMOVE, NULL);
    g_autoptr(GBytes) cleaned = cleanup_apply(fuzz_rules(), ((const Finding *)scan->findings->pdata[0])->site->source,
                                              scan->findings, site_edits);
    g_autoptr(Source) before = fuzz_source(bytes);
    g_autoptr(Source) after = fuzz_source(cleaned);
    g_assert_null(edit->refusal);
    g_assert_cmpuint(before->tokens->len, ==, after->tokens->len);
    return 0;
}
