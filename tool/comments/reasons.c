/* An excuse is a reason. Other words are one if they can be about nothing but the workaround, or sound like one. */

#include "tool/comments/sentences.h"
#include <string.h>

enum { LONGEST_RUN = 200 }; /* of tests under one comment */

static const Finding *finding_of(const NewFinding *added)
{
    return added->findings->pdata[added->index];
}

static gboolean is_new(const Source *source, const Sentence *sentence, const char *old)
{
    g_autofree char *start = span_text(source, g_array_index(sentence->pieces, Span, 0));

    return !old || !strstr(old, start);
}

static gboolean sounds_like_a_reason(const Rules *rules, const char *text)
{
    const Pattern *cue =
        PATTERN("(?i)\\b(?:todo|fixme|because|since|due to|until|once|wait\\w*|pending|blocked|needs?|requires?|"
                "cannot|not yet|no longer|lacks?|too \\w+|issues?|problems?|errors?|(?:loses?|lower|limited) precision|"
                "rounds|slow\\w*|manual\\w*|can enable)\\b|n't\\b|https?://|(?<!\\w)#\\d{2}|\\b(?-i:[A-Z]{2,}-\\d{3})");
    const Pattern *label = PATTERN("(?i)\\A(?:\\S+ ){0,2}(?:toleranc\\w+|error)\\W*\\z");

    return !pattern_in(label, text) && (pattern_in(cue, text) || wording_states_failure(rules, text));
}

/* Whether unrecognised words in this comment are there for the workaround. By a value they may be its label, and above
 * a new test or a call they may describe that. */
static gboolean can_only_excuse(const NewFinding *added, Comment comment, const char *text)
{
    const Pattern *more_than_a_label = PATTERN("(?:\\S+ +){4}\\S");
    const Finding *finding = finding_of(added);

    if (finding->value)
        return comment.bond == BOND_LABEL && pattern_in(more_than_a_label, text);
    return comment.bond != BOND_NEARBY || added->is_all_that_is_new;
}

static gboolean has_own_words(const NewFinding *added)
{
    const Pattern *two_words = PATTERN("\\A(?!" KEEP_MARK "\\W*\\z)\\S+\\s+\\S");
    const Site *site = finding_of(added)->site;
    const char *old = added->old_comment ? added->old_comment : added->old_text;

    for (guint i = 0; i < site->comments->len; i++) {
        const Comment comment = g_array_index(site->comments, Comment, i);
        g_autoptr(GPtrArray) sentences = comment_sentences(site->source, added->rules, comment);

        EACH (const Sentence, sentence, sentences)
            if (sentence->role != ROLE_DESCRIPTION && sentence->role != ROLE_CODE &&
                pattern_in(two_words, sentence->text) && is_new(site->source, sentence, old) &&
                (sentence->role != ROLE_OTHER || sounds_like_a_reason(added->rules, sentence->text) ||
                 can_only_excuse(added, comment, sentence->text)))
                return TRUE;
    }
    return FALSE;
}

/* "Tests a bug of SDK 2.25" may excuse a test, but only if it was written for that: not if the file said so before. */
static gboolean says_more_than_a_description(const NewFinding *added)
{
    const Finding *finding = finding_of(added);

    if (finding->stated_reason || finding->kept)
        return TRUE;
    EACH_IN (const Comment, comment, finding->site->comments) {
        g_autoptr(GPtrArray) sentences = comment_sentences(finding->site->source, added->rules, *comment);

        EACH (const Sentence, sentence, sentences)
            if (sentence->role == ROLE_EXCUSE ||
                (sentence->role == ROLE_DOUBT && !rules_say(added->rules, WORDS_DESCRIPTION, sentence->text)))
                return TRUE;
    }
    return FALSE;
}

/* What is asked of a comment that is not the finding's own. */
typedef enum { ASK_NEW = 1 << 0, ASK_PLURAL = 1 << 1 } Ask;

