"""The fast ways to sort, search and group give what the plain ones do, whatever the numbers' spread."""

from decimal import Decimal

import numpy as np
import pyarrow as pa
import pytest

from workbench.operators.integers import count_below, distinct, first_reaching, stable_order
from workbench.operators.state.groups import Groups, running

LENGTH = 1500
INT64 = np.iinfo(np.int64)
SPREADS = {
    "constant": lambda random: np.full(LENGTH, -7),
    "dense": lambda random: random.integers(-20, 300, LENGTH),
    "ascending": lambda random: np.sort(random.integers(0, 2**40, LENGTH)),
    "in runs": lambda random: np.repeat(random.integers(0, 9, LENGTH // 30) << 33, 30),
    "on a grid": lambda random: 3 + 60_000 * random.integers(0, 50, LENGTH),
    "one off a grid": lambda random: 60_000 * random.integers(0, 50, LENGTH) + (np.arange(LENGTH) == 1),
    "sparse": lambda random: random.choice(random.integers(0, 2**45, 200), LENGTH),
    "extreme": lambda random: random.choice([INT64.min, INT64.min + 1, -1, 0, INT64.max - 1, INT64.max], LENGTH),
}


@pytest.fixture(params=SPREADS)
def pairs(request):
    """A column of this spread, beside one of each."""
    random = np.random.default_rng(5)
    return [(SPREADS[request.param](random), other(random)) for other in SPREADS.values()]


def numbered(rows):
    known = {}
    return [known.setdefault(row, len(known)) for row in rows]


def test_order_is_that_of_lexsort(pairs):
    for first, second in pairs:
        assert (stable_order(first, second, first[::-1]) == np.lexsort((first[::-1], second, first))).all()


def test_searches_agree_with_numpy(pairs):
    for first, second in pairs:
        ordered = np.sort(first)
        assert distinct(first).tolist() == np.unique(first).tolist()
        for wanted in first, second:
            places = np.searchsorted(ordered, wanted)
            starts, stops = np.sort(np.random.default_rng(1).integers(0, LENGTH + 1, (2, LENGTH)), axis=0)
            assert (count_below(ordered, wanted) == places).all()
            assert (count_below(ordered[::9], np.sort(wanted)) == ordered[::9].searchsorted(np.sort(wanted))).all()
            assert (first_reaching(ordered, starts, stops, wanted) == np.clip(places, starts, stops)).all()


def test_groups_are_numbered_by_their_first_rows(pairs):
    for first, second in pairs:
        groups, expected = Groups.of([first, second], LENGTH), numbered(zip(first, second, strict=True))
        assert groups.ids.tolist() == expected
        assert groups.first_rows.tolist() == np.unique(expected, return_index=True)[1].tolist()


@pytest.mark.parametrize("combine", [np.add, np.minimum, np.maximum])
def test_running_totals_start_anew(pairs, combine):
    values, starts = pairs[0][0], np.random.default_rng(2).random(LENGTH) < 0.05
    starts[0] = True
    runs = np.split(values, np.flatnonzero(starts)[1:])
    assert (running(combine, values, starts) == np.concatenate([combine.accumulate(run) for run in runs])).all()


@pytest.mark.parametrize(
    "values",
    [
        pa.array([0, None, -1], pa.int8()),
        pa.array([False, None, True]),
        pa.array([0.0, -0.0, None], pa.float32()),
        pa.array(["", None, "流"]),
        pa.array([Decimal(0), None, Decimal(2**64)], pa.decimal128(38, 0)),
        pa.array([[], None, [None]], pa.list_(pa.int32())),
    ],
    ids=lambda values: str(values.type),
)
def test_null_is_a_key_of_its_own(values):
    picks = np.random.default_rng(3).integers(0, 3, LENGTH)
    assert Groups.of([values.take(picks)[1:]], LENGTH - 1).ids.tolist() == numbered(picks[1:])
