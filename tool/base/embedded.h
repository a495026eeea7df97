/* Files built into the binary (rule packs, presets, templates), named by their path in the source tree. */
#pragma once

typedef struct {
    const char *path;
    const char *text;
} EmbeddedFile;

/* Sorted by path, and ended by a NULL path. tool/packaging/embed.sh writes it. */
extern const EmbeddedFile embedded_files[];

/* The file's text, or NULL. */
const char *embedded_text(const char *path);

/* The names of the YAML files in `directory`, without their ending. Free with g_strfreev. */
char **embedded_names(const char *directory);
