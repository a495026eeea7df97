#include "tool/model/config.h"

#include "hw/batch.h"
#include "tool/base/embedded.h"
#include "tool/model/condition_text.h"
#include <math.h>

#define TARGET_PRESETS "hw/presets/targets"

enum { USUAL_TIMEOUT = 300, USUAL_REPEAT_SECONDS = 3 };

static const Field pin_fields[] = {
    {FIELD("file", FIELD_TEXT, Config, pin_file)},
    {FIELD("pattern", FIELD_PATTERN, Config, pin_pattern)},
    {0},
};

static const Field release_fields[] = {
    {FIELD("version", FIELD_TEXT, Release, version), .required = TRUE},
    {FIELD("env", FIELD_TEXTS, Release, env)},
    {FIELD("run_env", FIELD_TEXTS, Release, run_env)},
    {FIELD("guard", FIELD_TEXT, Release, guard)},
    {0},
};

static const Field sdk_fields[] = {
    {FIELD("names", FIELD_TEXTS, Config, sdk_names)},
    {FIELD("examine_through", FIELD_TEXT, Config, examine_through)},
    {FIELD("keep_recent", FIELD_COUNT, Config, keep_recent)},
    {.key = "pin", .type = FIELD_SECTION, .fields = pin_fields},
    {FIELD("releases", FIELD_LIST, Config, releases), .fields = release_fields, .item_size = sizeof(Release)},
    {FIELD("oldest_supported", FIELD_TEXT, Config, oldest_supported)},
    {0},
};

static const Field policy_fields[] = {
    {FIELD("repeats", FIELD_COUNT, Config, repeats)},
    {FIELD("repeat_seconds", FIELD_REAL, Config, repeat_seconds)},
    {FIELD("flaky_repeats", FIELD_COUNT, Config, flaky_repeats)},
    {FIELD("flaky_seconds", FIELD_REAL, Config, flaky_seconds)},
    {FIELD("margin", FIELD_REAL, Config, margin)},
    {FIELD("loosen_up_to", FIELD_REAL, Config, loosen_up_to)},
    {FIELD("timeout", FIELD_REAL, Config, timeout)},
    {FIELD("narrow", FIELD_FLAG, Config, narrow)},
    {0},
};

static const Field build_fields[] = {
    {FIELD("name", FIELD_TEXT, Build, name), .required = TRUE},
    {FIELD("command", FIELD_TEXT, Build, command)},
    {FIELD("system", FIELD_TEXT, Build, system)},
    {FIELD("options", FIELD_TEXTS, Build, options)},
    {FIELD("also", FIELD_TEXTS, Build, also)},
    {FIELD("preset", FIELD_TEXT, Build, preset)},
    {FIELD("directory", FIELD_TEXT, Build, directory)},
    {FIELD("check", FIELD_TEXT, Build, check)},
    {FIELD("check_only_touched", FIELD_FLAG, Build, check_only_touched)},
    {FIELD("export", FIELD_FLAG, Build, exported)},
    {0},
};

static const Field target_fields[] = {
    {FIELD("name", FIELD_TEXT, HwTarget, name), .required = TRUE},
    {.key = "preset", .type = FIELD_PRESET, .directory = TARGET_PRESETS},
    {FIELD("build", FIELD_TEXT, HwTarget, build)},
    {FIELD("transport", FIELD_TEXT, HwTarget, transport)},
    {FIELD("tags", FIELD_MORE_TEXTS, HwTarget, tags)},
    {FIELD("env", FIELD_MORE_TEXTS, HwTarget, env)},
    {FIELD("libraries", FIELD_MORE_TEXTS, HwTarget, libraries)},
    {FIELD("wrapper", FIELD_TEXTS, HwTarget, wrapper)},
    {FIELD("writable", FIELD_MORE_TEXTS, HwTarget, writable)},
    {FIELD("devices", FIELD_TEXTS, HwTarget, devices)},
    {FIELD("slots", FIELD_COUNT, HwTarget, slots)},
    {FIELD("identify", FIELD_TEXT, HwTarget, identify)},
    {FIELD("reset", FIELD_TEXT, HwTarget, reset)},
    {FIELD("guard", FIELD_TEXT, HwTarget, guard)},
    {FIELD("skip_with", FIELD_TEXT, HwTarget, skip_with)},
    {FIELD("os", FIELD_TEXT, HwTarget, os)},
    {FIELD("dir", FIELD_TEXT, HwTarget, dir)},
    {FIELD("deploy", FIELD_MORE_TEXTS, HwTarget, deploy)},
    {FIELD("options", FIELD_TEXTS, HwTarget, options)},
    {FIELD("partition", FIELD_TEXT, HwTarget, partition)},
    {FIELD("constraint", FIELD_TEXT, HwTarget, constraint)},
    {FIELD("gres", FIELD_TEXT, HwTarget, gres)},
    {FIELD("start_timeout", FIELD_COUNT, HwTarget, start_timeout)},
    {FIELD("submit", FIELD_TEXT, HwTarget, submit)},
    {FIELD("max_minutes", FIELD_REAL, HwTarget, max_minutes)},
    {0},
};

