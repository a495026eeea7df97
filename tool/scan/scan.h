/* Finds workarounds in sources.
 *
 * A Scanner belongs to one thread. Give it sources with scanner_add; it keeps those that a rule could match and lexes
 * several at a time. scanner_flush lexes the last ones. scan_merge then makes one sorted result of several. */
#pragma once
#include "tool/scan/headers.h"
#include "tool/syntax/source.h"

typedef struct Scanner Scanner;

typedef struct {
    GPtrArray *findings; /* sorted */
    GPtrArray *warnings; /* strings, sorted */
    GPtrArray *hints;    /* likewise, of sound sources in which a workaround may have been missed */
} Scan;

gboolean scan_is_cxx(const char *path);

/* Whether a rule could match in a file of this name. */
gboolean scan_wants(const Rules *rules, const char *path);

/* `headers` may be NULL, and may be shared by several scanners. */
Scanner *scanner_new(const Rules *rules, Headers *headers);
/* Is told of all that one file has, as soon as that is known, and before files are compared. */
typedef void (*ScanListener)(const char *path, const Scan *found, gpointer data);
void scanner_listen(Scanner *scanner, ScanListener listener, gpointer data);
/* Its findings are only to be listed. They come without sites, so that no tokens are kept. */
void scanner_drop_sites(Scanner *scanner);
/* What it has found so far. A caller may add what it knows of other files. */
Scan *scanner_result(Scanner *scanner);
/* Copies the text if it has to keep it. For a source past the size limit, only `length` is looked at. */
void scanner_add(Scanner *scanner, const char *path, const char *text, gsize length);
void scanner_flush(Scanner *scanner);

/* Frees the scanners, and returns what they found or the first error. */
Scan *scan_merge(Scanner **scanners, guint count, GError **error);

/* Scans one source. */
Scan *scan_bytes(const Rules *rules, Headers *headers, const char *path, GBytes *bytes, GError **error);

/* The same, and sets `*source` even if it has no finding, unless it cannot be read. */
Scan *scan_whole(const Rules *rules, Headers *headers, const char *path, GBytes *bytes, Source **source);
/* Scans another version of a source, with what its headers have taught that one. */
Scan *scan_version(const Rules *rules, const Source *source, GBytes *bytes, GError **error);

void scan_warn(Scan *scan, const char *path, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Writes the warnings to standard error. */
void scan_report_warnings(const Scan *scan);

void scan_free(Scan *scan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scan, scan_free)
