#include "tool/base/schema.h"

#include "tool/base/embedded.h"
#include "tool/base/error.h"
#include "tool/base/json.h"
#include "tool/base/limits.h"
#include "tool/base/packing.h"
#include "tool/base/text.h"
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <yaml.h>

/* Bounds on what aliases can multiply, and on numbers. */
enum { MOST_MERGE_DEPTH = 8, MOST_VALUES = 200000, MOST_COUNT = 1000000 };

struct Document {
    GPtrArray *memory, *patterns, *lists;
    GHashTable *places; /* "object key" -> "file:line" */
    guint values;
    guint64 hash;
};

typedef struct {
    Document *document;
    const char *file;
    yaml_document_t yaml;
    GError **error;
} Reader;

static gboolean read_mapping(Reader *reader, const yaml_node_t *node, const Field *fields, gpointer object,
                             const char *prefix, guint depth);

Document *document_new(void)
{
    Document *document = g_new0(Document, 1);

    document->memory = g_ptr_array_new_with_free_func(g_free);
    document->patterns = g_ptr_array_new_with_free_func((GDestroyNotify)pattern_free);
    document->lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    document->places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return document;
}

void document_free(Document *document)
{
    g_ptr_array_unref(document->memory);
    g_ptr_array_unref(document->patterns);
    g_ptr_array_unref(document->lists);
    g_hash_table_unref(document->places);
    g_free(document);
}

static gpointer own(GPtrArray *owner, gpointer item)
{
    g_ptr_array_add(owner, item);
    return item;
}

gpointer document_allocate(Document *document, gsize size)
{
    return own(document->memory, g_malloc0(size));
}

char *document_text(Document *document, const char *text)
{
    return own(document->memory, g_strdup(text));
}

char **document_texts(Document *document, const GPtrArray *texts)
{
    char **copy = document_allocate(document, (texts->len + 1) * sizeof *copy);

    EACH (const char, text, texts)
        copy[text_index] = document_text(document, text);
    return copy;
}

static void remember_place(const Reader *reader, gconstpointer object, const char *key, const yaml_node_t *node)
{
    g_hash_table_insert(reader->document->places, g_strdup_printf("%p %s", object, key),
                        g_strdup_printf("%s:%zu", reader->file, node->start_mark.line + 1));
}

static const char *place_of(const Document *document, gconstpointer object, const char *key)
{
    g_autofree char *name = g_strdup_printf("%p %s", object, key);

    return g_hash_table_lookup(document->places, name);
}

gboolean document_came_from(const Document *document, gconstpointer object, const char *key, const char *beginning)
{
    const char *place = place_of(document, object, key);

    return place && g_str_has_prefix(place, beginning);
}

gboolean document_fail(const Document *document, gconstpointer object, const char *key, GError **error,
                       const char *format, ...)
{
    const char *place = place_of(document, object, key);
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return fail(error, STATUS_BAD_INPUT, "%s: %s: %s", place ? place : place_of(document, object, ""), key, cause);
}

static gboolean reject(const Reader *reader, const yaml_node_t *node, const char *key, const char *cause)
{
    return fail(reader->error, STATUS_BAD_INPUT, "%s:%zu: %s%s%s", reader->file, node->start_mark.line + 1, key,
                *key ? ": " : "", cause);
}

static const yaml_node_t *node_at(Reader *reader, int index)
{
    return yaml_document_get_node(&reader->yaml, index);
}

static const char *scalar(const yaml_node_t *node)
{
    return node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : NULL;
}

static gboolean is_null(const yaml_node_t *node)
{
    static const char *const spellings[] = {"", "~", "null", "Null", "NULL", NULL};

    return scalar(node) && node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
           g_strv_contains(spellings, scalar(node));
}

static void start_lists(Document *document, const Field *fields, gpointer object)
{
    for (const Field *field = fields; field->key; field++) {
        gpointer *member = G_STRUCT_MEMBER_P(object, field->offset);

        if (field->type == FIELD_SECTION)
            start_lists(document, field->fields, object);
        else if (field->type == FIELD_LIST && !*member)
            *member = own(document->lists, g_ptr_array_new());
        else if ((field->type == FIELD_TEXTS || field->type == FIELD_MORE_TEXTS || field->type == FIELD_WORD_SETS) &&
                 !*member)
            *member = document_allocate(document, sizeof(char *));
    }
}

gpointer document_new_item(Document *document, const Field *fields, gsize size)
{
    gpointer item = document_allocate(document, size);

    start_lists(document, fields, item);
    return item;
}

static gboolean check_required(const Reader *reader, const Field *fields, gpointer object)
{
    for (const Field *field = fields; field->key; field++)
        if (field->required && !place_of(reader->document, object, field->key))
            return document_fail(reader->document, object, field->key, reader->error, "this key is required");
    return TRUE;
}

