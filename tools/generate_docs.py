# SPDX-License-Identifier: GPL-3.0-or-later
"""Write docs/checks/ from the declarations and docstrings of the checks."""

from __future__ import annotations

import re
from pathlib import Path

from plugins.plugin_utils._checks._registry import Check, all_checks

ROOT = Path(__file__).parents[1]

_HEADINGS = {"Fix:": "How to fix it", "Quiet:": "When it stays quiet"}
_VARIABLE = re.compile(r"\w+_[\w*]+")
_WAIVER = """\
A waived finding stays in the report, and is neither counted nor repaired. Give the id alone, as
`-e lockstep_ignore={id}`, or say where, why and for how long:

```yaml
lockstep_ignore:
  - check: {id}
    hosts: [worker-1]
    reason: is replaced next month
    until: "2030-01-31"
```"""


def pages(root: Path = ROOT) -> dict[Path, str]:
    checks = all_checks()
    found = {root / "docs" / "checks" / f"{check.id}.md": check_page(check) for check in checks.values()}
    found[root / "docs" / "checks" / "README.md"] = _index(list(checks.values()))
    return found


def stale(root: Path = ROOT) -> dict[Path, str | None]:
    """What each page that is out of date should hold; None for one whose check is gone."""
    wanted: dict[Path, str | None] = {**dict.fromkeys((root / "docs" / "checks").glob("*.md")), **pages(root)}
    return {path: text for path, text in wanted.items() if not path.exists() or path.read_text("utf-8") != text}


def check_page(check: Check) -> str:
    paragraphs = check.page.split("\n\n")
    if not any(paragraph.startswith("Fix:") for paragraph in paragraphs[2:]):
        raise ValueError(
            f"the docstring of {check.id} needs three paragraphs: what, why, and one that begins with Fix:"
        )
    sections = {"What it finds": paragraphs[:1], "Why it matters": paragraphs[1:2]}
    heading = "Why it matters"
    for paragraph in paragraphs[2:]:
        label, _, rest = paragraph.partition(" ")
        if label in _HEADINGS:
            heading, paragraph = _HEADINGS[label], _capital(rest)
        sections.setdefault(heading, []).append(paragraph)
    sections["How to waive it"] = [_WAIVER.format(id=check.id)]

    body = [part for title, texts in sections.items() for part in (f"## {title}", *map(_prose, texts))]
    return _page(check.id, "the check's source", _declaration(check), *body)


def _declaration(check: Check) -> str:
    """What `@check(...)` says, as a list."""
    needs = (*check.needs, *check.partly_needs)
    causes = dict.fromkeys(cause for need in needs for cause in need.hidden_by)
    facts = {
        "Severity": ", ".join(check.severities),
        "Repaired by": _repaired_by(check) or "you; `reconcile` has no repair for it",
        "Hidden by" if check.needs else "Partly hidden by": ", ".join(f"[`{one}`]({one}.md)" for one in causes),
        "In kubespray's inventory": check.kubespray and _VARIABLE.sub(r"`\g<0>`", check.kubespray.variables),
    }
    return "\n".join(f"- {title}: {text}" for title, text in facts.items() if text)


def _repaired_by(check: Check) -> str:
    if check.repair is None:
        return ""
    if check.repair.opt_in:
        return "`reconcile`, when `lockstep_fix` names the check"
    if check.repair.always:
        return "`reconcile`, or any role that repairs"
    return f"`reconcile`, or the role `{check.role}`" if check.role else "`reconcile`"


def _capital(text: str) -> str:
    """Names such as kubeadm keep their small letter."""
    return text if re.match(r"kube|containerd|cri|etcd|systemd|\S*[_/=.]\w", text) else text[:1].upper() + text[1:]


def _prose(text: str) -> str:
    """Outside code, Markdown would take <name> for a tag and drop it."""
    return re.sub(r"(`[^`]*`)|<", lambda match: match[1] or r"\<", text)


def _index(checks: list[Check]) -> str:
    rows = [
        [f"[`{check.id}`]({check.id}.md)", ", ".join(check.severities), _prose(check.what), _repaired_by(check)]
        for check in checks
    ]
    about = (
        "A **blocker** makes the next step, or the next restart, fail. A **warning** is a risk, and **info** needs no\n"
        "action. **Unknown** means that a check could not get the evidence that it needs, which is never a pass.\n\n"
        "One fault can hide others. For example, the kubelet's flags cannot be judged while a drop-in replaces its\n"
        "command line. The report then lists the hidden checks as skipped, with the check that hides them.\n\n"
        "If kubespray is about to run and will correct a fault itself, the finding is lowered to info."
    )
    return _page("Checks", "the checks' sources", about, _table(["Check", "Severity", "Finds", "Repaired by"], rows))


def _table(titles: list[str], rows: list[list[str]]) -> str:
    def line(cells: list[str]) -> str:
        return "| " + " | ".join(" ".join(cell.split()).replace("|", r"\|") for cell in cells) + " |"

    return "\n".join(map(line, [titles, ["---"] * len(titles), *rows]))


def _page(title: str, origin: str, *parts: str) -> str:
    return "\n\n".join([f"<!-- `make docs` writes this page from {origin}. -->", f"# {title}", *parts]) + "\n"


def main() -> None:
    try:
        changes = stale()
    except ValueError as error:
        raise SystemExit(str(error)) from error
    for path, text in changes.items():
        if text is None:
            path.unlink()
        else:
            path.parent.mkdir(exist_ok=True)
            path.write_text(text, "utf-8")
        print("removed" if text is None else "wrote", path.relative_to(ROOT))


if __name__ == "__main__":
    main()
