"""Green projects whose SDK is upgraded, for `unskip quarantine`, and then mended, for `unskip fix`.

    generate    from a seed to a repository, and to the SDK's releases beside it
    check       judges the quarantine's branch without unskip
    audit       runs the generated tests, and a quarantine made from the truth, to test the oracle itself
    cycle       upgrade, quarantine, merge, mend and clean up
"""
