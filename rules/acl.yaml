# Arm Compute Library's validation framework.
version: 1
name: acl

tests:
  - macros: [TEST_CASE, DATA_TEST_CASE, FIXTURE_TEST_CASE, FIXTURE_DATA_TEST_CASE, FIXTURE_DATA_TEST_CASE_NEW,
             REGISTER_FIXTURE_TEST_CASE, REGISTER_FIXTURE_DATA_TEST_CASE,
             DISABLED_TEST_CASE, DISABLED_DATA_TEST_CASE, DISABLED_FIXTURE_TEST_CASE, DISABLED_FIXTURE_DATA_TEST_CASE,
             DISABLED_FIXTURE_DATA_TEST_CASE_NEW, DISABLED_REGISTER_FIXTURE_TEST_CASE,
             DISABLED_REGISTER_FIXTURE_DATA_TEST_CASE]
    name: 1
    opens: TEST_SUITE
    closes: TEST_SUITE_END

rules:
  - id: acl/disabled
    description: A test case is declared with a DISABLED_ macro.
    match: test-macro
    prefix: DISABLED_
    trigger: DISABLED_
    examples:
      match:
        - 'TEST_SUITE(NEON) DISABLED_FIXTURE_DATA_TEST_CASE(RunLarge, Fixture, Mode::NIGHTLY, Shapes()) { validate(a, b); }'
        - 'DISABLED_TEST_CASE(Padding, Mode::ALL) { Check(); }'
      ignore:
        - '#define DISABLED_TEST_CASE(NAME, MODE) TEST_CASE_IMPL(NAME, MODE, Status::DISABLED)'
        - 'TEST_CASE(Padding, Mode::ALL) { Check(); }'

  - id: acl/tolerance
    description: An absolute or relative tolerance. Validation has no default for it, so it is only tightened.
    match: constructor
    name: '(?:Absolute|Relative)Tolerance'
    trigger: 'Tolerance(?<=(?:Absolute|Relative)Tolerance)'
    examples:
      match:
        - 'constexpr AbsoluteTolerance<uint8_t> tolerance_u8(1);'
        - 'RelativeTolerance<half> tolerance_f16(half(0.2f));'
        - 'AbsoluteTolerance<float> pick(Type type) { switch (type) { default: return AbsoluteTolerance<float>(0.25f); } }'
        - 'constexpr AbsoluteTolerance<float> tolerance_f32(2 * epsilon);'
      ignore:
        - 'constexpr AbsoluteTolerance<float> exact(0);'
        - 'void validate(const Tensor &a, AbsoluteTolerance<float> tolerance);'
        - 'AbsoluteTolerance<float> pick(DataType type);'

  - id: acl/dataset-mode
    description: A test case runs in no mode.
    match: test-argument
    name: 'DatasetMode::DISABLED'
    replacement: ALL
    examples:
      match:
        - 'FIXTURE_DATA_TEST_CASE(RunLarge, Fixture, framework::DatasetMode::DISABLED, Shapes()) { validate(a, b); }'
      ignore:
        - 'TEST_CASE(Padding, DatasetMode::ALL) { Check(mode != DatasetMode::DISABLED); }'
