"""What is quoted as an entry's comment."""


def test_what_belongs_to_another_entry_is_not_quoted(project):
    project.write("t.cc", """
        const char *qnn_disabled_tests[] = {
            // ORT_TSTR("retired"),
            ORT_TSTR("bare"),
            // Too large.
            // "former",  // ran out of memory
            "large",
        };
        void F() {
          // On Windows the rounding of floats differs.
          broken_tests.insert({"cast", "The rounding of floats differs."});
          broken_tests.insert({"same_reason", "The rounding of floats differs."});
          broken_tests.insert({"own_reason", "the model is invalid"});
          // mnist has bad data.
          broken_tests.insert({"mnist", "wrong"});
          broken_tests.insert({"after_named", "differs"});
          // Fail since the upgrade.
          broken_tests.insert({"first", "wrong"});
          broken_tests.insert({"second", "differs"});
        }
    """)
    found = project.by_name("scan")
    rounding, upgrade = "On Windows the rounding of floats differs.", "Fail since the upgrade."
    assert {name: finding["comment"] for name, finding in found.items()} == {
        "bare": None, "large": "Too large.", "cast": rounding, "same_reason": rounding, "own_reason": None,
        "mnist": "mnist has bad data.", "after_named": None, "first": upgrade, "second": upgrade,
    }
    assert found["own_reason"]["platforms"] == ["windows"]
