#include "tool/cli/generate.h"

#include "tool/base/embedded.h"
#include "tool/cli/flags.h"
#include <string.h>

static void add_man(GString *out, G_GNUC_UNUSED const Command *const *commands)
{
    for (const Flag *flag = flags; flag->name; flag++) {
        g_autofree char *choices = flag->type == FLAG_COMMA_LIST ? flag_choices(flag, ", ") : NULL;
        g_autofree char *users = flag->commands ? pattern_replace(PATTERN(" "), flag->commands, ", ") : NULL;

        g_string_append(out, ".TP\n");
        if (flag->short_form)
            g_string_append_printf(out, "\\fB%s\\fP, ", flag->short_form);
        g_string_append_printf(out, "\\fB--%s\\fP \\fI%s\\fP\n%s.\n", flag->name, flag->value ? flag->value : "",
                               flag->help);
        if (choices && *choices)
            g_string_append_printf(out, "They are %s.\n", choices);
        if (flag->details)
            g_string_append_printf(out, "%s\n", flag->details);
        if (users)
            g_string_append_printf(out, "For %s.\n", users);
    }
    g_string_replace(out, "-", "\\-", 0);
}

static void add_command_names(GString *out, const Command *const *commands)
{
    for (; *commands; commands++)
        g_string_append_printf(out, "%s ", (*commands)->name);
}

static void add_bash_flags(GString *out, const Command *command)
{
    for (const Flag *flag = flags; flag->name; flag++)
        if (flag_is_for(flag, command))
            g_string_append_printf(out, "--%s ", flag->name);
    g_string_append(out, "--help' ;;\n");
}

static void add_bash(GString *out, const Command *const *commands)
{
    add_command_names(g_string_append(out, "    '') echo '"), commands);
    add_bash_flags(g_string_append(out, "--version "), NULL);
    for (; *commands; commands++) {
        g_string_append_printf(out, "    %s) echo '", (*commands)->name);
        add_bash_flags(out, *commands);
    }
    for (const Flag *flag = flags; flag->name; flag++) {
        g_autofree char *choices = flag_choices(flag, " ");

        if (flag->value)
            g_string_append_printf(out, "    %s--%s) echo '%s' ;;\n",
                                   flag->short_form ? interned("%s | ", flag->short_form) : "", flag->name, choices);
    }
}

/* How zsh completes a flag's value. */
static const char *zsh_action(const Flag *flag)
{
    g_autofree char *choices = flag_choices(flag, " ");

    if (*choices)
        return flag->type == FLAG_COMMA_LIST ? interned("_sequence compadd - %s", choices) : interned("(%s)", choices);
    return g_str_equal(flag->value, "DIR") ? "_directories" : g_str_equal(flag->value, "FILE") ? "_files" : "";
}

static void add_zsh_flag(GString *out, const Flag *flag)
{
    g_autofree char *help = text_escape(flag->help, "[]:");
    g_autofree char *quoted =
        g_shell_quote(interned("[%s]%s", help, flag->value ? interned(":%s:%s", flag->value, zsh_action(flag)) : ""));

    g_string_append(out, flag->type == FLAG_TEXTS || flag->type == FLAG_COMMA_LIST ? "        '*'" : "        ");
    if (flag->short_form)
        g_string_append_printf(out, "'(%s --%s)'{%s,--%s}", flag->short_form, flag->name, flag->short_form, flag->name);
    else
        g_string_append_printf(out, "--%s", flag->name);
    g_string_append_printf(out, "%s\n", quoted);
}

static void add_zsh_flags(GString *out, const Command *command)
{
    g_string_append_printf(out, "    '%s') reply=(\n", command ? command->name : "");
    for (const Flag *flag = flags; flag->name; flag++)
        if (flag_is_for(flag, command))
            add_zsh_flag(out, flag);
}

static void add_zsh(GString *out, const Command *const *commands)
{
    add_zsh_flags(out, NULL);
    add_command_names(g_string_append(out, "        '1:command:("), commands);
    g_string_append(out, ")') ;;\n");
    for (; *commands; commands++) {
        const char *usage = (*commands)->usage;

        add_zsh_flags(out, *commands);
        g_string_append_printf(out, "        %s%s) ;;\n",
                               g_str_has_prefix(usage, "DIR") ? "'1:directory:_directories' " : "",
                               pattern_in(PATTERN("PATH|FILE"), usage) ? "'*:path:_files'"
                               : strstr(usage, "ID")                   ? "'*:id:'"
                                                                       : "");
    }
}

Status generate(const char *what, const Command *const *commands)
{
    static const struct {
        const char *name, *template, *mark;
        void (*add)(GString *out, const Command *const *commands);
    } files[] = {{"man", "tool/docs/unskip.1.in", ".\\\" GENERATED\n", add_man},
                 {"bash", "tool/packaging/completion.bash", "    # GENERATED\n", add_bash},
                 {"zsh", "tool/packaging/completion.zsh", "    # GENERATED\n", add_zsh}};

    for (gsize i = 0; i < G_N_ELEMENTS(files); i++) {
        if (!g_str_equal(files[i].name, what))
            continue;

        g_autoptr(GString) text = g_string_new(embedded_text(files[i].template));
        g_autoptr(GString) part = g_string_new(NULL);
        files[i].add(part, commands);
        g_string_replace(text, files[i].mark, part->str, 1);
        return cli_write(text, NULL) ? STATUS_DONE : STATUS_OUTSIDE_FAILED;
    }
    diagnose("unskip: --generate: '%s' is not one of man, bash, zsh", what);
    return STATUS_BAD_INPUT;
}
