/* Comments that speak for a stretch of a source: "The tests below fail on X", or a banner such as "--- Broken ---". */
#pragma once
#include "tool/comments/failure_hints.h"

typedef struct Headings Headings;

/* The source and the rules have to outlive it. */
Headings *headings_new(const Source *source, const Rules *rules);
void headings_free(Headings *headings);

/* Adds what the headings in force at `offset` say. Offsets have to come in ascending order. */
void headings_read(Headings *headings, guint offset, FailureHints *hints);
