# GoogleTest.
version: 1
name: gtest

tests:
  - macros: [TEST, TEST_F, TEST_P, TYPED_TEST, TYPED_TEST_P, GTEST_TEST, GTEST_TEST_F]
    suite: 1
    name: 2
  - macros: [INSTANTIATE_TEST_SUITE_P, INSTANTIATE_TEST_CASE_P, INSTANTIATE_TYPED_TEST_SUITE_P,
             INSTANTIATE_TYPED_TEST_CASE_P]
    instance: 1
    suite: 2

words:
  printed: '\.(?:cc|cpp|h):\d+: Failure'

rules:
  - id: gtest/disabled
    description: A test, suite or instantiation is switched off by the DISABLED_ prefix.
    match: test-name
    prefix: DISABLED_
    trigger: DISABLED_
    examples:
      match:
        - 'TEST(Gemm, DISABLED_Bias) { Run(); }'
        - 'TEST_F(DISABLED_Gemm, Bias) { Run(); }'
        - "TYPED_TEST(Gemm,\n           DISABLED_Bias) { Run(); }"
        - 'INSTANTIATE_TEST_SUITE_P(DISABLED_Large, Gemm, Values(1));'
        - "#define MAYBE_Bias DISABLED_Bias\nTEST(Gemm, MAYBE_Bias) { Run(); }"
      ignore:
        - '// TEST(Gemm, DISABLED_Bias) {}'
        - 'const char *text = R"(TEST(Gemm, DISABLED_Bias) {})";'
        - 'TEST(Gemm, Bias_DISABLED_Cache) { Run(DISABLED_CACHE); }'
        - '#define LEVEL DISABLED_LOGGING'

  - id: gtest/skip
    description: A test skips itself always, on a platform, or for a fault.
    match: skip
    name: 'GTEST_SKIP_?'
    trigger: '_SKIP(?:\b(?<=\bGTEST_SKIP)|_TEST_ON_)'
    examples:
      match:
        - 'TEST(Gemm, Bias) { GTEST_SKIP() << "wrong bias"; Run(); }'
        - "TEST(Gemm, Bias) {\n#ifdef _WIN32\n  GTEST_SKIP();\n#endif\n  Run();\n}"
        - 'class Gemm : public Test { void SetUp() override { GTEST_SKIP(); } };'
        - 'TEST(Gemm, Bias) { if (OnNpu()) GTEST_SKIP() << "FIXME: wrong result"; Run(); }'
        - 'TEST(Gemm, Bias) { if (OnNpu()) GTEST_SKIP() << kRoundingBugMessage; Run(); }'
        - "void Check() {\n#ifdef NPU  // FIXME\n  if (npu) {\n    GTEST_SKIP();\n  } else\n#endif\n    Run();\n}"
        - "void Check() {\n#ifdef USE_NPU  // Crashes.\n  GTEST_SKIP();\n#endif\n  Run();\n}"
      ignore:
        - 'TEST(Gemm, Bias) { if (!handle) GTEST_SKIP(); Run(); }'
        - 'TEST(Gemm, Bias) { if (!handle) { GTEST_SKIP(); } Run(); }'
        - "TEST(Gemm, Bias) {\n#ifndef USE_CUDA\n  GTEST_SKIP();\n#endif\n  Run();\n}"
        - 'void SkipTest() { GTEST_SKIP(); }'
        - "TEST(Gemm, Bias) {\n#ifndef __ANDROID__\n  GTEST_SKIP() << \"requires Android\";\n#endif\n  Run();\n}"
        - "TEST(Net, Waits) {\n  // It would fail at once.\n  if (!route) GTEST_SKIP() << \"needs a route\";\n}"
        - 'TEST(Gemm, Bias) { if (!Open()) GTEST_SKIP() << "Failed to open the device"; Run(); }'

  - id: gtest/skip-if
    description: A macro skips a test always, or under a condition for a fault.
    match: skip
    name: '(?:\w+_)?SKIP_(?:TEST_)?(?:IF|UNLESS)(?:_\w+)?'
    trigger: 'SKIP_(?:TEST_)?(?:IF|UNLESS)'
    conditional: true
    examples:
      match:
        - 'TEST(Gemm, Bias) { SKIP_IF(true, "not now"); Run(); }'
        - 'TEST(Gemm, Bias) { ET_SKIP_IF(kIsAten, "ATen gives a wrong result"); Run(); }'
      ignore:
        - 'TEST(Gemm, Bias) { SKIP_IF(!HasGpu(), "needs a GPU"); Run(); }'

  - id: gtest/platform-skip
    description: A macro skips a test on the platform that it names.
    match: skip
    name: '\w*_SKIP_TEST_ON_(?<platform>\w+)'
    trigger: '_SKIP(?:\b(?<=\bGTEST_SKIP)|_TEST_ON_)'
    examples:
      match:
        - 'TEST(Gemm, Bias) { QNN_SKIP_TEST_ON_ARM64("off by one step"); Run(); }'
      ignore:
        - 'TEST(Gemm, Bias) { QNN_SKIP_TEST_IF_NO_PLATFORM_ATTRS(); Run(); }'
        - '#define QNN_SKIP_TEST_ON_ARM64(reason) GTEST_SKIP() << (reason)'

  - id: gtest/compiled-out
    description: Part of a test is compiled out, and only an excuse stands in its place.
    match: compiled-out
    trigger: '#[ \t]*(?:if|else)[^\r\n]*+\s++(?:(?://[^\r\n]*+|/\*(?s:.*?)\*/)\s*+)++#[ \t]*e'
    examples:
      match:
        - "TEST(Gemm, Bias) {\n#ifdef __linux__\n  // Fails on Linux.\n#else\n  Run(2);\n#endif\n}"
        - "TEST(Gemm, Bias) {\n#ifndef _WIN32\n  Run(2);\n#else\n  // Crashes.\n#endif\n}"
      ignore:
        - "TEST(Gemm, Bias) {\n#ifdef __linux__\n  // Nothing to set up here.\n#else\n  Prepare();\n#endif\n}"
        - "void Log() {\n#ifdef __linux__\n  // Fails on Linux.\n#else\n  Flush();\n#endif\n}"

  - id: gtest/left-out
    description: A whole test is compiled out, always or for a fault.
    match: left-out
    trigger: >-
      #[ \t]*if(?:[ \t]+(?:0|false)\b|(?:ndef[ \t]+|[ \t][^!\r\n]*![ (]*(?:defined[ (]*)?)(?:_|WIN32|ANDROID|TARGET_)(?!\w*_H_*\b))[^\r\n]*+
    examples:
      match:
        - "#if 0\nTEST(Gemm, Bias) { Run(); }\n#endif"
        - "// Crashes on Windows.\n#ifndef _WIN32\nTEST(Gemm, Bias) { Run(); }\n#endif"
      ignore:
        - "#ifndef _WIN32\nTEST(Pipe, Forks) { Run(); }\n#endif"
        - "#if 0\nvoid Old() {}\n#endif\nTEST(Gemm, Bias) { Run(); }"

  - id: gtest/filter
    description: A negative filter keeps tests from running.
    match: filter
    files: ['*CMakeLists.txt', '*.cmake', '*.sh', '*.bat', '*.ps1', '*.yml', '*.yaml', '*meson.build', '*BUILD', '*.bazel']
    trigger: '(?:gtest_filter|TEST_FILTER)'
    list: >-
      (?x) (?:--gtest_filter=|\bGTEST_FILTER(?:=|:\ +)|\bTEST_FILTER\s+) ["']? (?<positive>[\w.*?/:]*+) -
      (?<body> (?:[\w.*?/:${}]|(?<=:)\\\r?\n|\\\r?\n(?=:))++ )
    examples:
      match:
        - 'add_test(NAME unit COMMAND unit --gtest_filter=-Gemm.Bias)'
        - './unit --gtest_filter="Gemm.*-Gemm.Bias"'
        - 'gtest_discover_tests(unit TEST_FILTER "-Gemm.Bias")'
      ignore:
        - './unit --gtest_filter=Gemm.Bias'
        - './unit --gtest_filter=-*Gpu*'

  - id: gtest/near
    description: A helper hands a bound on to EXPECT_NEAR, and a test overrides the helper's default for it.
    match: argument
    name: '(?:EXPECT|ASSERT)_NEAR'
    trigger: '_NEAR\('
    position: 3
    through_helpers: true
    examples:
      match:
        - 'void Check(float x, float bound = 1e-5f) { EXPECT_NEAR(x, 1, bound); } TEST(Gemm, Bias) { Check(Run(), 0.1f); }'
      ignore:
        - 'TEST(Gemm, Bias) { EXPECT_NEAR(Run(), 1, 0.1f); }'
        - 'void Check(float x, float bound) { EXPECT_NEAR(x, 1, bound); } TEST(Gemm, Bias) { Check(Run(), 0.1f); }'

  - id: gtest/near-bound
    description: The bound of EXPECT_NEAR has an excuse, or was raised.
    match: argument
    name: '(?:EXPECT|ASSERT)_NEAR'
    trigger: '_NEAR\('
    position: 3
    needs_excuse: true
    examples:
      match:
        - "TEST(Gemm, Bias) {\n// Loosened from 1e-6.\nEXPECT_NEAR(Run(), 1, 0.1f);\n}"
      ignore:
        - "TEST(Gemm, Bias) {\n// This used to fail, see issue 12.\nEXPECT_NEAR(Run(), 1, 0.1f);\n}"

  - id: gtest/double-near
    description: The bound of a DoubleNear matcher has an excuse, or was raised.
    match: argument
    name: '(?:NanSensitive)?(?:Double|Float)Near'
    trigger: 'Near\((?<=DoubleNear\(|FloatNear\()'
    position: last
    needs_excuse: true
    examples:
      match:
        - "TEST(Gemm, Bias) {\n// Loosened from 1e-6.\nEXPECT_THAT(Run(), DoubleNear(1, 0.1));\n}"
      ignore:
        - "TEST(Gemm, Bias) { EXPECT_THAT(Run(), DoubleNear(1, 0.1)); }"
