"""Tandem as a Meson subproject, short of compiling the library, which from_source_test.py does."""

import json
import unittest

from harness import output_of
from users import HAVE_FORTRAN, UserCase


class Subproject(UserCase):
    def test_the_users_sources_compile_and_no_testers_are_built(self):
        build = self.configure_with_subproject("--optimization=0")
        objects = ["installed_c.p/installed_interface.c.o", "installed_interface.p/installed_interface.cpp.o"]
        output_of("ninja", "-C", build, "-j1", *objects)

        targets = json.loads(output_of("meson", "introspect", "--targets", build))
        programs = [target["name"] for target in targets if target["type"] == "executable"]
        users = ["installed_c", "installed_interface", "through_lapacke"] + [
            "installed_fortran"
        ] * HAVE_FORTRAN
        self.assertCountEqual(programs, [*users, "tandem"])


if __name__ == "__main__":
    unittest.main()
