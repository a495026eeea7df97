/* Which tests may depend on a piece of shared code, by following names outwards through helpers, macros and fixtures.
 *
 * A run shows which tests do get there. This adds those that no run can show, because they are disabled, skipped or
 * not compiled. It may name too many, which can only leave a finding unproven.
 *
 * Each user also gets the #if around every call on its way. Names cannot tell which overload, object or branch a call
 * takes, so the conditions count for those tests that a run shows to get there. */
#include "tool/frameworks/gtest.h"
#include "tool/probes/change_builder.h"
#include "tool/probes/scopes.h"

/* A test, helper, class or macro from which the code can be reached. */
typedef struct {
    GPtrArray *callees;     /* Caller: those through which it gets there */
    GArray *calls, *guards; /* Place: of its mentions of those, as in a User */
    gboolean direct;        /* it has to get there */
    int user;               /* of a test: its index among the change's users; else NONE */
} Caller;

typedef struct {
    const ChangeBuilder *builder;
    gboolean watched;
    GHashTable *callers; /* a Test, or the interned name of anything else -> Caller */
} Tracing;

static Caller *follow_token(const Tracing *tracing, Source *source, int token, gboolean direct);

static void caller_free(gpointer data)
{
    Caller *caller = data;

    g_ptr_array_unref(caller->callees);
    g_array_unref(caller->calls);
    g_array_unref(caller->guards);
    g_free(caller);
}

static GArray *places_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(Place));
}

static Caller *add_caller(const Tracing *tracing, gconstpointer key)
{
    Caller *caller = g_new(Caller, 1);

    *caller = (Caller){g_ptr_array_new(), places_new(), places_new(), FALSE, NONE};
    g_hash_table_insert(tracing->callers, (gpointer)key, caller);
    return caller;
}

/* A file with its includers, and the pieces of code, such as .inc files, that those take in. */
static GPtrArray *sharing_files(Corpus *corpus, const Source *source)
{
    const Pattern *header = PATTERN("(?i)\\.h\\w*$");
    GPtrArray *files = corpus_includers(corpus_file(corpus, source->path));
    g_autoptr(GPtrArray) pieces = g_ptr_array_new();

    EACH (const CorpusFile, file, files)
        EACH (CorpusFile, piece, file->includes)
            if (!pattern_in(header, piece->path) && !g_ptr_array_find(files, piece, NULL) &&
                !g_ptr_array_find(pieces, piece, NULL))
                g_ptr_array_add(pieces, piece);
    g_ptr_array_extend(files, pieces, NULL, NULL);
    return files;
}

GPtrArray *users_scope(Corpus *corpus, const Source *source, int token)
{
    GPtrArray *files = sharing_files(corpus, source);
    const guint own = files->len;

    if (token == NONE || !source_is_unit(source->path) || syntax_is_file_local(source, token))
        return files;
    EACH (CorpusFile, file, corpus_test_code(corpus)) {
        gboolean known = FALSE;

        for (guint i = 0; i < own; i++)
            known |= files->pdata[i] == file;
        if (!known)
            g_ptr_array_add(files, file);
    }
    return files;
}

static Lines lines_of(const Source *source, int first, int last)
{
    return (Lines){intern(source->path), source_line(source, token_at(source, first)->span.start),
                   source_line(source, token_at(source, last)->span.start)};
}

static User *add_user(const Tracing *tracing, Caller *caller, Lines lines)
{
    GArray *users = tracing->builder->change->tests.users;

    caller->user = (int)users->len;
    g_array_append_vals(users, &(User){g_ptr_array_new(), lines, FALSE, places_new(), places_new()}, 1);
    return &g_array_index(users, User, caller->user);
}

static Caller *add_test(const Tracing *tracing, Source *source, const Test *test, gboolean direct)
{
    Caller *caller = g_hash_table_lookup(tracing->callers, test);

    if (!caller) {
        g_autoptr(GPtrArray) keys = strings_new();

        caller = add_caller(tracing, test);

        const User *user = add_user(tracing, caller, lines_of(source, test->macro, test->close));
        outline_add_keys(source, test, keys);
        EACH (const char, key, keys)
            interned_add(user->names, intern(key));
        if (tracing->watched)
            assertion_probes_watch_test(tracing->builder, source, test);
    }
    caller->direct |= direct;
    return caller;
}

/* Whatever tests the macro makes, the program lists them at these lines. */
static Caller *add_macro_call(const Tracing *tracing, Source *source, int macro)
{
    const char *key = interned("%s %d", source->path, macro);
    Caller *caller = g_hash_table_lookup(tracing->callers, key);

    if (!caller) {
        caller = add_caller(tracing, key);
        add_user(tracing, caller, lines_of(source, macro, token_at(source, macro + 1)->match));
        condition_probes_add_branch(tracing->builder, source, macro, "its use");
    }
    return caller;
}

typedef struct {
    Span name;
    int token;       /* in its definition; NONE for a macro */
    gboolean scoped; /* the token stands in the scope that declares it */
    int class;       /* the name of the class that it is a member of, or NONE */
    gboolean direct; /* whoever names it gets to the finding */
} Owner;

