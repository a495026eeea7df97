/* Which conditions could tell a workaround's targets apart, and the probes that evaluate them in each build. */
#include "tool/cleanup/narrowing/form.h"
#include "tool/model/condition_text.h"
#include "tool/syntax/conditions.h"

/* Where several tell the same targets apart, the earliest is the likeliest cause. */
static const struct {
    const char *text, *tag;
} compilers_own[] = {
    {"defined(__SANITIZE_ADDRESS__)", "asan"},
    {"defined(__SANITIZE_HWADDRESS__)", "hwasan"},
    {"defined(__SANITIZE_THREAD__)", "tsan"},
    {"__has_feature(address_sanitizer)", "asan"},
    {"__has_feature(hwaddress_sanitizer)", "hwasan"},
    {"__has_feature(thread_sanitizer)", "tsan"},
    {"__has_feature(memory_sanitizer)", "msan"},
    {"__has_feature(undefined_behavior_sanitizer)", "ubsan"},
    {"defined(__aarch64__)", "arm64"},
    {"defined(_M_ARM64)", "arm64"},
    {"defined(__x86_64__)", "x86_64"},
    {"defined(_M_X64)", "x86_64"},
    {"defined(__i386__)", "x86"},
    {"defined(_M_IX86)", "x86"},
    {"defined(__arm__)", "arm32"},
    {"defined(__riscv)", "riscv"},
    {"defined(__powerpc__)", "powerpc"},
    {"defined(__s390__)", "s390"},
    {"defined(__mips__)", "mips"},
    {"defined(__hexagon__)", "hexagon"},
    {"defined(__wasm__)", "wasm"},
    {"defined(_WIN32)", "windows"},
    {"defined(__ANDROID__)", "android"},
    {"defined(__linux__)", "linux"},
    {"defined(__APPLE__)", "macos"},
    {"defined(__QNX__)", "qnx"},
    {"defined(__FreeBSD__)", "freebsd"},
    {"defined(__clang__)", "clang"},
    {"defined(_MSC_VER)", "msvc"},
    {"defined(__MINGW32__)", "mingw"},
};

const char *narrowing_condition_for(const GPtrArray *tags, const GPtrArray *other_tags)
{
    const gboolean is_windows = strings_contain(tags, "windows") && !strings_contain(tags, "mingw");

    for (gsize i = 0; i < G_N_ELEMENTS(compilers_own); i++) {
        const char *text = compilers_own[i].text;
        const gboolean has_twin = i + 1 < G_N_ELEMENTS(compilers_own) && strstr(compilers_own[i + 1].text, "(_M_");

        if (!strings_contain(tags, compilers_own[i].tag) || strings_contain(other_tags, compilers_own[i].tag) ||
            (has_twin && is_windows) || (strstr(text, "__SANITIZE") && strings_contain(tags, "clang")))
            continue;
        return g_str_equal(compilers_own[i].tag, "linux") && strings_contain(other_tags, "android")
                   ? "defined(__linux__) && !defined(__ANDROID__)"
                   : text;
    }
    return NULL;
}

/* Where a directive can stand before the finding: outside any call, and so outside any macro's arguments. */
static guint probed_offset(const Site *site)
{
    const Source *source = site->source;
    const int function = site->range.first == NONE ? NONE : syntax_function(source, site->range.first);
    int token = site->range.first;

    if (token == NONE && site->shape == SHAPE_COMPILED_OUT)
        return source_next_line(source, directive_at(source, branch_at(source, site->branch)->open)->end);
    if (token == NONE || site->shape == SHAPE_TEST || site->shape == SHAPE_INSTANTIATION)
        return site->extent.start;
    while (function != NONE && token_at(source, token)->parent != function && token_at(source, token)->parent != NONE)
        token = token_at(source, token)->parent;

    const int first = syntax_statement_first(source, token);
    return token_at(source, first)->span.start;
}

