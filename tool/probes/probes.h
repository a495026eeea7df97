/* The probes of a whole tree: edits that make one build answer for all findings. Lines keep their numbers.
 *
 * A Probe is a few edits to one source that belong together. It belongs to the changes that took it, or to the tree
 * itself, so a tree can be rendered for any set of changes. probe.inc is what the edits call. */
#pragma once
#include "tool/frameworks/framework.h"
#include "tool/model/change.h"
#include "tool/model/labels.h"

#define PROBE "::unskip_probe::"

typedef struct Probes Probes;
typedef struct Probe Probe;

/* The order of insertions at one offset: what ends there from the inside out, then what begins from the outside in. */
typedef enum {
    LAYER_END_OF_USE,
    LAYER_END_OF_OPERAND,
    LAYER_END_OF_STATEMENT,
    LAYER_DIRECTIVE,
    LAYER_WATCH,
    LAYER_MARK,
    LAYER_STATEMENT,
    LAYER_OPERAND,
    LAYER_USE,
} Layer;

/* With `watches_libraries`, programs report which of their target's `libraries` they load. */
Probes *probes_new(gboolean watches_libraries);
void probes_free(Probes *probes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Probes, probes_free)

/* Writes the runtime as a header into a directory, where sources include it from then on. Without `for_all`, only
 * C++20 module units do, which have no place for it; the others carry it, since a build that unskip does not know may
 * compile them in a sandbox or on another machine. */
gboolean probes_write_header(Probes *probes, const char *directory, gboolean for_all, GError **error);

/* Gives the change, or with NULL the tree, the source's probe that has this interned key. Returns the probe if it is
 * new and has to be filled in, and NULL otherwise. */
Probe *probes_take(Probes *probes, const Change *change, Source *source, const char *key);

void probe_insert(Probe *probe, Layer layer, guint offset, const char *format, ...) G_GNUC_PRINTF(4, 5);
void probe_replace(Probe *probe, Span span, const char *text);
void probe_delete(Probe *probe, Span span);

/* Puts the framework's counter after a directive, or with NONE before the source's code. */
void probe_count(Probe *probe, const Framework *framework, int directive);

/* Lets settings rename the source's tests. */
void probe_rename(Probe *probe, const Framework *framework);

/* The label that a program reports if the branch was compiled (with NONE, the file) and `condition`, unless it is NULL,
 * held there. */
const char *probes_compiled(Probes *probes, const Change *change, Source *source, int branch, const char *condition);

/* Makes the program report `label` if `condition` held at an offset where a directive can stand. It is evaluated only
 * where `needs`, unless that is NULL, holds. */
void probe_condition(Probe *probe, guint offset, const char *label, const char *needs, const char *condition);

/* Adds the lines that the change's probes stand on to its `lines`. */
void probes_add_lines(const Probes *probes, Change *change);

/* Drops the tree's probes in the files where no change has one, so that a build need not compile those again. Their
 * assertions then go uncounted. */
void probes_keep_to_changes(Probes *probes);

/* Adds path -> GBytes for each file that the tree's or the changes' probes edit. Files in `overlay`, and
 * the interned paths in `plain`, are left as they are. */
void probes_render(const Probes *probes, const GPtrArray *changes, const GPtrArray *plain, const char *stamp,
                   GHashTable *overlay);

/* A source with nothing but the stamp added, at its end. */
GBytes *probes_stamp(const Probes *probes, const char *path, GBytes *bytes, const char *stamp);

/* A failure's text, interned, less the probes in the code that it quotes. */
const char *probes_unquote(const char *failure);

/* Changes whenever the probes' own code does. */
const char *probes_version(const Probes *probes);
