#include "tool/scan/scan.h"

#include "tool/base/error.h"
#include "tool/base/limits.h"
#include "tool/comments/comments.h"
#include "tool/kinds/kind.h"
#include "tool/scan/identity.h"
#include "tool/scan/learn.h"
#include "tool/scan/other_frameworks.h"
#include "tool/scan/relations.h"
#include "tool/syntax/lexer.h"
#include "tool/syntax/patch/patch.h"
#include <string.h>

enum { MOST_WAITING_BYTES = 256 * 1024 };

struct Scanner {
    const Rules *rules;
    Headers *headers;
    const LearnedRules *taught; /* in place of the headers' lessons, or NULL */
    Source **whole;             /* gets the one source, which is read whatever it holds; or NULL */
    Scan *result;
    Scan *found; /* in the file at hand */
    ScanListener listener;
    gpointer listener_data;
    gboolean without_sites;
    GPtrArray *waiting; /* Source: to be lexed together */
    gsize waiting_bytes;
    GError *error;
};

gboolean scan_is_cxx(const char *path)
{
    static const char *const endings[] = {"cc",  "cpp", "h",   "hpp", "c",   "cxx", "c++",  "hh",   "hxx", "cu",
                                          "cuh", "mm",  "inc", "inl", "ipp", "tcc", "cppm", "cxxm", "ixx"};
    const char *dot = strrchr(path, '.');

    for (gsize i = 0; dot && i < G_N_ELEMENTS(endings); i++)
        if (g_ascii_strcasecmp(dot + 1, endings[i]) == 0)
            return TRUE;
    return FALSE;
}

typedef enum { FILE_CXX, FILE_PATCH, FILE_TEXT } FileType;

static FileType type_of(const char *path)
{
    if (scan_is_cxx(path))
        return FILE_CXX;
    return patch_is_named(path) ? FILE_PATCH : FILE_TEXT;
}

/* Of the C++ in a patch, too little is seen for anything but lists. */
static gboolean applies(const Rule *rule, const char *path, FileType type)
{
    return (type == FILE_PATCH ? rule->matcher == MATCHER_LIST : rule_reads_text(rule) == (type == FILE_TEXT)) &&
           (!*rule->files || text_matches_glob(rule->files, path));
}

gboolean scan_wants(const Rules *rules, const char *path)
{
    const FileType type = type_of(path);

    if (type == FILE_CXX)
        return TRUE;
    EACH (const Rule, rule, rules->rules)
        if (applies(rule, path, type))
            return TRUE;
    return FALSE;
}

static gboolean any_could_match(const Rules *rules, const GPtrArray *some, const Sifting *sifting, const char *path,
                                const char *text, gsize length)
{
    const FileType type = type_of(path);

    EACH (const Rule, rule, some) {
        const guint from = sifting_start(sifting, rule->trigger);

        if (from <= length && applies(rule, path, type) && kind_could_match(rules, rule, text, length, from))
            return TRUE;
    }
    return FALSE;
}

/* Whether a rule could match in these bytes. It does no libclang work. */
static gboolean is_candidate(const Rules *rules, const LearnedRules *taught, const Sifting *sifting, const char *path,
                             const char *text, gsize length)
{
    if (any_could_match(rules, taught->rules, NULL, path, text, length))
        return TRUE;
    if (type_of(path) != FILE_TEXT && !sifting)
        return FALSE;
    EACH (const TestMacros, macros, taught->tests)
        if (!strstr(*macros->macros, "TEST") && memmem(text, length, *macros->macros, strlen(*macros->macros)))
            return TRUE;
    return any_could_match(rules, rules->rules, sifting, path, text, length) ||
           (scan_is_cxx(path) && sifting_start(sifting, rules->mark) < length);
}

static Scan *scan_new(void)
{
    Scan *scan = g_new0(Scan, 1);

    scan->findings = findings_new();
    scan->warnings = strings_new();
    scan->hints = strings_new();
    return scan;
}

