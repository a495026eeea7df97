/* What a build system tells about a project, in terms that are the same for all of them. Paths are absolute. */
#pragma once
#include "tool/base/text.h"
#include <jansson.h>

typedef enum { UNIT_PROGRAM, UNIT_STATIC_LIBRARY, UNIT_SHARED_LIBRARY, UNIT_OTHER } UnitKind;

/* One thing that the build makes. Build systems call it a target. */
typedef struct {
    UnitKind kind;
    char *name;
    char *goal; /* what to ask the build tool for */
    char *file; /* what it makes, or NULL */
    GPtrArray *sources, *include_directories;
    GPtrArray *flags; /* the compiler's, of which only `-include` and `-D` matter */
    GPtrArray *links; /* Unit, borrowed */

    /* From program_files.h. */
    GHashTable *holds;  /* interned paths from the repository's root */
    const char *runner; /* NULL if it is no test program of a known framework */
    guint sought;       /* how many of the files with findings a test program holds */
    GHashTable *words;  /* those that its main() may look for among its arguments, interned */
} Unit;

/* In a launch's words and variables, this stands for an empty directory of the process's own. */
#define LAUNCH_TMP "\1tmp\1"

/* One test as the build system starts it. */
typedef struct {
    char *name, *workdir;
    GPtrArray *words, *env;
    double timeout;               /* 0 if it has none */
    GPtrArray *set_up, *clean_up; /* Launch, borrowed, in the order in which they run */
    GPtrArray *needs;             /* Unit, borrowed: to be built, beside those that the words name */
    GPtrArray *files;             /* to be sent to a device with it */
    const Unit *program;          /* NULL leaves it to be found among the words */
    gboolean pending;             /* it stands for tests that are listed once `program` is built */
    gboolean is_required;         /* and until then, the build system runs no test at all */
    gboolean last_resort;         /* it is disabled or a fixture's step: it counts if nothing else starts the program */
    gboolean foreign;             /* it is meant to fail, or does not run the program that it names */
    gboolean excluded;            /* it is disabled or meant to fail */
    GPtrArray *after;             /* Launch, borrowed: those that it depends on, directly or not */
} Launch;

/* One of the project's own options that is either on or off. */
typedef struct {
    char *name;
    char *as_it_is, *flipped; /* the words that set it */
    gboolean on;
} Switch;

GPtrArray *units_new(void);
Unit *units_add(GPtrArray *units, UnitKind kind, const char *name, const char *goal, const char *file);
/* Takes the compiler's next flag. Paths in it start from `directory`. */
void unit_add_flag(Unit *unit, const char *flag, const char *directory);
/* The unit and the libraries that it links, directly or not. */
GPtrArray *unit_with_libraries(const Unit *unit);

GPtrArray *launches_new(void);
Launch *launches_add(GPtrArray *launches, const char *name, const char *workdir);

GPtrArray *switches_new(void);
/* Both CMake and Meson spell an option -DNAME=VALUE. */
void switches_add(GPtrArray *switches, const char *name, gboolean on, const char *value, const char *other_value);

/* Reading the JSON in which build systems answer. What is absent or of another type reads as empty. */
typedef json_t Json;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Json, json_decref)

Json *answer_parse(const char *text, const char *origin, GError **error);
Json *answer_load(const char *directory, const char *name, GError **error);
const char *answer_text(const Json *object, const char *key);
/* Adds the strings of an array. */
void answer_add_texts(GPtrArray *texts, const Json *array);

/* A loop over a JSON array. Like EACH, it declares `item_index`. */
// NOLINTBEGIN(bugprone-macro-parentheses): `item` is being declared
#define EACH_JSON(item, array)                                                                                         \
    for (gsize item##_index = 0, item##_go = 1; item##_go && item##_index < json_array_size(array); item##_index++)    \
        for (const Json *item = (item##_go = 0, json_array_get(array, item##_index)); !item##_go; item##_go = 1)
// NOLINTEND(bugprone-macro-parentheses)

/* The part of `path` below `directory`, or NULL if it lies elsewhere. */
const char *path_below(const char *directory, const char *path);
/* A glob that matches this path alone. */
char *path_as_glob(const char *path);
