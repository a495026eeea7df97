# Tests that CMake and CTest leave out.
version: 1
name: cmake

rules:
  - id: cmake/disabled
    description: CTest does not run a test, because of its DISABLED property.
    match: test-property
    name: '\ADISABLED\z'
    trigger: '\bDISABLED\b'
    files: ['*CMakeLists.txt', '*.cmake']
    examples:
      match:
        - 'set_tests_properties(mesh PROPERTIES DISABLED TRUE)'
        - 'set_property(TEST mesh PROPERTY DISABLED ON)'
      ignore:
        - 'set_tests_properties(mesh PROPERTIES DISABLED FALSE)'
        - '# set_tests_properties(mesh PROPERTIES DISABLED TRUE)'

  - id: cmake/will-fail
    description: CTest expects a test to fail, and a comment names the fault.
    match: test-property
    name: '\AWILL_FAIL\z'
    trigger: WILL_FAIL
    needs_fault: true
    files: ['*CMakeLists.txt', '*.cmake']
    examples:
      match:
        - "# FIXME: wrong result, see issue 12.\nset_tests_properties(mesh PROPERTIES WILL_FAIL TRUE)"
      ignore:
        - "# A bad flag is expected to fail.\nset_tests_properties(bad_flag PROPERTIES WILL_FAIL TRUE)"

  - id: cmake/removed-source
    description: A test source is taken out of a list, and a comment names the fault.
    match: removed-source
    name: REMOVE_ITEM
    needs_fault: true
    files: ['*CMakeLists.txt', '*.cmake']
    examples:
      match:
        - "# Crashes with the new driver.\nlist(REMOVE_ITEM test_sources mesh_test.cc)"
        - "# Non-compiling tests.\nif(NPU)\n  list(REMOVE_ITEM test_sources mesh_test.cc)\n  set(FEW ON)\nendif()"
      ignore:
        - "# It needs an NPU.\nlist(REMOVE_ITEM test_sources npu_test.cc)"
        - "# Crashes with the new driver.\nlist(REMOVE_ITEM library_sources mesh.cc)"
