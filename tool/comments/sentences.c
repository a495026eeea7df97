/* Cuts a comment into sentences, and tells what each is there for: by its words, and then by its neighbours. */
#include "tool/comments/sentences.h"

#include <string.h>

static void sentence_free(gpointer data)
{
    Sentence *sentence = data;

    g_free(sentence->text);
    g_array_unref(sentence->pieces);
    g_free(sentence);
}

static Sentence *extend(GPtrArray *sentences, Sentence *sentence, const Source *source, Span piece)
{
    g_autofree char *words = text_plain_spaces(source->text + piece.start, piece.end - piece.start);

    if (!sentence) {
        sentence = g_new0(Sentence, 1);
        sentence->role = ROLE_OTHER;
        sentence->pieces = g_array_new(FALSE, FALSE, sizeof(Span));
        g_ptr_array_add(sentences, sentence);
    }

    g_autofree char *before = sentence->text;
    sentence->text = g_strconcat(before ? before : "", before ? " " : "", words, NULL);
    g_array_append_val(sentence->pieces, piece);
    return sentence;
}

/* Comments often leave out the full stop, so a line goes on only if it or the one before it shows that it does. */
static gboolean continues(const Rules *rules, const Sentence *open, const char *line)
{
    const Pattern *dangling =
        PATTERN("(?i)(?:[,(]|\\b(?:the|an?|of|with|on|in|to|and|or|because|since|when|"
                "for|from|by|is|are|that|after|but|than|under|"
                "not|no|be|been|has|have|was|were|as|at|into|its|which|while|until|once|supports?|uses?|returns?))$");
    const Pattern *ended = PATTERN("[.!?:]$");
    Match excuse;

    if (pattern_in(dangling, open->text))
        return TRUE;
    if (pattern_in(ended, open->text) || g_ascii_isupper(*line))
        return FALSE;
    /* "Test the bias" and then "fails on v2.17" are two thoughts. */
    return !pattern_find(rules->words[WORDS_EXCUSE], line, strlen(line), 0, &excuse) || excuse.groups[0].start > 0 ||
           !rules_say(rules, WORDS_DESCRIPTION, open->text);
}

/* Takes a directive off the front or the end of a line, as a sentence of its own. */
static gboolean split_directive(GPtrArray *sentences, const Source *source, Span *line)
{
    const Pattern *pattern =
        PATTERN("\\A(?:" RANGE_DIRECTIVE "|" LINE_DIRECTIVE ")|(?:" RANGE_DIRECTIVE "|" LINE_DIRECTIVE ")\\z");
    Match match;

    if (!span_matches(source, *line, pattern, &match))
        return FALSE;

    const Span directive = {line->start + match.groups[0].start, line->start + match.groups[0].end};
    extend(sentences, NULL, source, directive)->role = ROLE_CODE;
    *line = directive.start == line->start ? (Span){directive.end, line->end} : (Span){line->start, directive.start};
    while (line->start < line->end && source->text[line->start] == ' ')
        line->start++;
    while (line->start < line->end && source->text[line->end - 1] == ' ')
        line->end--;
    return TRUE;
}

static GPtrArray *split_sentences(const Source *source, const Rules *rules, Comment comment)
{
    const Pattern *stop = PATTERN("(?<!e\\.g|i\\.e|vs|\\.)[.!?]\\K +(?=[A-Z])");
    const Pattern *code = PATTERN(
        "^(?:[\\w:<>.-]+ ?\\(.*\\)[;,]|\\{.*\\},?|\".*\",)(?:\\s*(?://|#).*)?$|\\\\$|^" RETRY_MARK "|^" ON_MARK);
    g_autoptr(GArray) lines = comment_all_lines(source, comment);
    GPtrArray *sentences = g_ptr_array_new_with_free_func(sentence_free);
    Sentence *open = NULL;
    guint paragraph = 0;
    gboolean in_note = FALSE;

    for (guint i = 0; i < lines->len; i++) {
        Span rest = g_array_index(lines, Span, i);
        const guint known = sentences->len;

        paragraph += rest.start == rest.end;
        open = split_directive(sentences, source, &rest) ? NULL : open;

        g_autofree char *line = span_text(source, rest);
        const gboolean annotation = g_str_has_prefix(line, ANNOTATION_OPENING);
        Match gap;

        in_note = *line && (in_note || g_str_has_prefix(line, NOTE_OPENING));
        if (annotation || in_note || pattern_in(code, line)) {
            in_note &= !g_str_has_suffix(line, "\"");
            extend(sentences, NULL, source, rest)->role = annotation ? ROLE_ANNOTATION : ROLE_CODE;
            *line = '\0';
        }
        if (!*line || (open && !continues(rules, open, line)))
            open = NULL;
        for (; *line && pattern_find(stop, source->text, rest.end, rest.start, &gap); rest.start = gap.groups[0].end) {
            extend(sentences, open, source, (Span){rest.start, gap.groups[0].start});
            open = NULL;
        }
        if (*line)
            open = extend(sentences, open, source, rest);
        for (guint n = known; n < sentences->len; n++)
            ((Sentence *)sentences->pdata[n])->paragraph = paragraph;
    }
    return sentences;
}

