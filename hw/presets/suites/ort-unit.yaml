# The QNN unit tests of upstream ONNX Runtime. They have the same program and place as the plugin's.
preset: qnn-ep-unit
