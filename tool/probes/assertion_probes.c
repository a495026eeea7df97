/* Probes that show whether a passing test checked anything.
 *
 * A test has checked something once an assertion has run in or after the last of its statements that can assert. A
 * helper spoils that if it goes round its checks for a reason other than the values that it compares. */
#include "tool/comments/comments.h"
#include "tool/frameworks/gtest.h"
#include "tool/probes/change_builder.h"

static const char *place_label(const char *kind, const Source *source, int token)
{
    g_autofree char *name = g_path_get_basename(source->path);

    return interned("%s%s:%u", kind, g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_.", '_'),
                    source_line(source, token_at(source, token)->span.start));
}

/* A lambda's watch must not shadow that of the code around it. */
static const char *watch_name(const Source *source, int body)
{
    return flow_lambda_start(source, body) == NONE ? WATCH : interned(WATCH "%d", body);
}

static void start_watch(Probe *probe, const Source *source, int body, const char *label, gboolean is_test)
{
    probe_insert(probe, LAYER_WATCH, token_at(source, body)->span.end,
                 " " PROBE "Watch %s(\"%s\", \"%s" LABEL_DONE "\", %s);", watch_name(source, body), label, label,
                 is_test ? "true" : "false");
}

/* The token after which a mark for the statement stands: before any #if that may leave the statement out. */
static int mark_token(const Source *source, int block, const GArray *statements, Range statement)
{
    const int branch = token_at(source, token_at(source, block)->match)->branch;
    int token = block;

    EACH_IN (const Range, earlier, statements)
        if (earlier->last < statement.first && token_at(source, earlier->last)->branch == branch)
            token = earlier->last;
    return token;
}

/* The same for a block's last check, inside any block or `if` around that; NONE if it has no check. */
static int last_check_token(const Checks *checks, const Source *source, int block)
{
    g_autoptr(GArray) statements = flow_statements(source, block);
    const Range last = checks_last_statement(checks, source, statements);

    if (last.first == NONE)
        return NONE;

    const int inner = source_has_directive(source, tokens_span(source, last.first - 1, last.last + 1))
                          ? NONE
                          : flow_block_of(source, last);
    const int deeper = inner == NONE ? NONE : last_check_token(checks, source, inner);
    return deeper != NONE ? deeper : mark_token(source, block, statements, last);
}

static void mark(Probe *probe, const Source *source, int after, const char *call)
{
    probe_insert(probe, LAYER_MARK, token_at(source, after)->span.end, " " WATCH ".%s();", call);
}

int assertion_probes_last_check_in(const ChangeBuilder *builder, const Source *source, int block, int branch)
{
    g_autoptr(GArray) statements = flow_statements(source, block);
    int last = NONE;

    EACH_IN (const Range, statement, statements)
        if (token_at(source, statement->first)->branch == branch && checks_within(builder->checks, source, *statement))
            last = statement->first;
    return last;
}

/* A mark before an #if is content with any assertion in it, so each of its branches gets one more. */
static void mark_branches(const ChangeBuilder *builder, Probe *probe, const Source *source, int body, int marked)
{
    const int end = token_at(source, body)->match;

    for (int i = marked + 1; i < end; i = MAX(i, token_at(source, i)->match) + 1) {
        const int branch = token_at(source, i)->branch;
        const gboolean is_new = branch != NONE && branch_at(source, branch)->first == i;
        const int last = is_new ? assertion_probes_last_check_in(builder, source, body, branch) : NONE;

        if (last != NONE)
            probe_insert(probe, LAYER_MARK, token_at(source, last)->span.start, WATCH_LATER_CHECK);
    }
}

/* So is a mark before an `if` with `else`: each arm gets one more, before its own last check. */
static void mark_arms(const Checks *checks, Probe *probe, const Source *source, int block)
{
    g_autoptr(GArray) statements = flow_statements(source, block);
    const Range last = checks_last_statement(checks, source, statements);

    if (last.first == NONE || source_has_directive(source, tokens_span(source, last.first - 1, last.last + 1)))
        return;
    if (flow_block_of(source, last) != NONE) {
        mark_arms(checks, probe, source, flow_block_of(source, last));
        return;
    }
    if (!token_is(source, last.first, "if"))
        return;
    for (int i = last.first; i <= last.last; i = MAX(i, token_at(source, i)->match) + 1) {
        const gboolean is_arm =
            token_is(source, i, "{") && token_in(source, i - 1, ") else") && flow_lambda_start(source, i) == NONE;
        const int after = is_arm ? last_check_token(checks, source, i) : NONE;

        if (after == NONE)
            continue;
        probe_insert(probe, LAYER_WATCH, token_at(source, i)->span.end, " " WATCH ".enter_arm();");
        mark(probe, source, after, "last_check");
        mark_arms(checks, probe, source, i);
    }
}

