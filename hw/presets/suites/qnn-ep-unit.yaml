# The unit tests of onnxruntime-qnn, where the provider is a plugin. A fixture's name picks the backend.
runner: gtest
command: [Release/onnxruntime_provider_test]
workdir: "{build}/Release"
files: ["onnxruntime/test/providers/qnn/*"]
deploy: [Release/testdata, "Release/*.[sd][ol]*"]
