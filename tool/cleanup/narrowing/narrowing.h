/* NarrowingOptions a workaround of any kind to the targets that need it. A shape that form.c does not list is not
 * narrowed. */
#pragma once
#include "tool/model/config.h"
#include "tool/probes/change_builder.h"

/* Fills in the limits of the builder's change, and adds the probes that evaluate its conditions. */
void narrowing_find_options(const ChangeBuilder *builder, const Config *config);

/* Makes one change of ACTION_NARROW. It has to be the only change of the rewrite. */
gboolean narrowing_rewrite(Rewrite *rewrite, SiteEdit *edit);

/* Whether a sentence of the change's comments stops being true by it. */
gboolean narrowing_refutes(const Rules *rules, const SiteEdit *edit, const char *sentence);

/* Whether the comment right above an offset says that what stands there has been narrowed. */
gboolean narrowing_is_noted_above(const Source *source, guint offset);
