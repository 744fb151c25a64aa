"""Runs the `console` and `python` blocks of each page of the manual, in order, in one empty folder."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(console|python|\w+ title=\S+)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def blocks(page):
    return BLOCK.findall(page.read_text(encoding="utf-8"))


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name)
def test_the_examples_run(page, scourcast):
    shutil.copytree(ROOT / "examples", "examples")
    names = {}
    for kind, text in blocks(page):
        if kind == "python":
            exec(text, names)
        elif kind != "console":
            Path(kind.partition("title=")[2].strip('"')).write_text(text, encoding="utf-8")
        else:
            for line in re.findall(r"^\$ (.*)", text.replace("\\\n", " "), re.MULTILINE):
                command, _, target = line.partition(" > ")
                program, *words = shlex.split(command, comments=True)
                assert program == "scourcast", line
                outcome = scourcast(*words)
                assert outcome.code in ((0, 3, 4, 5, 6) if words[0] == "watch" else (0, 3)), (
                    line,
                    outcome.err,
                )
                if target:
                    Path(target.split()[0]).write_text(outcome.out, encoding="utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
