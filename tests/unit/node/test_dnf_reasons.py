# SPDX-License-Identifier: GPL-3.0-or-later
"""What is quoted of a dnf that failed. The lines are those of dnf 5.4."""

from plugins.module_utils._common._process import Result
from plugins.module_utils._packaging._dnf import _error_text

WARNING = "No matches were found for the following plugin name patterns while disabling libdnf plugins: versionlock\n"


def test_the_reason_is_quoted_and_not_a_warning_about_a_plugin():
    reason = (
        "Failed to resolve the transaction:\nArgument 'kubelet-1.34.3' matches only packages excluded by versionlock."
    )
    assert _error_text(Result(1, "", f"{WARNING}Repositories loaded.\n{reason}\n")) == reason.replace("\n", " ")


def test_a_reason_of_no_known_form_is_quoted_too():
    assert _error_text(Result(1, "", f"{WARNING}Something else\n")) == "Something else"
