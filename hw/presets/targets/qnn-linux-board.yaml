# QNN's CPU, GPU and HTP backends on an Arm Linux board. QNN_SDK_ROOT names the SDK on this machine.
transport: ssh
tags: [linux, arm64]
env: ["LD_LIBRARY_PATH={build}:{build}/Release", "ADSP_LIBRARY_PATH={build}"]
deploy:
  - "{env:QNN_SDK_ROOT}/sdk.yaml"
  - "{env:QNN_SDK_ROOT}/lib/aarch64-oe-linux-gcc11.2/libQnn*.so"
  - "{env:QNN_SDK_ROOT}/lib/hexagon-v*/unsigned/libQnnHtpV*Skel.so"
libraries:
  - libQnnCpu.so|libQnnHtp.so|libQnnGpu.so
  - libQnnCpu.so for *CPUBackendTests*
  - libQnnHtp.so for *HTPBackendTests*
  - libQnnGpu.so for *GPUBackendTests*
identify: printf 'QNN SDK '; sed -n 's/^version. *//p' "$UNSKIP_BUILD_DIR/sdk.yaml"; cat /sys/devices/soc0/machine || true
