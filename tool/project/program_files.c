#include "tool/project/program_files.h"

#include "tool/base/pattern.h"
#include "tool/frameworks/framework.h"
#include "tool/syntax/includes.h"
#include "tool/syntax/patch/patch.h"
#include <stdlib.h>
#include <string.h>

/* What one file's text says. */
typedef struct {
    char *path;
    const char *relative;     /* interned; NULL for a file of the build */
    GPtrArray *words;         /* as in a Unit */
    GArray *includes;         /* Include */
    guint included, declared; /* the frameworks whose header it includes and whose tests it has, as bits */
} Text;

/* What a unit brings into each program that it is a part of. */
typedef struct {
    guint included, declared;
    GPtrArray *holds, *words;
} Share;

typedef struct {
    char *source, *build;
    GHashTable *sought;  /* the files with findings, interned */
    GHashTable *patches; /* the interned path of a file that some of those patch, from any directory -> those */
    GHashTable *places;  /* path -> the real path of the regular file there, or NULL */
    GHashTable *texts;   /* real path -> Text */
    GHashTable *shares;  /* Unit -> Share */
} Reader;

static void text_free(gpointer data)
{
    Text *text = data;

    g_free(text->path);
    g_array_unref(text->includes);
    g_ptr_array_unref(text->words);
    g_free(text);
}

static void share_free(gpointer share)
{
    g_ptr_array_unref(((Share *)share)->holds);
    g_ptr_array_unref(((Share *)share)->words);
    g_free(share);
}

/* The plain words in quotes, less the names of tests. */
static void add_words(const char *content, gsize length, GPtrArray *words)
{
    const Pattern *pattern =
        PATTERN("\\b[A-Z_]{4,}\\s*\\([\\w\\s,:]*\"[^\"]*\"(*SKIP)(*FAIL)|\"(?<word>[A-Za-z][\\w-]*)\"");
    Match match;

    for (guint at = 0; pattern_find(pattern, content, length, at, &match); at = match_next(&match)) {
        g_autofree char *word = match_text(&match, "word");

        interned_append(words, intern(word));
    }
}

