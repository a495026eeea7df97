# onnx_test_runner on QNN's CPU backend, with no silent fallback to ONNX Runtime's own CPU provider.
# Give the directory of test cases in `args`, and for a remote target also in `data`.
runner: onnx
provider: qnn
command: [onnx_test_runner, -e, qnn, -i, "backend_type|cpu", -C, "session.disable_cpu_ep_fallback|1"]
files: ["onnxruntime/test/onnx/*"]
deploy: ["*onnxruntime*.[sd][ol]*"]
