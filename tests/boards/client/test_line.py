"""Serial ports with no board behind them."""

import os

import pytest

from art1.boards.client.serial_backend import SerialBackend
from art1.golden.errors import InputError, ToolError
from art1.golden.parameters import Rule


@pytest.fixture
def silent_port(monkeypatch):
    monkeypatch.setattr("art1.boards.client.session._GREETING_SECONDS", 0.2)
    near, far = os.openpty()
    yield os.ttyname(far)
    os.close(near)
    os.close(far)


@pytest.mark.parametrize(("baud", "tried"), [(None, "3000000 or 115200"), (9600, "9600")])
def test_silence_is_an_error_that_names_the_rates_tried(silent_port, baud, tried):
    with pytest.raises(ToolError, match=f"no answer from a board on {silent_port} at {tried} baud"):
        SerialBackend(silent_port, 8, Rule(), baud)


def test_a_rate_that_the_port_cannot_take_is_refused(silent_port):
    with pytest.raises(InputError, match="cannot run at"):
        SerialBackend(silent_port, 8, Rule(), 10**12)


def test_a_missing_port_and_a_plain_file_are_told_apart(tmp_path):
    port = tmp_path / "ttyUSB1"
    with pytest.raises(ToolError, match="No such file"):
        SerialBackend(str(port), 8, Rule())
    port.write_text("kept")
    with pytest.raises(ToolError, match="it is not a serial port"):
        SerialBackend(str(port), 8, Rule())
    assert port.read_text() == "kept"
