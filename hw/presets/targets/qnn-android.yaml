# QNN's CPU, GPU and HTP backends on a phone. QNN_SDK_ROOT names the SDK on this machine.
transport: adb
tags: [android, arm64]
env: ["LD_LIBRARY_PATH={build}:{build}/Release", "ADSP_LIBRARY_PATH={build}"]
deploy:
  - "{env:QNN_SDK_ROOT}/sdk.yaml"
  - "{env:QNN_SDK_ROOT}/lib/aarch64-android/libQnn*.so"
  - "{env:QNN_SDK_ROOT}/lib/hexagon-v*/unsigned/libQnnHtpV*Skel.so"
libraries:
  - libQnnCpu.so|libQnnHtp.so|libQnnGpu.so
  - libQnnCpu.so for *CPUBackendTests*
  - libQnnHtp.so for *HTPBackendTests*
  - libQnnGpu.so for *GPUBackendTests*
identify: printf 'QNN SDK '; sed -n 's/^version. *//p' "$UNSKIP_BUILD_DIR/sdk.yaml"; getprop ro.soc.model
reset: adb ${UNSKIP_DEVICE:+-s "$UNSKIP_DEVICE"} reboot && sleep 10 && adb ${UNSKIP_DEVICE:+-s "$UNSKIP_DEVICE"} wait-for-device
