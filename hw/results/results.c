/* Finds result files, tells them from others by how they begin, and hands each to the reader of its format. */
#include "hw/results/results.h"

#include "hw/results/encoding.h"
#include "hw/results/reading.h"
#include "tool/base/error.h"
#include "tool/base/pattern.h"
#include "tool/base/text.h"
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define PROLOGUE "(?:\\s|<\\?.*?\\?>|<!--.*?-->|<!DOCTYPE[^>]*>)*+"
#define WANTED "GoogleTest's XML or JSON, or JUnit XML"

enum { HEAD_BYTES = 64 * 1024 };

typedef enum { CONTENT_OTHER, CONTENT_NOTHING, CONTENT_LISTING, CONTENT_XML, CONTENT_JSON } Content;

/* A report that went to standard output follows what the tests printed. Only its name tells such a file from a log. */
static const char *xml_start(const char *name, const char *text)
{
    const char *declaration = g_str_has_suffix(name, ".xml") ? strstr(text, "<?xml ") : NULL;

    return declaration && text[strspn(text, " \t\r\n")] != '<' ? declaration : text;
}

static Content content_of(const char *name, const char *text)
{
    const char *xml = xml_start(name, text);

    if (pattern_in(PATTERN("(?s)\\A" PROLOGUE "\\z"), text))
        return CONTENT_NOTHING;
    if (pattern_in(PATTERN("(?s)\\A" PROLOGUE "<testsuites tests=\"\\d+\" name=\"AllTests\">(?!.*<failure)"), xml) ||
        pattern_in(PATTERN("\\A\\s*{\\s*\"tests\": *\\d+,\\s*\"name\": *\"AllTests\",\\s*\"testsuites\""), text))
        return CONTENT_LISTING;
    if (pattern_in(PATTERN("(?s)\\A" PROLOGUE "<testsuites?(?:[\\s/>]|\\z)"), xml))
        return CONTENT_XML;
    return pattern_in(PATTERN("\\A\\s*{(?:[^{[]*?\"testsuites\"\\s*:|\\s*\"tests\": *\\d+,\\s*\"failures\": *\\d+,\\s*"
                              "\"disabled\")"),
                      text)
               ? CONTENT_JSON
               : CONTENT_OTHER;
}

/* Blanks out what the tests printed before and after the report, and keeps the numbers of its lines. */
static const char *without_output(const char *name, char *text)
{
    const char *start = xml_start(name, text);
    char *last = g_strrstr(text, "</testsuite");
    char *end = last ? strchr(last, '>') : NULL;

    for (char *at = text; at < start; at++)
        *at = *at == '\n' ? '\n' : ' ';
    if (end && !strstr(end, "<test") && !strstr(end, "<?xml"))
        end[1] = '\0';
    return text;
}

static gboolean fail_as_huge(const char *name, GError **error)
{
    return fail(error, STATUS_BAD_INPUT, "%s: the file is over %d MiB; have CI keep less of the tests' output in it",
                name, HW_RESULTS_MOST_BYTES >> 20);
}

static gboolean parse(const HwReading *reading, const char *bytes, gsize length, GError **error)
{
    const char *name = reading->origin;

    if (length > HW_RESULTS_MOST_BYTES)
        return fail_as_huge(name, error);

    g_autofree char *text = hw_results_decode(length ? bytes : "", length, error);
    if (!text) {
        g_prefix_error(error, "%s: ", name);
        return FALSE;
    }
    switch (content_of(name, text)) {
    case CONTENT_XML:
        return hw_junit_read(reading, without_output(name, text), error);
    case CONTENT_JSON:
        return hw_gtest_read_json(reading, text, error);
    case CONTENT_NOTHING:
        return fail(error, STATUS_BAD_INPUT, "%s: the file is empty; did the program end before it wrote it?", name);
    case CONTENT_LISTING:
        return fail(error, STATUS_BAD_INPUT, "%s: it lists tests, as --gtest_list_tests does, and has no results",
                    name);
    default:
        return fail(error, STATUS_BAD_INPUT, "%s: it has no test results, which are " WANTED, name);
    }
}

