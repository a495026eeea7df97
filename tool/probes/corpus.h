/* The C++ files of a commit, who includes whom, and which of them are test code. Files are lexed when they are needed.
 *
 * Calling sequence: corpus_new, corpus_add for every file, corpus_adopt for those that are lexed already, corpus_link.
 */
#pragma once
#include "tool/frameworks/framework.h"

typedef struct Corpus Corpus;

typedef struct {
    const char *path; /* interned */
    /* Set if it includes a framework's header, directly or not, or makes assertions for a file that does. */
    const Framework *framework;
    GPtrArray *includes, *includers; /* CorpusFile */

    /* Private. */
    GArray *directives; /* Include */
    GBytes *bytes;
    Source *source;
} CorpusFile;

/* Gives a file's bytes again, or NULL. */
typedef GBytes *(*CorpusReader)(const char *path, gpointer data);

Corpus *corpus_new(const Rules *rules, CorpusReader read, gpointer data);
void corpus_free(Corpus *corpus);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Corpus, corpus_free)

void corpus_add(Corpus *corpus, const char *path, const char *text, gsize length);
/* `framework` is that of the suites which answer for the file, or NULL. */
void corpus_adopt(Corpus *corpus, Source *source, const Framework *framework);
void corpus_link(Corpus *corpus);

/* NULL for a file that is no C++. */
CorpusFile *corpus_file(const Corpus *corpus, const char *path);

/* The files with a framework, in the order in which they were added. */
const GPtrArray *corpus_test_code(const Corpus *corpus);

/* NULL if the file cannot be read, or is unbalanced. */
Source *corpus_source(Corpus *corpus, CorpusFile *file);

/* The file and all that it includes, or all that include it, at any depth. */
GPtrArray *corpus_included(CorpusFile *file);
GPtrArray *corpus_includers(CorpusFile *file);

/* A place where a name stands as a whole word: in code, or in a directive. */
typedef struct {
    Source *source;
    Span span;
    int token;     /* NONE in a directive */
    int directive; /* NONE in code */
} Occurrence;

/* The Occurrences of a name in some files. */
GArray *corpus_occurrences(Corpus *corpus, const GPtrArray *files, const char *name);
