/* Reaches a board or a Windows machine through the system's OpenSSH, over one shared connection for each device. */
#include "hw/transports/transport.h"

static void add_connection(const HwDevice *device, GPtrArray *argv)
{
    /* ssh takes the first value that it is given for an option, so the user's come first. */
    hw_add_words(argv, "ssh", NULL);
    hw_add_all(argv, device->target->options);
    hw_add_words(argv, "-T", "-o", "BatchMode=yes", "-o", "ConnectTimeout=15", "-o", "ServerAliveInterval=5", NULL);
    if (device->sockets) {
        hw_add_words(argv, "-o", "ControlMaster=auto", "-o", "ControlPersist=60", "-o", NULL);
        g_ptr_array_add(argv, g_strdup_printf("ControlPath=\"%s/ssh\"", device->sockets));
    }
}

static void add_words(const HwDevice *device, const char *command, GPtrArray *argv)
{
    add_connection(device, argv);
    hw_add_words(argv, "--", device->name, command, NULL);
}

static void connect_device(HwDevice *device)
{
    if (!device->sockets)
        device->sockets = g_dir_make_tmp("unskip-XXXXXX", NULL);
}

/* It has to work after an interrupt too, when hw_process_run starts nothing more. */
static void disconnect_device(HwDevice *device)
{
    g_autoptr(GPtrArray) argv = strings_new();

    if (!device->sockets)
        return;
    add_connection(device, argv);
    hw_add_words(argv, "-O", "exit", "--", device->name, NULL);
    g_spawn_sync(NULL, (char **)hw_vector(argv), NULL,
                 G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, NULL, NULL,
                 NULL, NULL);
    hw_remove_tree(device->sockets);
    g_clear_pointer(&device->sockets, g_free);
}

const HwTransport hw_transport_ssh = {
    .name = "ssh",
    .default_dir = ".cache/unskip",
    .start_timeout = 60,
    .needs_devices = TRUE,
    .add_words = add_words,
    .connect = connect_device,
    .disconnect = disconnect_device,
};
