"""Generated projects whose truth is known, and a check of unskip's cleanups that does not trust unskip.

A project tests a pretend SDK. Each check in it asks the SDK for the error of one operation, and a table says what
that error is on each platform and what else goes wrong. So any shape of workaround combines with any fault, and the
environment can break an operation without a build.

These modules make GoogleTest projects with a Makefile, for three platforms:

    model       platforms, operations, workarounds, and the plan that holds them
    guards, comments, helpers       dimensions that the kinds of workaround share
    switches, tolerances, entries   plant one workaround of their kind, and state its truth
    narrowing   adds faults that one target alone has, and follows what is narrowed until it is gone
    skeleton    the fixed C++ and the Makefile
    generate    from a seed to a repository
    program     builds one commit for one platform, and runs its tests
    check       compares a cleanup with its base, and with the truth
    audit       makes the cleanup from the truth alone, to test the oracle itself

These add the other frameworks and build systems:

    systems     CMake and Meson projects, judged by their own test command
    upgrade     green projects whose SDK breaks tests, for `unskip quarantine`
    dialects, sdk, commands         what those two share: the frameworks' spellings, the SDK, and running that command
    soak        the command line

A workaround gets at most one trap, the reason why it must stay, so that no trap hides behind another.
"""