/* An Owner, and all that is declared under its name. */
typedef struct {
    Source *source;
    Owner owner;
    GArray *declarations; /* Occurrence */
} Name;

/* Whether the file includes a declaration of the name, to which a function of its own is only an overload. */
static gboolean includes_declaration(const Tracing *tracing, const Name *name, const Source *source)
{
    Corpus *corpus = tracing->builder->corpus;
    g_autoptr(GPtrArray) included = corpus_included(corpus_file(corpus, source->path));

    EACH_IN (const Occurrence, declaration, name->declarations)
        if (declaration->source != source &&
            g_ptr_array_find(included, corpus_file(corpus, declaration->source->path), NULL))
            return TRUE;
    return FALSE;
}

/* Whether the mention is of a local variable, or of what its own file defines under the same name. */
static gboolean is_shadowed(const Tracing *tracing, const Name *name, const Occurrence *mention)
{
    Source *source = mention->source;
    const int declaration =
        token_in(source, mention->token - 1, ":: . ->") ? NONE : syntax_declaration(source, mention->token);

    if (declaration == NONE || token_is(source, declaration - 1, "template"))
        return FALSE;
    /* In `const Name variable;` it is the type. */
    if (syntax_function(source, declaration) != NONE)
        return token_in(source, declaration + 1, "= ( { [ ; , : )");
    return source != name->source && syntax_is_file_local(source, declaration) &&
           !includes_declaration(tracing, name, source);
}

static gboolean may_mean_owner(const Tracing *tracing, const Name *name, const Occurrence *mention)
{
    const Site *site = tracing->builder->site;
    const Source *source = mention->source;

    return (name->owner.class != NONE || !token_in(source, mention->token - 1, ". ->")) &&
           !is_shadowed(tracing, name, mention) &&
           !(source == site->source &&
             branches_exclusive(source, token_at(source, mention->token)->branch, site->branch)) &&
           (!name->owner.scoped || !scopes_hide(name->declarations, mention, name->source, name->owner.token));
}

/* Whether the name is that of a function or lambda with a body. */
static gboolean has_body(const Occurrence *declaration)
{
    return token_is(declaration->source, syntax_statement_last(declaration->source, declaration->token), "}") ||
           flow_lambda_body(declaration->source, declaration->token) != NONE;
}

/* Whether a mention of a member's name stands in a test or function of its class, and names no other object. */
static gboolean is_in_own_class(const Name *name, const Occurrence *mention)
{
    const Source *source = mention->source;
    const Test *test = outline_test_of(source, mention->token);
    g_autofree char *class = token_text(name->source, name->owner.class);

    return token_is(source, test ? test->suite : flow_class_of(source, mention->token), class) &&
           (!token_in(source, mention->token - 1, ". -> ::") || token_is(source, mention->token - 2, "this"));
}

/* Whether the mention can mean no other function. */
static gboolean must_mean_owner(const Name *name, const Occurrence *mention)
{
    guint definitions = 0;

    EACH_IN (const Occurrence, declaration, name->declarations)
        if (has_body(declaration) &&
            !scopes_hide(name->declarations, mention, declaration->source, declaration->token) && ++definitions > 1)
            return FALSE;
    return definitions == 1 && (name->owner.class == NONE || is_in_own_class(name, mention));
}

/* Whether the mention only declares something else of that name. A header's declaration may be the owner's own, and
 * leads to the files that include it. */
static gboolean is_namesake(const Name *name, const Occurrence *mention)
{
    const Source *source = mention->source;

    return (source == name->source || source_is_unit(source->path)) && scopes_declares(mention) &&
           !flow_is_macro_name(source, mention->token);
}

static Caller *follow_name(const Tracing *tracing, Source *source, Owner owner);

static Caller *follow_macro(const Tracing *tracing, Source *source, int index)
{
    const Directive *directive = directive_at(source, index);

    return span_is(source, directive_word(source, directive, 1), "define")
               ? follow_name(tracing, source,
                             (Owner){.name = directive_word(source, directive, 2), .token = NONE, .class = NONE})
               : NULL;
}

static Caller *follow_mention(const Tracing *tracing, const Name *name, const Occurrence *mention)
{
    Source *source = mention->source;

    if (mention->token == NONE)
        return follow_macro(tracing, source, mention->directive);
    if (!may_mean_owner(tracing, name, mention))
        return NULL;

    const gboolean runs = syntax_function(source, mention->token) != NONE;
    const gboolean direct = name->owner.direct && runs && must_mean_owner(name, mention);
    if (direct)
        condition_probes_add_branch(tracing->builder, source, mention->token, "its use");

    Caller *caller = follow_token(tracing, source, mention->token, direct);
    if (caller && (runs || caller->user != NONE))
        condition_probes_list_call(tracing->builder, source, mention->token, caller->calls, caller->guards);
    return caller;
}

