# ONNX Runtime's QNN unit tests. A fixture's name picks the CPU, GPU or HTP backend, so one suite serves all three.
runner: gtest
command: [onnxruntime_provider_test]
files: ["onnxruntime/test/providers/qnn/*"]
deploy: [testdata, "*onnxruntime*.[sd][ol]*"]
