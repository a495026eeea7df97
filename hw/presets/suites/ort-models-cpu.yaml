# Upstream ONNX Runtime's onnx_test_runner on QNN's CPU backend. As in its CI, nodes may fall back to the CPU provider.
# Give the directory of test cases in `args`, and for a remote target also in `data`.
runner: onnx
provider: qnn
command: [Release/onnx_test_runner, -e, qnn, -i, "backend_type|cpu"]
workdir: "{build}/Release"
files: ["onnxruntime/test/onnx/*"]
deploy: ["Release/*.[sd][ol]*"]
