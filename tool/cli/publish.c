#include "tool/cli/publish.h"

#include "tool/cli/provenance.h"
#include "tool/cli/runs.h"
#include "tool/cli/sweeping.h"
#include "tool/git/commit.h"
#include "tool/git/diff.h"
#include "tool/git/evidence.h"
#include "tool/report/pull_body.h"
#include <string.h>

#define WORKFLOWS ".github/workflows/"
enum { ROOM_FOR_LATER_MARKERS = 400 };

/* What goes onto the branch. */
typedef struct {
    GPtrArray *edits;  /* FileEdit */
    GString *unpushed; /* the diff of the others */
    git_oid tip;
} Series;

static void series_clear(Series *series)
{
    g_clear_pointer(&series->edits, g_ptr_array_unref);
    if (series->unpushed)
        g_string_free(series->unpushed, TRUE);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Series, series_clear)

/* The holds in force that come from pull requests, by their findings' places. */
static GPtrArray *reviewed_findings(const Published *published)
{
    GPtrArray *findings = g_ptr_array_new();

    for (guint i = 0; published->scan && i < published->scan->findings->len; i++) {
        Finding *finding = published->scan->findings->pdata[i];

        if (g_hash_table_contains(published->declined, finding->id) &&
            ((const Hold *)g_hash_table_lookup(published->holds, finding->id))->pull)
            g_ptr_array_add(findings, finding);
    }
    return findings;
}

static Hold lasting_hold(const Published *published, const Finding *finding)
{
    const Hold *hold = g_hash_table_lookup(published->holds, finding->id);

    return (Hold){finding->id, NULL, hold->note, hold->sdk, hold_mark_of(finding), NULL, hold->pull};
}

/* They let `verify` and `scan` know of the holds in any clone, once the cleanup is merged. */
static char *kept_trailers(const Published *published)
{
    g_autoptr(GPtrArray) findings = reviewed_findings(published);
    GString *trailers = g_string_new(NULL);

    EACH (const Finding, finding, findings) {
        Hold hold = lasting_hold(published, finding);

        hold.note = NULL;
        g_string_append_printf(trailers, "\n" TRAILER_KEPT "%s", hold_to_text(&hold));
    }
    return g_string_free(trailers, FALSE);
}

static gboolean make_series(const Cli *cli, const Published *published, const Sweep *sweep, gboolean with_workflows,
                            Series *series, GError **error)
{
    g_autofree char *trailers = kept_trailers(published);

    *series = (Series){.edits = g_ptr_array_new(), .unpushed = g_string_new(NULL)};
    EACH (FileEdit, edit, sweep->edits) {
        if (with_workflows || !g_str_has_prefix(edit->path, WORKFLOWS))
            g_ptr_array_add(series->edits, edit);
        else
            diff_append(series->unpushed, edit->path, edit->before, edit->after);
    }
    return sweeping_commit_edits(cli, sweep, series->edits, trailers, &series->tip, error);
}

/* A push dismisses approvals and starts CI. So an open pull request keeps its commits while merging them gives the
 * tree that was confirmed. */
static gboolean is_there(const Remote *remote, const Published *published, const Sweep *sweep, const Series *series)
{
    const git_oid *base = &sweep->workspace->commit;
    git_oid old_base;

    if (commit_is_current(remote->repo, &published->tip, &series->tip, base))
        return TRUE;
    return published->proposal->open &&
           commit_merges_to(remote->repo, &published->tip, base, &series->tip, &old_base) &&
           (commit_descends(remote->repo, base, &old_base) ||
            (remote_deepen(remote, published->proposal->forge->base) &&
             commit_descends(remote->repo, base, &old_base)));
}

