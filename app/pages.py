"""Self-contained HTML pages: one base template, one stylesheet, and a policy that allows nothing else."""

import base64
import hashlib
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemBytecodeCache, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from ..engine import wording


class _Compiled(FileSystemBytecodeCache):
    """Compiled templates, kept beside Python's own bytecode if they can be. Jinja notices a changed template."""

    def __init__(self) -> None:
        settings = hashlib.sha256(Path(__file__).read_bytes()).hexdigest()[:10]
        super().__init__(str(Path(__file__).with_name("__pycache__")), f"template-{settings}-%s.cache")

    def dump_bytecode(self, bucket: Any) -> None:
        with suppress(OSError):
            Path(self.directory).mkdir(exist_ok=True)
            super().dump_bytecode(bucket)


_FOLDERS = sorted(
    Path(__file__).parent.glob("**/templates")
)  # so a template's name is its own in all of `app`
_TEMPLATES = Environment(
    loader=FileSystemLoader(_FOLDERS, encoding="utf-8"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
    bytecode_cache=_Compiled(),
)
_TEMPLATES.filters |= {
    name: getattr(wording, name) for name in ("chance", "dollars", "figure", "label", "quantity", "rounded")
} | {"counted": wording.count}


def _texts(assets: Sequence[str]) -> dict[str, str]:
    """Each asset's text, after that of the assets which its first line names: `// uses: map.css`."""
    texts: dict[str, str] = {}
    for name in assets:
        text = _TEMPLATES.loader.get_source(_TEMPLATES, name)[0]  # type: ignore[union-attr]
        uses = re.match(r"// uses: (.+)", text)
        texts |= _texts(uses[1].split() if uses else ()) | {name: text}
    return texts


@cache
def _joined(assets: tuple[str, ...], suffix: str) -> Markup:
    return Markup("".join(text for name, text in _texts(assets).items() if name.endswith(suffix)))


def _inline(assets: Sequence[str]) -> dict[str, Markup]:
    return {"style": _joined(("base.css", *assets), ".css"), "script": _joined(tuple(assets), ".js")}


def content_policy(assets: Sequence[str] = (), *, served: bool = False) -> str:
    """Allows the page's own stylesheet and script, by their hashes. A `served` page may call its server."""
    hashes = [
        f"{kind}-src 'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
        for kind, text in _inline(assets).items()
    ]
    rules = ["default-src 'none'", "img-src data:", "base-uri 'none'", "form-action 'none'", *hashes]
    return "; ".join([*rules, "connect-src 'self'"] if served else rules)


def render(template: str, assets: Sequence[str] = (), *, served: bool = False, **context: Any) -> str:
    """Fill a template. `assets` name the .css and .js files that go inside the page, after base.css."""
    policy = content_policy(assets, served=served)
    return _TEMPLATES.get_template(template).render(policy=policy, **_inline(assets), **context)
