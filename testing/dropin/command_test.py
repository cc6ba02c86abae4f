"""`tandem run` and `tandem info`."""

import re
import shutil
import signal
import subprocess
import unittest

from harness import (
    BATCHED,
    BUILD,
    DROPIN,
    LIBRARIES,
    NO_GPU,
    ON_SIM,
    ROUTINES,
    TANDEM,
    Case,
    client_calls_on,
    environment,
    flags_of,
    output_of,
    places,
    run,
)

BOTH_WAYS = ([TANDEM, "run"], [TANDEM, "run", "--summary"])


class Run(Case):
    def test_the_program_runs_on_tandem(self) -> None:
        result = run(TANDEM, "run", self.build("client", "client.c", *flags_of("lapack")), 30, **ON_SIM)
        self.assert_succeeded(result)
        self.assertEqual(places(result), client_calls_on("sim"))

    def test_arguments_pass_untouched(self) -> None:
        words = ["--help", "info", "--summary", "", "a b", "--", "-s"]
        for tandem_run in (*BOTH_WAYS, [TANDEM, "run", "--"]):
            self.assertEqual(output_of(*tandem_run, "printf", "%s\n", *words).splitlines(), words)

    def test_the_ending_passes_through(self) -> None:
        for tandem_run in BOTH_WAYS:
            self.assertEqual(run(*tandem_run, "sh", "-c", "exit 42").returncode, 42)
            self.assertEqual(run(*tandem_run, "sh", "-c", "kill -USR1 $$").returncode, -signal.SIGUSR1)
            self.assertEqual(run(*tandem_run, self.scratch / "absent").returncode, 127)
            self.assertEqual(run(*tandem_run, self.scratch).returncode, 126)
            self.assertEqual(run(*tandem_run).returncode, 125)

    def test_signals_reach_the_program(self) -> None:
        script = "trap 'exit 7' TERM; echo ready; for i in $(seq 300); do sleep 0.1; done"
        for tandem_run in BOTH_WAYS:
            command = [*tandem_run, "sh", "-c", script]
            with subprocess.Popen(
                command, env=environment(), stdout=subprocess.PIPE, stderr=subprocess.STDOUT
            ) as process:
                process.stdout.readline()
                process.terminate()
                self.assertEqual(process.wait(), 7)

    def test_an_existing_preload_is_kept(self) -> None:
        preloads = (
            output_of(TANDEM, "run", "printenv", "LD_PRELOAD", LD_PRELOAD="libm.so.6").strip().split(":")
        )
        self.assertTrue(DROPIN.samefile(preloads[0]))
        self.assertEqual(preloads[1:], ["libm.so.6"])

    def test_the_log_has_a_flag(self) -> None:
        client = self.build("client", "client.c", *flags_of("lapack"))
        self.assertEqual(run(TANDEM, "run", client, 5).stderr, "")
        for tandem_run in BOTH_WAYS:
            self.assertEqual(
                places(run(*tandem_run, "--log", client, 5, TANDEM_LOG=0)), client_calls_on("cpu")
            )

    def test_a_bad_setting_stops_the_run_before_it_starts(self) -> None:
        result = run(TANDEM, "run", "echo", "started", TANDEM_BACKEND="metal")
        self.assertEqual((result.returncode, result.stdout), (125, ""))
        self.assertRegex(result.stderr, "TANDEM_BACKEND .*auto, cuda, sim or cpu")

    def test_a_copy_of_the_build_tree_uses_its_own_libraries(self) -> None:
        copy = self.scratch / "a copy"
        for file in (TANDEM, *LIBRARIES.glob("libtandem*.so.?")):
            target = copy / file.relative_to(BUILD)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, target)
        client = self.build("client", "client.c", *flags_of("lapack"))
        result = run(copy / TANDEM.relative_to(BUILD), "run", client, 30, **ON_SIM, LD_DEBUG="files")
        self.assertEqual(places(result), client_calls_on("sim"))
        self.assertIn(str(copy), result.stderr)
        self.assertNotIn(str(LIBRARIES), result.stderr)


