/* What a filter or property leaves out can be run as it is. A source is put back for the probe build, and then tells
 * whether the command that removes it was reached. */
#include "tool/kinds/exclusion/exclusion.h"
#include "tool/kinds/exclusion/meson.h"

#include <string.h>

static Range context(G_GNUC_UNUSED const Site *site)
{
    return (Range){NONE, NONE};
}

static const char *pattern_of(const char *glob)
{
    g_autofree char *escaped = pattern_escape(glob);
    g_autoptr(GString) pattern = g_string_new(escaped);

    g_string_replace(pattern, "\\*", ".*", 0);
    g_string_replace(pattern, "\\?", ".", 0);
    return interned("\\A%s\\z", pattern->str);
}

static void filter_places(const ChangeBuilder *builder)
{
    Change *change = builder->change;
    g_autofree char *body = span_text(builder->site->source, builder->site->list);
    g_auto(GStrv) patterns = g_strsplit_set(body, ": \t\r\n\\", -1);

    change->tests.spread = TRUE;
    change->tests.pattern = pattern_of(builder->finding->filter);
    for (char **other = patterns; *other; other++)
        if (**other && !g_str_equal(*other, builder->finding->filter))
            interned_append(change->tests.masks, pattern_of(*other));
    change->tests.in_filter = builder->finding->guards->len ? intern(builder->finding->filter) : NULL;
}

/* The one file whose path ends as the item does, or else the one of those under the CMake file's directory. */
static CorpusFile *removed_file(const ChangeBuilder *builder)
{
    const char *ending = interned("/%s", builder->finding->source_file);
    const char *slash = strrchr(builder->finding->file, '/');
    const gsize directory = slash ? (gsize)(slash - builder->finding->file) + 1 : 0;
    CorpusFile *found[2] = {NULL, NULL};
    guint counts[2] = {0, 0};

    EACH (CorpusFile, file, corpus_test_code(builder->corpus)) {
        const gboolean is_near = strncmp(file->path, builder->finding->file, directory) == 0;

        if (g_str_has_suffix(file->path, ending) || g_str_equal(file->path, ending + 1)) {
            found[is_near] = file;
            counts[is_near]++;
        }
    }
    return counts[counts[TRUE] > 0] == 1 ? found[counts[TRUE] > 0] : NULL;
}

static const char *mark_of(const ChangeBuilder *builder)
{
    return interned("UNSKIP_REMOVED_%s", builder->finding->id);
}

static void source_places(const ChangeBuilder *builder)
{
    Change *change = builder->change;
    CorpusFile *file = removed_file(builder);
    Source *source = file ? corpus_source(builder->corpus, file) : NULL;

    if (!source) {
        change_obstruct(change, OBLIGATION_COVERED, "it does not name exactly one test source of the repository",
                        "if its file is gone for good, `unskip edit` removes it");
        return;
    }

    const Lines all = {file->path, 1, source->lines->len};
    change->method.brought_in = TRUE;
    change->scope.compiled =
        probes_compiled(builder->probes, change, source, NONE, interned("defined(%s)", mark_of(builder)));
    g_array_append_val(change->tests.declared, all);
    g_array_append_val(change->lines, all);
}

static gboolean shares_a_test(const Change *change, const Finding *other)
{
    EACH (const Cell, cell, change->cells)
        if (finding_names_launch(other, cell->suite->launch))
            return TRUE;
    return FALSE;
}

static void launch_places(const ChangeBuilder *builder)
{
    Change *change = builder->change;

    change->method.trusts_runner =
        change->cells->len && !hw_suite_lists(((const Cell *)change->cells->pdata[0])->suite);
    EACH (const Cell, cell, change->cells)
        interned_add(change->tests.names, intern(cell->suite->launch));
    EACH (const Finding, other, builder->findings)
        if (other != builder->finding && other->launch && !other->obstacle && shares_a_test(change, other))
            change_obstruct(
                change, OBLIGATION_COVERED,
                interned("%s:%u excludes the same test, and CMake does not tell which of the two is in force",
                         other->file, other->line),
                "make them one command");
}

static void places(const ChangeBuilder *builder)
{
    const Finding *finding = builder->finding;

    if (builder->site->either_or)
        change_obstruct(builder->change, OBLIGATION_COVERED,
                        "the `if` around it has alternatives, and CMake does not tell which of them held",
                        "give each alternative an `if` of its own");
    if (finding->runs_with)
        change_obstruct(builder->change, OBLIGATION_COVERED,
                        interned("its script runs the tests with `%s`, which a sweep does not", finding->runs_with),
                        "run that line without the exclusion; if it passes, `unskip edit` removes it");
    if (finding->filter) {
        filter_places(builder);
    } else if (finding->source_file) {
        source_places(builder);
    } else {
        launch_places(builder);
    }
}

static void probe(const ChangeBuilder *builder)
{
    const Site *site = builder->site;
    CorpusFile *file = builder->finding->source_file ? removed_file(builder) : NULL;

    if (builder->finding->launch && meson_is_named(site->source->path))
        probe_replace(builder_probe(builder, builder->finding->id),
                      (Span){site->span.end - (guint)strlen("true"), site->span.end}, "false");
    if (!file)
        return;

    Source *source = corpus_source(builder->corpus, file);
    Probe *own = builder_probe(builder, builder->finding->id);
    probe_insert(own, LAYER_STATEMENT, site->list.start,
                 "set_property(SOURCE \"$ENV{UNSKIP_SOURCE_DIR}/%s\" APPEND PROPERTY COMPILE_DEFINITIONS %s)\n",
                 file->path, mark_of(builder));
    probe_replace(own, site->span, mark_of(builder));
    EACH_IN (const Test, test, source->tests)
        assertion_probes_watch_test(builder, source, test);
}

/* In a script, a comment could end a command that goes on over several lines, so none is written there. */
static guint annotated_at(const Site *site)
{
    g_autoptr(GArray) commands = cmake_is_named(site->source->path) ? cmake_commands(site->source) : NULL;
    const int index = commands ? cmake_command_at(commands, site->span.start) : NONE;

    if (index == NONE)
        return site->span.end;

    const Span command = g_array_index(commands, CmakeCommand, index).span;
    return command.start == site->list.start && source_starts_line(site->source, site->span.start) ? site->span.start
                                                                                                   : command.start;
}

const KindModule kind_exclusion = {
    .removal = "Stop excluding",
    .reads_whole_source = TRUE,
    .match = exclusion_match,
    .context = context,
    .places = places,
    .probe = probe,
    .rewrite = exclusion_rewrite,
    .annotated_at = annotated_at,
};
