# SPDX-License-Identifier: GPL-3.0-or-later
"""Errors whose message is meant for the operator."""


class BadInput(Exception):
    """A variable, option or file of the user's cannot be used. The message names it."""


class CannotRepair(Exception):
    """A repair would be unsafe or is impossible. It is reported as a refusal, and stops no other host."""
