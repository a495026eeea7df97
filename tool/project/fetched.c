#include "tool/project/fetched.h"

#include "hw/process.h"
#include "tool/project/build_info.h"
#include "tool/syntax/patch/patch.h"
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#define SUBBUILD "-subbuild"
enum { DEEPEST_BUILD = 3 }; /* a build's script may make CMake's directory as in Linux/Release */

typedef struct {
    const char *source;
    GPtrArray *patches; /* absolute paths; NULL until a patched dependency is found */
} Refresh;

static GPtrArray *entries_of(const char *path)
{
    g_autoptr(GDir) directory = g_dir_open(path, 0, NULL);
    GPtrArray *entries = strings_new();

    for (const char *name; directory && (name = g_dir_read_name(directory));)
        if (!g_str_equal(name, ".git"))
            g_ptr_array_add(entries, g_build_filename(path, name, NULL));
    return entries;
}

static gboolean is_directory(const char *path)
{
    struct stat status;

    return lstat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static void add_patches(const char *directory, GPtrArray *patches)
{
    g_autoptr(GPtrArray) entries = entries_of(directory);

    EACH (const char, path, entries) {
        if (is_directory(path))
            add_patches(path, patches);
        else if (patch_is_named(path))
            g_ptr_array_add(patches, g_strdup(path));
    }
}

/* In nanoseconds; 0 if there is no such file. */
static gint64 written_at(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 ? status.st_mtim.tv_sec * G_GINT64_CONSTANT(1000000000) + status.st_mtim.tv_nsec
                                    : 0;
}

/* A command that names no patch, such as a script of the project's, may apply any. */
static gboolean is_outdated(Refresh *refresh, const char *command, const char *stamp)
{
    const gint64 patched = written_at(stamp);
    gboolean names_one = FALSE;
    gboolean any_newer = FALSE;

    if (!refresh->patches)
        add_patches(refresh->source, refresh->patches = strings_new());
    EACH (const char, path, refresh->patches) {
        const gboolean is_named = strstr(command, strrchr(path, '/') + 1) != NULL;
        const gboolean is_newer = written_at(path) > patched;

        if (is_named && is_newer)
            return TRUE;
        names_one |= is_named;
        any_newer |= is_newer;
    }
    return any_newer && !names_one;
}

static char *text_of(const char *path)
{
    char *text = NULL;

    return g_file_get_contents(path, &text, NULL, NULL) ? text : g_strdup("");
}

/* Without its stamps, a dependency is unpacked again, from the archive that is still there if it has a hash. One that
 * lies outside the build was patched in place, and cannot be patched twice. */
static gboolean drop(const char *build, const char *unpacked, const char *stamps)
{
    if (!unpacked || !path_below(build, unpacked))
        return FALSE;
    hw_remove_tree(stamps);
    return TRUE;
}

/* Before CMake 3.30, and under its older policy, a small project of its own fetches each dependency. */
static gboolean refresh_subbuild(Refresh *refresh, const char *build, const char *subbuild)
{
    g_autofree char *name = g_path_get_basename(subbuild);
    const char *step = interned("%.*s-populate", (int)(strlen(name) - strlen(SUBBUILD)), name);
    const char *stamps = interned("%s/%s-prefix/src/%s-stamp", subbuild, step, step);
    g_autofree char *script = text_of(interned("%s/CMakeLists.txt", subbuild));
    g_autofree char *unpacked = pattern_capture(PATTERN("\\bSOURCE_DIR\\s+\"([^\"]+)\""), script);
    const char *command = strstr(script, "PATCH_COMMAND");

    return command && is_outdated(refresh, command, interned("%s/%s-patch", stamps, step)) &&
           drop(build, unpacked, stamps);
}

static gboolean refresh_direct(Refresh *refresh, const char *build, const char *scripts)
{
    const char *stamps = interned("%s/CMakeFiles/fc-stamp%s", build, strrchr(scripts, '/'));
    g_autofree char *script = text_of(interned("%s/patch.cmake", scripts));
    g_autofree char *unpacked = pattern_capture(PATTERN("\\bWORKING_DIRECTORY\\s+\"([^\"]+)\""), script);

    return unpacked && is_outdated(refresh, script, interned("%s/patch.stamp", stamps)) &&
           drop(build, unpacked, stamps);
}

static void refresh_build(Refresh *refresh, const char *build, const char *cache_file)
{
    g_autofree char *cache = text_of(cache_file);
    g_autofree char *base = pattern_capture(PATTERN("(?m)^FETCHCONTENT_BASE_DIR:\\w+=(.+)"), cache);
    g_autoptr(GPtrArray) fetched = entries_of(base ? base : interned("%s/_deps", build));
    g_autoptr(GPtrArray) direct = entries_of(interned("%s/CMakeFiles/fc-tmp", build));
    gboolean any = FALSE;

    EACH (const char, path, fetched)
        if (g_str_has_suffix(path, SUBBUILD))
            any |= refresh_subbuild(refresh, build, path);
    EACH (const char, path, direct)
        any |= refresh_direct(refresh, build, path);
    /* The build tool then has CMake configure again, which is when it fetches. */
    if (any)
        utimensat(AT_FDCWD, cache_file, NULL, 0);
}

static void look_in(Refresh *refresh, const char *directory, guint depth)
{
    g_autofree char *cache_file = g_build_filename(directory, "CMakeCache.txt", NULL);

    if (g_file_test(cache_file, G_FILE_TEST_EXISTS)) {
        refresh_build(refresh, directory, cache_file);
        return;
    }

    g_autoptr(GPtrArray) entries = depth < DEEPEST_BUILD ? entries_of(directory) : strings_new();
    EACH (const char, path, entries)
        if (is_directory(path))
            look_in(refresh, path, depth + 1);
}

void fetched_refresh(const char *source, const char *build)
{
    Refresh refresh = {source, NULL};

    look_in(&refresh, build, 0);
    g_clear_pointer(&refresh.patches, g_ptr_array_unref);
}