static const Field suite_fields[] = {
    {FIELD("name", FIELD_TEXT, HwSuite, name), .required = TRUE},
    {.key = "preset", .type = FIELD_PRESET, .directory = "hw/presets/suites"},
    {FIELD("runner", FIELD_TEXT, HwSuite, runner), .required = TRUE},
    {FIELD("files", FIELD_TEXTS, HwSuite, files)},
    {FIELD("provider", FIELD_TEXT, HwSuite, provider)},
    {FIELD("command", FIELD_TEXTS, HwSuite, command), .required = TRUE},
    {FIELD("subcommand", FIELD_TEXTS, HwSuite, subcommand)},
    {FIELD("args", FIELD_TEXTS, HwSuite, args)},
    {FIELD("ran", FIELD_TEXT, HwSuite, ran)},
    {FIELD("cases", FIELD_TEXTS, HwSuite, cases)},
    {FIELD("targets", FIELD_TEXTS, HwSuite, targets)},
    {FIELD("workdir", FIELD_TEXT, HwSuite, workdir)},
    {FIELD("deploy", FIELD_MORE_TEXTS, HwSuite, deploy)},
    {FIELD("data", FIELD_MORE_TEXTS, HwSuite, data)},
    {FIELD("env", FIELD_MORE_TEXTS, HwSuite, env)},
    {FIELD("launcher", FIELD_TEXTS, HwSuite, launcher)},
    {FIELD("timeout", FIELD_REAL, HwSuite, timeout)},
    {0},
};

static const Field hook_fields[] = {
    {FIELD("require", FIELD_TEXTS, Config, hook_require)},
    {0},
};

static const Field commit_fields[] = {
    {FIELD("sign_off", FIELD_FLAG, Config, sign_off)},
    {FIELD("sign", FIELD_FLAG, Config, sign)},
    {0},
};

static const Field bot_fields[] = {
    {FIELD("forge", FIELD_TEXT, Config, forge.kind)},
    {FIELD("api_url", FIELD_TEXT, Config, forge.api_url)},
    {FIELD("repository", FIELD_TEXT, Config, forge.repository)},
    {FIELD("remote", FIELD_TEXT, Config, forge.remote)},
    {FIELD("base", FIELD_TEXT, Config, forge.base)},
    {FIELD("token_env", FIELD_TEXT, Config, forge.token_env)},
    {FIELD("labels", FIELD_TEXTS, Config, forge.labels)},
    {FIELD("reviewers", FIELD_TEXTS, Config, forge.reviewers)},
    {FIELD("draft", FIELD_FLAG, Config, forge.draft)},
    {0},
};

static const Field config_fields[] = {
    {FIELD("version", FIELD_COUNT, Config, version)},
    {FIELD("rules", FIELD_TEXTS, Config, packs)},
    {FIELD("exclude", FIELD_TEXTS, Config, exclude)},
    {FIELD("vendored", FIELD_TEXTS, Config, vendored)},
    {FIELD("own", FIELD_TEXTS, Config, own)},
    {FIELD("supported", FIELD_WORD_SETS, Config, supported)},
    {FIELD("backend_down", FIELD_TEXTS, Config, backend_down)},
    {.key = "sdk", .type = FIELD_SECTION, .fields = sdk_fields},
    {.key = "policy", .type = FIELD_SECTION, .fields = policy_fields},
    {FIELD("builds", FIELD_LIST, Config, builds), .fields = build_fields, .item_size = sizeof(Build)},
    {FIELD("targets", FIELD_LIST, Config, targets), .fields = target_fields, .item_size = sizeof(HwTarget)},
    {FIELD("suites", FIELD_LIST, Config, suites), .fields = suite_fields, .item_size = sizeof(HwSuite)},
    {.key = "hook", .type = FIELD_SECTION, .fields = hook_fields},
    {.key = "commit", .type = FIELD_SECTION, .fields = commit_fields},
    {.key = "bot", .type = FIELD_SECTION, .fields = bot_fields},
    {0},
};

