/* The obligation `covered`: each place that the edit changes, and each platform that it bears on, had a target. */
#include "tool/comments/comments.h"
#include "tool/model/releases.h"
#include "tool/sweep/proof/assess.h"
#include "tool/sweep/proof/facts.h"
#include <string.h>

static void add_tag(const Rules *rules, const char *tag, GPtrArray *tags)
{
    g_autoptr(GPtrArray) platforms = strings_new();

    g_ptr_array_add(tags, g_ascii_strdown(tag, -1));
    wording_add_platforms(rules, tag, platforms);
    EACH (const char, platform, platforms) {
        g_auto(GStrv) words = g_strsplit(platform, " ", -1);

        for (char **word = words; *word; word++)
            strings_add(tags, *word);
    }
}

/* What the program reports of itself, and the target's own tags, each also for what it means: aarch64 for arm64. */
static GPtrArray *tags_of(const Rules *rules, const TargetState *state)
{
    GPtrArray *tags = strings_new();

    EACH (const char, fact, state->record->facts)
        strings_add(tags, fact);
    for (char **tag = state->cell->target->tags; *tag; tag++)
        add_tag(rules, *tag, tags);
    /* Those that unskip has guessed give way. */
    for (guint i = tags->len; i-- > 0;)
        if (facts_contradict(state->record->facts, tags->pdata[i]))
            g_ptr_array_remove_index(tags, i);
    return tags;
}

static gboolean has_tag(const Rules *rules, const GPtrArray *tags, const char *tag)
{
    g_autoptr(GPtrArray) meanings = strings_new();

    if (g_str_has_prefix(tag, PLATFORM_NOT))
        return !has_tag(rules, tags, tag + strlen(PLATFORM_NOT));
    add_tag(rules, tag, meanings);
    return strings_contain(tags, meanings->pdata[0]) ||
           (meanings->len == 2 && !g_str_equal(tag, "x86") && strings_contain(tags, meanings->pdata[1]));
}

static gboolean has_tags(const Rules *rules, const GPtrArray *tags, const char *platform)
{
    g_auto(GStrv) wanted = g_strsplit(platform, " ", -1);
    char **tag = wanted;

    while (*tag && has_tag(rules, tags, *tag))
        tag++;
    return !*tag;
}

/* SKIP_TEST_ON_V73("{reason}") says that its target is v73. */
static gboolean skips_on(const HwTarget *target, const char *platform)
{
    g_autofree char *statement = g_ascii_strdown(target->skip_with ? target->skip_with : "", -1);

    return strstr(g_strdelimit(statement, "_", ' '), interned(" on %s(", platform)) != NULL;
}

gboolean coverage_is_on(const Assessment *assessment, const TargetState *state, const char *platform)
{
    const Rules *rules = assessment->input->config->rules;
    g_autoptr(GPtrArray) tags = tags_of(rules, state);

    const Finding *finding = assessment->change->finding;

    /* A note names targets. */
    return (finding && finding->noted && g_str_equal(state->cell->target->name, platform)) ||
           has_tags(rules, tags, platform) || skips_on(state->cell->target, platform);
}

/* With `in_force`, only a target on which the change is in force will do. */
static gboolean has_target(const Assessment *assessment, const char *platform, gboolean in_force)
{
    EACH_IN (const TargetState, state, assessment->states)
        if (coverage_is_on(assessment, state, platform) &&
            (!in_force || state->evidence.result != RESULT_NOT_APPLICABLE))
            return TRUE;
    return FALSE;
}

static void lack_platform(Assessment *assessment, const char *reason, const char *platform)
{
    g_autoptr(GString) tags = g_string_new(platform);

    const gboolean lacking = g_str_has_prefix(platform, PLATFORM_NOT) && g_string_replace(tags, PLATFORM_NOT, "", 0);
    g_string_replace(tags, " ", ", ", 0);
    doubt_for_want_of_target(assessment, reason,
                             interned("add a target %s `tags: [%s]`, or mark it `// unskip: keep <reason>`",
                                      lacking ? "without" : "with", tags->str));
}

/* Whether its guard keeps it from a supported platform. */
static gboolean is_excluded(const Assessment *assessment, const char *platform)
{
    const Rules *rules = assessment->input->config->rules;
    const Change *change = assessment->change;
    g_auto(GStrv) words = g_strsplit(platform, " ", -1);
    g_autoptr(GPtrArray) tags = strings_new();

    for (char **word = words; *word; word++)
        add_tag(rules, *word, tags);
    EACH (const char, excluded, change->scope.excluded)
        if (has_tags(rules, tags, excluded))
            return TRUE;
    EACH (const char, included, change->scope.included)
        if (!has_tags(rules, tags, included))
            return TRUE;
    return change->scope.guarded && !change->scope.included->len;
}

static void check_platforms(Assessment *assessment)
{
    EACH (const char, platform, assessment->change->scope.platforms) {
        /* A comment that others share goes on naming the platforms which a narrowing has freed. */
        if (has_target(assessment, platform, !assessment->change->narrowing.narrowed))
            continue;
        lack_platform(assessment,
                      interned("it names the platform %s, and no target %s", platform,
                               has_target(assessment, platform, FALSE) ? "with those tags ran it" : "has those tags"),
                      platform);
    }
    for (char **platform = assessment->input->config->supported; *platform && assessment->change->file; platform++)
        if (!is_excluded(assessment, *platform) && !has_target(assessment, *platform, FALSE))
            lack_platform(
                assessment,
                interned("no guard keeps it from %s, which the project supports, and no target has those tags",
                         *platform),
                *platform);
}

/* A place of a narrowed workaround may be on a target that the narrowing has freed. */
static gboolean was_in_force(const Assessment *assessment, const Place *place)
{
    EACH_IN (const TargetState, state, assessment->states)
        if ((state->evidence.result != RESULT_NOT_APPLICABLE || assessment->change->narrowing.narrowed) &&
            g_hash_table_contains(state->record->labels, place->label))
            return TRUE;
    return FALSE;
}

static const char *help_to_apply(const Assessment *assessment)
{
    const Finding *finding = assessment->change->finding;

    for (guint i = 0; finding && i < finding->guards->len; i++)
        if (releases_have_dropped(assessment->input->config, finding->guards->pdata[i]))
            return interned("its guard is that of a release before `sdk.oldest_supported`, so no run can reach it; "
                            "`unskip edit %s` removes it",
                            finding->id);
    return "add a target on which it is in force";
}

void coverage_assess(Assessment *assessment)
{
    const TargetState *first = &g_array_index(assessment->states, TargetState, 0);
    gboolean applies = FALSE;

    check_platforms(assessment);
    EACH_IN (const TargetState, state, assessment->states)
        applies |= state->evidence.result != RESULT_NOT_APPLICABLE;
    if (!applies)
        doubt(assessment,
              (Claim){OBLIGATION_COVERED, STATE_OPEN,
                      interned("on %s, %s", targets_with(assessment, RESULT_NOT_APPLICABLE), first->evidence.detail),
                      help_to_apply(assessment)});
    EACH_IN (const Place, place, assessment->change->scope.places)
        if (applies && !was_in_force(assessment, place))
            doubt_for_want_of_target(assessment, interned("%s was in force on no target", place->what),
                                     "add a target on which it is");
    meet(assessment, OBLIGATION_COVERED, "every target answered, and each of its places was in force on one");
}
