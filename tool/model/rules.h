/* Rule packs: what to match, and the words by which comments are read. tool/docs/rules.md gives the format. */
#pragma once
#include "tool/base/schema.h"
#include "tool/base/sieve.h"
#include "tool/model/finding.h"

typedef enum {
    MATCHER_TEST_NAME,
    MATCHER_TEST_MACRO,
    MATCHER_CONSTRUCTOR,
    MATCHER_ARGUMENT,
    MATCHER_LABEL,
    MATCHER_LIST,
    MATCHER_TEXT_LIST,
    MATCHER_SKIP,
    MATCHER_COMPILED_OUT,
    MATCHER_NOTED_SKIP,
    MATCHER_TEST_TAG,
    MATCHER_DECORATOR,
    MATCHER_TEST_ARGUMENT,
    MATCHER_LEFT_OUT,
    MATCHER_FILTER,
    MATCHER_TEST_PROPERTY,
    MATCHER_REMOVED_SOURCE,
    MATCHER_PASTED_PREFIX, /* only learned, never written */
    MATCHER_COUNT,
} Matcher;

enum { POSITION_LAST = -1 };

struct Rule {
    char *id, *description, *match;
    Matcher matcher;
    Kind kind;
    Pattern *trigger; /* text without which the rule cannot match; `name` if absent */
    Pattern *name;
    char *prefix;
    char *position_text;
    int position; /* from 1; POSITION_LAST for the last argument */
    char *default_value;
    char *hold;
    char **files;
    Pattern *list, *entry, *comment, *provider;
    char *replacement;
    gboolean through_helpers; /* only what a project's helper hands on is a finding */
    gboolean except_usual;    /* a value that is used alike everywhere is none */
    gboolean needs_excuse;    /* only a bound that has an excuse or was raised is one */
    gboolean needs_fault;     /* only what comes with words about a fault is one */
    gboolean conditional;     /* a skipping macro has a condition of its own */
    char **matching, **not_matching;

    /* Of a rule that was learned from a project's macro or helper; all interned. */
    const char *learned;      /* its name */
    const char *defined_in;   /* the file of a macro that pastes the prefix on */
    const char *plain_macro;  /* what to write for such a macro: "" for its argument alone; NULL if nothing will do */
    gboolean has_own_default; /* a helper declares `default_value` itself */
    gboolean numbered_last;   /* its findings have no say in the ids of others: see site_is_named_in_ids() */
    gboolean states_fault;    /* a skipping macro says itself what is wrong */
};

/* Macros that declare tests, with the positions of their arguments counted from 1. */
typedef struct {
    char **macros;
    guint suite, name; /* without `suite`, names nest between `opens` and `closes` */
    guint instance;    /* an instantiation's prefix, for macros that declare no test themselves */
    guint title;       /* a string that names the test, in place of `name` */
    char *opens, *closes;
    gboolean by_line;        /* the program may give its tests other names */
    const char *fixed_suite; /* of a learned macro that takes none */
} TestMacros;

typedef struct {
    char *tag;
    Pattern *pattern;
} Platform;

typedef enum {
    WORDS_EXCUSE,
    WORDS_LOG,
    WORDS_PRINTED,
    WORDS_DESCRIPTION,
    WORDS_ON_PURPOSE,
    WORDS_ON_PURPOSE_NAME,
    WORDS_WARNING,
    WORDS_NEED,
    WORDS_OPT_IN,
    WORDS_FLAKY,
    WORDS_NOT_ONSET,
    WORDS_WORKS,
    WORDS_FAILURE,
    WORDS_HEADING,
    WORDS_PLACE,
    WORDS_PLACE_NOUN,
    WORDS_INPUT,
    WORDS_FILLER,
    WORDS_STOP,
    WORDS_VERB,
    WORDS_TAKES_ON,
    WORDS_PLATFORM_MACRO,
    WORDS_ASSERTION,
    WORDS_DEATH_ASSERTION,
    WORDS_FAULT,
    WORDS_CAPABILITY,
    WORDS_REQUIREMENT,
    WORDS_COUNT,
} WordList;

typedef struct {
    GPtrArray *rules; /* of the chosen packs, in order */
    GPtrArray *tests; /* TestMacros, Platform and words come from every pack, chosen or built in */
    GPtrArray *platforms;
    GPtrArray *conditions;   /* Platform: what only prose names, and a target can be made to have */
    GPtrArray *tags;         /* Platform, owned: the configuration's own */
    GHashTable *test_macros; /* macro -> GPtrArray of TestMacros, since frameworks share names */
    Pattern *test_words;     /* the few macros of which every other one holds one */
    Pattern *words[WORDS_COUNT];
    GPtrArray *sdk_names;
    GPtrArray *backend_down; /* texts by which a log says that a backend did not start */
    Pattern *sdk_version;    /* has the group `version` */
    const Pattern *mark;     /* how a keep mark opens */
    Sieve *prefilter;        /* matches in every C++ source that a rule could match */
    Document *document;
    GHashTable *learned;        /* owns what tool/model/learned_rules.h makes */
    GHashTable *places_by_text; /* what tool/comments/wording.c has read */
} Rules;

/* Loads built-in packs by name and others by a path from `directory`; no names means all built-in packs.
 * `sdk_names`, if not empty, replaces the packs' own. */
Rules *rules_load(char *const *chosen, const char *directory, char *const *sdk_names, GError **error);
void rules_free(Rules *rules);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rules, rules_free)

/* Makes comments name a place by each of these tags. It comes before any reading. */
void rules_add_tags(Rules *rules, char *const *tags);

/* Whether a rule reads files other than C++ sources. */
gboolean rule_reads_text(const Rule *rule);

/* Fails, naming the key `backend_down` of a loaded item, unless each of its texts is part of one line. */
gboolean rules_check_signs(const Document *document, gconstpointer item, char *const *signs, GError **error);

gboolean rules_is_path(const char *pack);
gboolean rules_say(const Rules *rules, WordList list, const char *text);

/* The tolerance that applies without an override; NAN if the rule does not know it. */
double rule_default(const Rule *rule);
