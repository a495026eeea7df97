#include "tool/kinds/exclusion/names.h"

#include "tool/base/pattern.h"

/* A name with nothing but variables could be any test's. */
void names_set_launch(Finding *finding)
{
    finding->launch = g_strdup(finding->name);
    if (pattern_in(PATTERN("\\A(?:\\$\\{[^}]*\\}|\\W|_)*\\z"), finding->name))
        finding->obstacle = g_strdup(NAME_IS_COMPUTED);
}
