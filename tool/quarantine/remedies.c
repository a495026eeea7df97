/* Turns each failure's remedy into bytes. Of the ways to write one, it takes the first that a scan finds again, and
 * whose removal gives back the first bytes. */
#include "tool/cleanup/additions.h"
#include "tool/cleanup/formatter.h"
#include "tool/quarantine/triage.h"
#include "tool/sweep/proof/sdk_version.h"
#include <string.h>

/* The targets on which the same instances fail. */
typedef struct {
    GPtrArray *targets;
    GPtrArray *instances; /* none where all of them do */
    GPtrArray *passing;   /* the targets on which one of those passes */
} Share;

static void share_clear(gpointer data)
{
    const Share *share = data;

    g_ptr_array_unref(share->targets);
    g_ptr_array_unref(share->instances);
    g_ptr_array_unref(share->passing);
}

static GPtrArray *failing_on(const Failure *failure, const char *target)
{
    GPtrArray *instances = g_ptr_array_new();
    gboolean all = TRUE;

    EACH_IN (const SeenTest, seen, failure->seen)
        if (seen->target == target && seen_test_is_treatable(seen))
            interned_add(instances, seen->instance);
    EACH_IN (const SeenTest, seen, failure->seen)
        all &= seen->target != target || interned_in(instances, seen->instance);
    g_ptr_array_sort(instances, strings_compare);
    g_ptr_array_set_size(instances, all || failure->remedy == REMEDY_LOOSEN ? 0 : (int)instances->len);
    return instances;
}

static void add_to_share(GArray *shares, const char *target, GPtrArray *instances)
{
    EACH_IN (const Share, share, shares) {
        if (share->instances->len == instances->len &&
            (!instances->len ||
             memcmp(share->instances->pdata, instances->pdata, instances->len * sizeof(gpointer)) == 0)) {
            interned_add(share->targets, target);
            return;
        }
    }
    g_array_append_vals(shares, &(Share){g_ptr_array_new(), g_ptr_array_ref(instances), g_ptr_array_new()}, 1);
    interned_append(g_array_index(shares, Share, shares->len - 1).targets, target);
}

static GArray *shares_of(const Failure *failure)
{
    GArray *shares = g_array_new(FALSE, FALSE, sizeof(Share));

    g_array_set_clear_func(shares, share_clear);
    EACH_IN (const SeenTest, seen, failure->seen) {
        g_autoptr(GPtrArray) instances = failing_on(failure, seen->target);

        if (seen_test_is_treatable(seen))
            add_to_share(shares, seen->target, instances);
    }
    EACH_IN (const Share, share, shares)
        EACH_IN (const SeenTest, seen, failure->seen)
            if (!seen_test_is_treatable(seen) && seen->target && !interned_in(share->targets, seen->target) &&
                !interned_in(share->targets, NULL) &&
                (!share->instances->len || interned_in(share->instances, seen->instance)))
                interned_add(share->passing, seen->target);
    return shares;
}

static const char *sdk_of(const Triage *triage, const char *identity)
{
    char *const *names = triage->config->sdk_names;
    const char *version = sdk_version_in(triage->config->rules, identity);
    g_autofree char *own =
        pattern_capture(PATTERN("\\A((?:[A-Za-z][A-Za-z\\d+-]* ){1,3}v?\\d+(?:\\.\\d+)+)"), identity);

    if (own && g_str_has_suffix(own, version) && !(names && *names))
        return intern(own);
    version = version ? version : triage->version;
    return !version ? NULL : names && *names ? interned("%s SDK %s", *names, version) : interned("SDK %s", version);
}

Note remedies_note(const Triage *triage, const Failure *failure, const GPtrArray *targets)
{
    g_autoptr(GPtrArray) labels = g_ptr_array_new();
    Note note = {.since = failure->since, .ticket = triage->ticket};

    EACH_IN (const SeenTest, seen, failure->seen) {
        if (!seen_test_is_treatable(seen) || !interned_in(targets, seen->target))
            continue;
        note.sdk = note.sdk ? note.sdk : sdk_of(triage, seen->sdk);
        note.failure = note.failure ? note.failure : seen->detail;
        note.failures += seen->conduct == CONDUCT_COMES_AND_GOES ? seen->failures : 0;
        note.runs += seen->conduct == CONDUCT_COMES_AND_GOES ? seen->runs : 0;
    }
    EACH_IN (const Traits, traits, triage->targets)
        if (interned_in(targets, traits->name))
            interned_append(labels, traits->label);

    g_autofree char *names = strings_join(labels, ", ");
    note.targets = labels->len ? intern(names) : NULL;
    note.failure = note.failure ? note.failure : "no message";
    return note;
}

/* Ways to write one share's workaround. */

typedef enum { WAY_LIMITED, WAY_EVERYWHERE, WAY_HEADER, WAY_STATEMENT, WAY_ENTRY } Way;

