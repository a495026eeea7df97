#include "tool/project/superbuild.h"

#include "tool/project/systems/system.h"
#include <string.h>

typedef struct {
    const Unit *unit;
    const char *source; /* interned */
    GPtrArray *options;
    guint files; /* with findings, under `source` */
} Inner;

static void inner_clear(Inner *inner)
{
    g_clear_pointer(&inner->options, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Inner, inner_clear)

/* `arguments` are those of the command that configures an external project. Its source follows -S, or comes last. */
static Inner read_inner(const Project *outer, const Unit *unit, const char *arguments)
{
    g_autofree char *plain = pattern_replace(PATTERN("\\$\\$"), arguments, "$$");
    g_auto(GStrv) words = NULL;
    Inner inner = {unit, NULL, strings_new(), 0};

    g_shell_parse_argv(plain, NULL, &words, NULL);
    for (guint i = 0; words && words[i]; i++) {
        const char *previous = i ? words[i - 1] : "";

        if (pattern_in(PATTERN("\\A-[DC]"), words[i]) || pattern_in(PATTERN("\\A-[DC]\\z"), previous)) {
            hw_add_words(inner.options, words[i], NULL);
        } else if (g_str_equal(previous, "-S") || (!words[i + 1] && !inner.source)) {
            g_autofree char *source = g_canonicalize_filename(words[i], outer->directory);

            inner.source = intern(source);
        }
    }

    const char *directory = inner.source ? path_below(outer->workspace->directories.source, inner.source) : NULL;
    EACH (const char, file, outer->files)
        inner.files += directory && (!*directory || path_below(directory, file));
    return inner;
}

static const Unit *unit_named(const Project *project, const char *name)
{
    EACH (const Unit, unit, project->units)
        if (g_str_equal(unit->name, name))
            return unit;
    return NULL;
}

/* Only the generated rules have an external project's command with all of its placeholders filled in. It stands right
 * before the one that makes its stamp. */
static void read_rules(const Project *outer, const char *path, Inner *best)
{
    const Pattern *pattern =
        PATTERN("(?m)^(?:  COMMAND = |\\t)cd [^&\\n]+&& [^&\\n]*?cmake\"? (?<arguments>(?!-E ).*?)"
                "(?: |\\n\\tcd [^&\\n]+)&& [^&\\n]*-E touch [^&\\n]*/(?<name>[^/\\n]+)-configure\"?$");
    g_autofree char *rules = NULL;
    gsize length = 0;
    Match match;

    g_file_get_contents(path, &rules, &length, NULL);
    for (guint at = 0; rules && pattern_find(pattern, rules, length, at, &match); at = match_next(&match)) {
        g_autofree char *name = match_text(&match, "name");
        g_autofree char *arguments = match_text(&match, "arguments");
        Inner inner = read_inner(outer, unit_named(outer, name), arguments ? arguments : "");
        const gboolean is_better = inner.files > best->files || (inner.files && inner.files == best->files &&
                                                                 strlen(inner.source) > strlen(best->source));

        if (inner.unit && is_better) {
            inner_clear(best);
            *best = inner;
        } else {
            inner_clear(&inner);
        }
    }
}

static Inner find_inner(const Project *outer)
{
    Inner best = {0};

    if (outer->system != &system_cmake)
        return best;
    read_rules(outer, interned("%s/build.ninja", outer->directory), &best);
    EACH (const Unit, unit, outer->units)
        if (unit->kind == UNIT_OTHER)
            read_rules(outer, interned("%s/CMakeFiles/%s.dir/build.make", outer->directory, unit->name), &best);
    return best;
}

gboolean superbuild_has_inner(const Project *outer)
{
    g_auto(Inner) inner = find_inner(outer);

    return inner.unit != NULL;
}

gboolean superbuild_follow(const Project *outer, Build *build, GError **error)
{
    g_auto(Inner) inner = find_inner(outer);
    g_autoptr(GPtrArray) goals = strings_new();
    g_autoptr(GPtrArray) words = strings_new();

    if (!inner.unit)
        return TRUE;
    build->inner_source = inner.source;
    build->inner_options = document_texts(outer->config->document, inner.options);
    EACH (const Unit, dependency, inner.unit->links)
        strings_add(goals, dependency->goal);

    g_autofree char *names = strings_some_of(goals);
    diagnose("  it is a superbuild, so its project %s is taken%s%s", inner.unit->name,
             goals->len ? ", after building " : "", names);
    outer->system->add_build_words(outer, goals, words);
    return !goals->len || project_run(outer, NULL, words, NULL, error);
}
