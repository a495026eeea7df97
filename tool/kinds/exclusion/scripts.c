#include "tool/kinds/exclusion/scripts.h"

guint script_command_start(const Source *source, guint offset)
{
    guint start = source_line_start(source, offset);

    while (start > source_line_start(source, 0) && source_line_end(source, start - 1) > 0 &&
           source->text[source_line_end(source, start - 1) - 1] == '\\')
        start = source_line_start(source, start - 1);
    while (start < offset && g_ascii_isspace(source->text[start]))
        start++;
    return start;
}

/* Variables that only say how a run is reported or which tests it takes, or how the project is built. */
static gboolean bears_on_tests(const char *name)
{
    return !pattern_in(
        PATTERN(
            "\\A(?:GTEST_(?:FILTER|COLOR|OUTPUT|BRIEF|PRINT_TIME)|CTEST_OUTPUT_ON_FAILURE|CCACHE_\\w+|DEBIAN_FRONTEND|"
            "\\w*BUILD_DIR|CMAKE_(?:GENERATOR|BUILD_PARALLEL_LEVEL)|MAKEFLAGS|(?:NO|FORCE)_COLOR|CLICOLOR\\w*)\\z"),
        name);
}

/* The first `name` of a pattern within a span that bears on tests. */
static const char *find_name(const Source *source, Span span, const Pattern *pattern)
{
    Match match;

    for (guint at = span.start; pattern_find(pattern, source->text, span.end, at, &match); at = match_next(&match)) {
        g_autofree char *name = match_text(&match, "name");

        if (bears_on_tests(name) && !source_has_comment(source, match_span(&match, "name")))
            return intern(name);
    }
    return NULL;
}

/* What stands before the program on its line: `TZ=UTC ./unit`, or `valgrind -q ./unit`. */
static const char *setting_on_line(const Source *source, Span before)
{
    const Pattern *assignment =
        PATTERN("(?<![^\\s;&|(\"'])(?<name>[A-Z_][A-Z0-9_]*)=(?:\"[^\"]*\"|'[^']*'|[^\\s;&|])*+[ \\t\\\\]++(?![;&|])");
    const Pattern *wrapper = PATTERN(
        "(?:\\A|[;&|(]|\\b(?:run|script):)[\\s\"'-]*+(?:(?:if|then|do|else|!|exec|time|call|env|\\w+=\\S*+)\\s++)*+"
        "(?<name>(?!-)[^\\s;&|:]++)(?=(?:[\\s\\\\]++[^\\s;&|]++)*?[\\s\\\\]++[^\\s;&|=-][^\\s;&|=]*+(?:[\\s\\\\]++-[^"
        "\\s;&|]*+)*+[\\s\\\\\"']*+\\z)");
    const char *variable = find_name(source, before, assignment);
    g_autofree char *text = span_text(source, before);
    g_autofree char *first = pattern_capture(wrapper, text);

    if (variable)
        return variable;
    return first && !pattern_in(
                        PATTERN(
                            "\\A(?:export|set|bazel(?:isk)?|meson|ctest)\\z|[/\\\\](?!.*(?:run|wrap|qemu|valgrind))"),
                        first)
               ? intern(first)
               : NULL;
}

/* How far a line of YAML is indented. An empty line fits anywhere. */
static guint yaml_indent(const Source *source, guint start)
{
    guint at = start;

    while (at < source->length && source->text[at] == ' ')
        at++;
    return at == source->length || strchr("#\r\n", source->text[at]) ? G_MAXUINT : at - start;
}

/* The line at an offset, with those after it that are indented by at least `depth`. */
static Span yaml_below(const Source *source, guint offset, guint depth)
{
    Span span = {source_line_start(source, offset), source_next_line(source, offset)};

    while (span.end < source->length && yaml_indent(source, span.end) >= depth)
        span.end = source_next_line(source, span.end);
    return span;
}

/* The mapping that has the key at an offset. */
static Span yaml_mapping(const Source *source, guint offset, guint depth)
{
    Span span = yaml_below(source, offset, depth);

    while (span.start > source_line_start(source, 0) && yaml_indent(source, span.start) >= depth)
        span.start = source_line_start(source, span.start - 1);
    return span;
}

/* The `env` of the step, the job or the workflow. */
static const char *setting_in_yaml(const Source *source, guint offset)
{
    const Pattern *block = PATTERN("(?m)^(?<indent>[ -]*)(?:env|environment|variables):");
    const Pattern *key = PATTERN("(?<![^\\s{,])(?<name>[A-Z_][A-Z0-9_]*)[:=]");
    Match match;

    for (guint at = 0; pattern_find(block, source->text, source->length, at, &match); at = match_next(&match)) {
        const guint start = match.groups[0].start;
        const guint depth = match_span(&match, "indent").end - match_span(&match, "indent").start;
        const char *name = find_name(source, yaml_below(source, start, depth + 1), key);
        const Span owner = yaml_mapping(source, start, depth);

        if (name && owner.start <= offset && offset < owner.end)
            return name;
    }
    return NULL;
}

const char *script_own_setting(const Source *source, guint offset)
{
    const Pattern *exported = PATTERN(
        "(?im)(?:(?<![^\\s;])(?:export|declare -x|setenv)[ \\t]+|^[ \\t]*set[ \\t]+\"?(?=\\w+=)|\\$env:(?=\\w+ *=)|"
        "echo [\"']?(?=\\w+=.*GITHUB_ENV)|^[ \\t]*(?=ulimit\\b|umask\\b|source\\b|\\. ))(?<name>[\\w.]+)");
    const guint start = script_command_start(source, offset);
    guint filter = offset;

    while (filter > start && !g_ascii_isspace(source->text[filter - 1]))
        filter--;

    const gboolean is_yaml = g_str_has_suffix(source->path, ".yml") || g_str_has_suffix(source->path, ".yaml");
    const gboolean is_flag = memmem(source->text + filter, offset - filter, "--", 2) != NULL;
    const char *setting = setting_on_line(source, (Span){start, is_flag ? filter : source_line_end(source, offset)});
    if (!setting)
        setting = find_name(source, (Span){0, is_flag ? start : source->length}, exported);
    return setting || !is_yaml ? setting : setting_in_yaml(source, offset);
}
