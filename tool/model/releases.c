#include "tool/model/releases.h"

#include <string.h>

static char *name_for(const Config *config, const char *name, const Release *release)
{
    return document_text(config->document, interned("%s+%s", name, release->version));
}

static char **joined(const Config *config, char *const *first, char *const *second)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new();

    for (; *first; first++)
        g_ptr_array_add(all, *first);
    for (; *second; second++)
        g_ptr_array_add(all, *second);
    return document_texts(config->document, all);
}

/* The release after which this one's builds are named; NULL if it has the usual ones. */
static const Release *builder_of(const Config *config, const Release *release)
{
    EACH (const Release, other, config->releases)
        if (*release->env && g_strv_equal((const char *const *)other->env, (const char *const *)release->env))
            return other;
    return NULL;
}

static char *build_name_for(const Config *config, char *usual, const Release *release)
{
    return builder_of(config, release) ? name_for(config, usual, builder_of(config, release)) : usual;
}

static void move_build(const Config *config, Build *build, const Release *release)
{
    build->name = build_name_for(config, build->name, release);
    build->release = builder_of(config, release);
}

/* The texts with each {env:NAME} that is one of `variables` filled in. */
static char **filled_in(const Config *config, char *const *texts, char *const *variables)
{
    g_autoptr(GPtrArray) all = strings_new();

    for (; *texts; texts++) {
        GString *text = g_string_new(*texts);

        for (guint i = g_strv_length((char **)variables); i-- > 0;)
            g_string_replace(text, interned("{env:%.*s}", (int)strcspn(variables[i], "="), variables[i]),
                             strchr(variables[i], '=') + 1, 0);
        g_ptr_array_add(all, g_string_free(text, FALSE));
    }
    return document_texts(config->document, all);
}

/* The target's own `guard` speaks of its usual build, which may have another release. */
static void move_target(const Config *config, HwTarget *target, const Release *release)
{
    char *const *variables = joined(config, release->env, release->run_env);

    target->build = build_name_for(config, target->build, release);
    target->env = joined(config, filled_in(config, target->env, variables), variables);
    target->deploy = filled_in(config, target->deploy, variables);
    target->wrapper = filled_in(config, target->wrapper, variables);
    target->release = release->version;
    if (*release->env)
        target->guard = NULL;
}

static void add_release(Config *config, const Release *release, guint builds, guint targets)
{
    for (guint i = 0; i < builds; i++) {
        const Build *usual = config->builds->pdata[i];

        if (config_build(config, build_name_for(config, usual->name, release)))
            continue;

        Build *build = config_add_build(config, "");
        *build = *usual;
        move_build(config, build, release);
    }
    for (guint i = 0; i < targets; i++) {
        const HwTarget *usual = config->targets->pdata[i];
        HwTarget *target = config_add_target(config, "");

        *target = *usual;
        target->is_added = TRUE;
        target->name = name_for(config, usual->name, release);
        move_target(config, target, release);
        EACH (HwSuite, suite, config->suites)
            if (g_strv_contains((const char *const *)suite->targets, usual->name))
                suite->targets = joined(config, suite->targets, (char *[]){target->name, NULL});
    }
}

void releases_apply(Config *config)
{
    const guint builds = config->builds->len;
    const guint targets = config->targets->len;
    const guint oldest =
        config->oldest_supported ? config_release_index(config, config->oldest_supported) : config->releases->len;
    gboolean any_guard = FALSE;

    if (config->only_release) {
        EACH (Build, build, config->builds)
            move_build(config, build, config->only_release);
        EACH (HwTarget, target, config->targets)
            move_target(config, target, config->only_release);
        return;
    }
    EACH (const Release, release, config->releases)
        any_guard |= release_index >= oldest && release->guard;
    EACH (const Release, release, config->releases)
        if (release_index == oldest || (release_index > oldest && any_guard))
            add_release(config, release, builds, targets);
}

gboolean releases_have_dropped(const Config *config, const char *guard)
{
    EACH (const Release, release, config->releases)
        if (g_strcmp0(release->guard, guard) == 0)
            return config->oldest_supported && release_index < config_release_index(config, config->oldest_supported);
    return FALSE;
}
