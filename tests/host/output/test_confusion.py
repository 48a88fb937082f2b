from art1.host.output.confusion import confusion


def test_rows_are_true_classes_and_columns_predictions():
    found = confusion(["10", "9", "9", "9", None], ["10", "10", "9", None, "9"])
    assert found.names == ["9", "10", None]
    assert found.counts == [[1, 1, 1], [0, 1, 0], [0, 0, 0]]
    assert found.accuracy == 2 / 4


def test_rare_classes_share_a_row_and_still_count_for_the_accuracy():
    truth = [str(number) for number in [*range(30), *range(40)]]
    found = confusion(truth, [*truth[:-1], "38"])
    assert (len(found.names), found.counts[-1][-1], found.accuracy) == (31, 10, 69 / 70)
