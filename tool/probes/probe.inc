// The probes' side of tool/model/labels.h, in C++11. Once the program has started, it allocates nothing and keeps
// errno. Its atomics are relaxed, so that they hide no race from a sanitizer.
#ifndef UNSKIP_PROBES
#define UNSKIP_PROBES
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <exception>
#include <limits>
#include <type_traits>
#if defined(__ELF__)
#define UNSKIP_SHARED __attribute__((visibility("default")))
#else
#define UNSKIP_SHARED
#endif
#if defined(__has_feature)
#define UNSKIP_HAS(feature) __has_feature(feature)
#else
#define UNSKIP_HAS(feature) 0
#endif
#if defined(__ELF__) && !defined(__clang__)
// GCC has no macro for UBSan.
extern "C" void unskip_ubsan() __asm__("__ubsan_get_current_report_data") __attribute__((weak, visibility("default")));
#endif
namespace unskip_probe {
template <typename T>
struct Shared {
  T get() const { return held.load(std::memory_order_relaxed); }
  void set(T value) { held.store(value, std::memory_order_relaxed); }
  T swap(T value) { return held.exchange(value, std::memory_order_relaxed); }
  void raise() { held.fetch_add(1, std::memory_order_relaxed); }
  std::atomic<T> held;
};
struct Seen {
  Shared<const char *> label;
  Shared<unsigned> serial;
};
struct State {
  std::FILE *file;
  const char *settings, *stamp;
  bool observing, tabling, brief, answered, listening;
  bool begins_a_key[256];
  void (*ask_for_test)();
  Shared<const char *> suite, test, due;
  Shared<unsigned> serial, assertions, bypasses, failures, endings;
  Shared<std::time_t> failed_at;
  Shared<bool> in_body;
  Seen seen[4099];
  char buffer[16384];
};
inline bool start(State &all) {
  const int before = errno;
  const char *path = std::getenv("UNSKIP_HITS");
  const char *settings = std::getenv("UNSKIP_SET");
  all.settings = settings ? settings : "";
  for (const char *at = all.settings; *at; at++)
    if (at == all.settings || at[-1] == ',') all.begins_a_key[static_cast<unsigned char>(*at)] = true;
  all.observing = std::strstr(all.settings, "observe=on,") != nullptr;
  all.tabling = std::strstr(all.settings, "table=on,") != nullptr;
  all.brief = std::strstr(all.settings, "brief=on,") != nullptr;
  all.file = path ? std::fopen(path, "ab") : nullptr;
  if (all.file) std::setvbuf(all.file, all.buffer, _IOFBF, sizeof all.buffer);
  errno = before;
  return true;
}
UNSKIP_SHARED inline State &state() {
  static State all;
  static const bool started = start(all);
  static_cast<void>(started);
  return all;
}
inline void say(const char *first, const char *second, const char *suite, const char *test, const char *end) {
  const int before = errno;
  if (std::FILE *file = state().file) {
    std::fprintf(file, "%s%s%s%s%s%s", first, second, test ? suite : "", test && *suite ? "." : "", test ? test : "", end);
    std::fflush(file);
  }
  errno = before;
}
// Whether a label is new to the running test. Labels are literals, so their addresses tell them apart.
inline bool is_new(const char *label) {
  State &all = state();
  const unsigned serial = all.serial.get() + 1;
  for (std::size_t step = 0; step < 64; step++) {
    Seen &slot = all.seen[(reinterpret_cast<std::size_t>(label) + step * step) % 4099];
    if (slot.serial.get() == serial && slot.label.get() != label) continue;
    const bool known = slot.serial.get() == serial;
    slot.label.set(label);
    slot.serial.set(serial);
    return !known;
  }
  return true;
}
inline int hit(const char *label) {
  State &all = state();
  if (!all.test.get() && all.ask_for_test) all.ask_for_test();
  if (label && is_new(label)) say(label, "\t", all.suite.get(), all.test.get(), "\n");
  return 0;
}
inline int note(const char *label) { return state().observing ? hit(label) : 0; }
inline bool holds(const char *label) { return hit(label) == 0; }
inline bool &is_tests_own_thread() {
  static thread_local bool own = false;
  return own;
}
inline void enter_test(const char *suite, const char *test) {
  State &all = state();
#ifdef UNSKIP_LOADS
  if (!test) look_at_libraries();
#endif
  is_tests_own_thread() = true;
  all.failures.set(0);
  all.endings.set(0);
  if (suite) all.suite.set(suite);
  all.test.set(test);
  all.due.set(nullptr);
  all.serial.raise();
  if (test && !all.observing) hit("test");
}
inline bool is_unwinding() {
#if defined(__cpp_lib_uncaught_exceptions)
  return std::uncaught_exceptions() > 0;
#else
  return std::uncaught_exception();
#endif
}
inline void count_failure() {
  State &all = state();
  if (!all.failures.get()) all.failed_at.set(std::time(nullptr));
  all.failures.raise();
}
// A trial has told all once it has failed, and a check of millions of elements would go on to fill the memory. So the
// framework's own exception ends the test, which is then torn down as usual. Where that cannot be, the process ends.
template <typename Exception>
inline void end_test() {
  State &all = state();
  if (!all.brief || !all.test.get() || is_unwinding()) return;
  all.endings.raise();
#if defined(__cpp_exceptions) || defined(__EXCEPTIONS) || defined(_CPPUNWIND)
  if (is_tests_own_thread() && all.endings.get() <= 100) throw Exception();
#endif
  std::fflush(nullptr);
  std::_Exit(1);
}
inline bool has_failed_often() { return state().failures.get() >= 100; }
// This holds once only, so that a tear-down can assert.
inline bool has_failed_long_ago() {
  State &all = state();
  return all.failures.get() && !all.endings.get() && std::time(nullptr) - all.failed_at.get() > 2;
}
// For a framework that tells of each assertion once it is made.
template <typename Exception>
inline void after_assertion(bool failed) {
  if (failed) count_failure();
  if ((failed && has_failed_often()) || has_failed_long_ago()) end_test<Exception>();
}
// Each source brings a listener along, and the program needs one.
inline bool lacks_listener() { return !state().listening && (state().listening = true); }
inline bool &next_is_idle() {
  static thread_local bool idle = false;
  return idle;
}

// What the framework's counter hears next cannot fail.
inline int discount_next() {
  next_is_idle() = true;
  return 0;
}

inline int count_assertion() {
  State &all = state();
  if (next_is_idle()) return next_is_idle() = false;
  all.assertions.raise();
  if (all.due.get()) hit(all.due.swap(nullptr));
  return all.observing ? 0 : hit("test+");
}
// The next assertion hits `done`.
inline void await_assertion(const char *label, const char *done) {
  hit(label);
  state().due.set(done);
}
inline const char *setting(const char *key) {
  const char *all = state().settings;
  const std::size_t length = std::strlen(key);
  for (const char *at = all; length && (at = std::strstr(at, key)) != nullptr; at++)
    if ((at == all || at[-1] == ',') && at[length] == '=') return at + length + 1;
  return nullptr;
}
// Each process asks this of every entry in a list, so the usual answer has to be quick.
inline bool unlisted(const char *id) {
  return state().begins_a_key[static_cast<unsigned char>(*id)] && setting(id) && holds(id);
}
inline bool off(const char *id) { return note(id) == 0 && unlisted(id); }
// Whether a skip is passed over with its condition. The next assertion then hits `done`.
inline bool passes_over(const char *id, const char *label, const char *done) {
  if (!unlisted(id)) return false;
  if (label) await_assertion(label, done);
  return true;
}
inline const char *renamed(const char *name) {
  const char *bytes = setting(name);
  return bytes ? name + std::strtoul(bytes, nullptr, 10) : name;
}
// Watches a test's body or a helper. It is complete after done(), or once an assertion follows last_check().
class Watch {
 public:
  Watch(const char *label, const char *done, bool body)
      : done_(done), before_(0), body_(body), speaks_(!state().observing && (body || state().in_body.get())),
        marked_(false), marked_again_(false), complete_(false) {
    if (body) state().in_body.set(true);
    if (speaks_) hit(label);
  }
  Watch(const Watch &) = delete;
  Watch &operator=(const Watch &) = delete;
  ~Watch() {
    const bool complete = complete_ || (marked_ && before_ != state().assertions.get());
    if (complete && speaks_) hit(done_);
    if (!complete) state().bypasses.raise();
    if (body_) state().in_body.set(false);
  }
  void last_check() {
    if (!marked_) before_ = state().assertions.get();
    marked_ = true;
  }
  // The last check of an #if branch, which may come after the body's own mark.
  void later_check() {
    if (!marked_again_) before_ = state().assertions.get();
    marked_ = marked_again_ = true;
  }
  // An arm of an `if` has a last check of its own. An earlier round of a loop may have got there.
  void enter_arm() {
    if (marked_ && state().assertions.get() != before_) complete_ = true;
    marked_ = false;
  }
  // A section has a watch of its own, which has to complete in one of the test's runs.
  void await(const char *label) const {
    if (speaks_) hit(label);
  }
  void done() { complete_ = true; }

