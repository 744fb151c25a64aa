"""The engine's notes and errors, worded for a page."""

import re

from ...engine.wording import label
from ..one_pier import INPUTS

# What to do on the inventory page, in place of a clause that names a command's option.
_ADVICE = {
    "column": "match it under Columns",
    "units": "choose the units under More options",
    "sheet": "name the sheet under More options",
    "plan": "name the plan under More options",
    "estimate-flow": "have the flows estimated, under More options",
    "sections": "drop the cross-sections here",
    "dates": "choose the order of dates under More options",
    "at": "give the time under More options",
    "flows": "drop the whole project here, with its plan file",
    "quantiles": "drop a table of flood quantiles here",
}
_VALUE = r"""(?: (?:'[^']*'|"[^"]*")+| [^\s.]+(?:\.\S+)*?(?=\.(?:\s|$)| ))?"""
_OPTION_CLAUSE = re.compile(
    r"(?P<joint>^|\. |, or |, )(?:(?!\. )[^,])*?(?<![\w'-])--(?P<option>[a-z][a-z-]+)\b"
    rf"{_VALUE}.*?(?=\.(?:\s|$)|$)"
)
_REWORDED = {
    r"but --column says": "but you chose",
    r"Write =\w+": "Choose that unit",
    r"Choose one, as in --": "--",
    r"Choose one of (.+) with --plan": r"They are \1. --plan",
    r"which is not in its folder": "which was not dropped with it",
    r"`scourcast template`|(?<=with): scourcast template --survey -o \S+": " the template on this page",
}
_CELL = re.compile(rf"^Column '({'|'.join(sorted(INPUTS, reverse=True))})\w*', row 1")
_INPUT = re.compile(rf"(?<![\w'])({'|'.join(name for name in INPUTS if not name.isalpha())})(?![\w'])")


def in_form_words(message: str) -> str:
    """A message about one pier, with each input called what the form calls it.

    >>> in_form_words("sigma_g: below 1."), in_form_words("width, depth: missing.")
    ('Gradation \N{GREEK SMALL LETTER SIGMA}g: below 1.', 'Width, depth: missing.')
    """
    text = _INPUT.sub(lambda name: label(name[0]), _CELL.sub(r"\1", message))
    return text[:1].upper() + text[1:]


def with_page_advice(message: str) -> str:
    """A message about a table, with the page's remedies in place of the command line's.

    >>> with_page_advice("It has two sheets. Choose one, as in --sheet Piers.")
    'It has two sheets. Name the sheet under More options.'
    """

    def advice(clause: re.Match[str]) -> str:
        joint, words = clause["joint"], _ADVICE.get(clause["option"], "use the command line")
        return joint + (words if joint.startswith(",") else words[0].upper() + words[1:])

    for pattern, words in _REWORDED.items():
        message = re.sub(pattern, words, message)
    return _OPTION_CLAUSE.sub(advice, message) if "--" in message else message
