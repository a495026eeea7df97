#include "tool/quarantine/test_files.h"

#include "tool/sites/site.h"
#include "tool/sweep/sweep.h"
#include "tool/syntax/outline.h"
#include <string.h>

/* What speaks for a test's being the one that is meant. */
enum { FIT_FILE = 1, FIT_INSTANCE = 2, FIT_LINE = 3, FIT_NAME = 4 };

static void file_free(gpointer data)
{
    TestFile *file = data;

    g_clear_pointer(&file->scan, scan_free);
    g_clear_pointer(&file->source, source_unref);
    g_free(file);
}

static void add_file(const char *path, const git_oid *blob, gpointer data)
{
    const TestFiles *files = data;
    g_autoptr(GBytes) bytes = scan_is_cxx(path) ? repo_blob(files->revision.repo, blob) : NULL;
    gsize length = 0;
    const char *text = bytes ? g_bytes_get_data(bytes, &length) : NULL;

    if (!length)
        return;
    corpus_add(files->corpus, path, text, length);
    if (corpus_file(files->corpus, path) && !text_matches_glob(files->config->exclude, path) &&
        site_names_a_test_macro(files->config->rules, text, length))
        g_hash_table_insert(files->texts, (gpointer)intern(path), g_steal_pointer(&bytes));
}

TestFiles *test_files_new(const Config *config, const Repo *repo, const git_oid *commit, GError **error)
{
    g_autoptr(TestFiles) files = g_new0(TestFiles, 1);

    *files = (TestFiles){.config = config,
                         .commit = *commit,
                         .revision = {repo, &files->commit},
                         .texts = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_bytes_unref),
                         .files = g_hash_table_new_full(NULL, NULL, NULL, file_free)};
    files->headers = headers_new(config->rules, repo_read, &files->revision);
    files->corpus = corpus_new(config->rules, repo_read, &files->revision);
    if (!(files->scan = sweep_scan_commit(config, repo, commit, error)) ||
        !repo_each_file(repo, commit, add_file, files, error))
        return NULL;
    corpus_link(files->corpus);
    return g_steal_pointer(&files);
}

void test_files_free(TestFiles *files)
{
    g_hash_table_unref(files->files);
    g_hash_table_unref(files->texts);
    g_clear_pointer(&files->scan, scan_free);
    corpus_free(files->corpus);
    headers_free(files->headers);
    g_free(files);
}

const TestFile *test_files_get(TestFiles *files, const char *path)
{
    TestFile *file = g_hash_table_lookup(files->files, intern(path));

    if (!file) {
        g_autoptr(GBytes) bytes = repo_file(files->revision.repo, &files->commit, path);

        file = g_new0(TestFile, 1);
        file->scan = bytes ? scan_whole(files->config->rules, files->headers, path, bytes, &file->source) : NULL;
        g_hash_table_insert(files->files, (gpointer)intern(path), file);
        if (file->scan && file->source && scan_is_cxx(path))
            corpus_adopt(files->corpus, file->source, NULL);
    }
    return file->scan && file->source && !file->source->too_deep ? file : NULL;
}

Subject test_files_subject(const TestFiles *files, const TestFile *file, const Test *test)
{
    return (Subject){files->config->rules, files->corpus, file->source, test, file->scan->findings};
}

static const char *without_scenario(const char *name)
{
    const char *start = name + strspn(name, " ");

    return g_str_has_prefix(start, "Scenario: ") ? start + strlen("Scenario: ") : name;
}

gboolean name_is_of_test(const char *name, const char *key)
{
    const char *own = without_scenario(name);
    g_autofree char *plain =
        pattern_replace(PATTERN("\\A(?:\\w+/(?!\\d))?(\\w+)(?:/\\d+)?(\\.\\w+)(?:[/<].*)?\\z"), name, "${1}${2}");

    return g_strcmp0(plain, key) == 0 ||
           (g_str_has_prefix(own, key) && pattern_in(PATTERN("\\A(?:\\z|[/<]| - )"), own + strlen(key)));
}

/* A word that the test's declaration has to hold. */
static char *word_of(const char *name)
{
    return pattern_capture(
        PATTERN("\\A(?|[\\w/]+\\.(\\w+)(?:[/<]|\\z)|(?:\\w+/)+([A-Za-z]\\w*)(?:<|/_\\d|\\z)|\\W*(\\w+))"),
        without_scenario(name));
}

static gboolean is_same_file(const char *given, const char *path)
{
    return given && (lines_hold(&(Lines){path, 0, 0}, given, 0) || g_str_has_suffix(path, interned("/%s", given)));
}

static guint fit_of(const SeenTest *seen, const Source *source, const Test *test)
{
    const guint first = source_line(source, token_at(source, test->macro)->span.start);
    const guint last = source_line(source, token_at(source, MAX(test->close, test->end))->span.start);
    const gboolean in_file = is_same_file(seen->file, source->path);
    g_autoptr(GPtrArray) keys = strings_new();
    guint fit = 0;

    outline_add_keys(source, test, keys);
    EACH (const char, key, keys) {
        if (g_str_equal(without_scenario(seen->test), key) || g_str_equal(seen->instance, key))
            fit = FIT_NAME;
        else if (name_is_of_test(seen->instance, key) || name_is_of_test(seen->test, key))
            fit = MAX(fit, FIT_INSTANCE);
    }
    /* A macro may have a say in the name, and a result may give the line of a failure in place of the test's. */
    if (in_file && seen->line >= first &&
        seen->line <= (fit ? last : source_line(source, token_at(source, test->close)->span.start)))
        fit += FIT_LINE;
    return fit ? fit + in_file * FIT_FILE : 0;
}

Declaration test_files_find(TestFiles *files, const SeenTest *seen)
{
    g_autoptr(GList) paths = g_list_sort(g_hash_table_get_keys(files->texts), (GCompareFunc)strcmp);
    g_autofree char *word = word_of(seen->test);
    Declaration found = {0};
    guint best = 0;

    for (const GList *path = paths; path; path = path->next) {
        const gboolean may_have = is_same_file(seen->file, path->data) ||
                                  (word && text_is_in(g_hash_table_lookup(files->texts, path->data), word));
        const TestFile *file = may_have ? test_files_get(files, path->data) : NULL;

        for (guint i = 0; file && i < file->source->tests->len; i++) {
            const Test *test = test_at(file->source, i);
            const guint fit = test->macros->instance ? 0 : fit_of(seen, file->source, test);

            found.is_ambiguous |= fit && fit == best;
            if (fit > best)
                found = (Declaration){file, test, FALSE};
            best = MAX(best, fit);
        }
    }
    return found;
}
