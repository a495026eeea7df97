#include "tool/probes/probes.h"

#include "tool/base/embedded.h"
#include "tool/base/error.h"
#include "tool/syntax/edits.h"
#include <string.h>

#define RUNTIME "tool/probes/probe.inc"
#define LIBRARY_WATCH "tool/probes/libraries.inc"

#define COUNTING "UNSKIP_COUNTING_"

/* Projects turn all kinds of warnings into errors, and none of them is about their own code here. MSVC's 4702 stays
 * off, since a probe at the end of a body may follow a `return`. */
#define QUIET_START                                                                                                    \
    "#ifdef __cplusplus\n#if defined(__clang__)\n#pragma clang diagnostic push\n"                                      \
    "#pragma clang diagnostic ignored \"-Weverything\"\n#elif defined(__GNUC__)\n#pragma GCC diagnostic push\n"        \
    "#pragma GCC diagnostic ignored \"-Wuseless-cast\"\n#pragma GCC diagnostic ignored \"-Weffc++\"\n"                 \
    "#pragma GCC diagnostic ignored \"-Wpadded\"\n#pragma GCC diagnostic ignored \"-Wshadow\"\n"                       \
    "#pragma GCC diagnostic ignored \"-Wconditionally-supported\"\n"                                                   \
    "#pragma GCC diagnostic ignored \"-Wredundant-decls\"\n#pragma GCC diagnostic ignored \"-Wold-style-cast\"\n"      \
    "#elif defined(_MSC_VER)\n#pragma warning(push, 1)\n#pragma warning(disable : 4996)\n#endif\n"
#define QUIET_END                                                                                                      \
    "#if defined(__clang__)\n#pragma clang diagnostic pop\n#elif defined(__GNUC__)\n#pragma GCC diagnostic pop\n"      \
    "#elif defined(_MSC_VER)\n#pragma warning(pop)\n#pragma warning(disable : 4702)\n#endif\n#endif\n"

typedef struct {
    Span span;
    Layer layer;
    char *text; /* NULL deletes */
} ProbeEdit;

struct Probe {
    Source *source;
    GArray *edits;
    const char *table;              /* its part of the file's table, or NULL */
    const Framework *counted_above; /* the frameworks whose counter and renaming stand before the code */
    const Framework *renamed;
    GArray *counted_after; /* directives that the counter of `counted_by` follows */
    const Framework *counted_by;
};

struct Probes {
    GHashTable *by_key;
    GHashTable *by_owner; /* a Change, or NULL -> its Probes */
    const char *runtime;
    const char *header; /* the path of the file that holds it and all counters, or NULL */
    gboolean header_for_all;
};

/* How one source gets the runtime. */
typedef struct {
    const char *text, *header; /* one of them is NULL */
    guint module;              /* where its module declaration starts, or G_MAXUINT */
} Runtime;

static void edit_clear(gpointer edit)
{
    g_free(((ProbeEdit *)edit)->text);
}

static void probe_free(gpointer data)
{
    Probe *probe = data;

    source_unref(probe->source);
    g_array_unref(probe->edits);
    g_array_unref(probe->counted_after);
    g_free(probe);
}

Probes *probes_new(gboolean watches_libraries)
{
    Probes *probes = g_new0(Probes, 1);

    *probes = (Probes){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, probe_free), lists_new(),
                       interned("%s%s", watches_libraries ? embedded_text(LIBRARY_WATCH) : "", embedded_text(RUNTIME)),
                       NULL, FALSE};
    return probes;
}

void probes_free(Probes *probes)
{
    g_hash_table_unref(probes->by_key);
    g_hash_table_unref(probes->by_owner);
    g_free(probes);
}

