"""The manual's examples run, and its links and tables match the product."""

import re
import shlex
import subprocess
import sys

import pytest
import typer.main

from analysis.report.plan.document import read_plan
from analysis.scoring.columns import PARTICIPANT_COLUMNS, TRIAL_COLUMNS
from experiment.cli import app
from experiment.design.config import load_config
from experiment.design.questionnaire import load_questionnaire
from tests.support import ROOT, trustgaze

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    found = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)
    return [code for name, code in found if name == language]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name
)
@pytest.mark.slow
def test_python_examples_run(page):
    code = "\n".join(blocks(page, "python"))
    if study := re.search(r'(?:load_study|write_report)\("([\w-]+)"', code):
        trustgaze("simulate", "--participants", 2, "--out", study[1])
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 0 and done.stdout, done.stderr


@each_page
def test_commands_and_settings_are_valid(page, tmp_path):
    commands = typer.main.get_command(app).commands
    text = page.read_text(encoding="utf-8").replace("./launch ", "trustgaze ")
    for line in re.findall(r"^trustgaze (.*)", "\n".join(blocks(page, "")), re.MULTILINE):
        name, *arguments = shlex.split(line, comments=True)
        assert commands[name].make_context(name, arguments).params
    for name, rest in re.findall(r"`trustgaze ([a-z][\w-]*)([^`]*)`", text):
        known = (
            {option for parameter in commands[name].params for option in parameter.opts}
            if name in commands
            else ()
        )
        assert name in (*commands, "test", "lint") and set(re.findall(r"--[\w-]+", rest)) <= set(known)
    for code in blocks(page, "yaml"):
        path = tmp_path / (code.split()[1] if code.startswith("# questionnaires/") else "example.yaml")
        path.parent.mkdir(exist_ok=True)
        path.write_text(code, encoding="utf-8")
        if code.startswith("# analysis.yaml"):
            assert read_plan(path).hypotheses
            continue
        assert load_config(path) if path.stem == "example" else load_questionnaire(path.stem, [tmp_path])


@each_page
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            ]


def test_the_data_dictionary_has_every_column():
    text = (ROOT / "docs" / "data.md").read_text(encoding="utf-8")
    for column in (*TRIAL_COLUMNS, *PARTICIPANT_COLUMNS):
        assert f"| `{column.name}` | {column.unit} | {column.meaning} |" in text
