#include "tool/git/diff.h"

#include "tool/git/repo.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_patch, git_patch_free)

static git_patch *make_patch(const char *path, GBytes *before, GBytes *after, guint context_lines)
{
    git_diff_options options;
    git_patch *patch = NULL;

    repo_start();
    git_diff_options_init(&options, GIT_DIFF_OPTIONS_VERSION);
    options.flags |= GIT_DIFF_FORCE_TEXT;
    options.context_lines = context_lines;
    git_patch_from_buffers(&patch, g_bytes_get_data(before, NULL), g_bytes_get_size(before), path,
                           g_bytes_get_size(after) ? g_bytes_get_data(after, NULL) : "", g_bytes_get_size(after), path,
                           &options);
    return patch;
}

void diff_append(GString *out, const char *path, GBytes *before, GBytes *after)
{
    g_autoptr(git_patch) patch = make_patch(path, before, after, 3);
    g_auto(git_buf) text = {0};

    if (patch && git_patch_to_buf(&text, patch) == 0)
        g_string_append_len(out, text.ptr, (gssize)text.size);
}

GArray *diff_changed_lines(GBytes *before, GBytes *after)
{
    g_autoptr(git_patch) patch = make_patch("file", before, after, 0);
    GArray *numbers = g_array_new(FALSE, FALSE, sizeof(guint));
    const git_diff_line *line = NULL;

    for (size_t hunk = 0; patch && hunk < git_patch_num_hunks(patch); hunk++)
        for (size_t i = 0; git_patch_get_line_in_hunk(&line, patch, hunk, i) == 0; i++)
            if (line->origin == GIT_DIFF_LINE_ADDITION)
                g_array_append_vals(numbers, &line->new_lineno, 1);
    return numbers;
}

/* Changed lines are paired from the last, since what goes with them is mostly a comment above. */
guint diff_old_line(GBytes *before, GBytes *after, guint new_line)
{
    g_autoptr(git_patch) patch = make_patch("file", before, after, 0);
    const git_diff_hunk *hunk = NULL;
    int shift = 0;

    for (size_t i = 0; patch && git_patch_get_hunk(&hunk, NULL, patch, i) == 0; i++) {
        /* A side without lines starts at the line before it. */
        if ((int)new_line < hunk->new_start + !hunk->new_lines)
            break;
        shift += hunk->old_lines - hunk->new_lines;
        if ((int)new_line < hunk->new_start + hunk->new_lines)
            return (guint)MAX((int)new_line + shift, MAX(hunk->old_start, 1));
    }
    return (guint)((int)new_line + shift);
}

static GBytes *merge_lines(GBytes *const versions[3])
{
    git_merge_file_input inputs[3];
    git_merge_file_result result = {0};

    repo_start();

    for (int i = 0; i < 3; i++) {
        git_merge_file_input_init(&inputs[i], GIT_MERGE_FILE_INPUT_VERSION);
        inputs[i].ptr = g_bytes_get_data(versions[i], &inputs[i].size);
    }

    const gboolean clean =
        git_merge_file(&result, &inputs[0], &inputs[1], &inputs[2], NULL) == 0 && result.automergeable;
    GBytes *merged = clean ? g_bytes_new(result.ptr, result.len) : NULL;
    git_merge_file_result_free(&result);
    return merged;
}

/* Puts each word and each other byte on a line of its own; a real newline becomes an empty line. */
static GBytes *split_words(GBytes *text)
{
    gsize size = 0;
    const char *bytes = g_bytes_get_data(text, &size);
    GString *out = g_string_new(NULL);

    for (gsize i = 0; i < size; i++) {
        const gboolean joined = i + 1 < size && (g_ascii_isalnum(bytes[i]) || bytes[i] == '_') &&
                                (g_ascii_isalnum(bytes[i + 1]) || bytes[i + 1] == '_');

        g_string_append_c(out, bytes[i]);
        if (bytes[i] != '\n' && !joined)
            g_string_append_c(out, '\n');
    }
    return g_string_free_to_bytes(out);
}

static GBytes *join_words(GBytes *words)
{
    gsize size = 0;
    const char *bytes = g_bytes_get_data(words, &size);
    GString *out = g_string_new(NULL);

    for (gsize i = 0; i < size; i++)
        if (bytes[i] != '\n' || i == 0 || bytes[i - 1] == '\n')
            g_string_append_c(out, bytes[i]);
    return g_string_free_to_bytes(out);
}

GBytes *diff_merge(GBytes *base, GBytes *ours, GBytes *theirs)
{
    GBytes *merged = merge_lines((GBytes *const[]){base, ours, theirs});

    if (merged)
        return merged;

    g_autoptr(GBytes) base_words = split_words(base);
    g_autoptr(GBytes) our_words = split_words(ours);
    g_autoptr(GBytes) their_words = split_words(theirs);
    g_autoptr(GBytes) words = merge_lines((GBytes *const[]){base_words, our_words, their_words});
    return words ? join_words(words) : NULL;
}
