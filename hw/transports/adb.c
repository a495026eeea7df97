/* Reaches a phone through adb. Its exit status says nothing: a missing device exits 1 like a failed test, and a
 * refused `connect` exits 0. Only the script's markers count. */
#include "hw/transports/transport.h"
#include <string.h>

static void add_words(const HwDevice *device, const char *command, GPtrArray *argv)
{
    hw_add_words(argv, "adb", NULL);
    hw_add_all(argv, device->target->options);
    if (*device->name)
        hw_add_words(argv, "-s", device->name, NULL);
    hw_add_words(argv, "shell", "-T", command, NULL);
}

/* A device named host:port is on the network, and is connected again before each retry. */
static void connect_device(HwDevice *device)
{
    g_autoptr(GPtrArray) argv = strings_new();

    if (!strchr(device->name, ':'))
        return;
    hw_add_words(argv, "adb", NULL);
    hw_add_all(argv, device->target->options);
    hw_add_words(argv, "connect", device->name, NULL);
    hw_process_run(&(HwProcess){.argv = hw_vector(argv),
                                .deadline = hw_deadline(hw_start_timeout(device->target, device->transport))},
                   NULL);
}

const HwTransport hw_transport_adb = {
    .name = "adb",
    .default_dir = "/data/local/tmp/unskip",
    .start_timeout = 60,
    .add_words = add_words,
    .connect = connect_device,
};
