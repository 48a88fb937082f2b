"""Both cores against the golden model, under both simulators."""

from fractions import Fraction

import numpy as np
import pytest

from art1.golden.bits import from_strings
from art1.golden.network import Network
from art1.golden.operations import Clear, Present, Status, Write, count_changes
from art1.golden.parameters import Rule
from art1.golden.state import State
from art1.host.data.reader import read_data
from art1.rtl.codec import Codec, field_values
from art1.rtl.cores import CORES
from art1.rtl.parameters import CoreParameters, Preload
from art1.rtl.ports import Opcode, settings_fields
from art1.sim.checks.random_runs import STRUCTURES
from art1.sim.checks.verdict import describe_size
from art1.sim.core_design import core_design
from art1.sim.failure import reporting_mismatches
from art1.sim.lockstep.driver import StreamDriver
from art1.sim.lockstep.sequences import Reset
from art1.sim.scoreboard import Lockstep
from art1.sim.simulation import Simulation
from art1.sim.stimulus import Stimulus
from art1.sim.toolchain import SIMULATORS
from support.cases import CASES, EXTENDED_CASES, check_case

both_cores = pytest.mark.parametrize("core", CORES)
both_simulators = pytest.mark.parametrize("simulator", SIMULATORS)


def run_randomly(parameters, width, requests, folder, seed=0, **options):
    rule = Rule(L=parameters.L)
    simulation = Simulation(parameters, width, rule, **options)
    with reporting_mismatches(folder), Lockstep(simulation, rule) as lockstep:
        answers = lockstep.execute(Stimulus(parameters, width, seed).operations(requests))
        lockstep.read_state()
    assert any(count_changes(answer) for answer in answers if isinstance(answer, np.ndarray))


@both_cores
@both_simulators
@pytest.mark.parametrize("L", sorted({case.rule.L for case in CASES + EXTENDED_CASES}), ids=str)
def test_every_case(core, simulator, L):
    cases = [case for case in CASES + EXTENDED_CASES if case.rule.L == L]
    widths = {case.patterns.shape[1] for case in cases}
    categories = max(case.rule.categories or len(case.prototypes) + 1 for case in cases)
    classes = max(max(case.taught or [-1]) + 1 for case in cases)
    replacement = any(case.rule.replace for case in cases)
    parameters = CoreParameters(
        max(widths), categories, L, lanes=2, classes=classes, replacement=replacement
    )
    with Simulation(parameters, 1, Rule(L=L), core=core, simulator=simulator) as simulation:
        for case in cases:
            simulation.restart(case.patterns.shape[1], Rule(L=L))
            check_case(simulation, case)


@pytest.mark.parametrize(
    ("core", "categories", "lanes", "word"),
    [("textbook", 4, 2, 6), ("pipelined", 4, 2, 2), ("pipelined", 18, 9, 6)],
)
def test_a_reset_in_any_cycle_leaves_a_built_in_model_whole(core, categories, lanes, word):
    parameters = CoreParameters(6, categories, lanes=lanes, word=word, classes=2, replacement=True)
    rule = Rule("1/2", uncommitted="last", categories=4, replace=True)
    model = State(from_strings(["111000", "000111", "010010"]), [0, 1, 0], [0, 1, 1], hand=1)
    lessons = {"110000": 0, "100101": 0, "100100": 0, "001001": 1, "000111": 1, "001100": -1}
    requests = [Present(from_strings([x]), classes=np.array([c])) for x, c in lessons.items()]
    requests += [Write(0, np.ones(6, np.bool_), 1, marked=True, at_hand=True), Clear()]
    golden, states, statuses = Network(6, rule), [model], set()
    golden.write_state(model)
    for request in requests:
        [answer] = golden.execute([request])
        statuses.update(answer["status"] if isinstance(request, Present) else [])
        states.append(golden.read_state())
    assert statuses >= {Status.NEW, Status.LEARNED, Status.REPLACED}

    def built_in(parameters):
        return CORES[core](parameters, Preload(model, rule))

    with Simulation(parameters, 6, rule, core=built_in, simulator="icarus") as simulation:
        assert simulation.read_state() == model
        simulation.execute(requests)
        survived = []
        for cycle in range(simulation.cycles + 1):
            simulation.execute([Clear(), *model.writes(), Reset(tuple(requests), cycle)])
            survived.append(states.index(simulation.read_state()))
    assert survived == sorted(survived)
    assert {states.index(state) for state in states} == set(survived)