void scan_free(Scan *scan)
{
    g_ptr_array_unref(scan->findings);
    g_ptr_array_unref(scan->warnings);
    g_ptr_array_unref(scan->hints);
    g_free(scan);
}

Scanner *scanner_new(const Rules *rules, Headers *headers)
{
    Scanner *scanner = g_new0(Scanner, 1);

    scanner->rules = rules;
    scanner->headers = headers;
    scanner->result = scan_new();
    scanner->found = scan_new();
    scanner->waiting = g_ptr_array_new_with_free_func((GDestroyNotify)source_unref);
    return scanner;
}

void scanner_listen(Scanner *scanner, ScanListener listener, gpointer data)
{
    scanner->listener = listener;
    scanner->listener_data = data;
}

void scanner_drop_sites(Scanner *scanner)
{
    scanner->without_sites = TRUE;
}

Scan *scanner_result(Scanner *scanner)
{
    return scanner->result;
}

void scan_warn(Scan *scan, const char *path, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(scan->warnings, g_strdup_printf("%s: warning: %s", path, message));
}

/* Frees `from`. */
static void scan_take(Scan *scan, Scan *from)
{
    g_ptr_array_extend_and_steal(scan->findings, from->findings);
    g_ptr_array_extend_and_steal(scan->warnings, from->warnings);
    g_ptr_array_extend_and_steal(scan->hints, from->hints);
    g_free(from);
}

static void finish_file(Scanner *scanner, const char *path)
{
    const Pattern *overrun = pattern_take_overrun();
    Scan *found = scanner->found;

    if (overrun)
        scan_warn(found, path, "not fully scanned: this pattern needs too much work on it: %.200s",
                  pattern_text(overrun));
    if (scanner->listener)
        scanner->listener(path, found, scanner->listener_data);
    EACH (Finding, finding, found->findings)
        if (scanner->without_sites)
            g_clear_pointer(&finding->site, finding->site_free);
    if (found->findings->len || found->warnings->len || found->hints->len) {
        scan_take(scanner->result, found);
        scanner->found = scan_new();
    }
}

/* Bounds that need an excuse come last, so that they take no number which is also an override. */
static void run_rules(Matching *matching, const GPtrArray *rules, gboolean bounds)
{
    Source *source = matching->source;
    const FileType type = type_of(source->path);
    Match match;

    EACH (const Rule, rule, rules) {
        const KindModule *kind = kind_of_rule(rule);

        for (guint at = 0; rule->needs_excuse == bounds && applies(rule, source->path, type) &&
                           source_find_trigger(source, rule, at, &match);
             at = match_next(&match)) {
            kind->match(matching, rule, match.groups[0].start);
            if (kind->reads_whole_source)
                break;
        }
    }
}

static void run_all_rules(Matching *matching)
{
    Source *source = matching->source;
    g_autoptr(LearnedRules) lessons = learned_rules_new();

    learned_rules_add_all(lessons, source->taught);
    learn_from_source(lessons, matching->rules, source);
    outline_build(source, matching->rules, lessons->tests);
    matching->learned = lessons->rules;
    run_rules(matching, matching->rules->rules, FALSE);
    run_rules(matching, lessons->rules, FALSE);
    run_rules(matching, matching->rules->rules, TRUE);
    matching->learned = NULL;
    EACH (const Rule, rule, matching->rules->rules)
        if (kind_of_rule(rule)->hint && applies(rule, source->path, type_of(source->path)))
            kind_of_rule(rule)->hint(matching, rule);
}

/* Keeps what the patch adds, and gives it the patch's own lines. */
static void place_in_patch(const Source *source, GPtrArray *findings)
{
    for (guint i = findings->len; i-- > 0;) {
        Finding *finding = findings->pdata[i];
        g_autofree char *name = span_text(source, finding->site->span);

        finding->line = patch_added_line(source, finding->line);
        finding->column++;
        if (!finding->line || patch_removes(source, name))
            g_ptr_array_remove_index(findings, i);
    }
}

