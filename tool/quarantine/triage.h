/* What a quarantine knows and has decided so far. Private to tool/quarantine. Texts are interned. */
#pragma once
#include "tool/git/commit.h"
#include "tool/quarantine/stages.h"
#include "tool/quarantine/test_files.h"

/* From the smallest on. One that turns out not to help gives way to the next. */
typedef enum {
    REMEDY_LOOSEN,
    REMEDY_SWITCH_OFF, /* in the project's usual way */
    REMEDY_STATEMENT,  /* by a statement, where something runs the test in spite of its header */
    REMEDY_NONE,
} Remedy;

typedef struct {
    Leeway leeway;
    const char *to;
    double need;       /* NAN until it is measured */
    const char *doubt; /* why it could not be, or NULL */
} Raise;

/* One declared test, or one model, that fails somewhere. */
typedef struct {
    const char *name; /* the test's key, or the model's name */
    const TestFile *file;
    const Test *test;       /* NULL for a model, */
    const Finding *sibling; /* which is listed beside this entry */
    GArray *seen;           /* SeenTest: each instance on each target, the passing ones too */
    Remedy remedy;
    GArray *raises;          /* Raise, for REMEDY_LOOSEN */
    const char *unmeasured;  /* why it is unknown whether those would do, or NULL */
    gboolean since;          /* it passes on the release before */
    gboolean is_exact;       /* removing its workaround gives back the first bytes */
    const char *disabled_by; /* the id of a finding that has to go before its test runs, or NULL */
} Failure;

/* What tells a target from the others. */
typedef struct {
    const char *name, *label; /* the second is for notes */
    const char *build, *guard, *skip_with;
    GPtrArray *tags;
} Traits;

typedef struct {
    const Config *config;
    const Repo *repo;
    const GPtrArray *paths;
    const char *ticket;
    const char *version; /* of the SDK, where a target does not say; or NULL */
    TestFiles *files;
    GArray *targets;     /* Traits */
    GPtrArray *failures; /* Failure */
    GArray *left;        /* SeenTest: what stays red, or is only reported */
    gboolean incomplete; /* some of that should have got a workaround */
} Triage;

/* triage.c */
Triage *triage_new(const Config *config, const Repo *repo, const git_oid *commit, const GPtrArray *paths,
                   GError **error);
void triage_free(Triage *triage);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Triage, triage_free)
void triage_take_targets(Triage *triage, const Config *config);
Failure *triage_add(Triage *triage, const char *name, const TestFile *file, const Test *test);
/* Makes a Failure of one of `all` that is red, or leaves it with the reason. */
void triage_admit(Triage *triage, const SeenTest *seen, const GArray *all);
void triage_leave(Triage *triage, const SeenTest *seen, const char *why, const char *help);
/* Leaves all that fails of it. */
void triage_give_up(Triage *triage, Failure *failure, const char *why, const char *help);
/* The first of its instances that fails. */
const SeenTest *failure_first(const Failure *failure);

/* set_up.c: fails with status 1 if most tests of a target or a backend do. `declared` is a least number of tests for
 * results that may name only those that fail, and the tests in `named` do not count. */
gboolean set_up_check(const GArray *seen, guint declared, char *const *named, GError **error);

/* Whether its message speaks of a file that cannot be had. That may be so only where unskip builds and runs it. */
gboolean set_up_may_lack_a_file(const Failure *failure);

/* conditions.c: how source code tells the failing targets from the passing ones. Both are empty if it cannot. */
typedef struct {
    const char *condition; /* for an #if */
    const char *skips;     /* statements for a test's body, one on each line, with {reason} in them */
} Limit;

Limit conditions_find(const Triage *triage, const Failure *failure, const GPtrArray *failing, const GPtrArray *passing);

/* spelling.c: how the project switches tests off. */
/* Its statement with {reason} in it, if it prefers one to a test's header; else NULL. */
const char *spelling_of_skip(const Triage *triage, const TestFile *file);
/* Its macros that skip on a platform and that the file can see, as SkipMacros. */
GArray *spelling_of_platform_skips(const Triage *triage, const TestFile *file);
/* The entry after which a suite's model is best listed, or NULL. */
const Finding *spelling_of_entry(Triage *triage, const HwSuite *suite);

/* remedies.c */
/* The note on a failure's workaround for some targets, as far as it is the same for all remedies. */
Note remedies_note(const Triage *triage, const Failure *failure, const GPtrArray *targets);
/* The files (NewFile) with all workarounds. It gives up on those that cannot be written. */
GArray *remedies_write(Triage *triage);

/* loosen.c */
/* The Raises that a Failure's test may allow, each at its ceiling. */
GArray *loosen_candidates(const Triage *triage, const Failure *failure);
/* Gives it those that do fit, or else the next remedy. That scans its file anew for each. */
void loosen_prepare(const Triage *triage, Failure *failure);
/* Measures what those need, and keeps the ones that help. */
gboolean loosen_measure(Triage *triage, Stages *stages, GError **error);
/* Its Additions. `note` has what they share. */
void loosen_add(const Failure *failure, Note note, const char *condition, GArray *additions);

/* confirm.c: runs the workarounds on the targets until they hold, and gives the files (NewFile). `before` has all that
 * was seen without them, and `green` gets what was run. */
GArray *confirm_remedies(Triage *triage, Stages *stages, GArray *before, Claim *green, GError **error);

/* ci_results.c. Each source is PATH or TARGET=PATH. */
GArray *ci_results_read(const Config *config, char *const *sources, GError **error);

/* put_back.c: puts back what cleanups took from the tests that fail, and takes those out of `seen`. `ids` gets the
 * findings, `files` (NewFile) what changes, and `*commit` moves to a draft with that. */
gboolean put_back(const Triage *triage, GArray *seen, git_oid *commit, GHashTable *ids, GArray *files, GError **error);

/* outcome.c: adds a Decision for each workaround that a file has gained, and gives the scan that they borrow from. */
Scan *outcome_add(const Triage *triage, const NewFile *file, Claim green, GPtrArray *decisions);
Decision *outcome_of_restored(const Finding *finding, const SeenTest *seen, Claim green);
