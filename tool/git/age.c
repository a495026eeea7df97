#include "tool/git/age.h"

#include "tool/comments/comments.h"
#include "tool/git/raised.h"
#include "tool/git/trend.h"
#include "tool/scan/walk.h"

#include <string.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_mailmap, git_mailmap_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_signature, git_signature_free)

typedef struct {
    const Config *config;
    const Repo *repo;
    Pins pins;
    const char *oldest_recent; /* of the releases that `sdk.keep_recent` holds, or NULL */
    git_mailmap *mailmap;
    GHashTable *traces; /* the findings of a file -> their Traces */
} Past;

/* One finding, followed back through its file's versions as it is spelled today. Holds go by this alone, and dates by
 * its lineage. */
typedef struct {
    Finding *finding;
    const FileVersion *arrival; /* the oldest version of its unbroken stay */
    gboolean stay_ended;
    gboolean retried; /* it has a retry mark, which it did not arrive with */
    /* The walk goes back in time, so these are of the stay that it is in. */
    const FileVersion *earliest; /* NULL between stays */
    const FileVersion *removal;  /* the version that ended the stay, if that was a real removal */
    gboolean came_back;
    gboolean was_absent; /* at any value, in some version that the walk has passed */
} Trace;

static void hold(Finding *finding, char *why)
{
    if (finding->hold)
        g_free(why);
    else
        finding->hold = why;
}

/* A mark that came back with the workaround was meant for the time before. */
static gboolean has_new_retry_mark(const Finding *now, const Finding *then)
{
    g_autofree char *line = marks_retry_line(now->comment);

    return line && (!then->comment || !strstr(then->comment, line));
}

/* The walk has passed the beginning of a stay. */
static void close_stay(const Past *past, const FileHistory *history, Trace *trace)
{
    trace->came_back |= trace->removal && !removal_backs_out(past->repo, history, trace->removal, trace->earliest);
    trace->removal = NULL;
    trace->earliest = NULL;
}

/* A test of the build system has no declaration in which removal_is_real could see its new name. */
static gboolean was_renamed(const Finding *then, const Finding *successor)
{
    return successor && then->launch && !g_str_equal(then->name, successor->name);
}

/* `then` is the finding as `snapshot` has it, and `successor` what it became in `next`, the version after that. */
static void follow(Trace *trace, const Finding *then, const Finding *successor, const Snapshot *snapshot,
                   const Snapshot *next)
{
    if (!trace->stay_ended) {
        trace->arrival = snapshot->version;
        trace->retried = has_new_retry_mark(trace->finding, then);
    } else if (trace->arrival && !trace->earliest && !was_renamed(then, successor) &&
               removal_is_real(then, snapshot, next)) {
        trace->removal = next->version;
    }
    trace->earliest = snapshot->version;
}

/* A tolerance counts as present only at its current value or looser, so tightening it is a removal too. */
static void follow_each(const Track *track, const Snapshot *snapshot, const Snapshot *next, GHashTable *successors,
                        gpointer data)
{
    const Past *past = data;
    const GArray *traces = g_hash_table_lookup(past->traces, track->findings);
    g_autoptr(GHashTable) present = g_hash_table_new(g_str_hash, g_str_equal);

    EACH (Finding, finding, snapshot->scan->findings)
        g_hash_table_insert(present, finding->fingerprint, finding);
    EACH_IN (Trace, trace, traces) {
        const Finding *then = g_hash_table_lookup(present, trace->finding->fingerprint);

        trace->was_absent |= !then;
        if (then && !trace->was_absent && finding_is_bound(trace->finding) && then->number < trace->finding->number)
            strings_add(trace->finding->earlier_values, then->value);
        if (!then || then->number < trace->finding->number) {
            trace->stay_ended = TRUE;
            close_stay(past, track->history, trace);
        } else {
            follow(trace, then, g_hash_table_lookup(successors, then), snapshot, next);
        }
    }
}

static void hold_returned(const Past *past, const Trace *trace)
{
    if (trace->came_back && !trace->retried && !trace->finding->noted &&
        !pins_moved_on(&past->pins, trace->arrival->depth))
        hold(trace->finding,
             g_strdup_printf("it was removed once and came back in commit %.10s; it is examined again once %sit is "
                             "marked `unskip: retry`",
                             git_oid_tostr_s(&trace->arrival->commit),
                             past->pins.all->len ? "a later SDK is pinned, or " : ""));
}

/* A bound that overrides nothing is how its test was designed, unless something says that it was loosened. */
static void hold_authors_bound(const Trace *trace, gboolean whole)
{
    Finding *finding = trace->finding;
    g_autofree char *retry = marks_retry_line(finding->comment);

    if (!finding_is_bound(finding) || finding->excused || finding->earlier_values->len || retry)
        return;
    hold(finding, g_strdup_printf("it is its author's bound: it overrides no default, gives no excuse, and %s; "
                                  "`// unskip: retry` has it examined",
                                  whole || trace->was_absent ? "was never raised"
                                                             : "this clone lacks the history that could show a raise"));
}

