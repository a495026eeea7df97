#include "tool/sweep/batch/results_file.h"

#include "tool/base/error.h"
#include "tool/base/pattern.h"
#include "tool/base/text.h"
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define RESULTS_FILE "observations"
#define FIRST_WORDS "unskip-results 1 "
enum { MOST_MEGABYTES = 300, DEEPEST = 8, MOST_ENTRIES = 1000000, LONGEST_LINE = 65536, LONGEST_HEADING = 200 };

typedef enum { AT_RUN, AT_STAMP, AT_COUNT, AT_TASK, AT_STEP, AT_STATUS, AT_HUNG, AT_TIME, AT_VALUE, AT_SIZES } Position;
enum { PARTS = 4, AT_ITEM = AT_SIZES + PARTS };

static const char *const step_names[] = {"build", "identify", "list", "listed",   "whole", "control",
                                         "trial", "alone",    "job",  "finished", "end"};

typedef struct {
    const char *heading; /* the first line of the wanted file */
    const char *tree;
    guint entries;
    GBytes *found;
    const char *fault; /* of a file that is, or may be, the wanted one */
    const char *other; /* what was there in its place */
} ResultsSearch;

static GBytes *read_all(int file, gsize size)
{
    char *bytes = g_malloc(size + 1);
    gsize length = 0;

    for (gssize got; length < size && (got = pread(file, bytes + length, size - length, (off_t)length)) > 0;)
        length += (gsize)got;
    return g_bytes_new_take(bytes, length);
}

/* A cloud may hand back one job's file twice, or as it was at two times. */
static void keep_longer(ResultsSearch *search, GBytes *bytes)
{
    const gsize kept = search->found ? g_bytes_get_size(search->found) : 0;
    const gsize shared = MIN(kept, g_bytes_get_size(bytes));

    if (shared && memcmp(g_bytes_get_data(search->found, NULL), g_bytes_get_data(bytes, NULL), shared) != 0)
        search->fault = "repeated: it ran twice, and there is no telling which run to believe";
    if (g_bytes_get_size(bytes) > kept) {
        g_clear_pointer(&search->found, g_bytes_unref);
        search->found = g_bytes_ref(bytes);
    }
}

static void look_into(ResultsSearch *search, int file, gsize size)
{
    char start[LONGEST_HEADING] = "";

    if (pread(file, start, sizeof start - 1, 0) < 0) {
        search->other = interned("missing: `" RESULTS_FILE "` cannot be read: %s", g_strerror(errno));
    } else if (g_str_has_prefix(start, search->heading) && size > (gsize)MOST_MEGABYTES << 20) {
        search->fault = interned("damaged: they are larger than %d MB", MOST_MEGABYTES);
    } else if (g_str_has_prefix(start, search->heading)) {
        g_autoptr(GBytes) bytes = read_all(file, size);

        keep_longer(search, bytes);
    } else if (size == strlen(start) && g_str_has_prefix(search->heading, start)) {
        search->other = "cut: the file ends before its stamp does";
    } else if (!pattern_in(PATTERN("\\A" FIRST_WORDS "[0-9a-f]+ [0-9a-f]+\\n"), start)) {
        search->other = "damaged: the file does not begin with a stamp; was it sent as text, and not byte for byte?";
    } else if (!search->other) {
        search->other = g_str_has_prefix(start + strlen(FIRST_WORDS), search->tree)
                            ? "missing: those that came are earlier ones, or another bundle's"
                            : "missing: those that came are earlier ones, from another tree";
    }
}

