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
    GPtrArray *exclusions; /* the Findings that stand in build files and scripts; borrowed until suites_add */

    /* What configuring tells. */
    GPtrArray *units, *switches;
    GPtrArray *tags; /* the platform of a cross build; empty for this machine */
    GPtrArray *emulator;
    GPtrArray *variables;  /* NAME=value for the build and for every test */
    GPtrArray *hints;      /* names of options that may say where a dependency is; also after a failure */
    GPtrArray *test_roots; /* the directories of the build from which tests are listed */
    char *configuration;   /* the one that is built, where the system has several at once */

    GPtrArray *turned_on; /* the words that switched the tests on */
    GPtrArray *programs;  /* Program, from suites.h */
    GPtrArray *excluded;  /* the HwSuites that stand for one launch each */
    GPtrArray *goals;
    gboolean builds_all; /* a given suite runs something that no unit makes */
} Project;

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
};

extern const BuildSystem system_cmake, system_meson, system_bazel;
extern const BuildSystem *const build_systems[]; /* ended by NULL, the preferred first */

const BuildSystem *system_named(const char *name);

Project *project_new(Workspace *workspace, Config *config, const Build *build, const GPtrArray *files);
void project_free(Project *project);

/* Configures, with the project's tests switched on. If that never worked in this directory, it is removed. */
gboolean project_configure(Project *project, GError **error);

/* Builds the goals, and completes the suites. */
gboolean project_build(Project *project, GError **error);

/* Empties the directory of a build that now has a `command`, if a `system` made what is in it. */
void project_abandon(const char *directory);
