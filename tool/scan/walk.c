/* Threads take paths from one queue. A directory adds its entries to it; a file is read into the thread's own buffer
 * and prefiltered there, so only candidates are ever copied.
 *
 * Tests go to the queue's head and all else to its tail. Only the thread that loads libclang begins at the head, since
 * the others would wait for it there, and then for each header that it learns from. */
#include "tool/scan/walk.h"

#include "tool/base/error.h"
#include "tool/base/limits.h"
#include "tool/scan/usual.h"
#include "tool/syntax/lexer.h"
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FIRST_ROOM = 256 * 1024 };

typedef struct {
    const Rules *rules;
    const Walk *walk;
    int root;
    GMutex lock, ignore_lock;
    GCond changed;
    GQueue *paths; /* a directory's is empty or ends in `/` */
    guint listing; /* threads that may still add to them */
} Shared;

typedef struct {
    Shared *shared;
    Scanner *scanner;
    char *buffer;
    gsize room; /* of the buffer */
    gboolean takes_head;
} Worker;

guint walk_threads(guint wanted)
{
    /* In MiB: libclang's mappings, and a thread's stack with the arena that malloc reserves for it. */
    enum { BASE_ROOM = 512, THREAD_ROOM = 160, MEBIBYTE = 1024 * 1024 };
    static const int limits[] = {RLIMIT_AS, RLIMIT_DATA};
    rlim_t room = RLIM_INFINITY;
    struct rlimit limit;

    for (gsize i = 0; i < G_N_ELEMENTS(limits); i++)
        if (getrlimit(limits[i], &limit) == 0)
            room = MIN(room, limit.rlim_cur);

    const rlim_t fitting = (MAX(room / MEBIBYTE, BASE_ROOM) - BASE_ROOM) / THREAD_ROOM;
    return (guint)MAX(MIN(fitting, wanted), 1);
}

static gboolean is_directory_path(const char *path)
{
    return !*path || g_str_has_suffix(path, "/");
}

static void drop_ignored(Shared *shared, GPtrArray *paths)
{
    const Walk *walk = shared->walk;

    g_mutex_lock(&shared->ignore_lock);
    for (guint i = walk->is_ignored ? paths->len : 0; i-- > 0;)
        if (!strings_contain(walk->paths, paths->pdata[i]) && walk->is_ignored(paths->pdata[i], walk->data))
            g_ptr_array_remove_index_fast(paths, i);
    g_mutex_unlock(&shared->ignore_lock);
}

static gboolean is_recalled(Worker *worker, const char *path)
{
    Cache *cache = worker->shared->walk->cache;

    return cache && !is_directory_path(path) &&
           cache_recall(cache, path, worker->shared->walk->without_sites, scanner_result(worker->scanner));
}

/* To map a large file is no quicker than to read it. FALSE with errno set if the file cannot be read. */
static gboolean scan_open_file(Worker *worker, const char *path, int file, const struct stat *status)
{
    const gsize size = (gsize)status->st_size;
    gsize length = 0;

    if (worker->shared->walk->cache)
        cache_note_source(worker->shared->walk->cache, path, status);
    if (size > LIMIT_SOURCE_BYTES) {
        scanner_add(worker->scanner, path, NULL, size);
        return TRUE;
    }
    if (size > worker->room) {
        g_free(worker->buffer);
        worker->buffer = g_malloc(worker->room = MAX(size, 2 * worker->room));
    }
    for (ssize_t got = 1; length < size && got; length += (gsize)got)
        if ((got = read(file, worker->buffer + length, size - length)) < 0)
            return FALSE;
    scanner_add(worker->scanner, path, worker->buffer, length);
    return TRUE;
}

