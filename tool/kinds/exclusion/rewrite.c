/* Takes an exclusion out, and with the last of them the flag, property, command or `if` that held it. */
#include "tool/kinds/exclusion/exclusion.h"
#include <string.h>

static gboolean goes(const Rewrite *rewrite, Span span)
{
    EACH (const Finding, finding, rewrite->findings)
        if (finding->site->span.start == span.start && rewrite_removes(rewrite, finding))
            return TRUE;
    return FALSE;
}

/* Deletes a word with the white space before it, so that a closing bracket moves up. */
static void drop_word(Rewrite *rewrite, Span span)
{
    const Source *source = rewrite->source;
    Span whole = span;

    while (whole.start && g_ascii_isspace(source->text[whole.start - 1]))
        whole.start--;
    if (source->text[span.end] == ')' && !source_has_comment(source, (Span){whole.start - 1, whole.start}))
        edits_replace(rewrite->edits, whole, "%s", "");
    else
        edits_delete(rewrite->edits, span);
}

static void drop_flag(Rewrite *rewrite, const Match *filter)
{
    const Source *source = rewrite->source;
    const Span body = match_span(filter, "body");
    const Span positive = match_span(filter, "positive");
    const gboolean chooses =
        positive.end > positive.start && !span_is(source, positive, "*") && !span_is(source, positive, "*:");
    const gboolean is_flag = source->text[filter->groups[0].start] == '-';
    Span flag = filter->groups[0];

    if (chooses || !is_flag) {
        const guint kept = positive.end - (chooses && source->text[positive.end - 1] == ':');

        edits_replace(
            rewrite->edits,
            (Span){chooses ? kept : MAX(positive.start, body.start - 1 - (positive.end - positive.start)), body.end},
            "%s", chooses ? "" : "*");
        return;
    }
    flag.end = body.end + (body.end < source->length && strchr("\"'", source->text[body.end]));
    flag.start -= flag.end > body.end && flag.start && source->text[flag.start - 1] == source->text[body.end];
    if (flag.end < source->length && source->text[flag.end] == ',')
        edits_delete(rewrite->edits, (Span){flag.start, flag.end + 1});
    else if (source_starts_line(source, flag.start) && source_ends_line(source, flag.end) &&
             !cmake_is_named(source->path))
        edits_replace(rewrite->edits, (Span){positive.start, body.end}, "*"); /* the line before goes on in this one */
    else
        drop_word(rewrite, flag);
}

/* Rewrites the whole filter at once, because its colons depend on which patterns stay. */
static void rewrite_filter(Rewrite *rewrite, const Rule *rule, Span body)
{
    const Source *source = rewrite->source;
    g_autoptr(GString) kept = g_string_new(NULL);
    Match match;

    for (guint at = body.start;
         pattern_find(PATTERN("(?<pattern>[^:\\s\\\\]+)[:\\s\\\\]*"), source->text, body.end, at, &match);
         at = match_next(&match))
        if (!goes(rewrite, match_span(&match, "pattern")))
            g_string_append_len(kept, source->text + match.groups[0].start,
                                match.groups[0].end - match.groups[0].start);
    while (kept->len && strchr(": \t\r\n\\", kept->str[kept->len - 1]))
        g_string_truncate(kept, kept->len - 1);
    if (kept->len) {
        edits_replace(rewrite->edits, body, "%s", kept->str);
        return;
    }
    for (guint at = 0; pattern_find(rule->list, source->text, source->length, at, &match); at = match_next(&match))
        if (match_span(&match, "body").start == body.start)
            drop_flag(rewrite, &match);
}

static void drop_command(Rewrite *rewrite, const GArray *commands, int index)
{
    const Source *source = rewrite->source;
    const CmakeCommand *command = &g_array_index(commands, CmakeCommand, index);
    const gboolean is_alone = index && (guint)index + 1 < commands->len && cmake_is(source, &command[-1], "if") &&
                              cmake_is(source, &command[1], "endif");

    edits_delete(rewrite->edits, command->span);
    if (is_alone) {
        edits_delete(rewrite->edits, command[-1].span);
        edits_delete(rewrite->edits, command[1].span);
    }
}

/* The tests that stay get a command of their own for the property, where it was one among several. */
static void split_command(Rewrite *rewrite, const CmakeCommand *command, Subjects subjects, const GString *staying)
{
    const Source *source = rewrite->source;
    const Span pair = {g_array_index(command->arguments, Span, subjects.property).start,
                       g_array_index(command->arguments, Span, subjects.property + 1).end};
    g_autofree char *property = span_text(source, pair);
    g_autofree char *indent =
        span_text(source, (Span){source_line_start(source, command->span.start), command->span.start});

    drop_word(rewrite, pair);
    if (staying->len)
        edits_insert(rewrite->edits, command->span.start, "set_tests_properties(%sPROPERTIES %s)%s%s", staying->str,
                     property, source_newline(source, pair.end), indent);
}

static void rewrite_command(Rewrite *rewrite, const Rule *rule, guint offset)
{
    g_autoptr(GArray) commands = cmake_commands(rewrite->source);
    const int index = cmake_command_at(commands, offset);
    const CmakeCommand *command = &g_array_index(commands, CmakeCommand, index);
    const Subjects subjects = exclusion_subjects(rewrite->source, rule, command);
    g_autoptr(GString) staying = g_string_new(NULL);

    for (guint i = subjects.first; i < subjects.end; i++) {
        g_autofree char *word = span_text(rewrite->source, g_array_index(command->arguments, Span, i));

        if (!goes(rewrite, g_array_index(command->arguments, Span, i)))
            g_string_append_printf(staying, "%s ", word);
    }
    if (!subjects.only)
        split_command(rewrite, command, subjects, staying);
    else if (!staying->len)
        drop_command(rewrite, commands, index);
    for (guint i = subjects.first; subjects.only && staying->len && i < subjects.end; i++) {
        Span row = g_array_index(command->arguments, Span, i);

        if (!goes(rewrite, row))
            continue;
        while (
            i + 1 < subjects.end && goes(rewrite, g_array_index(command->arguments, Span, i + 1)) &&
            !source_has_comment(rewrite->source, (Span){row.end, g_array_index(command->arguments, Span, i + 1).start}))
            row.end = g_array_index(command->arguments, Span, ++i).end;
        drop_word(rewrite, row);
    }
}

gboolean exclusion_rewrite(Rewrite *rewrite, SiteEdit *edit)
{
    const Site *site = edit->finding->site;

    if (!rewrite_once(rewrite, SHARED_LIST, (int)site->list.start))
        return TRUE;
    if (edit->finding->filter)
        rewrite_filter(rewrite, edit->finding->rule, site->list);
    else
        rewrite_command(rewrite, edit->finding->rule, site->span.start);
    return TRUE;
}
