"""What the manual and the program's help say, for the tests that hold them to it."""

import functools
import re

from support import ROOT, wick

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def documented(page, language, heading=None):
    """The code blocks of one language in a page of docs/, or in one of PAGES, from a heading on."""
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    text = text[text.index(f"# {heading}\n"):] if heading else text
    return re.findall(rf"^```{language}\n(.*?)^```", text, flags=re.MULTILINE | re.DOTALL)


def listed(title, *command):
    section = re.search(f"^{title}:\n(.*?)\n\n", wick(*command, "--help", cwd=ROOT).stdout,
                        re.MULTILINE | re.DOTALL)
    return re.findall(r"^  (\S+)", section[1], re.MULTILINE) if section else []


@functools.cache
def flags_by_command():
    """Every command in the help, with its own flags."""
    return {command: listed("Flags", command) for command in listed("Commands")}
