/* What all commands share: flags, the repository, the configuration and the way results are written. */
#pragma once
#include "tool/git/command.h"
#include "tool/model/config.h"
#include "tool/report/report.h"
#include "tool/scan/cache.h"
#include "tool/sweep/batch/exchange.h"

typedef struct Command Command;

typedef struct {
    /* What flags.c sets. */
    char *directory, *config_file, *format_name, *branch, *since, *ticket, *sdk;
    char **tests, **results;
    char *preset, **options;
    char **kinds, **verdicts, **sdk_versions;
    int jobs, timeout;
    char *max_minutes;
    gboolean working_tree, dry_run, annotate, narrow, fresh, history, install, no_build, no_cache, verbose, plan;
    char *state, *export_directory;
    char **arguments;

    const Command *const *commands; /* all that there are, ended by NULL */
    const Format *format;
    char *root;
    Repo *repo;         /* NULL outside a repository */
    GError *repo_error; /* why the one that is there did not open */
    Config *config;
    /* Of `scan`. They are here so that the exit need not wait for them to be freed. */
    Scan *scan;
    Cache *cache;
    Trend *trend; /* NULL unless it was read */
    Exchange exchange;
    json_t *stages;            /* what the finished sweeps of an exported command saw: see tool/quarantine/stages.h */
    git_oid begun_at;          /* the commit of the sweep that `import` goes on with; else zero */
    gboolean hides_job_tokens; /* builds and tests do not get those of the CI job either */
    gboolean waits;            /* the sweep has stopped for its bundles */
    git_oid swept;             /* zero until a sweep has run */
    Status status;             /* of a command that returns TRUE */
} Cli;

struct Command {
    const char *name, *usage, *summary, *examples;
    guint fewest_arguments, most_arguments;
    gboolean (*run)(Cli *cli, GError **error);
};

extern const Command command_scan, command_verify, command_fix, command_edit, command_explain, command_restore,
    command_init, command_doctor, command_hook, command_bot, command_export, command_import, command_bisect,
    command_quarantine;

#define DEFAULT_BRANCH "unskip/cleanup"
#define QUARANTINE_BRANCH "unskip/quarantine"

/* Finds the root and any repository: around the current directory, or else around `path`. */
void cli_locate(Cli *cli, const char *path);
gboolean cli_require_repo(Cli *cli, GError **error);
gboolean cli_load_config(Cli *cli, GError **error);
/* Another copy, for a sweep that adds to it. `data` is the Cli. */
Config *cli_read_config(gconstpointer data, GError **error);

/* The configured remote, with git's own credentials. Its `url` is NULL if the repository has none of that name. */
Remote cli_remote(const Cli *cli);

/* A path from the command line, relative to the root, with links resolved. */
char *cli_relative_path(const Cli *cli, const char *path, GError **error);
/* The arguments as such paths; the root itself if there are none. */
GPtrArray *cli_paths(const Cli *cli, GError **error);

/* An id from the command line may be only its beginning. */
gboolean cli_check_id(const char *id, GError **error);
Finding *cli_finding_with(const GPtrArray *findings, const char *id, GError **error);

/* Writes the report, less the findings that the filters leave out. */
gboolean cli_report(const Cli *cli, Report report, GError **error);
gboolean cli_write(const GString *text, GError **error);
/* Says what was done: on standard output with the text format, else on standard error. */
void cli_say(const Cli *cli, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Writes the findings that fail the hook's check, and sets the status. `old_texts` is as for compare_findings. */
gboolean cli_check(Cli *cli, const Scan *before, const Scan *after, GHashTable *old_texts, GError **error);
GHashTable *cli_texts_new(void);
void cli_texts_add(GHashTable *texts, const char *path, GBytes *bytes);