static void read_file(Worker *worker, const char *path)
{
    const int file = openat(worker->shared->root, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;

    if (file < 0 || fstat(file, &status) != 0 || !scan_open_file(worker, path, file, &status))
        scan_warn(scanner_result(worker->scanner), path, "skipped: %s", g_strerror(errno));
    if (file >= 0)
        close(file);
}

static unsigned char type_of(DIR *directory, const struct dirent *entry)
{
    struct stat status;

    if (entry->d_type != DT_UNKNOWN || fstatat(dirfd(directory), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return entry->d_type;
    return IFTODT(status.st_mode);
}

static void list_directory(Worker *worker, const char *path, GPtrArray *found)
{
    Shared *shared = worker->shared;
    const int handle = openat(shared->root, *path ? path : ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *directory = handle < 0 ? NULL : fdopendir(handle);

    if (!directory) {
        scan_warn(scanner_result(worker->scanner), path, "skipped: %s", g_strerror(errno));
        return;
    }
    for (const struct dirent *entry; (entry = readdir(directory));) {
        const char *name = entry->d_name;
        const unsigned char type = type_of(directory, entry);

        if (g_str_equal(name, ".git") && *path && shared->walk->is_ignored) {
            g_ptr_array_set_size(found, 0);
            break;
        }
        if ((type != DT_REG && (type != DT_DIR || shared->walk->shallow)) || g_str_equal(name, ".") ||
            g_str_equal(name, "..") || g_str_equal(name, ".git"))
            continue;

        char *child = g_strconcat(path, name, type == DT_DIR ? "/" : "", NULL);
        if ((type == DT_DIR || scan_wants(shared->rules, child)) && !text_matches_glob(shared->walk->exclude, child))
            g_ptr_array_add(found, child);
        else
            g_free(child);
    }
    closedir(directory);
    drop_ignored(shared, found);
}

/* Takes the path. */
static void put(Shared *shared, char *path)
{
    (strstr(path, "test") ? g_queue_push_head : g_queue_push_tail)(shared->paths, path);
}

/* The next path, or NULL when no thread can find more. */
static char *take(const Worker *worker)
{
    Shared *shared = worker->shared;

    g_mutex_lock(&shared->lock);
    while (!shared->paths->length && shared->listing)
        g_cond_wait(&shared->changed, &shared->lock);

    char *path = worker->takes_head ? g_queue_pop_head(shared->paths) : g_queue_pop_tail(shared->paths);
    shared->listing += path && is_directory_path(path);
    g_mutex_unlock(&shared->lock);
    return path;
}

static gpointer work(gpointer data)
{
    Worker *worker = data;
    Shared *shared = worker->shared;

    /* While the first worker reads the ignore rules, this one reads what recalling needs, or else what lexing does. */
    if (worker->takes_head && !(shared->walk->cache && cache_load(shared->walk->cache)))
        lexer_load();
    worker->buffer = g_malloc(worker->room = FIRST_ROOM);
    for (char *path; (path = take(worker)); g_free(path)) {
        if (!is_directory_path(path)) {
            if (!is_recalled(worker, path))
                read_file(worker, path);
            continue;
        }

        g_autoptr(GPtrArray) found = strings_new();
        list_directory(worker, path, found);
        /* What the cache knows is not worth a turn in the queue. */
        for (guint i = found->len; i-- > 0;)
            if (is_recalled(worker, found->pdata[i]))
                g_ptr_array_remove_index_fast(found, i);
        g_mutex_lock(&shared->lock);
        while (found->len)
            put(shared, g_ptr_array_steal_index(found, found->len - 1));
        shared->listing--;
        g_cond_broadcast(&shared->changed);
        g_mutex_unlock(&shared->lock);
    }
    scanner_flush(worker->scanner);
    g_free(worker->buffer);
    return NULL;
}

/* Whether another of the paths is a directory that holds this one. */
static gboolean is_covered(const GPtrArray *paths, const char *path)
{
    EACH (const char, other, paths) {
        const gsize length = strlen(other);

        if (!g_str_equal(other, path) && (!length || (g_str_has_prefix(path, other) && path[length] == '/')))
            return TRUE;
    }
    return FALSE;
}

static gboolean push_starts(Shared *shared, Scanner *scanner, GError **error)
{
    EACH (const char, path, shared->walk->paths) {
        struct stat status;

        if (fstatat(shared->root, *path ? path : ".", &status, 0) != 0)
            return fail(error, STATUS_BAD_INPUT, "%s: %s", *path ? path : shared->walk->root, g_strerror(errno));
        if (!shared->walk->shallow && is_covered(shared->walk->paths, path))
            continue;
        if (S_ISDIR(status.st_mode))
            put(shared, g_strconcat(path, *path ? "/" : "", NULL));
        else if (!S_ISREG(status.st_mode) || !scan_wants(shared->rules, path))
            scan_warn(scanner_result(scanner), path, "skipped: no rule reads a file of this kind");
        else if (!text_matches_glob(shared->walk->exclude, path))
            put(shared, g_strdup(path));
    }
    return TRUE;
}

static GBytes *read_header(const char *path, gpointer data)
{
    const Walk *walk = data;

    if (walk->cache && !cache_note_header(walk->cache, path))
        return NULL;

    GBytes *bytes = headers_read_file(path, (gpointer)walk->root);
    if (!bytes && walk->cache)
        cache_note_unread(walk->cache, path);
    return bytes;
}

static void file_scanned(const char *path, const Scan *found, gpointer data)
{
    const Walk *walk = data;

    if (walk->cache)
        cache_keep(walk->cache, path, found);
}

Scan *walk_scan(const Rules *rules, const Walk *walk, GError **error)
{
    GQueue paths = G_QUEUE_INIT;
    g_autoptr(GPtrArray) scanners = g_ptr_array_new();
    g_autoptr(GPtrArray) threads = g_ptr_array_new();
    g_autoptr(GArray) workers = g_array_new(FALSE, FALSE, sizeof(Worker));
    g_autoptr(Headers) headers = headers_new(rules, read_header, (gpointer)walk);
    Shared shared = {.rules = rules, .walk = walk, .root = open(walk->root, O_RDONLY | O_CLOEXEC), .paths = &paths};

    const guint count = walk_threads(walk->threads);

    for (guint i = 0; i < count; i++) {
        const Worker worker = {&shared, scanner_new(rules, headers), NULL, 0, i && i + 1 == count};

        scanner_listen(worker.scanner, file_scanned, (gpointer)walk);
        if (walk->without_sites)
            scanner_drop_sites(worker.scanner);
        g_array_append_val(workers, worker);
        g_ptr_array_add(scanners, worker.scanner);
    }

    const gboolean started = push_starts(&shared, scanners->pdata[0], error);

    /* Where the system refuses a thread, the others take its share. */
    for (guint i = 1; started && i < workers->len; i++) {
        GThread *thread = g_thread_try_new("scan", work, &g_array_index(workers, Worker, i), NULL);

        if (thread)
            g_ptr_array_add(threads, thread);
    }
    if (started)
        work(&g_array_index(workers, Worker, 0));
    EACH (GThread, thread, threads)
        g_thread_join(thread);
    close(shared.root);
    g_queue_clear_full(&paths, g_free);

    g_autoptr(Scan) scan = scan_merge((Scanner **)scanners->pdata, scanners->len, started ? error : NULL);
    if (scan && started && walk->cache)
        cache_close(walk->cache, g_steal_pointer(&headers), walk->paths);
    if (scan)
        usual_drop(scan->findings);
    return started ? g_steal_pointer(&scan) : NULL;
}