/* Takes out the texts that match, and returns how many are left. */
static gsize drop_texts(char **texts, gsize count, const char *glob)
{
    gsize left = 0;

    for (gsize i = 0; i < count; i++)
        if (!g_pattern_match_simple(glob, texts[i]))
            texts[left++] = texts[i];
    return left;
}

static gboolean read_texts(Reader *reader, const yaml_node_t *node, const Field *field, char ***member, const char *key)
{
    if (node->type != YAML_SEQUENCE_NODE)
        return reject(reader, node, key, "expected a list, such as [one, two]");

    const yaml_node_item_t *items = node->data.sequence.items.start;
    const gsize count = (gsize)(node->data.sequence.items.top - items);
    const gsize kept = field->type == FIELD_MORE_TEXTS ? g_strv_length(*member) : 0;
    char **texts = document_allocate(reader->document, (kept + count + 1) * sizeof *texts);

    reader->document->values += count;
    memcpy(texts, *member, kept * sizeof *texts);

    gsize length = kept;
    for (gsize i = 0; i < count; i++) {
        const yaml_node_t *item = node_at(reader, items[i]);

        if (!scalar(item))
            return reject(reader, item, key, "expected text; put quotes around a word such as \"{name}\"");
        if (!kept || *scalar(item) != '!') {
            texts[length++] = own(reader->document->memory, g_strdup(scalar(item)));
            continue;
        }

        const gsize before = length;
        length = drop_texts(texts, length, scalar(item) + 1);
        if (length == before)
            return reject(reader, item, key, "this drops nothing: no item of the preset matches it");
    }
    texts[length] = NULL;
    *member = texts;
    return TRUE;
}

static gboolean read_word_sets(Reader *reader, const yaml_node_t *node, const Field *field, char ***member,
                               const char *key)
{
    static const char expected[] = "expected a list of lists, such as [[linux, x86_64], [windows, arm64]]";

    if (node->type != YAML_SEQUENCE_NODE)
        return reject(reader, node, key, expected);

    const yaml_node_item_t *items = node->data.sequence.items.start;
    const gsize count = (gsize)(node->data.sequence.items.top - items);
    char **sets = document_allocate(reader->document, (count + 1) * sizeof *sets);
    for (gsize i = 0; i < count; i++) {
        const yaml_node_t *item = node_at(reader, items[i]);
        char **words = sets + count;

        if (item->type != YAML_SEQUENCE_NODE || item->data.sequence.items.top == item->data.sequence.items.start)
            return reject(reader, item, key, expected);
        if (reader->document->values > MOST_VALUES)
            return reject(reader, item, key, "aliases expand to too much");
        if (!read_texts(reader, item, field, &words, key))
            return FALSE;
        sets[i] = own(reader->document->memory, g_strjoinv(" ", words));
    }
    *member = sets;
    return TRUE;
}

static gboolean read_list(Reader *reader, const yaml_node_t *node, const Field *field, GPtrArray *list, const char *key)
{
    if (node->type != YAML_SEQUENCE_NODE)
        return reject(reader, node, key, "expected a list, with `- ` before each item");

    for (const yaml_node_item_t *at = node->data.sequence.items.start; at < node->data.sequence.items.top; at++) {
        const yaml_node_t *item_node = node_at(reader, *at);
        gpointer item = own(list, document_new_item(reader->document, field->fields, field->item_size));

        if (item_node->type != YAML_MAPPING_NODE)
            return reject(reader, item_node, key, "each item has to be `key: value` pairs");
        remember_place(reader, item, "", item_node);
        if (!read_mapping(reader, item_node, field->fields, item, "", 0) ||
            !check_required(reader, field->fields, item))
            return FALSE;
    }
    return TRUE;
}

static gboolean read_pattern(const Reader *reader, const yaml_node_t *node, FieldType type, Pattern **member,
                             const char *key)
{
    g_autoptr(GError) cause = NULL;
    g_autofree char *expression = g_strdup_printf(type == FIELD_NAME ? "\\b(?:%s)\\b" : "%s", scalar(node));

    *member = pattern_new(expression, &cause);
    if (!*member)
        return reject(reader, node, key, cause->message);
    own(reader->document->patterns, *member);
    return TRUE;
}

static gboolean read_flag(const Reader *reader, const yaml_node_t *node, gboolean *member, const char *key)
{
    static const char *const yes[] = {"true", "yes", "on", NULL};
    static const char *const no[] = {"false", "no", "off", NULL};
    g_autofree char *word = g_ascii_strdown(scalar(node), -1);

    *member = g_strv_contains(yes, word);
    return *member || g_strv_contains(no, word) || reject(reader, node, key, "expected true or false");
}

