/* The cache is one file: a hash of the rest, which also covers the program and its settings, and then an entry for each
 * source and for each path at which a header was looked for. A file's state is taken before it is read, and only
 * once in a scan, so a change in between shows in the next one. */
#include "tool/scan/cache.h"

#include "tool/scan/file_state.h"
#include "tool/scan/stored.h"
#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

enum { UNUSED_SECONDS = 30 * 24 * 60 * 60, USUAL_ENTRY_BYTES = 256 };

typedef struct {
    const char *path;
    FileState state;
    GPtrArray *includes; /* the entries of the paths at which its headers were looked for, or NULL */
    Unpacking found;     /* `at` is NULL unless that is known */
    gboolean checked;    /* its state is that of this scan */
    gboolean changed;    /* it or a header of it, since the cache was written */
    gboolean walked;
    guint number; /* in the file that is being written, from 1 */
} CacheEntry;

struct Cache {
    const Rules *rules;
    char *location;
    int root;
    gint64 began;
    guint64 key;
    char *loaded;        /* the file's bytes */
    GStringChunk *added; /* what new entries point into */
    GPtrArray *entries;
    GHashTable *by_path;
    gboolean differs; /* from the file */
    GOnce loading;
    Headers *headers; /* of the scan that is being saved */
    GMutex lock;
};

static void entry_free(gpointer entry)
{
    g_clear_pointer(&((CacheEntry *)entry)->includes, g_ptr_array_unref);
    g_free(entry);
}

static void add_include(CacheEntry *entry, CacheEntry *header)
{
    if (!entry->includes)
        entry->includes = g_ptr_array_new();
    g_ptr_array_add(entry->includes, header);
}

static void read_entries(Cache *cache, Unpacking in)
{
    for (guint left = unpack_number(&in); left; left--)
        g_ptr_array_add(cache->entries, g_new0(CacheEntry, 1));
    EACH (CacheEntry, entry, cache->entries) {
        entry->path = unpack_text(&in);
        unpack_into(&in, &entry->state, sizeof entry->state);
        for (guint left = unpack_number(&in); left; left--)
            add_include(entry, cache->entries->pdata[unpack_number(&in) - 1]);
        if (unpack_number(&in)) {
            const guint length = unpack_number(&in);

            entry->found.at = unpack_bytes(&in, length);
            entry->found.end = in.at;
        }
        g_hash_table_insert(cache->by_path, (gpointer)entry->path, entry);
    }
}

static void forget(Cache *cache, CacheEntry *entry)
{
    entry->changed = TRUE;
    entry->found = (Unpacking){0};
    g_clear_pointer(&entry->includes, g_ptr_array_unref);
    cache->differs = TRUE;
}

static CacheEntry *entry_of(Cache *cache, const char *path)
{
    CacheEntry *entry = g_hash_table_lookup(cache->by_path, path);

    if (!entry) {
        entry = g_memdup2(&(CacheEntry){.path = g_string_chunk_insert(cache->added, path)}, sizeof *entry);
        g_ptr_array_add(cache->entries, entry);
        g_hash_table_insert(cache->by_path, (gpointer)entry->path, entry);
    }
    return entry;
}

/* The path's entry, with its state in this scan. The lock is held before and after, but not while the disk is asked. */
static CacheEntry *checked_entry(Cache *cache, const char *path)
{
    CacheEntry *entry = entry_of(cache, path);

    if (entry->checked)
        return entry;

    FileState state = entry->state;
    g_mutex_unlock(&cache->lock);
    const gboolean same = file_state_renew(&state, cache->root, path, cache->began);
    g_mutex_lock(&cache->lock);
    if (entry->checked)
        return entry;
    if (!same)
        forget(cache, entry);
    cache->differs |= state.hash != entry->state.hash;
    entry->state = state;
    entry->checked = TRUE;
    return entry;
}