/* Builds, targets, suites and checks all begin with their name. */
static gpointer find_named(const GPtrArray *items, const char *name)
{
    EACH (char *, item, items)
        if (g_str_equal(*item, name))
            return item;
    return NULL;
}

const Build *config_build(const Config *config, const char *name)
{
    return find_named(config->builds, name);
}

const HwSuite *config_suite(const Config *config, const char *name)
{
    return find_named(config->suites, name);
}

void config_force_timeout(Config *config, double seconds)
{
    config->timeout = seconds;
    config->timeout_given = config->timeout_forced = TRUE;
    EACH (HwSuite, suite, config->suites)
        suite->timeout = 0;
}

const ProjectCheck *config_check(const Config *config, const char *name)
{
    return find_named(config->checks, name);
}

const Release *config_release_of(const Config *config, const HwTarget *target)
{
    EACH (const Release, release, config->releases)
        if (g_strcmp0(release->version, target->release) == 0)
            return release;
    return NULL;
}

guint config_release_index(const Config *config, const char *version)
{
    EACH (const Release, release, config->releases)
        if (g_str_equal(release->version, version))
            return release_index;
    return config->releases->len;
}

const char *config_remote(const Config *config)
{
    return config->forge.remote ? config->forge.remote : "origin";
}

gboolean config_names_libraries(const Config *config)
{
    EACH (const HwTarget, target, config->targets)
        if (*target->libraries)
            return TRUE;
    return FALSE;
}

/* Fails, naming the key `guard` of a loaded item, unless the guard is NULL or one condition. Trims its ends. */
static gboolean check_guard(const Config *config, gconstpointer item, char *guard, GError **error)
{
    return !guard || guard_is_expression(g_strstrip(guard)) ||
           document_fail(config->document, item, "guard", error,
                         "expected one preprocessor expression, such as defined(__aarch64__) or SDK_MINOR < 23");
}

static gpointer add_named(Config *config, GPtrArray *items, const Field *fields, gsize size, const char *name)
{
    char **item = document_new_item(config->document, fields, size);

    *item = document_text(config->document, name);
    g_ptr_array_add(items, item);
    return item;
}

Build *config_add_build(Config *config, const char *name)
{
    return add_named(config, config->builds, build_fields, sizeof(Build), name);
}

HwTarget *config_add_target(Config *config, const char *name)
{
    HwTarget *target = add_named(config, config->targets, target_fields, sizeof(HwTarget), name);

    target->backend_down = config->backend_down;
    return target;
}

HwSuite *config_add_suite(Config *config, const char *name)
{
    return add_named(config, config->suites, suite_fields, sizeof(HwSuite), name);
}

/* Names become directories, here and on devices. */
static gboolean check_names(const Config *config, const GPtrArray *items, GError **error)
{
    EACH (char *, item, items) {
        if (!pattern_in(PATTERN("\\A\\w[\\w.+-]*\\z"), *item))
            return document_fail(config->document, item, "name", error, "use letters, digits and . _ + - only");
        if (find_named(items, *item) != item)
            return document_fail(config->document, item, "name", error, "'%s' is taken by an earlier item", *item);
    }
    return TRUE;
}

static gboolean check_build(const Document *document, const Build *build, GError **error)
{
    const Pattern *leaving = PATTERN("\\A/|(?:\\A|/)\\.\\.(?:/|\\z)");
    const char *const keys[] = {"options", "also", "preset", "directory"};
    const char *const values[] = {*build->options, *build->also, build->preset, build->directory};

    if (!build->command && !build->system)
        return document_fail(document, build, "command", error, "this key is required, unless there is `system`");
    if (build->command && build->system)
        return document_fail(document, build, "system", error, "give either this or `command`");
    for (gsize i = 0; build->command && i < G_N_ELEMENTS(keys); i++)
        if (values[i])
            return document_fail(document, build, keys[i], error, "this goes with `system`, not with `command`");
    if (build->check_only_touched && (build->command || build->check))
        return document_fail(document, build, "check_only_touched", error, "this goes with a `system`'s own command");
    if (build->exported && build->check)
        return document_fail(document, build, "check", error, "it runs on this machine, which has no exported build");
    if (build->exported && build->system)
        return document_fail(document, build, "export", error, "this goes with `command`, not with `system`");
    if (build->directory && pattern_in(leaving, build->directory))
        return document_fail(document, build, "directory", error, "expected a directory in the repository");
    return TRUE;
}