static gboolean read_scalar(const Reader *reader, const yaml_node_t *node, FieldType type, gpointer member,
                            const char *key)
{
    const char *text = scalar(node);
    guint64 count = 0;
    char *end = NULL;

    if (!text)
        return reject(reader, node, key, "expected a single value");
    switch (type) {
    case FIELD_COUNT:
        if (!g_ascii_string_to_unsigned(text, 10, 1, MOST_COUNT, &count, NULL))
            return reject(reader, node, key, "expected a whole number from 1 to 1000000");
        *(guint *)member = (guint)count;
        return TRUE;
    case FIELD_REAL:
        *(double *)member = g_ascii_strtod(text, &end);
        return (end > text && !*end && *(double *)member >= 0 && *(double *)member <= MOST_COUNT) ||
               reject(reader, node, key, "expected a number from 0 to 1000000, such as 0.05");
    case FIELD_FLAG:
        return read_flag(reader, node, member, key);
    case FIELD_PATTERN:
    case FIELD_NAME:
        return read_pattern(reader, node, type, member, key);
    default:
        *(char **)member = own(reader->document->memory, g_strdup(text));
        return TRUE;
    }
}

static gboolean read_field(Reader *reader, const yaml_node_t *node, const Field *field, gpointer object,
                           const char *key)
{
    gpointer member = G_STRUCT_MEMBER_P(object, field->offset);

    switch (field->type) {
    case FIELD_PRESET:
        return TRUE;
    case FIELD_SECTION:
        return read_mapping(reader, node, field->fields, object, key, 0);
    case FIELD_LIST:
        return read_list(reader, node, field, *(GPtrArray **)member, key);
    case FIELD_TEXTS:
    case FIELD_MORE_TEXTS:
        return read_texts(reader, node, field, member, key);
    case FIELD_WORD_SETS:
        return read_word_sets(reader, node, field, member, key);
    default:
        return read_scalar(reader, node, field->type, member, key);
    }
}

static const Field *find_field(const Field *fields, const char *key)
{
    for (; fields->key; fields++)
        if (g_str_equal(fields->key, key))
            return fields;
    return NULL;
}

static gboolean reject_unknown(const Reader *reader, const yaml_node_t *node, const Field *fields, const char *key)
{
    g_autoptr(GString) cause = g_string_new("unknown key; the keys here are ");

    for (const Field *field = fields; field->key; field++)
        g_string_append_printf(cause, "%s%s", field == fields ? "" : ", ", field->key);
    return reject(reader, node, key, cause->str);
}

/* libyaml takes time quadratic in the nesting, so that is looked at before the document is loaded. */
static gboolean check_nesting(const Reader *reader, const char *text, gsize length)
{
    yaml_parser_t parser;
    yaml_event_t event;
    int depth = 0;

    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (const guchar *)text, length);
    for (gboolean more = TRUE; more && depth <= LIMIT_NESTING && yaml_parser_parse(&parser, &event);
         yaml_event_delete(&event)) {
        depth += event.type == YAML_SEQUENCE_START_EVENT || event.type == YAML_MAPPING_START_EVENT;
        depth -= event.type == YAML_SEQUENCE_END_EVENT || event.type == YAML_MAPPING_END_EVENT;
        more = event.type != YAML_STREAM_END_EVENT;
    }

    const gsize line = parser.mark.line + 1;
    yaml_parser_delete(&parser);
    return depth <= LIMIT_NESTING ||
           fail(reader->error, STATUS_BAD_INPUT, "%s:%zu: it nests deeper than %d", reader->file, line, LIMIT_NESTING);
}

static gboolean read_text(Reader *reader, const char *text, gsize length, const Field *fields, gpointer object)
{
    yaml_parser_t parser;
    gboolean ok = TRUE;

    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (const guchar *)text, length);
    for (gboolean more = TRUE, seen = FALSE; ok && more;) {
        if (!yaml_parser_load(&parser, &reader->yaml)) {
            gsize line = parser.problem_mark.line + 1;

            if (parser.error == YAML_READER_ERROR) {
                line = 1;
                for (gsize i = 0; i < parser.problem_offset && i < length; i++)
                    line += text[i] == '\n';
            }
            ok = fail(reader->error, STATUS_BAD_INPUT, "%s:%zu: not valid YAML: %s%s", reader->file, line,
                      parser.problem, parser.error == YAML_READER_ERROR ? "; save the file as UTF-8" : "");
            break;
        }
        const yaml_node_t *root = yaml_document_get_root_node(&reader->yaml);
        more = root != NULL;
        if (root && !is_null(root)) {
            ok = seen ? reject(reader, root, "---", "a second YAML document; keep everything in one")
                      : read_mapping(reader, root, fields, object, "", 0);
            seen = TRUE;
        }
        yaml_document_delete(&reader->yaml);
    }
    yaml_parser_delete(&parser);
    return ok;
}

