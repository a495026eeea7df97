# As qnn-ep-models-cpu, with the name that the plugin has on Windows.
preset: qnn-ep-models-cpu
command: [Release/onnxruntime_plugin_ep_onnx_test, --plugin_ep_libs, "qnn|onnxruntime_providers_qnn.dll",
          --plugin_eps, qnn, -i, "backend_type|cpu"]