typedef struct {
    const Triage *triage;
    const Failure *failure;
    const Share *share;
    Limit limit;
    Note note;
    GArray *additions;
} Writing;

static const Framework *framework_of(const Writing *writing)
{
    const Framework *own = corpus_file(writing->triage->files->corpus, writing->failure->file->source->path)->framework;
    const char *runner = failure_first(writing->failure)->runner;

    return runner && framework_of_runner(runner) ? framework_of_runner(runner) : own;
}

static const char *reason_of(const Writing *writing)
{
    return writing->note.sdk ? interned("fails with %s", writing->note.sdk) : "known failure";
}

static const char *instances_condition(const Writing *writing, const Framework *framework, const char *indent)
{
    g_autoptr(GPtrArray) siblings = g_ptr_array_new();
    g_autoptr(GPtrArray) parts = g_ptr_array_new();

    EACH_IN (const SeenTest, seen, writing->failure->seen)
        interned_add(siblings, seen->instance);
    EACH (const char, instance, writing->share->instances)
        interned_add(parts, framework->is_running(instance, siblings));

    g_autofree char *text = strings_join(parts, interned(" ||\n%s    ", indent));
    return intern(text);
}

static const char *statement_from(const Writing *writing, const Framework *framework, const char *pattern)
{
    const Failure *failure = writing->failure;
    const Source *source = failure->file->source;
    const char *indent = addition_indent(source, token_at(source, failure->test->body + 1)->span.start);
    const gboolean has_own_line = token_at(source, failure->test->body + 1)->span.start >
                                  source_line_end(source, token_at(source, failure->test->body)->span.end);
    g_autofree char *reason = g_strescape(reason_of(writing), NULL);
    g_autoptr(GString) text = g_string_new(pattern);

    g_string_replace(text, "{reason}", reason, 0);
    g_string_append(text, strchr(";}", text->str[text->len - 1]) ? "" : ";");
    if (!writing->share->instances->len)
        return intern(text->str);

    const char *condition = instances_condition(writing, framework, indent);
    return has_own_line ? interned("if (%s) {\n%s  %s\n%s}", condition, indent, text->str, indent)
                        : interned("if (%s) { %s }", condition, text->str);
}

static gboolean write_statements(const Writing *writing, const Subject *subject)
{
    const Framework *framework = framework_of(writing);
    const char *usual = spelling_of_skip(writing->triage, writing->failure->file);
    const char *patterns = writing->limit.skips ? writing->limit.skips
                           : usual              ? usual
                           : framework          ? framework->skip
                                                : NULL;
    g_auto(GStrv) lines = g_strsplit(patterns ? patterns : "", "\n", -1);
    Note note = writing->note;

    if (subject->test->body == NONE || (writing->share->instances->len && !(framework && framework->is_running)))
        return FALSE;
    note.skipped = TRUE;
    for (char **line = lines; *line; line++) {
        Addition addition;

        if (!skip_add(subject, statement_from(writing, framework, *line), &note, &addition))
            return FALSE;
        addition.condition = writing->limit.skips ? NULL : writing->limit.condition;
        g_array_append_val(writing->additions, addition);
    }
    return *lines != NULL;
}

static gboolean write_in_way(const Writing *writing, Way way)
{
    const Failure *failure = writing->failure;
    const Subject subject = test_files_subject(writing->triage->files, failure->file, failure->test);
    const Framework *framework = failure->test ? framework_of(writing) : NULL;
    Addition addition;

    if (way == WAY_LIMITED || way == WAY_EVERYWHERE) {
        loosen_add(failure, writing->note, way == WAY_LIMITED ? writing->limit.condition : NULL, writing->additions);
        return writing->additions->len > 0;
    }
    if (way == WAY_STATEMENT)
        return write_statements(writing, &subject);
    if (way == WAY_ENTRY
            ? !entry_add(failure->sibling, failure->name, reason_of(writing), &writing->note, &addition)
            : writing->share->instances->len || (writing->limit.skips && !writing->limit.condition) ||
                  !(framework && framework->marker.text ? marker_add(&subject, framework, &writing->note, &addition)
                                                        : disabled_add(&subject, &writing->note, &addition)))
        return FALSE;
    addition.condition = writing->limit.condition;
    g_array_append_val(writing->additions, addition);
    return TRUE;
}

/* In the order of preference. Gives their number. */
static guint ways_for(const Writing *writing, Way ways[2])
{
    const Failure *failure = writing->failure;

    if (failure->remedy == REMEDY_LOOSEN) {
        ways[0] = WAY_LIMITED;
        ways[1] = WAY_EVERYWHERE;
        return 2;
    }
    if (!failure->test || failure->remedy == REMEDY_STATEMENT) {
        ways[0] = failure->test ? WAY_STATEMENT : WAY_ENTRY;
        return 1;
    }

    const gboolean prefers_statement = writing->limit.skips || spelling_of_skip(writing->triage, failure->file);
    ways[prefers_statement] = WAY_HEADER;
    ways[!prefers_statement] = WAY_STATEMENT;
    return 2;
}