/* Whether a sentence right after an excuse goes on about the same failure. */
static gboolean is_sequel(const Rules *rules, const char *text)
{
    const Pattern *pattern = PATTERN(
        "(?i)^(?:however|but|so|here|instead|otherwise|therefore|(?:most )?likely|probably|possibly|maybe|perhaps|"
        "apparently|seems|looks like|seen|only (?:on|with|in|when|happens)|also on|tracked|reported|(?:root "
        ")?cause|reason|"
        "remove (?:this|when|once)|revert|revisit|the (?:issue|problem|error|(?:root )?cause|fix|reason)|"
        "(?:it|this|that)(?:'s| is| was| may be| might be) "
        "(?:likely|probably|caused|due|because|related|tracked|unclear|a known)|"
        "(?:it|this) (?:seems|looks|appears|(?:only )?happens|works|worked|passes|used to|started))\\b|"
        "\\bcan still\\b|, but\\b|\\?$|(?<!\\w)#\\d{2}|\\b(?-i:(?!UTF|ISO|SHA|IEEE)[A-Z]{2,}-\\d{3})");

    return pattern_in(pattern, text) || rules_say(rules, WORDS_FAILURE, text);
}

/* "Example:" or "Verbose logs:" */
static gboolean is_caption(const char *text)
{
    return pattern_in(PATTERN("(?i)^(?:\\w+ )?(?:examples?|e\\.g\\.|logs?|messages?|details|(?:back|stack )?trace):$"),
                      text);
}

static gboolean is_quoted_assertion(const Sentence *previous, const Sentence *sentence)
{
    return sentence->role == ROLE_CODE && !g_str_has_suffix(previous->text, ".") &&
           pattern_in(PATTERN("^(?:ASSERT|EXPECT|CHECK|REQUIRE|assert)"), sentence->text);
}

static gboolean tells_of_failure(const Sentence *sentence)
{
    return sentence && (sentence->role == ROLE_EXCUSE || sentence->role == ROLE_LOG);
}

static gboolean share_line(const Source *source, const Sentence *first, const Sentence *second)
{
    return source_line_end(source, g_array_index(first->pieces, Span, first->pieces->len - 1).end) >
           g_array_index(second->pieces, Span, 0).start;
}

/* A test's description speaks of bugs too: those that it guards against. */
static gboolean only_names_a_bug(const Rules *rules, const Sentence *sentence)
{
    g_autoptr(GString) rest = g_string_new(sentence->text);

    return g_string_replace(rest, " bug", "", 0) && !rules_say(rules, WORDS_EXCUSE, rest->str) &&
           !pattern_in(rules->sdk_version, rest->str);
}

/* After "Tests a workaround", "This workaround" is the test's subject, and says nothing of why the test is off. */
static gboolean is_excuse(const Rules *rules, const char *text, const char *described)
{
    const Pattern *pointing = PATTERN("(?i)\\bth(?:e|is|at|ese|ose) \\z");
    Match match;

    for (guint at = 0; pattern_find(rules->words[WORDS_EXCUSE], text, strlen(text), at, &match);
         at = match_next(&match)) {
        const Span found = match.groups[0];
        g_autofree char *word = g_strndup(text + found.start, found.end - found.start);

        if (!strcasestr(described, word) || !pattern_find(pointing, text, found.start, 0, NULL) ||
            pattern_in(rules->sdk_version, text))
            return TRUE;
    }
    return FALSE;
}

static void read_words(const Rules *rules, const GPtrArray *sentences)
{
    g_autoptr(GString) described = g_string_new(NULL);

    EACH (Sentence, sentence, sentences) {
        if (sentence->role != ROLE_OTHER)
            continue;
        if (rules_say(rules, WORDS_DESCRIPTION, sentence->text)) {
            sentence->role = ROLE_DESCRIPTION;
            g_string_append(described, sentence->text);
        } else if (is_excuse(rules, sentence->text, described->str)) {
            sentence->role = ROLE_EXCUSE;
        } else if (rules_say(rules, WORDS_PRINTED, sentence->text)) {
            sentence->role = ROLE_LOG;
        }
    }
}

