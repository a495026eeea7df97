/* For `doctor`: one round trip in which each batch target with a `submit` says what it is and lists its tests. */
#pragma once
#include "tool/sweep/batch/task.h"

/* `failure` is NULL if all went well. */
typedef void (*CheckupVisitor)(const Cell *cell, const CellRecord *record, const char *failure, gpointer data);

/* The workspace has to hold the builds of the commit as it stands. */
gboolean checkup_run(const Config *config, Workspace *workspace, CheckupVisitor visit, gpointer data, GError **error);
