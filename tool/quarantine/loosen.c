/* Finds the least tolerances with which a test passes. A draft has all of them at their ceilings, under notes that
 * say what they were. An ordinary sweep of that draft then measures how far each could go back. */
#include "tool/cleanup/additions.h"
#include "tool/cleanup/cleanup.h"
#include "tool/frameworks/gtest.h"
#include "tool/git/draft.h"
#include "tool/quarantine/triage.h"
#include <math.h>

enum { MOST_LINES_TWICE = 12, DIGITS_OF_A_CEILING = 3 };
static const double SLACK = 1e-6;
static const double MOST_FOR_ONE_DIGIT = 1.25; /* times what is wanted */

static double unit_of(double value, int digits)
{
    return pow(10, floor(log10(value) + SLACK) + 1 - digits);
}

static const char *literal_of(const Leeway *leeway, double value)
{
    g_autofree char *text = literal_format(leeway->value, value, leeway->integer);

    return intern(text);
}

static double ceiling_of(const Config *config, const Leeway *leeway)
{
    const double most = literal_value(leeway->value) * config->loosen_up_to;
    const double unit = leeway->integer ? 1 : unit_of(most, DIGITS_OF_A_CEILING);

    return floor(most / unit + SLACK) * unit;
}

/* The need and the margin, rounded up to one digit, or to two if that would add too much. */
static double round_number(const Config *config, const Raise *raise)
{
    const double wanted = raise->need * (1 + config->margin);
    const double coarse = ceil(wanted / unit_of(wanted, 1) - SLACK) * unit_of(wanted, 1);
    const double fine = ceil(wanted / unit_of(wanted, 2) - SLACK) * unit_of(wanted, 2);
    const double ceiling = ceiling_of(config, &raise->leeway);

    if (raise->leeway.integer)
        return MIN(floor(wanted + SLACK), ceiling);
    return MIN(coarse <= MIN(wanted * MOST_FOR_ONE_DIGIT, ceiling) ? coarse : fine, ceiling);
}

static Addition addition_of(const Source *source, const Raise *raise, Note note)
{
    note.raised_from = raise->leeway.value;
    note.raised_to = raise->to;
    note.written_out = raise->leeway.written_out;
    note.need = isnan(raise->need) ? NULL : interned("%.3g", raise->need);
    return tolerance_add(source, &raise->leeway, &note);
}

/* No directive may stand among a macro's arguments, and a long statement is not worth having twice. */
static gboolean can_be_twinned(const Source *source, const Leeway *leeway, Span lines)
{
    for (int open = token_at(source, syntax_statement_first(source, leeway->token))->parent; open != NONE;
         open = token_at(source, open)->parent)
        if (token_is(source, open, "("))
            return FALSE;
    return source_line(source, lines.end) - source_line(source, lines.start) <= MOST_LINES_TWICE;
}

void loosen_add(const Failure *failure, Note note, const char *condition, GArray *additions)
{
    const Source *source = failure->file->source;

    EACH_IN (const Raise, raise, failure->raises) {
        Addition addition = addition_of(source, raise, note);

        addition.condition = can_be_twinned(source, &raise->leeway, addition.lines) ? condition : NULL;
        g_array_append_val(additions, addition);
    }
}

GArray *loosen_candidates(const Triage *triage, const Failure *failure)
{
    const Subject subject = test_files_subject(triage->files, failure->file, failure->test);
    g_autoptr(GArray) leeways = tolerance_leeways(&subject);
    GArray *raises = g_array_new(FALSE, FALSE, sizeof(Raise));

    EACH_IN (const Leeway, leeway, leeways) {
        const double ceiling = ceiling_of(triage->config, leeway);

        if (ceiling > literal_value(leeway->value))
            g_array_append_vals(raises, &(Raise){*leeway, literal_of(leeway, ceiling), NAN, NULL}, 1);
    }
    return raises;
}

void loosen_prepare(const Triage *triage, Failure *failure)
{
    const TestFile *file = failure->file;
    const Subject subject = test_files_subject(triage->files, file, failure->test);
    g_autoptr(GArray) candidates = loosen_candidates(triage, failure);

    EACH_IN (const Raise, raise, candidates) {
        const Addition addition = addition_of(file->source, raise, (Note){.failure = ""});
        g_autoptr(GArray) only = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(Addition)), &addition, 1);
        const gboolean is_taken =
            failure->raises->len &&
            g_array_index(failure->raises, Raise, failure->raises->len - 1).leeway.token == raise->leeway.token;

        /* Only a rule can tell that a default argument is a tolerance. */
        if (!is_taken && additions_fit(subject.rules, file->source, subject.findings, only) != FIT_NONE)
            g_array_append_vals(failure->raises, raise, 1);
    }
    if (failure->raises->len)
        failure->remedy = REMEDY_LOOSEN;
}

/* The draft. */

