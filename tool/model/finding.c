#include "tool/model/finding.h"

#include "tool/model/rules.h"
#include <math.h>
#include <string.h>

const char *const kind_names[] = {"disabled-test", "tolerance", "broken-test", "skip", NULL};

#define ROW(type, name, key) {FINDING_##type, offsetof(Finding, name), sizeof(FINDING_TYPE_##type), key},
const FindingField finding_fields[] = {FINDING_FIELDS(ROW){0}};

Finding *finding_new(void)
{
    Finding *finding = g_new0(Finding, 1);

    for (const FindingField *field = finding_fields; field->size; field++) {
        if (field->type == FINDING_LIST)
            G_STRUCT_MEMBER(GPtrArray *, finding, field->offset) = strings_new();
        else if (field->type == FINDING_NUMBER)
            G_STRUCT_MEMBER(double, finding, field->offset) = NAN;
    }
    return finding;
}

void finding_free(Finding *finding)
{
    for (const FindingField *field = finding_fields; field->size; field++) {
        if (field->type == FINDING_LIST)
            g_ptr_array_unref(G_STRUCT_MEMBER(GPtrArray *, finding, field->offset));
        else if (field->type == FINDING_TEXT)
            g_free(G_STRUCT_MEMBER(char *, finding, field->offset));
    }
    if (finding->site)
        finding->site_free(finding->site);
    g_free(finding);
}

gboolean finding_is_bound(const Finding *finding)
{
    return finding->value && !finding->rule->default_value;
}

gboolean finding_names_launch(const Finding *finding, const char *name)
{
    if (!finding->launch || !name || !strstr(finding->launch, "${"))
        return name && g_strcmp0(finding->launch, name) == 0;

    g_autofree char *glob = pattern_replace(PATTERN("\\$\\{(?:[^{}]|(?R))*\\}"), finding->launch, "*");
    return glob && g_pattern_match_simple(glob, name);
}

GPtrArray *findings_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)finding_free);
}

static int compare_places(gconstpointer left, gconstpointer right)
{
    const Finding *a = *(Finding *const *)left;
    const Finding *b = *(Finding *const *)right;
    const int by_file = strcmp(a->file, b->file);

    if (by_file)
        return by_file;
    return a->line != b->line ? (int)a->line - (int)b->line : (int)a->column - (int)b->column;
}

void findings_sort(GPtrArray *findings)
{
    g_ptr_array_sort(findings, compare_places);
}

GPtrArray *findings_by_file(const GPtrArray *findings)
{
    GPtrArray *files = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    GPtrArray *current = NULL;

    EACH (Finding, finding, findings) {
        if (!current || !g_str_equal(((Finding *)current->pdata[0])->file, finding->file)) {
            current = g_ptr_array_new();
            g_ptr_array_add(files, current);
        }
        g_ptr_array_add(current, finding);
    }
    return files;
}

double literal_value(const char *literal)
{
    const Pattern *decimal =
        PATTERN("\\A(?!0[0-9']+[uUlL]*\\z)(?:\\d[\\d']*\\.?[\\d']*|\\.\\d[\\d']*)(?:[eE][-+]?\\d+)?[fFuUlL]{0,3}\\z");

    if (!pattern_in(decimal, literal))
        return NAN;

    g_autoptr(GString) digits = g_string_new(literal);
    g_string_replace(digits, "'", "", 0);
    const double value = g_ascii_strtod(digits->str, NULL);
    return isfinite(value) ? value : NAN;
}

static void trim_zeros(char *number)
{
    char *end = number + strlen(number);

    while (strchr(number, '.') && end[-1] == '0')
        *--end = '\0';
}

char *literal_format(const char *literal, double value, gboolean integer)
{
    const char *suffix = literal + strspn(literal, "0123456789'.eE+-");
    const char *exponent = strpbrk(literal, "eE");
    const int power = value > 0 ? (int)floor(log10(value) + 1e-9) : 0;
    char digits[G_ASCII_DTOSTR_BUF_SIZE * 10];
    g_autofree char *format = g_strdup_printf("%%.%df", exponent ? 2 : CLAMP(2 - power, 1, 60));

    if (integer)
        return g_strdup_printf("%.0f%s%s", value, strpbrk(suffix, "fF") ? ".0" : "", suffix);
    g_ascii_formatd(digits, sizeof digits, format, exponent ? value / pow(10, power) : value);
    trim_zeros(digits);
    if (exponent && value > 0) {
        if (g_str_has_suffix(digits, "."))
            digits[strlen(digits) - 1] = '\0';
        return g_strdup_printf("%s%c%d%s", digits, *exponent, power, suffix);
    }
    return g_strconcat(digits, g_str_has_suffix(digits, ".") ? "0" : "", strpbrk(literal, ".eE") ? suffix : "", NULL);
}
