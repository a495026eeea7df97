#include "tool/sweep/batch/script.h"

#include "hw/words.h"
#include "tool/base/pattern.h"
#include "tool/base/text.h"
#include <string.h>

static const char *const variables[][2] = {{HW_BUNDLE_ROOT, "root"},
                                           {CHOSEN_TEST, "test"},
                                           {CHOSEN_FIRST, "first"},
                                           {CHOSEN_REST, "rest"},
                                           {CHOSEN_VALUE, "value"}};

Script script_new(const HwTarget *target)
{
    return (Script){g_string_new(NULL), g_strcmp0(target->os, "windows") == 0};
}

void script_clear(Script *script)
{
    g_string_free(script->text, TRUE);
}

const char *script_ending(const HwTarget *target)
{
    return g_strcmp0(target->os, "windows") == 0 ? "ps1" : "sh";
}

/* PowerShell ends a text at a curly quote too. */
static GString *escaped(const Script *script, const char *word)
{
    static const char *const quotes[] = {"'", "\u2018", "\u2019", "\u201a", "\u201b"};
    GString *text = g_string_new(word);

    if (!script->powershell)
        g_string_replace(text, "'", "'\\''", 0);
    for (gsize i = 0; script->powershell && i < G_N_ELEMENTS(quotes); i++)
        g_string_replace(text, quotes[i], interned("%s%s", quotes[i], quotes[i]), 0);
    return text;
}

void script_set(const Script *script, const char *variable, const char *text)
{
    g_autoptr(GString) quoted = escaped(script, text);

    g_string_append_printf(script->text, script->powershell ? "$%s = '%s'\n" : "%s='%s'\n", variable, quoted->str);
}

/* `joined` says that the word has a variable of the script in it. One of the environment is still to be filled in. */
static void add_word(const Script *script, const char *quoted, gboolean joined)
{
    const gboolean grouped = script->powershell && (joined || strstr(quoted, HW_VARIABLE_START));

    g_string_append_printf(script->text, grouped ? " ('%s')" : " '%s'", quoted);
}

void script_call_valist(const Script *script, const char *function, va_list words)
{
    g_string_append(script->text, function);
    for (const char *word; (word = va_arg(words, const char *));) {
        g_autoptr(GString) text = escaped(script, word);

        add_word(script, text->str, FALSE);
    }
    g_string_append_c(script->text, '\n');
}

void script_call(const Script *script, const char *function, ...)
{
    va_list words;

    va_start(words, function);
    script_call_valist(script, function, words);
    va_end(words);
}

static void add_launch(const Script *script, const char *function, const GPtrArray *words)
{
    g_string_append_printf(script->text, "    %s", function);
    EACH (const char, word, words) {
        g_autoptr(GString) text = escaped(script, word);
        guint joints = 0;

        for (gsize i = 0; i < G_N_ELEMENTS(variables); i++)
            joints += g_string_replace(text, variables[i][0],
                                       interned(script->powershell ? "' + $%s + '" : "'\"$%s\"'", variables[i][1]), 0);
        add_word(script, text->str, joints > 0);
    }
    g_string_append_c(script->text, '\n');
}

void script_define(const Script *script, const char *name, const HwWords *words)
{
    g_string_append_printf(script->text, script->powershell ? "function %s {\n" : "%s() {\n", name);
    if (words->flags->len)
        script_call(script, "    write_flags", words->flags->str, NULL);
    add_launch(script, "launch", words->run);
    if (words->clean_up->len)
        add_launch(script, "afterwards", words->clean_up);
    g_string_append(script->text, "}\n");
}

void script_finish(const Script *script)
{
    GString *text = script->text;
    g_auto(Script) start = {g_string_new(NULL), script->powershell};

    for (char *name; (name = pattern_capture(PATTERN(HW_VARIABLE_START "(\\w+?)" HW_VARIABLE_END), text->str));
         g_free(name)) {
        g_string_replace(text, interned(HW_VARIABLE_START "%s" HW_VARIABLE_END, name),
                         interned(script->powershell ? "' + $env:%s + '" : "'\"$%s\"'", name), 0);
        if (g_getenv(name))
            script_call(&start, "needs_variable", name, NULL);
    }
    g_string_prepend(text, start.text->str);
}
