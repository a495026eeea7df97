/* A target without a live connection. hw/batch.h writes its jobs down, and reads their results. */
#include "hw/transports/transport.h"

enum { QUEUE_SECONDS = 6 * 3600 };

static void add_words(G_GNUC_UNUSED const HwDevice *device, const char *command, GPtrArray *argv)
{
    hw_add_words(argv, "sh", "-c", command, NULL);
}

static gboolean refuse(G_GNUC_UNUSED const HwDevice *device, G_GNUC_UNUSED HwCommand *command, GError **error)
{
    return fail(error, STATUS_OUTSIDE_FAILED, "a batch target runs bundles only");
}

const HwTransport hw_transport_batch = {
    .name = "batch", .start_timeout = QUEUE_SECONDS, .add_words = add_words, .run = refuse};
