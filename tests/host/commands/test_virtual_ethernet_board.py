"""The unmodified udp back end, on loopback sockets that these tests or their board have made."""

import signal
import socket
import time

import pytest

from art1.boards.client.datagram_line import parse_address
from art1.boards.client.udp_backend import UdpBackend
from art1.golden.bits import to_strings
from art1.golden.errors import InputError, ToolError
from art1.golden.parameters import Rule
from art1.host import ART1
from support.command import refusal, result, run
from support.datasets import write
from support.ethernet import SMALL_OPTIONS
from support.link import clustered, virtual_board

PATTERNS = clustered(0, 300, 70)


@pytest.fixture(scope="module")
def board():
    with virtual_board(*SMALL_OPTIONS.split()) as (process, address):
        assert address.startswith("127.0.0.1:")
        yield process, address


@pytest.fixture
def address(board):
    """Of a board with no prototypes."""
    with UdpBackend(board[1]) as device:
        device.clear()
    return board[1]


def test_the_commands_run_on_it(address):
    data, backend = write("data", "\n".join(to_strings(PATTERNS))), ("--backend", f"udp:{address}")
    learned = result("cosim", data, "--vigilance", 0.3, "--save", "m.json", *backend)
    assert learned["mismatches"] == 0
    predicted = result("predict", "m.json", data, *backend)
    assert predicted["labels"] == result("predict", "m.json", data)["labels"]
    assert result("fit", data, "--resume", *backend)["prototypes"] == learned["prototypes"]


def test_an_estimator_runs_on_it(address):
    on_board, golden = (
        ART1(vigilance=0.3, categories=6, backend=backend).fit(PATTERNS)
        for backend in (f"udp:{address}", "golden")
    )
    assert (on_board.predict(PATTERNS) == golden.predict(PATTERNS)).all()


def test_a_host_that_is_idle_keeps_the_board(address):
    with UdpBackend(address, 70, Rule()) as first:
        refused = run("fit", write("data", "0101"), "--backend", f"udp:{address}")
        assert refused.status != 0
        assert "is busy with another host" in refused.err
        assert len(first.present(PATTERNS)) == len(PATTERNS)


def test_a_reset_is_an_error(board, address):
    with UdpBackend(address, 70, Rule()) as device:
        board[0].send_signal(signal.SIGUSR1)
        time.sleep(0.5)
        with pytest.raises(ToolError, match="was reset"):
            device.present(PATTERNS)


def test_no_answer_is_an_error_that_says_what_to_check(monkeypatch):
    monkeypatch.setattr("art1.boards.client.session._GREETING_SECONDS", 0.2)
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(ToolError, match=r"no answer from a board on udp:127.*\n.*same subnet"):
            UdpBackend("{}:{}".format(*deaf.getsockname()))


def test_an_address_has_an_optional_port():
    assert parse_address("board") == ("board", 4177)
    assert parse_address("board:65535") == ("board", 65535)
    for wrong in "", ":1", "board:", "board:0", "board:65536", "board:x", "::1", "b:" + "9" * 5000:
        with pytest.raises(InputError, match="HOST or HOST:PORT"):
            parse_address(wrong)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--preset icebreaker --ip 10.0.0.2", "--ip needs a preset with Ethernet"),
        ("--preset ecpix5 --baud 9600", "ecpix5 has Ethernet"),
        ("--preset ecpix5 --ip 10.0.0", "must be an IPv4 address for one host"),
        ("--preset ecpix5 --ip 224.0.0.1", "must be an IPv4 address for one host"),
    ],
)
def test_options_that_do_not_suit_the_link_are_refused(options, message):
    assert message in refusal("build", *options.split())
