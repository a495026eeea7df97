#include "tool/sweep/ledger.h"

#include "tool/base/error.h"
#include "tool/base/secrets.h"
#include "tool/base/text.h"
#include <sqlite3.h>
#include <string.h>

enum { BUSY_MILLISECONDS = 30000, LOG_BYTES = 4000 };

/* Entry N takes a ledger from version N to N + 1. Add to the end, and never change one. */
static const char *const migrations[] = {
    "CREATE TABLE sweeps (id INTEGER PRIMARY KEY, started TEXT NOT NULL DEFAULT (datetime('now')),"
    "  commit_id TEXT NOT NULL, fresh INTEGER NOT NULL, finished INTEGER NOT NULL DEFAULT 0);"
    "CREATE TABLE launches (id INTEGER PRIMARY KEY, sweep INTEGER NOT NULL, target TEXT, suite TEXT, device TEXT,"
    "  sdk TEXT, command TEXT, status INTEGER, log TEXT);"
    "CREATE TABLE runs (id INTEGER PRIMARY KEY, launch INTEGER NOT NULL, trial TEXT NOT NULL, finding TEXT, test TEXT,"
    "  setting TEXT, outcome TEXT NOT NULL, cases INTEGER, detail TEXT, labels TEXT);"
    "CREATE INDEX runs_by_trial ON runs (trial);"
    "CREATE TABLE verdicts (finding TEXT PRIMARY KEY, sweep INTEGER NOT NULL, json TEXT NOT NULL,"
    "  was_flaky INTEGER NOT NULL);",

    "ALTER TABLE launches ADD COLUMN observation TEXT;"
    "ALTER TABLE launches ADD COLUMN key TEXT;"
    "ALTER TABLE launches ADD COLUMN troubled_setup TEXT;"
    "ALTER TABLE runs ADD COLUMN purpose TEXT;"
    "CREATE INDEX launches_by_key ON launches (key);"
    "CREATE INDEX launches_by_trouble ON launches (troubled_setup);"
    "CREATE TABLE failures (setup TEXT NOT NULL, finding TEXT NOT NULL, sweep INTEGER NOT NULL,"
    "  flaky INTEGER NOT NULL, detail TEXT, PRIMARY KEY (setup, finding));",

    "CREATE TABLE mendings (finding TEXT PRIMARY KEY, version TEXT);",

    "ALTER TABLE runs ADD COLUMN own_log TEXT;",

    "ALTER TABLE runs ADD COLUMN times INTEGER NOT NULL DEFAULT 1;",

    "ALTER TABLE launches ADD COLUMN whole_seconds REAL;"
    "ALTER TABLE runs ADD COLUMN seconds REAL;"
    "CREATE TABLE needs (finding TEXT NOT NULL, cell TEXT NOT NULL, key TEXT NOT NULL, sweep INTEGER NOT NULL,"
    "  json TEXT NOT NULL, PRIMARY KEY (finding, cell));"
    "CREATE TABLE snapshots (key TEXT PRIMARY KEY, sweep INTEGER NOT NULL, identified INTEGER NOT NULL, json TEXT NOT "
    "NULL);",
};

/* `explain` shows one log for each group of equal runs, and only from a finding's latest sweep on each target. An
 * observation serves a later sweep only of the same tree, after the last `--fresh`, and from a target that identifies
 * itself unless its sweep was cut off. */
static const char pruning[] =
    "CREATE TEMP TABLE shown AS WITH tried AS (SELECT runs.id, launch, finding, target, sweep, test, setting, purpose, "
    "outcome"
    "  FROM runs JOIN launches ON launches.id = launch),"
    "  latest AS (SELECT finding, target, max(sweep) AS sweep FROM tried GROUP BY finding, target)"
    "  SELECT min(id) AS id, launch FROM tried JOIN latest USING (finding, target, sweep)"
    "  GROUP BY finding, target, test, setting, purpose, outcome;"
    "UPDATE runs SET own_log = NULL WHERE own_log IS NOT NULL AND id NOT IN (SELECT id FROM shown);"
    "UPDATE launches SET log = NULL WHERE log IS NOT NULL AND id NOT IN (SELECT launch FROM shown);"
    "DROP TABLE shown;"
    "UPDATE launches SET observation = NULL, key = NULL WHERE observation IS NOT NULL AND sweep IN"
    "  (SELECT id FROM sweeps WHERE (finished AND launches.sdk IS NULL) OR id < (SELECT max(id) FROM sweeps WHERE "
    "fresh)"
    "  OR commit_id NOT IN (SELECT commit_id FROM sweeps GROUP BY commit_id ORDER BY max(id) DESC LIMIT 4));"
    "DELETE FROM needs WHERE sweep < (SELECT max(id) FROM sweeps WHERE fresh);"
    "DELETE FROM snapshots WHERE key NOT IN (SELECT key FROM snapshots ORDER BY sweep DESC LIMIT 3);";

