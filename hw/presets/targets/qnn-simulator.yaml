# QNN's CPU backend and HTP simulator on this x86-64 Linux machine. QNN_SDK_ROOT names the SDK.
transport: local
tags: [linux, x86_64]
env: ["LD_LIBRARY_PATH={build}:{env:QNN_SDK_ROOT}/lib/x86_64-linux-clang:{build}/Release"]
libraries:
  - libQnnCpu.so|libQnnHtp.so|libQnnGpu.so
  - libQnnCpu.so for *CPUBackendTests*
  - libQnnHtp.so for *HTPBackendTests*
  - libQnnGpu.so for *GPUBackendTests*
identify: printf 'QNN SDK '; sed -n 's/^version. *//p' "$QNN_SDK_ROOT/sdk.yaml"
