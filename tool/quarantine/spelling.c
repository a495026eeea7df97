/* Reads from a project's own workarounds how it writes them. */
#include "tool/kinds/kind.h"
#include "tool/quarantine/triage.h"

/* The statement of a skip that ends a whole test, with {reason} for its text; NULL for any other finding. */
static const char *plain_skip_of(const Finding *finding)
{
    const Site *site = finding->site;

    if (kind_of(finding) != &kind_skip || finding->noted || !site->test || site->names_platform ||
        site->range.first == NONE || token_at(site->source, site->range.first)->parent != site->test->body ||
        finding->rule->conditional || finding->rule->learned)
        return NULL;

    g_autofree char *macro = token_text(site->source, site->anchor);
    return token_is(site->source, site->anchor + 2, ")") ? interned("%s() << \"{reason}\";", macro)
                                                         : interned("%s(\"{reason}\");", macro);
}

/* Sets `any` if they switch a test off in either way. */
static const char *preferred_among(const GPtrArray *findings, gboolean *any)
{
    const char *statement = NULL;
    guint skips = 0;
    guint headers = 0;

    EACH (const Finding, finding, findings) {
        statement = statement ? statement : plain_skip_of(finding);
        skips += plain_skip_of(finding) != NULL;
        headers += kind_of(finding)->is_test;
    }
    *any = skips + headers > 0;
    return skips > headers ? statement : NULL;
}

static const Framework *framework_in(const Triage *triage, const char *path)
{
    const CorpusFile *file = corpus_file(triage->files->corpus, path);

    return file ? file->framework : NULL;
}

const char *spelling_of_skip(const Triage *triage, const TestFile *file)
{
    g_autoptr(GPtrArray) alike = g_ptr_array_new();
    gboolean any = FALSE;
    const char *own = preferred_among(file->scan->findings, &any);

    EACH (Finding, finding, triage->files->scan->findings)
        if (!any && framework_in(triage, finding->file) == framework_in(triage, file->source->path))
            g_ptr_array_add(alike, finding);
    return any ? own : preferred_among(alike, &any);
}

static gboolean can_see(const Triage *triage, const TestFile *file, const char *macro)
{
    Corpus *corpus = triage->files->corpus;
    g_autoptr(GPtrArray) included = corpus_included(corpus_file(corpus, file->source->path));
    g_autoptr(GArray) mentions = corpus_occurrences(corpus, included, macro);

    return mentions->len > 0;
}

GArray *spelling_of_platform_skips(const Triage *triage, const TestFile *file)
{
    g_autoptr(GHashTable) asked = g_hash_table_new(NULL, NULL);
    GArray *macros = g_array_new(FALSE, FALSE, sizeof(SkipMacro));

    EACH (const Finding, finding, triage->files->scan->findings) {
        const Site *site = finding->site;
        g_autofree char *name = site->names_platform ? token_text(site->source, site->anchor) : NULL;

        if (name && token_at(site->source, site->anchor + 2)->kind == TOKEN_STRING &&
            g_hash_table_add(asked, (gpointer)intern(name)) && can_see(triage, file, name))
            g_array_append_vals(macros, &(SkipMacro){intern(name), intern(finding->platforms->pdata[0])}, 1);
    }
    return macros;
}

/* A project that patches a list keeps its own entries there. An entry is best where the fewest conditions bear on it.
 */
static int rank_of(const Finding *finding)
{
    enum { IN_PATCH = 100, WITH_REASON = 1, EACH_GUARD = 2 };

    return (finding->site->source->view ? IN_PATCH : 0) + (finding->stated_reason ? WITH_REASON : 0) -
           EACH_GUARD * (int)finding->guards->len;
}

const Finding *spelling_of_entry(Triage *triage, const HwSuite *suite)
{
    const Finding *best = NULL;
    Addition unused;

    EACH (const Finding, finding, triage->files->scan->findings)
        if (kind_of(finding)->listed && !finding->rule->hold && kind_is_answered_by(finding, suite) &&
            entry_add(finding, "", "", &(Note){.failure = ""}, &unused) && (!best || rank_of(finding) >= rank_of(best)))
            best = finding;

    const TestFile *file = best ? test_files_get(triage->files, best->file) : NULL;
    for (guint i = 0; file && i < file->scan->findings->len; i++)
        if (((const Finding *)file->scan->findings->pdata[i])->id == best->id)
            return file->scan->findings->pdata[i];
    return NULL;
}
