/* The words that pass between unskip and a probed program. tool/probes/probe.inc is the program's side.
 *
 * unskip sends settings, as "key=value," in UNSKIP_SET. The program answers with labels, each with the test that was
 * running. A label X is often followed by X+ once what it began is complete. Where some instance of a test has X and
 * never X+, the test's result gets X- as well. */
#pragma once

#define SETTINGS_VARIABLE "UNSKIP_SET"
#define SETTING_OBSERVE "observe=on" /* report every place that is reached, not only those that are set */
#define SETTING_TABLE "table=on"     /* report the stamp, the facts and what was compiled */
#define SETTING_BRIEF "brief=on"     /* end a test soon after its first failure */

/* A tolerance's setting is a number, or "@BITS" for a default as LABEL_DEFAULT gives it, or "5e-1@BITS" for half of
 * that. So a bundle's script can hand on a default that it cannot read. */
#define SETTING_BITS "@"

#define LABEL_DONE "+"
#define LABEL_UNDONE "-"

/* The table. */
#define LABEL_ANSWER "answer"    /* the probes work in this program, whether or not it holds a finding */
#define LABEL_STAMP "stamp:"     /* and the stamp of the tree that it was built from */
#define LABEL_FACT "is:"         /* and a tag, such as gcc or 64-bit */
#define LABEL_COMPILER "by:"     /* and its version */
#define LABEL_COMPILED "in:"     /* and a file, branch or disjunct */
#define LABEL_DEFAULT "default:" /* and a key, `=`, and the bits of a double in hexadecimal */

/* What a test did. Each is followed by a place, but for the first. */
#define LABEL_TEST "test"      /* done at its first assertion */
#define LABEL_BODY "body:"     /* done when its last check has run */
#define LABEL_HELPER "helper:" /* done when a helper did not go round its checks */
#define LABEL_DEATH "death:"   /* done when the child process gets to the statement */
#define LABEL_AFTER "after:"   /* done at the first assertion after a skip that was switched off */
