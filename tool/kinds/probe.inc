#ifndef UNSKIP_PROBES_@SPACE@
#define UNSKIP_PROBES_@SPACE@
#include <cstdio>
#include <cstdlib>
#include <cstring>
#if @NAMED@
#include <gtest/gtest.h>
#endif
#ifdef _MSC_VER
#pragma warning(push)
#pragma warning(disable : 4996)
#endif
namespace @SPACE@ {
inline int hit(const char *label) {
  const void *test = nullptr;
  const char *suite = "", *name = "";
#if @NAMED@
  if (const ::testing::TestInfo *info = ::testing::UnitTest::GetInstance()->current_test_info()) {
    test = info;
    suite = info->test_suite_name();
    name = info->name();
  }
#endif
  static thread_local const void *seen[61][2];
  const void **slot = seen[reinterpret_cast<std::size_t>(label) % 61];
  if (slot[0] == label && slot[1] == test) return 0;
  slot[0] = label;
  slot[1] = test;
  const char *path = std::getenv("UNSKIP_HITS");
  if (std::FILE *file = path ? std::fopen(path, "ab") : nullptr) {
    std::fprintf(file, "%s\t%s%s%s\n", label, suite, test ? "." : "", name);
    std::fclose(file);
  }
  return 0;
}
inline const char *setting(const char *id) {
  const char *all = std::getenv("UNSKIP_SET");
  const char *own = all ? std::strstr(all, id) : nullptr;
  hit(id);
  return own ? own + std::strlen(id) + 1 : nullptr;
}
inline bool off(const char *id) { return setting(id) != nullptr; }
template <typename T, typename Written>
inline T value(const char *id, Written written) {
  const char *text = setting(id);
  return text ? static_cast<T>(std::strtod(text, nullptr)) : static_cast<T>(written);
}
}
#ifdef _MSC_VER
#pragma warning(pop)
#endif
#endif
#line 1