 private:
  const char *done_;
  unsigned before_;
  bool body_, speaks_, marked_, marked_again_, complete_;
};
inline int report_default(const char *label, double value) {
  unsigned long long bits = 0;
  char text[20] = "=";
  std::memcpy(&bits, &value, sizeof value);
  for (int digit = 0; digit < 16; digit++) text[digit + 1] = "0123456789abcdef"[(bits >> (60 - 4 * digit)) & 15];
  if (value > 0) say(label, text, nullptr, nullptr, "\t\n");
  return 0;
}
// The number in `object`, if it differs from `sample` in nothing but the place where that holds `number`; else 0.
template <typename Number>
inline double number_at(const void *object, const void *sample, std::size_t size, Number number) {
  const char *ours = static_cast<const char *>(object), *theirs = static_cast<const char *>(sample);
  for (std::size_t at = 0, end = sizeof number; end <= size; at += sizeof number, end += sizeof number) {
    if (std::memcmp(theirs + at, &number, sizeof number) != 0) continue;
    if (std::memcmp(ours, theirs, at) != 0 || std::memcmp(ours + end, theirs + end, size - end) != 0) return 0;
    std::memcpy(&number, ours + at, sizeof number);
    return static_cast<double>(number);
  }
  return 0;
}
template <typename Number, typename T>
inline typename std::enable_if<std::is_arithmetic<T>::value, double>::type number_in(const T &number) {
  return static_cast<double>(number);
}
template <typename Number, typename T>
inline typename std::enable_if<std::is_class<T>::value && std::is_constructible<T, Number>::value, double>::type
number_in(const T &object) {
  const Number number = static_cast<Number>(std::is_integral<Number>::value ? 77 : 0.3125);
  static const T &sample = T(number);
  const double as_given = number_at(&object, &sample, sizeof(T), number);
  const double as_float = number_at(&object, &sample, sizeof(T), static_cast<float>(number));
  return as_given > 0 ? as_given : as_float > 0 ? as_float : number_at(&object, &sample, sizeof(T), static_cast<double>(number));
}
template <typename Number>
inline double number_in(...) { return 0; }
template <typename Number, typename T>
inline int report_default_of(const char *label, const T &object) {
  return state().tabling || state().observing ? report_default(label, number_in<Number>(object)) : 0;
}
template <typename Number, typename T>
inline void report_empty(const char *label, std::true_type) {
  static const T &empty = T();
  if (is_new(label)) report_default_of<Number>(label, empty);
}
template <typename Number, typename T>
inline void report_empty(const char *, std::false_type) {}
inline double value_in(const char *setting) {
  char *rest = nullptr;
  const double number = std::strtod(setting, &rest);
  if (*rest != '@') return number;
  const unsigned long long bits = std::strtoull(rest + 1, nullptr, 16);
  double unit = 0;
  std::memcpy(&unit, &bits, sizeof unit);
  return rest == setting ? unit : number * unit;
}
// Lives as long as the call that a tolerance is given to, and hits `done` if an assertion ran in it.
class Given {
 public:
  Given(const char *label, const char *done)
      : done_(done), assertions_(state().assertions.get()), bypasses_(state().bypasses.get()) { note(label); }
  Given(const Given &) = delete;
  Given &operator=(const Given &) = delete;
  ~Given() {
    if (assertions_ != state().assertions.get() && bypasses_ == state().bypasses.get()) note(done_);
  }
  template <typename Number, typename T>
  const Given &with_empty(const char *label) const {
    if (state().observing) report_empty<Number, T>(label, std::is_default_constructible<T>());
    return *this;
  }
  template <typename Number, typename Written>
  Number value(const char *id, Written written) const {
    const char *text = setting(id);
    if (!text) return static_cast<Number>(written);
    const int before = errno;
    const double wanted = value_in(text);
    const Number lowest = std::numeric_limits<Number>::lowest(), highest = (std::numeric_limits<Number>::max)();
    errno = before;
    if (wanted <= static_cast<double>(lowest)) return lowest;
    return wanted >= static_cast<double>(highest) ? highest : static_cast<Number>(wanted);
  }

