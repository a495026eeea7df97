/* A source is named in the build file of its directory or of one above, and each directory is entered from its
 * parent's. The conditions around those statements are its gates, with those under which a file returns before it gets
 * there. */
#include "tool/project/gates.h"

#include "tool/project/switches.h"
#include "tool/syntax/cmake/conditions.h"
#include <string.h>

typedef enum { STATEMENT_OTHER, STATEMENT_MAKES_PROGRAM, STATEMENT_ENTERS, STATEMENT_RETURNS } StatementKind;

/* A command of CMake's, or a line of Meson's. */
typedef struct {
    StatementKind kind;
    GPtrArray *names; /* the last parts of its words, interned */
    GArray *gates;
} Statement;

struct Gates {
    const Project *project;
    GHashTable *files; /* a directory from the root, interned -> GArray of Statements */
};

static void statement_clear(gpointer statement)
{
    g_ptr_array_unref(((Statement *)statement)->names);
    g_array_unref(((Statement *)statement)->gates);
}

static Statement *add_statement(GArray *statements, StatementKind kind)
{
    g_array_append_vals(statements, &(Statement){kind, g_ptr_array_new(), g_array_new(FALSE, FALSE, sizeof(Gate))}, 1);
    return &g_array_index(statements, Statement, statements->len - 1);
}

static const char *last_part(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);

    return intern(name);
}

static StatementKind kind_of_command(const Source *source, const CmakeCommand *command)
{
    if (cmake_is(source, command, "add_subdirectory"))
        return STATEMENT_ENTERS;
    if (cmake_is(source, command, "return"))
        return command->in_macro ? STATEMENT_OTHER : STATEMENT_RETURNS;
    return cmake_is(source, command, "add_executable") ? STATEMENT_MAKES_PROGRAM : STATEMENT_OTHER;
}

static void read_cmake(Source *source, GArray *statements)
{
    g_autoptr(GArray) commands = cmake_commands(source);

    EACH_IN (const CmakeCommand, command, commands) {
        g_autoptr(GArray) conditions = cmake_conditions(source, commands, (int)command_index);
        const Statement *statement = add_statement(statements, kind_of_command(source, command));

        for (guint i = 0; i < command->arguments->len && !cmake_is(source, command, "project if elseif message"); i++)
            interned_append(statement->names, last_part(cmake_word(source, command, i)));
        EACH_IN (const CmakeCondition, condition, conditions) {
            g_autofree char *text = cmake_condition_text(source, condition);
            const Gate gate = {interned("%s:%u", source->path, source_line(source, condition->command->span.start)),
                               intern(text)};

            g_array_prepend_val(statement->gates, gate);
        }
    }
}

static const char *negated(const Gates *gates, const char *condition)
{
    g_autofree char *plain = pattern_capture(PATTERN("(?i)\\Anot (?|\\(([^()]*)\\)|(\\S+))\\z"), condition);

    return plain ? intern(plain)
                 : interned("%s (%s)", gates->project->system == &system_cmake ? "NOT" : "not", condition);
}

static StatementKind kind_of_line(const char *line)
{
    if (pattern_in(PATTERN("\\bsubdir_done *\\("), line))
        return STATEMENT_RETURNS;
    if (pattern_in(PATTERN("\\bsubdir *\\("), line))
        return STATEMENT_ENTERS;
    return pattern_in(PATTERN("\\bexecutable *\\("), line) ? STATEMENT_MAKES_PROGRAM : STATEMENT_OTHER;
}

static void read_meson(const Gates *gates, const Source *source, GArray *statements)
{
    g_autofree char *text = g_strndup(source->text, source->length);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(Gate)); /* the innermost first */
    Match match;

    for (guint i = 0; lines[i]; i++) {
        const char *line = g_strstrip(g_strdelimit(lines[i], "#", '\0'));
        g_autofree char *condition = pattern_capture(PATTERN("\\A(?:el)?if\\b *(.+)"), line);
        const Statement *statement = add_statement(statements, kind_of_line(line));

        if (open->len && pattern_in(PATTERN("\\A(?:endif|elif)\\b"), line))
            g_array_remove_index(open, 0);
        if (open->len && g_str_equal(line, "else"))
            g_array_index(open, Gate, 0).condition = negated(gates, g_array_index(open, Gate, 0).condition);
        if (condition)
            g_array_prepend_vals(open, &(Gate){interned("%s:%u", source->path, i + 1), intern(condition)}, 1);
        g_array_append_vals(statement->gates, open->data, open->len);
        for (guint at = 0; !condition && pattern_find(PATTERN("'(?<word>[^']+)'"), line, strlen(line), at, &match);
             at = match_next(&match)) {
            g_autofree char *word = match_text(&match, "word");

            interned_append(statement->names, last_part(word));
        }
    }
}

static const GArray *statements_in(const Gates *gates, const char *directory)
{
    const BuildSystem *system = gates->project->system;
    GArray *statements = g_hash_table_lookup(gates->files, directory);

    if (statements)
        return statements;
    statements = g_array_new(FALSE, FALSE, sizeof(Statement));
    g_array_set_clear_func(statements, statement_clear);
    g_hash_table_insert(gates->files, (gpointer)directory, statements);

    g_autofree char *path = g_build_filename(directory, *system->markers, NULL);
    g_autofree char *whole = g_build_filename(gates->project->workspace->directories.source, path, NULL);
    char *text = NULL;
    gsize length = 0;
    if (!g_file_get_contents(whole, &text, &length, NULL))
        return statements;

    g_autoptr(GBytes) bytes = g_bytes_new_take(text, length);
    g_autoptr(Source) source = source_new(path, bytes);
    if (system == &system_cmake)
        read_cmake(source, statements);
    else if (system == &system_meson)
        read_meson(gates, source, statements);
    return statements;
}

