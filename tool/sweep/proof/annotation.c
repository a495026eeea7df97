#include "tool/sweep/proof/annotation.h"

#include "tool/comments/comments.h"
#include "tool/sweep/proof/sdk_version.h"
#include <string.h>

/* What `identify` printed, if that is the version of something other than an SDK, such as "libfoo 1.2". */
static char *other_product(const Config *config, const char *identity)
{
    const Pattern *product =
        PATTERN("\\A\\s*(?!(?i:sdk|version)\\b)(?<all>[A-Za-z][\\w+-]* (?:\\([^():]*\\) )?v?\\d+(?:\\.\\d+)+)");
    g_autofree char *version = wording_version(config->rules, identity);
    Match match;

    if (version || config->pin_file || (config->sdk_names && *config->sdk_names) ||
        !pattern_find(product, identity, strlen(identity), 0, &match))
        return NULL;
    return match_text(&match, "all");
}

static const char *failing_place(const Config *config, const Evidence *evidence, const char *version)
{
    const GPtrArray *names = config->rules->sdk_names;
    g_autofree char *product = other_product(config, evidence->sdk ? evidence->sdk : "");
    g_autofree char *target = g_strdelimit(text_line(evidence->target, G_MAXINT), ":", '-');

    if (product)
        return interned(ANNOTATION_TARGET "%s with %s", target, product);
    if (!version)
        return interned(ANNOTATION_TARGET "%s", target);
    return names->len ? interned("%s SDK %s", (const char *)names->pdata[0], version) : interned("SDK %s", version);
}

Member annotation_of(const SweepInput *input, const Assessment *assessment)
{
    Member member = {.change = assessment->change->id, .action = ACTION_ANNOTATE};
    const char *newest = NULL;

    EACH_IN (const TargetState, state, assessment->states) {
        const char *own = sdk_version_in(input->config->rules, state->evidence.sdk);
        const char *version = own ? own : input->pinned;
        const gboolean newer = version && (!newest || version_compare(version, newest) > 0);

        if (state->evidence.result != RESULT_FAILED || (member.text && !newer))
            continue;
        newest = version;
        member.text = failing_place(input->config, &state->evidence, newest);
        member.detail = state->evidence.detail;
    }
    return member;
}