gboolean probes_write_header(Probes *probes, const char *directory, gboolean for_all, GError **error)
{
    g_autoptr(GString) text = g_string_append(g_string_new(QUIET_START), probes->runtime);
    g_autoptr(GError) cause = NULL;

    for (const Framework *const *framework = frameworks; *framework; framework++)
        if ((*framework)->counter)
            g_string_append_printf(text, "#ifdef " COUNTING "%s\n%s#endif\n", (*framework)->runner,
                                   embedded_text((*framework)->counter));
    g_string_append(text, QUIET_END);

    /* Its name follows its text, so it is written once, and makes no build run again. */
    g_autofree char *path = g_strdup_printf("%s/probes-%s.h", directory, text_digest(text->str));
    if (strpbrk(path, "\"\\\r\n"))
        return TRUE; /* no #include can spell it */
    if (!g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_set_contents(path, text->str, (gssize)text->len, &cause))
        return fail(error, STATUS_OUTSIDE_FAILED, "%s", cause->message);
    probes->header = intern(path);
    probes->header_for_all = for_all;
    return TRUE;
}

Probe *probes_take(Probes *probes, const Change *change, Source *source, const char *key)
{
    g_autofree char *whole_key = g_strconcat(source->path, "\n", key, NULL);
    Probe *probe = g_hash_table_lookup(probes->by_key, whole_key);
    const gboolean is_new = !probe;

    if (is_new) {
        probe = g_new0(Probe, 1);
        *probe = (Probe){.source = source_ref(source),
                         .edits = g_array_new(FALSE, FALSE, sizeof(ProbeEdit)),
                         .counted_after = g_array_new(FALSE, FALSE, sizeof(int))};
        g_array_set_clear_func(probe->edits, edit_clear);
        g_hash_table_insert(probes->by_key, g_steal_pointer(&whole_key), probe);
    }
    lists_add(probes->by_owner, change, probe);
    return is_new ? probe : NULL;
}

void probe_insert(Probe *probe, Layer layer, guint offset, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_array_append_vals(probe->edits, &(ProbeEdit){{offset, offset}, layer, g_strdup_vprintf(format, arguments)}, 1);
    va_end(arguments);
}

void probe_replace(Probe *probe, Span span, const char *text)
{
    g_array_append_vals(probe->edits, &(ProbeEdit){span, LAYER_USE, g_strdup(text)}, 1);
}

void probe_delete(Probe *probe, Span span)
{
    probe_replace(probe, span, NULL);
}

void probe_count(Probe *probe, const Framework *framework, int directive)
{
    probe->counted_by = framework;
    if (directive == NONE)
        probe->counted_above = framework;
    else
        g_array_append_val(probe->counted_after, directive);
}

void probe_rename(Probe *probe, const Framework *framework)
{
    probe->renamed = framework;
}

/* Lines of directives, after which the source's own go on with their numbers. */
static char *as_lines(const Source *source, guint offset, const char *lines)
{
    return g_strdup_printf("\n%s#line %u\n", lines, source_line(source, offset));
}

static guint after_directive(const Source *source, int directive)
{
    return source_next_line(source, directive_at(source, directive)->end);
}

void probe_condition(Probe *probe, guint offset, const char *label, const char *needs, const char *condition)
{
    const char *name = label + strlen(LABEL_COMPILED);
    const char *entry = interned("\"%s\\t\\n\"\n", label);
    const gboolean in_table = offset == probe->source->length;
    const char *asking =
        interned("#if %s\n%s#endif\n", condition, in_table ? entry : interned("#define UNSKIP_%s\n", name));
    const char *guarded = needs ? interned("#if %s\n%s#endif\n", needs, asking) : asking;
    g_autofree char *lines = as_lines(probe->source, offset, guarded);

    if (!in_table)
        probe_insert(probe, LAYER_DIRECTIVE, offset, "%s", lines);
    probe->table = in_table ? guarded : interned("#ifdef UNSKIP_%s\n%s#endif\n", name, entry);
}

