# As qnn-ep-models-htp, with the name that the plugin has on Windows.
preset: qnn-ep-models-htp
command: [Release/onnxruntime_plugin_ep_onnx_test, --plugin_ep_libs, "qnn|onnxruntime_providers_qnn.dll",
          --plugin_eps, qnn, -i, "backend_type|htp"]
