# Tests that Meson expects to fail.
version: 1
name: meson

rules:
  - id: meson/should-fail
    description: Meson expects a test to fail, and a comment names the fault.
    match: test-property
    name: 'should_fail|expected_fail'
    trigger: '_fail\s*:\s*true'
    needs_fault: true
    files: ['*meson.build']
    examples:
      match:
        - "# FIXME: wrong result, see issue 12.\ntest('mesh', mesh, should_fail: true)"
      ignore:
        - "# A bad flag is expected to fail.\ntest('bad_flag', tool, args: ['--bad'], should_fail: true)"
