# ONNX Runtime and its QNN execution provider.
version: 1
name: onnxruntime
sdk_names: [QNN, QAIRT]

platforms:
  - {tag: v68, pattern: '[vV]68'}
  - {tag: v69, pattern: '[vV]69'}
  - {tag: v73, pattern: '[vV]73'}
  - {tag: v75, pattern: '[vV]75'}
  - {tag: v79, pattern: '[vV]79'}
  - {tag: v81, pattern: '[vV]81'}

words:
  filler: '^(?:ORT|Qualcomm)$'
  # Operators, layouts and opsets.
  input: >-
    (?x) ^(?: Add | Sub | Mul | Div | Pow | Cast | Clip | Conv\w* | Gemm | MatMul\w* | Relu | Gelu | Erf | Sigmoid | Tanh | Softmax | \w*Pool\w*
    | Transpose | Reshape | Split | Slice | Concat | Gather\w* | Scatter\w* | Squeeze | Unsqueeze | Expand | Flatten | Tile | Reduce\w*
    | \w+Norm\w* | LSTM | GRU | RNN | BN | Fusion | Op(?:[A-Z\d]\w*|validation) | OP\d+ | (?=.*H)[NCDHWOI]{4,5} )$

# The paths are under onnxruntime/ in its repository.
backend_down:
  # core/providers/qnn/qnn_execution_provider.cc
  - QNN SetupBackend failed
  # core/session/ep_plugin_provider_interfaces.cc: a plugin provider gets none of the graph. Later releases name it.
  - OrtEp::GetCapability() failed with error
  - 'OrtEp::GetCapability() for '
  - Failed to create OrtGraph
  # core/session/ep_library_plugin.cc
  - Failed to load execution provider library
  # core/session/provider_bridge_ort.cc: the library of CUDA, TensorRT, OpenVINO, Vitis AI, MIGraphX, ROCm, CANN, oneDNN
  # or QNN does not load. Microsoft's compiler leaves out the parentheses.
  - ProviderLibrary::Get() [ONNXRuntimeError]
  - ProviderLibrary::Get [ONNXRuntimeError]
  # core/providers/nnapi/nnapi_builtin/nnapi_execution_provider.cc
  - All ops will fallback to CPU EP
  # core/providers/openvino/backend_manager.cc
  - Falling back to OV CPU for execution
  # python/onnxruntime_pybind_state.cc
  - Failed to create CUDAExecutionProvider
  - Failed to create TensorrtExecutionProvider
  - Failed to create NvTensorRTRTXExecutionProvider
  - Failed to create OpenVINOExecutionProvider
  - Failed to create VitisAIExecutionProvider
  - Failed to create QNNExecutionProvider
  # python/onnxruntime_inference_collection.py
  - Falling back to ['CPUExecutionProvider'] and retrying
  - Falling back to ['CUDAExecutionProvider', 'CPUExecutionProvider'] and retrying

rules:
  - id: onnxruntime/qdq-tolerance
    description: A QDQ accuracy test overrides the default tolerance of 0.4% of the output range.
    match: constructor
    name: QDQTolerance
    trigger: 'Tolerance(?<=QDQTolerance)(?!\(\))'
    default: 0.004f
    examples:
      match:
        - 'TEST(Pool, Max) { Run(18, QDQTolerance(0.00417f)); }'
        - 'TEST(Pool, Max) { QDQTolerance wide(0.008f); Run(18, wide); }'
      ignore:
        - 'TEST(Pool, Max) { Run(18, QDQTolerance()); }'
        - 'struct QDQTolerance { explicit QDQTolerance(float share) : value(share) {} };'
        - 'void Run(int opset, QDQTolerance tolerance = QDQTolerance());'

  - id: onnxruntime/model-tolerance
    description: A float model test overrides RunQnnModelTest's default absolute error.
    match: argument
    name: RunQnnModelTest
    trigger: RunQnnModelTest
    position: 5
    default: 1e-5f
    examples:
      match:
        - 'TEST(Conv, Mul) { RunQnnModelTest(Build<float, int>(a, b), options, 13, All, 4e-4f); }'
        - 'TEST(Conv, Mul) { float error = 3e-2f; RunQnnModelTest(build, options, 13, All, error); }'
      ignore:
        - 'TEST(Conv, Mul) { RunQnnModelTest(build, options, 13, All); }'
        - 'TEST(Conv, Mul) { RunQnnModelTest(build, options, 13, All, 1e-5f, kVerbose); }'
        - 'void Check(float error) { RunQnnModelTest(build, options, 13, All, error); }'

  - id: onnxruntime/labelled-tolerance
    description: An argument is labelled as a tolerance. Its default is unknown, so it is only tightened.
    match: label
    name: 'tolerance|f(?:p)?32_abs_err'
    trigger: '/\* ?(?:tolerance|fp?32_abs_err)'
    examples:
      match:
        - 'TEST(Einsum, Matmul) { Run("ij,jk->ik", /*tolerance=*/1e-2f); }'
        - 'TEST(Einsum, Matmul) { Run("ij,jk->ik", 1e-2f /* fp32_abs_err */); }'
      ignore:
        - 'TEST(Einsum, Matmul) { Run(/*opset=*/13); }'
        - 'void Run(float /*tolerance*/);'

  - id: onnxruntime/permanent-exclusions
    description: A model is excluded for good.
    match: list
    name: immutable_broken_tests
    trigger: '_tests\b(?<=broken_tests|disabled_tests|flaky_tests)'
    hold: its list is a permanent exclusion
    examples:
      match:
        - 'static const char *immutable_broken_tests[] = {"old_opset"};'
      ignore:
        - 'Set all(std::begin(immutable_broken_tests), std::end(immutable_broken_tests));'

  - id: onnxruntime/broken-tests
    description: A model is listed as broken, so the runner leaves it out.
    match: list
    name: broken_tests
    trigger: '_tests\b(?<=broken_tests|disabled_tests|flaky_tests)'
    provider: 'provider_name\s*==\s*(?:ORT_TSTR\()?"(?<provider>[^"]+)"|"(?<provider>[^"]+)"\s*==\s*provider_name'
    examples:
      match:
        - 'void List() { if (provider_name == "qnn") { broken_tests->insert({"gemm", "differs"}); } }'
        - 'void List() { broken_tests.insert({"gemm", "differs", {"opset9", "opset10"}}); }'
        - 'auto broken_tests = std::make_unique<std::set<Broken>>(std::initializer_list<Broken>{{"gemm", "differs"}});'
      ignore:
        - 'void Run() { auto broken_tests = GetBrokenTests("dml"); broken_tests->find({"gemm", ""}); }'
        - 'void List() { broken_tests_keyword_set->insert({"sce"}); }'

  - id: onnxruntime/provider-exclusions
    description: A model is in one provider's array of excluded tests.
    match: list
    name: '(?:x86|(?<provider>[a-z0-9]+))_(?:disabled|flaky)_tests'
    trigger: '_tests\b(?<=broken_tests|disabled_tests|flaky_tests)'
    examples:
      match:
        - 'static const ORTCHAR_T *qnn_disabled_tests[] = {ORT_TSTR("gather")};'
      ignore:
        - 'void Add() { all.insert(std::begin(qnn_disabled_tests), std::end(qnn_disabled_tests)); }'