struct Ledger {
    sqlite3 *db;
    char *path, *failure;
    GHashTable *statements; /* by the address of their text */
    GHashTable *replayed;   /* key -> the last launch that was replayed */
    gint64 sweep;
    gboolean continued;         /* from observations that a replay would count again */
    gint64 resumable, reusable; /* the first sweep whose runs count, without and with an SDK identity */
};

static void note_failure(Ledger *ledger)
{
    if (!ledger->failure)
        ledger->failure = g_strdup(sqlite3_errmsg(ledger->db));
}

/* A statement ready to step. `types` has a letter for each value: t for text, i for gint64, f for double. */
static sqlite3_stmt *query(Ledger *ledger, const char *sql, const char *types, ...)
{
    sqlite3_stmt *statement = g_hash_table_lookup(ledger->statements, sql);
    va_list values;

    if (!statement && sqlite3_prepare_v2(ledger->db, sql, -1, &statement, NULL) != SQLITE_OK) {
        note_failure(ledger);
        return NULL;
    }
    g_hash_table_steal(ledger->statements, sql);
    g_hash_table_insert(ledger->statements, (gpointer)sql, statement);
    va_start(values, types);
    for (int i = 0; types[i]; i++) {
        if (types[i] == 't')
            sqlite3_bind_text(statement, i + 1, va_arg(values, const char *), -1, SQLITE_STATIC);
        else if (types[i] == 'f')
            sqlite3_bind_double(statement, i + 1, va_arg(values, double));
        else
            sqlite3_bind_int64(statement, i + 1, va_arg(values, gint64));
    }
    va_end(values);
    return statement;
}

/* Steps to the next row. Callers go on until there is none. */
static gboolean next_row(Ledger *ledger, sqlite3_stmt *statement)
{
    const int result = statement ? sqlite3_step(statement) : SQLITE_DONE;

    if (result != SQLITE_ROW && result != SQLITE_DONE)
        note_failure(ledger);
    if (result != SQLITE_ROW)
        sqlite3_reset(statement);
    return result == SQLITE_ROW;
}

/* Runs a statement to its end, and gives the first column of its last row. */
static gint64 execute(Ledger *ledger, sqlite3_stmt *statement)
{
    gint64 value = 0;

    while (next_row(ledger, statement))
        value = sqlite3_column_int64(statement, 0);
    return value;
}

static const char *text_at(sqlite3_stmt *statement, int column)
{
    const char *text = (const char *)sqlite3_column_text(statement, column);

    return text ? text : "";
}

static void run_script(Ledger *ledger, const char *sql)
{
    if (sqlite3_exec(ledger->db, sql, NULL, NULL, NULL) != SQLITE_OK)
        note_failure(ledger);
}

void ledger_begin(Ledger *ledger)
{
    execute(ledger, query(ledger, "BEGIN IMMEDIATE", ""));
}

void ledger_commit(Ledger *ledger)
{
    execute(ledger, query(ledger, ledger->failure ? "ROLLBACK" : "COMMIT", ""));
}

gboolean ledger_check(const Ledger *ledger, GError **error)
{
    if (ledger->failure && (strstr(ledger->failure, "malformed") || strstr(ledger->failure, "not a database")))
        return fail(error, STATUS_BAD_INPUT, "%s: %s\n  help: move it away, and a new ledger is begun", ledger->path,
                    ledger->failure);
    return !ledger->failure || fail(error, STATUS_OUTSIDE_FAILED, "%s: %s", ledger->path, ledger->failure);
}

