/* A build that has a `system`, and what a module has to do to add a build system.
 *
 * Calling sequence: project_new, project_configure, suites_add, then project_build after each sync. */
#pragma once
#include "hw/words.h"
#include "tool/project/build_info.h"
#include "tool/project/workspace.h"

typedef struct BuildSystem BuildSystem;

typedef struct {
    const BuildSystem *system;
    const Build *build;
    Workspace *workspace;
    Config *config;
    char *source;    /* where the top build file is */
    char *directory; /* the build's */
    char **env;
    GPtrArray *options;
    const char *preset;
    GPtrArray *files;      /* with findings, from the repository's root */
    GPtrArray *exclusions; /* the Findings that stand in build files and scripts; borrowed until conditions_add */
    guint given_suites;    /* so many of the first suites are the user's */

    /* What configuring tells. */
    GPtrArray *units, *switches;
    GPtrArray *tags; /* the platform of a cross build; empty for this machine */
    GPtrArray *emulator;
    GPtrArray *variables;         /* NAME=value for the build and for every test */
    GPtrArray *hints;             /* names of options that may say where a dependency is; also after a failure */
    GPtrArray *test_roots;        /* the directories of the build from which tests are listed */
    const char *compiler;         /* as a tag, or NULL */
    const char *compiler_version; /* interned, or NULL */
    char *configuration;          /* the one that is built, where the system has several at once */

    GPtrArray *turned_on; /* the words that switched the tests on */
    GPtrArray *programs;  /* Program, from suites.h */
    GPtrArray *excluded;  /* the HwSuites that stand for one launch each */
    GPtrArray *goals;
    GPtrArray *spare;          /* the Units that only a disabled test needs; a plain build may not make them */
    gboolean builds_all;       /* a given suite runs something that no unit makes */
    gboolean runs_in_parallel; /* its tests are registered one by one, or a comment speaks of parallel runs */
    gboolean is_checked;       /* it has been built for its own test command */
} Project;

/* Its texts are interned. `configuration` is "" if it names none, and `jobs` 0. */
typedef struct {
    const char *name, *configure, *configuration;
    guint jobs;
} TestPreset;

/* The tests of some programs. */
typedef struct {
    GPtrArray *tests;        /* as the build system names them */
    GPtrArray *unregistered; /* the paths of the programs of which it starts none */
} TestNames;

struct BuildSystem {
    const char *name, *title;
    const char *const *markers;  /* files of which one stands at a project's top */
    const char *const *programs; /* the first that is installed is run */
    const char *const *memory;   /* the files of a build's directory in which it keeps settings; may be NULL */
    const char *example_option;
    gboolean has_presets;
    gboolean yields; /* beside another system, that one is taken without asking */

    /* Configures with the words of `settings`, and fills in what that tells. */
    gboolean (*configure)(Project *project, const GPtrArray *settings, GError **error);
    /* Launches. Before the build, it is enough that there is one for each way in which a program will be started. */
    GPtrArray *(*list_tests)(Project *project, gboolean built, GError **error);
    /* Adds the command that builds `goals`, or without any all that is built by default. */
    void (*add_build_words)(const Project *project, const GPtrArray *goals, GPtrArray *words);

    /* Its own test command. */
    const char *test_title;
    const char *result_pattern; /* finds a test's `name` in its output, with `failed` or `skipped` unless it passed */
    gboolean takes_jobs;        /* it runs one test at a time unless it is told otherwise */
    gboolean is_self_contained; /* it builds what it tests, names tests as goals, and has a sandbox of its own */
    /* Adds the commands, as lists of words, that run the named tests, or for NULL all. */
    void (*add_test_commands)(const Project *project, const ProjectCheck *check, const GPtrArray *names, guint jobs,
                              GPtrArray *commands);
    /* Adds TestPresets. May be NULL. */
    void (*add_test_presets)(const Project *project, GArray *presets);
    /* Adds the command that runs a launch which is `excluded`, and gives the directory for it. NULL if none ever is. */
    char *(*add_trial_words)(const Project *project, const Launch *launch, GPtrArray *words);
    const char
        *trial_pass; /* a pattern for what that prints for a pass; NULL if a runner is named after the test command */

    /* Options for other configurations, ended by NULL. */
    const char *const *debug_options, *const *release_options;
    const char *const *flag_options; /* each goes before a flag; NULL if CXXFLAGS and its like are read */
};

extern const BuildSystem system_cmake, system_meson, system_bazel;
extern const BuildSystem *const build_systems[]; /* ended by NULL, the preferred first */

const BuildSystem *system_named(const char *name);

Project *project_new(Workspace *workspace, Config *config, const Build *build, const GPtrArray *files);
void project_free(Project *project);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Project, project_free)

/* Configures, with the project's tests switched on. If that never worked in this directory, it is removed. */
gboolean project_configure(Project *project, GError **error);

/* Builds the goals, and completes the suites. */
gboolean project_build(Project *project, GError **error);

/* These two build for the project's own test command: all that it builds by default, or the programs of some suites,
 * whose tests they add to `names`. */
gboolean project_build_all(Project *project, GError **error);
gboolean project_build_touched(Project *project, const GPtrArray *suites, const TestNames *names, GError **error);
/* The workspace's project for a build, or NULL. */
Project *project_find(const Workspace *workspace, const char *build);

/* Empties the directory of a build that now has a `command`, if a `system` made what is in it. */
void project_abandon(const char *directory);
