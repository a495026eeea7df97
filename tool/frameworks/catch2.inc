// Tells the probes which Catch2 test is running, and counts its assertions. Version 2 shows its listeners only to a
// source that asked for them before the header.
#if defined(TWOBLUECUBES_CATCH_RESULT_BUILDER_H_INCLUDED)
static_assert(false, "unskip needs Catch2 2 or later, and this is Catch 1");
#elif (defined(CATCH_TEST_MACROS_HPP_INCLUDED) || defined(CATCH_REGISTER_LISTENER)) && !defined(UNSKIP_CATCH2)
#define UNSKIP_CATCH2
#if defined(CATCH_TEST_MACROS_HPP_INCLUDED) && !defined(CATCH_AMALGAMATED_HPP_INCLUDED)
#include <catch2/catch_test_case_info.hpp>
#if __has_include(<catch2/internal/catch_test_failure_exception.hpp>)
#include <catch2/internal/catch_test_failure_exception.hpp>
#endif
#include <catch2/reporters/catch_reporter_event_listener.hpp>
#include <catch2/reporters/catch_reporter_registrars.hpp>
#endif
namespace unskip_probe {
// Messages come the same way, and have no expression.
inline void count_catch(const ::Catch::AssertionResult &result) {
  if (result.hasExpression() && result.getTestMacroName() != "CHECK_NOFAIL") count_assertion();
  if (result.hasExpression() || result.getResultType() == ::Catch::ResultWas::ExplicitFailure)
    after_assertion< ::Catch::TestFailureException>(!result.isOk());
}
#if defined(CATCH_TEST_MACROS_HPP_INCLUDED)
struct CatchListener : ::Catch::EventListenerBase {
  explicit CatchListener(const ::Catch::IConfig *config) : ::Catch::EventListenerBase(config) {
    m_preferences.shouldReportAllAssertions = true;
  }
  void assertionEnded(const ::Catch::AssertionStats &stats) override { count_catch(stats.assertionResult); }
#else
struct CatchListener : ::Catch::TestEventListenerBase {
  explicit CatchListener(const ::Catch::ReporterConfig &config) : ::Catch::TestEventListenerBase(config) {}
  bool assertionEnded(const ::Catch::AssertionStats &stats) override {
    count_catch(stats.assertionResult);
    return true;
  }
#endif
  void testCaseStarting(const ::Catch::TestCaseInfo &info) override { enter_test("", info.name.c_str()); }
  void testCaseEnded(const ::Catch::TestCaseStats &) override { enter_test(nullptr, nullptr); }
};
inline int listen_to_catch() {
#if defined(CATCH_TEST_MACROS_HPP_INCLUDED)
  if (lacks_listener()) static_cast<void>(::Catch::ListenerRegistrar<CatchListener>("unskip"));
#else
  if (lacks_listener()) static_cast<void>(::Catch::ListenerRegistrar<CatchListener>());
#endif
  return table(nullptr, "answer\t\n");
}
static const int listening_to_catch = listen_to_catch();
}
#endif
