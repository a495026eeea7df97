#include "tool/project/orphans.h"

#include "tool/base/glob_index.h"
#include "tool/project/build_log.h"
#include "tool/project/build_step.h"
#include "tool/project/gates.h"

#define UNHELD "no test program holds its file"
enum { MOST_GATES_SHOWN = 3, LONGEST_CONDITION = 80, LONGEST_CAUSE = 200 };

static void note(const Workspace *workspace, const char *file, Orphan orphan)
{
    g_hash_table_insert(workspace->orphans, (gpointer)intern(file), g_memdup2(&orphan, sizeof orphan));
}

void orphans_note_refusal(const Project *project, const char *file, const GPtrArray *settings)
{
    const char *log = project->workspace->log->str;
    g_autofree char *said = pattern_capture(PATTERN("(?|CMake Error.*:\\n((?: .*\\n)+)|ERROR: (.*))"), log);
    g_autofree char *cause = text_line(said ? said : build_log_first_complaint(log), LONGEST_CAUSE);
    g_autofree char *words = strings_join(settings, " ");
    g_autofree char *flags = strings_join(settings, " --option ");

    note(project->workspace, file,
         (Orphan){interned(UNHELD ": that takes %s, with which the project does not configure here: %s", words, cause),
                  interned("install what is missing; `--option %s` shows the whole error", flags)});
}

static const Unit *program_with(const Project *project, const char *file)
{
    EACH (const Unit, unit, project->units)
        if (unit->kind == UNIT_PROGRAM && g_hash_table_contains(unit->holds, file))
            return unit;
    return NULL;
}

/* If some gate asks for a dependency, the others, which may well be open, are left unsaid. */
static void keep_dependencies(GArray *shut)
{
    const Pattern *pattern = PATTERN("(?i)_FOUND\\b|\\.found\\(\\)|\\bTARGET ");
    gboolean any = FALSE;

    EACH_IN (const Gate, gate, shut)
        any |= pattern_in(pattern, gate->condition);
    for (guint i = shut->len; any && i-- > 0;)
        if (!pattern_in(pattern, g_array_index(shut, Gate, i).condition))
            g_array_remove_index(shut, i);
}

static Orphan explain(const Project *project, Gates *gates, const char *file)
{
    const char *option = project->system->example_option;
    const Unit *program = program_with(project, file);
    g_autoptr(GArray) shut = gates_over(gates, file);
    g_autoptr(GString) conditions = g_string_new(NULL);

    if (program)
        return (Orphan){
            interned("no suite answers for it: its program, %s, has no tests of a known framework", program->name),
            interned("add a suite that runs %s to " CONFIG_NAME "%s", program->name,
                     project->config->file ? "" : ", which `unskip init` writes")};
    if (!shut->len)
        return (Orphan){interned(UNHELD ": %s does not build it here", project->system->title),
                        interned("pass the option that turns it on, as in `--option %s`, or name the build that has it "
                                 "in " CONFIG_NAME,
                                 option)};
    keep_dependencies(shut);
    for (guint i = 0; i < MIN(shut->len, MOST_GATES_SHOWN); i++) {
        g_autofree char *condition = text_line(g_array_index(shut, Gate, i).condition, LONGEST_CONDITION);

        g_string_append_printf(conditions, "%s`%s` (%s)", i ? " and " : "", condition,
                               g_array_index(shut, Gate, i).place);
    }
    return (Orphan){interned(UNHELD ": it is built only if %s", conditions->str),
                    interned("install what that looks for, or set it with `--option %s`", option)};
}

static gboolean is_orphan(const GlobIndex *index, const char *file)
{
    g_autoptr(GPtrArray) suites = glob_index_find(index, file);

    EACH (const HwSuite, suite, suites)
        if (!suite->launch)
            return FALSE;
    return TRUE;
}

void orphans_explain(Workspace *workspace, const Config *config, const GPtrArray *files, const GPtrArray *exclusions)
{
    const Project *project = workspace->projects->pdata[0];
    g_autoptr(Gates) gates = gates_new(project);
    g_autoptr(GlobIndex) index = glob_index_new();
    g_autoptr(GPtrArray) orphans = g_ptr_array_new();

    EACH (const HwSuite, suite, config->suites)
        glob_index_add(index, suite->files, suite);
    EACH (char, file, files) {
        if (!is_orphan(index, file)) {
            g_hash_table_remove(workspace->orphans, intern(file));
            continue;
        }
        g_ptr_array_add(orphans, file);
        if (!g_hash_table_contains(workspace->orphans, intern(file)))
            note(workspace, file, explain(project, gates, file));
    }
    EACH (const Finding, finding, exclusions)
        if (!finding->launch && is_orphan(index, finding->file))
            note(workspace, finding->file,
                 (Orphan){"no test program of the build has the tests that it leaves out",
                          interned("turn them on, as in `--option %s`; if they are gone, `unskip edit` removes it",
                                   project->system->example_option)});

    g_autofree char *names = strings_some_of(orphans);
    if (orphans->len)
        diagnose("  no test program of a known framework holds %s", names);
}
