/* Limits a workaround to the targets on which its test fails. It goes by the configuration alone, and the confirming
 * run shows whether that was right. */
#include "tool/cleanup/narrowing/narrowing.h"
#include "tool/model/condition_text.h"
#include "tool/quarantine/triage.h"

typedef struct {
    GPtrArray *failing, *passing; /* Traits */
} Sides;

static GPtrArray *traits_of(const Triage *triage, const GPtrArray *names)
{
    GPtrArray *some = g_ptr_array_new();

    EACH_IN (Traits, traits, triage->targets)
        if (interned_in(names, traits->name))
            g_ptr_array_add(some, traits);
    return some;
}

static gboolean is_on(const Traits *traits, const char *platform)
{
    g_auto(GStrv) tags = g_strsplit(platform, " ", -1);
    char **tag = tags;

    while (*tag && strings_contain(traits->tags, *tag))
        tag++;
    return !*tag;
}

static const char *project_macro(const Triage *triage, const TestFile *file, Sides sides)
{
    g_autoptr(GArray) macros = spelling_of_platform_skips(triage, file);

    EACH_IN (const SkipMacro, macro, macros) {
        gboolean fits = TRUE;

        EACH (const Traits, traits, sides.failing)
            fits &= is_on(traits, macro->platform);
        EACH (const Traits, traits, sides.passing)
            fits &= !is_on(traits, macro->platform);
        if (fits)
            return interned("%s(\"{reason}\")", macro->name);
    }
    return NULL;
}

/* The preprocessor cannot tell two targets of one build apart. */
static const char *condition_of(const Traits *target, const GPtrArray *passing)
{
    g_autoptr(GPtrArray) other_tags = strings_new();
    const char *guard = target->guard;

    EACH (const Traits, other, passing) {
        if (other->build == target->build)
            return NULL;
        guard = other->guard == guard ? NULL : guard;
        EACH (const char, tag, other->tags)
            strings_add(other_tags, tag);
    }
    return guard ? guard : intern(narrowing_condition_for(target->tags, other_tags));
}

static const char *condition_for(Sides sides)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    const char *condition = NULL;

    EACH (const Traits, target, sides.failing) {
        const char *own = condition_of(target, sides.passing);

        if (!own)
            return NULL;
        if (!interned_in(parts, own))
            condition = guard_or(condition, own);
        interned_add(parts, own);
    }
    return condition;
}

static const char *skips_for(Sides sides)
{
    g_autoptr(GPtrArray) skips = g_ptr_array_new();

    EACH (const Traits, target, sides.failing) {
        if (!target->skip_with)
            return NULL;
        interned_add(skips, target->skip_with);
    }
    EACH (const Traits, target, sides.passing)
        if (target->skip_with && interned_in(skips, target->skip_with))
            return NULL;

    g_autofree char *lines = strings_join(skips, "\n");
    return intern(lines);
}

Limit conditions_find(const Triage *triage, const Failure *failure, const GPtrArray *failing, const GPtrArray *passing)
{
    g_autoptr(GPtrArray) red = traits_of(triage, failing);
    g_autoptr(GPtrArray) green = traits_of(triage, passing);
    const Sides sides = {red, green};

    if (red->len < failing->len || !green->len)
        return (Limit){0};

    Limit limit = {condition_for(sides), failure->test ? project_macro(triage, failure->file, sides) : NULL};
    if (failure->test && !limit.skips && !limit.condition)
        limit.skips = skips_for(sides);
    return limit;
}
