/* The tickets that a comment or a commit message names. */
#include "tool/comments/comments.h"
#include <string.h>

/* An address counts if it leads to one item of a tracker. */
#define ADDRESS                                                                                                        \
    "https?://[^\\s<>\"'`()\\[\\]]*?(?:/(?:issues?|pull|pulls|merge_requests|work_items|bugs?|tickets?|edit)/|"        \
    "/(?:browse|issue)/[A-Z][A-Z0-9]+-|(?:show_bug\\.cgi|/issues/detail)\\?id=|crbug\\.com/(?:\\w+/)?)\\d+"
#define OTHER_ADDRESS "https?://\\S+(*SKIP)(*FAIL)"
#define COUNTED "(?i:index|element|input|output|case|step|node|item|arg|argument|test) #\\d+(*SKIP)(*FAIL)"
#define NUMBER "(?:\\b[\\w.-]+/[\\w.-]+|(?<![\\w&]))#[1-9]\\d*\\b"
/* Standards, number formats, compilers and models are spelled like the keys of Jira. */
#define KEY                                                                                                            \
    "(?<![\\w-])(?!(?:UTF|UCS|ISO|IEC|IEEE|RFC|SHA|CRC|AES|U?INT|B?FP?|AVX|SSE|ARM|X86|GCC|LLVM|MSVC|CUDA|SDK|GPT|"    \
    "VGG|CIFAR|TOP|L?GPL|BSD)-)[A-Z][A-Z0-9]+-\\d+(?![\\w]|[.-]\\d)"

void tickets_add(const char *text, GPtrArray *tickets)
{
    const Pattern *pattern = PATTERN(ADDRESS "|" OTHER_ADDRESS "|" COUNTED "|" NUMBER "|" KEY "|\\bb/\\d+");
    const gsize length = text ? strlen(text) : 0;
    Match match;

    for (guint at = 0; length && pattern_find(pattern, text, length, at, &match); at = match_next(&match)) {
        g_autofree char *ticket = g_strndup(text + match.groups[0].start, match.groups[0].end - match.groups[0].start);

        strings_add(tickets, ticket);
    }
}
