/* The sources of a commit, and where a test that a program or a result file names is declared in them. */
#pragma once
#include "tool/git/repo.h"
#include "tool/kinds/addition.h"
#include "tool/model/config.h"
#include "tool/model/seen_test.h"
#include "tool/scan/scan.h"

typedef struct {
    Source *source;
    Scan *scan; /* with the bounds that are their authors' design */
} TestFile;

typedef struct {
    const Config *config;
    git_oid commit;
    Scan *scan; /* of all files */
    Corpus *corpus;

    /* Private. */
    Revision revision;
    Headers *headers;
    GHashTable *texts; /* the path of each file that may declare tests -> its GBytes */
    GHashTable *files; /* path -> TestFile */
} TestFiles;

TestFiles *test_files_new(const Config *config, const Repo *repo, const git_oid *commit, GError **error);
void test_files_free(TestFiles *files);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TestFiles, test_files_free)

/* NULL if it cannot be read. */
const TestFile *test_files_get(TestFiles *files, const char *path);
Subject test_files_subject(const TestFiles *files, const TestFile *file, const Test *test);

typedef struct {
    const TestFile *file; /* NULL if no test fits */
    const Test *test;
    gboolean is_ambiguous; /* another fits as well */
} Declaration;

Declaration test_files_find(TestFiles *files, const SeenTest *seen);
/* Whether a name is that of the test with this key, or of one of its instances or sections. */
gboolean name_is_of_test(const char *name, const char *key);
