/* Brings a device's copy of the files up to date. The device keeps a manifest of what it has. The manifest is deleted
 * before anything changes and is the last member of the archive, so a broken transfer is never taken for whole. */
#include "hw/device.h"
#include "hw/files.h"
#include "hw/launch.h"
#include "hw/transports/shell.h"
#include <errno.h>
#include <string.h>
#include <unistd.h>

static const double TRANSFER_SECONDS = 3600;

static gboolean is_ours(const char *name)
{
    return !strstr(name, "/../") && !g_str_has_suffix(name, "/..") &&
           (g_str_has_prefix(name, "build/") || g_str_has_prefix(name, "source/"));
}

/* Adds the names on those lines of `manifest` that `other` does not have. */
static void add_differing(const char *manifest, const char *other, GPtrArray *names)
{
    g_auto(GStrv) lines = g_strsplit_set(manifest, "\r\n", -1);
    g_auto(GStrv) other_lines = g_strsplit_set(other, "\r\n", -1);
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);

    for (char **line = other_lines; *line; line++)
        g_hash_table_add(known, *line);
    for (char **line = lines; *line; line++) {
        const char *space = strchr(*line, ' ');
        g_autofree char *name =
            space && !g_hash_table_contains(known, *line) ? g_uri_unescape_string(space + 1, NULL) : NULL;

        if (name && is_ours(name))
            g_ptr_array_add(names, g_steal_pointer(&name));
    }
}

static void add_with_parents(GHashTable *paths, const char *path)
{
    for (const char *end = path + strlen(path); end; end = memrchr(path, '/', (gsize)(end - path)))
        g_hash_table_add(paths, g_strndup(path, (gsize)(end - path)));
}

/* Adds the files and directories that the device has, and that were neither sent nor made to run in: tests left them.
 */
static void add_strays(const HwDevice *device, const HwInventory *inventory, GPtrArray *names)
{
    static const char *const values[] = {"build", "build", "source", "source", NULL};
    g_auto(GStrv) files = g_strsplit_set(inventory->files->str, "\r\n", -1);
    g_autoptr(GPtrArray) ours = strings_new();
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    add_differing(inventory->manifest->str, "", ours);
    EACH (const HwSuite, suite, device->suites)
        g_ptr_array_add(ours, hw_launch_directory(suite->workdir, values));
    EACH (const char, name, ours)
        add_with_parents(known, name);
    for (char **file = files; *file; file++)
        if (is_ours(*file) && !g_hash_table_contains(known, *file))
            g_ptr_array_add(names, g_strdup(*file));
}

static gboolean run_step(HwProcess *process, const char *what, GError **error)
{
    g_autoptr(GString) output = g_string_new(NULL);

    process->output = output;
    process->output_limit = 65536;
    process->deadline = hw_deadline(TRANSFER_SECONDS);
    if (!hw_process_run(process, error))
        return FALSE;

    g_autofree char *line = hw_last_line(output->str);
    return process->status == 0 || fail(error, STATUS_OUTSIDE_FAILED, "%s failed: %s", what, line);
}

/* Lays the files out as links under `stage`, which tar then follows. */
static gboolean pack(const char *stage, GHashTable *files, const GPtrArray *names, const char *manifest, GError **error)
{
    const char *const argv[] = {"tar", "--hard-dereference", "-chf", "files.tar", "--null", "-T", "-", NULL};
    g_autofree char *manifest_path = g_build_filename(stage, HW_MANIFEST_FILE, NULL);
    g_autoptr(GString) list = g_string_new(NULL);

    g_mkdir_with_parents(stage, 0700);
    EACH (const char, name, names) {
        g_autofree char *link = g_build_filename(stage, name, NULL);
        g_autofree char *parent = g_path_get_dirname(link);

        if (g_mkdir_with_parents(parent, 0755) != 0 || symlink(g_hash_table_lookup(files, name), link) != 0)
            return fail(error, STATUS_OUTSIDE_FAILED, "%s: %s", link, g_strerror(errno));
        g_string_append_len(list, name, (gssize)strlen(name) + 1);
    }
    g_string_append_len(list, HW_MANIFEST_FILE, sizeof HW_MANIFEST_FILE);

    g_autoptr(GBytes) input = g_bytes_new(list->str, list->len);
    return g_file_set_contents(manifest_path, manifest, -1, error) &&
           run_step(&(HwProcess){.argv = argv, .directory = stage, .input = input}, "packing the files", error);
}

