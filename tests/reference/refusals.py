from contextlib import contextmanager

import pytest

from reference.errors import InvalidInput


@contextmanager
def refused(message):
    """The block raises `InvalidInput` with just this message."""
    with pytest.raises(InvalidInput) as caught:
        yield
    assert str(caught.value) == message


def spelled(violations):
    return [str(violation) for violation in violations]
