#include "tool/sweep/red.h"

#include "tool/sweep/proof/brought_in.h"
#include <string.h>

static void add_cell(const SweepInput *input, const Cell *cell, const CellRecord *record, GArray *seen)
{
    g_autoptr(GArray) bringers = brought_in_new(input, cell->name);

    EACH (const char, name, record->failing) {
        const TestResult *result = g_hash_table_lookup(record->control, name);
        const GPtrArray *instances = lists_get(record->instances, result->instance_of);
        const Listed *listed = instances->len ? instances->pdata[0] : &(Listed){0};

        if (!brought_in_has(bringers, record, result))
            g_array_append_vals(seen,
                                &(SeenTest){.test = result->instance_of ? result->instance_of : name,
                                            .instance = name,
                                            .target = intern(cell->target->name),
                                            .suite = intern(cell->suite->name),
                                            .sdk = record->sdk,
                                            .file = listed->file,
                                            .line = listed->line,
                                            .conduct = result->backend_down ? CONDUCT_LACKS_BACKEND : CONDUCT_FAILS,
                                            .failures = 1,
                                            .runs = 1,
                                            .detail = result->backend_down ? result->backend_down : result->detail},
                                1);
    }
}

/* A target for a comment's condition, or for an older release, is none on which the project runs its tests. */
void red_tests_add(const SweepInput *input, const Record *record, GArray *seen)
{
    EACH (const Cell, cell, input->cells)
        if (!cell->target->condition && !cell->target->release && record_cell(record, cell->name)->failing->len)
            add_cell(input, cell, record_cell(record, cell->name), seen);
}

/* The longest end of the path that names a file of the tree. */
static const char *path_in(const char *source, const char *file)
{
    g_autofree char *path = g_strdelimit(g_strdup(file), "\\", '/');

    for (const char *end = path; *end; end += strcspn(end, "/"), end += *end == '/')
        if (*end != '/' && !strstr(end, "./") && g_file_test(interned("%s/%s", source, end), G_FILE_TEST_IS_REGULAR))
            return intern(end);
    return NULL;
}

void red_tests_place(GArray *seen, const char *source)
{
    g_autoptr(GHashTable) paths = g_hash_table_new(NULL, NULL);

    EACH_IN (SeenTest, test, seen) {
        if (test->file && !g_hash_table_contains(paths, test->file))
            g_hash_table_insert(paths, (gpointer)test->file, (gpointer)path_in(source, test->file));
        test->file = g_hash_table_lookup(paths, test->file);
    }
}
