# As ort-models-cpu, on the HTP backend.
preset: ort-models-cpu
command: [Release/onnx_test_runner, -e, qnn, -i, "backend_type|htp"]