static void finalize(gpointer statement)
{
    sqlite3_finalize(statement);
}

Ledger *ledger_open(const char *directory, GError **error)
{
    g_autoptr(Ledger) ledger = g_new0(Ledger, 1);
    const gint64 known = G_N_ELEMENTS(migrations);

    ledger->path = g_build_filename(directory, "ledger.sqlite", NULL);
    ledger->statements = g_hash_table_new_full(NULL, NULL, NULL, finalize);
    ledger->replayed = g_hash_table_new(NULL, NULL);
    g_mkdir_with_parents(directory, 0777);
    if (sqlite3_open(ledger->path, &ledger->db) != SQLITE_OK)
        note_failure(ledger);
    sqlite3_busy_timeout(ledger->db, BUSY_MILLISECONDS);
    run_script(ledger, "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL");
    ledger_begin(ledger);

    const gint64 version = execute(ledger, query(ledger, "PRAGMA user_version", ""));
    for (gint64 next = MAX(version, 0); next < known; next++) {
        g_autofree char *sql = g_strdup_printf("%s PRAGMA user_version = %d", migrations[next], (int)next + 1);

        run_script(ledger, sql);
    }
    ledger_commit(ledger);
    if (version > known) {
        fail(error, STATUS_BAD_INPUT, "%s has version %d, and this unskip reads up to %d; upgrade it", ledger->path,
             (int)version, (int)known);
        return NULL;
    }
    return ledger_check(ledger, error) ? g_steal_pointer(&ledger) : NULL;
}

void ledger_close(Ledger *ledger)
{
    g_hash_table_unref(ledger->statements);
    g_hash_table_unref(ledger->replayed);
    sqlite3_close(ledger->db);
    g_free(ledger->path);
    g_free(ledger->failure);
    g_free(ledger);
}

void ledger_begin_sweep(Ledger *ledger, const char *commit, gboolean fresh)
{
    execute(ledger, query(ledger, "INSERT INTO sweeps (commit_id, fresh) VALUES (?, ?)", "ti", commit, (gint64)fresh));
    ledger->sweep = sqlite3_last_insert_rowid(ledger->db);
    ledger->reusable = execute(ledger, query(ledger, "SELECT max(id) FROM sweeps WHERE fresh", ""));
    ledger->resumable = execute(
        ledger,
        query(ledger, "SELECT max(id) + 1 FROM sweeps WHERE finished OR started < datetime('now', '-3 days')", ""));
    ledger->resumable = MAX(ledger->resumable, ledger->reusable);
}

gint64 ledger_sweep(const Ledger *ledger)
{
    return ledger->sweep;
}

void ledger_continue_sweep(Ledger *ledger, gint64 sweep)
{
    ledger->sweep = sweep;
    ledger->continued = TRUE;
    ledger->reusable = execute(ledger, query(ledger, "SELECT max(id) FROM sweeps WHERE fresh", ""));
}

void ledger_stop_replaying(Ledger *ledger)
{
    ledger->continued = TRUE;
}

void ledger_end_sweep(Ledger *ledger)
{
    execute(ledger, query(ledger, "UPDATE sweeps SET finished = 1 WHERE id = ?", "i", ledger->sweep));
    run_script(ledger, pruning);
}

/* The last `most` bytes of some output, as they are stored. */
static char *log_of(const char *output, gsize most)
{
    g_autoptr(GString) log = g_string_new(output);

    secrets_mask(log);
    return text_printable(log->str + log->len - MIN(log->len, most));
}

/* A test's part of the output of a process that it shared. NULL if the process's log is all its own. */
static char *own_log(const HwJob *process, const char *test)
{
    const HwResult *result = g_hash_table_lookup(process->results, test);

    if (process->kind == HW_JOB_TESTS && process->tests->len == 1)
        return NULL;
    return log_of(result && result->output ? result->output->str : "", G_MAXSIZE);
}