@pytest.mark.parametrize("parameters", STRUCTURES, ids=describe_size)
def test_each_structure_under_stalls(parameters, tmp_path):
    run_randomly(parameters, parameters.inputs, 30_000, tmp_path, stalls=1)
    run_randomly(parameters, parameters.inputs - 3, 10_000, tmp_path, seed=1, stalls=2)


def test_the_textbook_core_under_stalls(tmp_path):
    run_randomly(STRUCTURES[0], 11, 30_000, tmp_path, core="textbook", stalls=1)


@both_cores
@pytest.mark.parametrize(
    "parameters",
    [
        CoreParameters(1, 1, classes=1, replacement=True),
        CoreParameters(2, 4, Fraction(5), lanes=1, word=1),
        CoreParameters(7, 8, Fraction(1001, 1000), lanes=8, tag_bits=1, replacement=True),
        CoreParameters(8, 9, Fraction(4, 3), lanes=9, tag_bits=70, classes=300, replacement=True),
        CoreParameters(9, 20, Fraction(10**6), lanes=17, word=4),
        CoreParameters(33, 5, Fraction(3, 2), lanes=4, word=16, classes=5),
    ],
    ids=describe_size,
)
def test_awkward_sizes_under_icarus(core, parameters, tmp_path):
    options = {"core": core, "simulator": "icarus", "stalls": parameters.inputs}
    run_randomly(parameters, parameters.inputs, 1000, tmp_path, parameters.inputs, **options)


@both_simulators
def test_the_widest_patterns_keep_their_last_bit(simulator):
    patterns = np.ones((4, 4096), np.bool_)
    patterns[1, -1] = patterns[2, :-1] = patterns[3, 1:] = False
    parameters, rule = CoreParameters(4096, 2, lanes=1, word=256), Rule("4095/4096")
    with Lockstep(Simulation(parameters, 4096, rule, simulator=simulator), rule) as lockstep:
        assert lockstep.present(patterns[:3])["category"].tolist() == [0, 0, 1]
        assert np.array_equal(lockstep.read_prototypes(), patterns[1:3])
        assert lockstep.predict(patterns[3:])["overlap"].tolist() == [1]


@both_cores
def test_spare_opcodes_and_settings_out_of_range_are_refused(core):
    parameters = CoreParameters(12, 5, lanes=2)
    codec, good = Codec(parameters, 12), settings_fields(parameters, 12, Rule(1))
    layout = codec.request_layout
    faults = [{"vigilance": 0}, {"vigilance": good["vigilance"] + 1}, {"limit": 6}]
    faults += [{"width": 0}, {"width": 13}]
    words = [opcode << layout["opcode"].offset for opcode in range(len(Opcode), 16)]
    for settings in [*(good | fault for fault in faults), good]:
        fields = {"opcode": Opcode.CONFIGURE, "data": {"settings": settings}}
        words.append(layout.const(fields).as_bits())
    spare_divisor = 3 << layout["data"].shape["settings"].shape["divisor"].offset
    words.insert(0, words[-1] | spare_divisor)
    size = codec.encode([]).shape[1]
    requests = np.array([list(word.to_bytes(size, "little")) for word in words], np.uint8)

    driver = StreamDriver(core_design(core, parameters), parameters, simulator="icarus")
    statuses = field_values(driver.exchange(requests).results, codec.result_layout["status"])
    driver.close()
    assert statuses.tolist() == [Status.REFUSED] * (len(words) - 1) + [Status.DONE]


@pytest.mark.parametrize(("lanes", "most_clocks"), [(8, (25, 25)), (32, (11, 6.2))])
def test_digits(lanes, most_clocks):
    digits = read_data("sample:digits").patterns
    simulation = Simulation(CoreParameters(128, 256, lanes=lanes), 128, Rule())
    with Lockstep(simulation, Rule()) as lockstep:
        for most in most_clocks:
            [results] = lockstep.execute([Present(digits)])
            assert len(digits) < simulation.cycles <= most * len(digits)
        assert count_changes(results) == 0
        assert len(lockstep.read_prototypes()) == 191
