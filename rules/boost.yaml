# Boost.Test.
version: 1
name: boost

tests:
  - macros: [BOOST_AUTO_TEST_CASE, BOOST_FIXTURE_TEST_CASE, BOOST_AUTO_TEST_CASE_TEMPLATE,
             BOOST_FIXTURE_TEST_CASE_TEMPLATE, BOOST_DATA_TEST_CASE]
    name: 1
    by_line: true
    opens: BOOST_AUTO_TEST_SUITE
    closes: BOOST_AUTO_TEST_SUITE_END
  - macros: [BOOST_DATA_TEST_CASE_F]
    name: 2
    by_line: true
    opens: BOOST_FIXTURE_TEST_SUITE
    closes: BOOST_AUTO_TEST_SUITE_END

rules:
  - id: boost/decorator
    description: A test or suite is disabled, or is expected to fail, by a decorator.
    match: decorator
    name: 'disabled|enable_if|expected_failures|BOOST_AUTO_TEST_CASE_EXPECTED_FAILURES'
    trigger: 'BOOST_(?:AUTO|FIXTURE|DATA)_TEST_'
    examples:
      match:
        - 'BOOST_AUTO_TEST_CASE(refines, *utf::disabled()) { BOOST_TEST(Refine()); }'
        - 'BOOST_AUTO_TEST_CASE(refines, *utf::label("mesh") * utf::enable_if<false>()) { BOOST_TEST(Refine()); }'
        - 'BOOST_AUTO_TEST_CASE_EXPECTED_FAILURES(refines, 1) BOOST_AUTO_TEST_CASE(refines) { BOOST_TEST(Refine()); }'
      ignore:
        - 'BOOST_AUTO_TEST_CASE(refines, *utf::enable_if<kHasNpu>()) { BOOST_TEST(Refine()); }'
        - 'BOOST_AUTO_TEST_CASE(refines) { BOOST_TEST(2 * disabled()); }'