class Usage(Case):
    def test_help(self) -> None:
        for word in ("help", "--help"):
            self.assertRegex(output_of(TANDEM, word), r"(?s)info .*run ")

    def test_mistakes(self) -> None:
        for words, status in (([], 2), (["rum"], 2), (["info", "-x"], 2), (["run", "-x", "true"], 125)):
            with self.subTest(words):
                result = run(TANDEM, *words)
                self.assertEqual(result.returncode, status)
                self.assertIn("Usage", result.stderr)


class Spelling(Case):
    def warning(self, name: str) -> str:
        result = run(TANDEM, "run", "echo", "started", **{name: ""})
        self.assertEqual((result.returncode, result.stdout), (0, "started\n"))
        return result.stderr

    def test_the_nearest_setting_is_suggested(self) -> None:
        for wrong, right in {
            "TANDEM_BACKNED": "TANDEM_BACKEND",
            "TANDEM_MINSIZE": "TANDEM_MIN_SIZE",
            "TANDEM_MEM_LIMIT": "TANDEM_MEMORY_LIMIT",
            "TANDEM_PRECISION": "TANDEM_MIXED_PRECISION",
            "TANDEM_BLOCK_SIZE": "TANDEM_BLOCK",
            "TANDEM_BLASS": "TANDEM_BLAS",
            "TANDEM_GPUS": "TANDEM_GPU",
            "tandem_log": "TANDEM_LOG",
        }.items():
            expected = f"tandem: warning: {wrong} is not a setting; did you mean {right}?\n"
            self.assertEqual(self.warning(wrong), expected)
        self.assertIn("did you mean TANDEM_LOG?", run(TANDEM, "info", TANDEM_LGO=1).stderr)

    def test_any_other_name_gets_the_list_and_those_pass(self) -> None:
        settings = re.findall(
            r"TANDEM_\w+", self.warning("TANDEM_VERBOSITY").partition("the settings are")[2]
        )
        self.assertIn("TANDEM_TRACE", settings)
        for name in (*settings, "TANDEM_SUMMARY_FILE", "Tandem_ROOT", "TANDEMS"):
            self.assertEqual(self.warning(name), "")


class Info(Case):
    def info(self, *flags: str, **variables: object) -> dict[str, str]:
        lines = output_of(TANDEM, "info", *flags, **variables).splitlines()
        return dict(line.split(": ", 1) for line in lines)

    def test_says_why_the_gpu_is_not_in_use(self) -> None:
        self.assertRegex(self.info(**NO_GPU)["gpu"], "^not in use: .+")
        self.assertEqual(self.info(TANDEM_BACKEND="cpu")["gpu"], "not in use: TANDEM_BACKEND is cpu")

    def test_says_what_it_found(self) -> None:
        info = self.info(TANDEM_BACKEND="sim", TANDEM_PANEL="cpu")
        self.assertEqual((info["backend"], info["panel"]), ("sim, card 0", "cpu"))
        self.assertEqual(
            self.info(TANDEM_BACKEND="sim", TANDEM_MIXED_PRECISION="TF32")["mixed precision"], "tf32"
        )
        self.assertEqual(info["settings"], "TANDEM_BACKEND=sim TANDEM_PANEL=cpu")
        self.assertEqual(info["version"], output_of(TANDEM, "--version").strip())
        self.assertRegex(info["host LAPACK"], r"\d\.\d")

    def test_it_is_short_unless_the_thresholds_are_asked_for(self) -> None:
        for backend in ("auto", "sim", "cpu"):
            text = output_of(TANDEM, "info", TANDEM_BACKEND=backend)
            self.assertLessEqual(len(text.splitlines()), 15)
            self.assertIn("--thresholds", text)
        self.assertIn("size >= 7", self.info(TANDEM_MIN_SIZE=7)["threshold"])
        info = self.info("--thresholds")
        with_threshold = [name for key in info if key.startswith("threshold") for name in key.split()[1:]]
        self.assertCountEqual(with_threshold, ROUTINES + BATCHED)

    def test_a_bad_setting_is_a_failure(self) -> None:
        result = run(TANDEM, "info", TANDEM_MEMORY_LIMIT="plenty")
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stderr, "TANDEM_MEMORY_LIMIT .*8G")


if __name__ == "__main__":
    unittest.main()
