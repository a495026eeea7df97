#include "hw/backends.h"

#include "tool/base/pattern.h"
#include <string.h>

#define FOR_TESTS " for "

/* The libraries of an item such as "libQnnCpu.so|libQnnHtp.so for Qnn*". Any one of them will do. */
static char **alternatives_of(const char *item)
{
    const char *scope = strstr(item, FOR_TESTS);
    g_autofree char *names = g_strndup(item, scope ? (gsize)(scope - item) : strlen(item));

    return g_strsplit(names, "|", -1);
}

static gboolean applies_to(const char *item, const char *test)
{
    const char *scope = strstr(item, FOR_TESTS);

    return !scope || g_pattern_match_simple(scope + strlen(FOR_TESTS), test);
}

char *hw_libraries_check(const HwTarget *target)
{
    for (char **item = target->libraries; *item; item++)
        if (!pattern_in(PATTERN("\\A[\\w.+-]+(?:\\|[\\w.+-]+)*(?:" FOR_TESTS "\\S.*)?\\z"), *item))
            return g_strdup_printf("expected a file name without a directory, as in libnpu.so, \"libnpu.so|libgpu.so\" "
                                   "or \"libnpu.so for Npu*\", not '%s'",
                                   *item);
    return NULL;
}

char *hw_libraries_variable(const HwTarget *target)
{
    GString *pair = g_string_new("UNSKIP_LIBRARIES=");

    for (char **item = target->libraries; *item; item++) {
        g_auto(GStrv) names = alternatives_of(*item);

        for (char **name = names; *name; name++)
            g_string_append_printf(pair, "%s:", *name);
    }
    return g_string_free(pair, !*target->libraries);
}

GPtrArray *hw_job_loaded(const HwJob *job)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    gboolean watched = FALSE;

    EACH (const HwHit, hit, job->hits) {
        watched |= g_str_equal(hit->label, HW_LABEL_WATCHING);
        if (g_str_has_prefix(hit->label, HW_LABEL_LOADED) &&
            !strings_contain(names, hit->label + strlen(HW_LABEL_LOADED)))
            g_ptr_array_add(names, hit->label + strlen(HW_LABEL_LOADED));
    }
    return watched ? g_steal_pointer(&names) : NULL;
}

/* The libraries of which the test had to load one, and did not; of several such items the narrowest. Or NULL. */
static char *lacking_for(const HwTarget *target, const GPtrArray *loaded, const char *test)
{
    g_auto(GStrv) lacking = NULL;

    for (char **item = target->libraries; *item; item++) {
        g_auto(GStrv) names = alternatives_of(*item);
        gboolean met = !applies_to(*item, test);

        for (char **name = names; *name; name++)
            met |= strings_contain(loaded, *name);
        if (!met && (!lacking || g_strv_length(names) < g_strv_length(lacking))) {
            g_strfreev(lacking);
            lacking = g_steal_pointer(&names);
        }
    }
    return lacking ? g_strjoinv(" or ", lacking) : NULL;
}

/* A sign outside the tests of a shared process may be any test's, and another test may load a library. Both show when a
 * test runs alone, as each does before anything is changed. A process that died has not told all that it loaded. */
void hw_backends_read(HwJob *job)
{
    g_autoptr(GPtrArray) loaded = hw_job_was_killed(job) || job->ended_in ? NULL : hw_job_loaded(job);
    GHashTableIter results;
    gpointer name = NULL;
    gpointer value = NULL;

    for (g_hash_table_iter_init(&results, job->results); g_hash_table_iter_next(&results, &name, &value);) {
        HwResult *result = value;
        const gboolean ran = result->outcome == HW_PASSED || result->outcome == HW_FAILED;

        if (!result->backend_down && job->kind == HW_JOB_TESTS && job->tests->len == 1)
            result->backend_down = g_strdup(job->stray_sign);

        g_autofree char *lacking =
            loaded && ran && !result->backend_down ? lacking_for(job->target, loaded, name) : NULL;
        if (lacking)
            result->backend_down = g_strdup_printf("its process never loaded %s", lacking);
    }
}
