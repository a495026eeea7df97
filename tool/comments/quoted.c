#include "tool/comments/quoted.h"

/* Fewer words than these say too little to tie a comment to one entry. */
#define TELLING_REASON "(?:\\S+\\s+){3}\\S"

/* Its words in lower case, with a space before and after each. */
static char *words_of(const char *text)
{
    g_autofree char *spaced = g_strconcat(" ", text, " ", NULL);
    g_autofree char *words = pattern_replace(PATTERN("[\\s[:punct:]]+"), spaced, " ");

    return g_ascii_strdown(words ? words : spaced, -1);
}

static gboolean says(const char *text, const char *phrase)
{
    g_autofree char *all = words_of(text);
    g_autofree char *some = words_of(phrase);

    return strstr(all, some) != NULL;
}

/* A comment that repeats the reason or the name of the entry under it does not speak of later ones that give another
 * reason. One that tells of a crash is kept all the same, since that decides how they are tried. */
static gboolean is_about_head(const char *text, const Finding *head, const Finding *finding)
{
    const char *reason = head->stated_reason;

    return reason && finding->stated_reason && !g_str_equal(reason, finding->stated_reason) &&
           ((pattern_in(PATTERN(TELLING_REASON), reason) && says(text, reason)) || says(text, head->name)) &&
           !says(text, finding->name) && !wording_group_size(text) && !marks_note_narrowing(text) &&
           !wording_tells_of_crash_or_hang(text);
}

/* An entry that is commented out goes with any remark after it. */
static char *without_entries(const char *text)
{
    const Pattern *entry = PATTERN(
        "(?m)^(?:[\\w:>.-]+ ?\\()?[{ ]*(?:\\w+\\(|L)?\"[^\"\\s]+\"(?:,.*)?[)} ]*[;,}](?:[ \\t]*(?://|#).*)?$\\n?");
    char *rest = pattern_replace(entry, text, "");

    return rest ? g_strchomp(rest) : g_strdup(text);
}

char *quoted_comment(Finding *finding, GHashTable *heads)
{
    const Site *site = finding->site;
    g_autoptr(GPtrArray) texts = strings_new();

    EACH_IN (const Comment, comment, site->comments) {
        g_autofree char *whole = comment_text(site->source, *comment);
        g_autofree char *text = strchr(whole, '"') ? without_entries(whole) : g_steal_pointer(&whole);
        const Finding *head = comment->inherited ? g_hash_table_lookup(heads, GINT_TO_POINTER(comment->first)) : NULL;

        if (!comment->inherited)
            g_hash_table_insert(heads, GINT_TO_POINTER(comment->first), finding);
        if (*text && !(head && is_about_head(text, head, finding)))
            strings_add(texts, text);
    }
    return texts->len ? strings_join(texts, "\n") : NULL;
}
