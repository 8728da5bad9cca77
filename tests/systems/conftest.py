import json

import pytest
from typer.testing import CliRunner

from rationale.cli import app
from rationale.systems import plugins


@pytest.fixture
def command(workspace):
    """Run a command in this process, and return what it printed: parsed, after --json."""

    def run(*arguments):
        result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout) if "--json" in arguments else result

    return run


@pytest.fixture(autouse=True)
def _no_plugins_left(monkeypatch):
    monkeypatch.setenv(plugins.VARIABLE, "")
    yield
    plugins.use([])
    plugins.load()
