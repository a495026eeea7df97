/* Tells apart what has one name in several namespaces or classes. It answers only where the source leaves no doubt. */
#pragma once
#include "tool/probes/corpus.h"

/* Whether the mention is the name of a declaration outside any function. */
gboolean scopes_declares(const Occurrence *mention);

/* Those of a name's Occurrences that declare it in a namespace or class. None if a `using` brings it into another. */
GArray *scopes_declarations(const GArray *mentions);

/* The namespaces and classes around a token, as "::outer::inner::", with those that qualify its declaration's name. */
const char *scopes_path(const Source *source, int token);

/* Whether a use of a name means one of its `declarations` that stands in another scope than the token's does. */
gboolean scopes_hide(const GArray *declarations, const Occurrence *use, const Source *source, int token);
