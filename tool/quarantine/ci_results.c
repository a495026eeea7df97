/* Makes SeenTests of the result files that a project's CI keeps. */
#include "hw/results/results.h"
#include "tool/base/error.h"
#include "tool/base/secrets.h"
#include "tool/quarantine/triage.h"
#include <string.h>

static const char *runner_of(HwFormat format)
{
    static const char *const runners[HW_FORMAT_JUNIT + 1] = {[HW_FORMAT_GTEST] = "gtest",
                                                             [HW_FORMAT_CATCH2] = "catch2",
                                                             [HW_FORMAT_DOCTEST] = "doctest",
                                                             [HW_FORMAT_BOOST] = "boost"};

    return intern(runners[format]);
}

/* Attempts and shards of one instance are counted together. */
static void add_case(const HwReportedCase *reported, const char *target, GHashTable *places, GArray *all)
{
    const char *key = interned("%s\n%s", target ? target : "", reported->instance);

    if (!g_hash_table_contains(places, key)) {
        g_array_append_vals(all,
                            &(SeenTest){.test = intern(reported->test),
                                        .instance = intern(reported->instance),
                                        .target = target,
                                        .runner = runner_of(reported->format)},
                            1);
        g_hash_table_insert(places, (gpointer)key, GUINT_TO_POINTER(all->len));
    }

    SeenTest *seen = &g_array_index(all, SeenTest, GPOINTER_TO_UINT(g_hash_table_lookup(places, key)) - 1);
    seen->runs++;
    seen->failures += reported->outcome == HW_FAILED;
    seen->detail = seen->detail ? seen->detail : secrets_masked(reported->detail);
    if (!seen->file && reported->file) {
        g_autofree char *file = g_strdelimit(g_strdup(reported->file), "\\", '/');

        seen->file = intern(file);
        seen->line = reported->line;
    }
    if (seen->failures)
        seen->conduct = seen->failures == seen->runs ? CONDUCT_FAILS : CONDUCT_COMES_AND_GOES;
}

static const char *target_named(const Config *config, const char *source, GError **error)
{
    g_autofree char *name = g_strndup(source, strcspn(source, "="));

    EACH (const HwTarget, target, config->targets)
        if (g_str_equal(target->name, name))
            return intern(name);
    fail(error, STATUS_BAD_INPUT, "--results %s: there is no such file, and " CONFIG_NAME " has no target '%s'", source,
         name);
    return NULL;
}

static gboolean read_source(const Config *config, const char *source, GHashTable *places, GArray *all, GError **error)
{
    const gboolean has_target = strchr(source, '=') && !g_file_test(source, G_FILE_TEST_EXISTS);
    const char *target = has_target ? target_named(config, source, error) : NULL;
    g_autoptr(GPtrArray) cases =
        has_target && !target ? NULL : hw_results_read(has_target ? strchr(source, '=') + 1 : source, error);
    g_autoptr(GHashTable) explained = g_hash_table_new(NULL, NULL);

    if (!cases)
        return FALSE;
    /* A build system's test whose output names the failing tests is none of its own. */
    EACH (const HwReportedCase, reported, cases)
        if (reported->program && reported->outcome == HW_FAILED)
            g_hash_table_add(explained, (gpointer)intern(reported->program));
    EACH (const HwReportedCase, reported, cases)
        if (reported->outcome != HW_SKIPPED &&
            (reported->program || !g_hash_table_contains(explained, intern(reported->test))))
            add_case(reported, target, places, all);
    return TRUE;
}

static void mark_missing_backends(const Config *config, GArray *all)
{
    EACH_IN (SeenTest, seen, all)
        for (char **sign = config->backend_down; seen->detail && sign && *sign; sign++)
            if (strstr(seen->detail, *sign))
                seen->conduct = CONDUCT_LACKS_BACKEND;
}

GArray *ci_results_read(const Config *config, char *const *sources, GError **error)
{
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) all = seen_tests_new();

    for (; *sources; sources++)
        if (!read_source(config, *sources, places, all, error))
            return NULL;
    mark_missing_backends(config, all);
    return g_steal_pointer(&all);
}
