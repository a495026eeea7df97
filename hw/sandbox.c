#include "hw/sandbox.h"

#include "hw/process.h"
#include "hw/words.h"
#include "tool/base/text.h"

#include <sys/stat.h>

static const struct {
    const char *variable, *folder;
} places[] = {
    {"HOME", "home"},
    {"TMPDIR", "tmp"},
    {"TEST_TMPDIR", "tmp"},
    {"XDG_CACHE_HOME", "cache"},
    {"XDG_CONFIG_HOME", "config"},
    {"XDG_DATA_HOME", "data"},
    {"XDG_STATE_HOME", "state"},
    {"XDG_RUNTIME_DIR", "run"},
};

char *hw_sandbox_new(GError **error)
{
    char *sandbox = g_dir_make_tmp("unskip-XXXXXX", error);

    if (sandbox)
        hw_sandbox_renew(&(HwDirectories){.sandbox = sandbox});
    return sandbox;
}

gboolean hw_sandbox_renew(const HwDirectories *directories)
{
    gboolean any = FALSE;

    for (gsize i = 0; i < G_N_ELEMENTS(places); i++) {
        g_autofree char *path = g_build_filename(directories->sandbox, places[i].folder, NULL);
        g_autoptr(GDir) entries = g_dir_open(path, 0, NULL);

        if (entries && g_dir_read_name(entries)) {
            hw_remove_tree(path);
            any = TRUE;
        }
        mkdir(path, S_IRWXU);
    }
    return any;
}

char **hw_sandbox_environment(const HwDirectories *directories, char **env)
{
    /* Wine takes ten seconds to make its prefix, so that is not renewed with the home. */
    g_autofree char *prefix = g_build_filename(directories->sandbox, "wine", NULL);

    for (gsize i = 0; i < G_N_ELEMENTS(places); i++) {
        g_autofree char *path = g_build_filename(directories->sandbox, places[i].folder, NULL);

        env = g_environ_setenv(env, places[i].variable, path, TRUE);
    }
    return g_environ_setenv(env, "WINEPREFIX", prefix, FALSE);
}

GPtrArray *hw_sandbox_writable(const HwDirectories *directories, const HwTarget *target, char **env)
{
    GPtrArray *paths = strings_new();

    /* A process names its threads and maps its users by writing to /proc. */
    hw_add_words(paths, directories->sandbox, directories->source, directories->builds, directories->scratch, "/tmp",
                 "/dev", "/proc", g_environ_getenv(env, "WINEPREFIX"), NULL);
    hw_add_expanded(paths, target ? target->writable : NULL, (const char *const[]){NULL});
    return paths;
}
