/* The cache is one file: a hash of the rest, which also covers the program and its settings, and then a record for each
 * source and for each path at which a header was looked for. A file is stamped before it is read, and only once in a
 * scan, so a change in between shows in the next one. */
#include "tool/scan/cache.h"

#include "tool/scan/stamp.h"
#include "tool/scan/stored.h"
#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

enum { UNUSED_SECONDS = 30 * 24 * 60 * 60, USUAL_RECORD_BYTES = 256 };

typedef struct {
    const char *path;
    Stamp stamp;
    GPtrArray *includes; /* the records of the paths at which its headers were looked for, or NULL */
    Unpacking found;     /* `at` is NULL unless that is known */
    gboolean stamped;    /* in this scan */
    gboolean changed;    /* it or a header of it, since the cache was written */
    gboolean walked;
    guint number; /* in the file that is being written, from 1 */
} Record;

struct Cache {
    const Rules *rules;
    char *file;
    int root;
    gint64 began;
    guint64 key;
    char *loaded;        /* the file's bytes */
    GStringChunk *added; /* what new records point into */
    GPtrArray *records;
    GHashTable *by_path;
    gboolean differs; /* from the file */
    GOnce loading;
    Headers *headers; /* of the scan that is being saved */
    GMutex lock;
};

static void record_free(gpointer record)
{
    g_clear_pointer(&((Record *)record)->includes, g_ptr_array_unref);
    g_free(record);
}

static void add_include(Record *record, Record *header)
{
    if (!record->includes)
        record->includes = g_ptr_array_new();
    g_ptr_array_add(record->includes, header);
}

static void read_records(Cache *cache, Unpacking in)
{
    for (guint left = unpack_number(&in); left; left--)
        g_ptr_array_add(cache->records, g_new0(Record, 1));
    EACH (Record, record, cache->records) {
        record->path = unpack_text(&in);
        unpack_into(&in, &record->stamp, sizeof record->stamp);
        for (guint left = unpack_number(&in); left; left--)
            add_include(record, cache->records->pdata[unpack_number(&in) - 1]);
        if (unpack_number(&in)) {
            const guint length = unpack_number(&in);

            record->found.at = unpack_bytes(&in, length);
            record->found.end = in.at;
        }
        g_hash_table_insert(cache->by_path, (gpointer)record->path, record);
    }
}

static void forget(Cache *cache, Record *record)
{
    record->changed = TRUE;
    record->found = (Unpacking){0};
    g_clear_pointer(&record->includes, g_ptr_array_unref);
    cache->differs = TRUE;
}

static Record *record_of(Cache *cache, const char *path)
{
    Record *record = g_hash_table_lookup(cache->by_path, path);

    if (!record) {
        record = g_memdup2(&(Record){.path = g_string_chunk_insert(cache->added, path)}, sizeof *record);
        g_ptr_array_add(cache->records, record);
        g_hash_table_insert(cache->by_path, (gpointer)record->path, record);
    }
    return record;
}

/* The path's record, with a stamp of this scan. The lock is held before and after, but not while the disk is asked. */
static Record *stamped_record(Cache *cache, const char *path)
{
    Record *record = record_of(cache, path);

    if (record->stamped)
        return record;

    Stamp stamp = record->stamp;
    g_mutex_unlock(&cache->lock);
    const gboolean same = stamp_renew(&stamp, cache->root, path, cache->began);
    g_mutex_lock(&cache->lock);
    if (record->stamped)
        return record;
    if (!same)
        forget(cache, record);
    cache->differs |= stamp.hash != record->stamp.hash;
    record->stamp = stamp;
    record->stamped = TRUE;
    return record;
}

static gboolean includes_a_change(Cache *cache, const Record *record)
{
    /* Stamping a header that includes itself can take its list away. */
    for (guint i = 0; record->includes && i < record->includes->len; i++) {
        const Record *header = record->includes->pdata[i];

        if ((header->stamped ? header : stamped_record(cache, header->path))->changed)
            return TRUE;
    }
    return FALSE;
}

/* Forgets each file that depends on a header that has changed, come or gone. NULL if there is nothing to recall. */
static gpointer load(gpointer data)
{
    Cache *cache = data;
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&cache->lock);
    gsize length = 0;
    guint64 hash = 0;

    if (!g_file_test(cache->file, G_FILE_TEST_IS_REGULAR) ||
        !g_file_get_contents(cache->file, &cache->loaded, &length, NULL))
        return NULL;

    Unpacking in = {cache->loaded, cache->loaded + length, FALSE};
    unpack_into(&in, &hash, sizeof hash);
    if (hash != bytes_hash(cache->key, in.at, (gsize)(in.end - in.at)))
        return NULL;
    read_records(cache, in);
    for (gboolean spreading = TRUE; spreading;) {
        spreading = FALSE;
        EACH (Record, record, cache->records) {
            if (includes_a_change(cache, record)) {
                forget(cache, record);
                spreading = TRUE;
            }
        }
    }
    return cache;
}

Cache *cache_new(const char *root, const Rules *rules, guint64 settings)
{
    enum { CHUNK_BYTES = 256 * 1024 };
    /* A program that runs cannot be written to, so its times suffice. */
    const Stamp program = stamp_of(AT_FDCWD, "/proc/self/exe", G_MAXINT64);

    if (!program.size)
        return NULL;

    Cache *cache = g_new0(Cache, 1);
    *cache = (Cache){.rules = rules,
                     .file = g_build_filename(g_get_user_cache_dir(), "unskip", "scans", text_digest(root), NULL),
                     .root = open(root, O_RDONLY | O_CLOEXEC),
                     .began = g_get_real_time(),
                     .key = bytes_hash(bytes_hash(settings, &program, sizeof program), root, strlen(root)),
                     .added = g_string_chunk_new(CHUNK_BYTES),
                     .records = g_ptr_array_new_with_free_func(record_free),
                     .by_path = g_hash_table_new(text_hash, g_str_equal)};
    return cache;
}

