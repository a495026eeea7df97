#include "tool/project/conditions.h"

#include "hw/process.h"
#include "hw/watchdog.h"
#include "tool/project/suites.h"
#include "tool/project/variants.h"

#include <locale.h>
#include <string.h>
#include <unistd.h>

/* What makes a target that has a condition from one that lacks it. */
typedef struct {
    const Project *project;   /* of the target's build, or NULL */
    GPtrArray *tags;          /* that it gains */
    GPtrArray *options;       /* of its build, */
    GPtrArray *build_env;     /* and that build's variables */
    GPtrArray *env, *wrapper; /* of its tests */
    GString *flags;           /* for the compiler and the linker */
    gboolean in_time_zones, in_parallel, drops_root;
} Recipe;

static void recipe_clear(Recipe *recipe)
{
    GPtrArray *const lists[] = {recipe->tags, recipe->options, recipe->build_env, recipe->env, recipe->wrapper};

    for (gsize i = 0; i < G_N_ELEMENTS(lists); i++)
        g_ptr_array_unref(lists[i]);
    g_string_free(recipe->flags, TRUE);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Recipe, recipe_clear)

/* As rules rather than names, so that they need no tzdata. Both are far from UTC, and have summer time. */
static const struct {
    const char *name, *variable;
} time_zones[] = {{"+east", "TZ=AAA-12:45BBB,M9.5.0,M4.1.0"}, {"+west", "TZ=AAA9BBB,M3.2.0,M11.1.0"}};

/* One with a decimal comma, or NULL. */
static const char *installed_locale(void)
{
    static const char *const names[] = {"de_DE.UTF-8", "fr_FR.UTF-8", "tr_TR.UTF-8", "es_ES.UTF-8", "it_IT.UTF-8",
                                        "pt_BR.UTF-8", "ru_RU.UTF-8", "nl_NL.UTF-8", "pl_PL.UTF-8"};

    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        const locale_t locale = newlocale(LC_ALL_MASK, names[i], (locale_t)0);

        if (locale) {
            freelocale(locale);
            return names[i];
        }
    }
    return NULL;
}

/* In a user namespace, the tests keep their access to the workspace. */
static gboolean change_user(Recipe *recipe, const char *mapping)
{
    HwProcess trial = {.argv = (const char *const[]){"unshare", "--user", mapping, "true", NULL}};

    hw_add_words(recipe->wrapper, "unshare", "--user", mapping, NULL);
    return hw_process_run(&trial, NULL) && trial.status == 0;
}

static gboolean change_compiler(Recipe *recipe, const char *c, const char *cxx)
{
    g_autofree char *installed = g_find_program_in_path(cxx);

    hw_add_words(recipe->build_env, interned("CC=%s", c), interned("CXX=%s", cxx), NULL);
    return installed != NULL;
}

static gboolean change_build(Recipe *recipe, const char *tag)
{
    static const struct {
        const char *tag, *flag;
    } sanitizers[] = {{"asan", "-fsanitize=address"}, {"tsan", "-fsanitize=thread"}, {"ubsan", "-fsanitize=undefined"}};
    const BuildSystem *system = recipe->project->system;

    for (gsize i = 0; i < G_N_ELEMENTS(sanitizers); i++) {
        if (g_str_equal(tag, sanitizers[i].tag)) {
            g_string_append_printf(recipe->flags, " %s", sanitizers[i].flag);
            return TRUE;
        }
    }
    if (g_str_equal(tag, "gcc") || g_str_equal(tag, "clang"))
        return change_compiler(recipe, tag, *tag == 'g' ? "g++" : "clang++");
    if (g_str_equal(tag, "debug") || g_str_equal(tag, "unoptimised"))
        hw_add_all(recipe->options, (char *const *)system->debug_options);
    else if (g_str_equal(tag, "release") || g_str_equal(tag, "optimised"))
        hw_add_all(recipe->options, (char *const *)system->release_options);
    else
        return FALSE;
    return TRUE;
}

