/* What a finding's comments, reason string and name say: since when, where, and whether it is off on purpose. */
#include "tool/comments/keep.h"
#include "tool/comments/nearby_comments.h"
#include "tool/comments/purpose.h"
#include "tool/comments/quoted.h"
#include <string.h>

static void read_version(Finding *finding, const Rules *rules, const char *text)
{
    if (!finding->sdk_version)
        finding->sdk_version = wording_version(rules, text);
}

static void read_comment(Finding *finding, const Rules *rules, Comment comment)
{
    const Source *source = finding->site->source;
    g_autoptr(GPtrArray) sentences = comment_sentences(source, rules, comment);

    EACH (const Sentence, sentence, sentences) {
        if (sentence->role == ROLE_ANNOTATION || sentence->role == ROLE_CODE ||
            pattern_in(PATTERN(KEEP_MARK), sentence->text))
            continue;
        finding->excused |= sentence->role == ROLE_EXCUSE || sentence->role == ROLE_DOUBT;
        if (sentence->role != ROLE_DESCRIPTION)
            read_version(finding, rules, sentence->text);
    }
}

/* The words of the test or helper that was last asked about. */
typedef struct {
    int first; /* its first token, or NONE */
    GHashTable *words;
} OwnWords;

/* Adds each part of the names in a text, and each two or three in a row, in lower case: TestMaxPool has "pool" and
 * "maxpool". */
static void add_words(GHashTable *words, const char *text, Span span)
{
    const Pattern *part = PATTERN("[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\\d+");
    Span before[2] = {{0, 0}, {0, 0}};
    Match match;

    for (guint at = span.start; pattern_find(part, text, span.end, at, &match); at = match_next(&match)) {
        const Span word = match.groups[0];
        const guint pair = before[0].end == word.start && before[0].end ? before[0].start : word.start;
        const guint triple = before[1].end == pair && before[1].end ? before[1].start : pair;

        g_hash_table_add(words, g_ascii_strdown(text + word.start, word.end - word.start));
        g_hash_table_add(words, g_ascii_strdown(text + pair, word.end - pair));
        g_hash_table_add(words, g_ascii_strdown(text + triple, word.end - triple));
        before[1] = before[0];
        before[0] = word;
    }
}

/* The finding's test, or the helper that it stands in; `first` is NONE without either. A list's function is no
 * helper, since it names all other entries too. */
static Range own_code(const Finding *finding)
{
    const Site *site = finding->site;
    const gboolean is_entry = site->variable != NONE && !finding->value;
    const int body = site->test || !site->source->tokens->len ? NONE : syntax_function(site->source, site->anchor);

    if (site->test)
        return (Range){site->test->macro, MAX(site->test->close, site->test->end)};
    return body == NONE || is_entry ? (Range){NONE, NONE} : (Range){body, token_at(site->source, body)->match};
}

/* Whether its own name or code has the first word of a tag. A string with spaces may be the excuse itself. */
static gboolean is_own_word(OwnWords *own, const Finding *finding, const char *tag)
{
    const Source *source = finding->site->source;
    const Range code = own_code(finding);
    g_autofree char *word = g_strndup(tag, strcspn(tag, "-"));

    if (code.first == NONE || code.first != own->first) {
        own->first = code.first;
        g_hash_table_remove_all(own->words);
        add_words(own->words, finding->name, (Span){0, (guint)strlen(finding->name)});
        for (int i = MAX(code.first, 0); i <= code.last; i++) {
            const Span span = token_at(source, i)->span;

            if (!memchr(source->text + span.start, ' ', span.end - span.start))
                add_words(own->words, source->text, span);
        }
    }
    return g_hash_table_contains(own->words, word);
}

/* An entry runs with its list's provider anyway, so that is no place to ask a target for. */
static void add_place(Finding *finding, OwnWords *own, const char *place)
{
    g_auto(GStrv) tags = g_strsplit(place, " ", -1);
    g_autoptr(GPtrArray) kept = strings_new();

    for (char **tag = tags; *tag; tag++)
        if (**tag != PLACE_GUESS || !is_own_word(own, finding, *tag + 1))
            strings_add(kept, *tag + (**tag == PLACE_GUESS));

    g_autofree char *platform = strings_join(kept, " ");
    if (kept->len && !strings_contain(finding->providers, platform))
        strings_add(finding->platforms, platform);
}

static void apply_hints(Finding *finding, OwnWords *own, const FailureHints *hints)
{
    const GPtrArray *places = hints->marked ? hints->marked : hints->places;

    finding->says_flaky |= hints->flaky;
    if (places)
        EACH (const char, place, places)
            add_place(finding, own, place);
    purpose_hold(finding, "a comment near it", hints->warning);
    if (!finding->excused && finding->site->test && finding->site->anchor <= finding->site->test->close)
        purpose_hold(finding, "a comment near it", hints->purpose);
}

static void read_finding(Finding *finding, const NearbyComments *nearby, const Rules *rules, OwnWords *own)
{
    const Site *site = finding->site;
    g_auto(FailureHints) hints = {0};
    g_autofree char *reason =
        finding->stated_reason ? text_plain_spaces(finding->stated_reason, strlen(finding->stated_reason)) : NULL;

    if (reason) {
        finding->excused = TRUE;
        read_version(finding, rules, reason);
    }
    EACH_IN (const Comment, comment, site->comments)
        read_comment(finding, rules, *comment);
    purpose_read(finding, rules);
    nearby_comments_read(nearby, site, reason, &hints);
    apply_hints(finding, own, &hints);

    g_autofree char *variable = token_text(site->source, site->variable);
    finding->says_flaky |= rules_say(rules, WORDS_FLAKY, finding->name) || pattern_in(PATTERN("(?i)flaky"), variable);
}

static void quote_note(Finding *finding)
{
    g_autofree char *others = finding->comment;
    g_autofree char *note = comment_text(finding->site->source, finding->site->note);

    finding->comment = others ? g_strconcat(others, "\n", note, NULL) : g_steal_pointer(&note);
}

void reading_apply(Source *source, const Rules *rules, const GPtrArray *findings, GPtrArray *warnings)
{
    g_autoptr(NearbyComments) nearby = findings->len ? nearby_comments_new(source, rules) : NULL;
    g_autoptr(GHashTable) words = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) heads = g_hash_table_new(NULL, NULL);
    OwnWords own = {NONE, words};

    EACH (Finding, finding, findings) {
        finding->comment = quoted_comment(finding, heads);
        if (finding->noted)
            quote_note(finding);
        else
            read_finding(finding, nearby, rules, &own);
    }
    keep_apply(source, findings, warnings);
}
