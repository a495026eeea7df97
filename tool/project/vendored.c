#include "tool/project/vendored.h"

#include "tool/frameworks/framework.h"
#include "tool/project/build_info.h"
#include <string.h>

#define HOLD "it is vendored code, in "
enum { MOST_PLACES_SHOWN = 3 };

typedef struct {
    const VendoredScope *scope;
    git_tree *tree;
    GHashTable *copies;    /* directory -> whether it is a copy of a test framework */
    gboolean is_framework; /* the repository is a test framework's own */
} Lookup;

gboolean vendored_is_usual_name(const char *name)
{
    return pattern_in(
        PATTERN("(?i)\\A(?:(?:third|3rd)[-_]?party|vendor(?:ed)?|extern(?:als?)?|_?deps|subprojects|node_modules)\\z"),
        name);
}

static gboolean exists(const Lookup *lookup, const char *directory, const char *name)
{
    g_autofree char *path = g_build_filename(lookup->tree ? "" : lookup->scope->root, directory, name, NULL);
    g_autoptr(git_tree_entry) entry = NULL;

    return lookup->tree ? git_tree_entry_bypath(&entry, lookup->tree, path) == 0
                        : g_file_test(path, G_FILE_TEST_EXISTS);
}

static gboolean is_copy(const Lookup *lookup, const char *directory, const FrameworkCopy *copy)
{
    g_auto(GStrv) files = g_strsplit(copy->files, " ", -1);

    for (char **file = files; *file; file++)
        if (!exists(lookup, directory, *file))
            return FALSE;

    g_autoptr(Pattern) named = copy->directory ? pattern_new(copy->directory, NULL) : NULL;
    return !named || pattern_in(named, directory);
}

static gboolean is_framework(const Lookup *lookup, const char *directory)
{
    for (const Framework *const *framework = frameworks; *framework; framework++)
        for (const FrameworkCopy *copy = (*framework)->copies; copy && copy->files; copy++)
            if (is_copy(lookup, directory, copy))
                return TRUE;
    return FALSE;
}

static gboolean is_framework_copy(const Lookup *lookup, const char *directory)
{
    if (!g_hash_table_contains(lookup->copies, directory))
        g_hash_table_insert(lookup->copies, g_strdup(directory),
                            GINT_TO_POINTER(!lookup->is_framework && is_framework(lookup, directory)));
    return g_hash_table_lookup(lookup->copies, directory) != NULL;
}

typedef enum { UNSAID, SAID_VENDORED, SAID_OWN } Said;

/* What the configuration says of a path, or else git's attributes. */
static Said said_of(const Lookup *lookup, const char *path)
{
    const VendoredScope *scope = lookup->scope;
    git_attr_options options = {.version = GIT_ATTR_OPTIONS_VERSION};
    const char *value = NULL;

    if (text_matches_glob(scope->config->own, path))
        return SAID_OWN;
    if (text_matches_glob(scope->config->vendored, path))
        return SAID_VENDORED;
    if (scope->commit) {
        options.flags = GIT_ATTR_CHECK_INCLUDE_COMMIT;
        options.attr_commit_id = *scope->commit;
    }
    if (!scope->repo || git_attr_get_ext(&value, scope->repo->git, &options, path, "linguist-vendored") != 0 ||
        GIT_ATTR_IS_UNSPECIFIED(value))
        return UNSAID;
    return GIT_ATTR_IS_FALSE(value) || (GIT_ATTR_HAS_VALUE(value) && g_str_equal(value, "false")) ? SAID_OWN
                                                                                                  : SAID_VENDORED;
}

/* The outermost directory of the file that is vendored, or the file itself, or NULL. */
static char *place_of(const Lookup *lookup, const char *file)
{
    const Said said = said_of(lookup, file);
    const char *name = file;

    if (said == SAID_OWN)
        return NULL;
    for (const char *slash; (slash = strchr(name, '/')); name = slash + 1) {
        g_autofree char *directory = g_strndup(file, (gsize)(slash - file));
        g_autofree char *any_file = g_strconcat(directory, "/-", NULL);

        if (vendored_is_usual_name(directory + (name - file)) || is_framework_copy(lookup, directory) ||
            (said == SAID_VENDORED && said_of(lookup, any_file) == SAID_VENDORED))
            return g_steal_pointer(&directory);
    }
    return said == SAID_VENDORED || (!lookup->is_framework && frameworks_find(SIGN_FUSED, name, strlen(name)))
               ? g_strdup(file)
               : NULL;
}

/* A path around the place, such as `tests`, does not ask for it. */
static gboolean is_asked_for(const GPtrArray *paths, const char *place, const char *file)
{
    EACH (const char, path, paths)
        if (path_below(place, path) && path_below(path, file))
            return TRUE;
    return FALSE;
}

void vendored_hold(const VendoredScope *scope, const GPtrArray *findings)
{
    g_autoptr(git_tree) tree = scope->commit ? repo_tree(scope->repo->git, scope->commit) : NULL;
    g_autoptr(GPtrArray) files = findings_by_file(findings);
    g_autoptr(GHashTable) copies = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Lookup lookup = {scope, tree, copies, FALSE};

    lookup.is_framework = is_framework(&lookup, "");
    EACH (const GPtrArray, in_file, files) {
        const char *file = ((const Finding *)in_file->pdata[0])->file;
        g_autofree char *place = place_of(&lookup, file);

        if (!place || is_asked_for(scope->paths, place, file))
            continue;
        EACH (Finding, finding, in_file) {
            g_free(finding->hold);
            finding->hold = g_strconcat(HOLD, place, NULL);
            finding->vendored_in = g_strdup(place);
        }
    }
}

static GPtrArray *own_warnings(const Lookup *lookup, const GPtrArray *warnings)
{
    GPtrArray *own = g_ptr_array_new();

    EACH (char, warning, warnings) {
        g_autofree char *file = pattern_capture(PATTERN("(?s)\\A(.*?)(?::\\d+)*: warning: "), warning);
        g_autofree char *place = file ? place_of(lookup, file) : NULL;

        if (!place || is_asked_for(lookup->scope->paths, place, file))
            g_ptr_array_add(own, warning);
    }
    return own;
}

void vendored_report_warnings(const VendoredScope *scope, const Scan *scan)
{
    g_autoptr(git_tree) tree = scope->commit ? repo_tree(scope->repo->git, scope->commit) : NULL;
    g_autoptr(GHashTable) copies = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Lookup lookup = {scope, tree, copies, FALSE};

    lookup.is_framework = is_framework(&lookup, "");

    g_autoptr(GPtrArray) warnings = own_warnings(&lookup, scan->warnings);
    g_autoptr(GPtrArray) hints = own_warnings(&lookup, scan->hints);
    scan_report_warnings(&(Scan){.warnings = warnings, .hints = hints});
}

char *vendored_summary(const GPtrArray *findings)
{
    g_autoptr(GPtrArray) places = strings_new();
    guint count = 0;

    EACH (const Finding, finding, findings) {
        if (finding->vendored_in) {
            strings_add(places, finding->vendored_in);
            count++;
        }
    }
    if (!count)
        return NULL;

    const gboolean more = places->len > MOST_PLACES_SHOWN;
    g_ptr_array_set_size(places, (int)MIN(places->len, MOST_PLACES_SHOWN));

    g_autofree char *names = strings_join(places, ", ");
    return g_strdup_printf("%u workaround%s held as vendored code, in %s%s; name a path there to examine it", count,
                           plural(count), names, more ? " and elsewhere" : "");
}
