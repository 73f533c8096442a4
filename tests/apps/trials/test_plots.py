from itertools import combinations

import pytest

from playground.apps.trials.plots import plots_of
from playground.core.loop.transcript import opening_of
from playground.core.trials.cases import Case
from playground.core.trials.grading import Grade
from playground.core.trials.report import Column, Report
from playground.core.trials.trial import GradedRun


def plot_of(tokens, verdict="passed"):
    outcomes = [
        GradedRun(index, 0, 0, Grade(verdict), (), "", 1, 5, used, None) for index, used in enumerate(tokens)
    ]
    columns = [Column("", "", "", "chat", True, {})] * len(tokens)
    return plots_of(Report("", [Case(opening_of("Hi"))], columns, 1, outcomes))[0]


def test_equal_variants_stand_at_their_value_and_share_a_label():
    plot = plot_of([200, 300, 200])
    ticks = {text: x for x, text in plot.ticks}
    assert [mark.x for mark in plot.marks] == [ticks["200"], ticks["300"], ticks["200"]]
    assert [label.text for label in plot.labels] == ["1, 3", "2"]


@pytest.mark.parametrize("verdict", ["passed", "failed"])
@pytest.mark.parametrize("tokens", [range(240, 264, 2), [*range(1, 23, 2), 360], [200] * 12])
def test_crowded_labels_cover_neither_each_other_nor_a_point(tokens, verdict):
    plot = plot_of(tokens, verdict)
    assert not any(
        one.covers(other.left, other.right, other.y) for one, other in combinations(plot.labels, 2)
    )
    assert not any(label.covers(mark.x, mark.x, mark.y) for label in plot.labels for mark in plot.marks)
