#include "tool/syntax/includes.h"

#include "tool/base/pattern.h"
#include "tool/base/text.h"
#include <string.h>

/* Only blanks, a byte order mark or the end of a comment may stand before a directive's `#` on its line. */
static gboolean begins_directive(const char *text, guint at)
{
    while (at && (text[at - 1] == ' ' || text[at - 1] == '\t'))
        at--;
    return !at || text[at - 1] == '\n' || text[at - 1] == '\r' || (at >= 2 && memcmp(text + at - 2, "*/", 2) == 0) ||
           (at == 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0);
}

GArray *includes_in(const char *text, gsize length)
{
    const Pattern *pattern = PATTERN("#[ \\t]*(?:(?:include(?:_next)?|import)[ \\t]*[\"<](?<name>[^\">\\r\\n]++)"
                                     "|(?<macro>define)[ \\t]+\\w+[ \\t]+[\"<](?<name>" INCLUDE_NAME "))[\">]");
    GArray *includes = g_array_new(FALSE, FALSE, sizeof(Include));
    Match match;

    for (guint at = 0; pattern_find(pattern, text, length, at, &match); at = match_next(&match)) {
        g_autofree char *name = match_text(&match, "name");
        const Include include = {intern(name), text[match_span(&match, "name").start - 1] == '"',
                                 match_span(&match, "macro").end != 0};

        if (begins_directive(text, match.groups[0].start))
            g_array_append_val(includes, include);
    }
    return includes;
}

/* On a disk, `..` is left to the file system, which knows its symbolic links. */
static gconstpointer find_in(const IncludeSearch *search, const char *directory, const char *name)
{
    g_autofree char *path = g_build_filename(directory, name, NULL);
    g_autofree char *from_root = g_path_is_absolute(path) ? NULL : g_canonicalize_filename(path, "/");

    return search->find(from_root ? from_root + 1 : path, search->data);
}

/* A project that is included by its own name, as in <name/test/util.h>, has that name above its root. */
static gconstpointer find_above(const IncludeSearch *search, const Include *include, const char *includer)
{
    const char *slash = strchr(include->name, '/');
    gconstpointer found = NULL;

    for (const char *end = includer + strlen(includer); end && !found;) {
        end = memrchr(includer, '/', (gsize)(end - includer));

        g_autofree char *directory = g_strndup(includer, end ? (gsize)(end - includer) : 0);
        found = find_in(search, directory, include->name);
    }
    return found || include->quoted || !slash ? found : find_in(search, "", slash + 1);
}

gconstpointer include_resolve(const Include *include, const char *includer, const IncludeSearch *search)
{
    if (g_path_is_absolute(include->name))
        return search->find(include->name, search->data);
    if (!search->directories)
        return find_above(search, include, includer);

    g_autofree char *beside = g_path_get_dirname(includer);
    gconstpointer found = include->quoted ? find_in(search, beside, include->name) : NULL;
    for (guint i = 0; !found && i < search->directories->len; i++)
        found = find_in(search, search->directories->pdata[i], include->name);
    return found;
}

gboolean include_may_mean(const Include *include, const char *path)
{
    const char *name = include->name;

    while (g_str_has_prefix(name, "./") || g_str_has_prefix(name, "../"))
        name = strchr(name, '/') + 1;
    return g_str_equal(path, name) || (g_str_has_suffix(path, name) && path[strlen(path) - strlen(name) - 1] == '/');
}
