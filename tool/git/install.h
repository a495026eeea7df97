/* Installs `unskip hook` as the repository's pre-commit hook. */
#pragma once
#include "tool/git/repo.h"

/* Follows core.hooksPath and keeps an existing hook running. Returns what it did, in a sentence. */
char *install_hook(const Repo *repo, GError **error);
