/* Writes a bundle's `plan.sh` or `plan.ps1`. It is data for run.sh or run.ps1: settings, commands, and each task's
 * steps. Every limit and rule that a script goes by is set here. */
#pragma once
#include "tool/sweep/batch/script.h"
#include "tool/sweep/batch/task.h"

/* `programs` are the bundle's files that have to be executable. Gives the text of the file `ladders`. */
GString *plan_script_write(const Script *script, const Executor *executor, const Bundle *bundle,
                           const GPtrArray *programs);