/* Conditions at one offset of a file share their probe. */
static const char *probe_at(const ChangeBuilder *builder, guint offset, const char *text, const char *needs)
{
    const char *key = interned("%s %u %s", builder->site->source->path, offset, text);
    const char *label = interned(LABEL_COMPILED "%s", text_digest(key));
    Probe *probe = builder_probe(builder, label);

    if (probe)
        probe_condition(probe, offset, label, needs, guard_test(text));
    return label;
}

static Condition condition_at(const ChangeBuilder *builder, guint offset, const char *text, Origin origin)
{
    const char *needs = guard_needs(text);

    return (Condition){intern(text), origin, probe_at(builder, offset, text, needs),
                       probe_at(builder, offset, needs ? needs : "1", NULL), NULL};
}

static void add_condition(const ChangeBuilder *builder, const char *text, Origin origin)
{
    GArray *conditions = builder->change->narrowing.conditions;

    EACH_IN (const Condition, condition, conditions)
        if (condition->text == intern(text) && condition->origin == origin)
            return;

    const Condition condition = condition_at(builder, probed_offset(builder->site), text, origin);
    g_array_append_val(conditions, condition);
}

/* These are the same all over a file, so they are asked once, at its end, and belong to the tree. */
static void add_compilers_own(const ChangeBuilder *builder)
{
    const char *key = interned("conditions %s", builder->site->source->path);
    Condition *conditions = g_hash_table_lookup(builder->memo, key);

    if (!conditions) {
        ChangeBuilder of_tree = *builder;

        of_tree.change = NULL;
        conditions = g_new0(Condition, G_N_ELEMENTS(compilers_own));
        for (gsize i = 0; i < G_N_ELEMENTS(compilers_own); i++) {
            conditions[i] =
                condition_at(&of_tree, builder->site->source->length, compilers_own[i].text, ORIGIN_COMPILER);
            conditions[i].tag = compilers_own[i].tag;
        }
        g_hash_table_insert(builder->memo, (gpointer)key, conditions);
    }
    g_array_append_vals(builder->change->narrowing.conditions, conditions, G_N_ELEMENTS(compilers_own));
}

static void add_macro(const ChangeBuilder *builder, const Source *source, const Directive *directive, GArray *macros)
{
    const Span name = directive_word(source, directive, 2);
    g_autofree char *text = span_text(source, name);
    Match match;

    if (!span_is(source, directive_word(source, directive, 1), "define") ||
        !span_is(source, directive_word(source, directive, 3), "(") ||
        !span_is(source, directive_word(source, directive, 5), ")"))
        return;
    EACH_IN (const SkipMacro, macro, macros)
        if (macro->name == intern(text))
            return;
    EACH (const Rule, rule, builder->rules->rules) {
        g_autofree char *platform = rule->matcher == MATCHER_SKIP && span_matches(source, name, rule->name, &match)
                                        ? match_text(&match, "platform")
                                        : NULL;
        g_autoptr(GPtrArray) known = strings_new();

        if (!platform)
            continue;
        wording_add_platforms(builder->rules, g_strdelimit(platform, "_", ' '), known);
        if (!known->len)
            g_ptr_array_add(known, g_ascii_strdown(platform, -1));
        if (known->len == 1)
            g_array_append_vals(macros, &(SkipMacro){intern(text), intern(known->pdata[0])}, 1);
        return;
    }
}

static int uses_of(const ChangeBuilder *builder, const SkipMacro *macro)
{
    int uses = 0;

    EACH (const Finding, finding, builder->findings)
        uses += span_is(finding->site->source, finding->site->span, macro->name);
    return uses;
}

static int by_uses(gconstpointer a, gconstpointer b, gpointer builder)
{
    return uses_of(builder, b) - uses_of(builder, a);
}

