"""CMake and Meson projects in the four frameworks, whose cleanup is judged by their own `ctest` or `meson test`.

    plan        what holds for a whole project, and how a test is planted in it
    plants      the workarounds that a project has many of, and what it has one of
    traps       those that only the project's own command, or another configuration, shows to be needed
    generate    from a seed to a repository
    check       runs that command on the cleanup, in each configuration
"""
