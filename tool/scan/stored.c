#include "tool/scan/stored.h"

#include "tool/model/learned_rules.h"

/* A learned rule is a pack's rule with some members changed, and shares its `id`. */
static void pack_rule(GString *out, const Rules *rules, const Rule *rule)
{
    EACH (const Rule, own, rules->rules)
        if (own->id == rule->id)
            pack_number(out, own_index);
    pack_text(out, rule->learned);
    if (!rule->learned)
        return;
    pack_text(out, rule->default_value);
    pack_text(out, rule->defined_in);
    pack_text(out, rule->plain_macro);
    pack_number(out, rule->matcher);
    pack_number(out, (guint)rule->position);
    pack_number(out, (guint)rule->through_helpers);
    pack_number(out, (guint)rule->except_usual);
    pack_number(out, (guint)rule->conditional);
    pack_number(out, (guint)rule->states_fault);
    pack_number(out, (guint)rule->has_own_default);
    pack_number(out, (guint)rule->numbered_last);
}

static const Rule *unpack_rule(Unpacking *in, const Rules *rules)
{
    const Rule *own = rules->rules->pdata[unpack_number(in)];
    const char *learned = unpack_text(in);

    if (!learned)
        return own;

    g_autoptr(LearnedRules) lessons = learned_rules_new();
    Rule model = *own;
    model.learned = intern(learned);
    model.default_value = (char *)intern(unpack_text(in));
    model.defined_in = intern(unpack_text(in));
    model.plain_macro = intern(unpack_text(in));
    model.matcher = unpack_number(in);
    model.position = (int)unpack_number(in);
    model.through_helpers = (gboolean)unpack_number(in);
    model.except_usual = (gboolean)unpack_number(in);
    model.conditional = (gboolean)unpack_number(in);
    model.states_fault = (gboolean)unpack_number(in);
    model.has_own_default = (gboolean)unpack_number(in);
    model.numbered_last = (gboolean)unpack_number(in);
    learned_rules_add_rule(lessons, rules, model);
    return lessons->rules->pdata[0];
}

static void pack_finding(GString *out, const Rules *rules, const Finding *finding)
{
    pack_rule(out, rules, finding->rule);
    pack_text(out, finding->id);
    pack_bytes(out, &finding->number, sizeof finding->number);
    pack_number(out, finding->kind);
    pack_number(out, finding->line);
    pack_number(out, finding->column);
    pack_number(out, (guint)finding->kept);
    pack_number(out, (guint)finding->excused);
    pack_number(out, (guint)finding->says_flaky);
    for (const gsize *member = finding_texts; *member; member++)
        pack_text(out, G_STRUCT_MEMBER(const char *, finding, *member));
    for (const gsize *member = finding_lists; *member; member++)
        pack_texts(out, G_STRUCT_MEMBER(const GPtrArray *, finding, *member));
}

static Finding *unpack_finding(Unpacking *in, const Rules *rules)
{
    Finding *finding = finding_new();

    finding->rule = unpack_rule(in, rules);
    finding->id = intern(unpack_text(in));
    unpack_into(in, &finding->number, sizeof finding->number);
    finding->kind = unpack_number(in);
    finding->line = unpack_number(in);
    finding->column = unpack_number(in);
    finding->kept = (gboolean)unpack_number(in);
    finding->excused = (gboolean)unpack_number(in);
    finding->says_flaky = (gboolean)unpack_number(in);
    for (const gsize *member = finding_texts; *member; member++)
        G_STRUCT_MEMBER(char *, finding, *member) = g_strdup(unpack_text(in));
    for (const gsize *member = finding_lists; *member; member++)
        unpack_texts(in, G_STRUCT_MEMBER(GPtrArray *, finding, *member));
    return finding;
}

/* Most files have nothing, and take no bytes. */
void stored_pack(GString *out, const Rules *rules, const Scan *found)
{
    if (!found->findings->len && !found->warnings->len && !found->hints->len)
        return;
    pack_number(out, found->findings->len);
    EACH (const Finding, finding, found->findings)
        pack_finding(out, rules, finding);
    pack_texts(out, found->warnings);
    pack_texts(out, found->hints);
}

void stored_unpack(Unpacking in, const Rules *rules, Scan *into)
{
    for (guint left = unpack_number(&in); left; left--)
        g_ptr_array_add(into->findings, unpack_finding(&in, rules));
    unpack_texts(&in, into->warnings);
    unpack_texts(&in, into->hints);
}

gboolean stored_has_findings(Unpacking in)
{
    return unpack_number(&in) > 0;
}
