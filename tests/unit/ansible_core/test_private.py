"""Each private name of ansible-core that we use, against the installed release."""

import re
from pathlib import Path

import pytest
from ansible.inventory.manager import InventoryManager
from ansible.parsing.dataloader import DataLoader
from ansible.playbook.play import Play
from ansible.plugins.loader import init_plugin_loader
from ansible.template import Templar
from ansible.utils.collection_loader import AnsibleCollectionConfig
from ansible.vars.manager import VariableManager

from plugins.plugin_utils._ansible_core import private
from tests.support.kubespray import write

# What action plugins use in Ansible's developer guide, and to send a file.
ACTION_API = {"_task", "_templar", "_loader", "_connection", "_execute_module", "_make_tmp_path", "_transfer_file"}


@pytest.fixture(autouse=True)
def _plugins():
    if not AnsibleCollectionConfig.collection_finder:
        init_plugin_loader()


def test_a_value_has_its_file_and_line(tmp_path):
    path = write(tmp_path, {"a.yml": "a: 1\nb: text\n"}) / "a.yml"
    assert private.position(DataLoader().load_from_file(str(path))["b"]) == (str(path), 2)
    assert private.position("text") == (None, None)


def test_a_copy_of_a_play_has_its_id_and_another_play_does_not():
    play = Play()
    assert private.play_id(play) == private.play_id(play.copy()) != private.play_id(Play())


def test_a_trusted_string_is_a_template():
    assert Templar(DataLoader(), variables={"a": "x"}).template(private.trusted("{{ a }}y")) == "xy"


def test_the_inventory_and_the_playbooks_directory_are_read_apart(tmp_path):
    files = {"site/hosts": "[g]\nh a=host\n[g:vars]\nb=group\n", "site/group_vars/g.yml": "c: file\n"}
    write(tmp_path, {**files, "play/host_vars/h.yml": "d: beside\n"})
    loader, source = DataLoader(), str(tmp_path / "site/hosts")
    loader.set_basedir(str(tmp_path / "play"))
    inventory = private.Inventory(VariableManager(loader, InventoryManager(loader, [source])), loader)
    assert inventory.sources == [source]
    assert [inventory.variables("h").get(name) for name in "abcd"] == ["host", "group", "file", None]
    assert inventory.variables_beside_playbook("h") == {"d": "beside"}
    assert inventory.variables("stranger") is None


def test_extra_variables_are_split_at_unquoted_spaces():
    assert private.parse_key_values('a="1 2" b=3') == {"a": "1 2", "b": "3"}


def test_no_other_file_uses_a_private_name():
    pattern = r"ansible\._\w+|ansible_pos|(?:action|play|_task|manager|loader|templar|inventory)\.(_\w+)"
    used = {
        (path.name, match[0])
        for path in Path(private.__file__).parents[2].rglob("*.py")
        if path != Path(private.__file__)
        for match in re.finditer(rf"\b(?:{pattern})", path.read_text())
        if match[1] not in ACTION_API
    }
    assert not used
