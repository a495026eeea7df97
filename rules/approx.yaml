# The Approx of Catch2 and of doctest.
version: 1
name: approx

rules:
  - id: approx/epsilon
    description: An Approx's epsilon has an excuse, or was raised.
    match: argument
    name: 'epsilon'
    trigger: 'epsilon\((?<=\.epsilon\()(?!\))'
    position: 1
    needs_excuse: true
    examples:
      match:
        - "TEST_CASE(\"solves\") {\n// Loosened from 1e-6.\nCHECK(Solve() == Approx(1).epsilon(0.1));\n}"
      ignore:
        - "TEST_CASE(\"solves\") {\nCHECK(Solve() == Approx(1).epsilon(0.1));\n}"

  - id: approx/margin
    description: An Approx's margin has an excuse, or was raised.
    match: argument
    name: 'margin'
    trigger: 'margin\((?<=\.margin\()(?!\))'
    position: 1
    needs_excuse: true
    examples:
      match:
        - "TEST_CASE(\"solves\") {\n// Loosened from 1e-6.\nCHECK(Solve() == Approx(1).margin(0.1));\n}"
      ignore:
        - "TEST_CASE(\"solves\") {\nCHECK(Solve() == Approx(1).margin(0.1));\n}"
