/* `.unskip.yaml`, loaded and checked. tool/docs/configuration.md describes every key. */
#pragma once
#include "hw/hw.h"
#include "tool/model/rules.h"

#define CONFIG_NAME ".unskip.yaml"

typedef struct {
    char *version;
    char **env;     /* for its builds and tests */
    char **run_env; /* for its tests alone */
    char *guard;
} Release;

/* Why a build is made. unskip adds the last two itself. */
typedef enum {
    BUILD_FOR_TARGETS,
    BUILD_FOR_CONDITION, /* for the findings whose comment names it; the sweep goes on if it fails */
    BUILD_FOR_CHECK,     /* it only has to hold the cleanup, in the programs that this touches */
} BuildRole;

typedef struct Build {
    char *name;
    char *command, *system; /* one of them is NULL */
    char *directory, *preset;
    char **options, **also;
    char *check; /* the project's own test command, in place of its system's */
    gboolean check_only_touched;
    gboolean exported;      /* whoever runs its bundles makes it */
    const Release *release; /* the oldest whose `env` it is built with, or NULL for the usual one */

    gboolean is_found; /* by its files: no configuration names it */
    const char
        *inner_source;    /* of a superbuild: the project that is built in its place, as an absolute path; or NULL */
    char **inner_options; /* and what the superbuild passes to that */
    BuildRole role;
    const struct Build *base; /* of one that unskip has added: the build that it is a variant of */
    char **env;               /* and its own variables, or NULL */
} Build;

/* One way in which the project's own tests run. A cleanup has to pass each that it bears on. */
typedef struct {
    const char *name;
    const char *title; /* such as "ctest" */
    const Build *build;
    const HwTarget *target; /* whose variables it gets, or NULL */
    const char *test_preset;
    guint jobs;          /* unless it is 0, the tests also run so many at a time */
    gboolean for_ndebug; /* it serves only if no other check has its side of NDEBUG */
} ProjectCheck;

typedef struct {
    char *kind, *api_url, *repository, *remote, *base, *token_env;
    char **labels, **reviewers;
    gboolean draft;
} ForgeSettings;

typedef struct {
    char *file; /* NULL when there is none and the defaults apply */
    guint version;
    char **packs, **exclude;
    char **vendored, **own; /* globs that overrule the guess at what is vendored */
    char **supported;       /* platforms, each its tags with spaces between */

    char **backend_down; /* its own signs; once it is loaded, with those of the packs */

    char **sdk_names;
    char *examine_through;
    guint keep_recent;
    char *pin_file;
    Pattern *pin_pattern;
    GPtrArray *releases; /* Release, from the oldest on */
    char *oldest_supported;
    const Release *only_release; /* set by a command that tries one release; see releases.h */

    guint repeats, flaky_repeats;
    double repeat_seconds, flaky_seconds, margin, timeout;
    double loosen_up_to;     /* times its present value */
    gboolean timeout_given;  /* or else a test is not waited for much longer than its program's tests take */
    gboolean timeout_forced; /* it also replaces those that a build system gives */
    gboolean narrow;

    GPtrArray *builds;  /* Build */
    GPtrArray *targets; /* HwTarget */
    GPtrArray *suites;  /* HwSuite */
    GPtrArray *checks;  /* ProjectCheck; tool/project/configurations.h adds them */

    /* `--option` and `--preset`, for every build that has a `system`; borrowed, and NULL if not given. */
    char *const *options;
    const char *preset;

    char **hook_require;
    gboolean sign_off, sign;
    ForgeSettings forge;

    Rules *rules;
    Document *document;
} Config;

/* Loads `file`, or the defaults if it is NULL. */
Config *config_load(const char *file, GError **error);
void config_free(Config *config);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Config, config_free)

/* Add an item with nothing but its name and empty lists. The configuration owns it. */
Build *config_add_build(Config *config, const char *name);
HwTarget *config_add_target(Config *config, const char *name);
HwSuite *config_add_suite(Config *config, const char *name);

/* Makes this the timeout of every test, whatever its suite says. */
void config_force_timeout(Config *config, double seconds);

const HwSuite *config_suite(const Config *config, const char *name);
const Build *config_build(const Config *config, const char *name);
const ProjectCheck *config_check(const Config *config, const char *name);
/* NULL for a target that has the usual SDK. */
const Release *config_release_of(const Config *config, const HwTarget *target);
/* Its place among `releases`, or their number if none has this version. */
guint config_release_index(const Config *config, const char *version);

/* The git remote that the forge is on. */
const char *config_remote(const Config *config);

/* Whether some target names `libraries`, so that programs have to report what they load. */
gboolean config_names_libraries(const Config *config);