static gboolean can_join(const Source *source, const GArray *others, const GArray *own)
{
    g_autoptr(GArray) all = g_array_copy((GArray *)others);
    g_autoptr(GBytes) bytes = additions_apply(source, g_array_append_vals(all, own->data, own->len));

    return bytes != NULL;
}

/* Adds the best way's Additions to those of the file. */
static Fit write_share(Writing writing, GArray *in_file)
{
    const TestFile *file = writing.failure->file;
    g_autoptr(GArray) best = NULL;
    Fit best_fit = FIT_NONE;
    Way ways[2];

    for (guint i = 0, count = ways_for(&writing, ways); i < count && best_fit != FIT_EXACT; i++) {
        g_autoptr(GArray) own = writing.additions = g_array_new(FALSE, FALSE, sizeof(Addition));
        const Fit fit = write_in_way(&writing, ways[i]) && can_join(file->source, in_file, own)
                            ? additions_fit(writing.triage->config->rules, file->source, file->scan->findings, own)
                            : FIT_NONE;

        if (fit > best_fit) {
            g_clear_pointer(&best, g_array_unref);
            best = g_steal_pointer(&own);
            best_fit = fit;
        }
    }
    if (best)
        g_array_append_vals(in_file, best->data, best->len);
    return best_fit;
}

/* A target of which results say nothing is spared too, if that can be written. */
static Limit limit_of(const Triage *triage, const Failure *failure, const Share *share)
{
    g_autoptr(GPtrArray) others = g_ptr_array_copy(share->passing, NULL, NULL);

    EACH_IN (const Traits, traits, triage->targets) {
        gboolean has_results = FALSE;

        EACH_IN (const SeenTest, seen, failure->seen)
            has_results |= seen->target == traits->name || seen->suite;
        if (!has_results)
            interned_add(others, traits->name);
    }

    const Limit wide = conditions_find(triage, failure, share->targets, others);
    return wide.condition || wide.skips ? wide : conditions_find(triage, failure, share->targets, share->passing);
}

static void write_failure(Triage *triage, Failure *failure, GArray *in_file)
{
    g_autoptr(GArray) shares = shares_of(failure);
    const guint before = in_file->len;

    failure->is_exact = TRUE;
    EACH_IN (const Share, share, shares) {
        const Limit limit = limit_of(triage, failure, share);
        const gboolean is_too_wide =
            share->passing->len && !limit.condition && !limit.skips && failure->remedy != REMEDY_LOOSEN;
        const Fit fit = is_too_wide ? FIT_NONE
                                    : write_share((Writing){triage, failure, share, limit,
                                                            remedies_note(triage, failure, share->targets), NULL},
                                                  in_file);

        failure->is_exact &= fit == FIT_EXACT;
        if (fit != FIT_NONE)
            continue;
        g_array_set_size(in_file, before);
        if (is_too_wide)
            triage_give_up(triage, failure,
                           interned("it passes on %s, and nothing tells the targets apart in source code",
                                    (const char *)share->passing->pdata[0]),
                           "give the failing target a `guard` and a build of its own, or a `skip_with`");
        else if (failure->remedy != REMEDY_LOOSEN)
            triage_give_up(triage, failure,
                           "unskip knows no workaround for a test of this shape that it would find again",
                           "add one by hand");
        else
            failure->remedy = failure->disabled_by ? REMEDY_NONE : REMEDY_SWITCH_OFF;
        failure->is_exact = FALSE;
        return;
    }
}

static GBytes *write_file(Triage *triage, const TestFile *file)
{
    g_autoptr(GArray) additions = g_array_new(FALSE, FALSE, sizeof(Addition));

    for (Remedy remedy = REMEDY_LOOSEN; remedy < REMEDY_NONE; remedy++)
        EACH (Failure, failure, triage->failures)
            if (failure->file == file && failure->remedy == remedy)
                write_failure(triage, failure, additions);

    g_autoptr(GBytes) bytes = additions->len ? additions_apply(file->source, additions) : NULL;
    return bytes ? formatter_apply_if_kept(triage->repo->root, file->source->path, file->source->bytes, bytes) : NULL;
}

GArray *remedies_write(Triage *triage)
{
    g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
    GArray *files = new_files_new();

    EACH (const Failure, failure, triage->failures) {
        GBytes *bytes = g_hash_table_add(done, (gpointer)failure->file) ? write_file(triage, failure->file) : NULL;

        if (bytes)
            g_array_append_vals(files, &(NewFile){intern(failure->file->source->path), bytes}, 1);
    }
    return files;
}
