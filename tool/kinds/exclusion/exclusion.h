/* Tests that the build keeps from running: by a negative filter, by a property such as CTest's DISABLED, or by taking
 * their source out of a list. */
#pragma once
#include "tool/kinds/kind.h"
#include "tool/syntax/cmake/commands.h"

void exclusion_match(Matching *matching, const Rule *rule, guint offset);
gboolean exclusion_rewrite(Rewrite *rewrite, SiteEdit *edit);

/* Where a command names its tests or sources, and where it sets the rule's property. All are indices of arguments. */
typedef struct {
    guint first, end;
    guint property; /* 0 for a list of sources */
    gboolean only;  /* it sets no other */
} Subjects;

/* `first` equals `end` if the command is none of the rule's. */
Subjects exclusion_subjects(const Source *source, const Rule *rule, const CmakeCommand *command);