/* The rows that `explain` shows: each trial's result, where the process gave one. */
static void add_runs(Ledger *ledger, gint64 launch, const HwJob *process, const Observation *observation)
{
    const Job *job = observation->job;
    g_autoptr(GHashTable) results = observation_results(observation);

    EACH_IN (const Trial, trial, job->trials) {
        const TestResult *result = g_hash_table_lookup(results, trial->name);

        if (!result || result->outcome == OUTCOME_UNKNOWN || (result->outcome == OUTCOME_PASSED && observation->abrupt))
            continue;

        g_autofree char *log = own_log(process, trial->name);
        execute(ledger,
                query(ledger, "INSERT INTO runs VALUES (NULL, ?, '', ?, ?, ?, ?, ?, ?, NULL, ?, ?, ?, ?)",
                      "ittttitttif", launch, trial->change, job->cleaned ? trial->name : trial->test,
                      job->cleaned ? "cleanup" : trial->value,
                      outcome_names[result->backend_down ? OUTCOME_UNCLEAR : result->outcome], (gint64)result->cases,
                      result->backend_down ? result->backend_down : result->detail, purpose_names[job->purpose], log,
                      (gint64)observation->runs, observation->seconds / job->trials->len));
    }
}

void ledger_add_launch(Ledger *ledger, const HwJob *process, const Observation *observation, const char *key,
                       const char *setup)
{

    const gboolean troubled = observation->job->trials->len && observation->ending;
    g_autofree char *log = log_of(process->output, LOG_BYTES);
    g_autofree char *command = secrets_mask_command(process->command);
    g_autoptr(json_t) json = observation_to_json(observation);
    g_autofree char *text = key || troubled ? json_dumps(json, JSON_COMPACT) : NULL;

    ledger_begin(ledger);
    execute(ledger,
            query(ledger, "INSERT INTO launches VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, nullif(?, 0))",
                  "itttttittttf", ledger->sweep, process->target->name, process->suite->name, process->device_name,
                  observation->sdk, command, (gint64)process->status, log, text, key, troubled ? setup : NULL,
                  observation->job->whole ? observation->seconds / observation->runs : 0.0));
    add_runs(ledger, sqlite3_last_insert_rowid(ledger->db), process, observation);
    ledger_commit(ledger);
}

static Observation *observation_at(sqlite3_stmt *row, int column)
{
    g_autoptr(json_t) json = json_loads(text_at(row, column), 0, NULL);

    return json ? observation_from_json(json) : NULL;
}

Observation *ledger_replay(Ledger *ledger, const char *key, gboolean identified)
{
    if (ledger->continued)
        return NULL;

    const gint64 last = (gint64)GPOINTER_TO_SIZE(g_hash_table_lookup(ledger->replayed, key));
    sqlite3_stmt *rows = query(ledger,
                               "SELECT id, observation FROM launches WHERE key = ? AND id > ? AND sweep >= ? AND sweep "
                               "< ? ORDER BY id LIMIT 1",
                               "tiii", key, last, identified ? ledger->reusable : ledger->resumable, ledger->sweep);
    Observation *observation = NULL;

    while (next_row(ledger, rows)) {
        g_hash_table_insert(ledger->replayed, (gpointer)key, GSIZE_TO_POINTER(sqlite3_column_int64(rows, 0)));
        observation = observation_at(rows, 1);
    }
    return observation;
}

void ledger_add_failure(Ledger *ledger, const char *setup, const char *finding, RemarkKind kind, const char *text)
{
    execute(ledger, query(ledger, "INSERT OR REPLACE INTO failures VALUES (?, ?, ?, ?, ?)", "ttiit", setup, finding,
                          ledger->sweep, (gint64)(kind == REMARK_FLAKY), text));
}

void ledger_forget_failures(Ledger *ledger, const char *finding)
{
    execute(ledger, query(ledger, "DELETE FROM failures WHERE finding = ?", "t", finding));
}

