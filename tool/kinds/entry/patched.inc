#ifndef UNSKIP_UNLISTED
#if defined(__ELF__)
#define UNSKIP_LIBRARY char *ask(const char *) __asm__("getenv"); void *start(const char *, const char *) __asm__("fopen"); int put(const char *, void *) __asm__("fputs"); int end(void *) __asm__("fclose");
#else
#define UNSKIP_LIBRARY auto &ask = ::getenv; auto &start = ::fopen; auto &put = ::fputs; auto &end = ::fclose;
#endif
#define UNSKIP_UNLISTED(id) [] { UNSKIP_LIBRARY for (const char *at = ask("UNSKIP_SET"); at && *at; at++) { int same = 0; while (same < static_cast<int>(sizeof id) && at[same] == (id "=")[same]) same++; if (same < static_cast<int>(sizeof id)) continue; if (auto file = ask("UNSKIP_HITS") ? start(ask("UNSKIP_HITS"), "ab") : nullptr) { put(id "\t\nstamp:@STAMP@\t\n", file); end(file); } return true; } return false; }()
#endif
