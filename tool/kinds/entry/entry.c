/* An entry is tried by giving it, at run time, a name that no test has. */
#include "tool/kinds/entry/entry.h"

#include "tool/base/embedded.h"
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
static void text_places(const ChangeBuilder *builder)
{
    builder->change->tests.pattern = intern(builder->finding->name);
    EACH (const Finding, other, builder->findings)
        if (other != builder->finding && other->site->source == builder->site->source &&
            other->site->list.start == builder->site->list.start)
            interned_append(builder->change->tests.masks, intern(other->name));
}

static void places(const ChangeBuilder *builder)
{
    Change *change = builder->change;

    change->method.trusts_runner = TRUE;
    interned_append(change->tests.names, intern(builder->finding->name));
    if (builder->site->shape == SHAPE_TEXT_ENTRY) {
        text_places(builder);
        return;
    }
    change->tests.case_name = change->tests.names->pdata[0];
    change->scope.reached = builder->finding->id;
    change->method.setting = "off";
    change->method.has_versions = has_versions(builder->site);
    condition_probes_add_statements(builder);
    EACH (const char, guard, builder->finding->guards)
        if (builder->site->source->view && strstr(guard, "||"))
            change_obstruct(change, OBLIGATION_COVERED, "its guard has alternatives, which a patch cannot tell apart",
                            "try it by hand, and then `unskip edit` it");
}

static void define_for_patch(const ChangeBuilder *builder, Probe *probe)
{
    const Source *source = builder->site->source;
    g_autoptr(GString) lines = g_string_new(embedded_text("tool/kinds/entry/patched.inc"));

    g_string_replace(lines, "\n", source_newline(source, builder->site->extent.start), 0);
    probe_insert(probe, LAYER_DIRECTIVE, source_line_start(source, builder->site->extent.start), "%s", lines->str);
}

static void probe(const ChangeBuilder *builder)
{
    const Site *site = builder->site;
    const Source *source = site->source;
    Probe *own = builder_probe(builder, builder->finding->id);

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
        define_for_patch(builder, own);
    probe_insert(own, LAYER_USE, token_at(source, name.first)->span.start,
                 "(%s(\"%s\") ? %s : ", source->view ? "UNSKIP_UNLISTED" : PROBE "unlisted", builder->finding->id,
                 other->str);
    probe_insert(own, LAYER_END_OF_USE, token_at(source, name.last)->span.end, ")");
    if (site->shape == SHAPE_ELEMENT && !source->view)
        builder_drop_constexpr(builder, site->variable);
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
