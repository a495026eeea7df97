"""Which libclang the build chooses to load, in the layouts of Debian's packages."""
import pytest
from project import ROOT


@pytest.mark.parametrize(
    "names",
    [["libclang.so.1", "libclang-14.so.1", "libclang.so"], ["libclang-19.so.1", "libclang.so"], ["libclang.so"]],
    ids=["Debian 12", "Debian 13", "elsewhere"],
)
def test_the_library_of_the_runtime_package_comes_first(project, names):
    for name in names:
        project.write(f"lib/{name}", "")
    build = project.outside / "build"
    plan = project.run("make", "-n", f"LLVM={project.path}", f"BUILD={build}", build / "tool/syntax/lexer.o", cwd=ROOT)
    assert f'"{project.path}/lib/{names[0]}"' in plan.stdout