/* A test runs once for each of its sections, and one that asserts would hide another that does not. */
static void watch_sections(const ChangeBuilder *builder, Probe *probe, const Source *source, const Test *test)
{
    const Framework *framework = corpus_file(builder->corpus, source->path)->framework;

    for (int i = test->body; framework && framework->signs[SIGN_SECTION] && i < test->end; i++) {
        const Span word = token_at(source, i)->span;
        const int block = token_at(source, i + 1)->match + 1;
        const int last =
            token_is(source, i + 1, "(") && token_is(source, block, "{") &&
                    framework_finds(framework, SIGN_SECTION, source->text + word.start, word.end - word.start)
                ? last_check_token(builder->checks, source, block)
                : NONE;

        if (last == NONE || token_at(source, block)->branch != token_at(source, token_at(source, block)->match)->branch)
            continue;

        const char *label = interned("%s.%d", place_label(LABEL_BODY, source, i), i - test->body);
        if (token_at(source, i)->branch == token_at(source, test->body)->branch)
            probe_insert(probe, LAYER_MARK, token_at(source, test->body)->span.end, " " WATCH ".await(\"%s\");", label);
        probe_insert(probe, LAYER_WATCH, token_at(source, block)->span.end,
                     " " PROBE "Watch " WATCH "%d(\"%s\", \"%s" LABEL_DONE "\", false);", block, label, label);
        probe_insert(probe, LAYER_MARK, token_at(source, last)->span.end, " " WATCH "%d.last_check();", block);
    }
}

gboolean assertion_probes_watch_test(const ChangeBuilder *builder, Source *source, const Test *test)
{
    const CorpusFile *file = corpus_file(builder->corpus, source->path);
    const Test *const end = test_at(source, 0) + source->tests->len;

    if (test->body == NONE)
        return TRUE;
    /* The last of twin headers is the one that the shared body follows directly. */
    while (test + 1 < end && test[1].end == test->end)
        test++;

    const int last = last_check_token(builder->checks, source, test->body);
    if (last == NONE && !file->framework)
        return FALSE;

    const char *label = place_label(LABEL_BODY, source, test->end);
    Probe *probe = probes_take(builder->probes, builder->change, source, interned("body %d", test->end));
    for (const Test *twin = test; probe && twin >= test_at(source, 0) && twin->end == test->end; twin--) {
        if (twin != test && twin->body == twin[1].body)
            continue;
        start_watch(probe, source, twin->body, label, TRUE);
        if (last == NONE || last == test->body)
            mark(probe, source, twin->body, "last_check");
    }
    if (probe && last != NONE && last != test->body)
        mark(probe, source, last, "last_check");
    if (probe && last != NONE && (last == test->body || token_at(source, last)->parent == test->body))
        mark_branches(builder, probe, source, test->body, last);
    if (probe) {
        mark_arms(builder->checks, probe, source, test->body);
        watch_sections(builder, probe, source, test);
    }
    if (last != NONE || !(wording_tells_of_crash_or_hang(builder->finding->comment) ||
                          wording_tells_of_crash_or_hang(builder->finding->stated_reason)))
        return TRUE;
    if ((probe = probes_take(builder->probes, builder->change, source, interned("end %d", test->end))))
        probe_insert(probe, LAYER_MARK, token_at(source, test->end)->span.start, WATCH ".done(); ");
    return FALSE;
}

/* How many different parameters and local variables of the function the condition of an `if` names. */
static guint own_variables(Source *source, int statement, int function)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    const int first = syntax_statement_first(source, syntax_function(source, function + 1));

    for (int i = statement + 2; i < token_at(source, statement + 1)->match; i++)
        if (!token_in(source, i - 1, ". -> ::") && syntax_declaration(source, i) > first)
            g_hash_table_add(seen, GINT_TO_POINTER(syntax_declaration(source, i)));
    return g_hash_table_size(seen);
}

