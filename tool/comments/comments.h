/* All reading of prose: comments, reason strings, tags and names. Other folders include this header alone, and match no
 * words themselves. Most of the words are in rules/comments.yaml. */
#pragma once
#include "tool/model/note.h"
#include "tool/sites/rewrite.h"

/* What a text says. */

/* The SDK version with which the failure began, or NULL. */
char *wording_version(const Rules *rules, const char *text);

/* Whether it says that the code under test is at fault, and not only that something which the test needs is missing. */
gboolean wording_states_fault(const Rules *rules, const char *text);
/* Whether a word for a fault stands among some bytes, whatever they mean by it. */
gboolean wording_has_fault_word(const Rules *rules, const char *bytes, Span within);

/* These two take NULL for no text. */
gboolean wording_tells_of_crash_or_hang(const char *text);
gboolean wording_links_issue(const char *text);

/* Adds the tickets that a text names, such as `#12`, `AISW-345` or an issue's address, each once. It may be NULL. */
void tickets_add(const char *text, GPtrArray *tickets);

/* Adds the platforms that a name stands for, such as a target's tag or part of a macro. Only those that a pack knows
 * count. Neighbouring tags such as "Windows x64" make one. */
void wording_add_platforms(const Rules *rules, const char *name, GPtrArray *platforms);

/* How many findings it says it covers ("These next 3"): G_MAXUINT for "the following tests", else 0. */
guint wording_group_size(const char *text);

/* unskip's own marks, and those of other tools. */

#define ANNOTATION_OPENING "Still fails on "
#define ANNOTATION_TARGET "the target " /* follows the opening where there is no SDK to name */

/* Whether every line is about one finding alone: one of the `unskip:` marks, or an annotation. */
gboolean marks_fill_text(const char *text);
/* From `unskip: retry` to the end of its line, or NULL. `text` may be NULL. */
char *marks_retry_line(const char *text);
/* Whether a text, or the comment right above an offset, has the note that a narrowing leaves. */
gboolean marks_note_narrowing(const char *text);
gboolean marks_note_narrowing_above(const Source *source, guint offset);
/* The lines of a note, for a place in this source. Each begins with `indent` and ends with "\n". Interned. */
const char *note_lines(const Source *source, const Note *note, const char *indent);
/* Which occurrence of `value` in its statement one at `token` is, from 1. A note tells equal tolerances apart by it. */
guint note_occurrence(const Source *source, int token, double value);
/* The statement that the note at `offset` announces as a skip; `first` is NONE if there is none. */
Range note_skip_at(const Source *source, guint offset);
/* Where a line can be put above `offset`: nothing may come between a directive for the next line and that line. */
guint marks_above_directives(const Source *source, guint offset);

/* While a kind matches: which comments are a finding's own, and whether they make it a workaround. */

gboolean comment_has_excuse(const Source *source, const Rules *rules, Comment comment);
/* The comment above code that is there for a workaround alone. If it names a fault, it speaks of nothing else. */
Comment own_comment_over(const Matching *matching, guint offset, Bond otherwise);
/* Ties the comments above and after a test's header, and one that opens its body with an excuse. */
void own_comments_add_header(const Matching *matching, Site *site, const Test *test);
/* Ties the comment above the site's test if it speaks of a tolerance, or holds a mark. */
void own_comments_add_on_tolerance(Site *site);
/* Whether they say that a bound was loosened, or is there for a fault. A story of an old bug is no such excuse. */
gboolean own_comments_excuse_bound(const Rules *rules, const Finding *finding);
/* Whether they or the reason string say that something is at fault. */
gboolean own_comments_state_fault(const Rules *rules, const Finding *finding);
/* Whether the reason string names what the test needs, and no comment asks for that to be mended. */
gboolean own_comments_state_need(const Rules *rules, const Finding *finding);

/* Once a source is matched. */

/* Gives each note to the finding below it, and takes it out of all findings' comments. */
void notes_attach(const Source *source, const GPtrArray *findings);
/* Fills in the comment, SDK version, platforms, flakiness and hold of a source's sorted findings. An `unskip: keep`
 * that covers none of them adds a warning to `warnings`. */
void reading_apply(Source *source, const Rules *rules, const GPtrArray *findings, GPtrArray *warnings);
/* Holds a whole test that its name, labels or path, or the token with its tags, show to be off on purpose. */
void reading_apply_name(Finding *finding, const Rules *rules);
void reading_apply_tags(Finding *finding, const Rules *rules, int tags);

/* For the hook: a new or loosened workaround, and what stood before the commit. */

typedef struct {
    const Rules *rules;
    const GPtrArray *findings; /* sorted */
    guint index;
    const char *old_text;        /* words that stood there already are no new reason; may be NULL */
    const char *old_comment;     /* the finding's own, if it was there and had one */
    gboolean loosened;           /* only a new reason will do */
    gboolean is_all_that_is_new; /* it is an entry, or its test was there, so new words describe nothing else */
} NewFinding;

/* The text that gives the reason: the finding's own comment and reason string, or a comment that speaks for it from
 * further away. NULL if there is none. */
char *reason_find(const NewFinding *added);

/* During a cleanup, before any code is edited. */

/* Takes out the excuses of what goes. */
void excuses_rewrite(Rewrite *rewrite);
/* Whether a sentence of the finding's comments stops being true by an edit that narrows it. */
gboolean excuses_refuted(const Rules *rules, const SiteEdit *edit, const char *sentence);
/* Puts the edit's annotation above an offset, or brings the finding's up to date. */
void annotation_write(Rewrite *rewrite, const SiteEdit *edit, guint above);
