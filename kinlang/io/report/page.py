"""Put a report's data, style and scripts into one file that needs no network."""

import base64
import hashlib
import html
import json
from importlib.resources import files
from typing import Any

from kinlang import __version__
from kinlang.io.files import Location, write_bytes

SCRIPTS = {
    "cognates": ["elements.js", "run.js", "concept.js", "cognates.js"],
    "tagging": ["elements.js", "tagging.js"],
}
PAGE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src {0}; script-src {1}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="generator" content="kinlang {version}">
<title>{title}</title>
<style>{style}</style>
</head>
<body>
<noscript>This report needs JavaScript.</noscript>
<script type="application/json" id="data">{data}</script>
<script>{script}</script>
</body>
</html>
"""


def write_page(output: Location, kind: str, title: str, data: dict[str, Any]) -> None:
    """Users' text reaches the page only as JSON, and the scripts only ever make text nodes of it."""
    style, script = _asset("style.css"), "\n".join(['"use strict";', *map(_asset, SCRIPTS[kind])])
    text = json.dumps(data | {"title": title}, ensure_ascii=False, separators=(",", ":"), allow_nan=False)
    page = PAGE.format(
        *map(_permit, (style, script)),
        version=__version__,
        title=html.escape(title),
        style=style,
        data=text.replace("<", "\\u003c"),
        script=script,
    )
    write_bytes(output, page.encode(errors="replace"))


def _asset(name: str) -> str:
    return (files(__package__) / name).read_text("utf-8")


def _permit(code: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()}'"
