#include "tool/frameworks/framework.h"

gboolean framework_finds(const Framework *framework, Sign sign, const char *text, gsize length)
{
    static Pattern *slots[MOST_FRAMEWORKS][SIGN_COUNT];
    gsize index = 0;

    while (frameworks[index] != framework)
        index++;
    return framework->signs[sign] &&
           pattern_find(pattern_constant(&slots[index][sign], framework->signs[sign]), text, length, 0, NULL);
}

gboolean frameworks_find(Sign sign, const char *text, gsize length)
{
    for (const Framework *const *framework = frameworks; *framework; framework++)
        if (framework_finds(*framework, sign, text, length))
            return TRUE;
    return FALSE;
}

const Framework *framework_of_header(const char *included)
{
    const Framework *const *framework = frameworks;

    while (*framework && !(*framework)->is_header(included))
        framework++;
    return *framework;
}

const Framework *framework_of_runner(const char *runner)
{
    const Framework *const *framework = frameworks;

    while (*framework && !g_str_equal((*framework)->runner, runner))
        framework++;
    return *framework;
}

gboolean frameworks_own(const char *path, const char *text, gsize length)
{
    for (const Framework *const *framework = frameworks; *framework; framework++)
        if ((*framework)->is_own_source && (*framework)->is_own_source(path, text, length))
            return TRUE;
    return FALSE;
}

gboolean framework_is_off(const Framework *framework, const char *name)
{
    return framework && framework->is_off && framework->is_off(name);
}
