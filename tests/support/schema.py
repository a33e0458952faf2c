# SPDX-License-Identifier: GPL-3.0-or-later
"""Hold a report against the published JSON Schema."""

import json
from functools import cache
from pathlib import Path

import jsonschema

SCHEMA = Path(__file__).parents[2] / "docs" / "report.schema.json"


def _closed(schema):
    """The published schema allows later keys. Ours must not, or a key could be added and never described."""
    if not isinstance(schema, dict):
        return schema
    closed = {key: _closed(value) for key, value in schema.items()}
    return {**closed, "additionalProperties": False} if "properties" in schema else closed


@cache
def _validator():
    return jsonschema.Draft202012Validator(_closed(json.loads(SCHEMA.read_text())))


def validate(report):
    """Return the report, or raise jsonschema.ValidationError."""
    _validator().validate(report)
    return report


def report_in(directory):
    """The directory's report.json, validated."""
    return validate(json.loads((directory / "report.json").read_text()))
