#include "tool/project/program_files.h"

#include "tool/base/pattern.h"
#include "tool/frameworks/framework.h"
#include "tool/syntax/includes.h"
#include <stdlib.h>
#include <string.h>

/* What one file's text says. */
typedef struct {
    char *path;
    GArray *includes;         /* Include */
    guint included, declared; /* the frameworks whose header it includes and whose tests it has, as bits */
} Text;

typedef struct {
    char *source, *build;
    GHashTable *places;  /* path -> the real path of the regular file there, or NULL */
    GHashTable *texts;   /* real path -> Text */
    GHashTable *reached; /* Unit -> GPtrArray of the Texts that compiling it reads */
} Reader;

static void text_free(gpointer data)
{
    Text *text = data;

    g_free(text->path);
    g_array_unref(text->includes);
    g_free(text);
}

static Text *read_text(const char *path)
{
    g_autofree char *bytes = NULL;
    gsize length = 0;
    const char *content = g_file_get_contents(path, &bytes, &length, NULL) ? bytes : "";
    const gboolean is_framework = frameworks_own(path, content, length);
    Text *text = g_new0(Text, 1);

    *text = (Text){.path = g_strdup(path), .includes = includes_in(content, length)};
    for (guint i = 0; frameworks[i]; i++) {
        EACH_IN (const Include, include, text->includes)
            text->included |= (guint)frameworks[i]->is_header(include->name) << i;
        if (!is_framework)
            text->declared |= (guint)framework_finds(frameworks[i], SIGN_DECLARES, content, length) << i;
    }
    return text;
}

/* The real path of the regular file there, or NULL. */
static gconstpointer find_file(const char *path, gconstpointer data)
{
    const Reader *reader = data;
    gpointer real = NULL;

    if (!g_hash_table_lookup_extended(reader->places, path, NULL, &real)) {
        real = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? realpath(path, NULL) : NULL;
        g_hash_table_insert(reader->places, g_strdup(path), real);
    }
    return real;
}

static void reach(const Reader *reader, const char *path, GHashTable *seen, GPtrArray *reached)
{
    if (!path || (!path_below(reader->source, path) && !path_below(reader->build, path)))
        return;

    Text *text = g_hash_table_lookup(reader->texts, path);
    if (!text) {
        text = read_text(path);
        g_hash_table_insert(reader->texts, text->path, text);
    }
    if (g_hash_table_add(seen, text))
        g_ptr_array_add(reached, text);
}

/* The header that a flag names, as in `-include pch.h` or `-DCONFIG="config.h"`; or NULL. */
static char *header_of_flag(const char *flag)
{
    const Pattern *pattern = PATTERN("\\A(?:-include|-D\\w+=)?[\"<]?(?<name>" INCLUDE_NAME ")[\">]?\\z");
    Match match;

    return pattern_find(pattern, flag, strlen(flag), 0, &match) ? match_text(&match, "name") : NULL;
}

static const GPtrArray *reached_by(const Reader *reader, const Unit *unit)
{
    GPtrArray *reached = g_hash_table_lookup(reader->reached, unit);

    if (reached)
        return reached;
    reached = g_ptr_array_new();
    g_hash_table_insert(reader->reached, (gpointer)unit, reached);

    const IncludeSearch search = {unit->include_directories, find_file, reader};
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) forced = strings_new();
    EACH (const char, flag, unit->flags) {
        g_autofree char *header = header_of_flag(flag);

        if (header)
            strings_add(forced, header);
    }
    EACH (const char, source, unit->sources) {
        reach(reader, find_file(source, reader), seen, reached);
        EACH (const char, header, forced)
            reach(reader, include_resolve(&(Include){.name = header, .quoted = TRUE}, source, &search), seen, reached);
    }
    EACH (const Text, text, reached)
        EACH_IN (const Include, include, text->includes)
            reach(reader, include_resolve(include, text->path, &search), seen, reached);
    return reached;
}

/* Including a framework is not enough: a product may do so for FRIEND_TEST, and must not be started as a test. */
static void examine_program(const Reader *reader, Unit *program)
{
    g_autoptr(GPtrArray) units = unit_with_libraries(program);
    guint included = 0;
    guint declared = 0;

    EACH (const Unit, unit, units) {
        const GPtrArray *reached = reached_by(reader, unit);

        EACH (const Text, text, reached) {
            const char *relative = path_below(reader->source, text->path);

            included |= text->included;
            declared |= text->declared;
            if (relative)
                g_hash_table_add(program->holds, g_strdup(relative));
        }
    }
    program->runner = included & declared ? frameworks[g_bit_nth_lsf(included & declared, -1)]->runner : NULL;
}

static char *real_directory(const char *path)
{
    char *real = realpath(path, NULL);

    return real ? real : g_strdup(path);
}

void program_files_find(const GPtrArray *units, const char *source, const char *build)
{
    g_autofree char *real_source = real_directory(source);
    g_autofree char *real_build = real_directory(build);
    g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free);
    g_autoptr(GHashTable) texts = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, text_free);
    g_autoptr(GHashTable) reached = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    const Reader reader = {real_source, real_build, places, texts, reached};

    EACH (Unit, unit, units)
        if (unit->kind == UNIT_PROGRAM)
            examine_program(&reader, unit);
}

/* Whether one of the program's sources spells the longest word of a filter's pattern. */
static gboolean may_match_filter(const Unit *program, const char *source, const char *filter)
{
    g_auto(GStrv) words = g_strsplit_set(filter, "*?./", -1);
    g_autoptr(GList) paths = g_hash_table_get_keys(program->holds);
    const char *longest = "";

    for (char **word = words; *word; word++)
        longest = strlen(*word) > strlen(longest) ? *word : longest;
    for (const GList *path = paths; path; path = path->next) {
        g_autofree char *whole = g_build_filename(source, path->data, NULL);
        g_autofree char *text = NULL;

        if (g_file_get_contents(whole, &text, NULL, NULL) && strstr(text, longest))
            return TRUE;
    }
    return FALSE;
}

/* Whether the program has a source in the directory that a removed one names, or else under its build file's. */
static gboolean may_take_source(const Unit *program, const Finding *finding)
{
    const char *path = strchr(finding->source_file, '/') ? finding->source_file : finding->file;
    const char *slash = strrchr(path, '/');
    g_autofree char *directory = g_strndup(path, slash ? (gsize)(slash - path) + 1 : 0);

    EACH (const char, source, program->sources)
        if (strstr(source, directory))
            return TRUE;
    return FALSE;
}

void program_files_add_exclusion(const GPtrArray *units, const char *source, const Finding *finding)
{
    EACH (Unit, unit, units)
        if (unit->runner && (finding->filter ? framework_of_runner(unit->runner)->takes_filters &&
                                                   may_match_filter(unit, source, finding->filter)
                                             : finding->source_file && may_take_source(unit, finding)))
            g_hash_table_add(unit->holds, g_strdup(finding->file));
}

guint program_files_count_in(const Unit *unit, const GPtrArray *files)
{
    guint count = 0;

    EACH (const char, file, files)
        count += unit->runner && g_hash_table_contains(unit->holds, file);
    return count;
}

static gboolean any_test_has(const GPtrArray *units, const char *file)
{
    EACH (const Unit, unit, units)
        if (unit->runner && g_hash_table_contains(unit->holds, file))
            return TRUE;
    return FALSE;
}

guint program_files_count(const GPtrArray *units, const GPtrArray *files)
{
    guint count = 0;

    EACH (const char, file, files)
        count += any_test_has(units, file);
    return count;
}
