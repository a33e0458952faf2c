# SPDX-License-Identifier: GPL-3.0-or-later
"""The report as one web page that loads nothing. Its script only adds the filter."""

from __future__ import annotations

import base64
import hashlib
import re
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from .._base import text
from .._checks._registry import all_checks
from . import digest, grid, outcome, rehearsal, route
from .digest import Report

# An image's last name with its tag, or a version. A digest is too long to keep on one line.
_VERSION = re.compile(r"((?<![\w.-])(?:[\w.-]{1,30}:)?v?\d{1,9}(?:\.\d{1,9}){1,3}(?:[-+~][\w.]{0,15}\w){0,2})")
_UNBROKEN = Markup('<span class="whole">{}</span>')


def render(report: Report) -> str:
    style, script = _asset("report.css"), _asset("report.js")
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_asset),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_visible,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("report.html.j2").render(
        report=report,
        findings=digest.ordered(report),
        # That page is written at every step, and what was judged before the run no longer holds.
        running=report.get("run", {}).get("state") == "running",
        grid=grid,
        columns=grid.COLUMNS,
        uncovered=digest.uncovered(report),
        routes=route.routes(report),
        groups=outcome.groups(report),
        checks=all_checks(),
        digest=digest,
        outcome=outcome,
        rehearsal=rehearsal,
        unbroken=_unbroken,
        text=text,
        style=Markup(style),
        script=Markup(script),
        policy=f"default-src 'none'; style-src '{_hash(style)}'; script-src '{_hash(script)}'; "
        "img-src data:; base-uri 'none'; form-action 'none'",
    )


def _unbroken(value: str) -> Markup:
    """Escaped, with each version marked so that no line breaks in it."""
    parts = _VERSION.split(text.visible(value))
    return Markup().join(_UNBROKEN.format(part) if index % 2 else part for index, part in enumerate(parts))


def _asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


def _hash(source: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()


def _visible(value: Any) -> Any:
    """Jinja passes every value through here, and escapes it afterwards."""
    return text.visible(value) if isinstance(value, str) and not isinstance(value, Markup) else value
