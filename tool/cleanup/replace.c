#include "tool/cleanup/replace.h"

#include "hw/watchdog.h"
#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static char *sibling(const char *root, const NewFile *file)
{
    return g_strdup_printf("%s/%s.unskip~", root, file->path);
}

gboolean files_replace(const char *root, const GArray *files, GError **error)
{
    gboolean ok = TRUE;

    hw_watchdog_start();
    EACH_IN (const NewFile, file, files) {
        g_autofree char *path = g_build_filename(root, file->path, NULL);
        g_autofree char *temporary = sibling(root, file);
        struct stat status = {0};

        unlink(temporary);
        if (!ok || stat(path, &status) != 0)
            continue;
        ok =
            g_file_set_contents_full(temporary, g_bytes_get_data(file->content, NULL),
                                     (gssize)g_bytes_get_size(file->content), G_FILE_SET_CONTENTS_DURABLE, 0600, error);
        /* Only root can give a file away, and only root has to. */
        if (ok && ((geteuid() == 0 && chown(temporary, status.st_uid, status.st_gid) != 0) ||
                   chmod(temporary, status.st_mode & 07777) != 0))
            ok = fail(error, STATUS_OUTSIDE_FAILED, "%s: %s", temporary, g_strerror(errno));
    }
    EACH_IN (const NewFile, file, files) {
        g_autofree char *path = g_build_filename(root, file->path, NULL);
        g_autofree char *temporary = sibling(root, file);

        if (ok && rename(temporary, path) != 0)
            ok = fail(error, STATUS_OUTSIDE_FAILED, "%s: %s", path, g_strerror(errno));
        unlink(temporary);
    }
    hw_watchdog_stop();
    return ok;
}
