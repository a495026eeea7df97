/* Turns findings into changes, and collects their probes. A kind's `places` and `probe` work on the ChangeBuilder, with
 * the tools below. */
#pragma once
#include "tool/probes/checks.h"
#include "tool/probes/clocks.h"
#include "tool/probes/probes.h"
#include "tool/sites/site.h"

typedef struct {
    const Rules *rules;
    const GPtrArray *findings; /* all that the scan found */
    Corpus *corpus;
    Checks *checks;
    Clocks *clocks;
    Probes *probes;
    GHashTable *memo; /* interned key -> what a kind has looked up already; freed with g_free */

    /* The finding at hand. */
    Change *change;
    const Finding *finding;
    const Site *site;
} ChangeBuilder;

/* Also gives the tree the probes that count assertions. The corpus is linked, and outlives the builder. */
ChangeBuilder *builder_new(const Rules *rules, const GPtrArray *findings, Corpus *corpus, Probes *probes);
void builder_free(ChangeBuilder *builder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ChangeBuilder, builder_free)

/* The steps around a kind's own: start, its `places`, count_assertions, its `probe`, finish. */
void builder_start(ChangeBuilder *builder, Change *change);
void builder_count_assertions(const ChangeBuilder *builder);
void builder_finish(const ChangeBuilder *builder);

/* The change's probe in its own source, as probes_take gives it. */
static inline Probe *builder_probe(const ChangeBuilder *builder, const char *key)
{
    return probes_take(builder->probes, builder->change, builder->site->source, key);
}

/* Makes the `constexpr` of the declaration around a token `const`: a setting is no constant expression. */
void builder_drop_constexpr(const ChangeBuilder *builder, int token);

/* Makes a test one of the change's: by its name, and by its lines if a macro has a say in that. */
void builder_add_test(const ChangeBuilder *builder, const Source *source, const Test *test);

/* condition_probes.c */

/* Adds the finding's own #if branch, and each way in which its conditions can hold, as places. */
void condition_probes_add_directives(const ChangeBuilder *builder);
/* The same for the `if` statements around it. */
void condition_probes_add_statements(const ChangeBuilder *builder);
/* The same for one condition. */
void condition_probes_add_alternatives(const ChangeBuilder *builder, Range condition);
/* Makes the change be in force where a conditional leaves its first branch out. */
void condition_probes_add_absence(const ChangeBuilder *builder, int head);
/* Adds the branch around other code that the edit bears on. */
void condition_probes_add_branch(const ChangeBuilder *builder, Source *source, int token, const char *what);
/* The same for the branch around a #define. */
void condition_probes_add_definition(const ChangeBuilder *builder, Source *source, const Directive *definition);
/* For a call that may lead to the finding: lists its branch, and each way in which that can hold, as Places. */
void condition_probes_list_call(const ChangeBuilder *builder, Source *source, int token, GArray *branches,
                                GArray *parts);

/* users.c */

/* Adds the tests that may get to a token, directly or through helpers, macros and fixtures, as users. With `watched`,
 * their bodies are watched. */
void users_add(const ChangeBuilder *builder, Source *source, int token, gboolean watched);
/* The same for the body of a #define. */
void users_add_macro(const ChangeBuilder *builder, Source *source, int directive);
/* The files that can name what is declared at the token. */
GPtrArray *users_scope(Corpus *corpus, const Source *source, int token);

/* assertion_probes.c: probes that show whether a test checked anything. */

#define WATCH "unskip_watch"
#define WATCH_LATER_CHECK WATCH ".later_check(); "

/* Counts the assertions of a file of test code, and watches those of its helpers that can go round their checks. */
void assertion_probes_add_file(const ChangeBuilder *builder, CorpusFile *file);
/* Watches a test's body. Returns FALSE if it has only to run to its end. */
gboolean assertion_probes_watch_test(const ChangeBuilder *builder, Source *source, const Test *test);
/* The first token of the last statement that can assert, among those of a block in one #if branch; or NONE. */
int assertion_probes_last_check_in(const ChangeBuilder *builder, const Source *source, int block, int branch);
