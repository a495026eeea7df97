#include "tool/sweep/proof/facts.h"

#include "tool/comments/comments.h"

#define TAGS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* A program has one tag of each group that is `exclusive`. Groups with one name do not vary independently. */
static const struct {
    const char *name;
    const char *const *tags;
    gboolean exclusive;
} groups[] = {
    {"the system", TAGS("linux", "android", "windows", "macos", "ios", "qnx", "freebsd"), TRUE},
    {"the processor", TAGS("x86_64", "x86", "arm64", "arm32", "riscv", "powerpc", "s390", "mips"), TRUE},
    {"the processor", TAGS("32-bit", "64-bit"), TRUE},
    {"the compiler", TAGS("gcc", "clang", "msvc"), TRUE},
    {"the build type", TAGS("debug", "release"), TRUE},
    {"the build type", TAGS("optimised", "unoptimised"), TRUE},
    {"the sanitizer", TAGS("asan", "hwasan", "tsan", "msan"), FALSE},
};

static const char *fact_among(const GPtrArray *facts, const char *const *tags)
{
    EACH (const char, fact, facts)
        if (g_strv_contains(tags, fact))
            return fact;
    return NULL;
}

/* Android is a Linux, clang-cl stands in for MSVC, and a release build may keep the asserts of its tests. */
static gboolean is_fair_to_say(const GPtrArray *facts, const char *tag)
{
    return strings_contain(facts, tag) || (g_str_equal(tag, "linux") && strings_contain(facts, "android")) ||
           (g_str_equal(tag, "msvc") && strings_contain(facts, "clang") && strings_contain(facts, "windows")) ||
           (g_str_equal(tag, "release") && !strings_contain(facts, "unoptimised"));
}

const char *facts_contradict(const GPtrArray *facts, const char *tag)
{
    for (gsize i = 0; facts->len && i < G_N_ELEMENTS(groups); i++)
        if (g_strv_contains(groups[i].tags, tag) && !is_fair_to_say(facts, tag))
            return groups[i].exclusive ? fact_among(facts, groups[i].tags) : "built without that sanitizer";
    return NULL;
}

/* `aarch64` means arm64. In a comment `x86` is the 64-bit processor, but as a tag it is not. */
static const char *contradiction_of(const Rules *rules, const GPtrArray *facts, const char *written)
{
    g_autofree char *tag = g_ascii_strdown(written, -1);
    g_autoptr(GPtrArray) platforms = strings_new();
    const char *fact = facts_contradict(facts, tag);

    if (!g_str_equal(tag, "x86"))
        wording_add_platforms(rules, written, platforms);
    EACH (const char, platform, platforms) {
        g_auto(GStrv) meanings = g_strsplit(platform, " ", -1);

        for (char **meaning = meanings; !fact && *meaning; meaning++)
            fact = facts_contradict(facts, *meaning);
    }
    return fact;
}

gboolean facts_check_tags(const SweepInput *input, const Record *record, GError **error)
{
    EACH (const Cell, cell, input->cells) {
        const HwTarget *target = cell->target;

        for (char **tag = target->tags; !target->is_added && *tag; tag++) {
            const char *fact = contradiction_of(input->config->rules, record_cell(record, cell->name)->facts, *tag);

            if (fact)
                return document_fail(input->config->document, target, "tags", error,
                                     "the target %s has the tag %s, but the program of suite %s is %s\n"
                                     "  help: mend the target's build, or take the tag away",
                                     target->name, *tag, cell->suite->name, fact);
        }
    }
    return TRUE;
}

static gboolean tells_apart(const Assessment *assessment, const char *const *tags)
{
    EACH_IN (const TargetState, failing, assessment->states)
        EACH_IN (const TargetState, passing, assessment->states)
            if (failing->needs_it && !passing->needs_it && passing->evidence.result == RESULT_PASSED &&
                fact_among(failing->record->facts, tags) == fact_among(passing->record->facts, tags))
                return FALSE;
    return TRUE;
}

const char *facts_rival_causes(const Assessment *assessment)
{
    g_autoptr(GPtrArray) causes = strings_new();

    for (gsize i = 0; i < G_N_ELEMENTS(groups); i++)
        if (tells_apart(assessment, groups[i].tags))
            strings_add(causes, groups[i].name);

    g_autofree char *text = strings_join(causes, " and ");
    return causes->len > 1 ? intern(text) : NULL;
}
