/* Edits that have no finding, alone and beside those that do. */
#include "tool/cleanup/cleanup.h"
#include "tool/cleanup/renames.h"
#include "tool/scan/scan.h"

#define PLAIN "TEST(Gemm, Bias) { Run(); }\n"
#define DISABLED "TEST(Gemm, DISABLED_Wide) { Run(); }\n"

typedef struct {
    Rules *rules;
    Scan *scan;
    Source *source;
    GPtrArray *edits;
} File;

static void set_up(File *file, gconstpointer text)
{
    char *const none[] = {NULL};
    g_autoptr(GBytes) bytes = g_bytes_new_static(text, strlen(text));

    file->rules = rules_load(none, ".", none, NULL);
    file->scan = scan_bytes(file->rules, NULL, "gemm_test.cc", bytes, NULL);
    file->source = file->scan->findings->len ? source_ref(((Finding *)file->scan->findings->pdata[0])->site->source)
                                             : source_new("gemm_test.cc", bytes);
    file->edits = site_edits_new();
}

static void tear_down(File *file, G_GNUC_UNUSED gconstpointer text)
{
    g_ptr_array_unref(file->edits);
    source_unref(file->source);
    scan_free(file->scan);
    rules_free(file->rules);
}

/* Puts `text` in place of the first `length` bytes of `at`. */
static const SiteEdit *put(const File *file, const char *at, guint length, const char *text)
{
    const guint start = (guint)(g_strstr_len(file->source->text, file->source->length, at) - file->source->text);

    return site_edits_add_text(file->edits, (Span){start, start + length}, text);
}

static void assert_becomes(const File *file, const char *expected)
{
    g_autoptr(GBytes) bytes = cleanup_apply(file->rules, file->source, file->scan->findings, file->edits);
    g_autofree char *text = g_strndup(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));

    g_assert_cmpstr(text, ==, expected);
}

static void test_text_goes_into_a_file_without_findings(File *file, G_GNUC_UNUSED gconstpointer text)
{
    put(file, "Bias", 0, "DISABLED_");
    put(file, "Run", 3, "Walk");
    assert_becomes(file, "TEST(Gemm, DISABLED_Bias) { Walk(); }\n");
}

static void test_text_goes_in_beside_a_removal(File *file, G_GNUC_UNUSED gconstpointer text)
{
    put(file, "Bias", 0, "DISABLED_");
    site_edits_add(file->edits, file->scan->findings->pdata[0], ACTION_REMOVE, NULL);
    assert_becomes(file, "TEST(Gemm, DISABLED_Bias) { Run(); }\nTEST(Gemm, Wide) { Run(); }\n");

    g_autoptr(GArray) renames = renames_of(file->edits);
    g_assert_cmpstr(g_array_index(renames, Rename, 0).word, ==, "DISABLED_Wide");
}

static void test_overlapping_texts_are_refused(File *file, gconstpointer text)
{
    const SiteEdit *first = put(file, "Gemm", 8, "A, B");
    const SiteEdit *second = put(file, "Bias", 4, "C");

    assert_becomes(file, text);
    g_assert_true(first->refusal && second->refusal);
}

static void test_unbalanced_text_is_refused(File *file, gconstpointer text)
{
    const SiteEdit *edit = put(file, "Run", 0, "if (ready) { ");

    assert_becomes(file, text);
    g_assert_nonnull(edit->refusal);
}

static void test_text_beyond_the_end_is_refused(File *file, gconstpointer text)
{
    const SiteEdit *edit = put(file, "\n", 2, "");

    assert_becomes(file, text);
    g_assert_cmpstr(edit->refusal, ==, "its place is not in the file");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add("/cleanup/no-finding", File, PLAIN, set_up, test_text_goes_into_a_file_without_findings, tear_down);
    g_test_add("/cleanup/beside", File, PLAIN DISABLED, set_up, test_text_goes_in_beside_a_removal, tear_down);
    g_test_add("/cleanup/overlap", File, PLAIN, set_up, test_overlapping_texts_are_refused, tear_down);
    g_test_add("/cleanup/unbalanced", File, PLAIN, set_up, test_unbalanced_text_is_refused, tear_down);
    g_test_add("/cleanup/beyond", File, PLAIN, set_up, test_text_beyond_the_end_is_refused, tear_down);
    return g_test_run();
}
