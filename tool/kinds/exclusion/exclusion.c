/* What a filter or property leaves out can be run as it is. A source is put back for the probe build, and then tells
 * whether the command that removes it was reached. */
#include "tool/kinds/exclusion/exclusion.h"

#include "tool/kinds/study.h"
#include <string.h>

static Range context(G_GNUC_UNUSED const Site *site)
{
    return (Range){NONE, NONE};
}

static const char *pattern_of(const char *glob)
{
    g_autofree char *escaped = g_regex_escape_string(glob, -1);
    g_autoptr(GString) pattern = g_string_new(escaped);

    g_string_replace(pattern, "\\*", ".*", 0);
    g_string_replace(pattern, "\\?", ".", 0);
    return interned("\\A%s\\z", pattern->str);
}

static void filter_places(const Study *study)
{
    Candidate *candidate = study->candidate;
    g_autofree char *body = span_text(study->site->source, study->site->list);
    g_auto(GStrv) patterns = g_strsplit_set(body, ": \t\r\n\\", -1);

    candidate->spread = TRUE;
    candidate->pattern = pattern_of(study->finding->filter);
    for (char **other = patterns; *other; other++)
        if (**other && !g_str_equal(*other, study->finding->filter))
            interned_append(candidate->masks, pattern_of(*other));
    candidate->in_filter = study->finding->guards->len ? intern(study->finding->filter) : NULL;
}

/* The one file whose path ends as the item does, or else the one of those under the CMake file's directory. */
static CorpusFile *removed_file(const Study *study)
{
    const char *ending = interned("/%s", study->finding->source_file);
    const char *slash = strrchr(study->finding->file, '/');
    const gsize directory = slash ? (gsize)(slash - study->finding->file) + 1 : 0;
    CorpusFile *found[2] = {NULL, NULL};
    guint counts[2] = {0, 0};

    EACH (CorpusFile, file, corpus_test_code(study->corpus)) {
        const gboolean is_near = strncmp(file->path, study->finding->file, directory) == 0;

        if (g_str_has_suffix(file->path, ending) || g_str_equal(file->path, ending + 1)) {
            found[is_near] = file;
            counts[is_near]++;
        }
    }
    return counts[counts[TRUE] > 0] == 1 ? found[counts[TRUE] > 0] : NULL;
}

static const char *mark_of(const Study *study)
{
    return interned("UNSKIP_REMOVED_%s", study->finding->id);
}

static void source_places(const Study *study)
{
    Candidate *candidate = study->candidate;
    CorpusFile *file = removed_file(study);
    Source *source = file ? corpus_source(study->corpus, file) : NULL;

    if (!source) {
        candidate_obstruct(candidate, OBLIGATION_COVERED, "it does not name exactly one test source of the repository",
                           "if its file is gone for good, `unskip edit` removes it");
        return;
    }

    const Lines all = {file->path, 1, source->lines->len};
    candidate->brought_in = TRUE;
    candidate->compiled =
        probes_compiled(study->probes, candidate, source, NONE, interned("defined(%s)", mark_of(study)));
    g_array_append_val(candidate->declared, all);
    g_array_append_val(candidate->lines, all);
}

static void launch_places(const Study *study)
{
    Candidate *candidate = study->candidate;

    candidate->whole = TRUE;
    candidate->trusts_runner =
        candidate->cells->len && !hw_suite_lists(((const Cell *)candidate->cells->pdata[0])->suite);
    interned_append(candidate->names, intern(study->finding->name));
    EACH (const Finding, other, study->findings)
        if (other != study->finding && g_strcmp0(other->launch, study->finding->launch) == 0)
            candidate_obstruct(
                candidate, OBLIGATION_COVERED,
                interned("%s:%u excludes the same test, and CMake does not tell which of the two is in force",
                         other->file, other->line),
                "make them one command");
}

static void places(const Study *study)
{
    const Finding *finding = study->finding;

    EACH (const char, guard, finding->guards)
        if (strstr(guard, " OR ") ? !g_str_has_prefix(guard, "NOT (")
                                  : g_str_has_prefix(guard, "NOT (") && strstr(guard, " AND "))
            candidate_obstruct(study->candidate, OBLIGATION_COVERED,
                               "the `if` around it has alternatives, and CMake does not tell which of them held",
                               "give each alternative an `if` of its own");
    if (finding->filter) {
        filter_places(study);
    } else if (finding->source_file) {
        source_places(study);
    } else {
        launch_places(study);
    }
}

static void probe(const Study *study)
{
    const Site *site = study->site;
    CorpusFile *file = study->finding->source_file ? removed_file(study) : NULL;

    if (!file)
        return;

    Source *source = corpus_source(study->corpus, file);
    Probe *own = study_probe(study, study->finding->id);
    probe_insert(own, LAYER_STATEMENT, site->list.start,
                 "set_property(SOURCE \"$ENV{UNSKIP_SOURCE_DIR}/%s\" APPEND PROPERTY COMPILE_DEFINITIONS %s)\n",
                 file->path, mark_of(study));
    probe_replace(own, site->span, mark_of(study));
    EACH_IN (const Test, test, source->tests)
        witness_test(study, source, test);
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
