/* `sdk.releases`: installed releases of the SDK. A release takes part in a sweep as targets of its own,
 * named like `arm+2.31`, so that all that is asked of a target is asked of it. Releases with the same `env` share their
 * builds, and those without one have the usual builds. */
#pragma once
#include "tool/model/config.h"

/* Once the builds and targets are complete. With `only_release`, they become that release's. Otherwise those for
 * `sdk.oldest_supported` are added, and if a supported release has a `guard`, those for every later release too. */
void releases_apply(Config *config);

/* Whether this is the `guard` of a release before `sdk.oldest_supported`. */
gboolean releases_have_dropped(const Config *config, const char *guard);
