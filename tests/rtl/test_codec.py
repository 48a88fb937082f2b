import numpy as np
import pytest

from art1.golden.errors import InputError
from art1.golden.operations import Configure, Present, Write
from art1.golden.parameters import MAX_CLASSES, Rule
from art1.golden.state import State
from art1.rtl.codec import Codec, field_values
from art1.rtl.parameters import CoreParameters, Preload

ONES = np.ones((2, 4), bool)


@pytest.mark.parametrize("categories", [1, 2, 255])
def test_each_pattern_carries_its_own_class_wherever_the_field_lies(categories):
    codec = Codec(CoreParameters(4, categories, tag_bits=3, classes=MAX_CLASSES), 4)
    words = codec.encode([Present(ONES, classes=np.array([MAX_CLASSES - 1, -1]))])
    assert field_values(words, codec.request_layout["class_"]).tolist() == [MAX_CLASSES, 0]
    assert not field_values(words, codec.request_layout["tag"]).any()


@pytest.mark.parametrize(
    ("classes", "operation", "message"),
    [
        (0, Present(ONES, classes=np.array([-1, 0])), "without classes"),
        (2, Present(ONES, classes=np.array([2, 0])), "for 2 classes, not 3"),
        (2, Write(0, ONES[0], 2), "for 2 classes, not 3"),
        (0, Write(0, ONES[0], marked=True), "without replacement"),
        (0, Write(1, ONES[0], at_hand=True), "without replacement"),
        (0, Configure(Rule(replace=True)), "without replacement"),
    ],
)
def test_what_the_core_lacks_is_refused(classes, operation, message):
    with pytest.raises(InputError, match=message):
        Codec(CoreParameters(4, 2, classes=classes), 4).encode([operation])


@pytest.mark.parametrize("extras", [{"classes": [-1, 0]}, {"marks": [0, 1]}, {"hand": 1}])
def test_so_is_a_built_in_model_that_needs_it(extras):
    with pytest.raises(InputError, match="built without"):
        Preload(State(ONES, **extras)).check_fits(CoreParameters(4, 2))
