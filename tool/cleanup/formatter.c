#include "tool/cleanup/formatter.h"

#include "tool/git/command.h"
#include "tool/git/diff.h"
#include "tool/scan/scan.h"
#include <string.h>

static gboolean has_style(const char *root, const char *path)
{
    static const char *const names[] = {".clang-format", "_clang-format"};

    for (const char *end = path; end; end = strchr(end + 1, '/')) {
        for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
            g_autofree char *style = g_strdup_printf("%s/%.*s/%s", root, (int)(end - path), path, names[i]);

            if (g_file_test(style, G_FILE_TEST_EXISTS))
                return TRUE;
        }
    }
    return FALSE;
}

/* Comment lines are left alone: wrapping one would cut an annotation in two. */
static gboolean holds_code(const Source *source, guint line)
{
    guint at = g_array_index(source->lines, guint, MIN(line, source->lines->len) - 1);

    while (at < source->length && (source->text[at] == ' ' || source->text[at] == '\t'))
        at++;
    return at + 1 >= source->length || memcmp(source->text + at, "//", 2) != 0;
}

GBytes *formatter_apply(const char *root, const char *path, GBytes *before, GBytes *after)
{
    g_autofree char *program = g_find_program_in_path("clang-format");

    if (!program || !scan_is_cxx(path) || !has_style(root, path))
        return g_bytes_ref(after);

    g_autoptr(GArray) lines = diff_changed_lines(before, after);
    g_autoptr(Source) source = source_new(path, after);
    g_autoptr(GPtrArray) argv = strings_new();
    g_autoptr(GError) error = NULL;
    strings_add(argv, program);
    strings_add(argv, "--style=file");
    g_ptr_array_add(argv, g_strdup_printf("--assume-filename=%s/%s", root, path));

    const guint fixed = argv->len;
    for (guint i = 0; i < lines->len; i++) {
        const guint line = g_array_index(lines, guint, i);

        if (holds_code(source, line))
            g_ptr_array_add(argv, g_strdup_printf("--lines=%u:%u", line, line));
    }
    if (argv->len == fixed)
        return g_bytes_ref(after);
    g_ptr_array_add(argv, NULL);

    GString *formatted = command_run((const char *const *)argv->pdata, root, NULL, after, &error);
    if (!formatted)
        diagnose("%s: warning: the changed lines are not formatted: %s", path, error->message);
    return formatted ? g_string_free_to_bytes(formatted) : g_bytes_ref(after);
}

GBytes *formatter_apply_if_kept(const char *root, const char *path, GBytes *before, GBytes *after)
{
    g_autoptr(GBytes) formatted = formatter_apply(root, path, after, before);

    return g_bytes_equal(formatted, before) ? formatter_apply(root, path, before, after) : g_bytes_ref(after);
}