const char *probes_compiled(Probes *probes, const Change *change, Source *source, int branch, const char *condition)
{
    const char *name = text_digest(interned("%s %d %s", source->path, branch, condition ? condition : ""));
    const char *label = interned(LABEL_COMPILED "%s", name);
    Probe *probe = probes_take(probes, change, source, label);

    if (probe && branch == NONE && condition) {
        probe_condition(probe, source->length, label, NULL, condition);
    } else if (probe && branch == NONE) {
        probe->table = interned("\"%s\\t\\n\"\n", label);
    } else if (probe) {
        probe_condition(probe, after_directive(source, branch_at(source, branch)->open), label, NULL,
                        condition ? condition : "1");
    }
    return label;
}

void probes_add_lines(const Probes *probes, Change *change)
{
    EACH (const Probe, probe, lists_get(probes->by_owner, change)) {
        EACH_IN (const ProbeEdit, edit, probe->edits) {
            const guint line = source_line(probe->source, edit->span.start);

            if (edit->layer != LAYER_DIRECTIVE)
                g_array_append_vals(change->lines, &(Lines){intern(probe->source->path), line, line}, 1);
        }
    }
}

/* Before the first code, so after the file's own includes and defines, but outside any branch that ends too soon. */
static guint start_of_code(const Source *source)
{
    guint offset = source->tokens->len ? token_at(source, 0)->span.start : source->length;

    for (int i = token_at(source, 0)->branch; i != NONE; i = branch_at(source, i)->parent)
        if ((guint)branch_at(source, i)->end < source->tokens->len)
            offset = directive_at(source, branch_at(source, branch_at(source, i)->head)->open)->span.start;
    return offset;
}

static Runtime runtime_for(const Probes *probes, const char *text, gsize length)
{
    const Pattern *declaration = PATTERN("(?m)^[ \\t]*(?:export\\s+)?module\\s+[\\w.]+(?:\\s*:\\s*[\\w.]+)?\\s*;");
    Match match;
    const gboolean is_module = length && pattern_find(declaration, text, length, 0, &match);
    const gboolean includes = probes->header && (probes->header_for_all || is_module);

    return (Runtime){includes ? NULL : probes->runtime, includes ? probes->header : NULL,
                     is_module ? match.groups[0].start : G_MAXUINT};
}

/* `counted` may be NULL. */
static char *runtime_text(const Runtime *runtime, const Framework *counted)
{
    if (!runtime->header)
        return g_strconcat(QUIET_START, runtime->text, counted ? embedded_text(counted->counter) : "", QUIET_END, NULL);
    if (!counted)
        return g_strdup_printf("#include \"%s\"\n", runtime->header);
    return g_strdup_printf("#define " COUNTING "%s\n#include \"%s\"\n#undef " COUNTING "%s\n", counted->runner,
                           runtime->header, counted->runner);
}

/* Headers belong before a module's declaration, in the part that `module;` opens. */
static const char *module_opening(const char *text, guint declaration)
{
    return pattern_find(PATTERN("(?m)^(?:\\xEF\\xBB\\xBF)?[ \\t]*module\\s*;"), text, declaration, 0, NULL)
               ? ""
               : "module;\n";
}

static void insert_runtime(const Runtime *runtime, Edits *edits, const Source *source, guint offset,
                           const Framework *counted, const char *more)
{
    g_autofree char *own = runtime_text(runtime, counted);
    g_autofree char *text =
        g_strconcat(offset == runtime->module ? module_opening(source->text, offset) : "", own, more, NULL);
    g_autofree char *lines = as_lines(source, offset, text);

    edits_insert(edits, offset, "%s", lines);
}

static void surround_header(const Runtime *runtime, Edits *edits, const Source *source, int directive,
                            const Framework *framework)
{
    const guint start = directive_at(source, directive)->span.start;
    g_autofree char *lines = framework->before_header ? as_lines(source, start, framework->before_header) : NULL;

    if (lines)
        edits_insert(edits, start, "%s", lines);
    insert_runtime(runtime, edits, source, after_directive(source, directive), framework, "");
}

