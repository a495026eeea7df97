#include "tool/git/holds.h"

#include "tool/comments/comments.h"
#include "tool/git/commit.h"
#include "tool/git/pins.h"
#include <string.h>

#define HOLDS_FILE "holds.txt"

static const struct {
    const char *key;
    gsize member;
} fields[] = {{"sdk=", offsetof(Hold, sdk)},
              {"mark=", offsetof(Hold, mark)},
              {"form=", offsetof(Hold, form)},
              {"note=", offsetof(Hold, note)},
              {"why=", offsetof(Hold, why)}};

GHashTable *holds_new(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

void holds_set(GHashTable *holds, Hold hold)
{
    g_hash_table_insert(holds, (gpointer)hold.id, g_memdup2(&hold, sizeof hold));
}

const char *hold_to_text(const Hold *hold)
{
    g_autoptr(GString) text = g_string_new(hold->id);

    for (gsize i = 0; i < G_N_ELEMENTS(fields); i++) {
        const char *value = G_STRUCT_MEMBER(const char *, hold, fields[i].member);

        if (value)
            g_string_append_uri_escaped(g_string_append(g_string_append_c(text, ' '), fields[i].key), value, NULL,
                                        FALSE);
    }
    g_string_replace(text, "-", "%2D", 0);
    return intern(text->str);
}

Hold hold_from_text(const char *text)
{
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    Hold hold = {.id = intern(*words ? *words : "")};

    for (char **word = words; *word; word++) {
        for (gsize i = 0; i < G_N_ELEMENTS(fields); i++) {
            g_autofree char *value = g_str_has_prefix(*word, fields[i].key)
                                         ? g_uri_unescape_string(*word + strlen(fields[i].key), NULL)
                                         : NULL;

            if (value)
                G_STRUCT_MEMBER(const char *, &hold, fields[i].member) = intern(value);
        }
    }
    return hold;
}

static const char *mark_of(const char *text)
{
    g_autofree char *line = marks_retry_line(text);

    return line ? text_digest(g_strchomp(line)) : NULL;
}

const char *hold_mark_of(const Finding *finding)
{
    return mark_of(finding->comment);
}

const char *hold_form_of(const Finding *finding)
{
    g_autofree char *guards = strings_join(finding->guards, "\n");

    return interned("%.6s", text_digest(interned("%s\n%s", finding->value ? finding->value : "", guards)));
}

const char *holds_reason(GHashTable *holds, const Finding *finding, const char *pinned)
{
    const Hold *hold = g_hash_table_lookup(holds, finding->id);

    if (!hold || !hold->why || (hold->form && hold->form != hold_form_of(finding)))
        return NULL;

    const char *mark = hold_mark_of(finding);
    const gboolean dated = hold->sdk && pinned;
    /* A later release may have a part more, as 2.31.1 has. */
    if ((dated && version_compare(hold->sdk, pinned) < 0) ||
        (mark && mark != hold->mark && hold->mark != intern(HOLD_ANY_MARK)))
        return NULL;
    return interned("%s%s%s; it is examined again %safter `unskip: retry`", hold->why, hold->note ? ": " : "",
                    hold->note ? hold->note : "",
                    dated ? interned("once an SDK after %s is pinned, or ", hold->sdk) : "");
}

typedef struct {
    GHashTable *holds;
    const Config *config;
    const Repo *repo;
} Reader;

/* The retry mark that a restored workaround had in its file, where the file has just one. */
static const char *mark_in(const Reader *reader, const git_commit *commit, const char *escaped_path)
{
    g_autofree char *path = g_uri_unescape_string(escaped_path, NULL);
    g_autoptr(GBytes) bytes = path ? repo_file(reader->repo, git_commit_id(commit), path) : NULL;
    g_autofree char *text = bytes ? g_strndup(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)) : NULL;

    return mark_of(text);
}

