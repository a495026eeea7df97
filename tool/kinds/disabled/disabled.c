#include "tool/kinds/disabled/disabled.h"

static gboolean may_match(const Rules *rules, G_GNUC_UNUSED const Rule *rule, const char *text, gsize length,
                          G_GNUC_UNUSED guint offset)
{
    return site_names_a_test_macro(rules, text, length) || gtest_is_named_in(text, length);
}

static Range context(const Site *site)
{
    return site->shape == SHAPE_INSTANTIATION ? (Range){NONE, NONE} : site_test_body(site);
}

const KindModule kind_disabled = {
    .removal = "Enable",
    .is_test = TRUE,
    .may_match = may_match,
    .match = disabled_match,
    .hint = disabled_hint,
    .context = context,
    .places = disabled_places,
    .probe = disabled_probe,
    .rewrite = disabled_rewrite,
    .add_renames = disabled_add_renames,
};
