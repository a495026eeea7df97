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

  - id: boost/close
    description: The bound of BOOST_CHECK_CLOSE has an excuse, or was raised.
    match: argument
    name: 'BOOST_(?:CHECK|REQUIRE)_(?:CLOSE(?:_FRACTION)?|SMALL)'
    trigger: 'BOOST_(?:CHECK|REQUIRE)_(?:CLOSE|SMALL)'
    position: last
    needs_excuse: true
    examples:
      match:
        - "BOOST_AUTO_TEST_CASE(solves) {\n// Loosened from 1e-6.\nBOOST_CHECK_CLOSE(Solve(), 1.0, 10.0);\n}"
      ignore:
        - "BOOST_AUTO_TEST_CASE(solves) {\nBOOST_CHECK_CLOSE(Solve(), 1.0, 10.0);\n}"

  - id: boost/tolerance
    description: A tolerance of a test or of BOOST_TEST has an excuse, or was raised.
    match: argument
    name: '(?:percent_)?tolerance'
    trigger: 'tolerance\((?<=::tolerance\(|\*tolerance\(|\* tolerance\(|percent_tolerance\()(?!\))'
    position: 1
    needs_excuse: true
    examples:
      match:
        - "// Loosened from 1e-6.\nBOOST_AUTO_TEST_CASE(solves, *utf::tolerance(0.1)) { BOOST_TEST(Solve() == 1.0); }"
        - "BOOST_AUTO_TEST_CASE(solves) {\n// Loosened from 1e-6.\nBOOST_TEST(Solve() == 1.0, tt::tolerance(0.1));\n}"
      ignore:
        - "BOOST_AUTO_TEST_CASE(solves) {\nBOOST_TEST(Solve() == 1.0, tt::tolerance(0.1));\n}"
