#include "hw/files.h"

#include <glob.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum { DEEPEST = 40 }; /* ends a loop of links */

static void add_tree(GHashTable *files, const char *name, const char *path, guint depth)
{
    g_autoptr(GDir) directory = depth < DEEPEST ? g_dir_open(path, 0, NULL) : NULL;

    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        g_hash_table_insert(files, g_strdup(name), g_strdup(path));
    for (const char *entry; directory && (entry = g_dir_read_name(directory));) {
        g_autofree char *inner_name = g_build_filename(name, entry, NULL);
        g_autofree char *inner_path = g_build_filename(path, entry, NULL);

        add_tree(files, inner_name, inner_path, depth + 1);
    }
}

/* What lies under `root` keeps its place under `area`; anything else goes to the top of the area. */
static gboolean add_pattern(GHashTable *files, const char *area, const char *root, const char *written)
{
    static const char *const no_values[] = {NULL};
    g_autofree char *pattern = hw_expand(written, no_values);
    g_autofree char *root_glob = text_escape(root, "*?[\\");
    g_autofree char *whole =
        g_path_is_absolute(pattern) ? g_strdup(pattern) : g_strconcat(root_glob, "/", pattern, NULL);
    glob_t found = {0};

    glob(whole, 0, NULL, &found);

    const gboolean any = found.gl_pathc > 0;
    for (gsize i = 0; i < found.gl_pathc; i++) {
        g_autofree char *path = g_canonicalize_filename(found.gl_pathv[i], NULL);
        g_autofree char *base = g_path_get_basename(path);
        const gboolean inside = g_str_has_prefix(path, root) && strchr("/", path[strlen(root)]);
        g_autofree char *name = g_build_filename(area, inside ? path + strlen(root) : base, NULL);

        add_tree(files, name, path, 0);
    }
    globfree(&found);
    return any;
}

static const char *add_patterns(GHashTable *files, const char *area, const char *root, char *const *patterns,
                                const char *unmatched)
{
    for (; *patterns; patterns++)
        if (!add_pattern(files, area, root, *patterns) && !unmatched)
            unmatched = *patterns;
    return unmatched;
}

gboolean hw_files_collect(const HwDevice *device, const HwSuite *suite, gboolean with_data, GHashTable *files,
                          GError **error)
{
    const char *program = *suite->command;
    const char *source = device->directories->source;
    g_autofree char *windows_program = g_strconcat(program, ".exe", NULL);
    const char *unmatched = NULL;

    /* An absolute program is the device's own. A missing one is reported when it is run. */
    if (g_str_has_prefix(program, "{source}/"))
        add_pattern(files, "source", source, program + strlen("{source}/"));
    else if (g_str_has_prefix(program, "{build}/"))
        add_pattern(files, "build", device->build, program + strlen("{build}/"));
    else if (!g_path_is_absolute(program) && !add_pattern(files, "build", device->build, program))
        add_pattern(files, "build", device->build, windows_program);
    unmatched = add_patterns(files, "build", device->build, device->target->deploy, unmatched);
    unmatched = add_patterns(files, "build", device->build, suite->deploy, unmatched);
    if (with_data)
        unmatched = add_patterns(files, "source", source, suite->data, unmatched);
    return !unmatched || fail(error, STATUS_OUTSIDE_FAILED, "nothing to deploy matches '%s'", unmatched);
}

static char *hash_contents(const char *path, mode_t mode)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA1);
    FILE *file = fopen(path, "rbe");
    guchar bytes[65536];

    g_checksum_update(sum, (const guchar *)(mode & S_IXUSR ? "x" : "-"), 1);
    for (gsize length; file && (length = fread(bytes, 1, sizeof bytes, file));)
        g_checksum_update(sum, bytes, (gssize)length);
    if (file)
        fclose(file);
    return g_strdup(g_checksum_get_string(sum));
}

/* Devices share large files, so each version of one is read once. The result lives as long as the process. */
static const char *hash_file(const char *path)
{
    static GMutex lock;
    static GHashTable *known;
    struct stat status = {0};

    stat(path, &status);

    g_autofree char *version = g_strdup_printf("%s %jd %jd.%ld", path, (intmax_t)status.st_size,
                                               (intmax_t)status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
    g_mutex_lock(&lock);
    if (!known)
        known = g_hash_table_new(g_str_hash, g_str_equal);
    if (!g_hash_table_contains(known, version))
        g_hash_table_insert(known, g_strdup(version), hash_contents(path, status.st_mode));

    const char *hash = g_hash_table_lookup(known, version);
    g_mutex_unlock(&lock);
    return hash;
}

char *hw_files_manifest(GHashTable *files)
{
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(files), (GCompareFunc)strcmp);
    GString *manifest = g_string_new(NULL);

    for (const GList *name = names; name; name = name->next) {
        g_string_append_printf(manifest, "%s ", hash_file(g_hash_table_lookup(files, name->data)));
        g_string_append_c(g_string_append_uri_escaped(manifest, name->data, "/", FALSE), '\n');
    }
    return g_string_free(manifest, FALSE);
}
