# GoogleTest, and the words by which comments in any project are read.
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

platforms:
  - {tag: windows, pattern: 'Windows|WINDOWS|(?i:(?<=on )windows|win(?:32|64)|WoS|WoA)'}
  - {tag: linux, pattern: '(?i)linux|ubuntu'}
  - {tag: android, pattern: '(?i)android'}
  - {tag: macos, pattern: '(?i)mac ?os(?: ?x)?|osx|darwin|mac'}
  - {tag: ios, pattern: 'iOS|IOS'}
  - {tag: qnx, pattern: '(?i)qnx'}
  - {tag: wasm, pattern: '(?i)wasm|webassembly'}
  - {tag: arm64, pattern: '(?i)arm64(?:ec)?|aarch64|WoS|WoA|(?-i:ARM|Arm)(?! Compute)'}
  - {tag: x86_64, pattern: '(?i)x86[-_ ]64|x64|amd64|x86'}
  - {tag: valgrind, pattern: '(?i)valgrind'}

words:
  # A sentence that says why a workaround is there.
  excuse: >-
    (?xi) \b(?: fail(?:s|ed|ing|ures?)? | crash\w* | segfaults? | segmentation\ fault | access\ violation | hangs?
    | times?\ out | broken | disabl\w+ | skip(?:s|ped|ping)? | unskip | re-?enable\w* | enable\ (?:this|it|when|once|after)
    | flak[ye]\w* | inaccura\w+ | accuracy\ (?:issue|decrease|drop|loss|below|regress|degrad|problem)\w* | regress\w+
    | mismatch\w* | do(?:n't|es\ not|esn't)\ (?:match|support|work|pass) | not\ (?:yet\ )?(?:supported|implemented)
    | no\ longer\ support\w* | unsupported | (?:results?|outputs?)\ (?:differs?|are\ wrong|is\ wrong) | bugs?
    | (?:wrong|incorrect|bad)\ (?:results?|outputs?|values?) | work-?around | when\ (?:this\ is\ )?fixed
    | (?:will\ be|until\ \w+\ is|once\ \w+\ is)\ fixed | known\ issue | (?:issue|ticket)\ \#?\d+ | investigat\w+
    | (?:needs?|needed|requires?|required|increased?|relax(?:ed)?|loosen(?:ed)?|higher|larger|looser)\b.{0,40}\btolerance
    | tolerance\b.{0,40}\b(?:needed|required|adjusted|increased|raised|relaxed|to\ pass) )\b
    | (?-i: \bERROR\b ) | \berror\ code\b | /issues/\d+ | \bunskip:\ keep\b
  # A line of pasted output. It counts only after an excuse.
  log: >-
    (?xi) ^(?: expected | actual | got | input | output | logs? | verbose | error | which\ is | where\ the | abs\( | qdq@
    | \w+\ QDQ\ val | starting\ stage | completed\ stage | works\ on | passes\ on | see\ http | https?: | \[ | < | \( | \d )
    | \d\.\d{4} | \b0x[0-9a-f]{3} | \w=[-\d] | \.(?:cc|cpp|h):\d+ | \w::\w
  # A sentence that says what a test does.
  description: >-
    (?xi) ^(?: (?:this\ )?(?:tests?|checks?|verif(?:y|ies)|ensures?|validates?|exercises?|covers?|maps)\b
    (?!\ (?:is|was|are|has|fails?|failed|crashes|hangs|disabled|skipped|started|began|currently|now|still|needs?|requires?)\b)
    | make\ sure )
  on_purpose: >-
    (?xi) \b(?: bench(?:mark)?s? | benchmarking | too\ slow | very\ slow | slow\ test | long[-\ ]running | speed
    | takes?\ (?:too\ long|a\ long\ time|too\ much\ time|(?:several|\d+)\ (?:minutes|hours)) | manual(?:ly)?
    | on\ purpose | intentionally | deliberately | by\ design | disabled\ by\ default | perf(?:ormance)?\ (?:tests?|measure\w*)
    | (?:used|run|it|this|enable|only)\ to\ (?:re-?)?generate | ^(?:re)?generates | regenerates?
    | (?:^a|^|is\ a|just\ a|only\ a|data|table)\ ?generator | for\ debugging )\b
  on_purpose_name: >-
    (?x) (?:Bench(?:mark)?s?|Speed|Perf(?:ormance)?(?=Test|_|\b)|Generat(?:e|or)|Regenerate|Manual|Slow|Print|Dump)(?![a-z])
    | (?<![A-Za-z])(?:bench(?:mark)?s?|speed|perf|generat(?:e|or)|manual|slow)(?![a-z])
  flaky: '(?i)flak(?:y|ey|iness|es)|random|intermittent|sporadic|occasional|sometimes|non-?deterministic'
  # Text that ends just before a version which is not where the trouble began.
  not_onset: >-
    (?xi) \b(?: still\ \w+ | fixed | fix\ in | resolved | works? | worked | working | pass(?:es|ed)? | until | before
    | (?<!not\ |longer\ )supported )\b (?:\ (?:fine|well|ok|on|in|with|by|as|of|the|since|from))* \ *$
  # A clause that names a platform where there is no trouble.
  works: '(?i)(?<!not |n''t |never |to )\b(?:works?|worked|working|pass(?:es|ed)?|fine|ok)\b'
  platform_macro: >-
    (?x) ^(?: _WIN\d+ | WIN32 | _MSC_VER | _M_\w+ | __(?:linux|unix|APPLE|MACH|ANDROID|QNX\w*|EMSCRIPTEN|wasm\w*|FreeBSD
    |aarch64|arm|arm64|amd64|x86_64|i386|riscv|powerpc\w*|s390x?|hexagon|clang|GNUC|MINGW\d+)(?:__)? | ANDROID | _AIX
    | TARGET_OS_\w+ | TARGET_IPHONE_SIMULATOR )$
  assertion: '^(?:GTEST_)?(?:EXPECT|ASSERT)_\w+$'
  death_assertion: '^(?:EXPECT|ASSERT)_(?:DEATH|EXIT|DEATH_IF_SUPPORTED)$'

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
    description: A test skips itself always, or on a platform.
    match: skip
    name: GTEST_SKIP
    trigger: '_SKIP(?:\b(?<=\bGTEST_SKIP)|_TEST_ON_)'
    examples:
      match:
        - 'TEST(Gemm, Bias) { GTEST_SKIP() << "wrong bias"; Run(); }'
        - "TEST(Gemm, Bias) {\n#ifdef _WIN32\n  GTEST_SKIP();\n#endif\n  Run();\n}"
        - 'class Gemm : public Test { void SetUp() override { GTEST_SKIP(); } };'
      ignore:
        - 'TEST(Gemm, Bias) { if (!handle) GTEST_SKIP(); Run(); }'
        - 'TEST(Gemm, Bias) { if (!handle) { GTEST_SKIP(); } Run(); }'
        - "TEST(Gemm, Bias) {\n#ifndef USE_CUDA\n  GTEST_SKIP();\n#endif\n  Run();\n}"
        - 'void SkipTest() { GTEST_SKIP(); }'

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
