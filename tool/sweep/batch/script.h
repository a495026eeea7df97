/* The scripts that differ from bundle to bundle are lists of calls, and this writes them for sh or PowerShell. */
#pragma once
#include "hw/batch.h"

typedef struct {
    GString *text;
    gboolean powershell;
} Script;

Script script_new(const HwTarget *target);
void script_clear(Script *script);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Script, script_clear)

/* "sh" or "ps1". */
const char *script_ending(const HwTarget *target);

/* Adds a call with the words up to a NULL, each of which stays text. */
void script_call(const Script *script, const char *function, ...) G_GNUC_NULL_TERMINATED;

/* Defines a function that launches the command, with the script's variables for the words that stand for them. */
void script_define(const Script *script, const char *name, const HwWords *words);
