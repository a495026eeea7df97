/* Writes a narrowing: the directives or the skip, and the note that says where the workaround is still needed. */
#include "tool/cleanup/narrowing/form.h"
#include "tool/kinds/disabled/disabled.h"
#include "tool/model/condition_text.h"
#include "tool/syntax/conditions.h"
#include <string.h>

#define STEP "  " /* of indentation, for code that gets a line of its own */
enum { LONGEST_NOTE = 80 };

typedef struct {
    Rewrite *rewrite;
    const Source *source;
    const Finding *finding;
    const Site *site;
    Narrowing narrowing;
} Writing;

/* Replaces a span by text in which "\n" stands for the file's line break. */
static void put(const Writing *writing, Span span, const char *text)
{
    g_autoptr(GString) lines = g_string_new(text);

    g_string_replace(lines, "\r\n", "\n", 0);
    g_string_replace(lines, "\n", source_newline(writing->source, span.start), 0);
    edits_replace(writing->rewrite->edits, span, "%s", lines->str);
}

static void put_above(const Writing *writing, guint offset, const char *lines)
{
    const guint start = source_line_start(writing->source, offset);

    put(writing, (Span){start, start}, lines);
}

static const char *indent_of_line(const Source *source, guint offset)
{
    const guint start = source_line_start(source, offset);
    guint end = start;

    while (end < source->length && strchr(" \t", source->text[end]))
        end++;
    return interned("%.*s", (int)(end - start), source->text + start);
}

/* What the code at an offset is indented by once it starts a line. */
static const char *indent_at(const Source *source, guint offset)
{
    const gboolean stays_level = source_starts_line(source, offset) || source->text[offset] == '}';

    return interned("%s%s", indent_of_line(source, offset), stays_level ? "" : STEP);
}

/* Puts whole lines before the code at an offset, which then starts a line. */
static void put_before(const Writing *writing, guint offset, const char *lines)
{
    const Source *source = writing->source;
    Span gap = {offset, offset};

    if (source_starts_line(source, offset)) {
        put_above(writing, offset, lines);
        return;
    }
    while (strchr(" \t", source->text[gap.start - 1]))
        gap.start--;
    put(writing, gap, interned("\n%s%s", lines, indent_at(source, offset)));
}

/* Puts whole lines after the code that ends at an offset, and after the comments that trail it. */
static void put_after(const Writing *writing, guint end, const char *lines)
{
    const Source *source = writing->source;
    const Comment trailing = comment_trailing(source, end, BOND_NEARBY);
    const int next = source_token_after(source, end);
    const Span following = token_at(source, next)->span;

    if ((guint)next < source->tokens->len && following.start < source_line_end(source, end)) {
        guint start = end;

        while (strchr(" \t", source->text[start]))
            start++;
        put_before(writing, start, lines);
        /* The brace that closes a block on this same line gets a line of its own as well. */
        const int close = token_at(source, token_at(source, next)->parent)->match;
        if (close > next && token_at(source, token_at(source, next)->parent)->block &&
            token_at(source, close)->span.start < source_line_end(source, end))
            put_before(writing, token_at(source, close)->span.start, "");
        return;
    }

    const guint last = trailing.count ? comment_at(source, trailing.first + trailing.count - 1).end : end;
    const guint at = source_next_line(source, last);
    put(writing, (Span){at, at}, at == source_line_end(source, last) ? interned("\n%s", lines) : lines);
}

/* It names as many targets as fit: a formatter would break a longer line, and the rest would outlive the note. */
static const char *note_line(const Writing *writing, const char *indent)
{
    g_auto(GStrv) targets = g_strsplit(writing->narrowing.targets, ", ", -1);
    const guint count = g_strv_length(targets);
    const char *line = interned("%s// " ANNOTATION_OPENING "%s only: %s", indent,
                                count > 1 ? "these targets" : "this target", count ? targets[0] : "");

    for (guint i = 1; i < count; i++) {
        const char *longer = interned("%s, %s", line, targets[i]);

        if (strlen(longer) + (i + 1 < count ? strlen(" and 99 more") : 0) > LONGEST_NOTE)
            return interned("%s and %u more\n", line, count - i);
        line = longer;
    }
    return interned("%s\n", line);
}