static char *table_text(const Runtime *runtime, const char *path, const char *stamp, const char *entries)
{
    const char *name = text_digest(path);
    g_autofree char *own = runtime->module == G_MAXUINT ? runtime_text(runtime, NULL) : g_strdup("");

    return g_strdup_printf("\n\n#ifndef UNSKIP_TABLE_%s\n#define UNSKIP_TABLE_%s\n%s" QUIET_START
                           "static const int unskip_table_%s = " PROBE "table(\"" LABEL_STAMP
                           "%s\", \"\"\n%s);\n" QUIET_END "#endif\n",
                           name, name, own, name, stamp, entries);
}

/* A `#line` in a branch that is not compiled does not count, so one follows the end of every branch. */
static void keep_line_numbers(Edits *edits, const Source *source)
{
    EACH_IN (const Branch, branch, source->branches) {
        const guint offset = after_directive(source, branch->close);
        g_autofree char *lines = as_lines(source, offset, "");

        edits_insert(edits, offset, "%s", lines);
    }
}

static int by_layer(gconstpointer a, gconstpointer b)
{
    return (int)(*(const ProbeEdit *const *)a)->layer - (int)(*(const ProbeEdit *const *)b)->layer;
}

/* Makes the edits of the layers from `first` to `last`. */
static void add_edits(Edits *edits, const GPtrArray *all, Layer first, Layer last)
{
    EACH (const ProbeEdit, edit, all) {
        if (edit->layer < first || edit->layer > last)
            continue;
        if (edit->text)
            edits_replace(edits, edit->span, "%s", edit->text);
        else
            edits_delete(edits, edit->span);
    }
}

static void add_runtime(const Runtime *runtime, Edits *edits, const Source *source, const GPtrArray *probes,
                        gboolean is_called)
{
    const Framework *counted = NULL;
    const Framework *renamed = NULL;

    EACH (const Probe, probe, probes) {
        counted = probe->counted_above ? probe->counted_above : counted;
        renamed = probe->renamed ? probe->renamed : renamed;
        EACH_IN (const int, directive, probe->counted_after)
            surround_header(runtime, edits, source, *directive, probe->counted_by);
    }
    keep_line_numbers(edits, source);
    if (is_called || counted || renamed || runtime->module != G_MAXUINT)
        insert_runtime(runtime, edits, source, runtime->module == G_MAXUINT ? start_of_code(source) : runtime->module,
                       counted, renamed ? renamed->renaming_start(source) : "");
    if (renamed)
        edits_insert(edits, source->length, "\n\n%s", renamed->renaming_end);
}

static GBytes *render_source(const Runtime *runtime, const Source *source, const GPtrArray *probes, const char *stamp)
{
    g_autoptr(Edits) edits = edits_new(source);
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    g_autoptr(GString) entries = g_string_new(NULL);

    EACH (const Probe, probe, probes) {
        EACH_IN (ProbeEdit, edit, probe->edits)
            g_ptr_array_add(all, edit);
        g_string_append(entries, probe->table ? probe->table : "");
    }
    g_ptr_array_sort(all, by_layer);
    add_edits(edits, all, LAYER_END_OF_USE, LAYER_DIRECTIVE);
    if (source->tokens->len || source->directives->len)
        add_runtime(runtime, edits, source, probes, all->len > 0);
    add_edits(edits, all, LAYER_WATCH, LAYER_USE);
    if (entries->len) {
        g_autofree char *table = table_text(runtime, source->path, stamp, entries->str);

        edits_insert(edits, source->length, "%s", table);
    }
    return edits_apply(edits);
}

/* A patch has no room for the runtime, so its probes bring their own, with the stamp. */
static GBytes *render_patch(const Source *source, const GPtrArray *probes, const char *stamp)
{
    g_autoptr(Edits) edits = edits_new(source);

    EACH (const Probe, probe, probes) {
        EACH_IN (const ProbeEdit, edit, probe->edits) {
            g_autoptr(GString) text = g_string_new(edit->text);

            g_string_replace(text, "@STAMP@", stamp, 0);
            edits_replace(edits, edit->span, "%s", text->str);
        }
    }
    return edits_apply(edits);
}

