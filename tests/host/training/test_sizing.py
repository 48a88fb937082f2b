"""Options override a preset's core, and leave one that can be built."""

import pytest

from art1.golden.errors import InputError
from art1.golden.parameters import Rule
from art1.host.training.sizing import CoreSize


def sized(**options):
    return CoreSize("ecpix5", **options).parameters(Rule(), inputs=8, categories=8)


@pytest.mark.parametrize(
    "options", [{"categories": 64}, {"inputs": 64}, {"inputs": 256, "word": 256}], ids=str
)
def test_a_preset_keeps_its_batch(options):
    assert sized(**options).batch == sized().batch > 1


@pytest.mark.parametrize("options", [{"lanes": 64}, {"word": 32}, {"inputs": 256}], ids=str)
def test_other_lanes_or_a_folded_word_end_the_batch(options):
    assert sized(**options).batch == 1


def test_a_batch_that_is_asked_for_stays():
    assert sized(lanes=4, batch=2).batch == 2


@pytest.mark.parametrize(
    ("options", "message"), [({"word": 32, "batch": 2}, "raise the word"), ({"batch": 9}, "8")]
)
def test_a_batch_that_cannot_be_built_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        sized(**options)
