/* Entries of lists of broken tests: in C++ as inserts, initializer lists and arrays, and elsewhere by a rule's
 * patterns. */
#pragma once
#include "tool/kinds/kind.h"

void entry_match(Matching *matching, const Rule *rule, guint offset);
gboolean entry_rewrite(Rewrite *rewrite, SiteEdit *edit);

/* The bytes that go with an entry outside C++: itself and a comma. */
Span entry_text_span(const Site *site);
