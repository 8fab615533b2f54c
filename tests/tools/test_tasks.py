"""The task runner, with the programs that it would start recorded instead."""

import runpy
import subprocess
import sys
from contextlib import nullcontext

import pytest

import tasks
from tools import system, wine


@pytest.fixture
def started(monkeypatch):
    commands = []
    monkeypatch.setattr(subprocess, "run", lambda command, **_: commands.append(command))
    return commands


def test_it_installs_again_only_for_a_new_extra_or_a_changed_project(
    started, monkeypatch, tmp_path
):
    for name in ("ROOT", "VENV"):
        monkeypatch.setattr(tasks, name, tmp_path)
    monkeypatch.setattr(tasks.venv, "create", lambda *_, **__: None)
    (tmp_path / "pyproject.toml").write_text("one")
    for extras in (set(), set(), {"test"}, {"lint"}, {"test"}, set()):
        tasks.prepare(extras)
    (tmp_path / "pyproject.toml").write_text("two")
    for extras in ({"lint"}, {"test"}, {"lint"}):
        tasks.prepare(extras)
    targets = [command[-1] for command in started]
    assert targets == [".", ".[test]", ".[lint]", ".[lint]", ".[test]"]


@pytest.mark.parametrize(
    ("arguments", "workers"),
    [([], 2), (["-n0"], 0), (["-s"], 0), (["-xsv"], 0), (["-rs"], 2), (["-n", "3"], 3)],
)
def test_tests_run_in_parallel_unless_debugging(monkeypatch, arguments, workers):
    commands = []
    tasks.perform("test", arguments, lambda *command: commands.append(command))
    # pytest parses the real command, and stops before it starts a worker or a test.
    script = """
import sys, pytest
class Stop:
    def pytest_cmdline_main(self, config):
        print(len(config.option.tx))
        return 0
pytest.main(sys.argv[1:], [Stop()])
"""
    monkeypatch.setenv("PYTEST_XDIST_AUTO_NUM_WORKERS", "2")
    monkeypatch.delenv("PYTEST_XDIST_WORKER", raising=False)
    command = [sys.executable, "-c", script, *commands[0][2:]]
    assert int(subprocess.check_output(command, cwd=tasks.ROOT)) == workers


def test_a_task_under_wine_starts_windows_python_in_the_callers_folder(monkeypatch, tmp_path):
    calls = []
    monkeypatch.setattr(subprocess, "run", lambda command, **how: calls.append((command, how)))
    monkeypatch.setattr(wine, "prepare", lambda: None)
    monkeypatch.setattr(wine, "_through_pipe", lambda _: nullcontext())
    monkeypatch.chdir(tmp_path)
    assert tasks.main(["wine", "run", "info", "photos"]) == 0
    (((program, python, *arguments), how),) = calls
    assert (program, python.name) == ("wine", "python.exe")
    assert arguments[-3:] == ["linviz", "info", "photos"]
    assert (how["cwd"], how["env"]["WINEPREFIX"]) == (tmp_path, str(wine.PREFIX))


def test_an_old_python_is_refused(monkeypatch):
    monkeypatch.setattr(sys, "version_info", (3, 10, 12))
    with pytest.raises(SystemExit, match=r"needs Python 3\.11 or newer"):
        runpy.run_path(tasks.__file__)


@pytest.mark.parametrize("arguments", [[], ["dance"], ["wine"], ["wine", "lint"]])
def test_an_unknown_task_gets_the_list_of_tasks(capsys, arguments):
    assert tasks.main(arguments) == 2
    usage = capsys.readouterr().err
    assert all(f"\n  {task} " in usage for task in [*tasks.EXTRAS, "wine"])


@pytest.mark.parametrize(
    ("user", "answer", "program"), [(0, None, "env"), (1000, "y", "sudo"), (1000, "n", None)]
)
def test_apt_is_run_for_root_or_with_consent(started, monkeypatch, capsys, user, answer, program):
    monkeypatch.setattr(system.shutil, "which", lambda name: name)
    monkeypatch.setattr(system.os, "geteuid", lambda: user, raising=False)
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    monkeypatch.setattr("builtins.input", lambda _: answer)
    system.provide({"libEGL.so.1": "libegl1"})
    installs = [(command[0], command[-1]) for command in started if "install" in command]
    assert installs == ([(program, "libegl1")] if program else [])
    assert "libegl1" in capsys.readouterr().err


def test_without_apt_the_libraries_are_named(started, monkeypatch, capsys):
    monkeypatch.setattr(system.shutil, "which", lambda _: None)
    system.provide({"libEGL.so.1": "libegl1"})
    assert started == []
    assert "libEGL.so.1" in capsys.readouterr().err