static gboolean includes_a_change(Cache *cache, const CacheEntry *entry)
{
    /* Checking a header that includes itself can take its list away. */
    for (guint i = 0; entry->includes && i < entry->includes->len; i++) {
        const CacheEntry *header = entry->includes->pdata[i];

        if ((header->checked ? header : checked_entry(cache, header->path))->changed)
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

    if (!g_file_test(cache->location, G_FILE_TEST_IS_REGULAR) ||
        !g_file_get_contents(cache->location, &cache->loaded, &length, NULL))
        return NULL;

    Unpacking in = {cache->loaded, cache->loaded + length, FALSE};
    unpack_into(&in, &hash, sizeof hash);
    if (hash != bytes_hash(cache->key, in.at, (gsize)(in.end - in.at)))
        return NULL;
    read_entries(cache, in);
    for (gboolean spreading = TRUE; spreading;) {
        spreading = FALSE;
        EACH (CacheEntry, entry, cache->entries) {
            if (includes_a_change(cache, entry)) {
                forget(cache, entry);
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
    const FileState program = file_state_of(AT_FDCWD, "/proc/self/exe", G_MAXINT64);

    if (!program.size)
        return NULL;

    Cache *cache = g_new0(Cache, 1);
    *cache = (Cache){.rules = rules,
                     .location = g_build_filename(g_get_user_cache_dir(), "unskip", "scans", text_digest(root), NULL),
                     .root = open(root, O_RDONLY | O_CLOEXEC),
                     .began = g_get_real_time(),
                     .key = bytes_hash(bytes_hash(settings, &program, sizeof program), root, strlen(root)),
                     .added = g_string_chunk_new(CHUNK_BYTES),
                     .entries = g_ptr_array_new_with_free_func(entry_free),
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
    g_ptr_array_unref(cache->entries);
    g_string_chunk_free(cache->added);
    g_free(cache->loaded);
    g_free(cache->location);
    g_free(cache);
}

gboolean cache_recall(Cache *cache, const char *path, gboolean with_findings, Scan *into)
{
    if (!cache_load(cache))
        return FALSE;
    g_mutex_lock(&cache->lock);

    CacheEntry *entry = checked_entry(cache, path);
    const Unpacking found = entry->found;
    entry->walked = TRUE;
    g_mutex_unlock(&cache->lock);

    if (!found.at || (!with_findings && stored_has_findings(found)))
        return FALSE;
    stored_unpack(found, cache->rules, into);
    return TRUE;
}

void cache_note_source(Cache *cache, const char *path, const struct stat *status)
{
    if (cache_load(cache))
        return; /* cache_recall has taken its state */

    const FileState state = file_state_from(status, cache->root, path, cache->began);
    g_mutex_lock(&cache->lock);

    CacheEntry *entry = entry_of(cache, path);
    entry->state = entry->checked ? entry->state : state;
    entry->checked = entry->walked = TRUE;
    g_mutex_unlock(&cache->lock);
}

gboolean cache_note_header(Cache *cache, const char *path)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&cache->lock);
    const FileState *state = &checked_entry(cache, path)->state;

    return state->inode || state->size;
}

void cache_note_unread(Cache *cache, const char *path)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&cache->lock);

    checked_entry(cache, path)->state.changed = -1;
    cache->differs = TRUE;
}

void cache_keep(Cache *cache, const char *path, const Scan *found)
{
    g_autoptr(GString) bytes = g_string_new(NULL);

    stored_pack(bytes, cache->rules, found);
    g_mutex_lock(&cache->lock);

    CacheEntry *entry = g_hash_table_lookup(cache->by_path, path);
    if (!entry->found.at) {
        entry->found.at = bytes->len ? g_string_chunk_insert_len(cache->added, bytes->str, (gssize)bytes->len) : "";
        entry->found.end = entry->found.at + bytes->len;
        cache->differs = TRUE;
    }
    g_mutex_unlock(&cache->lock);
}

static void take_includes(const Cache *cache, CacheEntry *entry)
{
    const GPtrArray *paths = headers_consulted(cache->headers, entry->path);

    if (!paths)
        return;
    g_clear_pointer(&entry->includes, g_ptr_array_unref);
    EACH (const char, path, paths)
        add_include(entry, g_hash_table_lookup(cache->by_path, path));
}

static void choose(GPtrArray *chosen, CacheEntry *entry)
{
    if (entry->number)
        return;
    g_ptr_array_add(chosen, entry);
    entry->number = chosen->len;
}

/* The entries of sources, and all that they depend on. */
static GPtrArray *entries_to_write(const Cache *cache)
{
    GPtrArray *chosen = g_ptr_array_new();

    EACH (CacheEntry, entry, cache->entries)
        if (entry->found.at)
            choose(chosen, entry);
    EACH (CacheEntry, entry, chosen) {
        take_includes(cache, entry);
        for (guint i = 0; entry->includes && i < entry->includes->len; i++)
            choose(chosen, entry->includes->pdata[i]);
    }
    return chosen;
}

static void pack_entry(GString *out, const CacheEntry *entry)
{
    const guint includes = entry->includes ? entry->includes->len : 0;

    pack_text(out, entry->path);
    pack_bytes(out, &entry->state, sizeof entry->state);
    pack_number(out, includes);
    for (guint i = 0; i < includes; i++)
        pack_number(out, ((const CacheEntry *)entry->includes->pdata[i])->number);
    pack_number(out, entry->found.at != NULL);
    if (entry->found.at) {
        pack_number(out, (guint)(entry->found.end - entry->found.at));
        pack_bytes(out, entry->found.at, (gsize)(entry->found.end - entry->found.at));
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

    g_autoptr(GPtrArray) entries = entries_to_write(cache);
    g_autofree char *directory = g_path_get_dirname(cache->location);
    g_autoptr(GString) out = g_string_sized_new((gsize)entries->len * USUAL_ENTRY_BYTES);
    guint64 hash = 0;

    pack_bytes(out, &hash, sizeof hash);
    pack_number(out, entries->len);
    EACH (const CacheEntry, entry, entries)
        pack_entry(out, entry);
    hash = bytes_hash(cache->key, out->str + sizeof hash, out->len - sizeof hash);
    memcpy(out->str, &hash, sizeof hash);
    g_mkdir_with_parents(directory, 0700);
    if (g_unlink(cache->location) != 0)
        remove_old_caches(directory);
    g_file_set_contents_full(cache->location, out->str, (gssize)out->len, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
}

void cache_close(Cache *cache, Headers *headers, const GPtrArray *walked)
{
    EACH (CacheEntry, entry, cache->entries) {
        if (entry->found.at && !entry->walked && text_is_under(walked, entry->path)) {
            entry->found = (Unpacking){0};
            cache->differs = TRUE;
        }
    }
    cache->headers = headers;
}