static void gather(const GPtrArray *probes, GHashTable *seen, GHashTable *by_source)
{
    EACH (Probe, probe, probes)
        if (g_hash_table_add(seen, probe))
            lists_add(by_source, probe->source, probe);
}

void probes_keep_to_changes(Probes *probes)
{
    g_autoptr(GHashTable) sources = g_hash_table_new(NULL, NULL);
    g_autoptr(GList) owners = g_hash_table_get_keys(probes->by_owner);
    GPtrArray *of_tree = g_hash_table_lookup(probes->by_owner, NULL);

    for (const GList *owner = owners; owner; owner = owner->next)
        EACH (const Probe, probe, lists_get(probes->by_owner, owner->data))
            if (owner->data)
                g_hash_table_add(sources, probe->source);
    for (guint i = of_tree ? of_tree->len : 0; i-- > 0;) {
        const Probe *probe = of_tree->pdata[i];
        /* Such a framework names the running test only through what stands around its header. */
        const gboolean is_needed = probe->counted_by && probe->counted_by->before_header;

        if (!is_needed && !g_hash_table_contains(sources, probe->source))
            g_ptr_array_remove_index(of_tree, i);
    }
}

void probes_render(const Probes *probes, const GPtrArray *changes, const GPtrArray *plain, const char *stamp,
                   GHashTable *overlay)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) by_source = lists_new();

    gather(lists_get(probes->by_owner, NULL), seen, by_source);
    EACH (const Change, change, changes)
        gather(lists_get(probes->by_owner, change), seen, by_source);

    g_autoptr(GList) sources = g_hash_table_get_keys(by_source);
    for (const GList *link = sources; link; link = link->next) {
        const Source *source = link->data;
        const Runtime runtime = runtime_for(probes, source->text, source->length);
        const gboolean wanted =
            !g_hash_table_contains(overlay, source->path) && !interned_in(plain, intern(source->path));
        GBytes *probed = !wanted        ? NULL
                         : source->view ? render_patch(source, lists_get(by_source, source), stamp)
                                        : render_source(&runtime, source, lists_get(by_source, source), stamp);

        if (probed)
            g_hash_table_insert(overlay, g_strdup(source->path), probed);
    }
}

GBytes *probes_stamp(const Probes *probes, const char *path, GBytes *bytes, const char *stamp)
{
    GString *text = g_string_new_len(g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes));
    const Runtime runtime = runtime_for(probes, text->str, text->len);
    g_autofree char *table = table_text(&runtime, path, stamp, "");

    if (runtime.module != G_MAXUINT) {
        g_autoptr(Source) source = source_new(path, bytes);
        g_autofree char *own = runtime_text(&runtime, NULL);
        g_autofree char *lines =
            as_lines(source, runtime.module, interned("%s%s", module_opening(text->str, runtime.module), own));

        g_string_insert(text, runtime.module, lines);
    }
    return g_string_free_to_bytes(g_string_append(text, table));
}

const char *probes_unquote(const char *failure)
{
    if (!failure || !strstr(failure, PROBE))
        return intern(failure);

    const Pattern *probe = PATTERN("(?|\\{ " PROBE "hit\\(.*?\"\\); (.*?)(?:; \\}|$)"
                                   "|\\(static_cast<void>\\(" PROBE "Given\\([^)]*\\)\\), ([^)]*)\\)"
                                   "|\\(" PROBE "Given\\(.*?\\.value<[^>]*>\\(\"\\w+\", ([^)]*)\\)\\))");
    g_autofree char *text = pattern_replace(probe, failure, "${1}");
    return intern(text);
}

const char *probes_version(const Probes *probes)
{
    g_autoptr(GString) all = g_string_append(g_string_new(UNSKIP_VERSION), probes->runtime);

    for (const Framework *const *framework = frameworks; *framework; framework++)
        g_string_append(all, (*framework)->counter ? embedded_text((*framework)->counter) : "");
    return text_digest(all->str);
}
