#include "tool/forge/answers.h"

#include <string.h>

enum { LONGEST_NOTE = 200, ID_LENGTH = 12 };

typedef struct {
    const char *key; /* stands for the comment and the command's words */
    gint64 time;
    gboolean keeps;
    const char *id; /* NULL to retry all */
    const char *note;
} Order;

typedef struct {
    Forge *forge;
    const Pull *pull;
    const char *sdk; /* of the holds that begin in this pull request */
    GHashTable *holds;
    GHashTable *boxes;   /* the Holds that its boxes spell; `why` is set in those that are unticked */
    GHashTable *pushers; /* author -> whether they may */
    Answers *answers;
} Reader;

const char *answers_box(const Hold *hold, gboolean ticked)
{
    Hold shown = *hold;

    shown.why = NULL;
    return interned("- [%c] " PROPOSAL_MARKER "%s -->", ticked ? 'x' : ' ', hold_to_text(&shown));
}

const char *answers_rejection(gint64 pull)
{
    return interned("its cleanup was declined in the review of pull request %" G_GINT64_FORMAT, pull);
}

static void read_boxes(const Reader *reader)
{
    const Pattern *box =
        PATTERN("(?m)^[-*] +\\[(?<tick>[ xX]?)\\] +" PROPOSAL_MARKER "(?<text>[0-9a-f]+\\b[^>\\n]*) -->");
    const char *body = reader->pull->body;
    Match match;

    for (guint at = 0; pattern_find(box, body, strlen(body), at, &match); at = match_next(&match)) {
        g_autofree char *text = match_text(&match, "text");
        Hold hold = hold_from_text(text);

        hold.pull = reader->pull->number;
        hold.why = g_ascii_tolower(body[match_span(&match, "tick").start]) == 'x' ? NULL : answers_rejection(hold.pull);
        holds_set(reader->boxes, hold);
    }
}

static Hold hold_for(const Reader *reader, const char *id, const char *why)
{
    const Hold *box = g_hash_table_lookup(reader->boxes, id);

    return (Hold){id, why, NULL, reader->sdk, box ? box->mark : intern(HOLD_ANY_MARK), NULL, reader->pull->number};
}

/* A box that the bot wrote unticked has its SDK. One that is ticked again undoes what this pull request held. */
static void apply_box(const Reader *reader, const Hold *box)
{
    const gboolean was_proposed = box->form || !box->sdk;
    Hold hold = *box;

    hold.sdk = was_proposed ? reader->sdk : box->sdk;
    if (box->why) {
        hold.form = NULL;
    } else if (box->form && reader->pull->state == PULL_MERGED) {
        /* If the workaround is still as it was, somebody has taken its change out by hand, or put it back. */
        hold.why =
            interned("pull request %" G_GINT64_FORMAT " had its cleanup and was merged, and yet it is here", hold.pull);
    } else if (box->form) {
        return;
    }
    holds_set(reader->holds, hold);
}

static void apply_closing(const Reader *reader)
{
    g_autoptr(GPtrArray) ids = proposal_marked(reader->pull, "findings");

    EACH (const char, id, ids) {
        const Hold *box = g_hash_table_lookup(reader->boxes, id);

        if (!box || !box->why)
            holds_set(reader->holds, hold_for(reader, id,
                                              interned("its cleanup was declined: pull request %" G_GINT64_FORMAT
                                                       " was closed without merging",
                                                       reader->pull->number)));
    }
}

static void apply_order(const Reader *reader, const Order *order)
{
    g_autoptr(GList) all = g_hash_table_get_values(reader->holds);

    if (order->id) {
        Hold hold = hold_for(reader, order->id, order->keeps ? answers_rejection(reader->pull->number) : NULL);

        hold.note = order->note;
        holds_set(reader->holds, hold);
        return;
    }
    for (const GList *link = all; link; link = link->next)
        if (((Hold *)link->data)->pull == reader->pull->number)
            ((Hold *)link->data)->why = NULL;
}

/* The one id that begins so, among those that the body shows or marks. A whole id stands for itself. */
static const char *whole_id(const Reader *reader, const char *beginning)
{
    g_autoptr(Pattern) pattern =
        pattern_new(interned("(?:[`,]|findings=|unskip: )(?=%s)(?<id>[0-9a-f]{%d})\\b", beginning, ID_LENGTH), NULL);
    const char *body = reader->pull->body;
    const char *found = g_hash_table_contains(reader->holds, intern(beginning)) ? intern(beginning) : NULL;
    Match match;

    for (guint at = 0; pattern_find(pattern, body, strlen(body), at, &match); at = match_next(&match)) {
        const char *id = interned("%.*s", ID_LENGTH, body + match_span(&match, "id").start);

        if (found && found != id)
            return NULL;
        found = id;
    }
    return found || strlen(beginning) != ID_LENGTH || reader->pull->state == PULL_OPEN ? found : intern(beginning);
}

