"""Reads a sheet as a checker does: from the page alone, with a calculator."""

import math
import re
from html import unescape

_FUNCTIONS = {
    **{"max": max, "min": min, "ln": math.log, "exp": math.exp, "tanh": math.tanh, "sqrt": math.sqrt},
    **{
        "sin": lambda angle: math.sin(math.radians(angle)),
        "cos": lambda angle: math.cos(math.radians(angle)),
    },
}


def words(html):
    html = re.sub(r"<(style|script|template)\b.*?</\1>", "", str(html), flags=re.DOTALL)
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", re.sub(r"</?su[bp]>", "", html))).split())


def _python(html):
    text = re.sub(r"<sup>(.*?)</sup>", r"**(\1)", re.sub(r"<sub>(.*?)</sub>", r"_\1", html))
    text = re.sub(r"(?<=[\w)′″]) (?=[\w(√])", " * ", unescape(text))  # an equation in symbols has no ×
    return text.translate(str.maketrans({"×": "*", "−": "-", "√": "sqrt", "′": "_prime", "″": "_second"}))


def number(text):
    return float(text.replace(",", "").replace("−", "-"))


def calculate(html, symbols=None):
    return eval(_python(html), {"__builtins__": {}, **_FUNCTIONS}, symbols or {})


def checked_workings(html):
    """For each foundation and flood: every symbol's printed figure, and its figure as worked out again.

    Only inputs are taken from the page: each equation is given the results of those before it.
    """
    for section in re.findall(r'<section class="working.*?</section>', html, re.DOTALL):
        given = re.findall(r"<var>((?:(?!</var>).)*)</var>&nbsp;=&nbsp;<data>(.*?)</data>", section)
        rows = [
            (
                _python(re.search(r"<var>(.*?)</var>", row)[1]),
                *(re.findall(r'class="(?:equation|numbers)">(.*?)</span>', row) or ("", "")),
                re.findall(r'<td class="num([^"]*)">(.*?)</td>', row),
            )
            for row in re.findall(r'<tr[^>]*><th scope="row">.*?</tr>', section, re.DOTALL)
        ]
        for column, flood in enumerate(re.findall(r'<th class="num[^"]*">(\w+)', section)):
            worked = {_python(symbol): number(value) for symbol, value in given}
            printed, put_in = dict(worked), {}
            for symbol, equation, numbers, cells in rows:
                style, cell = cells[column]
                if cell:
                    printed[symbol] = number(cell)
                    worked[symbol] = calculate(equation, worked) if equation else number(cell)
                    put_in |= {symbol: calculate(numbers)} if "key" in style else {}
            yield words(re.search(r"<h3>(.*?)<small>", section)[1]), flood.lower(), printed, worked, put_in


def bound_totals(html):
    """Each pier's total with the bound: as printed, and from the numbers beside it."""
    found = re.findall(r'<span class="numbers">([^<]*)</span> = <data>(.*?)</data>', html)
    return [(number(total), calculate(numbers)) for numbers, total in found]