/* The start of the comment above an offset if it goes when the finding does, so that it belongs under the #if. */
static guint with_own_comment(const Writing *writing, guint offset)
{
    const Comment above = comment_above(writing->source, offset, BOND_NEARBY);
    gboolean goes = FALSE;

    EACH (const Finding, finding, writing->rewrite->findings) {
        EACH_IN (const Comment, comment, finding->site->comments) {
            if (!above.count || comment->first != above.first)
                continue;
            if (finding != writing->finding)
                return marks_above_directives(writing->source, offset);
            goes = comment->bond != BOND_NEARBY;
        }
    }
    return goes ? comment_at(writing->source, above.first).start : marks_above_directives(writing->source, offset);
}

static void write_if(const Writing *writing, const Form *form)
{
    const Source *source = writing->source;
    const guint start = form->region.start;
    const char *indent = indent_at(source, start);
    const char *opening = interned("#if %s\n", writing->narrowing.condition);

    if (source_starts_line(source, start)) {
        put_above(writing, with_own_comment(writing, start), opening);
        put_above(writing, marks_above_directives(source, start), note_line(writing, indent));
    } else {
        put_before(writing, start, interned("%s%s", opening, note_line(writing, indent)));
    }
    put_after(writing, form->region.end,
              form->plain ? interned("#else\n%s%s\n#endif\n", indent, form->plain) : "#endif\n");
}

static void write_maybe(const Writing *writing)
{
    const Source *source = writing->source;
    const Site *site = writing->site;
    const Comment above = comment_above(source, site->extent.start, BOND_NEARBY);
    g_autofree char *disabled = span_text(source, site->span);
    const char *name = disabled + disabled_prefix_length(source, site->span, writing->finding->rule->prefix);

    put_above(writing, above.count ? comment_at(source, above.first).start : site->extent.start,
              interned("#if %s\n%s#define " GTEST_MAYBE "%s %s\n#else\n#define " GTEST_MAYBE "%s %s\n#endif\n",
                       writing->narrowing.condition, note_line(writing, ""), name, disabled, name, name));
    put(writing, site->span, interned(GTEST_MAYBE "%s", name));
}

/* A comment on the #endif that repeats the condition has to go on doing so. */
static void rename_end(const Writing *writing, const char *before, const char *after)
{
    const Source *source = writing->source;
    const Branch *last = branch_at(source, writing->site->branch);
    g_autoptr(GPtrArray) names = guard_names(before);

    last = last->next == NONE ? last : branch_at(source, last->next);

    const Comment comment = comment_trailing(source, directive_at(source, last->close)->span.end, BOND_NEARBY);
    g_autofree char *text = comment_text(source, comment);
    if (comment.count == 1 && names->len && strstr(text, names->pdata[0]))
        put(writing, comment_at(source, comment.first), interned("// %s", after));
}

/* What stands in an #else gets smaller as the #if before it grows. */
static void shrink_guard(const Writing *writing, const Form *form)
{
    const Source *source = writing->source;
    const Branch *own = branch_at(source, writing->site->branch);
    const int edited = condition_of_branch(source, writing->site->branch) ? writing->site->branch : own->head;
    const Directive *directive = directive_at(source, branch_at(source, edited)->open);
    const char *before = condition_of_branch(source, edited);
    const char *after = edited == writing->site->branch ? guard_within(before, writing->narrowing.condition)
                                                        : guard_or(before, guard_not(writing->narrowing.condition));

    put(writing, (Span){directive_word(source, directive, 1).start, directive->span.end},
        interned("%s %s", edited == own->head ? "if" : "elif", after));
    rename_end(writing, before, after);

    /* A test's class may stand before it in the branch. */
    const guint first = own->first < own->end && !kind_of(writing->finding)->is_test
                            ? token_at(source, own->first)->span.start
                            : form->region.start;
    if (own->first == own->end && writing->site->shape == SHAPE_COMPILED_OUT) {
        const guint end = directive_at(source, own->close)->span.start;

        put_above(writing, end, note_line(writing, indent_of_line(source, source_next_line(source, form->region.end))));
    } else {
        put_above(writing, marks_above_directives(source, first), note_line(writing, indent_of_line(source, first)));
    }
}

static const char *neutral_reason(const Writing *writing)
{
    const GPtrArray *names = writing->rewrite->rules->sdk_names;

    if (!writing->finding->sdk_version)
        return "known failure";
    return interned("fails since %s%sSDK %s", names->len ? (const char *)names->pdata[0] : "", names->len ? " " : "",
                    writing->finding->sdk_version);
}

