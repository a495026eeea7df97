#include "tool/syntax/cmake/commands.h"

typedef struct {
    Source *source;
    GArray *commands;
    GArray *openers; /* int */
    guint macros;
} Reader;

gboolean cmake_is_named(const char *path)
{
    return g_str_has_suffix(path, "CMakeLists.txt") || g_str_has_suffix(path, ".cmake");
}

gboolean cmake_is(const Source *source, const CmakeCommand *command, const char *names)
{
    g_autofree char *name =
        g_ascii_strdown(source->text + command->name.start, command->name.end - command->name.start);
    g_auto(GStrv) choices = g_strsplit(names, " ", -1);

    return g_strv_contains((const char *const *)choices, name);
}

const char *cmake_word(const Source *source, const CmakeCommand *command, guint index)
{
    const Span span = index < command->arguments->len ? g_array_index(command->arguments, Span, index) : (Span){0, 0};
    const guint quote = span.end - span.start >= 2 && source->text[span.start] == '"';

    return interned("%.*s", (int)(span.end - span.start - 2 * quote), source->text + span.start + quote);
}

static void command_clear(gpointer command)
{
    g_array_unref(((CmakeCommand *)command)->arguments);
}

static void add_command(Reader *reader, CmakeCommand command)
{
    const Source *source = reader->source;
    GArray *openers = reader->openers;

    command.opener = openers->len ? g_array_index(openers, int, openers->len - 1) : NONE;
    command.in_macro = reader->macros > 0;
    if (openers->len && cmake_is(source, &command, "elseif else endif"))
        g_array_set_size(openers, openers->len - 1);
    if (cmake_is(source, &command, "if elseif else"))
        g_array_append_vals(openers, &(int){(int)reader->commands->len}, 1);
    reader->macros += cmake_is(source, &command, "macro function");
    reader->macros -= reader->macros && cmake_is(source, &command, "endmacro endfunction");
    g_array_append_val(reader->commands, command);
}

static GArray *read_commands(Source *source)
{
    const Pattern *pattern = PATTERN("#\\[(=*)\\[(?s:.*?)\\]\\1\\]|#[^\\r\\n]*|[()]|\\[(=*)\\[(?s:.*?)\\]\\2\\]|"
                                     "(?:\"(?:[^\"\\\\]++|\\\\(?s:.))*+\"|[^\\s()#\"\\\\]++|\\\\.)++");
    g_autoptr(GArray) openers = g_array_new(FALSE, FALSE, sizeof(int));
    Reader reader = {source, g_array_new(FALSE, FALSE, sizeof(CmakeCommand)), openers, 0};
    const gboolean lacks_comments = !source->comments->len;
    CmakeCommand command = {0};
    guint depth = 0;
    Match match;

    g_array_set_clear_func(reader.commands, command_clear);
    for (guint at = source_line_start(source, 0); pattern_find(pattern, source->text, source->length, at, &match);
         at = match_next(&match)) {
        const Span span = match.groups[0];
        const char first = source->text[span.start];

        if (first == '#') {
            if (lacks_comments)
                g_array_append_val(source->comments, span);
        } else if (!depth) {
            command.name = first == '(' ? command.name : span;
            command.arguments = first == '(' ? g_array_new(FALSE, FALSE, sizeof(Span)) : NULL;
            depth = first == '(';
        } else if (first == ')' && !--depth) {
            command.span = (Span){command.name.start, span.end};
            add_command(&reader, command);
        } else {
            depth += first == '(';
            g_array_append_val(command.arguments, span);
        }
    }
    if (depth) {
        source_note_flaw(source, command.name.start, "this command is not closed");
        command_clear(&command);
    }
    return reader.commands;
}

GArray *cmake_commands(Source *source)
{
    if (!source->commands)
        source->commands = read_commands(source);
    return g_array_ref(source->commands);
}

static int by_place(const void *offset, const void *command)
{
    const Span span = ((const CmakeCommand *)command)->span;

    return (*(const guint *)offset >= span.end) - (*(const guint *)offset < span.start);
}

int cmake_command_at(const GArray *commands, guint offset)
{
    const CmakeCommand *found =
        commands->len ? bsearch(&offset, commands->data, commands->len, sizeof *found, by_place) : NULL;

    return found ? (int)(found - &g_array_index(commands, CmakeCommand, 0)) : NONE;
}