static GBytes *with_tests_enabled(const Triage *triage, const TestFile *file, const Scan *scan)
{
    g_autoptr(GPtrArray) site_edits = site_edits_new();
    Source *source = ((const Finding *)scan->findings->pdata[0])->site->source;

    EACH (const Finding, finding, scan->findings)
        EACH (const Failure, failure, triage->failures)
            if (failure->file == file && failure->remedy == REMEDY_LOOSEN && failure->disabled_by == finding->id)
                site_edits_add(site_edits, finding, ACTION_REMOVE, NULL);
    return site_edits->len ? cleanup_apply(triage->config->rules, source, scan->findings, site_edits)
                           : g_bytes_ref(source->bytes);
}

/* Maps the id of each raised tolerance to its Raise. They stand in the same order. */
static void match_raises(const Failure *failure, const GPtrArray *found, GHashTable *raises)
{
    g_autofree char *name = gtest_enabled_name(failure->name);
    guint next = 0;

    EACH (const Finding, finding, found) {
        g_autofree char *test = gtest_enabled_name(finding->test ? finding->test : "");

        if (g_str_equal(test, name) && next < failure->raises->len)
            g_hash_table_insert(raises, (gpointer)finding->id, &g_array_index(failure->raises, Raise, next++));
    }
}

static void add_to_draft(const Triage *triage, const TestFile *file, GArray *files, GHashTable *raises)
{
    const Rules *rules = triage->config->rules;
    g_autoptr(GArray) additions = g_array_new(FALSE, FALSE, sizeof(Addition));

    EACH (const Failure, failure, triage->failures)
        if (failure->file == file && failure->remedy == REMEDY_LOOSEN)
            loosen_add(failure, (Note){.failure = ""}, NULL, additions);

    g_autoptr(GBytes) raised = additions_apply(file->source, additions);
    g_autoptr(Scan) first = raised ? scan_version(rules, file->source, raised, NULL) : NULL;
    g_autoptr(GBytes) enabled = first && first->findings->len ? with_tests_enabled(triage, file, first) : NULL;
    g_autoptr(Scan) scan = enabled ? scan_version(rules, file->source, enabled, NULL) : NULL;

    if (!scan)
        return;

    g_autoptr(GPtrArray) found = additions_found(file->scan->findings, scan->findings);
    EACH (const Failure, failure, triage->failures)
        if (failure->file == file && failure->remedy == REMEDY_LOOSEN)
            match_raises(failure, found, raises);
    g_array_append_vals(files, &(NewFile){intern(file->source->path), g_steal_pointer(&enabled)}, 1);
}

static void read_needs(const Sweep *sweep, GHashTable *raises)
{
    EACH (const Decision, decision, sweep->decisions) {
        Raise *raise = g_hash_table_lookup(raises, decision->finding->id);

        /* A test that fails at the ceiling has given its answer. */
        if (raise && decision->verdict == VERDICT_UNPROVEN &&
            decision->reason != decision->proof[OBLIGATION_CONTROL].reason)
            raise->doubt = decision->reason;
        EACH_IN (const Evidence, evidence, decision->evidence)
            if (raise && decision->verdict == VERDICT_NEEDED &&
                evidence->need > literal_value(raise->leeway.value) * (1 + SLACK))
                raise->need = fmax(raise->need, evidence->need);
    }
}

static void keep_what_helps(const Config *config, Failure *failure)
{
    for (guint i = failure->raises->len; i-- > 0;) {
        Raise *raise = &g_array_index(failure->raises, Raise, i);

        failure->unmeasured = raise->doubt ? raise->doubt : failure->unmeasured;
        if (isnan(raise->need))
            g_array_remove_index(failure->raises, i);
        else
            raise->to = literal_of(&raise->leeway, round_number(config, raise));
    }
    if (!failure->raises->len)
        failure->remedy = failure->disabled_by ? REMEDY_NONE : REMEDY_SWITCH_OFF;
}

gboolean loosen_measure(Triage *triage, Stages *stages, GError **error)
{
    g_autoptr(GHashTable) raises = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) files = new_files_new();
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    g_autoptr(GError) fault = NULL;
    git_oid draft;

    EACH (const Failure, failure, triage->failures)
        if (failure->remedy == REMEDY_LOOSEN && g_hash_table_add(done, (gpointer)failure->file))
            add_to_draft(triage, failure->file, files, raises);
    EACH_IN (const NewFile, file, files)
        interned_append(paths, file->path);
    if (files->len) {
        diagnose("measuring whether looser tolerances would do");
        if (!draft_of_files(triage->repo, &triage->files->commit, files, &draft, error))
            return FALSE;
        if (stages_run(stages, &draft, USUAL_RELEASE, (SweepOptions){.paths = paths, .only = raises, .measures = TRUE},
                       &fault)) {
            read_needs(stages->sweep, raises);
        } else if (!stages_forgive(stages, &fault,
                                   "no tolerance is loosened, since the draft with looser ones does not build")) {
            if (fault)
                g_propagate_error(error, g_steal_pointer(&fault));
            return FALSE;
        }
    }
    EACH (Failure, failure, triage->failures)
        if (failure->remedy == REMEDY_LOOSEN)
            keep_what_helps(triage->config, failure);
    return TRUE;
}
