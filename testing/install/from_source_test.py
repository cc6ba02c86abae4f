"""Each way of building Tandem from its source, as a user would: `./dev build from-source-test`.

Every test compiles the library, and pip needs a network. SETUP_ARGS may hold options for pip's builds,
such as -Dcuda=disabled.
"""

import os
import shlex
import unittest

from harness import output_of
from users import PYTHON, SOURCE, UserCase, build_step, needs_python


@needs_python
class Pip(UserCase):
    def setUp(self):
        super().setUp()
        self.venv = self.scratch / "venv"
        output_of(PYTHON, "-m", "venv", self.venv)
        # A clone can be deleted, which shows that the package needs nothing of it.
        self.checkout = self.scratch / "checkout"
        output_of("git", "clone", SOURCE, self.checkout)

    def pip(self, *words):
        options = shlex.split(os.environ.get("SETUP_ARGS", ""))
        settings = [f"--config-settings=setup-args={option}" for option in options]
        build_step(self.venv / "bin/pip", *words, *settings)

    def assert_works_without_the_source(self):
        output_of("rm", "-rf", self.checkout)
        self.assert_pip_installation_works(self.venv)

    def test_from_the_checkout(self):
        self.pip("install", self.checkout)
        self.assert_works_without_the_source()

    def test_from_a_wheel(self):
        self.pip("wheel", "--no-deps", "--wheel-dir", self.scratch, self.checkout)
        self.pip("install", *self.scratch.glob("tandem_lapack-*.whl"))
        self.assert_works_without_the_source()

    def test_from_a_git_url(self):
        self.pip("install", f"git+{self.checkout.as_uri()}")
        self.assert_works_without_the_source()


class Subproject(UserCase):
    def test_the_users_programs_run(self):
        build = self.configure_with_subproject("--optimization=0", "-Dtandem:cuda=disabled")
        build_step("ninja", "-C", build)
        self.assert_project_runs(build)


if __name__ == "__main__":
    unittest.main()
