# Catch2 2 and 3.
version: 1
name: catch2

tests:
  - macros: [TEST_CASE, SCENARIO, TEMPLATE_TEST_CASE, TEMPLATE_TEST_CASE_SIG, TEMPLATE_PRODUCT_TEST_CASE,
             TEMPLATE_PRODUCT_TEST_CASE_SIG, TEMPLATE_LIST_TEST_CASE, CATCH_TEST_CASE, CATCH_SCENARIO,
             CATCH_TEMPLATE_TEST_CASE]
    title: 1
  - macros: [TEST_CASE_METHOD, SCENARIO_METHOD, TEST_CASE_PERSISTENT_FIXTURE, TEMPLATE_TEST_CASE_METHOD,
             TEMPLATE_TEST_CASE_METHOD_SIG, TEMPLATE_PRODUCT_TEST_CASE_METHOD, TEMPLATE_LIST_TEST_CASE_METHOD,
             CATCH_TEST_CASE_METHOD, CATCH_SCENARIO_METHOD]
    title: 2

rules:
  - id: catch2/tag
    description: A test is hidden, or may or should fail, by a tag.
    match: test-tag
    entry: '\[(?:\.(?<kept>\w[^]"]*)?|!?hide|!mayfail|!shouldfail)\]'
    trigger: '\]"\s*[,)]'
    examples:
      match:
        - 'TEST_CASE("refines", "[mesh][.]") { CHECK(Refine()); }'
        - 'TEST_CASE_METHOD(Mesh, "refines", "[!mayfail]") { CHECK(Refine()); }'
        - 'SCENARIO("refines", "[.mesh]") { CHECK(Refine()); }'
      ignore:
        - 'TEST_CASE("splits at [.]", "[text]") { CHECK(Split("[.]")); }'

  - id: catch2/skip
    description: A test skips itself always, on a platform, or for a fault.
    match: skip
    name: '(?:CATCH_)?SKIP'
    trigger: 'SKIP\((?<=\bSKIP\(|\bCATCH_SKIP\()'
    examples:
      match:
        - 'TEST_CASE("refines") { SKIP("not now"); CHECK(Refine()); }'
        - 'TEST_CASE("refines") { SECTION("twice") { SKIP("not now"); CHECK(Refine()); } }'
        - 'TEST_CASE("refines") { if (OnNpu()) SKIP("FIXME: wrong result"); CHECK(Refine()); }'
      ignore:
        - 'TEST_CASE("refines") { if (!HasNpu()) { SECTION("twice") { SKIP("no NPU"); } } }'
        - 'TEST_CASE("refines") { if (!HasNpu()) SKIP("needs an NPU"); CHECK(Refine()); }'

  - id: catch2/within
    description: The bound of WithinAbs or WithinRel has an excuse, or was raised.
    match: argument
    name: 'Within(?:Abs|Rel)'
    trigger: 'Within(?:Abs|Rel)\('
    position: 2
    needs_excuse: true
    examples:
      match:
        - "TEST_CASE(\"solves\") {\n// Loosened from 1e-6.\nCHECK_THAT(Solve(), WithinAbs(1, 0.1));\n}"
      ignore:
        - "TEST_CASE(\"solves\") {\n// Loosened from 1e-6.\nCHECK_THAT(Solve(), WithinRel(1.0));\n}"
