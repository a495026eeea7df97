/* Runs each job through srun. Time in the queue counts against `start_timeout`, never against the test. */
#include "hw/transports/transport.h"

static void add_option(GPtrArray *argv, const char *name, const char *value)
{
    if (value && *value)
        g_ptr_array_add(argv, g_strdup_printf("--%s=%s", name, value));
}

static void add_words(const HwDevice *device, const char *command, GPtrArray *argv)
{
    hw_add_words(argv, "srun", "--ntasks=1", "--job-name=unskip", NULL);
    add_option(argv, "partition", device->target->partition);
    add_option(argv, "constraint", device->target->constraint);
    add_option(argv, "gres", device->target->gres);
    add_option(argv, "nodelist", device->name);
    hw_add_all(argv, device->target->options);
    hw_add_words(argv, "sh", "-c", command, NULL);
}

const HwTransport hw_transport_slurm = {.name = "slurm", .start_timeout = 3600, .add_words = add_words};
