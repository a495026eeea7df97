/* A finding's runs in the ledger, as the `runs` of its JSON. */
#pragma once
#include "tool/sweep/ledger.h"

json_t *runs_of(Ledger *ledger, const char *finding);

/* Those of its latest sweep, without what is about this machine: the device, the command and the log. */
json_t *runs_to_publish(Ledger *ledger, const char *finding);
