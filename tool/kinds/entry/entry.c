/* An entry is tried by giving it, at run time, a name that no test has. */
#include "tool/kinds/entry/entry.h"

#include "tool/base/embedded.h"
#include "tool/kinds/study.h"
#include <string.h>

static Range context(G_GNUC_UNUSED const Site *site)
{
    return (Range){NONE, NONE};
}

/* Whether the entry has a set of versions, as in {"name", "reason", {"opset9"}}. */
static gboolean has_versions(const Site *site)
{
    for (int i = site->anchor; i < site->range.last; i++)
        if (token_is(site->source, i, "{") && !token_is(site->source, i + 1, "}"))
            return TRUE;
    return FALSE;
}

/* An entry of a text list is a pattern, and the others of its list go on excluding what they match. */
static void text_places(const Study *study)
{
    study->candidate->pattern = intern(study->finding->name);
    EACH (const Finding, other, study->findings)
        if (other != study->finding && other->site->source == study->site->source &&
            other->site->list.start == study->site->list.start)
            interned_append(study->candidate->masks, intern(other->name));
}

static void places(const Study *study)
{
    Candidate *candidate = study->candidate;

    candidate->trusts_runner = TRUE;
    interned_append(candidate->names, intern(study->finding->name));
    if (study->site->shape == SHAPE_TEXT_ENTRY) {
        text_places(study);
        return;
    }
    candidate->case_name = candidate->names->pdata[0];
    candidate->reached = study->finding->id;
    candidate->setting = "off";
    candidate->has_versions = has_versions(study->site);
    guards_add_statements(study);
    EACH (const char, guard, study->finding->guards)
        if (study->site->source->view && strstr(guard, "||"))
            candidate_obstruct(candidate, OBLIGATION_COVERED,
                               "its guard has alternatives, which a patch cannot tell apart",
                               "try it by hand, and then `unskip edit` it");
}

static void define_for_patch(const Study *study, Probe *probe)
{
    const Source *source = study->site->source;
    g_autoptr(GString) lines = g_string_new(embedded_text("tool/kinds/entry/patched.inc"));

    g_string_replace(lines, "\n", source_newline(source, study->site->extent.start), 0);
    probe_insert(probe, LAYER_DIRECTIVE, source_line_start(source, study->site->extent.start), "%s", lines->str);
}

static void probe(const Study *study)
{
    const Site *site = study->site;
    const Source *source = site->source;
    Probe *own = study_probe(study, study->finding->id);

    /* A list outside C++ cannot be switched at run time, so the probe build simply goes without its entries. */
    if (site->shape == SHAPE_TEXT_ENTRY) {
        probe_delete(own, entry_text_span(site));
        return;
    }

    const gboolean wrapped = token_is(source, site->anchor + 1, ")") && site->anchor - 2 > site->variable + 2 &&
                             token_at(source, site->anchor - 2)->kind == TOKEN_NAME;
    const Range name = {site->anchor - (wrapped ? 2 : 0), site->anchor + wrapped};
    g_autofree char *written = tokens_text(source, name.first, name.last);
    g_autoptr(GString) other = g_string_new(written);
    const char *quote = strrchr(other->str, '"');

    g_string_insert(other, quote ? quote - other->str : 0, "-unskipped");
    if (source->view)
        define_for_patch(study, own);
    probe_insert(own, LAYER_USE, token_at(source, name.first)->span.start,
                 "(%s(\"%s\") ? %s : ", source->view ? "UNSKIP_UNLISTED" : PROBE "unlisted", study->finding->id,
                 other->str);
    probe_insert(own, LAYER_END_OF_USE, token_at(source, name.last)->span.end, ")");
    if (site->shape == SHAPE_ELEMENT && !source->view)
        study_drop_constexpr(study, site->variable);
}

const KindModule kind_entry = {
    .removal = "Unlist",
    .listed = TRUE,
    .match = entry_match,
    .context = context,
    .places = places,
    .probe = probe,
    .rewrite = entry_rewrite,
};
