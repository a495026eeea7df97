#include "tool/quarantine/weaken.h"

#include "tool/comments/comments.h"
#include "tool/git/draft.h"
#include "tool/kinds/kind.h"
#include "tool/quarantine/triage.h"
#include <string.h>

#define FIGURE "(?<![\\w.])\\d*(?:\\.\\d+(?:[eE][-+]?\\d+)?|\\d[eE]-\\d+)(?<percent> ?%)?"

static gboolean is_candidate(const Decision *decision, gboolean thorough)
{
    gboolean has_figure = thorough;

    if (decision->verdict != VERDICT_NEEDED || decision->narrowing || !kind_of(decision->finding)->is_test ||
        !decision->finding->site->test)
        return FALSE;
    EACH_IN (const Evidence, evidence, decision->evidence) {
        if (evidence->result == RESULT_FAILED && wording_tells_of_crash_or_hang(evidence->detail))
            return FALSE;
        has_figure |= evidence->result == RESULT_FAILED && pattern_in(PATTERN(FIGURE), evidence->detail);
    }
    return has_figure;
}

static gboolean names_figure_in_reach(const Failure *failure, const GArray *raises)
{
    const char *detail = failure_first(failure)->detail;
    Match match;

    for (guint at = 0; detail && pattern_find(PATTERN(FIGURE), detail, strlen(detail), at, &match);
         at = match_next(&match)) {
        const double figure =
            g_ascii_strtod(detail + match.groups[0].start, NULL) / (match_span(&match, "percent").end ? 100 : 1);

        EACH_IN (const Raise, raise, raises)
            if (figure > literal_value(raise->leeway.value) * (1 + 1e-4) && figure <= literal_value(raise->to))
                return TRUE;
    }
    return FALSE;
}

static void add_failure(Triage *triage, const Decision *decision, gboolean thorough)
{
    const TestFile *file = test_files_get(triage->files, decision->finding->file);

    for (guint i = 0; file && i < file->scan->findings->len; i++) {
        const Finding *finding = file->scan->findings->pdata[i];

        if (finding->id != decision->finding->id || !finding->site->test)
            continue;

        Failure *failure = triage_add(triage, finding->site->test->key, file, finding->site->test);
        EACH_IN (const Evidence, evidence, decision->evidence)
            if (evidence->result == RESULT_FAILED || evidence->result == RESULT_PASSED)
                g_array_append_vals(
                    failure->seen,
                    &(SeenTest){.test = failure->name,
                                .instance = failure->name,
                                .target = intern(evidence->target),
                                .suite = intern(evidence->suite),
                                .sdk = evidence->sdk,
                                .conduct = evidence->result == RESULT_FAILED ? CONDUCT_FAILS : CONDUCT_PASSES,
                                .detail = evidence->detail},
                    1);
        failure->disabled_by = finding->id;
        failure->remedy = REMEDY_NONE;

        g_autoptr(GArray) candidates = loosen_candidates(triage, failure);
        if (!failure->seen->len || (!thorough && !names_figure_in_reach(failure, candidates)))
            continue;
        loosen_prepare(triage, failure);
        if (!thorough && !names_figure_in_reach(failure, failure->raises))
            failure->remedy = REMEDY_NONE;
    }
}

static const char *raises_text(const Failure *failure)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new();

    EACH_IN (const Raise, raise, failure->raises)
        interned_append(parts, interned("%s in place of %s", raise->to, raise->leeway.value));

    g_autofree char *text = strings_join(parts, ", ");
    return intern(text);
}

static Decision *decision_in(const Sweep *sweep, const char *id)
{
    return sweep_input_change(sweep->input, id) ? sweep->decisions->pdata[sweep_input_index(sweep->input, id)] : NULL;
}

static void take_file(Sweep *sweep, const git_oid *base, const FileEdit *proven)
{
    FileEdit *own = NULL;

    EACH (FileEdit, edit, sweep->edits)
        own = g_str_equal(edit->path, proven->path) ? edit : own;
    if (!own) {
        own = g_new0(FileEdit, 1);
        *own = (FileEdit){intern(proven->path), repo_file(sweep->workspace->repo, base, proven->path), NULL,
                          g_ptr_array_new(), NULL};
        g_ptr_array_add(sweep->edits, own);
    }
    g_clear_pointer(&own->after, g_bytes_unref);
    own->after = g_bytes_ref(proven->after);
    g_ptr_array_extend(own->changes, proven->changes, NULL, NULL);
    EACH (const FileEdit, edit, sweep->edits)
        if (proven->follows && !own->changes->len && g_str_equal(edit->path, proven->follows->path))
            own->follows = edit;
    own->follows = own->changes->len ? NULL : own->follows;
}

