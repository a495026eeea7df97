"""How each of the four frameworks spells a test, and how it is linked."""
from dataclasses import dataclass

from .model import block, plant_of

CHECKS = """\
#pragma once
@INCLUDE@

#include <ctime>

#include "sdk.h"

struct QDQTolerance {
  QDQTolerance() = default;
  constexpr explicit QDQTolerance(float share) : value(share) {}
  float value = 0.004f;
};

inline void Check(const char* operation, QDQTolerance tolerance = QDQTolerance()) {
  const float error = Error(operation);
  @ASSERTION@;
}

inline void CheckOpset(const char* operation, int opset = 13, QDQTolerance tolerance = QDQTolerance()) {
  const float error = Error(operation) + (opset < 13);
  @ASSERTION@;
}
"""


@dataclass
class Dialect:
    name: str
    include: str
    assertion: str
    header: str  # Of a test, with a marker or without.
    markers: dict  # Each way to switch a test off or forgive it, with its weight. The first switches it off.
    libraries: tuple
    typed: str  # The header of a test for the types int and char, which it calls TestType or TypeParam.
    main: str = ""  # Only where no library has it.
    section: str = None
    discovery: tuple = None  # CMake's lines that bring in a command to register tests one by one, and that command.

    @property
    def off(self):
        return next(iter(self.markers))

    def heading(self, name, marker=""):
        return self.header.format(suite=f"Suite{plant_of(name)}", name=name, marker=marker)

    def test(self, name, *statements, marker=""):
        """By default it checks the operation of its name."""
        return block(self.heading(name, marker) + " {", *(statements or [check(name)]))

    def checks(self):
        return CHECKS.replace("@INCLUDE@", self.include).replace("@ASSERTION@", self.assertion)


def check(operation, tolerance=None):
    return f'Check("{operation}", QDQTolerance({tolerance:g}f));' if tolerance else f'Check("{operation}");'


DIALECTS = {dialect.name: dialect for dialect in (
    Dialect(
        "gtest", "#include <gtest/gtest.h>", "EXPECT_LE(error, tolerance.value) << operation",
        "TEST({suite}, {marker}{name})", {"DISABLED_": 1}, ("gtest_main", "gtest", "pthread"),
        typed="TYPED_TEST(Typed, {name})",
        discovery=("include(GoogleTest)", "gtest_discover_tests")),
    Dialect(
        "catch2", "#include <catch2/catch.hpp>", "CHECK(error <= tolerance.value)",
        'TEST_CASE("{name}", "[ops]{marker}")', {"[.]": 20, "[!hide]": 4, "[!mayfail]": 1}, ("Catch2WithMain",),
        typed='TEMPLATE_TEST_CASE("{name}", "[ops]", int, char)', section="SECTION",
        discovery=("find_package(Catch2 REQUIRED)\ninclude(Catch)", "catch_discover_tests")),
    Dialect(
        "doctest", "#include <doctest/doctest.h>", "CHECK(error <= tolerance.value)",
        'TEST_CASE("{name}"{marker})',
        {" * doctest::skip()": 18, " * doctest::skip(true)": 6, " * doctest::may_fail()": 1}, (),
        typed='TEST_CASE_TEMPLATE("{name}", TestType, int, char)', section="SUBCASE",
        main="#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN\n#include <doctest/doctest.h>\n",
        discovery=("find_package(doctest REQUIRED)\ninclude(${doctest_DIR}/doctest.cmake)", "doctest_discover_tests")),
    Dialect(
        "boost", "#define BOOST_TEST_DYN_LINK\n#include <boost/test/unit_test.hpp>\n\n#include <tuple>",
        "BOOST_CHECK_LE(error, tolerance.value)", "BOOST_AUTO_TEST_CASE({name}{marker})",
        {", *boost::unit_test::disabled()": 18, ", *boost::unit_test::enable_if<false>()": 6,
         ", *boost::unit_test::expected_failures(1)": 1}, ("boost_unit_test_framework",),
        typed="BOOST_AUTO_TEST_CASE_TEMPLATE({name}, TestType, Types)"),
)}


def preamble(dialect):
    """How a program's first test source begins."""
    return "#define BOOST_TEST_MODULE ops\n" * (dialect.name == "boost") + '#include "checks.h"'
