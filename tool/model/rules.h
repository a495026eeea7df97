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
    char **matching, **not_matching;
};

/* Macros that declare tests, with the positions of their arguments counted from 1. */
typedef struct {
    char **macros;
    guint suite, name; /* without `suite`, names nest between `opens` and `closes` */
    guint instance;    /* an instantiation's prefix, for macros that declare no test themselves */
    char *opens, *closes;
} TestMacros;

typedef struct {
    char *tag;
    Pattern *pattern;
} Platform;

typedef enum {
    WORDS_EXCUSE,
    WORDS_LOG,
    WORDS_DESCRIPTION,
    WORDS_ON_PURPOSE,
    WORDS_ON_PURPOSE_NAME,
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
    WORDS_COUNT,
} WordList;

typedef struct {
    GPtrArray *rules; /* of the chosen packs, in order */
    GPtrArray *tests; /* TestMacros, Platform and words come from every pack, chosen or built in */
    GPtrArray *platforms;
    GHashTable *test_macros; /* macro -> TestMacros */
    Pattern *words[WORDS_COUNT];
    GPtrArray *sdk_names;
    Pattern *sdk_version; /* has the group `version` */
    Sieve *prefilter;     /* matches in every C++ source that a rule could match */
    Document *document;
} Rules;

/* Loads built-in packs by name and others by a path from `directory`; no names means all built-in packs.
 * `sdk_names`, if not empty, replaces the packs' own. */
Rules *rules_load(char *const *chosen, const char *directory, char *const *sdk_names, GError **error);
void rules_free(Rules *rules);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rules, rules_free)

gboolean rules_is_path(const char *pack);
gboolean rules_say(const Rules *rules, WordList list, const char *text);

/* The tolerance that applies without an override; NAN if the rule does not know it. */
double rule_default(const Rule *rule);
