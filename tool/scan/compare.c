#include "tool/scan/compare.h"

#include "tool/kinds/site.h"
#include <math.h>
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
    return pairs;
}

/* Whether a comment says something, other than what the test does, that `old` does not hold. */
static gboolean has_own_words(const Finding *finding, const Rules *rules, const char *old)
{
    static Pattern *two_words;
    const Site *site = finding->site;

    pattern_constant(&two_words, "\\A(?!" KEEP_MARK "\\W*\\z)\\S+\\s+\\S");
    for (guint i = 0; i < site->comments->len; i++) {
        g_autoptr(GPtrArray) sentences =
            comment_sentences(site->source, rules, g_array_index(site->comments, Comment, i));

        EACH (const Sentence, sentence, sentences) {
            g_autofree char *start = span_text(site->source, g_array_index(sentence->pieces, Span, 0));

            if (sentence->role != ROLE_DESCRIPTION && sentence->role != ROLE_CODE &&
                pattern_in(two_words, sentence->text) && !(old && strstr(old, start)))
                return TRUE;
        }
    }
    return FALSE;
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
static Decision *check(const Finding *finding, const Finding *earlier, const Rules *rules, char *const *require,
                       const char *old_text)
{
    static Pattern *link;
    const gboolean needs_issue = g_strv_contains((const char *const *)require, "issue");
    g_autofree char *what =
        earlier ? g_strdup_printf("the tolerance was loosened from %s to %s", earlier->value, finding->value)
                : g_strdup_printf("this %s is new", kind_names[finding->kind]);
    const gboolean kept = finding->kept && finding->excused;

    pattern_constant(
        &link, "https?://\\S+|(?<![\\w&])(?<!index |element )#\\d+|\\b(?!UTF|ISO|SHA)[A-Z][A-Z0-9]+-\\d+\\b|\\bb/\\d+");
    if (earlier ? !has_own_words(finding, rules, earlier->comment ? earlier->comment : old_text)
                : !finding->excused && !has_own_words(finding, rules, old_text))
        return object(finding, rules, what, earlier ? "without a new reason" : "and gives no reason", needs_issue);
    if (!kept && !finding->sdk_version && g_strv_contains((const char *const *)require, "sdk_version"))
        return object(finding, rules, what, "and names no SDK version", needs_issue);
    if (!kept && needs_issue && !pattern_in(link, finding->comment) && !pattern_in(link, finding->stated_reason))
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
        Decision *objection =
            is_new ? check(finding, earlier, rules, require, g_hash_table_lookup(old_texts, finding->file)) : NULL;

        if (objection)
            g_ptr_array_add(failing, objection);
    }
    return failing;
}
