#include "tool/git/likeness.h"

#include "tool/frameworks/gtest.h"
#include "tool/kinds/kind.h"
#include "tool/scan/identity.h"

static gboolean was_renamed(const Finding *finding, GBytes *other)
{
    return other && finding->site->test &&
           !identity_test_in(finding, g_bytes_get_data(other, NULL), g_bytes_get_size(other));
}

/* A disabled test, a skip and an entry can stand for each other, and a tolerance only for a tolerance. */
Likeness *likeness_new(const Finding *finding, GBytes *other, gpointer data)
{
    g_autofree char *enabled = kind_enabled_name(finding);
    g_autofree char *name = gtest_enabled_name(enabled);
    g_autofree char *last_part = pattern_capture(PATTERN("[.:/]([A-Za-z_][^.:/]*)\\z"), name);
    const char *short_name = last_part ? last_part : name;
    const char *code = kind_of(finding)->listed ? "" : finding->content;
    const int valued = finding->value != NULL;
    Likeness *likeness = g_new0(Likeness, 1);

    *likeness = (Likeness){
        .keys =
            {
                [ALIKE_IN_ALL] = g_strdup_printf("%d\n%s\n%g\n%s\n%s", finding->kind, name, finding->number, code,
                                                 finding->stated_reason ? finding->stated_reason : ""),
                [ALIKE_IN_NAME_AND_VALUE] = g_strdup_printf("%d\n%s\n%g", finding->kind, name, finding->number),
                [ALIKE_IN_NAME] = g_strdup_printf("%d\n%s", valued, name),
                [ALIKE_BUT_FOR_SUITE] = g_strdup_printf("%d\n%s\n%s", finding->kind, short_name, finding->content),
                [ALIKE_IN_SHORT_NAME] = g_strdup_printf("%d\n%s", valued, short_name),
                [ALIKE_IN_CODE] = was_renamed(finding, other) ? g_strdup_printf("%d\n%s", finding->kind, code) : NULL,
            },
        .kind = finding->kind,
        .providers = g_ptr_array_ref(finding->providers),
        .is_distinct = finding->site->source->view || finding->stated_reason,
        .data = data,
    };
    return likeness;
}

void likeness_free(Likeness *likeness)
{
    for (Alike alike = 0; alike < ALIKE_COUNT; alike++)
        g_free(likeness->keys[alike]);
    g_ptr_array_unref(likeness->providers);
    g_free(likeness);
}

static guint shared_providers(const Likeness *a, const Likeness *b)
{
    guint count = 0;

    EACH (const char, provider, a->providers)
        count += strings_contain(b->providers, provider);
    return count;
}

static gboolean has_same_providers(const Likeness *a, const Likeness *b)
{
    return a->providers->len == b->providers->len && shared_providers(a, b) == a->providers->len;
}

/* One without providers is for all of them. */
static gboolean has_common_provider(const Likeness *a, const Likeness *b)
{
    return !a->providers->len || !b->providers->len || shared_providers(a, b);
}

/* A hunk may leave out the condition that names the provider, and another runner may spell it in a way of its own. */
gboolean likeness_is_copy(const Likeness *copy, const Likeness *original)
{
    return has_same_providers(copy, original) || (copy->is_distinct && has_common_provider(copy, original));
}

typedef struct {
    const GPtrArray *before, *after;
    GHashTable *pairs;
    GHashTable *taken; /* of `before` */
} Pairing;

/* `fits` may be NULL. */
static void pair_by(const Pairing *pairing, Alike alike, gboolean (*fits)(const Likeness *, const Likeness *))
{
    g_autoptr(GHashTable) waiting = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_queue_free);

    EACH (Likeness, old, pairing->before) {
        if (!old->keys[alike] || g_hash_table_contains(pairing->taken, old))
            continue;
        if (!g_hash_table_contains(waiting, old->keys[alike]))
            g_hash_table_insert(waiting, old->keys[alike], g_queue_new());
        g_queue_push_tail(g_hash_table_lookup(waiting, old->keys[alike]), old);
    }
    EACH (const Likeness, new, pairing->after) {
        GQueue *queue = new->keys[alike] ? g_hash_table_lookup(waiting, new->keys[alike]) : NULL;
        GList *link = queue && !g_hash_table_contains(pairing->pairs, new->data) ? queue->head : NULL;

        while (link && fits && !fits(new, link->data))
            link = link->next;
        if (link) {
            g_hash_table_add(pairing->taken, link->data);
            g_hash_table_insert(pairing->pairs, new->data, ((const Likeness *)link->data)->data);
            g_queue_delete_link(queue, link);
        }
    }
}

GHashTable *likeness_pair(const GPtrArray *before, const GPtrArray *after, gboolean in_one_file)
{
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    const Pairing pairing = {before, after, g_hash_table_new(NULL, NULL), taken};
    const Alike end = in_one_file ? ALIKE_COUNT : ALIKE_IN_SHORT_NAME;

    for (Alike alike = 0; before->len && after->len && alike < end; alike++)
        pair_by(&pairing, alike, has_same_providers);
    for (Alike alike = 0; before->len && after->len && alike < end; alike++)
        pair_by(&pairing, alike, has_common_provider);
    if (in_one_file) /* a provider was renamed */
        pair_by(&pairing, ALIKE_IN_ALL, NULL);
    return pairing.pairs;
}
