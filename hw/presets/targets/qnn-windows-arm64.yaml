# QNN's CPU, GPU and HTP backends on Windows on Arm, through OpenSSH. QNN_SDK_ROOT names the SDK on this machine.
transport: ssh
os: windows
tags: [windows, arm64]
env: ["ADSP_LIBRARY_PATH={build}"]
deploy:
  - "{env:QNN_SDK_ROOT}/sdk.yaml"
  - "{env:QNN_SDK_ROOT}/lib/aarch64-windows-msvc/Qnn*.dll"
  - "{env:QNN_SDK_ROOT}/lib/hexagon-v*/unsigned/libQnnHtpV*Skel.so"
  - "{env:QNN_SDK_ROOT}/lib/hexagon-v*/unsigned/*.cat"
libraries:
  - QnnCpu.dll|QnnHtp.dll|QnnGpu.dll
  - QnnCpu.dll for *CPUBackendTests*
  - QnnHtp.dll for *HTPBackendTests*
  - QnnGpu.dll for *GPUBackendTests*
identify: >-
  (Get-Content (Join-Path $env:UNSKIP_BUILD_DIR sdk.yaml)) -match '^version' -replace '^version:', 'QNN SDK';
  $env:PROCESSOR_IDENTIFIER
