#include "tool/scan/compare.h"

#include "tool/frameworks/gtest.h"
#include "tool/kinds/kind.h"
#include "tool/scan/identity.h"
#include <string.h>

/* From the surest way to recognise a finding to the loosest. Values come first, so that an override added beside an
 * old one is not taken for the old one, loosened. */
typedef enum { BY_ID_AND_VALUE, BY_NAME_AND_VALUE, BY_CONTENT_AND_VALUE, BY_ID, BY_FINGERPRINT, BY_NAME, WAYS } Way;

static char *key_of(const Finding *finding, Way way)
{
    g_autofree char *providers = strings_join(finding->providers, ",");
    const char *const marks[WAYS] = {finding->id, finding->name,        finding->content,
                                     finding->id, finding->fingerprint, finding->name};

    return g_strdup_printf("%d %s %s %g", finding->kind, providers, marks[way], way < BY_ID ? finding->number : 0);
}

enum { LIKENESS_BITS = 4096, MOST_RENAME_PAIRS = 10000 };
#define LEAST_LIKENESS 0.6

/* How alike two texts are, from 0 to 1, by the runs of three letters that they share. */
static double likeness(const char *first, const char *second)
{
    const char *const texts[] = {first, second};
    guint8 seen[LIKENESS_BITS] = {0};
    guint counts[4] = {0};

    for (int side = 0; side < 2; side++)
        for (const guchar *at = (const guchar *)texts[side]; at[0] && at[1] && at[2]; at++)
            seen[(at[0] * 961U + at[1] * 31U + at[2]) % LIKENESS_BITS] |= 1 << side;
    for (int i = 0; i < LIKENESS_BITS; i++)
        counts[seen[i]]++;
    return counts[3] ? 2.0 * counts[3] / (counts[1] + counts[2] + 2 * counts[3]) : 0;
}

/* The test's name without its suite and prefix, or else its code. */
static char *test_text(const Finding *finding, gboolean body)
{
    const Site *site = finding->site;

    if (body && site->test->body != NONE)
        return tokens_text(site->source, site->test->body, MAX(site->test->body, site->test->end));

    g_autofree char *name = token_text(site->source, site->test->name);
    return gtest_enabled_name(name);
}

/* 0 unless the old finding's test is gone, and the new one's was not there. */
static double rename_likeness(const Finding *old, const Finding *new)
{
    const Source *before = old->site->source;
    const Source *after = new->site->source;
    double best = 0;

    if (identity_test_in(old, after->text, after->length) || identity_test_in(new, before->text, before->length))
        return 0;
    for (int body = FALSE; body <= TRUE; body++) {
        g_autofree char *old_text = test_text(old, body);
        g_autofree char *new_text = test_text(new, body);

        best = MAX(best, likeness(old_text, new_text));
    }
    return best;
}

/* Pairs what is left in tests that were renamed and edited at once. */
static void pair_renamed(const GPtrArray *before, const GPtrArray *after, GHashTable *pairs, GHashTable *used)
{
    guint tried = 0;

    EACH (Finding, finding, after) {
        Finding *best = NULL;
        double best_likeness = LEAST_LIKENESS;

        if (!finding->site->test || g_hash_table_contains(pairs, finding))
            continue;
        EACH (Finding, old, before) {
            if (old->kind != finding->kind || !old->site->test || g_hash_table_contains(used, old) ||
                !g_str_equal(old->file, finding->file) || tried++ > MOST_RENAME_PAIRS)
                continue;

            const double alike = rename_likeness(old, finding);
            best = alike > best_likeness ? old : best;
            best_likeness = MAX(alike, best_likeness);
        }
        if (best) {
            g_hash_table_insert(pairs, finding, best);
            g_hash_table_add(used, best);
        }
    }
}

