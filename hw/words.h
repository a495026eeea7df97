/* Builds the words of a command, and fills in their placeholders. */
#pragma once
#include "tool/base/text.h"

/* Replaces {build}, {source}, {tmp}, {device}, {name}, {env:NAME} and, by a brace, {{}, in one pass. `values` holds
 * key, value, ..., NULL. */
char *hw_expand(const char *text, const char *const *values);
/* Adds each of the templates, which may be NULL, expanded. */
void hw_add_expanded(GPtrArray *words, char *const *templates, const char *const *values);

/* While this is set on a thread, a {env:NAME} that is no path on this machine becomes NAME between these two marks, for
 * a script to fill in where it runs. */
void hw_leave_variables(gboolean leaves);
#define HW_VARIABLE_START "unskip0variable0"
#define HW_VARIABLE_END "0unskip0end"

/* Adds copies of the words up to a NULL. */
void hw_add_words(GPtrArray *words, ...) G_GNUC_NULL_TERMINATED;
void hw_add_all(GPtrArray *words, char *const *more); /* which may be NULL */
void hw_add_list(GPtrArray *words, const GPtrArray *more);
/* The words as a vector that ends with NULL; valid until the array changes. */
const char *const *hw_vector(GPtrArray *words);
