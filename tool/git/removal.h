/* Whether a workaround that is missing from a version of its file was removed there.
 *
 * Often it was not: it stood under another name, its whole test was away, or the commit that brought it was backed
 * out. Only a real removal, once undone, shows that the workaround is needed where no sweep looks. */
#pragma once
#include "tool/git/history.h"
#include "tool/scan/scan.h"

/* One version of a file, scanned. */
typedef struct {
    const FileVersion *version;
    GBytes *bytes;
    Scan *scan;
} Snapshot;

/* `finding` is in `before`, and nothing has its id in `after`, the next version. Tells whether it is really gone, from
 * a test that is still there. */
gboolean removal_is_real(const Finding *finding, const Snapshot *before, const Snapshot *after);

/* Whether the commit of `removal` only backs out that of `arrival`, an earlier version in the same history. */
gboolean removal_backs_out(const Repo *repo, const FileHistory *history, const FileVersion *removal,
                           const FileVersion *arrival);