/* Maps each finding of `after` to its earlier self. Each earlier finding is used once, so a copy counts as new. */
static GHashTable *pair_up(const GPtrArray *before, const GPtrArray *after)
{
    GHashTable *pairs = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) used = g_hash_table_new(NULL, NULL);

    for (Way way = 0; way < WAYS; way++) {
        g_autoptr(GHashTable) waiting =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);

        for (guint i = before->len; i-- > 0;) {
            if (g_hash_table_contains(used, before->pdata[i]))
                continue;

            char *key = key_of(before->pdata[i], way);
            GPtrArray *same = g_hash_table_lookup(waiting, key);
            same = same ? g_ptr_array_ref(same) : g_ptr_array_new();
            g_ptr_array_add(same, before->pdata[i]);
            g_hash_table_insert(waiting, key, same);
        }
        EACH (Finding, finding, after) {
            g_autofree char *key = key_of(finding, way);
            GPtrArray *same = g_hash_table_lookup(waiting, key);

            if (!same || !same->len || g_hash_table_contains(pairs, finding))
                continue;
            g_hash_table_insert(pairs, finding, same->pdata[same->len - 1]);
            g_hash_table_add(used, g_ptr_array_remove_index(same, same->len - 1));
        }
    }
    pair_renamed(before, after, pairs, used);
    return pairs;
}

static Decision *object(const Finding *finding, const Rules *rules, const char *what, const char *lack,
                        gboolean with_issue)
{
    const char *sdk = rules->sdk_names->len ? rules->sdk_names->pdata[0] : "";
    Decision *decision = decision_new(finding);

    decision->reason = interned("%s %s", what, lack);
    decision->help =
        interned("say why in a comment right above it, such as\n    %s %s%s%s SDK 2.35: the output "
                 "differs by one step.%s",
                 finding->site->comment_mark, finding->value ? "Needs this tolerance since" : "Fails since",
                 *sdk ? " " : "", sdk, with_issue ? " See issue #1234." : "");
    return decision;
}

/* NULL if nothing is lacking. */
static Decision *check(const NewFinding *added, const Finding *earlier, char *const *require)
{
    const Finding *finding = added->findings->pdata[added->index];
    const Rules *rules = added->rules;
    g_autofree char *reason = reason_find(added);
    const gboolean needs_issue = g_strv_contains((const char *const *)require, "issue");
    g_autofree char *what =
        earlier ? g_strdup_printf("the tolerance was loosened from %s to %s", earlier->value, finding->value)
                : g_strdup_printf("this %s is new", kind_names[finding->kind]);
    const gboolean kept = finding->kept && finding->excused;

    if (!reason)
        return object(finding, rules, what, earlier ? "without a new reason" : "and gives no reason", needs_issue);

    g_autofree char *version = wording_version(rules, reason);
    if (!kept && !finding->sdk_version && !version && g_strv_contains((const char *const *)require, "sdk_version"))
        return object(finding, rules, what, "and names no SDK version", needs_issue);
    if (!kept && needs_issue && !wording_links_issue(finding->comment) && !wording_links_issue(reason))
        return object(finding, rules, what, "and links no issue", TRUE);
    return NULL;
}

GPtrArray *compare_findings(const GPtrArray *before, const GPtrArray *after, GHashTable *old_texts, const Rules *rules,
                            char *const *require)
{
    g_autoptr(GHashTable) pairs = pair_up(before, after);
    GPtrArray *failing = decisions_new();

    EACH (Finding, finding, after) {
        const Finding *earlier = g_hash_table_lookup(pairs, finding);
        /* Without a default to exceed, a new bound is just how a test is written. */
        const gboolean overrides = !finding->value || finding->number > rule_default(finding->rule);
        const gboolean is_new =
            earlier ? finding->number > earlier->number && (overrides || !finding->rule->default_value) : overrides;
        if (!is_new)
            continue;

        const char *old = g_hash_table_lookup(old_texts, finding->file);
        const NewFinding added = {.rules = rules,
                                  .findings = after,
                                  .index = finding_index,
                                  .old_text = old,
                                  .old_comment = earlier ? earlier->comment : NULL,
                                  .loosened = earlier != NULL,
                                  .is_all_that_is_new =
                                      kind_of(finding)->listed || (old && identity_test_in(finding, old, strlen(old)))};
        Decision *objection = check(&added, earlier, require);
        if (objection)
            g_ptr_array_add(failing, objection);
    }
    return failing;
}
