# As ort-models-cpu, on the GPU backend.
preset: ort-models-cpu
command: [Release/onnx_test_runner, -e, qnn, -i, "backend_type|gpu"]
