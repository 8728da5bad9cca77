import json

from typer.testing import CliRunner

from rationale.cli import app


def command(*arguments):
    """Run a command in this process, and return what it printed: parsed, after --json."""
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout) if "--json" in arguments else result
