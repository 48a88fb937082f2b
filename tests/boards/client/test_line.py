"""Serial ports with no board behind them."""

import os

import pytest
import serial
from serial import SerialException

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


@pytest.mark.parametrize(
    "refusal",
    [
        OSError(22, "Invalid argument"),  # macOS
        SerialException(  # Windows
            "Cannot configure port, something went wrong. Original message: "
            "OSError(22, 'The parameter is incorrect.', None, 87)"
        ),
    ],
)
def test_a_driver_that_refuses_the_first_rate_is_tried_at_the_next(
    silent_port, monkeypatch, refusal
):
    real = serial.Serial

    def slow_driver(port, baud, **options):
        if baud > 115_200:
            raise refusal
        return real(port, baud, **options)

    monkeypatch.setattr(serial, "Serial", slow_driver)
    with pytest.raises(ToolError, match=r"at 115200 baud\.\n.* cannot run at 3000000 baud"):
        SerialBackend(silent_port, 8, Rule())


@pytest.mark.parametrize(
    ("cause", "reason"),
    [
        ("FileNotFoundError(2, 'It cannot find the file.', None, 2)", "It cannot find the file$"),
        (
            "PermissionError(13, 'Access is denied.', None, 5)",
            r"Access is denied \(another program",
        ),
    ],
)
def test_a_port_that_windows_cannot_open_gets_the_real_reason(monkeypatch, cause, reason):
    def fail(port, baud, **options):
        raise SerialException(f"could not open port {port!r}: {cause}")

    monkeypatch.setattr(serial, "Serial", fail)
    with pytest.raises(ToolError, match=f"cannot open COM3: {reason}"):
        SerialBackend("COM3", 8, Rule())