GPtrArray *hw_results_parse(const char *name, GBytes *bytes, GError **error)
{
    g_autoptr(GPtrArray) cases = hw_cases_new();

    if (!parse(&(HwReading){name, cases}, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error))
        return NULL;
    return g_steal_pointer(&cases);
}

static gboolean fail_to_read(const char *path, GError **error)
{
    return fail(error, STATUS_BAD_INPUT, "%s: cannot read it: %s", path, g_strerror(errno));
}

/* A directory may hold large logs and programs, so a file is judged by its first bytes. */
static gboolean peek(const char *path, Content *content, GError **error)
{
    g_autofree char *head = g_malloc(HEAD_BYTES);
    FILE *file = fopen(path, "rbe");

    if (!file)
        return fail_to_read(path, error);

    const gsize length = fread(head, 1, HEAD_BYTES, file);
    fclose(file);

    /* What is wrong with an encoding is told once the file is known to hold results. */
    g_autofree char *text = hw_results_decode(head, length, NULL);
    if (!text)
        text = g_utf8_make_valid(head, (gssize)length);
    *content = content_of(path, text);
    return TRUE;
}

static gboolean read_file(const char *path, const struct stat *status, GPtrArray *cases, GError **error)
{
    g_autofree char *bytes = NULL;
    g_autoptr(GError) fault = NULL;
    gsize length = 0;

    if (status->st_size > HW_RESULTS_MOST_BYTES)
        return fail_as_huge(path, error);
    if (!g_file_get_contents(path, &bytes, &length, &fault))
        return fail(error, STATUS_BAD_INPUT, "%s", fault->message);
    return parse(&(HwReading){path, cases}, bytes, length, error);
}

/* Adds the paths of the regular files under a directory. */
static gboolean list_files(const char *path, GPtrArray *files, GError **error)
{
    g_autoptr(GError) fault = NULL;
    g_autoptr(GDir) directory = g_dir_open(path, 0, &fault);

    if (!directory)
        return fail(error, STATUS_BAD_INPUT, "%s", fault->message);
    for (const char *name; (name = g_dir_read_name(directory));) {
        g_autofree char *entry = g_build_filename(path, name, NULL);

        if (g_file_test(entry, G_FILE_TEST_IS_REGULAR))
            g_ptr_array_add(files, g_steal_pointer(&entry));
        else if (g_file_test(entry, G_FILE_TEST_IS_DIR) && !g_file_test(entry, G_FILE_TEST_IS_SYMLINK) &&
                 !list_files(entry, files, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean read_directory(const char *path, GPtrArray *cases, GError **error)
{
    g_autoptr(GPtrArray) files = strings_new();
    gboolean found = FALSE;

    if (!list_files(path, files, error))
        return FALSE;
    g_ptr_array_sort(files, strings_compare);
    EACH (const char, file, files) {
        Content content = CONTENT_OTHER;
        struct stat status;

        if (!peek(file, &content, error))
            return FALSE;
        if (content == CONTENT_NOTHING && g_str_has_suffix(file, ".xml"))
            diagnose("warning: %s is empty; if a program crashed before it wrote it, its failures are missing", file);
        if (content != CONTENT_XML && content != CONTENT_JSON)
            continue;
        if (stat(file, &status) != 0)
            return fail_to_read(file, error);
        if (!read_file(file, &status, cases, error))
            return FALSE;
        found = TRUE;
    }
    return found || fail(error, STATUS_BAD_INPUT, "%s: no file under it has test results, which are " WANTED, path);
}

static gboolean read_path(const char *path, GPtrArray *cases, GError **error)
{
    struct stat status;

    if (stat(path, &status) != 0)
        return fail_to_read(path, error);
    if (S_ISDIR(status.st_mode))
        return read_directory(path, cases, error);
    if (!S_ISREG(status.st_mode))
        return fail(error, STATUS_BAD_INPUT, "%s: it is neither a file nor a directory", path);
    return read_file(path, &status, cases, error);
}

GPtrArray *hw_results_read(const char *path, GError **error)
{
    g_autoptr(GPtrArray) cases = hw_cases_new();

    return read_path(path, cases, error) ? g_steal_pointer(&cases) : NULL;
}