/* The skip macros that the finding's file can see, ended by one without a name. */
static const SkipMacro *macros_in_sight(const ChangeBuilder *builder)
{
    const char *key = interned("skip macros %s", builder->site->source->path);

    if (!g_hash_table_contains(builder->memo, key)) {
        g_autoptr(GPtrArray) files = corpus_included(corpus_file(builder->corpus, builder->site->source->path));
        GArray *macros = g_array_new(TRUE, TRUE, sizeof(SkipMacro));

        EACH (CorpusFile, file, files) {
            const Source *source = file->framework ? corpus_source(builder->corpus, file) : NULL;

            for (guint i = 0; source && i < source->directives->len; i++)
                add_macro(builder, source, directive_at(source, (int)i), macros);
        }
        g_array_sort_with_data(macros, by_uses, (gpointer)builder);
        g_hash_table_insert(builder->memo, (gpointer)key, g_array_free(macros, FALSE));
    }
    return g_hash_table_lookup(builder->memo, key);
}

static void add_own_alternatives(const ChangeBuilder *builder)
{
    const char *guard = condition_of_branch(builder->site->source, builder->site->branch);
    g_autoptr(GPtrArray) alternatives = guard ? guard_alternatives(guard) : g_ptr_array_new();

    EACH (const char, alternative, alternatives) {
        const char *label = probes_compiled(builder->probes, builder->change, builder->site->source,
                                            builder->site->branch, guard_test(alternative));

        g_array_append_vals(builder->change->narrowing.conditions,
                            &(Condition){.text = alternative, .origin = ORIGIN_OWN, .label = label}, 1);
    }
}

/* A narrowing may have left parts of the guards around it under which it is no longer in force. Each part still needs
 * a target, so it is evaluated before its #if. */
static void ask_for_parts_outside(const ChangeBuilder *builder)
{
    Source *source = builder->site->source;

    for (int branch = builder->site->branch; branch != NONE; branch = branch_at(source, branch)->parent) {
        const Directive *head = directive_at(source, branch_at(source, branch_at(source, branch)->head)->open);
        g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(Disjunct));
        g_autoptr(GArray) names = g_array_new(FALSE, FALSE, sizeof(ConditionName));

        conditions_split(source, branch, parts, names);
        EACH_IN (const Disjunct, part, parts) {
            const char *inside = probes_compiled(builder->probes, builder->change, source, branch, part->test);

            EACH_IN (Place, place, builder->change->scope.places)
                if (place->label == inside)
                    place->label = probe_at(builder, head->span.start, part->test, guard_needs(part->test));
        }
    }
}

static gboolean has_several_targets(const Change *change)
{
    EACH (const Cell, cell, change->cells)
        if (cell->target != ((const Cell *)change->cells->pdata[0])->target)
            return TRUE;
    return FALSE;
}

/* Whether any #if around it holds its whole test, and so says where that exists, not where it is broken. */
static gboolean shares_branch_with_test(const Site *site)
{
    const int body = site->test ? site->test->end : syntax_function(site->source, site->anchor);

    return token_at(site->source, body)->branch == site->branch;
}

void narrowing_find_options(const ChangeBuilder *builder, const Config *config)
{
    const Finding *finding = builder->finding;
    NarrowingOptions *options = &builder->change->narrowing;
    const gboolean is_cxx = builder->change->scope.compiled != NULL;

    options->narrowed = marks_note_narrowing(finding->comment);
    if (options->narrowed && is_cxx)
        ask_for_parts_outside(builder);
    EACH (const Cell, cell, builder->change->cells) {
        const Release *release = config_release_of(config, cell->target);

        if (is_cxx && release && release->guard)
            add_condition(builder, release->guard, ORIGIN_RELEASE);
        if (is_cxx && cell->target->guard)
            add_condition(builder, cell->target->guard, ORIGIN_TARGET);
    }
    if (!has_several_targets(builder->change))
        return;

    const Form form = form_of(finding, builder->findings, FALLBACK_GUESSED);
    options->obstacle = form.obstacle;
    options->fallback = form.fallback;
    options->guarded = form.kind == FORM_GUARD;
    if (!is_cxx)
        return;
    options->skippable = form_is_skippable(finding);
    if (options->guarded)
        add_own_alternatives(builder);
    add_compilers_own(builder);
    if (options->skippable && !options->guarded && !builder->site->names_platform &&
        shares_branch_with_test(builder->site))
        for (const SkipMacro *macro = macros_in_sight(builder); macro->name; macro++)
            g_array_append_vals(options->macros, macro, 1);
}
