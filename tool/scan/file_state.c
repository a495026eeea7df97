#include "tool/scan/file_state.h"

#include "tool/base/limits.h"
#include "tool/base/packing.h"
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* Longer than the tick of any file system: FAT's is two seconds. */
enum { SETTLED_AFTER = 3 * G_USEC_PER_SEC, NANOSECONDS_PER_MICROSECOND = 1000, CHUNK_BYTES = 32 * 1024 };

static gint64 nanoseconds(struct timespec time)
{
    return (gint64)((guint64)time.tv_sec * G_USEC_PER_SEC * NANOSECONDS_PER_MICROSECOND + (guint64)time.tv_nsec);
}

static guint64 hash_of_file(int directory, const char *path)
{
    const int file = openat(directory, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    char chunk[CHUNK_BYTES];
    guint64 hash = 1;

    if (file < 0)
        return hash;
    for (ssize_t got; (got = read(file, chunk, sizeof chunk)) > 0;)
        hash = bytes_hash(hash, chunk, (gsize)got);
    close(file);
    return hash;
}

FileState file_state_from(const struct stat *status, int directory, const char *path, gint64 since)
{
    FileState state = {status->st_ino, (guint64)status->st_size, nanoseconds(status->st_mtim),
                       nanoseconds(status->st_ctim), 0};

    if (state.changed / NANOSECONDS_PER_MICROSECOND > since - SETTLED_AFTER && state.size <= LIMIT_SOURCE_BYTES)
        state.hash = hash_of_file(directory, path);
    return state;
}

FileState file_state_of(int directory, const char *path, gint64 since)
{
    struct stat status;

    return fstatat(directory, path, &status, 0) == 0 && S_ISREG(status.st_mode)
               ? file_state_from(&status, directory, path, since)
               : (FileState){0};
}

gboolean file_state_renew(FileState *state, int directory, const char *path, gint64 since)
{
    const FileState before = *state;

    *state = file_state_of(directory, path, since);
    return memcmp(&before, state, offsetof(FileState, hash)) == 0 &&
           (!before.hash || before.hash == (state->hash ? state->hash : hash_of_file(directory, path)));
}
