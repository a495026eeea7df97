// Tells the probes which doctest test is running, counts its assertions, and lets a setting take a decorator off.
#if defined(DOCTEST_VERSION) && DOCTEST_VERSION < 20305
static_assert(false, "unskip needs doctest 2.3.5 or later, and this is " DOCTEST_VERSION_STR);
#elif defined(DOCTEST_VERSION) && !defined(DOCTEST_CONFIG_DISABLE) && !defined(UNSKIP_DOCTEST)
#define UNSKIP_DOCTEST
namespace unskip_probe {
struct DoctestListener : ::doctest::IReporter {
  explicit DoctestListener(const ::doctest::ContextOptions &) {}
  void test_case_start(const ::doctest::TestCaseData &test) override { enter_test("", test.m_name); }
  void test_case_end(const ::doctest::CurrentTestCaseStats &) override { enter_test(nullptr, nullptr); }
  void log_assert(const ::doctest::AssertData &assertion) override {
    if (assertion.m_at & ::doctest::assertType::is_warn) return;
    count_assertion();
    after_assertion< ::doctest::detail::TestFailureException>(assertion.m_failed);
  }
  void report_query(const ::doctest::QueryData &) override {}
  void test_run_start() override {}
  void test_run_end(const ::doctest::TestRunStats &) override {}
  void test_case_reenter(const ::doctest::TestCaseData &) override {}
  void test_case_exception(const ::doctest::TestCaseException &) override {}
  void subcase_start(const ::doctest::SubcaseSignature &) override {}
  void subcase_end() override {}
  void log_message(const ::doctest::MessageData &message) override {
    if (!(message.m_severity & ::doctest::assertType::is_warn)) after_assertion< ::doctest::detail::TestFailureException>(true);
  }
  void test_case_skipped(const ::doctest::TestCaseData &) override {}
};
// A decorator whose argument is false is not in force, and does not answer.
template <typename Decorator>
struct Unless {
  const char *id;
  Decorator decorator;
  template <typename Test>
  void fill(Test &test) const {
    if (!decorator.data || !unlisted(id)) decorator.fill(test);
  }
};
template <typename Decorator>
inline Unless<Decorator> unless(const char *id, const Decorator &decorator) {
  return Unless<Decorator>{id, decorator};
}
inline int listen_to_doctest() {
  if (lacks_listener()) ::doctest::registerReporter<DoctestListener>("unskip", 1, false);
  return table(nullptr, "answer\t\n");
}
static const int listening_to_doctest = listen_to_doctest();
}
#endif