/* The decision keeps its finding, which is that of the swept commit. */
static void take_proof(Decision *decision, const Decision *proven, const Failure *failure)
{
    decision->verdict = VERDICT_STALE;
    decision->reason = interned("%s, with a tolerance of %s", proven->reason, raises_text(failure));
    decision->help = decision->narrow_to = NULL;
    memcpy(decision->proof, proven->proof, sizeof decision->proof);
    g_array_set_size(decision->evidence, 0);
    EACH_IN (Evidence, evidence, proven->evidence) {
        evidence->target = intern(evidence->target);
        evidence->suite = intern(evidence->suite);
        g_array_append_val(decision->evidence, *evidence);
    }
    g_ptr_array_set_size(decision->notes, 0);
    EACH (const char, note, proven->notes)
        strings_add(decision->notes, note);
    strings_add(decision->notes, interned("it gets a looser tolerance instead: %s", raises_text(failure)));
}

/* Sweeps a draft with the raised tolerances, in which those tests are plainly stale. Sets `again` if some were not, and
 * a draft without them has to be tried. */
static gboolean apply(Sweep *sweep, const git_oid *base, Triage *triage, Stages *stages, gboolean *again,
                      GError **error)
{
    g_autoptr(GArray) files = remedies_write(triage);
    g_autoptr(GHashTable) ids = g_hash_table_new(NULL, NULL);
    git_oid draft;

    *again = FALSE;
    EACH (const Failure, failure, triage->failures)
        if (failure->remedy == REMEDY_LOOSEN)
            g_hash_table_add(ids, (gpointer)failure->disabled_by);
    if (!files->len)
        return TRUE;
    if (!draft_of_files(triage->repo, &triage->files->commit, files, &draft, error) ||
        !stages_run(stages, &draft, USUAL_RELEASE, (SweepOptions){.paths = triage->paths, .only = ids, .confirm = TRUE},
                    error))
        return FALSE;
    EACH (Failure, failure, triage->failures) {
        const Decision *proven =
            failure->remedy == REMEDY_LOOSEN ? decision_in(stages->sweep, failure->disabled_by) : NULL;

        if (failure->remedy != REMEDY_LOOSEN || (proven && proven->verdict == VERDICT_STALE))
            continue;
        decision_in(sweep, failure->disabled_by)->help =
            interned("it does not get that tolerance: %s", proven ? proven->reason : "its id would change");
        failure->remedy = REMEDY_NONE;
        *again = TRUE;
    }
    if (*again)
        return TRUE;
    EACH (const FileEdit, edit, stages->sweep->edits)
        take_file(sweep, base, edit);
    EACH (const Failure, failure, triage->failures)
        if (failure->remedy == REMEDY_LOOSEN)
            take_proof(decision_in(sweep, failure->disabled_by), decision_in(stages->sweep, failure->disabled_by),
                       failure);
    return TRUE;
}

static Triage *triage_after(const Sweep *sweep, const GPtrArray *paths, gboolean applies, GError **error)
{
    const Workspace *workspace = sweep->workspace;
    g_autoptr(GArray) files = new_files_new();
    git_oid cleaned;

    EACH (const FileEdit, edit, sweep->edits)
        if (applies)
            g_array_append_vals(files, &(NewFile){edit->path, g_bytes_ref(edit->after)}, 1);

    Triage *triage = draft_of_files(workspace->repo, &workspace->commit, files, &cleaned, error)
                         ? triage_new(sweep->input->config, workspace->repo, &cleaned, paths, error)
                         : NULL;
    if (triage) {
        triage->version = sweep->input->pinned;
        triage_take_targets(triage, sweep->input->config);
    }
    return triage;
}

static gboolean measure_and_apply(Sweep *sweep, const git_oid *base, Triage *triage, Stages *stages, gboolean applies,
                                  GError **error)
{
    if (!loosen_measure(triage, stages, error))
        return FALSE;
    EACH (const Failure, failure, triage->failures) {
        if (failure->remedy != REMEDY_LOOSEN)
            continue;

        Decision *decision = decision_in(sweep, failure->disabled_by);
        strings_add(decision->notes, interned("it passes with a tolerance of %s", raises_text(failure)));
        decision->help = "`unskip fix --narrow` enables it with that tolerance";
    }
    for (gboolean again = applies; again;)
        if (!apply(sweep, base, triage, stages, &again, error))
            return FALSE;
    return TRUE;
}

gboolean weaken(Sweep *sweep, const GPtrArray *paths, Stages *stages, gboolean thorough, gboolean applies,
                GError **error)
{
    const git_oid base = sweep->workspace->commit;
    g_autoptr(Triage) triage = NULL;

    EACH (const Decision, decision, sweep->decisions) {
        if (!is_candidate(decision, thorough))
            continue;
        if (!triage && !(triage = triage_after(sweep, paths, applies, error)))
            return FALSE;
        add_failure(triage, decision, thorough);
    }
    if (!triage)
        return TRUE;
    g_ptr_array_set_size(sweep->workspace->projects, 0);

    const gboolean done = measure_and_apply(sweep, &base, triage, stages, applies, error);
    sweep->workspace->commit = base;
    return done;
}
