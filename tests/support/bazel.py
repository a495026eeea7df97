"""Options with which Bazel finds local stand-ins for the rules that it would download."""
import re
import zipfile

NATIVE_RULES = "cc_library cc_binary cc_test cc_import cc_toolchain cc_toolchain_suite cc_proto_library objc_library"
PYTHON_RULES = ("binary", "library", "test")
PUBLIC = 'package(default_visibility = ["//visibility:public"])\n'

# Bazel 9 has no C++ rules of its own, and no package has rules_cc for it. This takes one source.
CC_TEST = """
def _compile(ctx):
    program = ctx.actions.declare_file(ctx.label.name)
    words = [ctx.files.srcs[0].path, "-o", program.path] + ctx.attr.linkopts
    ctx.actions.run(executable = "/usr/bin/g++", arguments = words, inputs = ctx.files.srcs, outputs = [program],
                    use_default_shell_env = True)
    return DefaultInfo(executable = program, runfiles = ctx.runfiles(ctx.files.data))

cc_test = rule(_compile, test = True, attrs = {
    "srcs": attr.label_list(allow_files = True), "data": attr.label_list(allow_files = True),
    "linkopts": attr.string_list()})
"""
SH_BINARY = "def sh_binary(name, srcs, **_):\n    native.filegroup(name = name, srcs = srcs)\n"


def coverage_tools(project):
    tools = "".join(f'filegroup(name = "{name}")\n' for name in ("coverage_report_generator", "lcov_merger"))
    project.write(project.outside / "rules/coverage/BUILD", PUBLIC + tools)
    project.write(project.outside / "rules/coverage/WORKSPACE", "")
    return project.outside / "rules/coverage"


def bazel_without_downloads(project):
    """For a WORKSPACE, and the native rules."""
    rules = project.outside / "rules"
    forwarding = "".join(f"def {rule}(**a):\n    native.{rule}(**a)\n" for rule in NATIVE_RULES.split())
    project.write(rules / "cc/cc/defs.bzl", forwarding)
    for name in ("cc/WORKSPACE", "cc/BUILD", "cc/cc/BUILD"):
        project.write(rules / name, "")
    project.write(rules / "python/WORKSPACE", "")
    project.write(rules / "python/python/BUILD", "")
    project.write(rules / "python/python/defs.bzl", "".join(f"def py_{k}(**_):\n    pass\n" for k in PYTHON_RULES))
    places = {
        "rules_python": rules / "python",
        "rules_cc": rules / "cc",
        "remote_coverage_tools": coverage_tools(project),
        "rules_java": "/usr/share/bazel/rules/java",
        "bazel_skylib": "/usr/share/bazel/tools/skylib",
    }
    return [f"--option=--override_repository={name}={path}" for name, path in places.items()]


def modules_without_downloads(project, binary):
    """Lines of a .bazelrc, for a MODULE.bazel. The binary is an archive, which has the module `platforms`."""
    rules = project.outside / "rules"
    with zipfile.ZipFile(binary) as archive:
        tools = archive.read("embedded_tools/MODULE.bazel").decode()
        names = re.findall(r'(?m)^bazel_dep\(name = "([^"]+)"(?!.*= None)', tools)
        archive.extractall(rules, [name for name in archive.namelist() if name.startswith("platforms/")])
    for name in names:
        project.write(rules / name / "MODULE.bazel", f'module(name = "{name}")\n')
    project.write(rules / "platforms/host/constraints.bzl", "HOST_CONSTRAINTS = []\n")
    project.write(rules / "platforms/host/BUILD", PUBLIC + 'platform(name = "host")\n')
    project.write(rules / "rules_cc/cc/cc_test.bzl", CC_TEST)
    project.write(rules / "rules_shell/shell/sh_binary.bzl", SH_BINARY)
    for package in ("rules_cc/cc", "rules_shell/shell"):
        project.write(rules / package / "BUILD", "")
    return (
        f"common --registry=file://{rules} --lockfile_mode=off --incompatible_autoload_externally=\n"
        + "".join(f"common --override_module={name}={rules / name}\n" for name in names)
    )