/* Where the removal and its undoing were squashed into one commit, the file's history shows neither. */
static void read_restored(const Reader *reader, const git_commit *commit, const char *id)
{
    g_autoptr(Pattern) removal = pattern_new(interned("Unskip-(?:Removed|Tightened): %s (\\S+)", id), NULL);
    g_autofree char *path = pattern_capture(removal, git_commit_message(commit));

    if (path)
        holds_set(reader->holds, (Hold){.id = id,
                                        .why = interned("`unskip restore` took it out of the cleanup in commit %.10s",
                                                        git_oid_tostr_s(git_commit_id(commit))),
                                        .sdk = pin_in_commit(reader->config, reader->repo, git_commit_id(commit)),
                                        .mark = mark_in(reader, commit, path)});
}

/* The newest commit comes first, and its word stands. */
static gboolean read_commit(const git_commit *commit, gpointer data)
{
    const Pattern *trailer =
        PATTERN("(?m)^[ \\t]*(?:(?<kept>" TRAILER_KEPT ")|" TRAILER_RESTORED ")(?<text>[0-9a-f]+\\b[^\\r\\n]*)");
    const Reader *reader = data;
    const char *message = git_commit_message(commit);
    Match match;

    for (guint at = 0; pattern_find(trailer, message, strlen(message), at, &match); at = match_next(&match)) {
        g_autofree char *text = match_text(&match, "text");
        Hold hold = hold_from_text(text);

        if (g_hash_table_contains(reader->holds, hold.id))
            continue;
        hold.why = interned("its cleanup was declined in review, as commit %.10s says",
                            git_oid_tostr_s(git_commit_id(commit)));
        if (match_span(&match, "kept").end)
            holds_set(reader->holds, hold);
        else if (pattern_in(PATTERN("\\A\\w+\\z"), hold.id))
            read_restored(reader, commit, hold.id);
    }
    return FALSE;
}

void holds_read_trailers(GHashTable *holds, const Config *config, const Repo *repo, const git_oid *commit)
{
    commit_walk(repo, commit, read_commit, &(Reader){holds, config, repo});
}

void holds_load(GHashTable *holds, const Repo *repo)
{
    g_autofree char *path = g_build_filename(repo->records, HOLDS_FILE, NULL);
    g_autofree char *text = NULL;
    g_auto(GStrv) lines = g_file_get_contents(path, &text, NULL, NULL) ? g_strsplit(text, "\n", -1) : NULL;

    for (char **line = lines; line && *line; line++)
        if (**line)
            holds_set(holds, hold_from_text(*line));
}

gboolean holds_save(GHashTable *holds, const Repo *repo, GError **error)
{
    g_autofree char *path = g_build_filename(repo->records, HOLDS_FILE, NULL);
    g_autoptr(GHashTable) all = holds_new();
    g_autoptr(GList) new_holds = g_hash_table_get_values(holds);
    g_autoptr(GString) text = g_string_new(NULL);

    holds_load(all, repo);
    for (const GList *link = new_holds; link; link = link->next)
        if (((const Hold *)link->data)->pull)
            holds_set(all, *(const Hold *)link->data);

    g_autoptr(GList) values = g_hash_table_get_values(all);
    for (const GList *link = values; link; link = link->next)
        g_string_append_printf(text, "%s\n", hold_to_text(link->data));
    g_mkdir_with_parents(repo->records, 0777);
    return !text->len || g_file_set_contents(path, text->str, -1, error);
}

GHashTable *holds_known(const Config *config, const Repo *repo, const git_oid *commit)
{
    GHashTable *holds = holds_new();

    holds_load(holds, repo);
    if (commit)
        holds_read_trailers(holds, config, repo, commit);
    return holds;
}

void holds_apply(const Config *config, const Repo *repo, const git_oid *commit, const GPtrArray *findings)
{
    if (!repo)
        return;

    g_autoptr(GHashTable) holds = holds_known(config, repo, commit);
    const char *pinned = commit ? pin_in_commit(config, repo, commit) : NULL;
    EACH (Finding, finding, findings)
        if (!finding->hold)
            finding->hold = g_strdup(holds_reason(holds, finding, pinned));
}
