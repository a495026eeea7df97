// Tells the probes which Boost.Test case is running, counts its assertions, and lets a setting take a decorator off.
#if defined(BOOST_AUTO_TEST_CASE)
#include <boost/version.hpp>
#endif
#if defined(BOOST_AUTO_TEST_CASE) && BOOST_VERSION < 106000
static_assert(false, "unskip needs Boost 1.60 or later, and this is " BOOST_LIB_VERSION);
#elif defined(BOOST_AUTO_TEST_CASE) && !defined(UNSKIP_BOOST)
#define UNSKIP_BOOST
#include <boost/test/execution_monitor.hpp>
#include <boost/test/framework.hpp>
#include <boost/test/tree/observer.hpp>
namespace unskip_probe {
class BoostObserver : public ::boost::unit_test::test_observer {
 public:
  using ::boost::unit_test::test_observer::assertion_result;
  // Boost 1.74 reads an uninitialised flag if any observer is called before its own of priority 0.
  int priority() override { return 1; }
  void test_unit_start(const ::boost::unit_test::test_unit &unit) override {
    if (unit.p_type != ::boost::unit_test::TUT_CASE) return;
    name_ = unit.full_name();
    enter_test("", name_.c_str());
  }
  void test_unit_finish(const ::boost::unit_test::test_unit &, unsigned long) override { enter_test(nullptr, nullptr); }
  // A warning is heard of as any assertion is, and can be told apart only if it fires.
  void assertion_result(::boost::unit_test::assertion_result result) override {
    if (result == ::boost::unit_test::AR_TRIGGERED) discount_next();
    count_assertion();
    after_assertion< ::boost::execution_aborted>(result == ::boost::unit_test::AR_FAILED);
  }

 private:
  std::string name_;
};
inline const ::boost::unit_test::decorator::base &unless(const char *id,
                                                         const ::boost::unit_test::decorator::base &decorator) {
  static const ::boost::unit_test::decorator::description nothing("");
  return unlisted(id) ? static_cast<const ::boost::unit_test::decorator::base &>(nothing) : decorator;
}
inline int listen_to_boost() {
  static BoostObserver observer;
  if (lacks_listener()) ::boost::unit_test::framework::register_observer(observer);
  return table(nullptr, "answer\t\n");
}
static const int listening_to_boost = listen_to_boost();
}
// Warnings are marked where they stand, which leaves those in a project's own macros.
#undef BOOST_WARN
#define BOOST_WARN(condition) \
  BOOST_TEST_TOOL_IMPL(2, (::unskip_probe::discount_next(), (condition)), BOOST_TEST_STRINGIZE(condition), WARN, CHECK_PRED, _)
#endif
