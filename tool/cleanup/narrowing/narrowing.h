/* Narrows a workaround of any kind to the targets that need it. A shape that form.c does not list is not narrowed. */
#pragma once
#include "tool/kinds/kind.h"
#include "tool/model/config.h"

/* Fills in the NarrowingOptions of the builder's change, and adds the probes that evaluate their conditions. */
void narrowing_find_options(const ChangeBuilder *builder, const Config *config);

/* Makes one edit of ACTION_NARROW. It has to be the only edit of the rewrite. */
gboolean narrowing_rewrite(Rewrite *rewrite, SiteEdit *edit);

/* A condition of the compiler's own that holds on a target with `tags`, and on none that has only `other_tags`; or
 * NULL. It goes by the tags alone. */
const char *narrowing_condition_for(const GPtrArray *tags, const GPtrArray *other_tags);