static gboolean read_preset(const Reader *reader, const yaml_node_t *node, const Field *field, const Field *fields,
                            gpointer object)
{
    g_autofree char *path = g_strdup_printf("%s/%s.yaml", field->directory, scalar(node) ? scalar(node) : "");
    const char *text = embedded_text(path);
    Reader inner = {.document = reader->document, .file = path, .error = reader->error};

    if (text)
        return read_text(&inner, text, strlen(text), fields, object);

    g_auto(GStrv) names = embedded_names(field->directory);
    g_autofree char *known = g_strjoinv(", ", names);
    g_autofree char *cause = g_strconcat("unknown preset; the presets are ", known, NULL);
    return reject(reader, node, field->key, cause);
}

/* Reads what a mapping's own keys override: its preset, and mappings merged with `<<`. */
static gboolean read_bases(Reader *reader, const yaml_node_t *node, const Field *fields, gpointer object,
                           const char *prefix, guint depth)
{
    for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start; pair < node->data.mapping.pairs.top; pair++) {
        const char *name = scalar(node_at(reader, pair->key));
        const yaml_node_t *value = node_at(reader, pair->value);
        const Field *field = name ? find_field(fields, name) : NULL;

        if (field && field->type == FIELD_PRESET && !read_preset(reader, value, field, fields, object))
            return FALSE;
        if (g_strcmp0(name, "<<") == 0 && !read_mapping(reader, value, fields, object, prefix, depth + 1))
            return FALSE;
    }
    return TRUE;
}

static gboolean read_mapping(Reader *reader, const yaml_node_t *node, const Field *fields, gpointer object,
                             const char *prefix, guint depth)
{
    g_autoptr(GPtrArray) seen = strings_new();

    if (node->type != YAML_MAPPING_NODE)
        return reject(reader, node, prefix, "expected `key: value` pairs");
    if (depth > MOST_MERGE_DEPTH || ++reader->document->values > MOST_VALUES)
        return reject(reader, node, prefix, "aliases expand to too much");
    if (!read_bases(reader, node, fields, object, prefix, depth))
        return FALSE;

    for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start; pair < node->data.mapping.pairs.top; pair++) {
        const yaml_node_t *name = node_at(reader, pair->key);
        const yaml_node_t *value = node_at(reader, pair->value);

        if (!scalar(name))
            return reject(reader, name, prefix, "a key has to be a word");
        if (g_str_equal(scalar(name), "<<"))
            continue;

        g_autofree char *key = g_strconcat(prefix, *prefix ? "." : "", scalar(name), NULL);
        const Field *field = find_field(fields, scalar(name));
        if (!field)
            return reject_unknown(reader, name, fields, key);
        if (strings_contain(seen, key))
            return reject(reader, name, key, "this key stands twice");
        strings_add(seen, key);
        if (is_null(value))
            continue;
        remember_place(reader, object, key, name);
        if (!read_field(reader, value, field, object, key))
            return FALSE;
    }
    return TRUE;
}

gboolean document_load(Document *document, const char *file, const char *text, gsize length, const Field *fields,
                       gpointer object, GError **error)
{
    Reader reader = {.document = document, .file = file, .error = error};
    const yaml_node_t top = {0};

    document->hash = bytes_hash(document->hash, text, length);
    start_lists(document, fields, object);
    remember_place(&reader, object, "", &top);
    return read_text(&reader, text, length, fields, object) && check_required(&reader, fields, object);
}

guint64 document_hash(const Document *document)
{
    return document->hash;
}

gboolean document_load_file(Document *document, const char *file, const Field *fields, gpointer object, GError **error)
{
    g_autofree char *text = NULL;
    gsize length = 0;
    struct stat status;

    if (stat(file, &status) != 0)
        return fail(error, STATUS_BAD_INPUT, "%s: %s", file, g_strerror(errno));
    if (!S_ISREG(status.st_mode) || status.st_size > LIMIT_YAML_BYTES)
        return fail(error, STATUS_BAD_INPUT, "%s: expected a regular file of at most 1 MiB", file);
    return g_file_get_contents(file, &text, &length, error) &&
           check_nesting(&(Reader){.file = file, .error = error}, text, length) &&
           document_load(document, file, text, length, fields, object, error);
}

/* JSON's strings are YAML's too. */
void yaml_append_quoted(GString *out, const char *before, const char *text)
{
    g_autoptr(json_t) value = json_text(text);

    json_write(g_string_append(out, before), value);
}
