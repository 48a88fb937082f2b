import gzip
import json
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from art1.golden.bits import to_strings
from art1.host.data.arriving import LONGEST_LINE
from support.command import output, refusal, run
from support.datasets import BITS, FRUIT, write

HEADER, BODY = FRUIT.split("\n", 1)
NOISE = "".join(f"{row}\n" for row in to_strings(np.random.default_rng(0).random((60, 6)) < 0.5))


@pytest.fixture(params=[5, 1 << 16], ids=["trickle", "flood"])
def _any_pace(request, monkeypatch):
    monkeypatch.setattr("art1.host.data.arriving._READ_BYTES", request.param)
    monkeypatch.setattr("art1.host.data.arriving.BATCH_ROWS", 1)


def fitted(text, *options):
    output("fit", write("training", text), *options, "--save", "m.json")
    return "m.json"


def model_file(name):
    return json.loads(Path(name).read_text())


def started(*arguments):
    command = (  # a test run in a shell's background would pass on an ignored SIGINT
        "import signal, sys; signal.signal(signal.SIGINT, signal.default_int_handler); "
        "from art1.host.cli.main import main; sys.exit(main())"
    )
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen(
        [sys.executable, "-c", command, "stream", *arguments], text=True, **pipes
    )


def answer(process, line):
    print(line, file=process.stdin, flush=True)
    return process.stdout.readline()


@pytest.mark.usefixtures("_any_pace")
@pytest.mark.parametrize(
    ("training", "options", "name", "data"),
    [
        (BITS, "", "data", NOISE),
        (BITS, "", "data", "# noise\r\n" + NOISE.replace("\n", "\r\n\r\n").rstrip()),
        (BITS, "", "data", NOISE.replace("1", "#").replace("0", ".")),
        (BITS, "", "data.gz", gzip.compress(NOISE.encode())),
        (BITS, "", "data.fps", "#FPS1\n#num_bits=6\n03\ta\n38\tb\n"),
        (BITS, "--detect", "data", NOISE),
        ("a,b,c\n1,1,0\n0,0,1\n", "", "data", "c,b,a\n0,1,1\n1,0,0\n"),
        ("a,b\nb,c\n", "--format items", "data", "b\na,z\nc,b\n"),
        ("x;y\n1,5;a\n2.000,5;b\n7;a\n", "", "data", "2.000;b\n1,5;a\n"),
        (FRUIT, "--label kind", "data", FRUIT + "x,9999,blue,1,plum\n"),
        (FRUIT, "--label kind --classify", "data", BODY),
    ],
    ids=lambda value: repr(value[:12]),
)
def test_its_rows_are_those_of_predict(training, options, name, data):
    model = fitted(training * (30 if "detect" in options else 1), *options.split())
    assert output("stream", model, write(name, data)) == output("predict", model, name)


def test_a_format_that_is_read_whole(monkeypatch):
    monkeypatch.setattr("art1.host.data.batches.BATCH_ROWS", 2)
    model = fitted("1,5\n2,6\n4,9\n")
    np.save("data.npy", [[1, 5], [2, 6], [99, 5], [4, 9], [4, 99]])
    assert output("stream", model, "data.npy") == output("predict", model, "data.npy")


@pytest.mark.usefixtures("_any_pace")
@pytest.mark.parametrize("number", [1, 5])
@pytest.mark.parametrize(
    ("line", "problem"),
    [
        (b"x,heavy,red,0,apple", "'heavy' is not a number"),
        (b"x,150", "expected|needs"),
        (b'x,150,red,0,"apple', "quote"),
        (b"x,150,r\xf6d,0,apple", "not UTF-8"),
    ],
)
def test_a_bad_line_costs_only_itself(line, problem, number):
    model, lines = fitted(FRUIT, "--label", "kind"), BODY.encode().split()
    good, bad = ([*lines[: number - 1], it, *lines[number - 1 :]] for it in (b"", line))
    finished = run("stream", model, write("bad", b"\n".join(bad)))
    assert finished.status == 0
    assert finished.out == output("predict", model, write("good", b"\n".join(good)))
    report, summary = finished.err.splitlines()
    assert f"line {number}" in report
    assert any(part in report for part in problem.split("|"))
    assert "1 bad line skipped" in summary


def test_bad_lines_among_bits():
    data = write("data", f"oops\n110000\n11000\n{'1' * 2 * LONGEST_LINE}\n11x000\n000111\n")
    finished = run("stream", fitted(BITS), data)
    assert [row.split(",")[0] for row in finished.out.split()] == ["line", "2", "6"]
    assert [line.split(": ")[3][:6] for line in finished.err.splitlines()[:-1]] == [
        *("line 1", "line 3", "line 4", "line 5")
    ]


@pytest.mark.usefixtures("_any_pace")
def test_each_kind_of_warning_comes_once():
    model = fitted(FRUIT, "--label", "kind")
    finished = run("stream", model, write("data", "9,blue,1\n9,pink,1\n?,red,1\n?,red,0\n"))
    assert finished.err.count("warning") == 2


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (BODY, "--save out.json", "--save needs --learn"),
        (BODY, "--replace", "--replace needs --learn"),
        (BODY, "--learn --save data", "would overwrite DATA"),
        ("weight,stone\n5,1\n", "--learn --save out.json", "needs a column 'colour'"),
    ],
)
def test_refusals(data, options, message):
    model = fitted(FRUIT, "--label", "kind")
    assert message in refusal("stream", model, write("data", data), *options.split())
    assert not Path("out.json").exists()


def test_a_stream_with_no_good_line_fails():
    assert run("stream", fitted(BITS), write("data", "01\n10\n")).status == 2
    assert "No such file" in refusal("stream", "m.json", "missing")


@pytest.mark.usefixtures("_any_pace")
@pytest.mark.parametrize("options", ["", "--replace --no-refine --categories 4"])
def test_it_learns_as_one_epoch_does(options):
    arguments = fitted(BITS), write("data", NOISE), *options.split()
    output("stream", *arguments, "--learn", "--save", "streamed.json")
    output("fit", "--model", *arguments, "--epochs", 1, "--save", "fitted.json")
    assert model_file("streamed.json") == model_file("fitted.json") != model_file("m.json")


def test_a_simulated_core_gives_the_same_rows():
    arguments = fitted(BITS), write("data", NOISE[:140]), "--learn", "--replace", "--categories", 4
    assert output("stream", *arguments, "--backend", "icarus") == output("stream", *arguments)


def test_it_saves_at_intervals(monkeypatch):
    saves = []
    monkeypatch.setattr("art1.host.commands.stream._SAVE_SECONDS", 0)
    monkeypatch.setattr(
        "art1.host.commands.stream.save_model", lambda model, _: saves.append(model)
    )
    data = write("data", "110000\nbad\n000111\n")
    output("stream", fitted("101010\n"), data, "--learn", "--save", "m.json")
    assert [len(model.prototypes) for model in saves] == [2, 3]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_each_line_is_answered_at_once_and_a_signal_saves(number):
    with started(fitted("101010\n"), "--learn", "--save", "m.json") as process:
        assert answer(process, "110000").startswith("line,")
        assert process.stdout.readline().startswith("1,1,NEW")
        assert answer(process, "000111").startswith("2,2,NEW")
        process.send_signal(number)
        assert process.wait(60) == 128 + number
    assert model_file("m.json")["prototypes"] == ["101010", "110000", "000111"]
