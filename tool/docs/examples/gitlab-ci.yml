# The bot, as a job of .gitlab-ci.yml for a scheduled pipeline, on a runner that has unskip, the SDK and the devices.
unskip:
  rules: [{if: $CI_PIPELINE_SOURCE == "schedule"}]
  resource_group: unskip
  timeout: 4h
  variables: {GIT_DEPTH: "0", GIT_SUBMODULE_STRATEGY: recursive}
  cache: {key: unskip, paths: [.unskip-state], when: always}
  script:
    - unskip bot --state .unskip-state