static Text *read_text(const Reader *reader, const char *path)
{
    g_autofree char *bytes = NULL;
    gsize length = 0;
    const char *content = g_file_get_contents(path, &bytes, &length, NULL) ? bytes : "";
    const gboolean is_framework = frameworks_own(path, content, length);
    Text *text = g_new0(Text, 1);

    *text = (Text){.path = g_strdup(path),
                   .relative = intern(path_below(reader->source, path)),
                   .words = g_ptr_array_new(),
                   .includes = includes_in(content, length)};
    for (guint i = 0; frameworks[i]; i++) {
        EACH_IN (const Include, include, text->includes)
            text->included |= (guint)frameworks[i]->is_header(include->name) << i;
        if (!is_framework)
            text->declared |= (guint)framework_finds(frameworks[i], SIGN_DECLARES, content, length) << i;
    }
    if (!is_framework && ((text->included && !text->declared) || pattern_in(PATTERN("\\bint\\s+main\\s*\\("), content)))
        add_words(content, length, text->words);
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
        text = read_text(reader, path);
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

/* The Texts that compiling the unit reads. */
static GPtrArray *reached_by(const Reader *reader, const Unit *unit)
{
    GPtrArray *reached = g_ptr_array_new();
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

static void add_patches_of(const Reader *reader, const Text *fetched, GHashTable *holds)
{
    for (const char *slash = fetched->path; g_hash_table_size(reader->patches) && (slash = strchr(slash, '/'));) {
        const GPtrArray *patches = lists_get(reader->patches, intern(++slash));

        EACH (char, patch, patches)
            g_hash_table_add(holds, patch);
    }
}

static const Share *share_of(const Reader *reader, const Unit *unit)
{
    Share *share = g_hash_table_lookup(reader->shares, unit);

    if (share)
        return share;
    share = g_memdup2(&(Share){0, 0, g_ptr_array_new(), g_ptr_array_new()}, sizeof *share);
    g_hash_table_insert(reader->shares, (gpointer)unit, share);

    g_autoptr(GPtrArray) reached = reached_by(reader, unit);
    EACH (const Text, text, reached) {
        share->included |= text->included;
        share->declared |= text->declared;
        g_ptr_array_extend(share->words, text->words, NULL, NULL);
        if (text->relative)
            g_hash_table_add(unit->holds, (gpointer)text->relative);
        else
            add_patches_of(reader, text, unit->holds);
    }

    g_autoptr(GList) paths = g_hash_table_get_keys(unit->holds);
    for (const GList *path = paths; path; path = path->next)
        if (share->declared || g_hash_table_contains(reader->sought, path->data))
            g_ptr_array_add(share->holds, path->data);
    return share;
}

/* Including a framework is not enough: a product may do so for FRIEND_TEST, and must not be started as a test. */
static void examine_program(const Reader *reader, Unit *program)
{
    g_autoptr(GPtrArray) units = unit_with_libraries(program);
    guint included = 0;
    guint declared = 0;

    EACH (const Unit, unit, units) {
        const Share *share = share_of(reader, unit);

        included |= share->included;
        declared |= share->declared;
        EACH (char, path, share->holds)
            g_hash_table_add(program->holds, path);
        EACH (char, word, share->words)
            g_hash_table_add(program->words, word);
    }
    program->runner = included & declared ? frameworks[g_bit_nth_lsf(included & declared, -1)]->runner : NULL;

    g_autoptr(GList) paths = program->runner ? g_hash_table_get_keys(program->holds) : NULL;
    for (const GList *path = paths; path; path = path->next)
        program->sought += (guint)g_hash_table_contains(reader->sought, path->data);
}

static void read_patch(const Reader *reader, const char *file)
{
    g_autofree char *path = g_build_filename(reader->source, file, NULL);
    g_autofree char *text = NULL;
    gsize length = 0;
    Match match;

    g_file_get_contents(path, &text, &length, NULL);
    for (guint at = 0; text && pattern_find(PATTERN("(?m)^\\+\\+\\+ (?:[^/\\s]*/)?(?<changed>[^\\t\\r\\n]+)"), text,
                                            length, at, &match);
         at = match_next(&match)) {
        g_autofree char *changed = match_text(&match, "changed");

        lists_add(reader->patches, intern(changed), file);
    }
}

static char *real_directory(const char *path)
{
    char *real = realpath(path, NULL);

    return real ? real : g_strdup(path);
}

void program_files_find(const GPtrArray *units, const GPtrArray *files, const char *source, const char *build)
{
    g_autofree char *real_source = real_directory(source);
    g_autofree char *real_build = real_directory(build);
    g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free);
    g_autoptr(GHashTable) texts = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, text_free);
    g_autoptr(GHashTable) shares = g_hash_table_new_full(NULL, NULL, NULL, share_free);
    g_autoptr(GHashTable) sought = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) patches = lists_new();
    const Reader reader = {real_source, real_build, sought, patches, places, texts, shares};

    EACH (const char, file, files) {
        g_hash_table_add(sought, (gpointer)intern(file));
        if (patch_is_named(file))
            read_patch(&reader, intern(file));
    }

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
            unit->sought += (guint)g_hash_table_add(unit->holds, (gpointer)intern(finding->file));
}

gboolean program_files_have_tests(const GPtrArray *units)
{
    EACH (const Unit, unit, units)
        if (unit->runner)
            return TRUE;
    return FALSE;
}

GPtrArray *program_files_left(const GPtrArray *units, const GPtrArray *files)
{
    g_autoptr(GHashTable) held = g_hash_table_new(g_str_hash, g_str_equal);
    GPtrArray *left = g_ptr_array_new();

    EACH (const Unit, unit, units) {
        g_autoptr(GList) paths = unit->sought ? g_hash_table_get_keys(unit->holds) : NULL;

        for (const GList *path = paths; path; path = path->next)
            g_hash_table_add(held, path->data);
    }
    EACH (char, file, files)
        if (!g_hash_table_contains(held, file))
            g_ptr_array_add(left, file);
    return left;
}

guint program_files_count(const GPtrArray *units, const GPtrArray *files)
{
    g_autoptr(GPtrArray) left = program_files_left(units, files);

    return files->len - left->len;
}
