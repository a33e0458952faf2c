# SPDX-License-Identifier: GPL-3.0-or-later
"""The report as one web page that loads nothing. It reads without its script, which adds the filter."""

from __future__ import annotations

import base64
import hashlib
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from . import digest, grid, text
from .digest import Report


def render(report: Report) -> str:
    style, script = _asset("report.css"), _asset("report.js")
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, finalize=_visible, trim_blocks=True, lstrip_blocks=True
    )
    return environment.from_string(_asset("report.html.j2")).render(
        report=report,
        findings=digest.ordered(report),
        grids=grid.grids(report),
        columns=grid.COLUMNS,
        digest=digest,
        text=text,
        style=Markup(style),
        script=Markup(script),
        policy=f"default-src 'none'; style-src '{_hash(style)}'; script-src '{_hash(script)}'; "
        "img-src data:; base-uri 'none'; form-action 'none'",
    )


def _asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


def _hash(source: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()


def _visible(value: Any) -> Any:
    """Jinja passes every value through here, and escapes it afterwards."""
    return text.visible(value) if isinstance(value, str) and not isinstance(value, Markup) else value