/* Adds what it takes to get one tag, and tells whether this machine can. */
static gboolean add_tag(Recipe *recipe, const char *tag)
{
    const char *locale = g_str_equal(tag, "locale") ? installed_locale() : NULL;

    if (g_str_equal(tag, PLATFORM_NOT "root"))
        return recipe->drops_root = change_user(recipe, "--map-user=65534");
    strings_add(recipe->tags, tag);
    if (locale) {
        hw_add_words(recipe->env, interned("LC_ALL=%s", locale), interned("LANG=%s", locale), NULL);
        return TRUE;
    }
    if (g_str_equal(tag, "timezone"))
        return recipe->in_time_zones = TRUE;
    if (g_str_equal(tag, "root"))
        return change_user(recipe, "--map-root-user");
    if (g_str_equal(tag, "parallel"))
        return recipe->in_parallel = recipe->project && !recipe->project->build->check;
    return recipe->project && !recipe->project->tags->len && change_build(recipe, tag);
}

static Project *project_of(const Workspace *workspace, const HwTarget *target)
{
    return project_find(workspace, target->build);
}

static gboolean has_tag(const Workspace *workspace, const HwTarget *target, const char *tag)
{
    const Project *project = project_of(workspace, target);

    if (g_str_has_prefix(tag, PLATFORM_NOT))
        return !has_tag(workspace, target, tag + strlen(PLATFORM_NOT));
    return g_strv_contains((const char *const *)target->tags, tag) || (project && variant_has(project, tag)) ||
           (hw_target_is_local(target) && (g_str_equal(tag, "linux") || g_str_equal(tag, "64-bit")));
}

static GPtrArray *lacking_tags(const Workspace *workspace, const HwTarget *target, const char *platform)
{
    g_auto(GStrv) tags = g_strsplit(platform, " ", -1);
    GPtrArray *lacking = strings_new();

    for (char **tag = tags; *tag; tag++)
        if (!has_tag(workspace, target, *tag))
            strings_add(lacking, *tag);
    return lacking;
}

/* The target of this machine that lacks the least; NULL if there is none, or some target lacks nothing. */
static HwTarget *nearest_target(const Workspace *workspace, const Config *config, const char *platform)
{
    HwTarget *nearest = NULL;
    guint fewest = G_MAXUINT;

    EACH (HwTarget, target, config->targets) {
        g_autoptr(GPtrArray) lacking = target->condition ? NULL : lacking_tags(workspace, target, platform);

        if (lacking && !lacking->len)
            return NULL;
        if (lacking && lacking->len < fewest && hw_target_is_local(target) && !target->release) {
            nearest = target;
            fewest = lacking->len;
        }
    }
    return nearest;
}

static char **extended(const Config *config, char *const *texts, const GPtrArray *more, const char *less)
{
    g_autoptr(GPtrArray) all = strings_new();

    for (; *texts; texts++)
        if (g_strcmp0(*texts, less) != 0)
            hw_add_words(all, *texts, NULL);
    hw_add_list(all, more);
    return document_texts(config->document, all);
}

static void tag_target(const Config *config, HwTarget *target, const char *tag)
{
    g_autoptr(GPtrArray) one = strings_new();

    strings_add(one, tag);
    target->tags = extended(config, target->tags, one, tag);
}

/* The suites that a build system has made stay with their build. */
static void add_target(Config *config, const HwTarget *base, const Recipe *recipe, const char *platform,
                       const char *name, const Build *build)
{
    HwTarget *target = config_add_target(config, "");
    g_autoptr(GPtrArray) names = strings_new();

    *target = *base;
    target->name = document_text(config->document, name);
    target->build = build ? build->name : base->build;
    target->is_added = TRUE;
    target->condition = intern(platform);
    target->guard = target->skip_with = NULL;
    target->tags = extended(config, base->tags, recipe->tags, recipe->drops_root ? "root" : NULL);
    target->env = extended(config, base->env, recipe->env, NULL);
    target->wrapper = extended(config, base->wrapper, recipe->wrapper, NULL);
    strings_add(names, name);
    EACH (HwSuite, suite, config->suites)
        if (g_strv_contains((const char *const *)suite->targets, base->name) &&
            (!build || suite_index < recipe->project->given_suites))
            suite->targets = extended(config, suite->targets, names, NULL);
}

/* CMake and Meson take their first flags from the environment. */
static void add_flags(Recipe *recipe)
{
    static const char *const variables[] = {"CFLAGS", "CXXFLAGS", "LDFLAGS"};
    const char *const *options = recipe->project->system->flag_options;
    g_auto(GStrv) flags = g_strsplit(recipe->flags->str + 1, " ", -1);

    for (; options && *options; options++)
        for (char **flag = flags; *flag; flag++)
            g_ptr_array_add(recipe->options, g_strconcat(*options, *flag, NULL));
    for (gsize i = 0; !recipe->project->system->flag_options && i < G_N_ELEMENTS(variables); i++) {
        const char *own = g_environ_getenv(recipe->project->env, variables[i]);

        g_ptr_array_add(recipe->build_env, g_strconcat(variables[i], "=", own ? own : "", recipe->flags->str, NULL));
    }
}

