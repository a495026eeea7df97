/* Tolerances: a number given to a named type, at a helper's argument position, or under a label. */
#pragma once
#include "tool/kinds/kind.h"

gboolean tolerance_may_match(const Rules *rules, const Rule *rule, const char *text, gsize length, guint offset);
void tolerance_match(Matching *matching, const Rule *rule, guint offset);
gboolean tolerance_learn(LearnedRules *learned, const Rules *rules, const Rule *rule, const Source *source);
void tolerance_places(const ChangeBuilder *builder);
void tolerance_probe(const ChangeBuilder *builder);
gboolean tolerance_rewrite(Rewrite *rewrite, SiteEdit *edit);

/* The name of the function whose last argument the range is, if the argument can be cut out of the call; else NONE. */
int tolerance_last_argument_of(const Source *source, Range argument);

/* The type of a tolerance's constructor as it is written, such as test::Tolerance<float>. */
char *tolerance_constructor(const Site *site);

/* The expression that spells the default: the empty constructor, or the rule's number. */
char *tolerance_default_text(const Finding *finding);

/* The arithmetic type that its number is given as. */
const char *tolerance_number_type(const Finding *finding);

/* Fills in what a removal would fall back to. `reads` are the Occurrences that read its variable. */
void tolerance_find_defaults(const ChangeBuilder *builder, const GArray *reads);

/* A parameter's type and default as they are written, interned. Both are NULL unless the call can mean one function
 * only, and that has a default at this position, from 0. */
typedef struct {
    const char *type, *value;
} DefaultArgument;

DefaultArgument tolerance_default_argument(Corpus *corpus, Source *source, int callee, guint position);

/* add.c. What a tolerance under a note goes back to, in place of tolerance_find_defaults. */
void tolerance_find_return(const ChangeBuilder *builder);
/* The arguments that were written out to reach it, with the comma before them; `first` is NONE if they are gone. */
Range tolerance_written_out(const Finding *finding);