gboolean cache_load(Cache *cache)
{
    return g_once(&cache->loading, load, cache) != NULL;
}

void cache_free(Cache *cache)
{
    close(cache->root);
    g_clear_pointer(&cache->headers, headers_free);
    g_hash_table_unref(cache->by_path);
    g_ptr_array_unref(cache->records);
    g_string_chunk_free(cache->added);
    g_free(cache->loaded);
    g_free(cache->file);
    g_free(cache);
}

gboolean cache_recall(Cache *cache, const char *path, gboolean with_findings, Scan *into)
{
    if (!cache_load(cache))
        return FALSE;
    g_mutex_lock(&cache->lock);

    Record *record = stamped_record(cache, path);
    const Unpacking found = record->found;
    record->walked = TRUE;
    g_mutex_unlock(&cache->lock);

    if (!found.at || (!with_findings && stored_has_findings(found)))
        return FALSE;
    stored_unpack(found, cache->rules, into);
    return TRUE;
}

void cache_note_source(Cache *cache, const char *path, const struct stat *status)
{
    if (cache_load(cache))
        return; /* cache_recall has stamped it */

    const Stamp stamp = stamp_from(status, cache->root, path, cache->began);
    g_mutex_lock(&cache->lock);

    Record *record = record_of(cache, path);
    record->stamp = record->stamped ? record->stamp : stamp;
    record->stamped = record->walked = TRUE;
    g_mutex_unlock(&cache->lock);
}

gboolean cache_note_header(Cache *cache, const char *path)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&cache->lock);
    const Stamp *stamp = &stamped_record(cache, path)->stamp;

    return stamp->inode || stamp->size;
}

void cache_keep(Cache *cache, const char *path, const Scan *found)
{
    g_autoptr(GString) bytes = g_string_new(NULL);

    stored_pack(bytes, cache->rules, found);
    g_mutex_lock(&cache->lock);

    Record *record = g_hash_table_lookup(cache->by_path, path);
    if (!record->found.at) {
        record->found.at = bytes->len ? g_string_chunk_insert_len(cache->added, bytes->str, (gssize)bytes->len) : "";
        record->found.end = record->found.at + bytes->len;
        cache->differs = TRUE;
    }
    g_mutex_unlock(&cache->lock);
}

static void take_includes(const Cache *cache, Record *record)
{
    const GPtrArray *paths = headers_consulted(cache->headers, record->path);

    if (!paths)
        return;
    g_clear_pointer(&record->includes, g_ptr_array_unref);
    EACH (const char, path, paths)
        add_include(record, g_hash_table_lookup(cache->by_path, path));
}

static void choose(GPtrArray *chosen, Record *record)
{
    if (record->number)
        return;
    g_ptr_array_add(chosen, record);
    record->number = chosen->len;
}

/* The records of sources, and all that they depend on. */
static GPtrArray *records_to_write(const Cache *cache)
{
    GPtrArray *chosen = g_ptr_array_new();

    EACH (Record, record, cache->records)
        if (record->found.at)
            choose(chosen, record);
    EACH (Record, record, chosen) {
        take_includes(cache, record);
        for (guint i = 0; record->includes && i < record->includes->len; i++)
            choose(chosen, record->includes->pdata[i]);
    }
    return chosen;
}

static void pack_record(GString *out, const Record *record)
{
    const guint includes = record->includes ? record->includes->len : 0;

    pack_text(out, record->path);
    pack_bytes(out, &record->stamp, sizeof record->stamp);
    pack_number(out, includes);
    for (guint i = 0; i < includes; i++)
        pack_number(out, ((const Record *)record->includes->pdata[i])->number);
    pack_number(out, record->found.at != NULL);
    if (record->found.at) {
        pack_number(out, (guint)(record->found.end - record->found.at));
        pack_bytes(out, record->found.at, (gsize)(record->found.end - record->found.at));
    }
}

/* Trees come and go, above all in CI. */
static void remove_old_caches(const char *directory)
{
    g_autoptr(GDir) listing = g_dir_open(directory, 0, NULL);

    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *file = g_build_filename(directory, name, NULL);
        GStatBuf status;

        if (g_stat(file, &status) == 0 && status.st_mtime < time(NULL) - UNUSED_SECONDS)
            g_unlink(file);
    }
}

/* The hash tells a file that is torn, so nothing waits for the disk. */
void cache_save(const Cache *cache)
{
    if (!cache->differs)
        return;

    g_autoptr(GPtrArray) records = records_to_write(cache);
    g_autofree char *directory = g_path_get_dirname(cache->file);
    g_autoptr(GString) out = g_string_sized_new((gsize)records->len * USUAL_RECORD_BYTES);
    guint64 hash = 0;

    pack_bytes(out, &hash, sizeof hash);
    pack_number(out, records->len);
    EACH (const Record, record, records)
        pack_record(out, record);
    hash = bytes_hash(cache->key, out->str + sizeof hash, out->len - sizeof hash);
    memcpy(out->str, &hash, sizeof hash);
    g_mkdir_with_parents(directory, 0700);
    if (g_unlink(cache->file) != 0)
        remove_old_caches(directory);
    g_file_set_contents_full(cache->file, out->str, (gssize)out->len, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
}

void cache_close(Cache *cache, Headers *headers, const GPtrArray *walked)
{
    EACH (Record, record, cache->records) {
        if (record->found.at && !record->walked && text_is_under(walked, record->path)) {
            record->found = (Unpacking){0};
            cache->differs = TRUE;
        }
    }
    cache->headers = headers;
}
