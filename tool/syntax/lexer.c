/* Setting up a translation unit costs more than lexing a test file, and parsing costs far more than both. So several
 * sources go into one unit, inside a raw string under `#if 0`, which leaves clang nothing to parse. clang_tokenize
 * then lexes each source's own range afresh, and sees every branch of every conditional. */
#include "tool/syntax/lexer.h"

#include "tool/base/error.h"
#include "tool/syntax/structure.h"
#include <clang-c/Index.h>
#include <dlfcn.h>

#define UNIT_NAME "unskip.cc"

#define CLANG_FUNCTIONS(X)                                                                                             \
    X(createIndex)                                                                                                     \
    X(disposeIndex)                                                                                                    \
    X(toggleCrashRecovery)                                                                                             \
    X(parseTranslationUnit)                                                                                            \
    X(reparseTranslationUnit)                                                                                          \
    X(disposeTranslationUnit)                                                                                          \
    X(getFile)                                                                                                         \
    X(getLocationForOffset)                                                                                            \
    X(getRange)                                                                                                        \
    X(getRangeEnd)                                                                                                     \
    X(getFileLocation)                                                                                                 \
    X(getTokenKind)                                                                                                    \
    X(getTokenLocation)                                                                                                \
    X(getTokenExtent)                                                                                                  \
    X(tokenize)                                                                                                        \
    X(disposeTokens)

static struct {
// NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is being declared
#define DECLARE(name) __typeof__(clang_##name) *name;
    CLANG_FUNCTIONS(DECLARE)
    char *failure;
} clang;

static gpointer load(G_GNUC_UNUSED gpointer unused)
{
    const char *chosen = g_getenv("UNSKIP_LIBCLANG");
    void *library = dlopen(chosen ? chosen : UNSKIP_LIBCLANG, RTLD_LAZY | RTLD_LOCAL);

#define RESOLVE(name) &&(*(void **)&clang.name = dlsym(library, "clang_" #name))
    if (!(library CLANG_FUNCTIONS(RESOLVE)))
        clang.failure = g_strdup(dlerror());
    return library;
}

void lexer_load(void)
{
    static GOnce once = G_ONCE_INIT;

    g_once(&once, load, NULL);
}

/* What a thread keeps from call to call. To parse a unit again takes half as long as to set up another. */
typedef struct {
    CXIndex index;
    CXTranslationUnit unit;
} Parser;

static void parser_free(gpointer data)
{
    Parser *parser = data;

    g_clear_pointer(&parser->unit, clang.disposeTranslationUnit);
    clang.disposeIndex(parser->index);
    g_free(parser);
}

static Parser *thread_parser(void)
{
    static GPrivate key = G_PRIVATE_INIT(parser_free);
    static GMutex creating; /* creation registers LLVM's targets, which is not thread-safe */

    if (!g_private_get(&key)) {
        g_mutex_lock(&creating);
        g_private_set(&key, g_memdup2(&(Parser){clang.createIndex(0, 0), NULL}, sizeof(Parser)));
        clang.toggleCrashRecovery(0);
        g_mutex_unlock(&creating);
    }
    return g_private_get(&key);
}

/* The thread's unit, with this text in it; NULL if libclang fails. */
static CXTranslationUnit parse(const GString *text)
{
    static const char *const arguments[] = {
        "-xc++", "-std=c++17", "-nostdinc", "-nostdinc++", "-undef", "-w", "-fno-builtin", "--target=wasm32",
    };
    Parser *parser = thread_parser();
    struct CXUnsavedFile unsaved = {UNIT_NAME, text->str, text->len};

    if (!parser->unit)
        parser->unit = clang.parseTranslationUnit(parser->index, UNIT_NAME, arguments, G_N_ELEMENTS(arguments),
                                                  &unsaved, 1, CXTranslationUnit_SingleFileParse);
    else if (clang.reparseTranslationUnit(parser->unit, 1, &unsaved, CXReparse_None) != 0)
        g_clear_pointer(&parser->unit, clang.disposeTranslationUnit);
    return parser->unit;
}

static TokenKind kind_of(CXTokenKind kind, char first)
{
    switch (kind) {
    case CXToken_Keyword:
        return TOKEN_KEYWORD;
    case CXToken_Identifier:
        return TOKEN_NAME;
    case CXToken_Literal:
        return g_ascii_isdigit(first) || first == '.' ? TOKEN_NUMBER : TOKEN_STRING;
    case CXToken_Comment:
        return TOKEN_COMMENT;
    default:
        return TOKEN_PUNCTUATION;
    }
}

