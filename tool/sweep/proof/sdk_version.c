#include "tool/sweep/proof/sdk_version.h"

#include "tool/base/error.h"
#include "tool/comments/comments.h"
#include <string.h>

#define VERSION "(\\d+(?:\\.\\d+)+)"

const char *sdk_version_in(const Rules *rules, const char *identity)
{
    g_autofree char *named = identity ? wording_version(rules, identity) : NULL;
    g_autofree char *first = pattern_capture(PATTERN(VERSION), identity);

    return intern(named ? named : first);
}

/* A text that names no SDK may give the version of anything, such as a kernel, unless that is all that it says. */
const char *sdk_version_mismatch(const Config *config, const HwTarget *target, const char *identity, const char *pinned)
{
    g_autofree char *named = identity ? wording_version(config->rules, identity) : NULL;
    Match match;

    if (!pinned || target->release || !identity ||
        (!named && !pattern_in(PATTERN("(?i)\\A(?:\\w*version\\W*)?v?" VERSION "\\z"), identity)))
        return NULL;
    for (guint at = 0; pattern_find(PATTERN("(?<version>" VERSION ")"), identity, strlen(identity), at, &match);
         at = match_next(&match)) {
        g_autofree char *version = match_text(&match, "version");

        if (version_compare(version, pinned) == 0 || version_compare(pinned, version) == 0)
            return NULL;
    }
    return interned("the target %s has SDK %s, but %s pins %s", target->name, sdk_version_in(config->rules, identity),
                    config->pin_file, pinned);
}

gboolean sdk_version_check(const SweepInput *input, const Record *record, GError **error)
{
    EACH (const Cell, cell, input->cells) {
        const char *mismatch =
            sdk_version_mismatch(input->config, cell->target, record_cell(record, cell->name)->sdk, input->pinned);

        if (mismatch)
            return fail(error, STATUS_OUTSIDE_FAILED, "%s\n  help: " SDK_MISMATCH_HELP, mismatch);
    }
    return TRUE;
}
