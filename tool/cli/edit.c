/* `unskip edit`: removes or tightens chosen workarounds in the working tree, unverified. */
#include "tool/cleanup/cleanup.h"
#include "tool/cleanup/formatter.h"
#include "tool/cleanup/renames.h"
#include "tool/cleanup/replace.h"
#include "tool/cli/cli.h"
#include "tool/git/diff.h"
#include "tool/model/narrowing.h"
#include "tool/scan/relations.h"
#include "tool/scan/walk.h"
#include "tool/sites/site.h"
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

typedef struct {
    char *id; /* or its beginning; then there is no file */
    char *file, *value;
    guint line, column;
} Choice;

typedef struct {
    const char *path;
    GBytes *before, *after;
    GArray *renames;
} Rewritten;

static void choice_free(gpointer choice)
{
    g_free(((Choice *)choice)->id);
    g_free(((Choice *)choice)->file);
    g_free(((Choice *)choice)->value);
    g_free(choice);
}

static void rewritten_free(gpointer file)
{
    g_bytes_unref(((Rewritten *)file)->before);
    g_bytes_unref(((Rewritten *)file)->after);
    g_clear_pointer(&((Rewritten *)file)->renames, g_array_unref);
    g_free(file);
}

static gboolean read_id(const char *word, GPtrArray *choices)
{
    Match match;

    if (!pattern_find(PATTERN("\\A(?<id>[0-9a-f]{4,})(?:=(?<value>[^:]+))?\\z"), word, strlen(word), 0, &match))
        return FALSE;
    g_ptr_array_add(choices, g_memdup2(&(Choice){.id = match_text(&match, "id"), .value = match_text(&match, "value")},
                                       sizeof(Choice)));
    return TRUE;
}

static gboolean read_line(Cli *cli, const char *word, GPtrArray *choices, GError **error)
{
    const Pattern *pattern =
        PATTERN("(?s)\\A(?<file>.+?):(?<line>\\d{1,9})(?::(?<column>\\d{1,9}))?(?:=(?<value>[^:]+))?\\z");
    Match match;

    if (!pattern_find(pattern, word, strlen(word), 0, &match))
        return fail(error, STATUS_BAD_INPUT, "'%s' is not FILE:LINE or FILE:LINE=VALUE, nor an id", word);

    g_autofree char *file = match_text(&match, "file");
    g_autofree char *line = match_text(&match, "line");
    g_autofree char *column = match_text(&match, "column");
    if (!cli->root)
        cli_locate(cli, file);
    if (!g_file_test(file, G_FILE_TEST_IS_REGULAR))
        return fail(error, STATUS_BAD_INPUT, "%s: there is no such file", file);

    Choice *choice = g_new0(Choice, 1);
    *choice = (Choice){NULL, cli_relative_path(cli, file, error), match_text(&match, "value"),
                       (guint)g_ascii_strtoull(line, NULL, 10), column ? (guint)g_ascii_strtoull(column, NULL, 10) : 0};
    g_ptr_array_add(choices, choice);
    return choice->file != NULL;
}

/* The finding whose name or number is on the line, or else the one whose statement or header covers it. */
static Finding *find_at(const GPtrArray *findings, const Choice *choice, GError **error)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    g_autoptr(GString) columns = g_string_new(NULL);

    for (int loosely = 0; loosely < 2 && !found->len; loosely++) {
        EACH (Finding, finding, findings) {
            const Site *site = finding->site;

            if ((loosely && !site->source->view ? source_line(site->source, site->extent.start) <= choice->line &&
                                                      source_line(site->source, site->extent.end) >= choice->line
                                                : finding->line == choice->line) &&
                (!choice->column || finding->column == choice->column) && g_str_equal(finding->file, choice->file))
                g_ptr_array_add(found, finding);
        }
    }
    /* An ordinary bound is meant only where nothing else stands. */
    gboolean has_workaround = FALSE;
    EACH (const Finding, finding, found)
        has_workaround |= !finding->is_design;
    for (guint i = found->len; has_workaround && i-- > 0;)
        if (((const Finding *)found->pdata[i])->is_design)
            g_ptr_array_remove_index(found, i);
    EACH (const Finding, finding, found)
        g_string_append_printf(columns, " %s:%u:%u", finding->file, finding->line, finding->column);
    if (found->len == 1)
        return found->pdata[0];
    if (found->len)
        fail(error, STATUS_BAD_INPUT, "%s:%u: the line has several workarounds; name one of%s", choice->file,
             choice->line, columns->str);
    else
        fail(error, STATUS_BAD_INPUT, "%s:%u: there is no workaround here; `unskip scan` lists them", choice->file,
             choice->line);
    return NULL;
}

