# LiteRT: GoogleMock bounds, and the exclusions of its accelerator test suite.
version: 1
name: litert

# The paths are those of LiteRT's repository. That the GPU or NPU accelerator "could not be loaded and registered" is no
# sign, since LiteRT looks for both in every run. Nor is "nnapi error", which comes from asking whether NNAPI is there.
backend_down:
  # tflite/core/subgraph.cc, for any delegate
  - Restored original execution plan after delegate application failure
  # tflite/core/interpreter.cc, for XNNPACK
  - Error in applying the default TensorFlow Lite delegate
  # tflite/delegates/gpu/delegate.cc, gl_delegate.cc and metal_delegate.mm
  - 'TfLiteGpuDelegate Init:'
  - 'TfLiteGpuDelegate Init (async):'
  - 'TfLiteGpuDelegate Prepare:'
  - 'TfLiteMetalDelegate Prepare:'
  # tflite/delegates/nnapi/nnapi_delegate.cc
  - Could not find the specified NNAPI accelerator
  # tflite/delegates/hexagon/hexagon_implementation.cc and hexagon_delegate.cc
  - Failed to load libhexagon_interface.so
  - Hexagon Delegate is not supported
  # tflite/delegates/coreml/coreml_delegate.mm
  - Core ML delegate will not be enabled
  - Core ML delegate is not supported in this iOS version
  # tflite/delegates/external/external_delegate.cc
  - Unable to load external delegate from
  # tflite/tools/delegates/, where a flag has asked for the delegate
  - GPU acceleration is unsupported on this platform
  - NNAPI acceleration is unsupported on this platform
  - CoreML acceleration is unsupported on this platform
  - Couldn't load NNAPI support library
  - Could not create Hexagon delegate
  - Failed to load stable ABI delegate
  # litert/runtime/accelerators/cpu_registry.cc
  - XNNPACK CPU accelerator could not be loaded and registered
  # litert/runtime/compiled_model.cc
  - Failed to load compiler plugins
  - Failed to apply compiler plugins
  - 'Plugin errs: '
  # litert/runtime/dispatch/dispatch_delegate.cc
  - Failed to initialize Dispatch API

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
