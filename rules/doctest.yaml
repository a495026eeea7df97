# doctest.
version: 1
name: doctest

tests:
  - macros: [TEST_CASE, SCENARIO, TEST_CASE_CLASS, TEST_CASE_TEMPLATE, TEST_CASE_TEMPLATE_DEFINE, SCENARIO_TEMPLATE,
             DOCTEST_TEST_CASE, DOCTEST_SCENARIO, DOCTEST_TEST_CASE_TEMPLATE]
    title: 1
    opens: TEST_SUITE_BEGIN
    closes: TEST_SUITE_END
  - macros: [TEST_CASE_FIXTURE, DOCTEST_TEST_CASE_FIXTURE]
    title: 2

rules:
  - id: doctest/decorator
    description: A test or suite is skipped, or may or should fail, by a decorator.
    match: decorator
    name: 'skip|may_fail|should_fail|expected_failures'
    trigger: 'doctest(?:::(?:skip|may_fail|should_fail|expected_failures)\b|;)'
    examples:
      match:
        - 'TEST_CASE("refines" * doctest::skip()) { CHECK(Refine()); }'
        - 'TEST_SUITE("mesh" * doctest::may_fail(true)) { TEST_CASE("refines") { CHECK(Refine()); } }'
        - "// Crashes on the NPU.\nTEST_CASE(\"refines\" * doctest::skip(OnNpu())) { CHECK(Refine()); }"
      ignore:
        - 'TEST_CASE("refines" * doctest::skip(!HasNpu())) { CHECK(Refine()); }'
        - 'TEST_CASE("refines" * doctest::skip(false) * doctest::timeout(2)) { CHECK(Refine()); }'