static guint offset_of(CXSourceLocation location)
{
    unsigned offset = 0;

    clang.getFileLocation(location, NULL, NULL, NULL, &offset);
    return offset;
}

/* Where a token ends if the next one starts at `next`, or 0 if the white space between them does not tell. That is so
 * after a line splice or a byte that clang may have skipped, and for blanks that end a line, which a comment or an
 * unclosed quote includes. */
static guint end_before(const char *text, guint length, guint start, guint next)
{
    gboolean breaks_line = FALSE;
    guint end = next;

    if (next >= length)
        return 0;
    for (; end > start + 1 && g_ascii_isspace(text[end - 1]); end--)
        breaks_line |= text[end - 1] == '\n' || text[end - 1] == '\r';
    if (!g_ascii_isgraph(text[end - 1]) || text[end - 1] == '\\')
        return 0;
    return breaks_line && text[end] != '\n' && text[end] != '\r' ? 0 : end;
}

/* libclang lexes a token again to give its extent, so that is asked for only where the next token does not tell.
 * `place` is where the source stands in the unit's text. */
static void read_tokens(CXTranslationUnit unit, CXFile file, const char *unit_text, Span place, Source *source)
{
    const guint offset = place.start;
    const guint length = place.end - place.start;
    const char *text = unit_text + offset;
    const CXSourceLocation start = clang.getLocationForOffset(unit, file, offset + source_line_start(source, 0));
    const CXSourceLocation end = clang.getLocationForOffset(unit, file, place.end);
    CXToken *tokens = NULL;
    unsigned count = 0;
    guint kept = 0;

    clang.tokenize(unit, clang.getRange(start, end), &tokens, &count);
    g_array_set_size(source->tokens, count);

    guint at = count ? offset_of(clang.getTokenLocation(unit, tokens[0])) - offset : length;
    /* A location that is handed straight on stalls the processor, so each is asked for a turn ahead. */
    CXSourceLocation ahead = count > 1 ? clang.getTokenLocation(unit, tokens[1]) : end;
    for (; at < length; kept++) {
        const guint next = kept + 1 < count ? offset_of(ahead) - offset : length;

        if (kept + 2 < count)
            ahead = clang.getTokenLocation(unit, tokens[kept + 2]);

        const TokenKind kind = kind_of(clang.getTokenKind(tokens[kept]), text[at]);
        Span span = {at, end_before(text, length, at, next)};

        if (!span.end)
            span.end = offset_of(clang.getRangeEnd(clang.getTokenExtent(unit, tokens[kept]))) - offset;
        if (span.end > length + 1) {
            source_note_flaw(source, at, "this comment or raw string never ends");
            break;
        }
        span.end = MIN(span.end, length);
        g_array_index(source->tokens, Token, kept) = (Token){span, NONE, NONE, NONE, (guint8)kind, FALSE, FALSE};
        at = next;
    }
    g_array_set_size(source->tokens, kept);
    clang.disposeTokens(unit, tokens, count);
}

gboolean lexer_read(const GPtrArray *sources, GError **error)
{
    g_autofree char *delimiter = g_strdup_printf("%08x%08x", g_random_int(), g_random_int());
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(Span));

    if (!sources->len)
        return TRUE;
    lexer_load();
    if (clang.failure)
        return fail(error, STATUS_OUTSIDE_FAILED,
                    "cannot load libclang: %s\n  help: install it, or set UNSKIP_LIBCLANG to its path", clang.failure);

    g_string_printf(text, "#if 0\nR\"%s(\n", delimiter);
    EACH (const Source, source, sources) {
        const Span place = {(guint)text->len, (guint)text->len + source->length};

        g_array_append_val(places, place);
        g_string_append_len(text, source->text, source->length);
        g_string_append(text, "\n\n*/\n"); /* ends whatever the source left open */
    }
    g_string_append_printf(text, ")%s\"\n#endif\n", delimiter);

    CXTranslationUnit unit = parse(text);
    if (!unit)
        return fail(error, STATUS_OUTSIDE_FAILED, "%s: libclang could not read it",
                    ((const Source *)sources->pdata[0])->path);

    CXFile file = clang.getFile(unit, UNIT_NAME);
    EACH (Source, source, sources) {
        read_tokens(unit, file, text->str, g_array_index(places, Span, source_index), source);
        structure_build(source);
    }
    return TRUE;
}
