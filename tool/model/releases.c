#include "tool/model/releases.h"

#include "tool/model/guard.h"

static guint index_of(const Config *config, const char *version)
{
    EACH (const Release, release, config->releases)
        if (g_str_equal(release->version, version))
            return release_index;
    return config->releases->len;
}

static gboolean check_release(const Config *config, const Release *release, guint index, GError **error)
{
    static Pattern *version;
    static Pattern *variable;

    if (!pattern_in(pattern_constant(&version, "\\A\\w[\\w.+-]*\\z"), release->version))
        return document_fail(config->document, release, "version", error, "expected a version such as \"2.31\"");
    if (index_of(config, release->version) != index)
        return document_fail(config->document, release, "version", error, "an earlier item is %s too",
                             release->version);
    if (index && version_compare(release->version, ((const Release *)config->releases->pdata[index - 1])->version) < 0)
        return document_fail(config->document, release, "version", error, "list the releases from the oldest on");
    if (!*release->env)
        return document_fail(config->document, release, "env", error, "give the variables that select this release");
    for (char **pair = release->env; *pair; pair++)
        if (!pattern_in(pattern_constant(&variable, "\\A[A-Za-z_]\\w*="), *pair))
            return document_fail(config->document, release, "env", error, "'%s' is not NAME=value", *pair);
    return config_check_guard(config, release, release->guard, error);
}

gboolean releases_check(const Config *config, GError **error)
{
    EACH (const Release, release, config->releases)
        if (!check_release(config, release, release_index, error))
            return FALSE;
    return !config->oldest_supported || index_of(config, config->oldest_supported) < config->releases->len ||
           document_fail(config->document, config, "sdk.oldest_supported", error, "`sdk.releases` has no version %s",
                         config->oldest_supported);
}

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

static void move_build(const Config *config, Build *build, const Release *release)
{
    build->name = name_for(config, build->name, release);
    build->release = release;
}

/* The target's own `guard` speaks of its usual build, which may have another release. */
static void move_target(const Config *config, HwTarget *target, const Release *release)
{
    target->build = name_for(config, target->build, release);
    target->env = joined(config, target->env, release->env);
    target->guard = NULL;
}

static void add_release(Config *config, const Release *release, guint builds, guint targets)
{
    for (guint i = 0; i < builds; i++) {
        Build *build = config_add_build(config, "");

        *build = *(const Build *)config->builds->pdata[i];
        move_build(config, build, release);
    }
    for (guint i = 0; i < targets; i++) {
        const HwTarget *usual = config->targets->pdata[i];
        HwTarget *target = config_add_target(config, "");

        *target = *usual;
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
    const guint oldest = config->oldest_supported ? index_of(config, config->oldest_supported) : config->releases->len;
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
            return config->oldest_supported && release_index < index_of(config, config->oldest_supported);
    return FALSE;
}
