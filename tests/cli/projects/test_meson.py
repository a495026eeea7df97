"""Meson, with the real program."""
from systems import MAIN, VERDICTS, built, save, source, verdicts_by_file


def test_from_clone_to_cleanup(project):
    project.write(
        "meson.build",
        """
        project('demo', 'cpp')
        executable('product', 'product.cc')
        gtest = dependency('gtest', main: true, required: get_option('tests'))
        if gtest.found()
          data = custom_target('data', output: 'n', command: ['echo', '7'], capture: true)
          cases = static_library('cases', 'cases.cc', include_directories: 'include')
          unit = executable('unit', 'main.cc', link_whole: cases, dependencies: gtest)
          test('unit', unit, args: ['a b', data], env: {'A': '1'}, workdir: meson.current_source_dir() / 'include')
          subdir('other')
        endif
        """,
    )
    project.write("meson_options.txt", "option('tests', type: 'feature', value: 'disabled')\n")
    project.write("other/meson.build", "test('other', executable('unit', 't.cc', dependencies: gtest))\n")
    project.write("product.cc", "#error not a test program\n")
    project.write("main.cc", "")
    project.write("cases.cc", "#include <cases.h>\n")
    project.write("include/here.txt", "here")
    source(
        project,
        "include/cases.h",
        MAIN
        + """
TEST(S, On) { EXPECT_EQ(1, 1); }
TEST(S, DISABLED_Same) {
  EXPECT_EQ(Word("here.txt") + Env("A") + arguments.substr(0, 4), "here1a b|");
  EXPECT_EQ(Word(arguments.substr(4, arguments.size() - 5)), "7");
}
""",
    )
    source(project, "other/t.cc", "TEST(S, On) { EXPECT_EQ(1, 1); }\nTEST(S, DISABLED_Same) { EXPECT_EQ(1, 2); }\n")
    save(project)
    expected = {("include/cases.h", "S.Same"): "stale", ("other/t.cc", "S.Same"): "needed"}
    assert verdicts_by_file(project, "fix") == expected
    assert "DISABLED_" not in project.cleaned("include/cases.h") and not built(project, "product")
    assert verdicts_by_file(project, "verify") == expected


def test_a_cross_file_gives_the_platform_and_the_emulator(project):
    project.write(
        "meson.build",
        """
        project('demo', 'cpp')
        test('unit', executable('unit', 't.cc', link_args: ['-lgtest_main', '-lgtest']))
        """,
    )
    project.write(
        "cross.ini",
        """
        [binaries]
        cpp = 'g++'
        exe_wrapper = ['env', 'EMULATED=1']

        [host_machine]
        system = 'qnx'
        cpu_family = 'x86_64'
        cpu = 'x86_64'
        endian = 'little'

        [built-in options]
        cpp_args = ['-D__QNX__']
        """,
    )
    source(
        project,
        "t.cc",
        """
        TEST(S, On) { EXPECT_EQ(1, 1); }
        // Fails on QNX.
        TEST(S, DISABLED_Good) { EXPECT_EQ(Env("EMULATED"), "1"); }
        // Fails on QNX.
        TEST(S, DISABLED_Bad) { EXPECT_EQ(Env("EMULATED"), ""); }
        """,
    )
    save(project, "builds: [{name: qnx, system: meson, options: [--cross-file, cross.ini]}]")
    project.unskip("doctor")
    assert project.verdicts("verify") == VERDICTS


def test_a_missing_dependency(project):
    project.write("meson.build", "project('demo')\ndependency('no-such-sdk', method: 'pkg-config')\n")
    source(project, "t.cc")
    save(project, None)
    message = project.unskip("verify", status=3).stderr
    assert "no-such-sdk" in message and "system: meson" in message and not built(project, "")


def test_only_a_search_path_keeps_what_it_inherits(project):
    project.write(
        "meson.build",
        """
        project('demo', 'cpp')
        test('unit', executable('unit', 't.cc', dependencies: dependency('gtest', main: true)),
             env: {'MODEL_PATH': 'models', 'PYTHONPATH': 'tools'})
        """,
    )
    check = 'EXPECT_EQ(Env("MODEL_PATH") + Env("PYTHONPATH"), "modelstools:/b");'
    source(project, "t.cc", f"TEST(S, DISABLED_A) {{ {check} }}")
    save(project)
    assert project.verdicts("verify", env={"MODEL_PATH": "/a", "PYTHONPATH": "/b"}) == {"S.A": "stale"}
