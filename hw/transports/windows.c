/* Scripts for Windows PowerShell 5.1 and later. The login shell may be cmd or PowerShell, so the reader's command line
 * holds no character that either would touch. A script travels as one line of base64, and so does each text in it. */
#include "hw/transports/shell.h"
#include <string.h>

#define READER                                                                                                         \
    "powershell -NoProfile -NonInteractive -Command \"Invoke-Expression ([Text.Encoding]::UTF8.GetString("             \
    "[Convert]::FromBase64String([Console]::In.ReadLine())))\""

static void add_text(GString *script, const char *before, const char *text, const char *after)
{
    g_autofree char *encoded = g_base64_encode((const guchar *)text, strlen(text));

    g_string_append_printf(script, "%s(Text '%s')%s", before, encoded, after);
}

static GString *begin(const char *word)
{
    GString *script = g_string_new(NULL);

    g_string_printf(script,
                    "$ErrorActionPreference = 'Stop'\n"
                    "$out = [Console]::OpenStandardOutput()\n"
                    "function Text($code) { [Text.Encoding]::UTF8.GetString([Convert]::FromBase64String($code)) }\n"
                    "function Put($bytes) { $out.Write($bytes, 0, $bytes.Length); $out.Flush() }\n"
                    "function Say($text) { Put ([Text.Encoding]::UTF8.GetBytes($text)) }\n"
                    "function Mark($what) { Say \"%s $what`n\" }\n"
                    "function Send($path) { if ([IO.File]::Exists($path)) { Put ([IO.File]::ReadAllBytes($path)) } }\n",
                    word);
    return script;
}

static GBytes *end(GString *script)
{
    g_string_append(script, "Mark 'end'\n[Environment]::Exit(0)\n");

    g_autofree char *encoded = g_base64_encode((const guchar *)script->str, script->len);
    return g_string_free_to_bytes(g_string_append_c(g_string_assign(script, encoded), '\n'));
}

/* Quotes as CommandLineToArgvW reads: backslashes are doubled only before a quote. */
static void add_argument(GString *line, const char *word)
{
    g_string_append(line, line->len ? " \"" : "\"");
    for (const char *at = word;; at++) {
        const gsize slashes = strspn(at, "\\");

        at += slashes;
        for (gsize i = 0; i < (*at == '"' || !*at ? 2 * slashes : slashes); i++)
            g_string_append_c(line, '\\');
        if (!*at)
            break;
        g_string_append_printf(line, "%s%c", *at == '"' ? "\\" : "", *at);
    }
    g_string_append_c(line, '"');
}

static GBytes *run(const HwCommand *command, const char *word)
{
    GString *script = begin(word);
    g_autoptr(GString) arguments = g_string_new(NULL);

    for (guint i = 1; i < command->argv->len; i++)
        add_argument(arguments, command->argv->pdata[i]);
    add_text(script, "$scratch = ", command->scratch, "\n");
    g_string_append(script, "if ([IO.Directory]::Exists($scratch)) { [IO.Directory]::Delete($scratch, $true) }\n"
                            "[void][IO.Directory]::CreateDirectory(\"$scratch/" HW_TMP_DIRECTORY "\")\n"
                            "$info = New-Object Diagnostics.ProcessStartInfo\n"
                            "$info.UseShellExecute = $false\n"
                            "$info.RedirectStandardInput = $true\n"
                            "$info.RedirectStandardError = $true\n");
    if (command->flags && command->flags->len)
        add_text(script, "[IO.File]::WriteAllText(\"$scratch/" HW_FLAGS_FILE "\", ", command->flags->str, ")\n");
    add_text(script, "$info.FileName = ", command->argv->pdata[0], "\n");
    add_text(script, "$info.Arguments = ", arguments->str, "\n");
    add_text(script, "$info.WorkingDirectory = ", command->directory, "\n");
    g_string_append(script, "[void][IO.Directory]::CreateDirectory($info.WorkingDirectory)\n");
    for (const char *const *name = command->unset; name && *name; name++)
        g_string_append_printf(script, "$info.EnvironmentVariables.Remove('%s')\n", *name);
    EACH (const char, pair, command->env) {
        g_autofree char *name = g_strndup(pair, strcspn(pair, "="));

        add_text(script, "$info.EnvironmentVariables[", name, "] = ");
        add_text(script, "", pair + strcspn(pair, "=") + 1, "\n");
    }
    add_text(script, "Mark 'start'\n$program = ", command->program ? command->program : "", "\n");
    g_string_append(script,
                    "if ($program -and -not [IO.File]::Exists($program)) { $status = 'missing' } else {\n"
                    "$test = [Diagnostics.Process]::Start($info)\n"
                    "$test.StandardInput.Close()\n"
                    "$copying = $test.StandardError.BaseStream.CopyToAsync($out)\n"
                    "$lifeline = [Console]::OpenStandardInput().ReadAsync((New-Object byte[] 1), 0, 1)\n"
                    "while (-not $test.WaitForExit(100)) { if ($lifeline.IsCompleted) {\n"
                    "  try { $test.Kill($true) } catch { try { taskkill /T /F /PID $test.Id | Out-Null } catch {} }\n"
                    "} }\n"
                    "[void]$copying.Wait(2000)\n"
                    "$status = $test.ExitCode }\n"
                    "Mark \"status $status\"\n"
                    "Send \"$scratch/" HW_REPORT_FILE "\"\nMark 'next'\nSend \"$scratch/" HW_HITS_FILE "\"\n");
    return end(script);
}

static GBytes *inventory(const char *directory, const GPtrArray *names, const char *word)
{
    GString *script = begin(word);

    /* Neither goes through a junction or link, which may lead to somebody's data. */
    g_string_append(
        script, "function Remove($path) { if ([IO.Directory]::Exists($path)) { [IO.Directory]::Delete($path, $true) }\n"
                "  elseif ([IO.File]::Exists($path)) { [IO.File]::Delete($path) } }\n"
                "function List($path, $prefix) {\n"
                "  foreach ($item in ([IO.DirectoryInfo]$path).GetFileSystemInfos()) {\n"
                "    Say \"$prefix$($item.Name)`n\"\n"
                "    if ($item -is [IO.DirectoryInfo] -and -not "
                "$item.Attributes.HasFlag([IO.FileAttributes]::ReparsePoint)) {\n"
                "      List $item.FullName \"$prefix$($item.Name)/\" } } }\n");
    add_text(script, "$dir = [IO.Path]::GetFullPath(", directory, ").Replace('\\', '/')\n");
    g_string_append(script, "[void][IO.Directory]::CreateDirectory(\"$dir/build\")\n"
                            "[void][IO.Directory]::CreateDirectory(\"$dir/source\")\n");
    EACH (const char, name, names)
        add_text(script, "Remove (\"$dir/\" + ", name, ")\n");
    g_string_append(script, "Mark 'start'\nList $dir ''\n"
                            "Mark 'status 0'\nSay $dir\nMark 'next'\nSend \"$dir/" HW_MANIFEST_FILE "\"\n");
    return end(script);
}

static char *unpack(const char *directory)
{
    return g_strdup_printf("tar -xmf - -C \"%s\"", directory);
}

const HwShell hw_shell_windows = {READER, run, inventory, unpack};
