# As qnn-ep-models-cpu, on the GPU backend.
preset: qnn-ep-models-cpu
command: [Release/onnxruntime_plugin_ep_onnx_test, --plugin_ep_libs, "qnn|libonnxruntime_providers_qnn.so",
          --plugin_eps, qnn, -i, "backend_type|gpu"]