 private:
  const char *done_;
  unsigned assertions_, bypasses_;
};
inline void fact(const char *tag) { say("is:", tag, nullptr, nullptr, "\t\n"); }
inline void facts() {
  fact(sizeof(void *) == 8 ? "64-bit" : "32-bit");
#if defined(__VERSION__)
  say("by:", __VERSION__, nullptr, nullptr, "\t\n");
#elif defined(_MSC_FULL_VER)
  say("by:", _CRT_STRINGIZE(_MSC_FULL_VER), nullptr, nullptr, "\t\n");
#endif
#if defined(__clang__)
  fact("clang");
#elif defined(_MSC_VER)
  fact("msvc");
#elif defined(__GNUC__)
  fact("gcc");
#endif
#if defined(__MINGW32__)
  fact("mingw");
#endif
#if defined(_WIN32)
  fact("windows");
#elif defined(__ANDROID__)
  fact("android");
#elif defined(__QNX__)
  fact("qnx");
#elif defined(__linux__)
  fact("linux");
#elif defined(__ENVIRONMENT_IPHONE_OS_VERSION_MIN_REQUIRED__)
  fact("ios");
#elif defined(__APPLE__)
  fact("macos");
#elif defined(__FreeBSD__)
  fact("freebsd");
#endif
#if defined(__aarch64__) || defined(_M_ARM64) || defined(_M_ARM64EC)
  fact("arm64");
#elif defined(__x86_64__) || defined(_M_X64)
  fact("x86_64");
#elif defined(__i386__) || defined(_M_IX86)
  fact("x86");
#elif defined(__arm__) || defined(_M_ARM)
  fact("arm32");
#elif defined(__riscv)
  fact("riscv");
#elif defined(__powerpc__)
  fact("powerpc");
#elif defined(__s390__)
  fact("s390");
#elif defined(__mips__)
  fact("mips");
#elif defined(__hexagon__)
  fact("hexagon");
#elif defined(__wasm__)
  fact("wasm");
#endif
#if defined(NDEBUG)
  fact("release");
#else
  fact("debug");
#endif
#if defined(__OPTIMIZE__)
  fact("optimised");
#elif defined(__GNUC__) || defined(__clang__)
  fact("unoptimised");
#endif
#if defined(__SANITIZE_ADDRESS__) || UNSKIP_HAS(address_sanitizer)
  fact("asan");
#endif
#if defined(__SANITIZE_HWADDRESS__) || UNSKIP_HAS(hwaddress_sanitizer)
  fact("hwasan");
#endif
#if defined(__SANITIZE_THREAD__) || UNSKIP_HAS(thread_sanitizer)
  fact("tsan");
#endif
#if UNSKIP_HAS(memory_sanitizer)
  fact("msan");
#endif
#if UNSKIP_HAS(undefined_behavior_sanitizer)
  fact("ubsan");
#elif defined(__ELF__) && !defined(__clang__)
  if (unskip_ubsan) fact("ubsan");
#endif
}
// Each file with probes calls this as the program starts. `lines` say what was compiled of it.
inline int table(const char *stamp, const char *lines) {
  State &all = state();
  if (!all.tabling) return 0;
  if (!all.answered) facts();
  all.answered = true;
  if (stamp && (!all.stamp || std::strcmp(stamp, all.stamp) != 0)) say(all.stamp = stamp, "\t\n", nullptr, nullptr, "");
  if (is_new(lines)) say(lines, "", nullptr, nullptr, "");
  return 0;
}
}
#endif
