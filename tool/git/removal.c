#include "tool/git/removal.h"

#include "tool/kinds/kind.h"
#include "tool/scan/identity.h"
#include <string.h>

/* A revert that comes later than this is no accident of landing: somebody decided that the workaround could go. */
enum { BACK_OUT_SECONDS = 30 * 24 * 60 * 60, SHORT_HASH = 7 };

static guint count_matches(GBytes *bytes, const char *expression)
{
    g_autoptr(Pattern) pattern = pattern_new(expression, NULL);
    gsize length = 0;
    const char *text = g_bytes_get_data(bytes, &length);
    guint count = 0;
    Match match;

    for (guint at = 0; length && pattern_find(pattern, text, length, at, &match); at = match_next(&match))
        count++;
    return count;
}

/* Whether `other` hides all that `finding` does, whatever the code around it. */
static gboolean stands_in_for(const Finding *other, const Finding *finding)
{
    if (other->kind != finding->kind || !g_str_equal(other->name, finding->name) || other->number < finding->number)
        return FALSE;
    EACH (const char, provider, finding->providers)
        if (!strings_contain(other->providers, provider))
            return FALSE;
    return finding->providers->len || !other->providers->len;
}

static guint count_stand_ins(const Finding *finding, const Snapshot *snapshot)
{
    guint count = 0;

    EACH (const Finding, other, snapshot->scan->findings)
        count += stands_in_for(other, finding);
    return count;
}

/* The list's new name may be one that no rule knows, so this goes by the text. */
static gboolean list_was_renamed(const Finding *finding, const Snapshot *before, const Snapshot *after)
{
    g_autofree char *variable = token_text(finding->site->source, finding->site->variable);
    g_autofree char *name = pattern_escape(finding->name);
    g_autofree char *list = g_strdup_printf("\\b\\Q%s\\E\\b", variable);
    g_autofree char *entry = g_strdup_printf("(?m)^(?:(?!//).)*?\\K\"%s\"", name);

    return *variable && !count_matches(after->bytes, list) &&
           count_matches(after->bytes, entry) >= MAX(count_matches(before->bytes, entry), 1);
}

static gboolean has_test(const Snapshot *snapshot, const Finding *finding)
{
    return identity_test_in(finding, g_bytes_get_data(snapshot->bytes, NULL), g_bytes_get_size(snapshot->bytes));
}

gboolean removal_is_real(const Finding *finding, const Snapshot *before, const Snapshot *after)
{
    if (count_stand_ins(finding, after) >= count_stand_ins(finding, before))
        return FALSE;
    return kind_of(finding)->listed ? !list_was_renamed(finding, before, after)
                                    : has_test(after, finding) || !has_test(before, finding);
}

/* A merge's own message may say nothing, so that of the commit which it brings in is added. */
static char *message_of(git_commit *commit)
{
    g_autoptr(git_commit) merged = NULL;

    if (git_commit_parentcount(commit) > 1)
        git_commit_parent(&merged, commit, 1);
    return g_strjoin("\n", git_commit_message(commit), merged ? git_commit_message(merged) : "", NULL);
}

gboolean removal_backs_out(const Repo *repo, const FileHistory *history, const FileVersion *removal,
                           const FileVersion *arrival)
{
    const Pattern *revert = PATTERN("(?i)\\b(?:revert|back(?:ed|s)? ?out|roll(?:ed|s)? ?back)");
    g_autoptr(git_commit) removing = NULL;
    g_autoptr(git_commit) bringing = NULL;

    if (git_commit_lookup(&removing, repo->git, &removal->commit) != 0 ||
        git_commit_lookup(&bringing, repo->git, &arrival->commit) != 0 ||
        git_commit_time(removing) - git_commit_time(bringing) > BACK_OUT_SECONDS)
        return FALSE;

    const FileVersion *oldest = &g_array_index(history->versions, FileVersion, history->versions->len - 1);
    const char *subject = git_commit_summary(bringing);
    g_autofree char *message = message_of(removing);
    g_autofree char *hash = g_strndup(git_oid_tostr_s(&arrival->commit), SHORT_HASH);
    g_autofree char *quoted = g_strdup_printf("\"%s\"", subject ? subject : "");

    return pattern_in(revert, message) && (strstr(message, hash) || strstr(message, quoted) ||
                                           (arrival < oldest && git_oid_equal(&arrival[1].blob, &removal->blob)));
}