static gboolean send_files(const HwDevice *device, const char *directory, GHashTable *files, const GPtrArray *names,
                           const char *manifest, GError **error)
{
    g_autofree char *stage =
        g_strdup_printf("%s/%s/stage-%u", device->directories->scratch, device->target->name, device->index);
    g_autofree char *archive = g_build_filename(stage, "files.tar", NULL);
    g_autofree char *unpack = hw_shell(device->target)->unpack(directory);
    g_autoptr(GPtrArray) argv = strings_new();

    device->transport->add_words(device, unpack, argv);
    hw_remove_tree(stage);

    const gboolean sent =
        pack(stage, files, names, manifest, error) &&
        run_step(&(HwProcess){.argv = hw_vector(argv), .input_file = archive}, "sending the files", error);
    hw_remove_tree(stage);
    return sent;
}

static void set_directories(HwDevice *device, char *build, char *source, char *scratch)
{
    /* Other slots may be reading them, and they never change. */
    if (device->remote_build) {
        g_free(build);
        g_free(source);
        g_free(scratch);
        return;
    }
    device->remote_build = build;
    device->remote_source = source;
    device->remote_scratch = scratch;
}

static gboolean deploy(HwDevice *device, const char *base, GError **error)
{
    g_autoptr(GHashTable) files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GPtrArray) outdated = strings_new();
    g_autoptr(GPtrArray) lacking = strings_new();
    g_auto(HwInventory) inventory = hw_inventory_new();
    const GString *present = inventory.manifest;
    /* Sweeps from other repositories and machines get directories of their own. */
    g_autofree char *owner = g_strconcat(g_get_host_name(), ":", device->directories->source, NULL);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA1, owner, -1);
    g_autofree char *wanted = g_strdup_printf("%s/%.8s-%s-%u", base, hash, device->target->name, device->index);

    EACH (const HwSuite, suite, device->suites)
        if (hw_suite_runs_on(suite, device->target) && !hw_files_collect(device, suite, TRUE, files, error))
            return FALSE;
    if (!hw_remote_inventory(device, wanted, outdated, &inventory, error))
        return FALSE;

    g_autofree char *manifest = hw_files_manifest(files);
    g_autofree char *root = g_strdup(g_strstrip(inventory.absolute->str));
    set_directories(device, g_strconcat(root, "/build", NULL), g_strconcat(root, "/source", NULL),
                    g_strconcat(root, "/scratch", NULL));
    add_differing(present->str, manifest, outdated);
    if (!device->prepared_before)
        add_strays(device, &inventory, outdated);
    device->prepared_before = TRUE;
    add_differing(manifest, present->str, lacking);
    if (!outdated->len && !lacking->len)
        return TRUE;

    hw_add_words(outdated, HW_MANIFEST_FILE, NULL);
    if (!hw_remote_inventory(device, root, outdated, &inventory, error) ||
        !send_files(device, root, files, lacking, manifest, error))
        return FALSE;

    /* An old adb reports success whatever happened. */
    g_ptr_array_set_size(outdated, 0);
    g_ptr_array_set_size(lacking, 0);
    if (!hw_remote_inventory(device, root, outdated, &inventory, error))
        return FALSE;
    add_differing(manifest, present->str, lacking);
    return !lacking->len || fail(error, STATUS_OUTSIDE_FAILED,
                                 "the files did not arrive in %s; is there room, and a tar program?", root);
}

gboolean hw_device_clean(HwDevice *device)
{
    g_autofree char *root = g_path_get_dirname(device->remote_build);
    g_autoptr(GPtrArray) strays = strings_new();
    g_auto(HwInventory) inventory = hw_inventory_new();

    if (hw_target_runs_in_place(device->target))
        return FALSE;
    if (hw_remote_inventory(device, root, strays, &inventory, NULL)) {
        add_strays(device, &inventory, strays);
        if (!strays->len || hw_remote_inventory(device, root, strays, &inventory, NULL))
            return strays->len > 0;
    }
    /* Its next job has to clean it, or to fail. */
    device->prepared = 0;
    device->prepared_before = FALSE;
    return TRUE;
}

gboolean hw_device_prepare(HwDevice *device, GError **error)
{
    const char *base = device->target->dir ? device->target->dir : device->transport->default_dir;

    if (device->transport->connect)
        device->transport->connect(device);
    if (base)
        return deploy(device, base, error);
    set_directories(device, g_strdup(device->build), g_strdup(device->directories->source),
                    g_strdup_printf("%s/%s/%u", device->directories->scratch, device->target->name, device->index));
    return TRUE;
}
