import tempfile


def test_commits_signed_by_gpg(project):
    with tempfile.TemporaryDirectory() as home:  # a socket's path has to be short
        project.env["GNUPGHOME"] = home
        try:
            project.run("gpg", "--batch", "--passphrase", "", "--quick-generate-key", "tester@localhost", "ed25519")
            project.models("a", mended=["a"])
            project.git("config", "commit.gpgsign", "true")
            project.unskip("fix")
            assert project.git("log", "-1", "--format=%G?", "unskip/cleanup") == "G"
        finally:
            project.run("gpgconf", "--kill", "gpg-agent")
