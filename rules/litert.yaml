# LiteRT: GoogleMock bounds, and the exclusions of its accelerator test suite.
version: 1
name: litert

rules:
  - id: litert/float-near
    description: A FloatNear matcher's bound. It has no default, so it is only tightened.
    match: argument
    name: FloatNear
    trigger: FloatNear
    position: last
    except_usual: true
    examples:
      match:
        - 'TEST(Add, Small) { EXPECT_THAT(out, Pointwise(FloatNear(1e-3), expected)); }'
        - 'TEST(Add, Small) { EXPECT_THAT(out[0], FloatNear(2.5f, 1e-3f)); }'
      ignore:
        - 'TEST(Add, Small) { EXPECT_THAT(out, ElementsAreArray(ArrayFloatNear({1.5, 2.5}))); }'
        - 'Matcher<float> FloatNear(float bound);'

  - id: litert/array-float-near
    description: A test overrides ArrayFloatNear's default absolute error.
    match: argument
    name: ArrayFloatNear
    trigger: FloatNear
    position: 2
    default: 1e-5
    examples:
      match:
        - 'TEST(Add, Small) { EXPECT_THAT(out, ElementsAreArray(ArrayFloatNear({1.5, 2.5}, 0.05))); }'
        - 'TEST(Add, Small) { EXPECT_THAT(out, ElementsAreArray(ArrayFloatNear(expected, /*max_abs_err=*/1))); }'
        - 'TEST(Add, Small) { EXPECT_THAT(out, ElementsAreArray(ArrayFloatNear(expected, 10 * FLT_EPSILON))); }'
      ignore:
        - 'TEST(Add, Small) { EXPECT_THAT(out, ElementsAreArray(ArrayFloatNear(expected, /*count=*/4))); }'
        - 'TEST(Add, Small) { EXPECT_THAT(out, ElementsAreArray(ArrayFloatNear(expected, 1e-5))); }'

  - id: litert/dont-register
    description: A pattern keeps accelerator tests from running on one backend.
    match: text-list
    files: [BUILD, '*/BUILD', '*BUILD.bazel']
    list: '(?m)^[ \t]*dont_register\s*=\s*\[(?<body>(?:"(?:[^"\\]++|\\.)*+"|#[^\n]*+|[^]"#]++)*+)\]'
    entry: '#[^\n]*(*SKIP)(*F)|"(?<name>(?:[^"\\]++|\\.)++)"'
    comment: '"(?:[^"\\\n]++|\\.)*+"(*SKIP)(*F)|#[^\r\n]*'
    provider: '(?m)^\w+\((?=(?:(?!^\))[\s\S])*?\bbackend\s*=\s*"(?<provider>\w+)"|)'
    examples:
      match:
        - "define_ats(\n    backend = \"npu\",\n    dont_register = [\n        \"OneHot\",  # no \"depth\" input\n    ],\n)"
      ignore:
        - "define_ats(\n    do_register = [\"OneHot\"],\n)"
        - "# define_ats(\n#     dont_register = [\"OneHot\"],\n# )"
