// Tells the probes which GoogleTest test is running, and counts its assertions. GTEST_SKIP came with release 1.10.
// CMake's gtest_add_tests searches a source's text, so nothing here may look like the header of a test.
#if defined(GTEST_TEST) && defined(GTEST_AMBIGUOUS_ELSE_BLOCKER_) && !defined(UNSKIP_GTEST)
#define UNSKIP_GTEST
// GoogleTest does not tell its version, but these macros came with 1.8.0 and 1.8.1.
#if !defined(GTEST_SKIP) && !defined(GTEST_FLAG_SAVER_)
static_assert(false, "unskip needs GoogleTest 1.8.1 or later, and this is 1.7 or older");
#elif !defined(GTEST_SKIP) && !defined(GTEST_ATTRIBUTE_PRINTF_)
static_assert(false, "unskip needs GoogleTest 1.8.1 or later, and this is 1.8.0");
#endif
namespace unskip_probe {
inline void enter(const ::testing::TestInfo *info) {
#ifdef GTEST_SKIP
  if (info) enter_test(info->test_suite_name(), info->name());
#else
  if (info) enter_test(info->test_case_name(), info->name());
#endif
}
// Listeners hear nothing in the child of a threadsafe death test.
inline void ask_for_test() { enter(::testing::UnitTest::GetInstance()->current_test_info()); }
#if GTEST_HAS_EXCEPTIONS && defined(GTEST_SKIP)
struct Ending : ::testing::AssertionException {
  Ending() : ::testing::AssertionException(::testing::TestPartResult(::testing::TestPartResult::kFatalFailure, "", 0, "")) {}
};
#else
struct Ending {};
#endif
class Listener : public ::testing::EmptyTestEventListener {
 public:
  Listener() { state().ask_for_test = &ask_for_test; }
  ~Listener() override { state().ask_for_test = nullptr; }
  void OnTestStart(const ::testing::TestInfo &info) override { enter(&info); }
  void OnTestPartResult(const ::testing::TestPartResult &result) override {
    if (result.failed()) count_failure();
    if (result.nonfatally_failed() && has_failed_often()) end_test<Ending>();
  }
  void OnTestEnd(const ::testing::TestInfo &) override { enter_test(nullptr, nullptr); }
};
inline int listen_to_tests() {
  if (!state().ask_for_test) ::testing::UnitTest::GetInstance()->listeners().Append(new Listener);
  return table(nullptr, "answer\t\n");
}
// GoogleMock checks nothing of the test's when it checks its own arguments.
inline int count_in(const char *file) {
  const char *own = std::strstr(file, "gmock-");
  if (own && !std::strpbrk(own, "/\\")) return 0;
  if (has_failed_long_ago()) end_test<Ending>();
  return count_assertion();
}
static const int listening = listen_to_tests();
}
// Every assertion begins with this macro.
#undef GTEST_AMBIGUOUS_ELSE_BLOCKER_
#define GTEST_AMBIGUOUS_ELSE_BLOCKER_ switch (::unskip_probe::count_in(__FILE__)) case 0: default:
// These begin with it too, and check nothing of their own.
#define UNSKIP_IDLE switch (::unskip_probe::discount_next()) case 0: default:
#if defined(NDEBUG) && defined(ASSERT_DEBUG_DEATH) && defined(GTEST_EXECUTE_STATEMENT_)
#undef ASSERT_DEBUG_DEATH
#undef EXPECT_DEBUG_DEATH
#define ASSERT_DEBUG_DEATH(statement, matcher) UNSKIP_IDLE GTEST_EXECUTE_STATEMENT_(statement, matcher)
#define EXPECT_DEBUG_DEATH(statement, matcher) UNSKIP_IDLE GTEST_EXECUTE_STATEMENT_(statement, matcher)
#endif
#if !defined(ASSERT_EXIT) && defined(GTEST_UNSUPPORTED_DEATH_TEST)
#define UNSKIP_NO_DEATH GTEST_UNSUPPORTED_DEATH_TEST
#undef ASSERT_DEATH_IF_SUPPORTED
#undef EXPECT_DEATH_IF_SUPPORTED
#define ASSERT_DEATH_IF_SUPPORTED(statement, matcher) UNSKIP_IDLE UNSKIP_NO_DEATH(statement, matcher, return)
#define EXPECT_DEATH_IF_SUPPORTED(statement, matcher) UNSKIP_IDLE UNSKIP_NO_DEATH(statement, matcher, )
#endif
#undef ASSERT_NO_FATAL_FAILURE
#undef EXPECT_NO_FATAL_FAILURE
#define ASSERT_NO_FATAL_FAILURE(statement) \
  UNSKIP_IDLE GTEST_TEST_NO_FATAL_FAILURE_(statement, GTEST_FATAL_FAILURE_)
#define EXPECT_NO_FATAL_FAILURE(statement) \
  UNSKIP_IDLE GTEST_TEST_NO_FATAL_FAILURE_(statement, GTEST_NONFATAL_FAILURE_)
#ifdef ASSERT_EXIT
#undef ASSERT_EXIT
#undef EXPECT_EXIT
#define UNSKIP_QUOTE(text) #text
#define UNSKIP_DEATH(line) "death:" UNSKIP_QUOTE(line)
#define ASSERT_EXIT(statement, predicate, matcher) \
  switch (::unskip_probe::hit(UNSKIP_DEATH(__LINE__))) case 0: default: GTEST_DEATH_TEST_( \
      { ::unskip_probe::hit(UNSKIP_DEATH(__LINE__) "+"); statement; }, predicate, matcher, GTEST_FATAL_FAILURE_)
#define EXPECT_EXIT(statement, predicate, matcher) \
  switch (::unskip_probe::hit(UNSKIP_DEATH(__LINE__))) case 0: default: GTEST_DEATH_TEST_( \
      { ::unskip_probe::hit(UNSKIP_DEATH(__LINE__) "+"); statement; }, predicate, matcher, GTEST_NONFATAL_FAILURE_)
#endif
#endif
#if defined(UNSKIP_GTEST) && defined(GMOCK_ON_CALL_IMPL_) && !defined(UNSKIP_GMOCK)
#define UNSKIP_GMOCK
#undef EXPECT_CALL
#define EXPECT_CALL(mock, call) \
  (static_cast<void>(::unskip_probe::count_assertion()), GMOCK_ON_CALL_IMPL_(mock, InternalExpectedAt, call))
#endif
