import pytest
from ansible import constants

from tests.support.kubespray import new_checkout


@pytest.fixture(autouse=True)
def _a_run_of_its_own(tmp_path_factory, monkeypatch):
    monkeypatch.setattr(constants, "DEFAULT_LOCAL_TMP", str(tmp_path_factory.mktemp("run")))


@pytest.fixture
def checkout(tmp_path_factory):
    return new_checkout(tmp_path_factory.mktemp("kubespray"))
