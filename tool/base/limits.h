/* Limits on input, all far above real use. tool/docs/limits.md lists them. */
#pragma once

enum {
    LIMIT_SOURCE_BYTES = 16 * 1024 * 1024,
    LIMIT_YAML_BYTES = 1024 * 1024,
    LIMIT_NESTING = 256,            /* brackets, or conditionals, open at once */
    LIMIT_PATTERN_STEPS = 10000000, /* PCRE2's match limit for one search */
    LIMIT_COMMENT_LINES = 200,      /* lines of one comment that are read */
};
