#include "tool/base/embedded.h"

#include <glib.h>
#include <string.h>

const char *embedded_text(const char *path)
{
    for (const EmbeddedFile *file = embedded_files; file->path; file++)
        if (g_str_equal(file->path, path))
            return file->text;
    return NULL;
}

char **embedded_names(const char *directory)
{
    GPtrArray *names = g_ptr_array_new();
    const gsize length = strlen(directory);

    for (const EmbeddedFile *file = embedded_files; file->path; file++) {
        if (!g_str_has_prefix(file->path, directory) || !g_str_has_suffix(file->path, ".yaml"))
            continue;
        const char *name = file->path + length + 1;
        if (!strchr(name, '/'))
            g_ptr_array_add(names, g_strndup(name, strlen(name) - strlen(".yaml")));
    }
    g_ptr_array_add(names, NULL);
    return (char **)g_ptr_array_free(names, FALSE);
}