static void note_arrival(const Past *past, Finding *finding, const git_oid *arrival)
{
    g_autoptr(git_commit) commit = NULL;
    g_autoptr(git_signature) author = NULL;

    if (git_commit_lookup(&commit, past->repo->git, arrival) != 0 ||
        git_commit_author_with_mailmap(&author, commit, past->mailmap) != 0)
        return;

    const char *message = git_commit_message(commit);
    finding->added_in = intern(git_oid_tostr_s(arrival));
    finding->added_on = day_of(git_commit_time(commit));
    finding->added_by = intern(author->name);
    finding->added_subject = interned("%.*s", (int)strcspn(message, "\r\n"), message);
    tickets_add(message, finding->tickets);
}

/* No workaround was written for a release that has yet to be pinned or installed. */
static gboolean is_typo(const Past *past, const char *version)
{
    const char *pinned = pins_present(&past->pins);

    EACH (const Release, release, past->config->releases)
        if (version_compare(version, release->version) <= 0)
            return FALSE;
    return pinned && version_compare(version, pinned) > 0;
}

/* `version` may be NULL. */
static void hold_recent(const Past *past, Finding *finding, const char *version)
{
    const Config *config = past->config;
    const char *recent = past->oldest_recent;

    if (!version)
        return;
    if (config->examine_through && version_compare(version, config->examine_through) > 0)
        hold(finding,
             g_strdup_printf("it is for SDK %s, and `sdk.examine_through` is %s", version, config->examine_through));
    else if (recent && version_compare(recent, version) <= 0)
        hold(finding,
             g_strdup_printf("it is for SDK %s, and `sdk.keep_recent` holds those from %s on", version, recent));
    else if (config->keep_recent && !recent && past->repo)
        hold(finding, g_strdup("the recent releases are unknown, because this clone lacks the history of `sdk.pin`"));
}

static void date(const Past *past, const Stay *stay)
{
    const Config *config = past->config;
    Finding *finding = stay->finding;
    const Arrival arrival = lineage_arrival(stay);
    const int depth = arrival.phase ? arrival.phase->since->depth : DEPTH_UNCOMMITTED;
    const char *pinned = arrival.known ? pins_at(&past->pins, depth) : NULL;
    const char *version = finding->sdk_version && !is_typo(past, finding->sdk_version) ? finding->sdk_version : pinned;

    if (arrival.known && arrival.phase)
        note_arrival(past, finding, &arrival.phase->written_in);
    if (!finding->sdk_version)
        finding->sdk_version = g_strdup(pinned);
    if (config->pin_file && (config->examine_through || config->keep_recent) && !version &&
        (!arrival.known || !past->pins.whole))
        hold(finding, g_strdup("its age is unknown, because this shallow or partial clone lacks the history"));
    hold_recent(past, finding, version);
}

static void conclude(const Past *past, const Track *track)
{
    const GArray *traces = g_hash_table_lookup(past->traces, track->findings);

    EACH_IN (Trace, trace, traces) {
        close_stay(past, track->history, trace);
        hold_returned(past, trace);
        hold_authors_bound(trace, track->whole);
        date(past, track->stays->pdata[trace_index]);
    }
}

static void read_past(Past *past, const AgeScope *scope, History *history, const GPtrArray *findings)
{
    g_autoptr(GPtrArray) files = findings_by_file(findings);
    g_autoptr(GHashTable) traces = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    g_autoptr(git_mailmap) mailmap = NULL;
    const LineageScope lineage = {
        scope->config, scope->repo, history, walk_threads(scope->threads), scope->trend ? scope->paths : NULL,
        follow_each,   past};

    git_mailmap_from_repository(&mailmap, scope->repo->git);
    past->mailmap = mailmap;
    past->traces = traces;
    EACH (GPtrArray, file, files) {
        GArray *own = g_array_new(FALSE, FALSE, sizeof(Trace));

        EACH (Finding, finding, file)
            g_array_append_vals(own, &(Trace){.finding = finding}, 1);
        g_hash_table_insert(traces, file, own);
    }

    g_autoptr(GPtrArray) tracks = lineage_read(&lineage, files);
    EACH (const Track, track, tracks)
        if (track->findings)
            conclude(past, track);
    if (scope->trend)
        *scope->trend = trend_count(&lineage, tracks, &past->pins);
}

const char *age_date(const AgeScope *scope, GPtrArray *findings)
{
    const Config *config = scope->config;
    const gboolean worth_reading = scope->repo && (findings->len || scope->trend || config->pin_file);
    History *history = worth_reading ? history_read(scope->repo, scope->commit) : NULL;
    Past past = {.config = config, .repo = scope->repo, .pins = pins_read(config, scope->repo, history)};
    const char *pinned = pins_present(&past.pins);

    past.oldest_recent = pins_oldest_of_last(&past.pins, config->keep_recent);
    if (history && config->pin_file && !pinned)
        diagnose("%s: warning: `sdk.pin` finds no version in this file", config->pin_file);
    raised_keep_suspects(scope->repo, history, findings);
    if (history) {
        read_past(&past, scope, history, findings);
        raised_keep_proven(findings);
        history_free(history);
    } else {
        EACH (Finding, finding, findings)
            hold_recent(&past, finding, finding->sdk_version);
    }
    g_array_unref(past.pins.all);
    return pinned;
}