void ledger_recall(Ledger *ledger, const char *setup, const char *cell, gboolean identified,
                   void (*take)(Observation *, gpointer), gpointer data)
{
    g_autoptr(Job) job = job_new(PURPOSE_RECALL, cell);
    Observation *failures = observation_new(job);
    sqlite3_stmt *rows = query(ledger, "SELECT finding, flaky, detail FROM failures WHERE setup = ?", "t", setup);

    while (next_row(ledger, rows))
        observation_remark(failures, sqlite3_column_int(rows, 1) ? REMARK_FLAKY : REMARK_DOUBT, text_at(rows, 0), 0,
                           text_at(rows, 2));
    failures->origin = FROM_FINISHED_SWEEP;
    take(failures, data);
    rows = query(ledger,
                 "SELECT observation, finished FROM launches JOIN sweeps ON sweeps.id = sweep WHERE troubled_setup = ?"
                 " AND sweep >= ? AND sweep < ? AND (? OR (NOT finished AND started >= datetime('now', '-3 days')))"
                 " ORDER BY launches.id",
                 "tiii", setup, ledger->reusable, ledger->sweep, (gint64)identified);
    while (next_row(ledger, rows)) {
        g_autoptr(Observation) observation = observation_at(rows, 0);

        if (!observation)
            continue;
        observation->origin = sqlite3_column_int(rows, 1) ? FROM_FINISHED_SWEEP : FROM_INTERRUPTED_SWEEP;
        if (observation->origin == FROM_INTERRUPTED_SWEEP || observation->job->purpose == PURPOSE_TRIAL)
            take(g_steal_pointer(&observation), data);
    }
}

void ledger_add_verdict(Ledger *ledger, const char *finding, const char *json, gboolean flaky)
{
    execute(ledger, query(ledger,
                          "INSERT INTO verdicts VALUES (?1, ?2, ?3, ?4) ON CONFLICT (finding)"
                          " DO UPDATE SET sweep = ?2, json = ?3, was_flaky = was_flaky OR ?4",
                          "titi", finding, ledger->sweep, json, (gint64)flaky));
}

void ledger_give_runs(Ledger *ledger, const char *from, const char *test, const char *finding)
{
    execute(ledger,
            query(ledger, "UPDATE runs SET finding = ? WHERE finding = ? AND test = ?", "ttt", finding, from, test));
}

gboolean ledger_was_flaky(Ledger *ledger, const char *finding)
{
    return execute(ledger, query(ledger, "SELECT was_flaky FROM verdicts WHERE finding = ?", "t", finding)) != 0;
}

const char *ledger_verdict(Ledger *ledger, const char *finding)
{
    sqlite3_stmt *rows =
        query(ledger, "SELECT json_extract(json, '$.verdict') FROM verdicts WHERE finding = ?", "t", finding);
    const char *verdict = NULL;

    while (next_row(ledger, rows))
        verdict = intern(text_at(rows, 0));
    return verdict;
}

/* The first column of a query's last row. */
static json_t *json_of(Ledger *ledger, sqlite3_stmt *rows)
{
    json_t *json = NULL;

    while (next_row(ledger, rows)) {
        json_decref(json);
        json = json_loads(text_at(rows, 0), 0, NULL);
    }
    return json;
}

void ledger_add_need(Ledger *ledger, const char *finding, const char *cell, const char *key, const json_t *need)
{
    g_autofree char *text = json_dumps(need, JSON_COMPACT);

    execute(ledger, query(ledger, "INSERT OR REPLACE INTO needs VALUES (?, ?, ?, ?, ?)", "tttit", finding, cell, key,
                          ledger->sweep, text));
}

json_t *ledger_need(Ledger *ledger, const char *finding, const char *cell, const char *key)
{
    return json_of(ledger,
                   query(ledger, "SELECT json FROM needs WHERE finding = ? AND cell = ? AND key = ? AND sweep >= ?",
                         "ttti", finding, cell, key, ledger->reusable));
}

void ledger_forget_needs(Ledger *ledger, const char *finding)
{
    execute(ledger, query(ledger, "DELETE FROM needs WHERE finding = ?", "t", finding));
}

void ledger_add_snapshot(Ledger *ledger, const char *key, const json_t *snapshot, gboolean identified)
{
    g_autofree char *text = json_dumps(snapshot, JSON_COMPACT);

    execute(ledger, query(ledger, "INSERT OR REPLACE INTO snapshots VALUES (?, ?, ?, ?)", "tiit", key, ledger->sweep,
                          (gint64)identified, text));
}

