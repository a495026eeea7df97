/* An #include is matched to files by the end of their paths, since the build's search path is unknown. */
#include "tool/probes/corpus.h"

#include "tool/base/limits.h"
#include "tool/syntax/includes.h"
#include "tool/syntax/lexer.h"
#include <string.h>

enum { BATCH_BYTES = 512 * 1024 };

struct Corpus {
    const Rules *rules;
    CorpusReader read;
    gpointer data;
    GPtrArray *files, *test_code;
    GHashTable *by_path, *by_base_name;
};

static void file_free(gpointer data)
{
    CorpusFile *file = data;

    g_ptr_array_unref(file->includes);
    g_ptr_array_unref(file->includers);
    g_array_unref(file->directives);
    g_clear_pointer(&file->bytes, g_bytes_unref);
    g_clear_pointer(&file->source, source_unref);
    g_free(file);
}

Corpus *corpus_new(const Rules *rules, CorpusReader read, gpointer data)
{
    Corpus *corpus = g_new0(Corpus, 1);

    *corpus = (Corpus){rules,
                       read,
                       data,
                       g_ptr_array_new_with_free_func(file_free),
                       g_ptr_array_new(),
                       g_hash_table_new(g_str_hash, g_str_equal),
                       lists_new()};
    return corpus;
}

void corpus_free(Corpus *corpus)
{
    g_ptr_array_unref(corpus->files);
    g_ptr_array_unref(corpus->test_code);
    g_hash_table_unref(corpus->by_path);
    g_hash_table_unref(corpus->by_base_name);
    g_free(corpus);
}

static void add_file(Corpus *corpus, const char *path, const char *text, gsize length)
{

    CorpusFile *file = g_new0(CorpusFile, 1);
    *file = (CorpusFile){.path = intern(path),
                         .includes = g_ptr_array_new(),
                         .includers = g_ptr_array_new(),
                         .directives = includes_in(text, length)};
    EACH_IN (const Include, include, file->directives)
        if (!file->framework && !include->is_guess)
            file->framework = framework_of_header(include->name);
    g_ptr_array_add(corpus->files, file);
    g_hash_table_insert(corpus->by_path, (gpointer)file->path, file);
    lists_add(corpus->by_base_name, intern(text_base_name(path)), file);
}

void corpus_add(Corpus *corpus, const char *path, const char *text, gsize length)
{
    if (length <= LIMIT_SOURCE_BYTES && !frameworks_own(path, text, length))
        add_file(corpus, path, text, length);
}

CorpusFile *corpus_file(const Corpus *corpus, const char *path)
{
    return g_hash_table_lookup(corpus->by_path, path);
}

void corpus_adopt(Corpus *corpus, Source *source, const Framework *framework)
{
    if (!corpus_file(corpus, source->path))
        add_file(corpus, source->path, "", 0);

    CorpusFile *file = corpus_file(corpus, source->path);
    if (!file->source) {
        file->source = source_ref(source);
        file->bytes = g_bytes_ref(source->bytes);
    }
    if (!file->framework && source->tests->len)
        file->framework = framework;
}

static gconstpointer find_file(const char *path, gconstpointer corpus)
{
    return corpus_file(corpus, path);
}

/* A file beside the includer hides all others of that name. */
static void resolve(const Corpus *corpus, CorpusFile *file, const char *name)
{
    const Include include = {.name = name, .quoted = TRUE};
    const CorpusFile *nearest =
        include_resolve(&include, file->path, &(IncludeSearch){&(GPtrArray){0}, find_file, corpus});

    EACH (CorpusFile, other, lists_get(corpus->by_base_name, intern(text_base_name(name)))) {
        if (nearest ? other == nearest : include_may_mean(&include, other->path)) {
            g_ptr_array_add(file->includes, other);
            g_ptr_array_add(other->includers, file);
        }
    }
}

static GBytes *bytes_of(const Corpus *corpus, CorpusFile *file)
{
    if (!file->bytes)
        file->bytes = corpus->read(file->path, corpus->data);
    if (!file->bytes)
        file->bytes = g_bytes_new("", 0);
    return file->bytes;
}

