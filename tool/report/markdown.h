/* The parts that the Markdown report and the pull request's body share. All text from sources, logs and people stands
 * in code spans, in which a forge sees no mention and no reference to an issue. */
#pragma once
#include "tool/report/report.h"

/* What has to be left of a `limit` for the headings and lines after a table. */
enum { MARKDOWN_ROOM_FOR_THE_END = 1200 };

void markdown_code(GString *out, const char *text);
/* The finding's file and line, as a link if the forge is known. */
void markdown_place(GString *out, const Provenance *provenance, const Finding *finding);
/* What the cleanup does, and what one target showed. */
void markdown_change(GString *out, const Decision *decision);
void markdown_evidence(GString *out, const Decision *decision, const Evidence *evidence);

void markdown_heading(GString *out, const Report *report);
/* Empty if nothing is cleaned. */
GString *markdown_proof(const GPtrArray *decisions);
void markdown_what_stays(GString *out, const Report *report);
