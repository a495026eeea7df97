/* Narrowing, within an assessment: whether a workaround is needed on some targets only, what tells those from the rest,
 * and whether the rest meet every obligation. Private to tool/sweep, and pure. */
#pragma once
#include "tool/sweep/proof/assess.h"

/* narrowing_choice.c: the simplest spelling that is in force wherever a state `needs_it`, and on none that passed. It
 * has neither a condition nor skips if there is none. With `by_release`, only the guards of releases are tried. */
Narrowing narrowing_choose(const Assessment *assessment, gboolean by_release);

/* narrowing.c: fills in the assessment's `narrowing`, `narrowing_help` and `narrowed`, and asks for the runs that those
 * lack. */
void narrowing_assess(Assessment *assessment);

/* Whether its narrowing has had all its own runs, and they allow it. */
gboolean narrowing_is_ready(const Assessment *assessment);

/* Fails, naming the key, if a `guard` was false wherever its own target evaluated it. */
gboolean narrowing_check_guards(const SweepInput *input, const Record *record, GError **error);
