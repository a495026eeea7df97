/* A kind of workaround. Each has a folder here, and a row in kind.c. */
#pragma once
#include "hw/hw.h"
#include "tool/comments/comments.h"
#include "tool/model/learned_rules.h"
#include "tool/probes/change_builder.h"

typedef struct {
    const char *removal;         /* the verb for taking one out, as in "Enable Gemm.Bias" */
    gboolean listed;             /* it is an entry of a list: it has providers, shares comments and can mask another */
    gboolean is_test;            /* it is a whole test, whose name may say what it is for */
    gboolean reads_whole_source; /* `match` is called once, however often the trigger is found */

    /* Whether the bytes alone allow a match, given that the rule's trigger is first found at `offset`. NULL for always.
     */
    gboolean (*may_match)(const Rules *rules, const Rule *rule, const char *text, gsize length, guint offset);
    /* Adds the findings at a place where the rule's trigger is found. */
    void (*match)(Matching *matching, const Rule *rule, guint offset);
    /* Learns rules from the functions of a source that use this one, and tells whether any was new. May be NULL. */
    gboolean (*learn)(LearnedRules *learned, const Rules *rules, const Rule *rule, const Source *source);
    /* Once all rules have run, warns of what looks like the rule's and was not found. May be NULL. */
    void (*hint)(const Matching *matching, const Rule *rule);
    /* The tokens that tell a finding from its neighbours; `first` is NONE where its name does. They go into ids. */
    Range (*context)(const Site *site);

    /* Fills in the change: where the finding has to be in force, and which tests answer for it. */
    void (*places)(const ChangeBuilder *builder);
    /* Adds the probes by which it is tried. */
    void (*probe)(const ChangeBuilder *builder);
    /* Returns FALSE with the edit refused. */
    gboolean (*rewrite)(Rewrite *rewrite, SiteEdit *edit);
    /* Adds the Renames of its removal, given all SiteEdits to its file. NULL if it renames nothing. */
    void (*add_renames)(const Finding *finding, const GPtrArray *site_edits, GArray *renames);
    /* The offset of the line that an annotation stands above. NULL for the start of the finding's extent. */
    guint (*annotated_at)(const Site *site);
} KindModule;

extern const KindModule kind_disabled, kind_tolerance, kind_entry, kind_skip, kind_marker, kind_pasted, kind_left_out,
    kind_exclusion;

const KindModule *kind_of_rule(const Rule *rule);
const KindModule *kind_of(const Finding *finding);

/* Fills in the change of a finding, and adds its probes. */
void kind_fill_change(ChangeBuilder *builder, Change *change);

/* The finding's name once it is removed. */
char *kind_enabled_name(const Finding *finding);

/* Whether the bytes alone allow the rule to match. */
gboolean kind_could_match(const Rules *rules, const Rule *rule, const char *text, gsize length, guint from);

/* Whether the suite's runs bear on the finding. */
gboolean kind_is_answered_by(const Finding *finding, const HwSuite *suite);