static gboolean may_assert(const Corpus *corpus, CorpusFile *file, const Framework *framework)
{
    GBytes *bytes = bytes_of(corpus, file);

    return g_bytes_get_size(bytes) &&
           framework_finds(framework, SIGN_ASSERTS, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

static void spread_frameworks(const Corpus *corpus)
{
    g_autoptr(GPtrArray) queue = g_ptr_array_new();
    g_autoptr(GHashTable) asked = g_hash_table_new(NULL, NULL);

    EACH (CorpusFile, file, corpus->files)
        if (file->framework)
            g_ptr_array_add(queue, file);
    EACH (const CorpusFile, file, queue) {
        EACH (CorpusFile, includer, file->includers) {
            if (!includer->framework) {
                includer->framework = file->framework;
                g_ptr_array_add(queue, includer);
            }
        }
    }
    EACH (const CorpusFile, file, queue)
        EACH (CorpusFile, included, file->includes)
            if (!included->framework && g_hash_table_add(asked, included) &&
                (included->source || may_assert(corpus, included, file->framework)))
                included->framework = file->framework;
}

static void lex(const Corpus *corpus, GPtrArray *batch)
{
    if (lexer_read(batch, NULL))
        EACH (Source, source, batch)
            if (!source->too_deep)
                outline_build(source, corpus->rules, NULL);
    g_ptr_array_set_size(batch, 0);
}

void corpus_link(Corpus *corpus)
{
    g_autoptr(GPtrArray) batch = g_ptr_array_new();
    gsize batch_bytes = 0;

    EACH (CorpusFile, file, corpus->files)
        EACH_IN (const Include, include, file->directives)
            if (!include->is_guess)
                resolve(corpus, file, include->name);
    spread_frameworks(corpus);
    EACH (CorpusFile, file, corpus->files) {
        if (file->framework)
            g_ptr_array_add(corpus->test_code, file);
        if (!file->framework || file->source)
            continue;
        file->source = source_new(file->path, bytes_of(corpus, file));
        g_ptr_array_add(batch, file->source);
        if ((batch_bytes += file->source->length) > BATCH_BYTES) {
            lex(corpus, batch);
            batch_bytes = 0;
        }
    }
    lex(corpus, batch);
}

const GPtrArray *corpus_test_code(const Corpus *corpus)
{
    return corpus->test_code;
}

Source *corpus_source(Corpus *corpus, CorpusFile *file)
{
    if (!file->source) {
        g_autoptr(GPtrArray) batch = g_ptr_array_new();

        file->source = source_new(file->path, bytes_of(corpus, file));
        g_ptr_array_add(batch, file->source);
        lex(corpus, batch);
    }
    return file->source->flaw || file->source->too_deep ? NULL : file->source;
}

static GPtrArray *follow(CorpusFile *start, gboolean upwards)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    GPtrArray *files = g_ptr_array_new();

    g_hash_table_add(seen, start);
    g_ptr_array_add(files, start);
    EACH (const CorpusFile, file, files)
        EACH (CorpusFile, next, upwards ? file->includers : file->includes)
            if (g_hash_table_add(seen, next))
                g_ptr_array_add(files, next);
    return files;
}

GPtrArray *corpus_included(CorpusFile *file)
{
    return follow(file, FALSE);
}

GPtrArray *corpus_includers(CorpusFile *file)
{
    return follow(file, TRUE);
}

static gboolean is_directive_word(const Source *source, int index, Span span)
{
    const Directive *directive = (guint)index < source->directives->len ? directive_at(source, index) : NULL;

    for (int n = 0; directive && directive->span.start <= span.start && n < directive->count; n++)
        if (directive_word(source, directive, n).start == span.start &&
            directive_word(source, directive, n).end == span.end)
            return TRUE;
    return FALSE;
}

static void add_mention(Source *source, Span span, GArray *mentions)
{
    const int token = source_token_after(source, span.start);
    const int directive = source_directive_after(source, span.start);

    if (token_at(source, token)->span.start == span.start && token_at(source, token)->span.end == span.end)
        g_array_append_vals(mentions, &(Occurrence){source, span, token, NONE}, 1);
    else if (is_directive_word(source, directive, span))
        g_array_append_vals(mentions, &(Occurrence){source, span, NONE, directive}, 1);
}

GArray *corpus_occurrences(Corpus *corpus, const GPtrArray *files, const char *name)
{
    GArray *mentions = g_array_new(FALSE, FALSE, sizeof(Occurrence));
    const guint length = (guint)strlen(name);

    EACH (CorpusFile, file, files) {
        gsize size = 0;
        const char *text = g_bytes_get_data(bytes_of(corpus, file), &size);

        for (const char *at = text; size && length && (at = memmem(at, size - (gsize)(at - text), name, length));
             at += length)
            if (corpus_source(corpus, file))
                add_mention(file->source, (Span){(guint)(at - text), (guint)(at - text) + length}, mentions);
    }
    return mentions;
}
