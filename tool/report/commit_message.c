/* The message of a cleanup's commit, with the trailers that `restore` reads. */
#include "tool/git/holds.h"
#include "tool/report/report.h"

enum { LONGEST_LINE = 200 };

static void add_line(GString *out, const char *before, const char *text)
{
    g_autofree char *inert = text_inert(text, LONGEST_LINE);

    g_string_append_printf(out, "%s%s\n", before, inert);
}

char *report_commit_message(const char *path, const GPtrArray *decisions)
{
    g_autofree char *cleanup = describe_cleanup(decisions);
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *subject = g_strconcat(cleanup, " in ", name, NULL);
    g_autofree char *confidence = describe_confidence(decisions);
    g_autofree char *file = g_uri_escape_string(path, "/", FALSE);
    GString *out = g_string_new(NULL);

    add_line(out, "", subject);
    EACH (const Decision, decision, decisions) {
        g_autofree char *change = describe_change(decision);

        add_line(out, "\n", change);
        EACH_IN (const Evidence, evidence, decision->evidence) {
            g_autofree char *summary = describe_evidence(decision, evidence);
            g_autofree char *line = g_strdup_printf(evidence->sdk ? "%s: %s (%s)" : "%s: %s%s", evidence->target,
                                                    summary, evidence->sdk ? evidence->sdk : "");

            add_line(out, "  ", line);
        }
        EACH (const char, note, decision->notes)
            add_line(out, "  note: ", note);
    }
    if (confidence)
        g_string_append_printf(out, "\n%s\n", confidence);
    EACH (const Decision, decision, decisions) {
        if (decision->narrowing)
            g_string_append_printf(out, "\n" TRAILER_NARROWED "%s %s %s", decision->finding->id, file,
                                   decision->narrowing);
        else if (decision->proposed)
            g_string_append_printf(out, "\n" TRAILER_TIGHTENED "%s %s %s", decision->finding->id, file,
                                   decision->proposed);
        else if (decision->verdict == VERDICT_STALE)
            g_string_append_printf(out, "\n" TRAILER_REMOVED "%s %s", decision->finding->id, file);
    }
    return g_string_free(out, FALSE);
}

char *report_quarantine_message(const GPtrArray *decisions)
{
    g_autoptr(GPtrArray) groups = decisions_by_cause(decisions);
    const char *version = ((const Decision *)decisions->pdata[0])->finding->sdk_version;
    GString *out = g_string_new(NULL);

    add_line(out, "",
             interned("Add %u workaround%s for failing tests%s", decisions->len, plural(decisions->len),
                      version ? interned(" with SDK %s", version) : ""));
    EACH (const GPtrArray, group, groups) {
        add_line(out, "\nFailure: ", ((const Decision *)group->pdata[0])->cause);
        EACH (const Decision, decision, group) {
            add_line(out, "- ", interned("%s: %s", decision->addition, decision->reason));
            EACH (const char, note, decision->notes)
                add_line(out, "  note: ", note);
        }
    }
    add_line(out, "\n", ((const Decision *)decisions->pdata[0])->proof[OBLIGATION_GREEN].reason);
    EACH (const Decision, decision, decisions) {
        g_autofree char *file = g_uri_escape_string(decision->finding->file, "/", FALSE);

        if (decision->restores)
            g_string_append_printf(out, "\n" TRAILER_RESTORED "%s", decision->finding->id);
        else
            g_string_append_printf(out, "\n" TRAILER_QUARANTINED "%s %s", decision->finding->id, file);
    }
    return g_string_free(out, FALSE);
}