static gboolean check_variables(const Config *config, const Release *release, const char *key, char *const *pairs,
                                GError **error)
{
    const Pattern *variable = PATTERN("\\A[A-Za-z_]\\w*=");

    for (; *pairs; pairs++)
        if (!pattern_in(variable, *pairs))
            return document_fail(config->document, release, key, error, "'%s' is not NAME=value", *pairs);
    return TRUE;
}

static gboolean check_release(const Config *config, const Release *release, guint index, GError **error)
{
    const Pattern *version = PATTERN("\\A\\w[\\w.+-]*\\z");

    if (!pattern_in(version, release->version))
        return document_fail(config->document, release, "version", error, "expected a version such as \"2.31\"");
    if (config_release_index(config, release->version) != index)
        return document_fail(config->document, release, "version", error, "an earlier item is %s too",
                             release->version);
    if (index && version_compare(release->version, ((const Release *)config->releases->pdata[index - 1])->version) < 0)
        return document_fail(config->document, release, "version", error, "list the releases from the oldest on");
    if (!*release->env && !*release->run_env)
        return document_fail(config->document, release, "env", error,
                             "give the variables that select this release, here or in `run_env`");
    return check_variables(config, release, "env", release->env, error) &&
           check_variables(config, release, "run_env", release->run_env, error) &&
           check_guard(config, release, release->guard, error);
}

static gboolean check_releases(const Config *config, GError **error)
{
    EACH (const Release, release, config->releases)
        if (!check_release(config, release, release_index, error))
            return FALSE;
    return !config->oldest_supported ||
           config_release_index(config, config->oldest_supported) < config->releases->len ||
           document_fail(config->document, config, "sdk.oldest_supported", error, "`sdk.releases` has no version %s",
                         config->oldest_supported);
}

static gboolean check_lab(const Config *config, GError **error)
{
    const char *key = NULL;

    if (!check_names(config, config->builds, error) || !check_names(config, config->targets, error) ||
        !check_names(config, config->suites, error))
        return FALSE;
    EACH (const Build, build, config->builds)
        if (!check_build(config->document, build, error))
            return FALSE;
    EACH (HwTarget, target, config->targets) {
        if (!target->build && config->builds->len == 1)
            target->build = ((const Build *)config->builds->pdata[0])->name;
        if (!target->build && config->builds->len)
            return document_fail(config->document, target, "build", error, "name one of `builds`");
        if (target->build && !config_build(config, target->build))
            return document_fail(config->document, target, "build", error, "no build is named '%s'", target->build);
        /* A preset may be written for a live connection, and still serve in a device cloud. */
        if (hw_target_is_batch(target) && document_came_from(config->document, target, "reset", TARGET_PRESETS))
            target->reset = NULL;

        g_autofree char *mistake = hw_target_check(target, &key);
        if (mistake)
            return document_fail(config->document, target, key, error, "%s", mistake);
        if (target->build && config_build(config, target->build)->exported && !hw_target_is_batch(target))
            return document_fail(config->document, target, "transport", error,
                                 "the build %s has `export: true`, so its targets need `transport: batch`",
                                 target->build);
        if (!check_guard(config, target, target->guard, error))
            return FALSE;
        if (target->skip_with && !guard_is_statement(g_strstrip(target->skip_with)))
            return document_fail(config->document, target, "skip_with", error,
                                 "expected one statement on one line, such as SKIP_TEST_ON_V73(\"{reason}\")");
    }
    EACH (const HwSuite, suite, config->suites) {
        g_autofree char *mistake = hw_suite_check(suite, &key);

        if (mistake)
            return document_fail(config->document, suite, key, error, "%s", mistake);
        for (char **name = suite->targets; *name; name++)
            if (!find_named(config->targets, *name))
                return document_fail(config->document, suite, "targets", error, "no target is named '%s'", *name);
    }
    return TRUE;
}