Gates *gates_new(const Project *project)
{
    return g_memdup2(&(Gates){project, g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref)},
                     sizeof(Gates));
}

void gates_free(Gates *gates)
{
    g_hash_table_unref(gates->files);
    g_free(gates);
}

/* `name` is interned, or NULL for any. */
static const Statement *first_with(const GArray *statements, const StatementKind *kind, const char *name)
{
    EACH_IN (const Statement, statement, statements)
        if ((!kind || statement->kind == *kind) && (!name || interned_in(statement->names, name)))
            return statement;
    return NULL;
}

/* A project's own function may take the name without its ending, and a glob takes none. */
static const Statement *taking_source(const GArray *statements, const char *file)
{
    const char *name = last_part(file);
    const Statement *found = first_with(statements, NULL, name);

    if (!found)
        found = first_with(statements, NULL, interned("%.*s", (int)strcspn(name, "."), name));
    return found ? found : first_with(statements, &(StatementKind){STATEMENT_MAKES_PROGRAM}, NULL);
}

static const Statement *entering(const GArray *statements, const char *directory)
{
    return first_with(statements, &(StatementKind){STATEMENT_ENTERS}, last_part(directory));
}

/* `statement` may be NULL, for the end of the file. */
static void add_gates(const Gates *gates, const GArray *statements, const Statement *statement, GArray *found)
{
    if (statement)
        g_array_append_vals(found, statement->gates->data, statement->gates->len);
    EACH_IN (const Statement, before, statements) {
        if (before == statement)
            return;
        if (before->kind != STATEMENT_RETURNS || !before->gates->len)
            continue;

        const Gate *inner = &g_array_index(before->gates, Gate, 0);
        g_array_append_vals(found, &(Gate){inner->place, negated(gates, inner->condition)}, 1);
    }
}

static const Switch *switch_named(const Project *project, const char *name)
{
    EACH (const Switch, option, project->switches)
        if (g_str_equal(option->name, name))
            return option;
    return NULL;
}

/* Tells whether one name in a condition is known to be as it is wanted. */
static gboolean weigh_name(const Project *project, const char *name, gboolean wanted, GPtrArray *settings)
{
    const Switch *option = switch_named(project, name);
    const gboolean is_free = settings && !switch_is_set(project->options, name);

    if (option && option->on != wanted && is_free)
        strings_add(settings, option->flipped);
    /* CMake lets a project ask for a variable that it never declares. */
    if (!option && wanted && is_free && project->system == &system_cmake &&
        switch_is_for_tests(&(Switch){.name = (char *)name}))
        strings_add(settings, interned("-D%s=ON", name));
    return option && option->on == wanted;
}

/* Tells whether the condition asks only for switches that are as it wants them. `settings` may be NULL. */
static gboolean weigh(const Project *project, const char *condition, GPtrArray *settings)
{
    const Pattern *token = PATTERN("get_option *\\( *'(?<option>[^']+)' *\\)(?:\\.(?<how>\\w+)\\(\\))?|"
                                   "(?<word>[\\w.+-]+(?:\\(\\))?|[()])");
    guint64 negations = 0; /* a bit for each open bracket; the lowest tells whether the innermost is negated */
    gboolean after_not = FALSE;
    gboolean is_open = TRUE;
    Match match;

    for (guint at = 0; pattern_find(token, condition, strlen(condition), at, &match); at = match_next(&match)) {
        g_autofree char *option = match_text(&match, "option");
        g_autofree char *how = match_text(&match, "how");
        g_autofree char *word = option ? g_strdup(option) : match_text(&match, "word");
        const gboolean is_negated = (gboolean)(negations & 1) != after_not;

        if (*word == '(')
            negations = negations << 1 | (guint)is_negated;
        else if (*word == ')')
            negations >>= 1;
        else if (!pattern_in(PATTERN("(?i)\\A(?:not|and|or)\\z"), word))
            is_open &= weigh_name(project, word, is_negated == (g_strcmp0(how, "disabled") == 0), settings);
        after_not = g_ascii_strcasecmp(word, "not") == 0 && !after_not;
    }
    return is_open;
}

static const char *parent_of(const char *path)
{
    const char *slash = strrchr(path, '/');

    return interned("%.*s", slash ? (int)(slash - path) : 0, path);
}

GArray *gates_over(Gates *gates, const char *file)
{
    const char *top = path_below(gates->project->workspace->directories.source, gates->project->source);
    GArray *found = g_array_new(FALSE, FALSE, sizeof(Gate));
    const char *entered = NULL; /* the nearest directory so far that has a build file */

    for (const char *directory = file; top && *directory && !g_str_equal(directory, top);) {
        const GArray *statements = statements_in(gates, directory = parent_of(directory));

        if (!statements->len)
            continue;
        add_gates(gates, statements, entered ? entering(statements, entered) : taking_source(statements, file), found);
        entered = directory;
    }
    for (guint i = found->len; i-- > 0;)
        if (weigh(gates->project, g_array_index(found, Gate, i).condition, NULL))
            g_array_remove_index(found, i);
    return found;
}

void gates_add_settings(Gates *gates, const char *file, GPtrArray *settings)
{
    g_autoptr(GArray) shut = gates_over(gates, file);

    EACH_IN (const Gate, gate, shut)
        weigh(gates->project, gate->condition, settings);
}
