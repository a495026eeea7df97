#include "tool/kinds/kind.h"

static const KindModule *const kinds[KIND_COUNT] = {
    [KIND_DISABLED_TEST] = &kind_disabled,
    [KIND_TOLERANCE] = &kind_tolerance,
    [KIND_BROKEN_TEST] = &kind_entry,
    [KIND_SKIP] = &kind_skip,
};

const KindModule *kind_of_rule(const Rule *rule)
{
    return kinds[rule->kind];
}

const KindModule *kind_of(const Finding *finding)
{
    return kinds[finding->kind];
}

char *kind_enabled_name(const Finding *finding)
{
    GString *name = g_string_new(finding->name);

    if (kind_of(finding)->is_test)
        g_string_replace(name, finding->rule->prefix, "", 0);
    return g_string_free(name, FALSE);
}
