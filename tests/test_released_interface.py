"""Every name that a release made public is still there. `released-interface.json` only grows."""

import inspect
import json
from functools import reduce
from pathlib import Path

import typer.main

import rationale
from rationale.cli import app
from rationale.models.recipe import option_groups
from rationale.models.variants import VARIANTS

RELEASED = json.loads(Path(__file__).with_name("released-interface.json").read_bytes())


def test_every_command_keeps_its_flags():
    root = typer.main.get_command(app)
    for line, flags in RELEASED["commands"].items():
        command = reduce(lambda group, name: group.commands[name], line.split(), root)
        present = {flag for each in command.params for flag in each.opts + each.secondary_opts}
        assert set(flags.split()) <= present, line


def test_every_function_keeps_its_arguments_in_their_order():
    for name, arguments in RELEASED["functions"].items():
        present = inspect.signature(getattr(rationale, name)).parameters
        assert [each for each in present if each in arguments.split()] == arguments.split(), name


def test_every_variant_keeps_its_options():
    for name, options in RELEASED["options"].items():
        groups = option_groups(VARIANTS[name], "frozen").values()
        assert set(options.split()) <= {each.name for group in groups for each in group}, name


def test_every_shipped_run_keeps_its_id(tmp_path):
    present = {run.id for run in rationale.Workspace(tmp_path).runs.scan().runs}
    assert set(RELEASED["runs"].split()) <= present