/* Where a paragraph tells the story of a bug, and a later one has the excuse, the story is in doubt. */
static void spare_stories(const Rules *rules, const GPtrArray *sentences)
{
    guint last = 0; /* the last paragraph with an excuse */

    EACH (const Sentence, sentence, sentences)
        if (sentence->role == ROLE_EXCUSE)
            last = sentence->paragraph;
    for (guint i = 0; i + 1 < sentences->len; i++) {
        Sentence *sentence = sentences->pdata[i];
        const Sentence *next = sentences->pdata[i + 1];

        if (sentence->role == ROLE_EXCUSE && sentence->paragraph < last && next->paragraph == sentence->paragraph &&
            next->role == ROLE_OTHER && only_names_a_bug(rules, sentence))
            sentence->role = ROLE_DOUBT;
    }
}

/* An excuse takes in what leads up to it: the cause before "Therefore", or a bare "TODO". */
static void read_backwards(const GPtrArray *sentences)
{
    const Pattern *consequence =
        PATTERN("(?i)^(?:therefore|so|hence|thus|that(?:'s| is) why|for this reason|because of th(?:is|at))\\b");
    const Pattern *tag = PATTERN("^(?:TODO|FIXME|NOTE|Note|XXX)(?:\\([^)]*\\))?[:.]?$");

    for (guint i = sentences->len; i > 1; i--) {
        const Sentence *sentence = sentences->pdata[i - 1];
        Sentence *previous = sentences->pdata[i - 2];

        if (sentence->role == ROLE_EXCUSE && previous->role == ROLE_OTHER &&
            previous->paragraph == sentence->paragraph &&
            (pattern_in(consequence, sentence->text) || pattern_in(tag, previous->text)))
            previous->role = ROLE_EXCUSE;
    }
}

/* What comes after an excuse is its log, its sequel, or in doubt. */
static void read_forwards(const Source *source, const Rules *rules, const GPtrArray *sentences)
{
    const Sentence *previous = NULL;
    gboolean excused = FALSE;
    gboolean pasting = FALSE; /* after a line such as "Verbose logs:" */
    gboolean in_printed_line = FALSE;

    EACH (Sentence, sentence, sentences) {
        const char *text = sentence->text;
        const gboolean follows = tells_of_failure(previous) && previous->paragraph == sentence->paragraph;

        pasting &= follows || (previous && g_str_has_suffix(previous->text, ":"));
        if (follows && is_quoted_assertion(previous, sentence))
            sentence->role = ROLE_LOG;
        if (sentence->role == ROLE_CODE || sentence->role == ROLE_ANNOTATION) {
            excused |= sentence->role == ROLE_ANNOTATION;
            continue;
        }
        const gboolean versioned = pattern_in(rules->sdk_version, text);
        const gboolean unknown = sentence->role == ROLE_OTHER;
        in_printed_line &= previous && share_line(source, previous, sentence);
        if (unknown &&
            (in_printed_line || (excused && (pasting || is_caption(text) || rules_say(rules, WORDS_LOG, text)))))
            sentence->role = ROLE_LOG;
        else if (unknown && follows && is_sequel(rules, text))
            sentence->role = ROLE_EXCUSE;
        else if (unknown ? excused || versioned : sentence->role == ROLE_DESCRIPTION && versioned)
            sentence->role = ROLE_DOUBT;

        in_printed_line |= rules_say(rules, WORDS_PRINTED, text);
        excused = tells_of_failure(sentence) || sentence->role == ROLE_DOUBT;
        pasting = tells_of_failure(sentence) && (pasting || g_str_has_suffix(text, ":"));
        previous = sentence;
    }
}

GPtrArray *comment_sentences(const Source *source, const Rules *rules, Comment comment)
{
    GPtrArray *sentences = split_sentences(source, rules, comment);

    read_words(rules, sentences);
    spare_stories(rules, sentences);
    read_backwards(sentences);
    read_forwards(source, rules, sentences);
    return sentences;
}

gboolean comment_has_excuse(const Source *source, const Rules *rules, Comment comment)
{
    g_autoptr(GPtrArray) sentences = comment_sentences(source, rules, comment);

    EACH (const Sentence, sentence, sentences)
        if (sentence->role == ROLE_EXCUSE || sentence->role == ROLE_ANNOTATION)
            return TRUE;
    return FALSE;
}
