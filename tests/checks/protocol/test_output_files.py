import os

import pytest

from checks.protocol.output_files import atomic_output, growing_output, require_outputs
from reference.errors import InvalidInput


@pytest.fixture
def earlier(tmp_path):
    path = tmp_path / "earlier"
    path.write_bytes(b"whole")
    return path


@pytest.mark.parametrize("output", [atomic_output, growing_output])
def test_a_failed_write_leaves_the_earlier_file_and_nothing_else(earlier, output):
    with pytest.raises(OSError, match="full"), output(earlier) as file:
        file.write(b"half")
        raise OSError("the disk is full")
    assert [path.read_bytes() for path in earlier.parent.iterdir()] == [b"whole"]


def test_a_link_and_the_permissions_are_kept(earlier):
    earlier.chmod(0o600)
    link = earlier.with_name("link")
    link.symlink_to(earlier)
    with atomic_output(link) as file:
        file.write(b"new")
    assert (link.is_symlink(), earlier.read_bytes(), earlier.stat().st_mode & 0o777) == (True, b"new", 0o600)


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reading_end:
        with atomic_output(pipe) as file:
            file.write(b"new")
        assert reading_end.read() == b"new"


def test_an_input_under_another_name_is_no_output(earlier):
    other_name = earlier.with_name("other")
    other_name.hardlink_to(earlier)
    with pytest.raises(InvalidInput, match="would overwrite"):
        require_outputs([other_name], [earlier])


def test_two_outputs_are_not_one_file(tmp_path):
    with pytest.raises(InvalidInput, match="would overwrite"):
        require_outputs([tmp_path / "new", None, tmp_path / "new"])
