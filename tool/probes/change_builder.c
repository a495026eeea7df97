#include "tool/probes/change_builder.h"

ChangeBuilder *builder_new(const Rules *rules, const GPtrArray *findings, Corpus *corpus, Probes *probes)
{
    ChangeBuilder *builder = g_new0(ChangeBuilder, 1);

    *builder = (ChangeBuilder){.rules = rules,
                               .findings = findings,
                               .corpus = corpus,
                               .checks = checks_new(rules, corpus),
                               .clocks = clocks_new(corpus),
                               .probes = probes,
                               .memo = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    EACH (CorpusFile, file, corpus_test_code(corpus))
        assertion_probes_add_file(builder, file);
    return builder;
}

void builder_free(ChangeBuilder *builder)
{
    checks_free(builder->checks);
    clocks_free(builder->clocks);
    g_hash_table_unref(builder->memo);
    g_free(builder);
}

void builder_drop_constexpr(const ChangeBuilder *builder, int token)
{
    const Source *source = builder->site->source;
    Range head = {syntax_statement_first(source, token), NONE};

    for (head.last = head.first; head.last < token && !token_in(source, head.last, "= ( {");)
        head.last++;
    for (int i = head.first; i < head.last; i++) {
        Probe *probe = token_is(source, i, "constexpr") ? builder_probe(builder, interned("constexpr %d", i)) : NULL;

        if (!probe)
            continue;
        if (token_is(source, i + 1, "const") || token_is(source, i - 1, "const"))
            probe_replace(probe, token_at(source, i)->span, "");
        else if (syntax_function(source, token) != NONE && !flow_mentions(source, head, "static"))
            probe_replace(probe, token_at(source, i)->span,
                          "static const"); /* like the constant, it needs no capture */
        else
            probe_replace(probe, token_at(source, i)->span, "const");
    }
}

void builder_add_test(const ChangeBuilder *builder, const Source *source, const Test *test)
{
    g_autoptr(GPtrArray) keys = strings_new();

    outline_add_keys(source, test, keys);
    EACH (const char, key, keys)
        interned_add(builder->change->tests.names, intern(key));
    if (test->by_line)
        g_array_append_vals(builder->change->tests.declared,
                            &(Lines){intern(source->path),
                                     source_line(source, token_at(source, test->macro)->span.start),
                                     source_line(source, token_at(source, test->close)->span.start)},
                            1);
}

void builder_start(ChangeBuilder *builder, Change *change)
{
    builder->change = change;
    builder->finding = change->finding;
    builder->site = change->finding->site;
    if (corpus_file(builder->corpus, builder->site->source->path))
        condition_probes_add_directives(builder);
}

/* A file may get its framework from a header that is not in the repository, or be the first to use that of a pack. */
void builder_count_assertions(const ChangeBuilder *builder)
{
    CorpusFile *file = corpus_file(builder->corpus, builder->site->source->path);
    Probe *probe = file && file->framework && file->framework->counter ? builder_probe(builder, "counter") : NULL;

    if (probe)
        probe_count(probe, file->framework, NONE);
    if (file && !file->framework)
        assertion_probes_add_file(builder, file);
}

void builder_finish(const ChangeBuilder *builder)
{
    const Site *site = builder->site;

    probes_add_lines(builder->probes, builder->change);
    g_array_append_vals(builder->change->lines,
                        &(Lines){intern(site->source->path), source_line(site->source, site->extent.start),
                                 source_line(site->source, site->extent.end)},
                        1);
}