static void match_source(Scanner *scanner, Source *source)
{
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    Matching matching = {scanner->rules, NULL, source, NULL, taken, scanner->found->hints};

    if (source->too_deep) {
        scan_warn(scanner->found, source->path, "skipped: brackets or conditionals nest deeper than %d", LIMIT_NESTING);
        return;
    }
    matching.findings = findings_new();
    run_all_rules(&matching);
    if (source->flaw) {
        const char *what = strchr(source->flaw, ' ');
        g_autofree char *place = g_strdup_printf("%s:%.*s", source->path, (int)(what - source->flaw - 1), source->flaw);

        scan_warn(scanner->found, place, "unbalanced source:%s", what);
    }
    findings_sort(matching.findings);
    if (source->view)
        place_in_patch(source, matching.findings);
    relations_share_comments(matching.findings);
    notes_attach(source, matching.findings);
    reading_apply(source, scanner->rules, matching.findings, matching.hints);
    EACH (Finding, finding, matching.findings) {
        finding->test = finding->site->test ? g_strdup(finding->site->test->key) : NULL;
        if (source->flaw && !finding->obstacle)
            finding->obstacle = g_strdup_printf("the file is unbalanced at %s", source->flaw);
        finding->is_design &= !finding->hold;
        if (finding->is_design) {
            finding->excused = FALSE;
            finding->hold = g_strdup("it is its author's bound");
        }

        if (kind_of(finding)->is_test && !finding->noted)
            reading_apply_name(finding, scanner->rules);
    }
    identity_assign(matching.findings);
    relations_mask_in_file(matching.findings);
    g_ptr_array_extend_and_steal(scanner->found->findings, matching.findings);
}

void scanner_flush(Scanner *scanner)
{
    if (!scanner->error && lexer_read(scanner->waiting, &scanner->error)) {
        EACH (Source, source, scanner->waiting) {
            match_source(scanner, source);
            finish_file(scanner, source->path);
        }
    }
    g_ptr_array_set_size(scanner->waiting, 0);
    scanner->waiting_bytes = 0;
}

/* The encoding, by its byte order mark or by the zeros beside its first letters; NULL for any other. */
static const char *utf16_of(const char *text, gsize length)
{
    if (length >= 2 && (memcmp(text, "\xFF\xFE", 2) == 0 || memcmp(text, "\xFE\xFF", 2) == 0))
        return "UTF-16";
    if (length < 4 || !text[0] != !text[2] || !text[1] != !text[3] || !text[0] == !text[1])
        return NULL;
    return text[0] ? "UTF-16LE" : "UTF-16BE";
}

/* Many scripts are saved so, and only those matter in which a rule could match. */
static void warn_of_utf16(const Scanner *scanner, const char *path, const char *text, gsize length)
{
    gsize size = 0;
    g_autofree char *plain = type_of(path) == FILE_TEXT
                                 ? g_convert(text, (gssize)length, "UTF-8", utf16_of(text, length), NULL, &size, NULL)
                                 : NULL;

    if (type_of(path) != FILE_TEXT)
        scan_warn(scanner->found, path, "skipped: it is UTF-16, which clang does not read; save it as UTF-8");
    else if (plain && any_could_match(scanner->rules, scanner->rules->rules, NULL, path, plain, size))
        scan_warn(scanner->found, path, "skipped: it is UTF-16; save it as UTF-8");
}

