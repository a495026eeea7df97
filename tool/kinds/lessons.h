/* Learns a project's own ways to declare a test, to disable or skip one, and to hand a tolerance on, from its #defines
 * and its helpers. */
#pragma once
#include "tool/model/learned.h"
#include "tool/syntax/source.h"

/* Whether the bytes of a header show that it may teach something, given what it has been taught itself. */
gboolean lessons_may_teach(const Rules *rules, const Lessons *taught, const char *text, gsize length);

/* Adds what a lexed source teaches. */
void lessons_learn(Lessons *lessons, const Rules *rules, const Source *source);

/* tolerance/helpers.c. Tells whether anything was new. */
gboolean lessons_learn_helpers(Lessons *lessons, const Rules *rules, const Source *source);
