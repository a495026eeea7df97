#include "tool/scan/stored.h"

#include "tool/model/learned_rules.h"

/* A learned rule is a pack's rule with some members changed, and shares its `id`. */
static void pack_rule(GString *out, const Rules *rules, const Rule *rule)
{
    EACH (const Rule, own, rules->rules)
        if (own->id == rule->id)
            pack_number(out, own_index);
    pack_number(out, rule->learned != NULL);
    if (!rule->learned)
        return;
    for (const gsize *member = learned_texts; *member; member++)
        pack_text(out, G_STRUCT_MEMBER(const char *, rule, *member));
    for (const gsize *member = learned_numbers; *member; member++)
        pack_number(out, G_STRUCT_MEMBER(guint, rule, *member));
}

static const Rule *unpack_rule(Unpacking *in, const Rules *rules)
{
    const Rule *own = rules->rules->pdata[unpack_number(in)];

    if (!unpack_number(in))
        return own;

    g_autoptr(LearnedRules) lessons = learned_rules_new();
    Rule model = *own;
    for (const gsize *member = learned_texts; *member; member++)
        G_STRUCT_MEMBER(const char *, &model, *member) = intern(unpack_text(in));
    for (const gsize *member = learned_numbers; *member; member++)
        G_STRUCT_MEMBER(guint, &model, *member) = unpack_number(in);
    learned_rules_add_rule(lessons, rules, model);
    return lessons->rules->pdata[0];
}

static void pack_finding(GString *out, const Rules *rules, const Finding *finding)
{
    for (const FindingField *field = finding_fields; field->size; field++) {
        gconstpointer member = G_STRUCT_MEMBER_P(finding, field->offset);

        if (field->type == FINDING_TEXT || field->type == FINDING_INTERNED)
            pack_text(out, *(const char *const *)member);
        else if (field->type == FINDING_LIST)
            pack_texts(out, *(const GPtrArray *const *)member);
        else if (field->type == FINDING_RULE)
            pack_rule(out, rules, *(const Rule *const *)member);
        else
            pack_bytes(out, member, field->size);
    }
}

static Finding *unpack_finding(Unpacking *in, const Rules *rules)
{
    Finding *finding = finding_new();

    for (const FindingField *field = finding_fields; field->size; field++) {
        gpointer member = G_STRUCT_MEMBER_P(finding, field->offset);

        if (field->type == FINDING_TEXT)
            *(char **)member = g_strdup(unpack_text(in));
        else if (field->type == FINDING_INTERNED)
            *(const char **)member = intern(unpack_text(in));
        else if (field->type == FINDING_LIST)
            unpack_texts(in, *(GPtrArray **)member);
        else if (field->type == FINDING_RULE)
            *(const Rule **)member = unpack_rule(in, rules);
        else
            unpack_into(in, member, field->size);
    }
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
