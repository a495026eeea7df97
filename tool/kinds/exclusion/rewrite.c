/* Takes an exclusion out, and with the last of them the flag, property, command or `if` that held it. */
#include "tool/kinds/exclusion/exclusion.h"
#include "tool/kinds/exclusion/meson.h"
#include <string.h>

static int by_start(const void *span, const void *finding)
{
    const guint start = (*(const Finding *const *)finding)->site->span.start;

    return (((const Span *)span)->start > start) - (((const Span *)span)->start < start);
}

static gboolean goes(const Rewrite *rewrite, Span span)
{
    const Finding *const *found =
        bsearch(&span, rewrite->findings->pdata, rewrite->findings->len, sizeof(gpointer), by_start);

    return found && rewrite_removes(rewrite, *found);
}

/* Deletes a word with the white space before it, so that a closing bracket moves up. */
static void drop_word(Rewrite *rewrite, Span span)
{
    const Source *source = rewrite->source;
    Span whole = span;

    while (whole.start && g_ascii_isspace(source->text[whole.start - 1]))
        whole.start--;
    if (span.end < source->length && source->text[span.end] == ')' &&
        !source_has_comment(source, (Span){whole.start - 1, whole.start}))
        edits_replace(rewrite->edits, whole, "%s", "");
    else
        edits_delete(rewrite->edits, span);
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

/* Takes out `TEST_FILTER "-A.B"`, or the ENVIRONMENT that sets nothing else. Tells whether it was one of these. */
static gboolean drop_cmake_setting(Rewrite *rewrite, Span setting)
{
    const Source *source = rewrite->source;
    g_autoptr(GArray) commands = cmake_commands(rewrite->source);
    const int index = cmake_command_at(commands, setting.start);
    const CmakeCommand *command = index == NONE ? NULL : &g_array_index(commands, CmakeCommand, index);
    guint n = 0;

    while (command && g_array_index(command->arguments, Span, n).end < setting.end && n + 1 < command->arguments->len)
        n++;
    if (!n)
        return FALSE;

    const Span word = g_array_index(command->arguments, Span, n);
    const Span pair = {g_array_index(command->arguments, Span, n - 1).start, word.end};
    const gboolean is_keyword = pair.start == setting.start;
    const gboolean is_last = n + 1 == command->arguments->len;
    const gboolean follows_another = source->text[setting.start - 1] == ';';
    if (follows_another || source->text[setting.end] == ';')
        edits_replace(rewrite->edits, (Span){setting.start - follows_another, setting.end + !follows_another}, "%s",
                      "");
    else if (!is_keyword && !g_str_has_prefix(cmake_word(source, command, n), "GTEST_FILTER="))
        return FALSE;
    else if (!is_keyword && (!g_str_equal(cmake_word(source, command, n - 1), "ENVIRONMENT") ||
                             strchr(cmake_word(source, command, n + 1), '=')))
        drop_word(rewrite, word);
    else if (is_keyword || !is_last || n < 2 || !g_str_has_prefix(cmake_word(source, command, n - 2), "PROPERT"))
        drop_word(rewrite, pair);
    else if (cmake_is(source, command, "set_tests_properties set_property"))
        drop_command(rewrite, commands, index);
    else
        drop_word(rewrite, (Span){g_array_index(command->arguments, Span, n - 2).start, word.end});
    return TRUE;
}

/* The same for `GTEST_FILTER=-A.B ./unit`, and for an `export` at the top level. Another GTEST_FILTER would come into
 * force without it, and a block may need its one line. */
static gboolean drop_shell_setting(Rewrite *rewrite, Span setting)
{
    const Source *source = rewrite->source;
    const guint line = source_line_start(source, setting.start);
    const guint end = setting.end + (setting.end < source->length && strchr("\"'", source->text[setting.end]));

    if (!g_str_has_suffix(source->path, ".sh") ||
        pattern_find(PATTERN("export\\s+GTEST_FILTER"), source->text, line, 0, NULL) ||
        pattern_find(PATTERN("\\$\\{?GTEST_FILTER"), source->text, source->length, 0, NULL))
        return FALSE;
    if (span_is(source, (Span){line, setting.start}, "export ") && source_ends_line(source, end))
        edits_delete(rewrite->edits, (Span){line, end});
    else if (source_starts_line(source, setting.start) &&
             pattern_find(PATTERN("\\G +[\\w./$\"]"), source->text, source->length, end, NULL))
        edits_replace(rewrite->edits, (Span){setting.start, end + 1}, "%s", "");
    else
        return FALSE;
    return TRUE;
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

    if (!chooses && !is_flag && (cmake_is_named(source->path) ? drop_cmake_setting : drop_shell_setting)(rewrite, flag))
        return;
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
    /* A filter may begin on the line before its patterns. */
    const guint line = source_line_start(source, body.start);
    for (guint at = source_line_start(source, MAX(line, 1) - 1);
         at < body.start && pattern_find(rule->list, source->text, source->length, at, &match); at = match_next(&match))
        if (match_span(&match, "body").start == body.start)
            drop_flag(rewrite, &match);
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
    else if (meson_is_named(site->source->path))
        meson_drop_keyword(rewrite, site->span);
    else
        rewrite_command(rewrite, edit->finding->rule, site->span.start);
    return TRUE;
}
