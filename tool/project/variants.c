#include "tool/project/variants.h"

#include "tool/project/program_files.h"

Build *variant_new(const Project *project, const char *suffix, BuildRole role, const GPtrArray *options)
{
    Document *document = project->config->document;
    g_autofree char *plain = g_strcanon(g_strdup(suffix), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_.-", '+');
    g_autoptr(GPtrArray) all = strings_new();
    Build *build = document_allocate(document, sizeof *build);

    hw_add_list(all, project->turned_on);
    hw_add_list(all, options);
    *build = *project->build;
    build->name = document_text(document, interned("%s+%s", project->build->name, plain));
    build->options = document_texts(document, all);
    build->role = role;
    build->base = project->build;
    return build;
}

/* Of the programs that hold findings, or without any, of all that is compiled. */
static GString *flags_of(const Project *project)
{
    const gboolean holds_any = program_files_count(project->units, project->files) > 0;
    GString *flags = g_string_new(NULL);

    EACH (const Unit, unit, project->units)
        if (!holds_any || unit->sought)
            EACH (const char, flag, unit->flags)
                g_string_append_printf(flags, " %s", flag);
    return flags;
}

#define BAZEL_OPT "(?:-c |--compilation_mode=)opt\\b"

gboolean variant_has(const Project *project, const char *tag)
{
    static const struct {
        const char *with, *without, *flag;
    } traits[] = {
        {"release", "debug", "-DNDEBUG\\b(?!.* -UNDEBUG)|" BAZEL_OPT},
        {"optimised", "unoptimised", "[ =]-O(?:[1-9sz]|fast)?(?= |$)(?!.* -O0)|" BAZEL_OPT},
        {"asan", "", "-fsanitize=\\S*\\baddress"},
        {"tsan", "", "-fsanitize=\\S*thread"},
        {"ubsan", "", "-fsanitize=\\S*undefined"},
    };

    for (gsize i = 0; i < G_N_ELEMENTS(traits); i++) {
        if (!g_str_equal(tag, traits[i].with) && !g_str_equal(tag, traits[i].without))
            continue;

        g_autoptr(GString) flags = flags_of(project);
        g_autoptr(Pattern) pattern = pattern_new(traits[i].flag, NULL);

        return pattern_in(pattern, flags->str) == g_str_equal(tag, traits[i].with);
    }
    return g_strcmp0(tag, project->compiler) == 0;
}