static Caller *follow_name(const Tracing *tracing, Source *source, Owner owner)
{
    g_autofree char *text = span_text(source, owner.name);
    const char *key = interned("%s %s%s", source->path, owner.scoped ? scopes_path(source, owner.token) : "", text);
    Caller *callee = g_hash_table_lookup(tracing->callers, key);

    if (callee && (callee->direct || !owner.direct))
        return callee;
    callee = callee ? callee : add_caller(tracing, key);
    callee->direct = owner.direct;

    g_autoptr(GPtrArray) files = users_scope(tracing->builder->corpus, source, owner.token);
    g_autoptr(GArray) mentions = corpus_occurrences(tracing->builder->corpus, files, text);
    g_autoptr(GArray) declarations = scopes_declarations(mentions);
    const Name name = {source, owner, declarations};
    EACH_IN (const Occurrence, mention, mentions) {
        Caller *caller = is_namesake(&name, mention) ? NULL : follow_mention(tracing, &name, mention);

        if (caller && !g_ptr_array_find(caller->callees, callee, NULL))
            g_ptr_array_add(caller->callees, callee);
    }
    return callee;
}

/* The call of a macro that holds the token, or that its function's body follows; NONE if there is none. */
static int macro_call_around(const Source *source, int token)
{
    const int function = syntax_function(source, token);

    /* Such calls need no semicolon, so the statement may hold several. */
    for (int i = syntax_statement_first(source, function == NONE ? token : function);
         i <= token && flow_is_macro_name(source, i) && token_is(source, i + 1, "(");) {
        const int next = token_at(source, i + 1)->match + 1;

        if (token < next || next == function)
            return i;
        i = next;
    }
    return NONE;
}

/* Whether a member runs without being named, as an operator, a fixture's step or a variable's initializer does. */
static gboolean runs_with_its_class(const Source *source, int name)
{
    return name == NONE || token_is(source, name, "operator") || gtest_is_fixture_step(source, name) ||
           (!token_in(source, name + 1, "( <") && flow_lambda_body(source, name) == NONE);
}

/* Whether every call of the name runs the token. A lambda within other code may never be called. */
static gboolean always_runs(const Source *source, int token, int name)
{
    const int function = syntax_function(source, token);

    return function != NONE &&
           (site_function_name(source, function) == name || flow_lambda_body(source, name) == function) &&
           !flow_is_conditional(source, token) && token_at(source, token)->branch == token_at(source, function)->branch;
}

static Caller *follow_token(const Tracing *tracing, Source *source, int token, gboolean direct)
{
    const Test *test = outline_test_of(source, token);

    if (test && !test->macros->instance)
        return add_test(tracing, source, test, direct);
    if (test)
        return test->suite == NONE
                   ? NULL
                   : follow_name(tracing, source,
                                 (Owner){.name = token_at(source, test->suite)->span, .token = token, .class = NONE});

    const int macro = macro_call_around(source, token);
    if (macro != NONE)
        return add_macro_call(tracing, source, macro);

    const int name = flow_declared_name(source, token);
    const int class = flow_class_of(source, token);
    if (class != NONE && (runs_with_its_class(source, name) || tokens_equal(source, name, class)))
        return follow_name(tracing, source,
                           (Owner){.name = token_at(source, class)->span, .token = token, .class = NONE});
    if (name == NONE)
        return NULL;
    return follow_name(
        tracing, source,
        (Owner){token_at(source, name)->span, token, TRUE, class, direct && always_runs(source, token, name)});
}

static void add_new_places(GArray *places, const GArray *more, GHashTable *labels)
{
    EACH_IN (const Place, place, more)
        if (g_hash_table_add(labels, (gpointer)place->label))
            g_array_append_val(places, *place);
}

/* Gives a test's user the places of all that lies between it and the code. */
static void complete_user(G_GNUC_UNUSED gpointer key, gpointer value, gpointer users)
{
    const Caller *test = value;

    if (test->user == NONE)
        return;

    User *user = &g_array_index((GArray *)users, User, test->user);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL); /* Callers and labels */
    g_autoptr(GPtrArray) way = g_ptr_array_new();
    user->direct = test->direct;
    g_ptr_array_add(way, value);
    EACH (const Caller, caller, way) {
        add_new_places(user->calls, caller->calls, seen);
        add_new_places(user->guards, caller->guards, seen);
        EACH (Caller, callee, caller->callees)
            if (g_hash_table_add(seen, callee))
                g_ptr_array_add(way, callee);
    }
}

void users_add_macro(const ChangeBuilder *builder, Source *source, int directive)
{
    g_autoptr(GHashTable) callers = g_hash_table_new_full(NULL, NULL, NULL, caller_free);

    follow_macro(&(Tracing){builder, FALSE, callers}, source, directive);
    g_hash_table_foreach(callers, complete_user, builder->change->tests.users);
}

void users_add(const ChangeBuilder *builder, Source *source, int token, gboolean watched)
{
    g_autoptr(GHashTable) callers = g_hash_table_new_full(NULL, NULL, NULL, caller_free);

    follow_token(&(Tracing){builder, watched, callers}, source, token, TRUE);
    g_hash_table_foreach(callers, complete_user, builder->change->tests.users);
}