/* For a tolerance it has to speak of accuracy, since an excuse may be for another workaround. */
static char *reason_in(const NewFinding *added, Comment block, unsigned asked)
{
    const Pattern *plural = PATTERN("(?i)\\b(?:tests|cases|these|below|following)\\b");
    const Pattern *accuracy = PATTERN("(?i)\\b(?:relax|loose[nr]|inaccura|less (?:accurate|precise)|"
                                      "(?:need|requir|increas|higher|larger).{0,40}\\btolerance)");
    const Pattern *anothers = PATTERN("(?m)^\\w*" TEST_OPENING "|" KEEP_MARK);
    const Finding *finding = finding_of(added);
    g_autofree char *text = comment_text(finding->site->source, block);
    g_autoptr(GPtrArray) sentences = comment_sentences(finding->site->source, added->rules, block);

    /* It belongs to a test that is commented out, or is a mark, which has its own reach. */
    if ((asked & ASK_PLURAL && !pattern_in(plural, text)) || pattern_in(anothers, text))
        return NULL;
    EACH (const Sentence, sentence, sentences) {
        const gboolean excuses = finding->value
                                     ? sentence->role != ROLE_DESCRIPTION && pattern_in(accuracy, sentence->text)
                                     : sentence->role == ROLE_EXCUSE;

        if (excuses &&
            (!(asked & ASK_NEW || added->loosened) || is_new(finding->site->source, sentence, added->old_text)))
            return g_steal_pointer(&text);
    }
    return NULL;
}

/* The comments between a test and the code before it. */
static char *reason_above(const NewFinding *added, const Test *test, unsigned asked)
{
    const Source *source = finding_of(added)->site->source;
    const Span gap = {token_at(source, test->macro - 1)->span.end, token_at(source, test->macro)->span.start};
    const Comment all = comment_within(source, gap, BOND_NEARBY);
    char *reason = NULL;

    for (int first = all.first, end = all.first + all.count; !reason && first < end;) {
        const Comment block = comment_block(source, first, end);

        if (source_starts_line(source, comment_at(source, first).start))
            reason = reason_in(added, block, asked);
        first += block.count;
    }
    return reason;
}

/* Above its test, or above an unbroken run of tests with such a workaround that leads to it. */
static char *reason_over_run(const NewFinding *added)
{
    const Finding *finding = finding_of(added);
    const Test *test = finding->site->test;
    char *reason = reason_above(added, test, finding->value ? ASK_NEW : 0);

    for (guint i = added->index; !reason && i-- > 0 && added->index - i < LONGEST_RUN;) {
        const Finding *other = added->findings->pdata[i];
        const Test *before = other->site->test;

        if (other->site->source != finding->site->source)
            break;
        if (!before || before >= test || !other->value != !finding->value)
            continue;
        if (test - before > 1 && before->end != test[-1].end)
            break;
        test = before;
        reason = reason_above(added, test, ASK_PLURAL);
    }
    return reason;
}

/* The heading of its section, if the same commit wrote that. */
static char *reason_in_heading(const NewFinding *added)
{
    const Site *site = finding_of(added)->site;
    Comment heading = {0};

    for (Comment next = comment_next_apart(site->source, 0);
         next.count && comment_at(site->source, next.first).start < site->span.start;
         next = comment_next_apart(site->source, next.first + next.count))
        heading = next;
    return reason_in(added, heading, ASK_NEW | ASK_PLURAL);
}

/* Between the finding and the start of its test, or the workaround before it. */
static char *reason_earlier_in_test(const NewFinding *added)
{
    const Site *site = finding_of(added)->site;
    const Site *before = added->index ? ((const Finding *)added->findings->pdata[added->index - 1])->site : NULL;
    const guint start = before && before->test == site->test ? source_next_line(site->source, before->extent.end)
                                                             : token_at(site->source, site->test->macro)->span.start;

    if (start >= site->span.start)
        return NULL;
    return reason_in(added, comment_within(site->source, (Span){start, site->span.start}, BOND_NEARBY), ASK_NEW);
}

char *reason_find(const NewFinding *added)
{
    const Finding *finding = finding_of(added);

    if ((finding->noted && g_strcmp0(finding->comment, added->old_comment) != 0) ||
        (finding->excused && !added->loosened && says_more_than_a_description(added)) || has_own_words(added))
        return g_strjoin("\n", finding->comment ? finding->comment : "", finding->stated_reason, NULL);
    if (!finding->site->test)
        return NULL;

    char *reason = reason_earlier_in_test(added);
    reason = reason ? reason : reason_over_run(added);
    return reason ? reason : reason_in_heading(added);
}
