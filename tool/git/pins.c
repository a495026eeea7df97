#include "tool/git/pins.h"

static void add_pin(GArray *all, Pin pin)
{
    if (all->len && g_array_index(all, Pin, all->len - 1).version == pin.version)
        g_array_set_size(all, all->len - 1);
    g_array_append_val(all, pin);
}

static const char *version_in(const Config *config, GBytes *bytes)
{
    Match match;

    if (!bytes || !g_bytes_get_size(bytes) ||
        !pattern_find(config->pin_pattern, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), 0, &match))
        return NULL;

    const Span span = match.groups[match.groups[1].end ? 1 : 0];
    return interned("%.*s", (int)(span.end - span.start), match.subject + span.start);
}

const char *pin_in_commit(const Config *config, const Repo *repo, const git_oid *commit)
{
    g_autoptr(GBytes) bytes = config->pin_file ? repo_file(repo, commit, config->pin_file) : NULL;

    return version_in(config, bytes);
}

Pins pins_read(const Config *config, const Repo *repo, History *history)
{
    Pins pins = {g_array_new(FALSE, FALSE, sizeof(Pin)), FALSE};

    if (!history || !config->pin_file)
        return pins;

    const FileHistory *file = history_follow(history, config->pin_file);
    EACH_IN (const FileVersion, version, file->versions) {
        g_autoptr(GBytes) bytes = repo_blob(repo, &version->blob);
        const char *pinned = version_in(config, bytes);

        if (!bytes)
            return pins;
        if (pinned)
            add_pin(pins.all, (Pin){version->depth, pinned});
    }
    pins.whole = file->whole;
    return pins;
}

const char *pins_present(const Pins *pins)
{
    return pins_at(pins, DEPTH_UNCOMMITTED);
}

const char *pins_at(const Pins *pins, int depth)
{
    EACH_IN (const Pin, pin, pins->all)
        if (pin->depth >= depth)
            return pin->version;
    return NULL;
}

gboolean pins_moved_on(const Pins *pins, int depth)
{
    const char *then = pins_at(pins, depth);

    return pins->all->len &&
           version_compare(pins_present(pins),
                           then ? then : g_array_index(pins->all, Pin, pins->all->len - 1).version) > 0;
}

const char *pins_oldest_of_last(const Pins *pins, guint count)
{
    g_autoptr(GPtrArray) releases = g_ptr_array_new();

    EACH_IN (const Pin, pin, pins->all)
        if (releases->len < count)
            interned_add(releases, pin->version);
    return releases->len && (releases->len == count || pins->whole) ? releases->pdata[releases->len - 1] : NULL;
}
