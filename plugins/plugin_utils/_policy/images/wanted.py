# SPDX-License-Identifier: GPL-3.0-or-later
"""The former name of needed.py."""

from .needed import *  # noqa: F403
