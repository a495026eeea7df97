/* Tests that are switched off, or forgiven, by a marker in their header: a tag such as [.], a decorator such as
 * doctest::skip(), or an argument such as DatasetMode::DISABLED. All markers of one header are one finding. */
#pragma once
#include "tool/kinds/kind.h"

/* The markers (Range) that the rule finds in a header. One that is a macro's call stands before the header. */
GArray *marker_find(const Source *source, const Rule *rule, const Test *header);

/* The test or suite whose header holds the finding. */
const Test *marker_header(const Site *site);

/* A string of tags without those that the rule matches. */
char *marker_plain_tags(const Source *source, const Rule *rule, int tags);

/* The argument of a decorator, if it is a condition rather than a constant; `first` is NONE otherwise. */
Range marker_condition(const Source *source, Range marker);

gboolean marker_may_match(const Rules *rules, const Rule *rule, const char *text, gsize length, guint offset);
void marker_match(Matching *matching, const Rule *rule, guint offset);
