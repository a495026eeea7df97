/* Turns findings into candidates, and collects their probes. A kind's `places` and `probe` work on the Study, with the
 * tools below. */
#pragma once
#include "tool/kinds/checks.h"
#include "tool/kinds/kind.h"
#include "tool/kinds/probes.h"

struct Study {
    const Rules *rules;
    const GPtrArray *findings; /* all that the scan found */
    Corpus *corpus;
    Checks *checks;
    Probes *probes;
    GHashTable *memo; /* interned key -> what a kind has looked up already; freed with g_free */

    /* The finding at hand. */
    Candidate *candidate;
    const Finding *finding;
    const Site *site;
};

/* Also gives the tree the probes that count assertions. The corpus is linked, and outlives the study. */
Study *study_new(const Rules *rules, const GPtrArray *findings, Corpus *corpus, Probes *probes);
void study_free(Study *study);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Study, study_free)

void study_candidate(Study *study, Candidate *candidate);

/* The candidate's probe in its own source, as probes_take gives it. */
Probe *study_probe(const Study *study, const char *key);

/* Makes the `constexpr` of the declaration around a token `const`: a setting is no constant expression. */
void study_drop_constexpr(const Study *study, int token);

/* Makes a test one of the candidate's: by its name, and by its lines if a macro has a say in that. */
void study_add_test(const Study *study, const Source *source, const Test *test);

/* guards.c */

/* Adds the finding's own #if branch, and each way in which its conditions can hold, as places. */
void guards_add_directives(const Study *study);
/* The same for the `if` statements around it. */
void guards_add_statements(const Study *study);
/* The same for one condition. */
void guards_add_alternatives(const Study *study, Range condition);
/* Makes the candidate be in force where a conditional leaves its first branch out. */
void guards_add_absence(const Study *study, int head);
/* Adds the branch around other code that the edit bears on. */
void guards_add_branch(const Study *study, Source *source, int token, const char *what);
/* The same for the branch around a #define. */
void guards_add_definition(const Study *study, Source *source, const Directive *definition);
/* For a call that may lead to the finding: lists its branch, and each way in which that can hold, as Places. */
void guards_list_call(const Study *study, Source *source, int token, GArray *branches, GArray *parts);

/* users.c */

/* Adds the tests that may get to a token, directly or through helpers, macros and fixtures, as users. With `watched`,
 * their bodies are watched. */
void users_add(const Study *study, Source *source, int token, gboolean watched);
/* The same for the body of a #define. */
void users_add_macro(const Study *study, Source *source, int directive);
/* The files that can name what is declared at the token. */
GPtrArray *users_scope(Corpus *corpus, const Source *source, int token);

/* witness.c: probes that show whether a test checked anything. */

#define WATCH "unskip_watch"
#define WITNESS_LATER_CHECK WATCH ".later_check(); "

/* Counts the assertions of a file of test code, and watches those of its helpers that can go round their checks. */
void witness_file(const Study *study, CorpusFile *file);
/* Watches a test's body. Returns FALSE if it has only to run to its end. */
gboolean witness_test(const Study *study, Source *source, const Test *test);
/* The first token of the last statement that can assert, among those of a block in one #if branch; or NONE. */
int witness_last_check_in(const Study *study, const Source *source, int block, int branch);