static gboolean push(const Cli *cli, const Remote *remote, const Published *published, const Sweep *sweep,
                     Series *series, GError **error)
{
    const char *branch = published->proposal->forge->branch;
    guint commits = 0;

    if (!series->edits->len)
        return TRUE;
    if (is_there(remote, published, sweep, series)) {
        series->tip = published->tip;
        return TRUE;
    }
    if (!cli->dry_run && !remote_push(remote, branch, &published->tip, &series->tip, error))
        return FALSE;
    EACH (const FileEdit, edit, series->edits)
        commits += !edit->follows;
    cli_say(cli, "%s %u commit%s to %s", cli->dry_run ? "Would push" : "Pushed", commits, plural(commits), branch);
    return TRUE;
}

/* Only a push tells whether GitHub lets a token change workflows. No build or test reads those, so the rest stands. */
static gboolean push_what_is_taken(const Cli *cli, const Remote *remote, const Published *published, const Sweep *sweep,
                                   Series *series, GError **error)
{
    g_autoptr(GError) refusal = NULL;

    if (!make_series(cli, published, sweep, TRUE, series, error))
        return FALSE;
    if (push(cli, remote, published, sweep, series, &refusal))
        return TRUE;
    if (!pattern_in(PATTERN("refusing to allow .* workflow"), refusal->message)) {
        g_propagate_error(error, g_steal_pointer(&refusal));
        return FALSE;
    }
    series_clear(series);
    if (!make_series(cli, published, sweep, FALSE, series, error))
        return FALSE;
    if (series->unpushed->len)
        diagnose("warning: the token may not change workflows, so this is left out of the cleanup:\n%s",
                 series->unpushed->str);
    return push(cli, remote, published, sweep, series, error);
}

static GArray *boxes_of(const Published *published, const Sweep *sweep, const Series *series)
{
    const Pull *open = published->proposal->open;
    g_autoptr(GPtrArray) held = reviewed_findings(published);
    GArray *boxes = g_array_new(FALSE, FALSE, sizeof(Box));

    EACH (const FileEdit, edit, series->edits) {
        g_autoptr(GPtrArray) decisions = sweep_decisions_of(sweep, edit);

        EACH (const Decision, decision, decisions) {
            const Finding *finding = decision->finding;
            /* An annotation leaves the workaround as it was. */
            const Hold hold = {.id = finding->id,
                               .mark = hold_mark_of(finding),
                               .form = decision_cleans(decision) ? hold_form_of(finding) : intern("annotated")};

            g_array_append_vals(boxes, &(Box){answers_box(&hold, TRUE), finding, decision, NULL}, 1);
        }
    }
    EACH (const Finding, finding, held) {
        const Hold hold = lasting_hold(published, finding);

        if (open && hold.pull == open->number)
            g_array_append_vals(boxes, &(Box){answers_box(&hold, FALSE), finding, NULL, hold.note}, 1);
    }
    return boxes;
}

/* Stands for what the body says, less what differs between two sweeps with the same outcome. */
static const char *outcome_of(const Sweep *sweep, const PullBody *body)
{
    g_autoptr(GString) all = g_string_new(body->unpushed);

    EACH_IN (const Box, box, body->boxes)
        g_string_append(all, box->start);
    EACH (const char, command, body->unclear)
        g_string_append(all, command);
    EACH (const Decision, decision, sweep->decisions) {
        g_string_append_printf(all, "%s %d", decision->finding->id, decision->verdict);
        EACH_IN (const Evidence, evidence, decision->evidence)
            g_string_append(all, evidence->sdk ? evidence->sdk : "");
    }
    return text_digest(all->str);
}

static void leave_evidence(const Remote *remote, const Sweep *sweep, const git_oid *tip)
{
    g_autoptr(GError) error = NULL;

    g_autoptr(GHashTable) texts = g_hash_table_new_full(NULL, NULL, NULL, g_free);

    EACH (const Decision, decision, sweep->decisions) {
        g_autoptr(json_t) finding = report_finding(decision);

        json_object_set_new(finding, "runs", runs_to_publish(sweep->ledger, decision->finding->id));
        g_hash_table_insert(texts, (gpointer)decision->finding->id, json_dumps(finding, JSON_COMPACT));
    }
    if (!evidence_publish(remote, texts, tip, &error))
        diagnose("warning: `unskip explain` will not work in other clones, since " EVIDENCE_REF " was not pushed: %s",
                 error->message);
}

