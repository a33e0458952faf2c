# SPDX-License-Identifier: GPL-3.0-or-later
"""The former name of printable.py."""

from .printable import *  # noqa: F403
