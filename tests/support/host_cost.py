"""A program that measures the host's CPU time on a million patterns over `udp:`.

A responder on the loopback address answers each frame as a simulated `colorlight` did the first
time that it saw that frame. So from the second run on, the host is all that takes time.
"""

import os
import resource
import socket
import subprocess
import sys
import time
from dataclasses import replace
from functools import cache
from multiprocessing import Process
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from art1.boards.client.frames import checked, with_crc
from art1.boards.client.session import Session
from art1.boards.presets import PRESETS
from art1.host import ART1
from art1.host.data.reader import read_data
from art1.host.speed.hardware import RECORDED_MHZ
from art1.rtl.codec import byte_count
from art1.rtl.link.protocol import DATAGRAMS, VERSION, Kind
from art1.sim.board.ethernet_board import EthernetBoard
from art1.sim.board.simulated_network import SimulatedDatagramLine, SimulatedNetwork

PATTERNS, PERIOD, RUNS = 1_000_000, 1800, 6  # 20 frames repeat, so recording is quick


def respond(server, session):
    answer = cache(lambda body: next(session.exchange([body])))
    expected = 0
    while True:
        datagram, host = server.recvfrom(2048)
        run, kind, number, body = datagram[:4], datagram[4], datagram[5:8], checked(datagram)[8:]
        if kind == Kind.REQUESTS:
            expected = int.from_bytes(number, "little") + 1
            server.sendto(with_crc(run + bytes([Kind.RESULTS]) + number + answer(body)), host)
        elif kind in (Kind.HELLO, Kind.SYNC):
            fields = {"kind": Kind.STATUS, "version": VERSION, "greeted": 1, "expected": expected}
            fields |= {"token": int.from_bytes(body[:4], "little"), "identity": session.identity}
            status = DATAGRAMS.status.const(fields).as_bits()
            content = status.to_bytes(byte_count(DATAGRAMS.status), "little")
            server.sendto(with_crc(run + content), host)


def command_seconds(*arguments):
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    art1 = Path(sys.executable).with_name("art1")
    subprocess.run([art1, *arguments], check=True, stdout=subprocess.DEVNULL)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def measure(backend):
    digits = read_data("sample:digits").patterns
    patterns = np.resize(np.resize(digits, (PERIOD, 128)), (PATTERNS, 128))
    estimator = ART1(vigilance=0.6).fit(digits[:900])
    labels = estimator.predict(patterns)
    estimator.save("model.json")
    np.save("packed.npy", np.packbits(patterns, axis=1))

    def predict():
        began = time.process_time()
        found = estimator.set_params(backend=backend).predict(patterns)
        seconds = time.process_time() - began
        assert np.array_equal(found, labels)
        return seconds

    command = "predict", "model.json", "packed.npy", "--format", "packed", "--backend", backend
    for name, run in ("ART1.predict", predict), ("art1 predict", lambda: command_seconds(*command)):
        _, *seconds = (run() for _ in range(RUNS))
        print(f"{name}: {np.median(seconds):.3f} CPU seconds, the median of {len(seconds)}")


if __name__ == "__main__":
    with (
        TemporaryDirectory() as folder,
        socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as server,
        EthernetBoard(
            replace(PRESETS["colorlight"], clock_mhz=RECORDED_MHZ["colorlight"])
        ) as board,
    ):
        os.chdir(folder)
        os.environ["XDG_DATA_HOME"] = folder  # for the record of what the board holds
        server.bind(("127.0.0.1", 0))
        session = Session(SimulatedDatagramLine(SimulatedNetwork(board)))
        (responder := Process(target=respond, args=(server, session))).start()
        try:
            measure("udp:{}:{}".format(*server.getsockname()))
        finally:
            responder.kill()