/* `if (!HasDevice()) return;` is such a way out, and `if (error <= reference_error) return;` is not. */
static gboolean is_way_out(const Checks *checks, Source *source, Range statement, int function)
{
    const Range condition = {statement.first + 1, token_at(source, statement.first + 1)->match};

    if (token_is(source, statement.first, "return"))
        return TRUE; /* under an #if */
    return token_is(source, statement.first, "if") && flow_mentions(source, statement, "return") &&
           !checks_within(checks, source, statement) &&
           !(flow_mentions(source, condition, "< <= > >= ==") && own_variables(source, statement.first, function) > 1);
}

/* Watches a function or a lambda. */
static void watch_helper(const ChangeBuilder *builder, Source *source, int body)
{
    const int lambda = flow_lambda_start(source, body);
    const int name = lambda == NONE ? site_function_name(source, body) : lambda;
    const int end = token_at(source, body)->match;

    if (name == NONE || gtest_is_fixture_step(source, name) || flow_is_macro_name(source, name) ||
        token_at(source, body)->branch != token_at(source, end)->branch ||
        flow_mentions(source, (Range){lambda == NONE ? syntax_statement_first(source, body) : lambda, body},
                      "constexpr consteval __device__ __global__"))
        return;

    g_autoptr(GArray) statements = flow_statements(source, body);
    const Range last = checks_last_statement(builder->checks, source, statements);
    gboolean has_way_out = FALSE;
    EACH_IN (const Range, statement, statements)
        has_way_out |= statement->last < last.first && is_way_out(builder->checks, source, *statement, body);

    const gboolean last_is_optional =
        last.first != NONE && (token_at(source, last.first)->branch != token_at(source, end)->branch ||
                               (token_is(source, last.first, "if") && !own_variables(source, last.first, body)));
    Probe *probe = has_way_out || last_is_optional
                       ? probes_take(builder->probes, NULL, source, interned("helper %d", body))
                       : NULL;
    if (!probe)
        return;
    start_watch(probe, source, body, place_label(LABEL_HELPER, source, name), FALSE);
    probe_insert(probe, LAYER_MARK, token_at(source, mark_token(source, body, statements, last))->span.end, " %s.%s();",
                 watch_name(source, body), last_is_optional ? "last_check" : "done");
}

static gboolean starts_statement(const Source *source, int token)
{
    const int before = token_at(source, token - 1)->match - 1;

    return token_at(source, token_at(source, token)->parent)->block && syntax_function(source, token) != NONE &&
           (token_in(source, token - 1, "; { } else do") ||
            (token_is(source, token - 1, ")") && token_in(source, before, "if for while")));
}

/* The second form is one statement, for the body of an `if` without braces. */
static void put_before(Probe *probe, const Source *source, int statement, const char *call)
{
    probe_insert(
        probe, LAYER_STATEMENT, token_at(source, statement)->span.start,
        token_in(source, statement - 1, "; { }") ? PROBE "%s; " : "switch (" PROBE "%s) case 0: default: ", call);
}

/* A death test of a project's own, which a pack names. Its child process has to get to the statement. */
static void mark_death_test(Probe *probe, const Source *source, int macro)
{
    g_autoptr(GArray) arguments = syntax_arguments(source, macro + 1);
    const char *label = place_label(LABEL_DEATH, source, macro);

    if (!arguments->len)
        return;
    put_before(probe, source, macro, interned("hit(\"%s\")", label));
    probe_insert(probe, LAYER_STATEMENT, token_at(source, macro + 1)->span.end,
                 "{ " PROBE "hit(\"%s" LABEL_DONE "\"); ", label);
    probe_insert(probe, LAYER_END_OF_STATEMENT,
                 token_at(source, g_array_index(arguments, Range, 0).last + 1)->span.start, "; }");
}