/* Takes the descriptor over. */
static void walk(ResultsSearch *search, int parent, guint depth)
{
    DIR *directory = parent < 0 ? NULL : fdopendir(parent);

    for (const struct dirent *entry; directory && search->entries++ < MOST_ENTRIES && (entry = readdir(directory));) {
        const int flags = O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
        struct stat status;

        if (g_str_equal(entry->d_name, ".") || g_str_equal(entry->d_name, "..") ||
            fstatat(parent, entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0)
            continue;
        if (S_ISDIR(status.st_mode) && depth < DEEPEST) {
            walk(search, openat(parent, entry->d_name, flags | O_DIRECTORY), depth + 1);
        } else if (g_str_equal(entry->d_name, RESULTS_FILE) && !S_ISREG(status.st_mode)) {
            search->other = "missing: `" RESULTS_FILE "` is a link or a special file, and those are not read";
        } else if (g_str_equal(entry->d_name, RESULTS_FILE)) {
            const int file = openat(parent, entry->d_name, flags);

            look_into(search, file, (gsize)status.st_size);
            if (file >= 0)
                close(file);
        }
    }
    if (directory)
        closedir(directory);
}

typedef enum { READ_WHOLE, READ_CUT, READ_DAMAGED } Reading;

typedef struct {
    const char *at, *end;
} Cursor;

static Reading read_line(Cursor *cursor, char **line)
{
    const gsize left = (gsize)(cursor->end - cursor->at);
    const char *newline = memchr(cursor->at, '\n', MIN(left, LONGEST_LINE));

    if (!newline)
        return left < LONGEST_LINE ? READ_CUT : READ_DAMAGED;
    *line = g_strndup(cursor->at, (gsize)(newline - cursor->at));
    cursor->at = newline + 1;
    return READ_WHOLE;
}

static gboolean read_number(const char *text, gint64 least, gint64 most, gint64 *number)
{
    return g_ascii_string_to_signed(text, 10, least, most, number, NULL);
}

static gboolean read_heading(const char *line, const char *stamp, guint count, Run *run, gint64 *sizes)
{
    g_auto(GStrv) words = g_strsplit(line, " ", AT_ITEM + 1);
    gint64 same = 0;
    gint64 task = 0;
    gint64 status = 0;
    gint64 hung = 0;
    gint64 time = 0;
    guint step = 0;

    if (g_strv_length(words) <= AT_ITEM || !g_str_equal(words[AT_RUN], "run") || !g_str_equal(words[AT_STAMP], stamp))
        return FALSE;
    while (step < G_N_ELEMENTS(step_names) && !g_str_equal(step_names[step], words[AT_STEP]))
        step++;
    for (guint part = 0; part < PARTS; part++)
        if (!read_number(words[AT_SIZES + part], 0, (gint64)MOST_MEGABYTES << 20, &sizes[part]))
            return FALSE;

    const gboolean missing = g_str_equal(words[AT_STATUS], "missing");
    if (step == G_N_ELEMENTS(step_names) || !read_number(words[AT_COUNT], count, count, &same) ||
        !read_number(words[AT_TASK], 0, G_MAXINT, &task) || !read_number(words[AT_HUNG], 0, 1, &hung) ||
        !read_number(words[AT_TIME], G_MININT, G_MAXINT, &time) ||
        (!missing && !read_number(words[AT_STATUS], G_MININT, G_MAXINT, &status)))
        return FALSE;
    *run = (Run){
        (guint)task,
        (Step)step,
        intern(words[AT_ITEM]),
        intern(words[AT_VALUE]),
        {.missing = missing, .timed_out = hung != 0, .status = (int)status, .seconds = (double)MAX(time, 0) / 100}};
    return TRUE;
}

static gboolean has_sum(const char *bytes, gsize length, const char *sum)
{
    static const GChecksumType types[] = {G_CHECKSUM_MD5, G_CHECKSUM_SHA1, G_CHECKSUM_SHA256};

    for (gsize i = 0; i < G_N_ELEMENTS(types); i++) {
        if (strlen(sum) != 2 * (gsize)g_checksum_type_get_length(types[i]))
            continue;

        g_autofree char *own = g_compute_checksum_for_data(types[i], (const guchar *)bytes, length);
        return g_str_equal(own, sum);
    }
    return FALSE;
}

static Reading read_record(Cursor *cursor, const char *stamp, guint count, Run *run)
{
    const char *start = cursor->at;
    HwBytes *const parts[PARTS] = {&run->kept.output, &run->kept.marked, &run->kept.report, &run->kept.hits};
    g_autofree char *heading = NULL;
    g_autofree char *sum = NULL;
    gint64 sizes[PARTS] = {0};
    Reading reading = read_line(cursor, &heading);

    if (reading != READ_WHOLE)
        return reading;
    if (!read_heading(heading, stamp, count, run, sizes))
        return READ_DAMAGED;
    for (guint part = 0; part < PARTS; part++) {
        if (sizes[part] > cursor->end - cursor->at)
            return READ_CUT;
        *parts[part] = (HwBytes){cursor->at, (gsize)sizes[part]};
        cursor->at += sizes[part];
    }

    const gsize length = (gsize)(cursor->at - start);
    reading = read_line(cursor, &sum);
    return reading != READ_WHOLE || has_sum(start, length, sum) ? reading : READ_DAMAGED;
}

static gboolean read_records(Results *results, gsize start, const char *stamp, GError **error)
{
    const char *bytes = g_bytes_get_data(results->bytes, NULL);
    const gsize size = g_bytes_get_size(results->bytes);
    Cursor cursor = {bytes + MIN(start, size), bytes + size};

    while (cursor.at < cursor.end) {
        const guint count = results->runs->len;
        Run run = {0};
        const Reading reading = results->cut_off ? read_record(&cursor, stamp, count, &run) : READ_DAMAGED;

        if (reading == READ_CUT)
            return fail(error, STATUS_OUTSIDE_FAILED, "its results are cut: the file ends inside record %u", count + 1);
        if (reading == READ_DAMAGED)
            return fail(error, STATUS_OUTSIDE_FAILED, "its results are damaged: record %u is not as it was written",
                        count + 1);
        g_array_append_val(results->runs, run);
        results->cut_off = run.step != STEP_END;
    }
    return TRUE;
}

const char *results_heading(const char *tree, const char *stamp)
{
    return interned(FIRST_WORDS "%s %s", tree, stamp);
}

Results *results_read(const char *directory, const char *tree, const char *stamp, GError **error)
{
    ResultsSearch search = {.heading = interned("%s\n", results_heading(tree, stamp)), .tree = tree};
    g_autoptr(Results) results = g_new0(Results, 1);

    walk(&search, open(directory, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC), 0);
    *results = (Results){search.found, g_array_new(FALSE, FALSE, sizeof(Run)), TRUE};
    if (search.fault || !search.found) {
        fail(error, STATUS_OUTSIDE_FAILED, "its results are %s",
             search.fault   ? search.fault
             : search.other ? search.other
                            : "missing: there is no file `" RESULTS_FILE "`");
        return NULL;
    }
    return read_records(results, strlen(search.heading), stamp, error) ? g_steal_pointer(&results) : NULL;
}

void results_free(Results *results)
{
    g_clear_pointer(&results->bytes, g_bytes_unref);
    g_array_unref(results->runs);
    g_free(results);
}