/* NULL if it cannot be read, or no rule could match. */
static Source *candidate_source(const Scanner *scanner, const char *path, const char *text, gsize length)
{
    if (length > LIMIT_SOURCE_BYTES) {
        scan_warn(scanner->found, path, "skipped: it is larger than %d MiB", LIMIT_SOURCE_BYTES / (1024 * 1024));
        return NULL;
    }
    if (utf16_of(text, length)) {
        warn_of_utf16(scanner, path, text, length);
        return NULL;
    }

    const char *other = scan_is_cxx(path) ? other_frameworks_hint(path, text, length) : NULL;
    if (other)
        strings_add(scanner->found->hints, other);

    g_autoptr(LearnedRules) taught = headers_teach(scan_is_cxx(path) ? scanner->headers : NULL, path, text, length);
    if (scanner->taught)
        learned_rules_add_all(taught, scanner->taught);

    g_autofree Sifting *sifting =
        type_of(path) != FILE_TEXT ? sieve_sift(scanner->rules->prefilter, text, length) : NULL;
    if (!scanner->whole && !is_candidate(scanner->rules, taught, sifting, path, text, length))
        return NULL;

    g_autoptr(GBytes) bytes = g_bytes_new(text, length);
    Source *source = type_of(path) == FILE_PATCH ? patch_view(path, bytes, scanner->rules) : source_new(path, bytes);
    if (!source && !patch_is_unified(text, length))
        scan_warn(scanner->found, path,
                  "skipped: it is no unified diff, or its hunks do not add up; write it with `diff -u`");
    if (!source)
        return NULL;
    source->taught = g_steal_pointer(&taught);
    if (scanner->whole)
        *scanner->whole = source_ref(source);
    if (type_of(path) == FILE_CXX)
        source->sifting = g_steal_pointer(&sifting);
    return source;
}

void scanner_add(Scanner *scanner, const char *path, const char *text, gsize length)
{
    g_autoptr(Source) source = candidate_source(scanner, path, text, length);

    if (!source || type_of(path) == FILE_TEXT) {
        if (source)
            match_source(scanner, source);
        finish_file(scanner, path);
        return;
    }
    pattern_take_overrun(); /* matching will meet it again, when it is this file's turn */
    scanner->waiting_bytes += source->length;
    g_ptr_array_add(scanner->waiting, g_steal_pointer(&source));
    if (scanner->waiting_bytes >= MOST_WAITING_BYTES)
        scanner_flush(scanner);
}

Scan *scan_merge(Scanner **scanners, guint count, GError **error)
{
    g_autoptr(Scan) scan = scan_new();
    gboolean ok = TRUE;

    for (guint i = 0; i < count; i++) {
        Scanner *scanner = scanners[i];

        scanner_flush(scanner);
        if (scanner->error && ok) {
            g_propagate_error(error, g_steal_pointer(&scanner->error));
            ok = FALSE;
        }
        g_clear_error(&scanner->error);
        scan_take(scan, scanner->result);
        g_ptr_array_unref(scanner->waiting);
        scan_free(scanner->found);
        g_free(scanner);
    }
    findings_sort(scan->findings);
    g_ptr_array_sort(scan->warnings, strings_compare);
    g_ptr_array_sort(scan->hints, strings_compare);
    relations_mask_between_files(scan->findings);
    return ok ? g_steal_pointer(&scan) : NULL;
}

static Scan *scan_one(Scanner *scanner, const char *path, GBytes *bytes, GError **error)
{
    const gsize length = g_bytes_get_size(bytes);

    scanner_add(scanner, path, length ? g_bytes_get_data(bytes, NULL) : "", length);
    return scan_merge(&scanner, 1, error);
}

Scan *scan_bytes(const Rules *rules, Headers *headers, const char *path, GBytes *bytes, GError **error)
{
    return scan_one(scanner_new(rules, headers), path, bytes, error);
}

Scan *scan_whole(const Rules *rules, Headers *headers, const char *path, GBytes *bytes, Source **source)
{
    Scanner *scanner = scanner_new(rules, headers);

    scanner->whole = source;
    return scan_one(scanner, path, bytes, NULL);
}

Scan *scan_version(const Rules *rules, const Source *source, GBytes *bytes, GError **error)
{
    Scanner *scanner = scanner_new(rules, NULL);

    scanner->taught = source->taught;
    return scan_one(scanner, source->path, bytes, error);
}

void scan_report_warnings(const Scan *scan)
{
    EACH (const char, warning, scan->warnings)
        diagnose("%s", warning);
    g_autoptr(GPtrArray) hints = other_frameworks_fold(scan->hints);
    EACH (const char, hint, hints)
        diagnose("%s", hint);
}
