"""An exported C driver, compiled for this machine, with its bus accesses handed to Python."""

import ctypes
import shutil
import subprocess
from ctypes import CFUNCTYPE, POINTER, Structure, c_bool, c_int32, c_size_t, c_uint32
from enum import IntEnum

import numpy as np

from art1.golden.backend import Backend
from art1.golden.bits import to_strings
from art1.golden.operations import (
    RESULT,
    Clear,
    Configure,
    Nearest,
    Present,
    Read,
    Receipt,
    Status,
    Write,
)
from art1.golden.state import State
from art1.rtl.ports import Opcode, settings_fields
from art1.sim.toolchain.tools import find_simulator

BASE = 0x4000_0000
_HOOKS = """
#include <stdint.h>
uint32_t (*read_hook)(uintptr_t);
void (*write_hook)(uintptr_t, uint32_t);
#define ART1_READ read_hook
#define ART1_WRITE write_hook
"""
_STRICT = "-std=c99", "-pedantic", "-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-Werror"
_CHECKED = "-fsanitize=undefined", "-fsanitize-undefined-trap-on-error", "-fstack-protector-all"

Error = IntEnum("Error", "OK DEVICE INVALID AGAIN FAULT", start=0)


def compile_c(folder, *arguments):
    """With the machine's compiler, or else the one that came with Verilator."""
    environment = find_simulator("verilator").environment()
    compiler = shutil.which("cc") or "x86_64-conda-linux-gnu-cc"
    command = [compiler, *_STRICT, *_CHECKED, *arguments]
    subprocess.run(command, cwd=folder, env=environment, check=True)


def compile_driver(folder):
    (folder / "hooks.h").write_text(_HOOKS)
    compile_c(folder, "-include", "hooks.h", "-shared", "-fPIC", "-o", "driver.so", "art1.c")
    return (folder / "driver.so").absolute()


def _structure(*fields):
    members = [(name, kind) for names, kind in fields for name in names.split()]
    return type("Structure", (Structure,), {"_fields_": members})


Settings = _structure(("vigilance limit width divisor", c_uint32), ("replace", c_bool))
Request = _structure(
    ("opcode", c_uint32),
    ("data", POINTER(c_uint32)),
    ("category class_", c_uint32),
    ("commit refine marked at_hand", c_bool),
)
Result = _structure(
    ("status", c_uint32),
    ("category", c_int32),
    ("class_ input_size overlap prototype_size", c_uint32),
)


class Driver(Backend):
    """Uses the calls that wait wherever one fits, unless `queued`. `bus` reads and writes words."""

    def __init__(self, library, parameters, read, write):
        self.parameters, self.queued = parameters, False
        self.inputs, self.capacity = parameters.inputs, parameters.categories
        self.Pattern = c_uint32 * -(-self.inputs // 32)
        self.Category = _structure(
            ("prototype", self.Pattern), ("class_", c_uint32), ("marked at_hand", c_bool)
        )
        self.State = _structure(
            ("signature count", c_uint32), ("categories", self.Category * self.capacity)
        )
        self._library = ctypes.CDLL(library)
        self._hooks = {
            "read_hook": CFUNCTYPE(c_uint32, c_size_t)(lambda address: read(address - BASE)),
            "write_hook": CFUNCTYPE(None, c_size_t, c_uint32)(lambda a, w: write(a - BASE, w)),
        }
        for name, hook in self._hooks.items():
            slot = ctypes.c_void_p.in_dll(self._library, name)
            slot.value = ctypes.cast(hook, ctypes.c_void_p).value

    def call(self, function, *arguments, base=BASE):
        passed = [ctypes.byref(x) if isinstance(x, Structure) else x for x in arguments]
        return getattr(self._library, f"art1_{function}")(c_size_t(base), *passed)

    def pattern(self, bits):
        padded = np.pad(bits, (0, -len(bits) % 32))
        return self.Pattern(*np.packbits(padded, bitorder="little").view("<u4").tolist())

    def save(self):
        saved = self.State()
        assert self.call("save", saved) == Error.OK
        return saved

    def read_state(self):
        saved = self.save()
        used = saved.categories[: saved.count]
        return State(
            np.array([self._bits(category) for category in used], bool).reshape(-1, self.inputs),
            [category.class_ - 1 for category in used],
            [category.marked for category in used],
            next((index for index, category in enumerate(used) if category.at_hand), 0),
        )

    def execute(self, operations):
        return [self._answer(operation) for operation in operations]

    def _answer(self, operation):
        match operation:
            case Present() | Nearest():
                rows = [
                    (r.status, r.category, r.input_size, r.overlap, r.prototype_size, r.class_ - 1)
                    for r in self._present(operation)
                ]
                return np.array(rows, RESULT)
            case Configure(rule):
                fields = settings_fields(self.parameters, self.inputs, rule)
                settings = Settings(**fields | {"divisor": fields["divisor"].value})
                error = self.call("configure", settings)
                status = {Error.OK: Status.DONE, Error.INVALID: Status.REFUSED}[error]
                return Receipt(status, self._answer(Read(0)).committed)
            case Clear():
                assert self.call("clear") == Error.OK
                return Receipt(Status.DONE, 0)
            case Read(index):
                request = Request(Opcode.READ.value)
            case Write(index, bits, class_, marked, at_hand):
                request = Request(Opcode.WRITE.value, self.pattern(bits), class_=class_ + 1)
                request.marked, request.at_hand = marked, at_hand
        request.category = index if index in range(self.capacity) else self.capacity
        [result] = self._stream([request], read := self.Category())
        if isinstance(operation, Write) or result.status != Status.DONE:
            return Receipt(Status(result.status), result.category)
        [bits] = to_strings(self._bits(read)[None])
        return Receipt(
            Status.DONE, result.category, bits, read.class_ - 1, read.marked, read.at_hand
        )

    def _present(self, operation):
        patterns = [self.pattern(bits) for bits in operation.patterns]
        taught = getattr(operation, "classes", None)
        classes = [0] * len(patterns) if taught is None else (taught + 1).tolist()
        rows, nearest = zip(patterns, classes, strict=True), isinstance(operation, Nearest)
        commit, refine = (False, False) if nearest else (operation.commit, operation.refine)
        if self.queued or commit != refine or (any(classes) and not commit):
            opcode = (Opcode.NEAREST if nearest else Opcode.PRESENT).value
            return self._stream([Request(opcode, x, 0, c, commit, refine) for x, c in rows])
        results = [Result() for _ in patterns]
        untaught = "nearest" if nearest else "learn" if commit else "predict"
        for (pattern, class_), result in zip(rows, results, strict=True):
            call = ("teach", pattern, class_) if class_ else (untaught, pattern)
            assert self.call(*call, result) == Error.OK
        return results

    def _stream(self, requests, read=None):
        """Results are received only when no more can be sent, so the queues fill."""
        results, sent, self.most_in_flight = [], 0, 0
        while len(results) < len(requests):
            if sent < len(requests) and self._succeeds("send", requests[sent]):
                sent += 1
                self.most_in_flight = max(self.most_in_flight, sent - len(results))
            elif self._succeeds("receive", result := Result(), read):
                results.append(result)
        return results

    def _succeeds(self, *call):
        return {Error.OK: True, Error.AGAIN: False}[self.call(*call)]

    def _bits(self, category):
        raw = np.frombuffer(bytes(category.prototype), np.uint8)
        return np.unpackbits(raw, bitorder="little")[: self.inputs] == 1
