#include "hw/transports/transport.h"

#include <string.h>

gboolean hw_target_is_windows(const HwTarget *target)
{
    return g_strcmp0(target->os, "windows") == 0;
}

double hw_start_timeout(const HwTarget *target, const HwTransport *transport)
{
    return target->start_timeout ? target->start_timeout : transport->start_timeout;
}

void hw_command_hear(HwCommand *command, HwProcess *process, const char *bytes, gsize length)
{
    hw_capture(command->output, command->output_limit, bytes, length);
    if (command->kept_lines)
        hw_kept_lines_hear(command->kept_lines, bytes, length);
    for (const char *at = bytes, *end = bytes + length; command->heartbeats && at < end; at++) {
        if (!command->heartbeat_seen && !(at = memchr(at, *command->heartbeat, (gsize)(end - at))))
            break;
        if (*at == command->heartbeat[command->heartbeat_seen])
            command->heartbeat_seen++;
        else
            command->heartbeat_seen = *at == *command->heartbeat;
        if (!command->heartbeat[command->heartbeat_seen]) {
            command->heartbeat_seen = 0;
            command->heartbeats--;
            process->deadline = hw_deadline(command->timeout);
        }
    }
}
