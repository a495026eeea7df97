#include "tool/kinds/study.h"

Study *study_new(const Rules *rules, const GPtrArray *findings, Corpus *corpus, Probes *probes)
{
    Study *study = g_new0(Study, 1);

    *study = (Study){.rules = rules,
                     .findings = findings,
                     .corpus = corpus,
                     .checks = checks_new(rules, corpus),
                     .probes = probes,
                     .memo = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    EACH (CorpusFile, file, corpus_test_code(corpus))
        witness_file(study, file);
    return study;
}

void study_free(Study *study)
{
    checks_free(study->checks);
    g_hash_table_unref(study->memo);
    g_free(study);
}

Probe *study_probe(const Study *study, const char *key)
{
    return probes_take(study->probes, study->candidate, study->site->source, key);
}

void study_drop_constexpr(const Study *study, int token)
{
    const Source *source = study->site->source;
    Range head = {syntax_statement_first(source, token), NONE};

    for (head.last = head.first; head.last < token && !token_in(source, head.last, "= ( {");)
        head.last++;
    for (int i = head.first; i < head.last; i++) {
        Probe *probe = token_is(source, i, "constexpr") ? study_probe(study, interned("constexpr %d", i)) : NULL;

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

void study_add_test(const Study *study, const Source *source, const Test *test)
{
    g_autoptr(GPtrArray) keys = strings_new();

    outline_add_keys(source, test, keys);
    EACH (const char, key, keys)
        interned_add(study->candidate->names, intern(key));
    if (test->by_line)
        g_array_append_vals(study->candidate->declared,
                            &(Lines){intern(source->path),
                                     source_line(source, token_at(source, test->macro)->span.start),
                                     source_line(source, token_at(source, test->close)->span.start)},
                            1);
}

/* A file may get its framework from a header that is not in the repository, or be the first to use that of a pack. */
static void count_assertions(const Study *study, CorpusFile *file)
{
    Probe *probe = file->framework && file->framework->counter ? study_probe(study, "counter") : NULL;

    if (probe)
        probe_count(probe, file->framework, NONE);
    if (!file->framework)
        witness_file(study, file);
}

void study_candidate(Study *study, Candidate *candidate)
{
    const KindModule *kind = kind_of(candidate->finding);
    const Site *site = candidate->finding->site;
    CorpusFile *file = corpus_file(study->corpus, site->source->path);

    study->candidate = candidate;
    study->finding = candidate->finding;
    study->site = site;
    if (file)
        guards_add_directives(study);
    kind->places(study);
    if (!candidate_is_tried(candidate))
        return;
    if (file)
        count_assertions(study, file);
    kind->probe(study);
    probes_add_lines(study->probes, candidate);
    g_array_append_vals(candidate->lines,
                        &(Lines){intern(site->source->path), source_line(site->source, site->extent.start),
                                 source_line(site->source, site->extent.end)},
                        1);
}
