/* The Decisions that report a quarantine. Each is on the finding that a scan of the new file gives, so it has the id
 * by which later sweeps know it. */
#include "tool/cleanup/additions.h"
#include "tool/frameworks/gtest.h"
#include "tool/quarantine/triage.h"
#include <math.h>

static const char *enabled(const char *name)
{
    g_autofree char *plain = gtest_enabled_name(name);

    return intern(plain);
}

/* Failures that differ only in their figures and in their test's name have one cause, unless one is a matter of
 * tolerance. */
static const char *cause_of(const SeenTest *seen, const Finding *finding, const GPtrArray *earlier)
{
    g_autoptr(GString) text = g_string_new(seen->detail ? seen->detail : "no message");

    g_string_replace(text, seen->instance, "...", 0);

    g_autofree char *masked = pattern_replace(PATTERN("(?<![A-Za-z_])-?\\d[\\w.+-]*"), text->str, "N");
    EACH (const Decision, decision, earlier) {
        g_autofree char *other = pattern_replace(PATTERN("(?<![A-Za-z_])-?\\d[\\w.+-]*"), decision->cause, "N");

        if (g_strcmp0(masked, other) == 0 && !finding->value == !decision->finding->value)
            return decision->cause;
    }
    return intern(text->str);
}

static Decision *decision_on(const Finding *finding, Claim green)
{
    Decision *decision = decision_new(finding);

    decision->verdict = finding->says_flaky && finding->noted ? VERDICT_FLAKY : VERDICT_NEEDED;
    for (Obligation obligation = 0; obligation < OBLIGATION_COUNT; obligation++)
        decision->proof[obligation] =
            (Claim){obligation, STATE_OPEN, "it was not examined", "`unskip verify` tries to remove it"};
    decision->proof[OBLIGATION_GREEN] = green;
    return decision;
}

static void add_evidence(Decision *decision, const SeenTest *seen)
{
    const gboolean comes_and_goes = seen->conduct == CONDUCT_COMES_AND_GOES;

    g_array_append_vals(decision->evidence,
                        &(Evidence){.target = seen->target ? seen->target : "CI",
                                    .suite = seen->suite ? seen->suite : "",
                                    .sdk = seen->sdk,
                                    .result = comes_and_goes ? RESULT_FLAKY : RESULT_FAILED,
                                    .runs = seen->runs,
                                    .passes = seen->runs - seen->failures,
                                    .need = NAN,
                                    .headroom = NAN,
                                    .detail = seen->detail},
                        1);
}

static void give_reason(Decision *decision)
{
    g_autoptr(GPtrArray) targets = g_ptr_array_new();
    guint failures = 0;
    guint runs = 0;

    EACH_IN (const Evidence, evidence, decision->evidence) {
        interned_add(targets, intern(evidence->target));
        failures += evidence->runs - evidence->passes;
        runs += evidence->runs;
    }

    g_autofree char *names = strings_join(targets, ", ");
    decision->reason = interned("it failed %u of %u run%s on %s", failures, runs, plural(runs), names);
    decision->proof[OBLIGATION_REPEATED] =
        (Claim){OBLIGATION_REPEATED, STATE_FAILED, decision->reason, "sweep again with the next SDK"};
}

static const char *addition_of(const Failure *failure, const Finding *finding)
{
    g_autoptr(GPtrArray) instances = g_ptr_array_new();
    gboolean some_stay = FALSE;

    if (finding->raised_from)
        return interned("Loosen %s in %s to %s", finding->raised_from, failure->name, finding->value);
    if (!failure->test)
        return interned("List %s", failure->name);
    EACH_IN (const SeenTest, seen, failure->seen)
        if (seen_test_is_treatable(seen))
            interned_add(instances, seen->instance);
    EACH_IN (const SeenTest, seen, failure->seen)
        some_stay |= !interned_in(instances, seen->instance);

    g_autofree char *names = strings_join(instances, ", ");
    return interned("Switch off %s", some_stay ? names : failure->name);
}

static gboolean is_meant_by(const Triage *triage, const Finding *finding, const SeenTest *seen)
{
    EACH_IN (const Traits, traits, triage->targets)
        if (traits->name == seen->target)
            return strings_contain(finding->platforms, traits->label);
    return TRUE;
}

static Decision *decision_for(const Triage *triage, const Failure *failure, const Finding *finding, Claim green)
{
    Decision *decision = decision_on(finding, green);

    decision->addition = addition_of(failure, finding);
    EACH_IN (const SeenTest, seen, failure->seen) {
        if (!seen_test_is_treatable(seen) || !is_meant_by(triage, finding, seen))
            continue;
        add_evidence(decision, seen);
        interned_add(decision->tests, seen->instance);
    }
    give_reason(decision);
    EACH_IN (const Raise, raise, failure->raises) {
        if (g_strcmp0(raise->to, finding->value) != 0)
            continue;
        EACH_IN (Evidence, evidence, decision->evidence) {
            evidence->need = raise->need;
            evidence->need_measured = TRUE;
            evidence->headroom = 1 - raise->need / finding->number;
        }
    }
    if (finding->raised_from && decision->evidence->len)
        decision->reason =
            interned("%s, and needs %.3g", decision->reason, g_array_index(decision->evidence, Evidence, 0).need);
    if (failure->unmeasured && !finding->raised_from)
        strings_add(decision->notes, interned("a looser tolerance could not be tried: %s", failure->unmeasured));
    if (!failure->is_exact)
        strings_add(decision->notes, "its removal will leave the same code, but not the very same bytes");
    return decision;
}

Scan *outcome_add(const Triage *triage, const NewFile *file, Claim green, GPtrArray *decisions)
{
    const TestFile *before = test_files_get(triage->files, file->path);
    Scan *scan = scan_version(triage->config->rules, before->source, file->content, NULL);
    g_autoptr(GPtrArray) found = additions_found(before->scan->findings, scan->findings);

    EACH (const Finding, finding, found) {
        EACH (const Failure, failure, triage->failures) {
            if (failure->file != before || failure->remedy == REMEDY_NONE ||
                enabled(failure->name) != enabled(failure->test ? finding->test ? finding->test : "" : finding->name))
                continue;

            Decision *decision = decision_for(triage, failure, finding, green);
            decision->cause = cause_of(failure_first(failure), finding, decisions);
            g_ptr_array_add(decisions, decision);
            break;
        }
    }
    return scan;
}

Decision *outcome_of_restored(const Finding *finding, const SeenTest *seen, Claim green)
{
    Decision *decision = decision_on(finding, green);

    decision->restores = TRUE;
    decision->addition = interned("Restore the workaround for %s", enabled(finding->name));
    decision->cause = seen->detail;
    add_evidence(decision, seen);
    give_reason(decision);
    strings_add(decision->notes, "a cleanup of unskip's had changed it, and it is held from now on");
    return decision;
}
