/* In each section of CODEOWNERS, the last rule that matches a file names its owners. A file for GitHub is one section.
 * A line that cannot be read names nobody, as on the forges. */
#include "tool/git/owners.h"

#include "tool/comments/comments.h"
#include <fnmatch.h>
#include <string.h>

typedef struct {
    char **names;      /* the pattern's parts, from the root; `**` stands for any number of directories */
    GPtrArray *owners; /* may be empty */
    gboolean excludes; /* `!pattern`, which no later rule of the section undoes */
} OwnerRule;

typedef struct {
    const Repo *repo;
    const git_oid *commit;
    const char *root;
    gboolean gitlab;
    GPtrArray *sections; /* each an array of OwnerRule */
} Codeowners;

static const char *const places[] = {".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS", NULL};

/* `[Name]`, `^[Name]` or `[Name][2]`, alone or before the section's default owners. */
#define HEADING "^[ \\t]*\\^?\\[([^\\]\\n]+)\\](?:\\[\\d*\\])?(?=\\s|$)"

static void rule_free(gpointer data)
{
    OwnerRule *rule = data;

    g_strfreev(rule->names);
    g_ptr_array_unref(rule->owners);
    g_free(rule);
}

static char *read_text(const Codeowners *file, const char *path)
{
    g_autoptr(GBytes) bytes = file->commit ? repo_file(file->repo, file->commit, path) : NULL;
    g_autofree char *whole = file->commit ? NULL : g_build_filename(file->root, path, NULL);
    char *text = NULL;

    if (bytes)
        return g_bytes_get_size(bytes) ? g_strndup(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes))
                                       : g_strdup("");
    if (whole && g_file_test(whole, G_FILE_TEST_IS_REGULAR))
        g_file_get_contents(whole, &text, NULL, NULL);
    return text;
}

/* The users, groups and addresses before any comment. */
static GPtrArray *owners_in(const char *text)
{
    g_auto(GStrv) words = g_strsplit_set(text, " \t", -1);
    GPtrArray *owners = strings_new();

    for (char **word = words; *word && **word != '#'; word++)
        if (strchr(*word, '@'))
            strings_add(owners, *word);
    return owners;
}

/* GitHub starts a pattern at the root if it has a slash before its end; GitLab only if it begins with one. A pattern
 * also covers what is under a directory that it matches, unless its last part is `*`. */
static char **names_of(const char *pattern, gboolean gitlab)
{
    const char *slash = strchr(pattern, '/');
    const gboolean rooted = slash == pattern || (!gitlab && slash && slash[1]);
    const char *below = g_str_has_suffix(pattern, "/") ? "*/**" : g_str_has_suffix(pattern, "/*") ? "" : "/**";
    g_autofree char *whole = g_strconcat(rooted ? "" : "**/", pattern, below, NULL);

    return g_strsplit(whole + (*whole == '/'), "/", -1);
}

static OwnerRule *rule_of(const char *line, GPtrArray *defaults, gboolean gitlab)
{
    g_autofree char *pattern = pattern_capture(PATTERN("^((?:\\\\.|\\S)+)"), line);
    OwnerRule *rule = g_new0(OwnerRule, 1);

    rule->excludes = *pattern == '!';
    rule->names = names_of(pattern + rule->excludes, gitlab);
    rule->owners = owners_in(line + strlen(pattern));
    if (!rule->owners->len)
        EACH (const char, owner, defaults)
            strings_add(rule->owners, owner);
    return rule;
}

/* Sections of one name, in any case, are one. */
static GPtrArray *section_named(const Codeowners *file, GHashTable *known, const char *name)
{
    g_autofree char *key = g_ascii_strdown(name, -1);
    GPtrArray *section = g_hash_table_lookup(known, key);

    if (!section) {
        section = g_ptr_array_new_with_free_func(rule_free);
        g_ptr_array_add(file->sections, section);
        g_hash_table_insert(known, g_steal_pointer(&key), section);
    }
    return section;
}

static void parse(const Codeowners *file, const char *text)
{
    g_auto(GStrv) lines = g_strsplit_set(g_str_has_prefix(text, "\xEF\xBB\xBF") ? text + 3 : text, "\r\n", -1);
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) defaults = strings_new();
    GPtrArray *section = section_named(file, known, "");
    Match match;

    for (char **line = lines; *line; line++) {
        g_strstrip(*line);
        if (pattern_find(PATTERN(HEADING), *line, strlen(*line), 0, &match)) {
            (*line)[match.groups[1].end] = '\0';
            section = section_named(file, known, *line + match.groups[1].start);
            g_ptr_array_unref(defaults);
            defaults = owners_in(*line + match.groups[0].end);
        } else if (pattern_in(PATTERN("^[^\\s#]"), *line)) {
            g_ptr_array_add(section, rule_of(*line, defaults, file->gitlab));
        }
    }
}

static void load(Codeowners *file)
{
    for (const char *const *place = places; *place; place++) {
        g_autofree char *text = read_text(file, *place);
        g_autofree char *pipeline = text ? read_text(file, ".gitlab-ci.yml") : NULL;

        if (!text)
            continue;
        file->gitlab = place != places &&
                       (pipeline || g_str_has_prefix(*place, ".gitlab") || pattern_in(PATTERN("(?m)" HEADING), text));
        parse(file, text);
        return;
    }
}

/* After a mismatch, only the latest `**` takes one more name. */
static gboolean names_match(char *const *pattern, char *const *path)
{
    char *const *after_stars = NULL;
    char *const *resume = NULL;

    while (*path) {
        if (*pattern && g_str_equal(*pattern, "**")) {
            after_stars = ++pattern;
            resume = path;
        } else if (*pattern && fnmatch(*pattern, *path, 0) == 0) {
            pattern++;
            path++;
        } else if (after_stars) {
            pattern = after_stars;
            path = ++resume;
        } else {
            return FALSE;
        }
    }
    while (*pattern && g_str_equal(*pattern, "**"))
        pattern++;
    return !*pattern;
}

static const OwnerRule *deciding_rule(const GPtrArray *section, char *const *path)
{
    const OwnerRule *last = NULL;

    EACH (const OwnerRule, rule, section) {
        if (!names_match(rule->names, path))
            continue;
        if (rule->excludes)
            return NULL;
        last = rule;
    }
    return last;
}

static void assign_to_file(const GPtrArray *sections, const GPtrArray *findings)
{
    g_auto(GStrv) path = g_strsplit(((const Finding *)findings->pdata[0])->file, "/", -1);

    EACH (const GPtrArray, section, sections) {
        const OwnerRule *rule = deciding_rule(section, path);

        for (guint i = 0; rule && i < rule->owners->len; i++)
            EACH (Finding, finding, findings)
                strings_add(finding->owners, rule->owners->pdata[i]);
    }
}

void owners_assign(const Repo *repo, const git_oid *commit, const char *root, const GPtrArray *findings)
{
    g_autoptr(GPtrArray) sections = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) files = findings_by_file(findings);

    load(&(Codeowners){repo, commit, root, FALSE, sections});
    EACH (const GPtrArray, file, files)
        assign_to_file(sections, file);
    EACH (Finding, finding, findings) {
        tickets_add(finding->comment, finding->tickets);
        tickets_add(finding->stated_reason, finding->tickets);
    }
}
