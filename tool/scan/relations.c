#include "tool/scan/relations.h"

#include "tool/kinds/kind.h"
#include <string.h>

/* The comment right above a finding, unless it only concerns that finding. */
static const Comment *group_comment(const Site *site)
{
    for (guint i = 0; i < site->comments->len; i++) {
        const Comment *comment = &g_array_index(site->comments, Comment, i);
        const Span last = comment_at(site->source, comment->first + comment->count - 1);
        g_autofree char *text = last.end <= site->extent.start ? comment_text(site->source, *comment) : NULL;

        if (text && !marks_fill_text(text))
            return comment;
    }
    return NULL;
}

/* Whether nothing but a comma, comments and a narrowing's directives, and no empty line, lies between two entries. */
static gboolean entries_touch(const Site *previous, const Site *site)
{
    const Pattern *empty_line = PATTERN("\\R[ \\t]*\\R");
    const Source *source = site->source;
    const Span gap = {previous->extent.end, site->extent.start};

    if (gap.start > gap.end || previous->shape != site->shape || previous->list.start != site->list.start ||
        (source_has_directive(source, gap) && !marks_note_narrowing_above(source, previous->extent.start) &&
         !marks_note_narrowing_above(source, site->extent.start)) ||
        span_matches(source, gap, empty_line, NULL))
        return FALSE;
    return site->range.first - previous->range.last <= 1 + token_is(source, previous->range.last + 1, ",");
}

static gboolean follows(const Finding *previous, const Finding *finding)
{
    if (kind_of(finding)->listed)
        return entries_touch(previous->site, finding->site);
    /* The next test, or the one after it if that is a twin header. */
    return previous->site->test && finding->site->test && finding->site->test - previous->site->test <= 2 &&
           (finding->site->test - previous->site->test <= 1 ||
            previous->site->test->end == previous->site->test[1].end);
}

void relations_share_comments(const GPtrArray *findings)
{
    struct {
        const Finding *previous;
        Comment comment;
        guint left;
    } groups[KIND_COUNT] = {0};

    EACH (const Finding, finding, findings) {
        __typeof__(*groups) *group = &groups[finding->kind];
        const Comment *own = group_comment(finding->site);
        const gboolean member = group->left && follows(group->previous, finding);
        g_autofree char *text = own ? comment_text(finding->site->source, *own) : NULL;
        const guint size = text ? wording_group_size(text) : 0;
        const gboolean entry = kind_of(finding)->listed;

        /* Entries share a comment until the next one. Other findings do only if it says so, and may have their own. */
        if (own && (size || entry)) {
            group->comment = *own;
            group->comment.inherited = TRUE;
            group->left = size ? size - 1 : G_MAXUINT;
        } else if (member) {
            site_add_comment(finding->site, group->comment);
            group->left--;
        } else {
            group->left = 0;
        }
        group->previous = finding;
    }
}

static gboolean providers_overlap(const Finding *a, const Finding *b)
{
    EACH (const char, provider, a->providers)
        if (strings_contain(b->providers, provider))
            return TRUE;
    return !b->providers->len;
}

gboolean relations_masks(const Finding *other, const Finding *finding)
{
    if (!kind_of(other)->listed || !g_str_equal(other->name, finding->name))
        return FALSE;

    g_autofree char *directory = g_path_get_dirname(finding->file);
    g_autofree char *other_directory = g_path_get_dirname(other->file);

    if (other == finding || !providers_overlap(finding, other) || !g_str_equal(directory, other_directory))
        return FALSE;
    if (!g_str_equal(finding->file, other->file))
        return !rule_reads_text(finding->rule);
    return finding->site->list.start == other->site->list.start &&
           !branches_exclusive(finding->site->source, finding->site->branch, other->site->branch);
}

/* The first to mask a finding is named, so one in its own file gives way only to one in an earlier file. */
static void find_masks(const GPtrArray *findings, gboolean in_file)
{
    g_autoptr(GHashTable) by_name =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) groups = g_ptr_array_new();

    EACH (Finding, finding, findings) {
        if (!kind_of(finding)->listed)
            continue;

        g_autofree char *directory = g_path_get_dirname(finding->file);
        g_autofree char *key = g_strconcat(directory, "\n", finding->name, NULL);
        GPtrArray *group = g_hash_table_lookup(by_name, key);
        if (!group) {
            group = g_ptr_array_new();
            g_hash_table_insert(by_name, g_steal_pointer(&key), group);
            g_ptr_array_add(groups, group);
        }
        g_ptr_array_add(group, finding);
    }
    EACH (const GPtrArray, group, groups) {
        if (group->len < 2)
            continue;
        EACH (Finding, finding, group) {
            EACH (const Finding, other, group) {
                const int order = strcmp(other->file, finding->file);

                if ((in_file || order < 0 || (order > 0 && !finding->masked_by)) && relations_masks(other, finding)) {
                    g_free(finding->masked_by);
                    finding->masked_by = g_strdup_printf("%s:%u", other->file, other->line);
                    break;
                }
            }
        }
    }
}

void relations_mask_in_file(const GPtrArray *findings)
{
    find_masks(findings, TRUE);
}

void relations_mask_between_files(const GPtrArray *findings)
{
    find_masks(findings, FALSE);
}
