/* PCRE2 patterns over bytes. They are JIT-compiled on first use and may be shared between threads. */
#pragma once
#include <glib.h>

typedef struct Pattern Pattern;

/* A half-open range of byte offsets. */
typedef struct {
    guint start, end;
} Span;

enum { MATCH_GROUPS = 16 };

typedef struct {
    const Pattern *pattern;
    const char *subject;
    Span groups[MATCH_GROUPS]; /* groups[0] is the whole match; a group that took no part is empty */
} Match;

Pattern *pattern_new(const char *expression, GError **error);
/* An anchored pattern matches only where its search starts. */
Pattern *pattern_new_anchored(const char *expression, GError **error);
/* `^` and `$` match at each line, whether it ends with LF, CR or both. */
Pattern *pattern_new_multiline(const char *expression, GError **error);
/* Makes `*pattern`, which starts as NULL, also match what `alternative` does, if that is not NULL. The earliest match
 * wins. Alternatives are compiled apart: in one expression they would share group numbers, verbs and quoting. */
void pattern_add_alternative(Pattern **pattern, const Pattern *alternative);
/* The same for a literal text. PCRE2 finds one many times faster than memmem does, or than among alternatives. */
void pattern_add_word(Pattern **pattern, const char *word);
void pattern_free(Pattern *pattern);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pattern, pattern_free)

/* Compiles a constant of the program once, into `*slot`. */
const Pattern *pattern_constant(Pattern **slot, const char *expression);
/* The same, with a slot of its own. */
#define PATTERN(expression)                                                                                            \
    ({                                                                                                                 \
        static Pattern *own_slot;                                                                                      \
        pattern_constant(&own_slot, expression);                                                                       \
    })

const char *pattern_text(const Pattern *pattern);

/* An expression that matches this text. */
char *pattern_escape(const char *text);

/* What the first group of the first match holds, as text or as a number. NULL or 0 without a match, or a text. */
char *pattern_capture(const Pattern *pattern, const char *text);
guint pattern_number(const Pattern *pattern, const char *text);

/* Replaces each match of the first alternative. In `replacement`, ${1} is the first group. NULL past the work limit. */
char *pattern_replace(const Pattern *pattern, const char *text, const char *replacement);

/* Finds the first match at or after `from`. A NULL pattern matches nothing; `match` may be NULL. */
gboolean pattern_find(const Pattern *pattern, const char *subject, gsize length, gsize from, Match *match);
gboolean pattern_in(const Pattern *pattern, const char *text);
/* Whether a text that begins with these bytes may have a match at its start. */
gboolean pattern_may_begin(const Pattern *pattern, const char *bytes, gsize length);

typedef enum { SEARCH_NOT_FOUND, SEARCH_FOUND, SEARCH_OVERRUN } Search;

/* Like pattern_find, for a caller that stops once the pattern has run past its work limit. */
Search pattern_search(const Pattern *pattern, const char *subject, gsize length, gsize from);

/* Where to go on searching after `match`; always past its start. */
guint match_next(const Match *match);

/* A named group's span (empty if absent), and its text (NULL if absent). */
Span match_span(const Match *match, const char *group);
char *match_text(const Match *match, const char *group);

/* The pattern that ran past its work limit on this thread since the last call, or NULL. */
const Pattern *pattern_take_overrun(void);