static gboolean propose(const Cli *cli, const Remote *remote, const Published *published, const Sweep *sweep,
                        const Series *series, GError **error)
{
    Proposal *proposal = published->proposal;
    g_autoptr(GArray) boxes = boxes_of(published, sweep, series);
    g_autoptr(GPtrArray) cleaned = g_ptr_array_new();
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    g_autoptr(GPtrArray) owners = g_ptr_array_new();
    g_auto(Provenance) provenance = provenance_of(cli, sweep->decisions);
    const PullBody parts = {boxes, published->answers->unclear, series->unpushed->len ? series->unpushed->str : NULL,
                            g_strcmp0(cli->branch, DEFAULT_BRANCH) == 0 ? NULL : cli->branch};
    const Report report = {.decisions = sweep->decisions,
                           .red = sweep->seen,
                           .provenance = &provenance,
                           .verified = TRUE,
                           .applied = TRUE,
                           .limit = proposal->forge->kind->body_limit - ROOM_FOR_LATER_MARKERS};

    EACH_IN (const Box, box, boxes) {
        if (!box->decision)
            continue;
        g_ptr_array_add(cleaned, (gpointer)box->decision);
        interned_append(ids, box->finding->id);
        EACH (const char, owner, box->finding->owners)
            interned_add(owners, intern(owner));
    }

    g_autoptr(GString) body =
        proposal_begin_body(&(Marker){cleaned->len ? intern(git_oid_tostr_s(&series->tip)) : NULL, ids,
                                      published->pinned, published->answers->heard, owners, outcome_of(sweep, &parts)});
    if (!cleaned->len && !proposal->open && sweeping_tried_nothing(sweep))
        return TRUE;
    if (!cleaned->len) {
        g_string_append(body, "Nothing is left to clean, so unskip closed this.\n");
        pull_body_taken_out(body, &report, &parts);
        return proposal_withdraw(proposal, body->str, error);
    }

    g_autofree char *title = describe_cleanup(cleaned);
    pull_body_write(body, &report, &parts);
    if (!cli->dry_run && !proposal_is_current(proposal, body->str))
        leave_evidence(remote, sweep, &series->tip);
    return proposal_publish(proposal, title, body->str, owners, error);
}

/* Whether the open pull request has all of this cleanup, and beyond it only changes that the budget left out. */
static gboolean is_part_of_open(const Published *published, const Sweep *sweep)
{
    const Pull *open = published->proposal->open;
    g_autoptr(GPtrArray) proposed = open ? proposal_marked(open, "findings") : g_ptr_array_new();

    EACH (const FileEdit, edit, sweep->edits)
        EACH (const char, id, edit->changes)
            if (!g_ptr_array_remove(proposed, (gpointer)id))
                return FALSE;
    EACH (const char, id, proposed)
        if (!sweep_left_out(sweep, id) || g_hash_table_contains(published->declined, id))
            return FALSE;
    return proposed->len > 0;
}

gboolean publish(const Cli *cli, const Remote *remote, const Published *published, const Sweep *sweep, GError **error)
{
    g_auto(Series) series = {0};

    if (sweep->degraded)
        return fail(error, STATUS_OUTSIDE_FAILED,
                    "a target failed, so the branch and the pull request stay as they are");
    if (is_part_of_open(published, sweep)) {
        cli_say(cli, "Nothing changed: the time ran out before all of %s was tried again",
                published->proposal->open->url);
        return TRUE;
    }
    return push_what_is_taken(cli, remote, published, sweep, &series, error) &&
           propose(cli, remote, published, sweep, &series, error);
}
