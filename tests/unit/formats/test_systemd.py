# SPDX-License-Identifier: GPL-3.0-or-later
"""Reading and editing a service. tests/live/test_systemd_reading.py holds the same rules to the real systemd."""

import pytest

from plugins.plugin_utils._base.errors import CannotRepair
from plugins.plugin_utils._formats.systemd.edit_environment import set_variable
from plugins.plugin_utils._formats.systemd.edit_flags import remove_flag, set_flag
from plugins.plugin_utils._formats.systemd.systemd import read_service
from plugins.plugin_utils._model.base import Source
from plugins.plugin_utils._model.files import Files
from tests.support import units

UNIT = "/etc/systemd/system/a-b.service"
PACKAGED = "/usr/lib/systemd/system/a-b.service"
ENV = "/etc/default/x"
USES_ENV = f"[Service]\nEnvironmentFile={ENV}\nExecStart=/bin/x $A\n".encode()


@pytest.fixture
def lay(tmp_path):
    def lay_out(files):
        units.write(tmp_path, files)
        return Files.of_tree(str(tmp_path))

    return lay_out


def arguments(files):
    service = read_service(files, "a-b")
    assert service.problem is None
    return [word.value for word in service.words[1:]]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (b"A=--a  --b \n", ["--a", "--b"]),
        (b'A="--a \\\n--b\n--c"\r\n', ["--a", "--b", "--c"]),
        (b"A = \"--a='x y'\"", ["--a=x y"]),
        (b'A="a" "b"', ["ab"]),
        (b'A="--a" # note', ["--a#", "note"]),
        (b"export A=--a", []),
        (b"\xef\xbb\xbfA=--a", []),
        (b"B=1\nA=$B", ["$B"]),
        (b"# \xff\nA=1\nA=2", ["2"]),
    ],
)
def test_environment_files(lay, text, words):
    assert arguments(lay({UNIT: USES_ENV, ENV: text})) == words


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (b"/bin/x ${A} --y=$A ${NONE} $NONE $$A", ["1 2", "--y=$A", "", "$A"]),
        (b"/bin/x a \\\n# note\n b", ["a", "b"]),
        (b"-@/bin/x zero %n 5%% \\x41", ["a-b.service", "5%", "A"]),
        (b":/bin/x $A", ["$A"]),
    ],
)
def test_command_lines(lay, line, words):
    assert arguments(lay({UNIT: b'[Service]\nEnvironment="A=1 2"\nExecStart=' + line})) == words


def test_drop_ins_go_by_name_and_the_strongest_directory_masks(lay):
    def sets(**variables):
        return b"[Service]\nEnvironment=" + " ".join(f"{k}={v}" for k, v in variables.items()).encode()

    files = {
        PACKAGED: b"[Service]\nExecStart=/bin/x $A $B $C $D",
        f"{UNIT}.d/20.conf": sets(A="etc", B="etc"),
        f"{PACKAGED}.d/30.conf": sets(A="later"),
        f"{UNIT}.d/40.conf": "/dev/null",
        f"{PACKAGED}.d/40.conf": sets(B="masked"),
        f"{UNIT}.d/50.conf.bak": sets(B="backup"),
        "/etc/systemd/system/a-.service.d/1.conf": sets(C="prefix"),
        "/etc/systemd/system/service.d/2.conf": sets(D="all"),
    }
    assert arguments(lay(files)) == ["later", "etc", "prefix", "all"]


def test_an_alias_shares_its_drop_ins(lay):
    files = {
        PACKAGED: b"[Service]\nExecStart=/bin/x $A\n[Install]\nAlias=other.service",
        "/etc/systemd/system/other.service": PACKAGED,
        "/etc/systemd/system/other.service.d/1.conf": b"[Service]\nEnvironment=A=1",
    }
    assert arguments(lay(files)) == ["1"]


def test_each_word_knows_its_line(lay):
    service = read_service(lay({UNIT: USES_ENV, ENV: b'# x\nA="--a \\\n--b"'}), "a-b")
    assert [word.source for word in service.words] == [Source(UNIT, 3), Source(ENV, 2), Source(ENV, 3)]