static gboolean choose(const GPtrArray *findings, const GPtrArray *choices, GHashTable *chosen, GError **error)
{
    g_autoptr(GHashTable) by_id = g_hash_table_new(g_str_hash, g_str_equal);

    EACH (Finding, finding, findings)
        g_hash_table_insert(by_id, (gpointer)finding->id, finding);
    EACH (Choice, choice, choices) {
        Finding *finding = choice->id ? g_hash_table_lookup(by_id, choice->id) : find_at(findings, choice, error);

        if (!finding && choice->id)
            finding = cli_finding_with(findings, choice->id, error);

        const Choice *earlier = g_hash_table_lookup(chosen, finding);

        if (!finding)
            return FALSE;
        if (earlier && g_strcmp0(earlier->value, choice->value) != 0)
            return fail(error, STATUS_BAD_INPUT, "%s:%u: it is given twice, with different values", finding->file,
                        finding->line);
        g_hash_table_insert(chosen, finding, choice);
    }
    return TRUE;
}

static gboolean rewrite_file(const Cli *cli, const GPtrArray *file, GHashTable *chosen, GPtrArray *results,
                             GPtrArray *edited, GError **error)
{
    Source *source = ((const Finding *)file->pdata[0])->site->source;
    g_autoptr(GPtrArray) site_edits = site_edits_new();

    EACH (Finding, finding, file) {
        const Choice *choice = g_hash_table_lookup(chosen, finding);
        const Narrowing narrowing = narrowing_from_text(choice ? choice->value : NULL);

        if (choice && narrowing_spelling(&narrowing))
            site_edits_add(site_edits, finding, ACTION_NARROW, NULL)->detail = intern(choice->value);
        else if (choice)
            site_edits_add(site_edits, finding, choice->value ? ACTION_TIGHTEN : ACTION_REMOVE, choice->value);
    }
    if (!site_edits->len)
        return TRUE;

    g_autoptr(GBytes) cleaned = cleanup_apply(cli->config->rules, source, file, site_edits);
    EACH (const SiteEdit, edit, site_edits)
        if (edit->refusal)
            return fail(error, STATUS_BAD_INPUT, "%s:%u:%u: refused, and no file was changed: %s", source->path,
                        edit->finding->line, edit->finding->column, edit->refusal);
    EACH (const SiteEdit, edit, site_edits) {
        Decision *decision = decision_new(edit->finding);

        decision->narrowing = edit->action == ACTION_NARROW ? edit->detail : NULL;
        decision->proposed = decision->narrowing ? narrowing_from_text(decision->narrowing).value : edit->text;
        EACH (const char, note, edit->notes)
            strings_add(decision->notes, note);
        g_ptr_array_add(edited, decision);
    }

    Rewritten *result = g_new0(Rewritten, 1);
    *result = (Rewritten){source->path, g_bytes_ref(source->bytes),
                          formatter_apply(cli->root, source->path, source->bytes, cleaned), renames_of(site_edits)};
    g_ptr_array_add(results, result);
    return TRUE;
}

/* Carries the renames into the other files that git tracks. */
static void add_renames(const Cli *cli, GPtrArray *results)
{
    g_autoptr(GArray) renames = g_array_new(FALSE, FALSE, sizeof(Rename));
    git_oid head;

    EACH (const Rewritten, file, results)
        g_array_append_vals(renames, file->renames->data, file->renames->len);
    if (!renames->len || !cli->repo || !repo_resolve(cli->repo, "HEAD", &head, NULL))
        return;

    g_autoptr(GArray) spellers = renames_spellers(cli->config->rules, &(Revision){cli->repo, &head}, cli->root);
    EACH_IN (const NewFile, speller, spellers) {
        Rewritten *own = NULL;

        EACH (Rewritten, file, results)
            own = g_str_equal(file->path, speller->path) ? file : own;

        GBytes *after = renames_apply(renames, speller->path, own ? own->after : speller->content);
        if (after && own) {
            g_bytes_unref(own->after);
            own->after = after;
        } else if (after) {
            g_ptr_array_add(results, g_memdup2(&(Rewritten){speller->path, g_bytes_ref(speller->content), after, NULL},
                                               sizeof(Rewritten)));
        }
    }
}

