/* Values that a sweep is handed and must not pass on: those of `{env:NAME}`, and the private variables of presets.
 *
 * They are registered as they become known. Text from a build or a test is masked before it is shown or stored. A value
 * that is a path on this machine, a version, or too short to tell from other words, stays as it is. */
#pragma once
#include <glib.h>

typedef enum {
    SECRET_NAMED, /* the configuration asks for it, so a device may get it */
    SECRET_LOCAL, /* it is for this machine alone */
} SecretReach;

/* `value` may be NULL. */
void secret_add(const char *name, const char *value, SecretReach reach);

/* Whether the value names a place on this machine, and so is no secret. */
gboolean secret_is_path(const char *value);

/* Whether NAME=value is, or holds, a SECRET_LOCAL. */
gboolean secrets_stay_here(const char *pair);

/* Puts `{env:NAME}` in place of each secret, also where "..." has cut one short. */
void secrets_mask(GString *text);
/* The same as an interned text; NULL for NULL. */
const char *secrets_masked(const char *text);

/* A copy of a shell command that takes each secret from its variable. */
char *secrets_mask_command(const char *command);
