# SPDX-License-Identifier: GPL-3.0-or-later
"""Labs for the live tests. Each fixture gives a `tests.support.live.Lab`; docs/lab.md has the lab itself.

Labs are named after $LAB_NAME (default `test`), so runs with different names do not meet. With LAB_KEEP=1,
`cluster` and `spare` stay up after the run and the next run reuses them; `make lab-down` removes them.
"""

import contextlib
import itertools
import os
from pathlib import Path

import pytest

from tests.support import live

KEEP = os.environ.get("LAB_KEEP", "") not in ("", "0")
_numbers = itertools.count(1)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Side by side, a file's tests stay together, and so do all that use `cluster`: it is then started once."""
    on_cluster = {item.path for item in items if "cluster" in item.fixturenames}
    for item in items:
        if item.path.is_relative_to(Path(__file__).parent):
            item.add_marker(pytest.mark.xdist_group("cluster" if item.path in on_cluster else item.path.stem))


@pytest.fixture(scope="session")
def cluster():
    """cp1 and worker1 at 1.33.4, initialised and joined. Leave them as you found them."""
    with live.started("cluster", init=True, keep=KEEP) as lab:
        yield lab


@pytest.fixture(scope="session")
def spare():
    """worker1 alone, with containerd and the 1.33.4 packages, not joined. Leave it as you found it."""
    with live.started("spare", control_planes=0, keep=KEEP) as lab:
        yield lab


def _factory():
    with contextlib.ExitStack() as labs:
        yield lambda **options: labs.enter_context(live.started(f"own{next(_numbers)}", **options))


@pytest.fixture
def new_lab():
    """Start labs of the test's own, which are always taken down after it.

    Options are those of `lab up`, as in `new_lab(control_planes=0, containerd="2.1", without=["pause:3.10"])`.
    `init=True` also initialises and joins; `image_repository="registry.lab/k8s"` is filled first and then used.
    """
    yield from _factory()


@pytest.fixture(scope="module")
def new_module_lab():
    """`new_lab`, for a fixture that all tests of a file share."""
    yield from _factory()
