/* A job: one thing for a sweep to do. It holds all that is needed to do it, and its texts are interned. */
#pragma once
#include "tool/base/json.h"

/* The names in `purpose_names` are stored, so they never change. */
typedef enum {
    PURPOSE_BUILD,    /* the tree with the members' probes, or with their cleanup */
    PURPOSE_REWRITE,  /* the members' cleanup, to see which edits are refused */
    PURPOSE_SURVEY,   /* what the target is, and what its program holds */
    PURPOSE_CONTROL,  /* tests, with the code as it stands */
    PURPOSE_TRIAL,    /* tests, without some workarounds */
    PURPOSE_ALONE,    /* one test of a trial, in a process of its own and without what earlier runs left */
    PURPOSE_TOGETHER, /* tests, without all of the members at once */
    PURPOSE_CHECK,    /* the project's own test command, on the members' cleanup */
    PURPOSE_RECALL,   /* no job: what earlier sweeps of this tree saw, and what runs were found to have left */
} Purpose;

typedef enum { ACTION_REMOVE, ACTION_TIGHTEN, ACTION_ANNOTATE, ACTION_NARROW } Action;

/* How a removed tolerance gets its default. */
typedef enum {
    FALLBACK_GUESSED, /* nothing was tried, so the source decides */
    FALLBACK_OMITTED, /* the argument is left out */
    FALLBACK_WRITTEN, /* as the empty constructor, or as the rule's number */
} Fallback;

/* A change that a job takes in, by its id, and what the cleanup does for it. */
typedef struct {
    const char *change;
    Action action;
    Fallback fallback;
    const char *text;   /* the value as it is to be written; for an annotation, the SDK and its version */
    const char *detail; /* an annotation's failure line, a Narrowing as text, or NULL */
} Member;

/* The value of a trial that keeps its workaround: its test need not run, and must not fail. */
#define TRIAL_KEPT "kept"

/* One test, run on behalf of one change. */
typedef struct {
    const char *change;
    const char *test;  /* as the program lists it */
    const char *name;  /* as it runs */
    const char *value; /* the change's setting, or NULL */
} Trial;

typedef struct {
    Purpose purpose;
    const char *cell;
    const char *check; /* the name of a ProjectCheck, in place of a cell */
    const char *key;   /* by which a build, a rewrite or a run of members together is found again */
    gboolean cleaned;  /* it concerns the confirming build, not the probe build */
    gboolean isolates; /* it serves to find the member that spoiled an earlier job */
    gboolean whole;    /* the program runs all of its tests, less `tests`; a survey lists only what that would take */
    gboolean with_disabled;
    gboolean same_inputs; /* a step of a search, in tests that would draw new inputs for each run */
    guint times;          /* it runs this often, but ends with the first run that does not pass */
    GPtrArray *tests;    /* by the names under which they run. A check runs all, and goes on until these have failed. */
    GPtrArray *suites;   /* to whose programs a check is bounded; none for all */
    GPtrArray *settings; /* tool/model/labels.h */
    GArray *trials;      /* Trial */
    GArray *members;     /* Member */
    GPtrArray *plain;    /* files that a build leaves as they are */
} Job;

Job *job_new(Purpose purpose, const char *cell);
Job *job_ref(Job *job);
void job_unref(Job *job);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Job, job_unref)
GPtrArray *jobs_new(void);

/* The key of the build that changes no file. */
#define KEY_UNCHANGED "unchanged"

/* Whether it has to run without the files that earlier runs left. */
gboolean job_starts_clean(const Job *job);

/* Stands for all that a job does, but not for how often. */
const char *job_digest(const Job *job);

json_t *job_to_json(const Job *job);
Job *job_from_json(const json_t *json);

/* The name that a test or instance gets from settings such as "DISABLED_Name=9". */
const char *name_renamed(const char *name, const GPtrArray *settings);

extern const char *const purpose_names[]; /* by Purpose, ended by NULL */