#define SOUND_SNAPSHOT                                                                                                 \
    "FROM snapshots JOIN sweeps ON sweeps.id = sweep WHERE key = ? AND sweep >= ?"                                     \
    " AND (identified OR started >= datetime('now', '-3 days')) AND NOT EXISTS (SELECT 1 FROM launches"                \
    " WHERE launches.sweep > snapshots.sweep AND troubled_setup IS NOT NULL)"

gboolean ledger_has_snapshot(Ledger *ledger, const char *key)
{
    return execute(ledger, query(ledger, "SELECT 1 " SOUND_SNAPSHOT, "ti", key, ledger->reusable)) != 0;
}

json_t *ledger_snapshot(Ledger *ledger, const char *key)
{
    return json_of(ledger, query(ledger, "SELECT json " SOUND_SNAPSHOT, "ti", key, ledger->reusable));
}

void ledger_forget_snapshot(Ledger *ledger, const char *key)
{
    execute(ledger, query(ledger, "DELETE FROM snapshots WHERE key = ?", "t", key));
}

void ledger_each_time(Ledger *ledger, void (*visit)(const Time *, gpointer), gpointer data)
{
    sqlite3_stmt *rows = query(
        ledger,
        "SELECT target, suite, finding, max(sweep), seconds, times, tests FROM (SELECT target, suite, finding, sweep,"
        "  sum(seconds) AS seconds, sum(times) AS times, count(DISTINCT test) AS tests FROM runs"
        "  JOIN launches ON launches.id = launch WHERE seconds IS NOT NULL AND purpose != 'together'"
        "  GROUP BY target, suite, finding, sweep"
        " UNION ALL SELECT target, suite, '', sweep, max(whole_seconds), 1, 0 FROM launches WHERE whole_seconds IS NOT "
        "NULL"
        "  GROUP BY target, suite, sweep) GROUP BY target, suite, finding",
        "");

    while (next_row(ledger, rows))
        visit(&(Time){intern(text_at(rows, 0)), intern(text_at(rows, 1)), intern(text_at(rows, 2)),
                      sqlite3_column_int64(rows, 3), sqlite3_column_double(rows, 4), (guint)sqlite3_column_int(rows, 5),
                      (guint)sqlite3_column_int(rows, 6)},
              data);
}

void ledger_set_mended_in(Ledger *ledger, const char *finding, const char *version)
{
    execute(ledger, query(ledger, "INSERT OR REPLACE INTO mendings VALUES (?, ?)", "tt", finding, version));
}

const char *ledger_mended_in(Ledger *ledger, const char *finding)
{
    sqlite3_stmt *rows =
        query(ledger, "SELECT version FROM mendings WHERE finding = ? AND version IS NOT NULL", "t", finding);
    const char *version = NULL;

    while (next_row(ledger, rows))
        version = intern(text_at(rows, 0));
    return version;
}

GPtrArray *ledger_find_verdicts(Ledger *ledger, const char *prefix)
{
    sqlite3_stmt *rows =
        query(ledger, "SELECT json FROM verdicts WHERE substr(finding, 1, length(?1)) = ?1", "t", prefix);
    GPtrArray *found = strings_new();

    while (next_row(ledger, rows))
        g_ptr_array_add(found, g_strdup(text_at(rows, 0)));
    return found;
}

void ledger_each_run(Ledger *ledger, const char *finding, void (*visit)(const RunGroup *, gpointer), gpointer data)
{
    sqlite3_stmt *rows = query(
        ledger,
        "SELECT sweep, sum(times), started, target, device, sdk, test, setting, purpose, outcome, detail, command,"
        " coalesce(own_log, log), min(runs.id) AS first FROM runs JOIN launches ON launches.id = launch JOIN sweeps ON "
        "sweeps.id = sweep"
        " WHERE finding = ? GROUP BY sweep, target, test, setting, purpose, outcome ORDER BY sweep, target, first",
        "t", finding);

    while (next_row(ledger, rows))
        visit(&(RunGroup){(guint)sqlite3_column_int(rows, 0), (guint)sqlite3_column_int(rows, 1), text_at(rows, 2),
                          text_at(rows, 3), text_at(rows, 4), text_at(rows, 5), text_at(rows, 6), text_at(rows, 7),
                          text_at(rows, 8), text_at(rows, 9), text_at(rows, 10), text_at(rows, 11), text_at(rows, 12)},
              data);
}