static gboolean write_all(const Cli *cli, const GPtrArray *results, GError **error)
{
    g_autoptr(GArray) files = new_files_new();

    EACH (const Rewritten, file, results)
        g_array_append_vals(files, &(NewFile){file->path, g_bytes_ref(file->after)}, 1);
    return files_replace(cli->root, files, error);
}

static void tell(const Cli *cli, const Decision *decision, const GPtrArray *findings, GHashTable *chosen)
{
    const Finding *finding = decision->finding;
    gboolean masked = FALSE;

    if (finding->masked_by)
        EACH (const Finding, other, findings)
            masked |= !g_hash_table_contains(chosen, other) && relations_masks(other, finding);

    g_autofree char *edit = describe_change(decision);
    if (masked)
        cli_say(cli, "%s:%u: Remove the entry %s; it is still masked by another, so its test does not run yet",
                finding->file, finding->line, finding->name);
    else
        cli_say(cli, "%s:%u: %s", finding->file, finding->line, edit);
    EACH (const char, note, decision->notes)
        cli_say(cli, "  note: %s", note);
}

/* The files beside the chosen ones are scanned too, for a second list that masks an entry. An id may be anywhere. */
static Scan *scan_around(const Cli *cli, const GPtrArray *choices, GError **error)
{
    g_autoptr(GPtrArray) paths = strings_new();
    gboolean everywhere = FALSE;

    EACH (const Choice, choice, choices)
        everywhere |= choice->id != NULL;
    EACH (const Choice, choice, choices) {
        g_autofree char *directory = g_path_get_dirname(everywhere ? "." : choice->file);

        strings_add(paths, g_str_equal(directory, ".") ? "" : directory);
    }

    const Walk walk = {cli->root,
                       paths,
                       everywhere ? cli->config->exclude : (char *[]){NULL},
                       (guint)cli->jobs,
                       everywhere && cli->repo ? repo_ignores : NULL,
                       cli->repo,
                       !everywhere,
                       NULL,
                       FALSE};
    return walk_scan(cli->config->rules, &walk, error);
}

static gboolean edit(Cli *cli, const GPtrArray *choices, GError **error)
{
    g_autoptr(GPtrArray) results = g_ptr_array_new_with_free_func(rewritten_free);
    g_autoptr(GHashTable) chosen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) edited = decisions_new();
    g_autoptr(GString) diff = g_string_new(NULL);
    g_autoptr(Scan) scan = scan_around(cli, choices, error);

    if (!scan || !choose(scan->findings, choices, chosen, error))
        return FALSE;

    g_autoptr(GPtrArray) files = findings_by_file(scan->findings);
    EACH (const GPtrArray, file, files)
        if (!rewrite_file(cli, file, chosen, results, edited, error))
            return FALSE;
    add_renames(cli, results);
    EACH (const Rewritten, file, results)
        diff_append(diff, file->path, file->before, file->after);
    if (cli->dry_run)
        return cli_write(diff, error);
    if (!write_all(cli, results, error))
        return FALSE;
    EACH (const Decision, decision, edited)
        tell(cli, decision, scan->findings, chosen);
    cli_say(cli, "Edited %u file%s. These changes are unverified: no test was run, and nothing was committed.",
            results->len, plural(results->len));
    return cli->format->write == report_text ||
           cli_report(cli, (Report){.decisions = edited, .diff = diff->str}, error);
}

static gboolean run(Cli *cli, GError **error)
{
    g_autoptr(GPtrArray) choices = g_ptr_array_new_with_free_func(choice_free);

    for (char **word = cli->arguments; *word; word++)
        if (!read_id(*word, choices) && !read_line(cli, *word, choices, error))
            return FALSE;
    if (!cli->root)
        cli_locate(cli, NULL);
    if (!cli_load_config(cli, error))
        return FALSE;

    /* Two edits at once take turns, so that neither overwrites the other's. */
    const int lock = open(cli->root, O_RDONLY | O_CLOEXEC);
    flock(lock, LOCK_EX);

    const gboolean done = edit(cli, choices, error);
    close(lock);
    return done;
}

const Command command_edit = {
    "edit",
    "{FILE:LINE|ID}[=VALUE]...",
    "Remove or tighten workarounds in the working tree, without running anything.",
    "  unskip edit test/conv_test.cc:732 test/conv_test.cc:747\n"
    "  unskip edit test/gemm_test.cc:340=0.0041f\n"
    "  unskip edit 3f9a1c07be52 77c0d1=0.0041f      ids, or their beginnings\n"
    "  unskip edit --dry-run test/main.cc:88:31     FILE:LINE:COLUMN, where a line has several",
    1,
    G_MAXUINT,
    run,
};
