# As qnn-ep-models-gpu, with the name that the plugin has on Windows.
preset: qnn-ep-models-gpu
command: [Release/onnxruntime_plugin_ep_onnx_test, --plugin_ep_libs, "qnn|onnxruntime_providers_qnn.dll",
          --plugin_eps, qnn, -i, "backend_type|gpu"]
