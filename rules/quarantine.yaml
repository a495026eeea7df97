# What `unskip quarantine` writes and no other rule would find. This pack is always in use.
version: 1
name: quarantine

rules:
  - id: quarantine/skip
    description: A statement under a note of `unskip quarantine` ends a test that fails.
    match: noted-skip
    trigger: 'unskip: fails'
    examples:
      match:
        - "TEST(Gemm, Bias) {\n// unskip: fails on arm; skipped: \"wrong\"\nif (OnNpu()) return;\nRun();\n}"
      ignore:
        - "TEST(Gemm, Bias) {\n// unskip: fails on arm; skipped: \"wrong\"\nRun();\n}"
        - "TEST(Gemm, Bias) {\n// unskip: fails on arm\nif (OnNpu()) return;\nRun();\n}"
