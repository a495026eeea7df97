# QNN's backends from the PyPI package onnxruntime-qnn, on this x86-64 Linux machine. QNN_WHEEL names its installed
# directory, onnxruntime_qnn.
transport: local
tags: [linux, x86_64]
env: ["LD_LIBRARY_PATH={build}:{env:QNN_WHEEL}:{build}/Release", "QNN_WHEEL={env:QNN_WHEEL}"]
identify: sed -n 's/^qnn_version *= *.\([0-9][0-9.]*\).*/QNN SDK \1/p' "$QNN_WHEEL/build_and_package_info.py" | grep .
libraries:
  - libQnnCpu.so|libQnnHtp.so|libQnnGpu.so
  - libQnnCpu.so for *CPUBackendTests*
  - libQnnHtp.so for *HTPBackendTests*
  - libQnnGpu.so for *GPUBackendTests*
