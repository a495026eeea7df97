#include "tool/report/pull_body.h"

#include "tool/report/markdown.h"
#include <string.h>

enum { LONGEST_DIFF = 8000 };

#define DETAIL "\n  - "

static void add_origin(GString *out, const Provenance *provenance, const Finding *finding)
{
    if (!finding->added_in) {
        g_string_append(out, DETAIL "This clone lacks the history that tells when it was added.");
        return;
    }
    g_string_append_printf(out, DETAIL "Added on %s in ", finding->added_on ? finding->added_on : "an unknown day");
    if (provenance->commits_url)
        g_string_append_printf(out, "[`%.10s`](%s%s)", finding->added_in, provenance->commits_url, finding->added_in);
    else
        g_string_append_printf(out, "`%.10s`", finding->added_in);
    if (finding->added_by)
        markdown_code(g_string_append(out, " by "), finding->added_by);
    if (finding->added_subject)
        markdown_code(g_string_append(out, ": "), finding->added_subject);
}

/* A line of the comment at a time, so that none is cut short. */
static void add_excuse(GString *out, const Finding *finding)
{
    g_auto(GStrv) lines = g_strsplit(finding->comment ? finding->comment : "", "\n", -1);

    for (char **line = lines; *line; line++)
        if (**line || line == lines)
            markdown_code(g_string_append(out, line == lines ? DETAIL "Its comment: " : " "), *line);
    if (finding->stated_reason)
        markdown_code(g_string_append(out, DETAIL "Its reason: "), finding->stated_reason);
    EACH (const char, ticket, finding->tickets)
        markdown_code(g_string_append(out, ticket_index ? ", " : DETAIL "Tickets, which stay open: "), ticket);
}

static void add_details(GString *out, const Provenance *provenance, const Decision *decision)
{
    EACH_IN (const Evidence, evidence, decision->evidence)
        markdown_evidence(g_string_append(out, DETAIL), decision, evidence);
    add_origin(out, provenance, decision->finding);
    add_excuse(out, decision->finding);
    EACH (const char, note, decision->notes)
        markdown_code(g_string_append(out, DETAIL "Note: "), note);
}

static GString *line_of(const Provenance *provenance, const Box *box)
{
    g_autofree char *what = describe_finding(box->finding);
    GString *line = g_string_new(box->start);

    if (box->decision)
        markdown_change(line, box->decision);
    else
        markdown_code(line, what);
    markdown_place(g_string_append(line, " at "), provenance, box->finding);
    g_string_append_printf(line, ", id `%s`", box->finding->id);
    if (box->note)
        markdown_code(g_string_append(line, ": "), box->note);
    return line;
}

void pull_body_taken_out(GString *out, const Report *report, const PullBody *body)
{
    guint count = 0;

    EACH_IN (const Box, box, body->boxes) {
        g_autoptr(GString) line = box->decision ? NULL : line_of(report->provenance, box);

        if (line)
            g_string_append_printf(out, "%s%s\n",
                                   count++ ? "" : "\n### Taken out in review\n\nTick one to have it tried again.\n\n",
                                   line->str);
    }
}

/* Where the room is short, every change gets its box before any gets its details. */
static void add_changes(GString *out, const Report *report, const PullBody *body, gsize limit)
{
    gsize coming = 0;
    guint omitted = 0;

    EACH_IN (const Box, box, body->boxes) {
        g_autoptr(GString) line = box->decision ? line_of(report->provenance, box) : NULL;

        coming += line ? line->len + 1 : 0;
    }
    g_string_append(out, "\n### Changes\n\nTo keep a workaround, untick its box, or comment `unskip: keep ID reason`. "
                         "The next run takes that change out, and leaves the rest.\n\n");
    EACH_IN (const Box, box, body->boxes) {
        if (!box->decision)
            continue;

        g_autoptr(GString) line = line_of(report->provenance, box);
        const gsize bare = line->len;
        coming -= bare + 1;
        add_details(line, report->provenance, box->decision);
        if (out->len + line->len + coming > limit)
            g_string_truncate(line, bare);
        if (omitted || out->len + line->len > limit)
            omitted++;
        else
            g_string_append_printf(out, "%s\n", line->str);
    }
    if (omitted)
        g_string_append_printf(out, "\n%u more did not fit here. The commits' messages list them all.\n", omitted);
}

/* An indented block, which nothing in the diff can end. */
static void add_unpushed(GString *out, const char *diff)
{
    g_autofree char *printable = text_printable(diff);
    g_auto(GStrv) lines = g_strsplit(printable, "\n", -1);
    const gsize start = out->len;

    g_string_append(out,
                    "\n### Left for you\n\nThis is proven too, but the bot's token may not change workflows. Make the "
                    "edit by hand, or give the token that permission.\n\n");
    for (char **line = lines; *line && out->len - start + strlen(*line) < LONGEST_DIFF; line++)
        g_string_append_printf(out, "    %s\n", *line);
}

void pull_body_write(GString *out, const Report *report, const PullBody *body)
{
    g_autoptr(GString) proof = markdown_proof(report->decisions);
    g_autoptr(GString) rest = g_string_new(NULL);

    markdown_heading(out, report);
    EACH (const char, command, body->unclear) {
        markdown_code(g_string_append(out, "\n**Not followed**, since it does not name one id of this page: "),
                      command);
        g_string_append_c(out, '\n');
    }
    pull_body_taken_out(rest, report, body);
    if (body->unpushed)
        add_unpushed(rest, body->unpushed);
    g_string_append(rest, proof->str);
    add_changes(out, report, body, report->limit - MIN(report->limit, rest->len + MARKDOWN_ROOM_FOR_THE_END));
    g_string_append(out, rest->str);
    markdown_what_stays(out, report);
    g_string_append(out, "\nHeadroom is the share of a tolerance that the target left unused. In any clone, "
                         "`unskip explain ID` shows a finding's proof, and `unskip restore ");
    if (body->branch) {
        g_autofree char *quoted = g_shell_quote(body->branch);

        g_string_append_printf(out, "--branch %s ", g_strdelimit(quoted, "`", '\''));
    }
    g_string_append(out, "ID` puts one workaround back, before or after the merge.\n");
}
