/* What the lab does with one device of a target. Private to hw/. */
#pragma once
#include "hw/transports/transport.h"

/* Connects, and sends whatever files the device lacks. */
gboolean hw_device_prepare(HwDevice *device, GError **error);

/* Deletes what lies beside the files that were sent. FALSE if there was nothing. */
gboolean hw_device_clean(HwDevice *device);

/* Runs a job in one of the device's slots and fills in its results. FALSE if the transport failed. */
gboolean hw_device_run(const HwDevice *device, guint slot, HwJob *job, GError **error);

/* Runs the target's `reset` command, on this machine. */
void hw_device_reset(const HwDevice *device);

/* Fills in a job's listing, or its results and hits, from its output and files. */
void hw_job_read(HwJob *job, const char *report, const char *hits);