static gboolean check_choice(const Config *config, const char *key, const char *value, const char *const *choices,
                             GError **error)
{
    g_autofree char *known = g_strjoinv(", ", (char **)choices);

    return !value || g_strv_contains(choices, value) ||
           document_fail(config->document, config, key, error, "'%s' is none of %s", value, known);
}

static gboolean check(const Config *config, GError **error)
{
    const Pattern *version = PATTERN("\\A\\d+(\\.\\d+)*\\z");
    static const char *const requirements[] = {"reason", "sdk_version", "issue", NULL};
    static const char *const forges[] = {"github", "gitea", "forgejo", "gitlab", NULL};
    const Document *document = config->document;
    g_auto(GStrv) built_in = embedded_names("rules");

    if (config->version != 1)
        return document_fail(document, config, "version", error, "this unskip reads version 1; upgrade it");
    if (config->examine_through && !pattern_in(version, config->examine_through))
        return document_fail(document, config, "sdk.examine_through", error, "expected a version such as \"2.31\"");
    if (!config->pin_file != !config->pin_pattern)
        return document_fail(document, config, "sdk.pin", error, "give both `file` and `pattern`");
    if (config->keep_recent && !config->pin_file)
        return document_fail(document, config, "sdk.keep_recent", error, "needs `sdk.pin` to know the releases");
    if (config->timeout <= 0)
        return document_fail(document, config, "policy.timeout", error, "has to be above 0");
    for (char **pack = config->packs; *pack; pack++)
        if (!rules_is_path(*pack) && !check_choice(config, "rules", *pack, (const char *const *)built_in, error))
            return FALSE;
    for (char **item = config->hook_require; *item; item++)
        if (!check_choice(config, "hook.require", *item, requirements, error))
            return FALSE;
    return check_choice(config, "bot.forge", config->forge.kind, forges, error) && check_releases(config, error) &&
           rules_check_signs(document, config, config->backend_down, error) && check_lab(config, error);
}

static void share_signs(Config *config)
{
    g_autoptr(GPtrArray) all = g_ptr_array_copy(config->rules->backend_down, NULL, NULL);

    for (char **sign = config->backend_down; *sign; sign++)
        g_ptr_array_add(all, *sign);
    config->backend_down = document_texts(config->document, all);
    EACH (HwTarget, target, config->targets)
        target->backend_down = config->backend_down;
}

static gboolean load_rules(Config *config, GError **error)
{
    g_autofree char *parent = g_path_get_dirname(config->file ? config->file : ".");
    g_autofree char *directory = g_canonicalize_filename(parent, NULL);

    for (char **pack = config->packs; *pack; pack++) {
        g_autofree char *path = g_canonicalize_filename(*pack, directory);

        if (rules_is_path(*pack) && !g_file_test(path, G_FILE_TEST_EXISTS))
            return document_fail(config->document, config, "rules", error, "there is no file %s", path);
    }
    config->rules = rules_load(config->packs, directory, config->sdk_names, error);
    if (!config->rules)
        return FALSE;
    share_signs(config);
    EACH (const HwTarget, target, config->targets)
        rules_add_tags(config->rules, target->tags);
    return TRUE;
}

Config *config_load(const char *file, GError **error)
{
    g_autoptr(Config) config = g_new0(Config, 1);

    *config = (Config){.file = g_strdup(file),
                       .version = 1,
                       .repeats = 10,
                       .flaky_repeats = 150,
                       .repeat_seconds = NAN,
                       .flaky_seconds = 60,
                       .margin = 0.05,
                       .loosen_up_to = 2,
                       .timeout = NAN,
                       .checks = g_ptr_array_new(),
                       .document = document_new()};
    const gboolean loaded = file ? document_load_file(config->document, file, config_fields, config, error)
                                 : document_load(config->document, CONFIG_NAME, "", 0, config_fields, config, error);
    config->timeout_given = !isnan(config->timeout);
    if (!config->timeout_given)
        config->timeout = USUAL_TIMEOUT;
    if (isnan(config->repeat_seconds))
        config->repeat_seconds = MIN(USUAL_REPEAT_SECONDS, config->flaky_seconds);
    return loaded && check(config, error) && load_rules(config, error) ? g_steal_pointer(&config) : NULL;
}

void config_free(Config *config)
{
    g_clear_pointer(&config->rules, rules_free);
    g_ptr_array_unref(config->checks);
    document_free(config->document);
    g_free(config->file);
    g_free(config);
}
