/* The steps that a bundle's plan is made of. A step names an action, and the label to go on at if that passes and if it
 * fails. run.sh and run.ps1 both have these actions:
 *
 *   attempt STEP COMMAND         makes one run
 *   rounds STEP LETTER VALUE LEAST [MOST TIME]
 *                                runs each item LEAST times, and on up to MOST while TIME lasts, until one fails. An
 *                                empty VALUE is the chosen one.
 *   each STEP LETTER VALUE       runs each item once, whatever comes of it
 *   again                        repeats the last run
 *   without_deaths JOINER MOST   repeats a whole run that left no report, each time less the test that began last
 *   built                        hands on what the build script left
 *   has_hung, blame              asks about the last run; makes it the task's failure in junit.xml
 *   keep_hits, keep_listing      remember the last run's hits, or its output, for the suite's later tasks
 *   hear LINE, was_heard LABELS  add to those hits, and ask about them
 *   take_hitters LABELS SEPARATORS FORMS, take_listed PATTERN MASKS INDENT REMARK, take_if_hit LABELS ITEM
 *                                make the items, from the hits, the listing or the last run; see HwNaming
 *   has_tests                    whether there are items
 *   choose VALUE                 sets the chosen value
 *   choose_reported LABEL MOST MARK
 *                                chooses the text that follows LABEL in the hits, unless it sorts after MOST
 *   search LETTER LADDER FAILS HOLDS [RELATIVE]
 *                                halves its way to the first row of the file `ladders` at which all items pass. With
 *                                RELATIVE, the chosen value is appended to each row's.
 *   choose_up_to RUNG VALUE      if that row is not after RUNG, chooses VALUE, or without one the row's second value
 *   remove_leftovers, executable FILE, close_bundle HOW
 *
 * An item is a number or "=TEST". With a LETTER before it, it names a command of the plan: "t0", or "t" for that test.
 */
#pragma once
#include "tool/sweep/batch/script.h"
#include "tool/sweep/batch/task.h"
#include "tool/sweep/proof/ladder.h"

/* Labels that every task has. A jump goes forwards only. */
#define NEXT "next"
#define END "end"

typedef struct {
    int first, last;
    gboolean used;
} Rungs;

typedef struct {
    const Script *script;
    const Executor *executor;
    const Task *task;
    Rungs rungs[LADDER_COUNT]; /* that the plan's searches need */
} Steps;

/* The action's words follow, up to a NULL. */
void steps_add(const Steps *steps, const char *if_passed, const char *if_failed, ...) G_GNUC_NULL_TERMINATED;
void steps_label(const Steps *steps, const char *label);

/* Defines the job's command under this name, and takes the job over. `exact` is as for task_words. */
void steps_define(const Steps *steps, const char *name, Job *job, gboolean exact);

/* The file `ladders`: a row "LADDER RUNG VALUE VALUE_TO_WRITE" for each of the rungs. */
GString *steps_ladders(const Steps *steps);

/* Numbers as words. A time is cut to what a shell with 32 bits can count. */
const char *steps_number(gint64 number);
const char *steps_seconds(double seconds);
const char *steps_hundredths(double seconds);