@pytest.mark.parametrize(
    ("files", "source", "certain"),
    [
        ({UNIT: "/dev/null"}, Source(UNIT), True),
        ({UNIT: USES_ENV}, Source(UNIT, 2), True),
        ({UNIT: USES_ENV, ENV: b"\nB=hunter2\xff"}, Source(ENV, 2), True),
        ({UNIT: b"[Service]\nExecStart=/bin/x\nExecStart=/bin/hunter2"}, Source(UNIT, 3), True),
        ({UNIT: b'[Service]\nExecStart=/bin/x "hunter2'}, Source(UNIT, 2), True),
        ({UNIT: USES_ENV, ENV: b"A=" + b"a " * 200_000}, Source(ENV), False),
        ({UNIT: USES_ENV.replace(b"$A", b"$A " * 9000), ENV: b"A=" + b"a " * 9000}, Source(UNIT), False),
    ],
    ids=["masked", "required-file", "not-utf8", "second-command", "open-quote", "huge-file", "huge-expansion"],
)
def test_problems_name_the_place_and_quote_nothing(lay, files, source, certain):
    problem = read_service(lay(files), "a-b").problem
    assert (problem.source, problem.certain) == (source, certain)
    assert "hunter2" not in problem.message


@pytest.mark.parametrize(
    ("before", "value", "after"),
    [
        (b"# \xff\r\nA='--f=1 --g'\r\n", "2", b"# \xff\r\nA='--f=2 --g'\r\n"),
        (b"A=--f=1 --f 1\n", "2", b"A=--f=1 --f 2\n"),
        (b"A=\"--f='1'\"\n", "2", b"A=\"--f='2'\"\n"),
        (b'A="--g"\n', "2", b'A="--g --f=2"\n'),
        (b'A=""\n', "2", b'A="--f=2"\n'),
        (b"A=\n", "2", b"A=--f=2\n"),
        (b'A="--f=1 --g"\n', None, b'A="--g"\n'),
        (b"A=--g --f 1 --f=2 --ff=3\n", None, b"A=--g --ff=3\n"),
        (b'A="--g \\\n--f=1 \\\n--h \\\n "\n', None, b'A="--g \\\n--h \\\n "\n'),
    ],
)
def test_an_edit_changes_only_its_own_bytes(lay, before, value, after):
    files = lay({UNIT: USES_ENV, ENV: before})
    edits = set_flag(files, "a-b", "--f", value) if value else remove_flag(files, "a-b", "f")
    assert edits == {ENV: after}
    edited = files.with_edits(edits)
    assert (set_flag(edited, "a-b", "f", value) if value else remove_flag(edited, "a-b", "f")) == {}


def test_a_value_is_edited_in_the_variable_that_gives_it(lay):
    files = lay({UNIT: USES_ENV.replace(b"$A", b"--f=${A}"), ENV: b"A=1\n"})
    assert set_flag(files, "a-b", "f", "2") == {ENV: b"A=2\n"}


def test_what_is_new_to_a_packaged_unit_goes_into_a_drop_in(lay):
    files = lay({PACKAGED: b"[Service]\nExecStart=/bin/x --g %n\n"})
    own = f"{UNIT}.d/99-lockstep.conf"
    assert set_flag(files, "a-b", "f", "1") == {own: b"[Service]\nExecStart=\nExecStart=/bin/x --g %n --f=1\n"}
    assert set_variable(files, "a-b", "A", "1") == {own: b"[Service]\nEnvironment=A=1\n"}


@pytest.mark.parametrize(("flag", "value"), [("f", "1\nExecStartPre=/bin/y"), ("f g", "1")])
def test_what_cannot_be_written_is_refused(lay, flag, value):
    with pytest.raises(CannotRepair):
        set_flag(lay({UNIT: USES_ENV, ENV: b"A=--f=1"}), "a-b", flag, value)