static gboolean may_push(const Reader *reader, const PullComment *comment, gboolean *may, GError **error)
{
    if (!g_hash_table_contains(reader->pushers, comment->author)) {
        if (!reader->forge->kind->may_push(reader->forge, comment, may, error))
            return FALSE;
        g_hash_table_insert(reader->pushers, (gpointer)comment->author, GINT_TO_POINTER(*may));
    }
    *may = GPOINTER_TO_INT(g_hash_table_lookup(reader->pushers, comment->author));
    return TRUE;
}

static void add_order(const Reader *reader, const PullComment *comment, const Match *match, GArray *orders)
{
    g_autofree char *line = match_text(match, "line");
    g_autofree char *beginning = match_text(match, "id");
    g_autofree char *rest = match_text(match, "rest");
    g_autofree char *note = text_line(rest ? rest : "", LONGEST_NOTE);
    const Order order = {text_digest(interned("%" G_GINT64_FORMAT " %s", comment->id, line)), comment->time,
                         match_span(match, "keep").end > 0, beginning ? whole_id(reader, beginning) : NULL,
                         *note ? intern(note) : NULL};

    if (order.id || (!order.keeps && !beginning))
        g_array_append_val(orders, order);
    else if (reader->pull->state == PULL_OPEN)
        interned_add(reader->answers->unclear, intern(line));
}

static gboolean read_orders(const Reader *reader, const PullComment *comment, GArray *orders, GError **error)
{
    const Pattern *command = PATTERN("(?m)^[ \\t`]*(?<line>(?i:unskip: *(?:(?<keep>keep)|retry))\\b"
                                     "(?:[ `]+(?<id>[0-9a-f]{4,12})\\b)?[ `:,]*(?<rest>[^\\r\\n]*?))[ `]*\\r?$");
    g_autofree char *text = text_plain_spaces(comment->text, strlen(comment->text));
    gboolean may = FALSE;
    Match match;

    if (!pattern_in(command, text))
        return TRUE;
    if (!may_push(reader, comment, &may, error))
        return FALSE;
    for (guint at = 0; may && pattern_find(command, text, strlen(text), at, &match); at = match_next(&match))
        add_order(reader, comment, &match, orders);
    if (!may && reader->pull->state == PULL_OPEN)
        diagnose("note: %s may not push, so their comment in %s is not followed", comment->author, reader->pull->url);
    return TRUE;
}

static int by_time(gconstpointer a, gconstpointer b)
{
    const PullComment *first = a;
    const PullComment *second = b;

    return (first->time > second->time) - (first->time < second->time);
}

static GArray *orders_in(const Reader *reader, GError **error)
{
    g_autoptr(GArray) comments = g_array_new(FALSE, FALSE, sizeof(PullComment));
    g_autoptr(GArray) orders = g_array_new(FALSE, FALSE, sizeof(Order));

    if (!reader->forge->kind->list_comments(reader->forge, reader->pull, comments, error))
        return NULL;
    g_array_sort(comments, by_time);
    EACH_IN (const PullComment, comment, comments)
        if (!read_orders(reader, comment, orders, error))
            return NULL;
    return g_steal_pointer(&orders);
}

static gboolean read_pull(const Reader *reader, GError **error)
{
    const Pull *pull = reader->pull;
    g_autoptr(GPtrArray) heard = proposal_marked(pull, "heard");
    gboolean closes = pull->state == PULL_CLOSED;

    read_boxes(reader);

    g_autoptr(GList) boxes = g_hash_table_get_values(reader->boxes);
    g_autoptr(GArray) orders = orders_in(reader, error);
    if (!orders)
        return FALSE;
    /* A retry that was heard left no box, and may be about an earlier pull request. */
    EACH_IN (const Order, order, orders)
        if (!order->keeps && interned_in(heard, order->key))
            apply_order(reader, order);
    for (const GList *box = boxes; box; box = box->next)
        apply_box(reader, box->data);
    EACH_IN (const Order, order, orders) {
        if (pull->state == PULL_OPEN)
            interned_add(reader->answers->heard, order->key);
        if (closes && order->time >= pull->closed_at) {
            apply_closing(reader);
            closes = FALSE;
        }
        if (!interned_in(heard, order->key))
            apply_order(reader, order);
    }
    if (closes)
        apply_closing(reader);
    return TRUE;
}

Answers *answers_read(const Proposal *proposal, const char *pinned, GHashTable *holds, GError **error)
{
    g_autoptr(Answers) answers = g_new0(Answers, 1);
    g_autoptr(GHashTable) pushers = g_hash_table_new(NULL, NULL);

    *answers = (Answers){g_ptr_array_new(), g_ptr_array_new()};
    EACH (const Pull, pull, proposal->pulls) {
        g_autoptr(GHashTable) boxes = holds_new();
        g_autoptr(GPtrArray) then = proposal_marked(pull, "sdk");
        const char *sdk = pull->state == PULL_OPEN ? pinned : then->len ? then->pdata[0] : NULL;

        if (strstr(pull->body, PROPOSAL_MARKER) &&
            !read_pull(&(Reader){proposal->forge, pull, sdk, holds, boxes, pushers, answers}, error))
            return NULL;
    }
    return g_steal_pointer(&answers);
}

void answers_free(Answers *answers)
{
    g_ptr_array_unref(answers->heard);
    g_ptr_array_unref(answers->unclear);
    g_free(answers);
}
