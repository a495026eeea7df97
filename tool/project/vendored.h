/* Code that the repository only carries a copy of. Its workarounds are another project's to remove. */
#pragma once
#include "tool/git/repo.h"
#include "tool/model/config.h"
#include "tool/model/finding.h"
#include "tool/scan/scan.h"

typedef struct {
    const Config *config;
    const Repo *repo;      /* may be NULL */
    const git_oid *commit; /* NULL for the files under `root` */
    const char *root;
    const GPtrArray *paths; /* from the command line; vendored code that one of them points into is examined */
} VendoredScope;

/* Sets the hold of each finding in vendored code, replacing any other. */
void vendored_hold(const VendoredScope *scope, const GPtrArray *findings);

/* Writes the warnings of a scan to standard error, less those about vendored code. */
void vendored_report_warnings(const VendoredScope *scope, const Scan *scan);

/* One line that sums up all such findings, for a report that leaves them out; NULL if there are none. */
char *vendored_summary(const GPtrArray *findings);

/* Whether directories of this name, such as third_party, usually hold vendored code. */
gboolean vendored_is_usual_name(const char *name);