/* Counts the assertions that the framework's counter cannot see. */
static void mark_assertions(const ChangeBuilder *builder, Source *source)
{
    for (int i = 0; i < (int)source->tokens->len; i++) {
        if (token_at(source, i)->kind != TOKEN_NAME || !token_is(source, i + 1, "("))
            continue;

        const Check check = checks_of_word(builder->checks, source, token_at(source, i)->span);
        const gboolean dies =
            span_matches(source, token_at(source, i)->span, builder->rules->words[WORDS_DEATH_ASSERTION], NULL);
        const int statement = check == CHECK_FAILURE ? checks_deciding_statement(source, i) : i;
        if ((check != CHECK_FAILURE && check != CHECK_UNCOUNTED && !dies) || statement == NONE ||
            !starts_statement(source, statement))
            continue;

        Probe *probe = probes_take(builder->probes, NULL, source, interned("assertion %d", statement));
        if (probe)
            put_before(probe, source, statement, "count_assertion()");
        if (probe && dies)
            mark_death_test(probe, source, i);
    }
}

static void mark_warnings(const ChangeBuilder *builder, Source *source, const Framework *framework)
{
    for (int i = 0; i < (int)source->tokens->len; i++) {
        const Span word = token_at(source, i)->span;
        Probe *probe =
            token_is(source, i + 1, "(") &&
                    framework_finds(framework, SIGN_WARNS, source->text + word.start, word.end - word.start) &&
                    starts_statement(source, i)
                ? probes_take(builder->probes, NULL, source, interned("warning %d", i))
                : NULL;

        if (probe)
            put_before(probe, source, i, "discount_next()");
    }
}

/* Counts the assertion in `#define CHECK(x) if (!(x)) ADD_FAILURE()`. */
static void mark_macro(const ChangeBuilder *builder, Source *source, int index)
{
    const Directive *directive = directive_at(source, index);
    int condition = NONE;

    for (int n = 3; n < directive->count; n++) {
        const Span word = directive_word(source, directive, n);

        if (span_is(source, word, "if") && span_is(source, directive_word(source, directive, n + 1), "("))
            condition = n + 1;
        else if (span_is(source, word, "=") || span_is(source, word, "auto"))
            condition = NONE;
        if (condition == NONE || checks_of_word(builder->checks, source, word) != CHECK_FAILURE)
            continue;

        Probe *probe = probes_take(builder->probes, NULL, source, interned("macro %d %d", index, condition));
        if (probe)
            probe_insert(probe, LAYER_OPERAND, directive_word(source, directive, condition).end,
                         "static_cast<void>(" PROBE "count_assertion()), ");
    }
}

static void count_after_header(const ChangeBuilder *builder, Source *source, int index)
{
    const Directive *directive = directive_at(source, index);
    g_autofree char *header =
        span_text(source, (Span){directive_word(source, directive, 2).start, directive->span.end});
    const Framework *framework = framework_of_header(g_strstrip(g_strdelimit(header, "<>\"", ' ')));
    Probe *probe = framework && framework->counter
                       ? probes_take(builder->probes, NULL, source, interned("header %d", index))
                       : NULL;

    if (probe)
        probe_count(probe, framework, index);
}

void assertion_probes_add_file(const ChangeBuilder *builder, CorpusFile *file)
{
    Source *source = corpus_source(builder->corpus, file);
    const char *key = interned("assertions %s", file->path);

    if (!source || g_hash_table_contains(builder->memo, key))
        return;
    g_hash_table_insert(builder->memo, (gpointer)key, NULL);
    EACH_IN (const Directive, directive, source->directives) {
        if (span_is(source, directive_word(source, directive, 1), "include"))
            count_after_header(builder, source, (int)directive_index);
        else if (span_is(source, directive_word(source, directive, 1), "define"))
            mark_macro(builder, source, (int)directive_index);
    }
    mark_assertions(builder, source);
    if (file->framework && file->framework->signs[SIGN_WARNS])
        mark_warnings(builder, source, file->framework);

    g_autoptr(GArray) functions = flow_functions(source);
    EACH_IN (const int, body, functions)
        if (!outline_test_of(source, *body) && flow_lambda_start(source, *body) == NONE)
            watch_helper(builder, source, *body);
    for (int i = 0; i < (int)source->tokens->len; i++)
        if (flow_lambda_start(source, i) != NONE)
            watch_helper(builder, source, i);
}
