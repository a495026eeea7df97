/* The flags of all commands. A flag is a row in flags.c and a member of Cli. Its parsing, its help, its entry in the
 * man page and its completion all come from that row. */
#pragma once
#include "tool/cli/cli.h"

/* With the type of the member: gboolean, int, char *, and char ** for the two that may be given more than once. */
typedef enum { FLAG_SWITCH, FLAG_NUMBER, FLAG_TEXT, FLAG_TEXTS, FLAG_COMMA_LIST } FlagType;

/* What becomes of a flag when a sweep runs in stretches. */
typedef enum {
    SCOPE_SWEEP,     /* it is saved with the sweep, and `import` can only repeat it */
    SCOPE_RENEWABLE, /* it is saved, and `import` may give another value */
    SCOPE_PROCESS,   /* each stretch has its own */
} FlagScope;

typedef struct {
    const char *name;
    FlagType type;
    FlagScope scope;
    gsize member;         /* its offset in Cli */
    const char *value;    /* what the help calls it; DIR and FILE are completed as such. NULL for a switch. */
    const char *commands; /* that take it, with spaces between; NULL for all */
    const char *help;
    const char *details;                     /* sentences for the man page, or NULL */
    const char *short_form;                  /* such as "-v", or NULL */
    void (*add_choices)(GPtrArray *choices); /* the only values that it takes, or NULL */
} Flag;

/* Ended by a NULL name. */
extern const Flag flags[];

/* Whether the command takes it. For a NULL command, whether all do. */
gboolean flag_is_for(const Flag *flag, const Command *command);
/* Its choices with `separator` between them; "" if it takes any value. */
char *flag_choices(const Flag *flag, const char *separator);

/* Whether this word is a flag whose value is the next. */
gboolean flags_take_value(const char *word);

/* Sets the members of `cli` from a command's words, or prints its help and exits. */
gboolean flags_parse(Cli *cli, const Command *command, char *const *words, GError **error);
void flags_clear(Cli *cli);

/* The words of a flag's value, as the command line would give them: none if it is not set, and "" for a switch. */
GPtrArray *flag_values(const Flag *flag, const Cli *cli);
/* Gives a flag that is not set the one or more words. */
void flag_set_values(const Flag *flag, Cli *cli, GPtrArray *values);
