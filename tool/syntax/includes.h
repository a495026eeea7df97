/* The includes in a file's bytes, and the files that they mean. Nothing is lexed, and every #if branch counts. */
#pragma once
#include <glib.h>

typedef struct {
    const char *name; /* interned */
    gboolean quoted;
    gboolean is_guess; /* it is only the value of a macro, for which an `#include MACRO` may follow */
} Include;

/* A pattern for the name of a file that may be included. */
#define INCLUDE_NAME "[^\"<>\\n]+\\.(?:h|hh|hpp|hxx|inc|inl|ipp|def|cc|cpp)"

GArray *includes_in(const char *text, gsize length);

typedef struct {
    /* The build's search path. NULL if that is unknown: then each directory above the includer is tried. */
    const GPtrArray *directories;
    /* The caller's record of the file at a path, or NULL if there is none. */
    gconstpointer (*find)(const char *path, gconstpointer data);
    gconstpointer data;
} IncludeSearch;

/* The first file that is found, or NULL. Paths are either all absolute, or all from the root of a tree. */
gconstpointer include_resolve(const Include *include, const char *includer, const IncludeSearch *search);

/* Whether some search path would lead to the file: its path ends as the name does. */
gboolean include_may_mean(const Include *include, const char *path);
