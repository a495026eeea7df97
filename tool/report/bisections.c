#include "tool/report/bisections.h"

#include "tool/report/report.h"

enum { LONGEST_DETAIL = 200 };

/* The words for a workaround, and those for a test. */
typedef struct {
    const char *sights[RELEASE_UNBUILT + 1];
    const char *changed, *unchanged, *always, *relapse;
} Words;

static const Words *words_for(const Bisection *bisection)
{
    static const Words words[] = {
        {{"untried", "needed", "stale", "unclear", "unbuildable"}, "mended", "still needed", "not needed", "needed"},
        {{"untried", "passes", "fails", "unclear", "unbuildable"}, "broken", "passes", "fails", "passes"},
    };

    return &words[bisection->test != NULL];
}

static const char *version_at(const Bisection *bisection, int release)
{
    return release == NO_RELEASE ? NULL : bisection_at(bisection, release)->version;
}

static const char *summary_of(const Bisection *bisection)
{
    const Words *words = words_for(bisection);
    const Bearing bearing = bisection_bearing(bisection);
    const char *first = version_at(bisection, bearing.first);

    if (bisection->finding && bisection->finding->hold)
        return interned("held: %s", bisection->finding->hold);
    if (bearing.newest == NO_RELEASE)
        return "no answer: no release builds";
    if (!first)
        return interned("%s on %s, the newest release%s",
                        bisection_at(bisection, bearing.newest)->outcome == RELEASE_BEFORE ? words->unchanged
                                                                                           : "no answer",
                        version_at(bisection, bearing.newest),
                        (guint)bearing.newest + 1 < bisection->releases->len ? " that builds" : "");

    const char *relapse = bearing.relapse == NO_RELEASE ? ""
                                                        : interned(", but %s again on %s", words->relapse,
                                                                   version_at(bisection, bearing.relapse));
    if (bearing.previous == NO_RELEASE)
        return interned("%s even on %s, the oldest release%s%s", words->always, first,
                        bearing.first ? " that gave an answer" : "", relapse);
    if (bearing.previous + 1 < bearing.first)
        return interned("%s after %s and by %s%s", words->changed, version_at(bisection, bearing.previous), first,
                        relapse);
    return interned("%s in %s%s", words->changed, first, relapse);
}

static void add_line(GString *out, const char *indent, const char *text)
{
    g_autofree char *line = text_line(text, G_MAXINT);

    g_string_append_printf(out, "%s%s\n", indent, line);
}

static void add_text(GString *out, const Bisection *bisection)
{
    const Finding *finding = bisection->finding;
    g_autofree char *what = finding ? describe_finding(finding) : NULL;
    g_autoptr(GPtrArray) untried = g_ptr_array_new();

    add_line(out, "",
             finding ? interned("%s:%u:%u: %s: %s [%s]", finding->file, finding->line, finding->column, what,
                                summary_of(bisection), finding->id)
                     : interned("%s: %s", bisection->test, summary_of(bisection)));
    EACH_IN (const ReleaseResult, release, bisection->releases) {
        g_autofree char *detail = text_line(release->detail ? release->detail : "", LONGEST_DETAIL);

        if (release->outcome == RELEASE_UNTRIED)
            interned_append(untried, release->version);
        else
            add_line(out, "  ",
                     interned("%s: %s: %s", release->version, words_for(bisection)->sights[release->outcome], detail));
    }

    g_autofree char *versions = strings_join(untried, ", ");
    if (untried->len && untried->len < bisection->releases->len)
        add_line(out, "  not tried: ", versions);
}

void report_bisections_text(GString *out, const GPtrArray *bisections)
{
    EACH (const Bisection, bisection, bisections)
        add_text(out, bisection);
    if (!bisections->len)
        g_string_append(out, "No workarounds found.\n");
}

static json_t *json_of(const Bisection *bisection)
{
    const Finding *finding = bisection->finding;
    const Bearing bearing = bisection_bearing(bisection);
    json_t *releases = json_array();
    json_t *item =
        finding ? json_pack("{s:o, s:o, s:o, s:i}", "id", json_text(finding->id), "name", json_text(finding->name),
                            "file", json_text(finding->file), "line", (int)finding->line)
                : json_pack("{s:o}", "name", json_text(bisection->test));

    EACH_IN (const ReleaseResult, release, bisection->releases)
        json_array_append_new(releases, json_pack("{s:o, s:s, s:o}", "version", json_text(release->version), "result",
                                                  words_for(bisection)->sights[release->outcome], "detail",
                                                  json_text(release->detail)));
    json_object_set_new(item, "summary", json_text(summary_of(bisection)));
    json_object_set_new(item, finding ? "mended_in" : "broken_in", json_text(bisection_answer(bisection)));
    json_object_set_new(item, "first", json_text(version_at(bisection, bearing.first)));
    json_object_set_new(item, "previous", json_text(version_at(bisection, bearing.previous)));
    json_object_set_new(item, "relapse", json_text(version_at(bisection, bearing.relapse)));
    json_object_set_new(item, "releases", releases);
    return item;
}

void report_bisections_json(GString *out, const GPtrArray *bisections)
{
    json_t *findings = json_array();
    json_t *tests = json_array();
    g_autoptr(json_t) root = json_pack("{s:i, s:o, s:o}", "schema", 1, "findings", findings, "tests", tests);

    EACH (const Bisection, bisection, bisections)
        json_array_append_new(bisection->finding ? findings : tests, json_of(bisection));
    report_json_dump(out, root);
}
