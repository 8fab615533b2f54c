import json

import pytest

from linviz.cli import main


class CommandLine:
    def __init__(self, capsys):
        self._capsys = capsys

    def run(self, *arguments):
        """The exit status, stdout and stderr."""
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return status, *self._capsys.readouterr()

    def text(self, *arguments):
        status, out, err = self.run(*arguments)
        assert (status, err) == (0, "")
        return out

    def json(self, *arguments):
        return json.loads(self.text(*arguments, "--json"), parse_constant=pytest.fail)

    def error(self, *arguments):
        status, out, err = self.run(*arguments)
        assert status in (1, 2)
        assert (out, err[:8], err.count("\n")) == ("", "linviz: ", 1)
        return err


@pytest.fixture
def linviz(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return CommandLine(capsys)
