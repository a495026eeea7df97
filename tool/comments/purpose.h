/* Holds what was never a workaround: its comment, name, tags or file give a reason other than a fault. */
#pragma once
#include "tool/comments/sentences.h"

/* The words of a list that the text has, interned, or NULL. */
const char *purpose_words(const Rules *rules, WordList list, const char *text);

/* Whether a text tells of a fault, or of something that is waited for. */
gboolean purpose_is_fault(const Rules *rules, const char *text);

/* Holds a finding for words that stand somewhere, as in "its comment". It does nothing if `words` is NULL. */
void purpose_hold(Finding *finding, const char *where, const char *words);

/* Reads a finding's own comments and its reason string. */
void purpose_read(Finding *finding, const Rules *rules);
