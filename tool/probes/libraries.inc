// Reports which of the libraries in UNSKIP_LIBRARIES the program loads: the program's side of hw/backends.h. Only a
// build for a target that names libraries has it. A backend may be unloaded before any assertion runs, so this looks
// whenever a library is closed, or on Windows whenever one is loaded.
#if !defined(UNSKIP_LOADS) && (defined(__ELF__) || defined(_WIN32))
#define UNSKIP_LOADS
#include <atomic>
#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
// The system's own headers would bring macros that the project does not expect.
#if defined(_WIN32)
struct HINSTANCE__;
extern "C" __declspec(dllimport) HINSTANCE__ *__stdcall GetModuleHandleA(const char *);
typedef std::intptr_t(__stdcall *unskip_procedure)();
extern "C" __declspec(dllimport) unskip_procedure __stdcall GetProcAddress(HINSTANCE__ *, const char *);
#else
#include <dlfcn.h>
#pragma weak dlsym
extern "C" int unskip_each_library(int (*)(void *, std::size_t, void *), void *) __asm__("dl_iterate_phdr");
#endif
namespace unskip_probe {
inline void say_of_libraries(const char *label, const char *name) {
  const char *path = std::getenv("UNSKIP_HITS");
  if (std::FILE *file = path ? std::fopen(path, "ab") : nullptr) {
    std::fprintf(file, "%s%s\t\n", label, name);
    std::fclose(file);
  }
}
#if defined(_WIN32)
inline bool is_loaded(char *name) { return ::GetModuleHandleA(name) != nullptr; }
#else
// `library` begins with an address and a path. libnpu.so also stands for libnpu.so.2.
inline int has_name(void *library, std::size_t, void *wanted) {
  const char *path = static_cast<const char **>(library)[1], *name = static_cast<const char *>(wanted);
  const char *file = path && std::strrchr(path, '/') ? std::strrchr(path, '/') + 1 : path;
  const std::size_t length = std::strlen(name);
  return file && std::strncmp(file, name, length) == 0 && (!file[length] || file[length] == '.');
}
inline bool is_loaded(char *name) { return unskip_each_library(&has_name, name) != 0; }
#endif
inline void look_at_libraries() {
  static std::atomic<bool> told[256];
  const int before = errno;
  const char *at = std::getenv("UNSKIP_LIBRARIES");
  for (std::size_t index = 0; at && std::strchr(at, ':') && index < 256; at = std::strchr(at, ':') + 1, index++) {
    char name[256];
    std::snprintf(name, sizeof name, "%.*s", static_cast<int>(std::strcspn(at, ":")), at);
    if (!told[index].load(std::memory_order_relaxed) && is_loaded(name)) {
      told[index].store(true, std::memory_order_relaxed);
      say_of_libraries("loaded:", name);
    }
  }
  errno = before;
}
#if defined(_WIN32)
inline void __stdcall hear_of_library(unsigned long, const void *, void *) { look_at_libraries(); }
inline bool follows_loads() {
  typedef long(__stdcall * Subscribe)(unsigned long, decltype(&hear_of_library), void *, void **);
  const unskip_procedure found = ::GetProcAddress(::GetModuleHandleA("ntdll.dll"), "LdrRegisterDllNotification");
  Subscribe subscribe = nullptr;
  void *subscription = nullptr;
  std::memcpy(&subscribe, &found, sizeof found);
  return subscribe && subscribe(0, &hear_of_library, nullptr, &subscription) == 0;
}
#else
inline bool follows_loads() { return std::atexit(&look_at_libraries) == 0; }
#endif
inline bool watch_libraries() {
  static const bool watching = std::getenv("UNSKIP_LIBRARIES") && follows_loads() &&
                               (say_of_libraries("loads-watched", ""), look_at_libraries(), true);
  return watching;
}
static const bool watching_libraries = watch_libraries();
}
#if !defined(_WIN32)
extern "C" int unskip_close(void *) __asm__("dlclose") __attribute__((weak, visibility("default")));
extern "C" int unskip_close(void *library) {
  void *(*volatile find)(void *, const char *) = &dlsym;
  void *const found = find ? find(RTLD_NEXT, "dlclose") : nullptr;
  int (*system_close)(void *) = nullptr;
  std::memcpy(&system_close, &found, sizeof found);
  ::unskip_probe::look_at_libraries();
  return system_close ? system_close(library) : 0;
}
#endif
#endif
