# The same, for releases of ONNX Runtime that have no onnxruntime_provider_test yet.
preset: ort-unit
command: [Release/onnxruntime_test_all]
