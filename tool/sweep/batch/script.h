/* The scripts that differ from bundle to bundle are lists of calls, and this writes them for sh or PowerShell. */
#pragma once
#include "hw/batch.h"

/* In a command, these stand for what the device chooses: a test, its name before and after the joint, and a value. */
#define CHOSEN_TEST "unskip0chosen0test"
#define CHOSEN_FIRST "unskip0chosen0first"
#define CHOSEN_REST "unskip0chosen0rest"
#define CHOSEN_VALUE "unskip0chosen0value"

typedef struct {
    GString *text;
    gboolean powershell;
} Script;

Script script_new(const HwTarget *target);
void script_clear(Script *script);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Script, script_clear)

/* "sh" or "ps1". */
const char *script_ending(const HwTarget *target);

/* Sets a variable of the script to a text. */
void script_set(const Script *script, const char *variable, const char *text);

/* Adds a call with the words up to a NULL, each of which stays text. */
void script_call(const Script *script, const char *function, ...) G_GNUC_NULL_TERMINATED;
void script_call_valist(const Script *script, const char *function, va_list words);

/* Defines a function that launches the command, with the script's variables for the words that stand for them. */
void script_define(const Script *script, const char *name, const HwWords *words);

/* Makes the script take from its own environment what hw_leave_variables left. It begins by asking for those that are
 * set here. */
void script_finish(const Script *script);
