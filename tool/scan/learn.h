/* Learns a project's own ways to declare a test, to disable or skip one, and to hand a tolerance on, from its #defines
 * and its helpers. */
#pragma once
#include "tool/model/learned_rules.h"
#include "tool/syntax/source.h"

/* Whether the bytes of a header show that it may teach something, given what it has been taught itself. */
gboolean learn_may_teach(const Rules *rules, const LearnedRules *taught, const char *text, gsize length);

/* Adds what a lexed source teaches. */
void learn_from_source(LearnedRules *learned, const Rules *rules, const Source *source);