/* NULL if the project does not configure so, or has its own say in the matter. */
static Project *configure_variant(Config *config, Recipe *recipe, const char *suffix, const char *platform)
{
    const Project *base = recipe->project;
    g_auto(GStrv) tags = g_strsplit(platform, " ", -1);

    if (recipe->flags->len)
        add_flags(recipe);

    Build *build = variant_new(base, suffix, BUILD_FOR_CONDITION, recipe->options);

    build->env = document_texts(config->document, recipe->build_env);

    Project *project = project_new(base->workspace, config, build, base->files);

    diagnose("configuring %s with %s", build->name, project->system->title);

    gboolean is_made = project_configure(project, NULL);

    for (char **tag = tags; is_made && *tag; tag++) {
        const gboolean is_of_build =
            variant_has(base, *tag) || (strings_contain(recipe->tags, *tag) &&
                                        !pattern_in(PATTERN("\\A(?:locale|timezone|root|parallel)\\z"), *tag));

        is_made = !is_of_build || variant_has(project, *tag);
    }
    if (is_made)
        return project;
    diagnose("  it cannot be configured for %s here", platform);
    project_free(project);
    return NULL;
}

static gboolean add_condition(Workspace *workspace, Config *config, const char *platform, GError **error)
{
    HwTarget *base = nearest_target(workspace, config, platform);

    if (!base)
        return TRUE;

    g_autoptr(GPtrArray) lacking = lacking_tags(workspace, base, platform);
    g_autofree char *suffix = g_strdelimit(g_strdup(platform), " ", '+');
    g_auto(Recipe) recipe = {.project = project_of(workspace, base),
                             .tags = strings_new(),
                             .options = strings_new(),
                             .build_env = strings_new(),
                             .env = strings_new(),
                             .wrapper = strings_new(),
                             .flags = g_string_new(NULL)};

    EACH (const char, tag, lacking)
        if (!add_tag(&recipe, tag))
            return TRUE;
    /* That is a matter of the project's own command, and needs no other target. */
    if (recipe.in_parallel) {
        project_of(workspace, base)->runs_in_parallel = TRUE;
        tag_target(config, base, "parallel");
        if (lacking->len == 1)
            return TRUE;
    }

    const gboolean rebuilds = recipe.options->len || recipe.build_env->len || recipe.flags->len;
    Project *variant = rebuilds ? configure_variant(config, &recipe, suffix, platform) : NULL;

    if (rebuilds && !variant)
        return !hw_interrupted() || fail(error, STATUS_INTERRUPTED, "interrupted");
    for (gsize i = 0; i < (recipe.in_time_zones ? G_N_ELEMENTS(time_zones) : 1); i++) {
        hw_add_words(recipe.env, recipe.in_time_zones ? time_zones[i].variable : NULL, NULL);
        add_target(config, base, &recipe, platform,
                   interned("%s+%s%s", base->name, suffix, recipe.in_time_zones ? time_zones[i].name : ""),
                   variant ? variant->build : NULL);
    }
    if (!variant)
        return TRUE;
    g_ptr_array_add(config->builds, (gpointer)variant->build);
    g_ptr_array_add(workspace->projects, variant);
    g_ptr_array_extend(variant->exclusions, recipe.project->exclusions, NULL, NULL);
    return suites_add(variant, recipe.project->given_suites, error);
}

gboolean conditions_add(Workspace *workspace, Config *config, const GPtrArray *findings, GError **error)
{
    g_autoptr(GPtrArray) platforms = strings_new();

    EACH (HwTarget, target, config->targets)
        if (hw_target_is_local(target) && geteuid() == 0)
            tag_target(config, target, "root");
    EACH (const Finding, finding, findings)
        EACH (const char, platform, finding->platforms)
            if (!finding->hold && !finding->obstacle)
                strings_add(platforms, platform);
    EACH (const char, platform, platforms)
        if (!add_condition(workspace, config, platform, error))
            return FALSE;
    return TRUE;
}
