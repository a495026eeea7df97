/* What a sentence says of a fault: with which SDK version it began, and in which places it shows. */
#pragma once
#include "tool/model/rules.h"

/* The SDK version with which the trouble began, or NULL. */
char *wording_version(const Rules *rules, const char *text);

/* Whether the text says that something goes wrong. */
gboolean wording_states_failure(const Rules *rules, const char *text);

/* Whether it says so of the code under test, and not only that something which the test needs is missing. */
gboolean wording_states_fault(const Rules *rules, const char *text);

/* Adds the platforms that a name stands for, such as a target's tag or part of a macro. Only those that a pack knows
 * count. Neighbouring tags such as "Windows x64" make one. */
void wording_add_platforms(const Rules *rules, const char *name, GPtrArray *platforms);

/* Adds the places in which a sentence reports trouble, known to a pack or not, and none where it works. `is_excuse`
 * says that the sentence is about a failure, whatever its words. */
void wording_add_places(const Rules *rules, const char *text, gboolean is_excuse, GPtrArray *places);

/* Adds a place unless it is there already. A very long list ends in `many-places`, which stands for the rest. */
void wording_add_place(GPtrArray *places, const char *place);
