# The model runner of onnxruntime-qnn on QNN's CPU backend. As in its CI, nodes may fall back to the CPU provider.
# Give the directory of test cases in `args`, and for a remote target also in `data`.
# The runner is built from a downloaded ONNX Runtime, so its list of broken models is what the patches add.
runner: onnx
provider: qnn
command: [Release/onnxruntime_plugin_ep_onnx_test, --plugin_ep_libs, "qnn|libonnxruntime_providers_qnn.so",
          --plugin_eps, qnn, -i, "backend_type|cpu"]
workdir: "{build}/Release"
files: ["cmake/patches/ort_core/*"]
deploy: ["Release/*.[sd][ol]*"]