static void mend_reason(const Writing *writing, const SiteEdit *edit)
{
    const Site *site = writing->site;
    const char *reason = writing->finding->stated_reason;
    Range strings = {site->anchor + 1, NONE};

    if (!reason || !excuses_refuted(writing->rewrite->rules, edit, reason))
        return;
    while (strings.first < site->range.last && token_at(writing->source, strings.first)->kind != TOKEN_STRING)
        strings.first++;
    for (strings.last = strings.first; token_at(writing->source, strings.last + 1)->kind == TOKEN_STRING;)
        strings.last++;
    if (token_at(writing->source, strings.first)->kind == TOKEN_STRING &&
        token_in(writing->source, strings.last + 1, ", ) } ;") &&
        writing->source->text[token_at(writing->source, strings.first)->span.start] == '"')
        rewrite_replace(writing->rewrite, strings, interned("\"%s\"", neutral_reason(writing)));
}

/* Each statement under its note, as whole lines. */
static const char *skip_lines(const Writing *writing, const SiteEdit *edit, const char *indent)
{
    const char *stated = writing->finding->stated_reason;
    const char *reason =
        stated && !excuses_refuted(writing->rewrite->rules, edit, stated) ? stated : neutral_reason(writing);
    g_auto(GStrv) statements = g_strsplit(writing->narrowing.skips, "\n", -1);
    g_autoptr(GString) lines = g_string_new(NULL);

    for (char **statement = statements; *statement; statement++) {
        g_autoptr(GString) text = g_string_new(*statement);

        g_string_replace(text, "{reason}", reason, 0);
        g_string_append_printf(lines, "%s%s%s%s\n", note_line(writing, indent), indent, text->str,
                               strchr(";}", text->str[text->len - 1]) ? "" : ";");
    }
    return intern(lines->str);
}

/* After the opening brace; if twin headers each have one, after their #endif. */
static guint start_of_body(const Source *source, const Test *test)
{
    const int outside = token_at(source, test->end)->branch;
    guint start = token_at(source, test->body)->span.end;

    for (int i = token_at(source, test->body)->branch; i != NONE && i != outside; i = branch_at(source, i)->parent)
        for (int twin = i; twin != NONE; twin = branch_at(source, twin)->next)
            start = directive_at(source, branch_at(source, twin)->close)->span.end;
    return start;
}

static gboolean write_skips(const Writing *writing, SiteEdit *edit)
{
    const Source *source = writing->source;
    const Site *site = writing->site;

    if (site->shape == SHAPE_SKIP) {
        const char *indent = indent_at(source, site->extent.start);
        const char *lines = skip_lines(writing, edit, indent);
        const gsize note = strlen(note_line(writing, indent));

        put_before(writing, marks_above_directives(source, site->extent.start), note_line(writing, indent));
        put(writing, site->extent,
            interned("%.*s", (int)(strlen(lines) - note - strlen(indent) - 1), lines + note + strlen(indent)));
        return TRUE;
    }
    if (!kind_of(writing->finding)->rewrite(writing->rewrite, edit))
        return FALSE;

    const guint start = start_of_body(source, site->test);
    put_after(
        writing, start,
        skip_lines(writing, edit, indent_at(source, token_at(source, source_token_after(source, start))->span.start)));
    return TRUE;
}

gboolean narrowing_rewrite(Rewrite *rewrite, SiteEdit *edit)
{
    const Finding *finding = edit->finding;
    const Writing writing = {rewrite, rewrite->source, finding, finding->site, narrowing_from_text(edit->detail)};
    const Form form = form_of(finding, rewrite->findings, edit->fallback);

    if (writing.narrowing.skips)
        return form_is_skippable(finding) ? write_skips(&writing, edit)
                                          : rewrite_refuse(edit, "no skip can take its place");
    if (!writing.narrowing.condition || form.kind == FORM_NONE)
        return rewrite_refuse(edit, "%s", form.obstacle ? form.obstacle : "no condition is given");
    if (form.fallback != FALLBACK_GUESSED && edit->fallback != FALLBACK_GUESSED && form.fallback != edit->fallback)
        return rewrite_refuse(edit, "the other targets would not get the default that was tried");
    if (form.kind == FORM_GUARD)
        shrink_guard(&writing, &form);
    else if (form.kind == FORM_MAYBE)
        write_maybe(&writing);
    else
        write_if(&writing, &form);
    mend_reason(&writing, edit);
    return TRUE;
}
