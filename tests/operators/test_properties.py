"""Operators against naive, row-by-row recomputation: at any batch size, and across restarts."""

from collections import defaultdict
from decimal import ROUND_HALF_UP, Decimal

import numpy as np
import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.operators.harness import Run, folded, rows_of
from workbench.operators.base import Reason
from workbench.operators.state.key_table import KeyTable
from workbench.types.datatype import BIGINT, STRING

seeded = settings(derandomize=True, deadline=None, max_examples=120, database=None)

COLUMNS = "k STRING, ts TIMESTAMP(3), v INT, d DECIMAL(18, 2), x DOUBLE"
AGGREGATES = (
    "COUNT(*), SUM(v), COUNT(DISTINCT v), SUM(DISTINCT d), AVG(d), MIN(v), MAX(k), COUNT(*) FILTER (WHERE v > 1)"
)

rows = st.lists(
    st.fixed_dictionaries(
        {
            "k": st.sampled_from(["a", "b", "流", None]),
            "ts": st.integers(-3, 45),
            "v": st.sampled_from([None, -1, 0, 2, 3]),
            "d": st.sampled_from([None, Decimal("0.01"), Decimal("-7.25"), Decimal("9999999999999999.99")]),
            "x": st.sampled_from([None, 0.1, 1e16, -1e16, 3.0]),
        }
    ),
    min_size=1,
    max_size=30,
)
cuts = st.sets(st.integers(1, 30))
restarts = st.sets(st.integers(0, 8))


def aggregated(group):
    v, d, k = ([row[name] for row in group if row[name] is not None] for name in "vdk")
    mean = (sum(d) / len(d)).quantize(Decimal("0.000001"), ROUND_HALF_UP) if d else None
    sums = sum(v) if v else None, len(set(v)), sum(set(d)) if d else None
    return len(group), *sums, mean, min(v, default=None), max(k, default=None), sum(each > 1 for each in v)


def windows_of(time, kind, step, size, offset):
    period = size if kind == "CUMULATE" else step
    starts = range((time - offset) // period * period + offset, time - size, -period)
    if kind == "CUMULATE":
        return [(start, end) for start in starts for end in range(start + step, start + size + 1, step) if end > time]
    return [(start, start + size) for start in starts]


def naive_windows(rows, delay, *shape):
    output, open_groups, watermark, late = [], defaultdict(list), float("-inf"), 0

    def advance(to, shown):
        for start, end, key in sorted((each for each in open_groups if each[1] - 1 <= to), key=lambda each: each[1]):
            output.append(("+I", key, start, end, *aggregated(open_groups.pop((start, end, key)))))
        output.append(("wm", shown))

    for row in rows:
        still_open = [window for window in windows_of(row["ts"], *shape) if window[1] - 1 > watermark]
        late += not still_open
        for window in still_open:
            open_groups[*window, row["k"]].append(row)
        if row["ts"] - delay > max(watermark, 0):
            watermark = row["ts"] - delay
            advance(watermark, watermark)
    advance(float("inf"), "end")
    return output, late


def window_query(kind, step, size, offset, select, where=""):
    millis = [size, offset] if kind == "TUMBLE" else [step, size, offset]
    intervals = ", ".join(f"INTERVAL '{each / 1000:.3f}' SECOND" for each in millis)
    return f"""
        SELECT k, window_start, window_end, {select} FROM TABLE({kind}(TABLE t, DESCRIPTOR(ts), {intervals}))
        {where} GROUP BY k, window_start, window_end"""


@st.composite
def shapes(draw):
    kind, step = draw(st.sampled_from(["TUMBLE", "HOP", "CUMULATE"])), draw(st.sampled_from([3, 5]))
    return kind, step, step if kind == "TUMBLE" else step * draw(st.integers(1, 4)), draw(st.integers(-2, 2))


@seeded
@given(rows, shapes(), st.sampled_from([0, 4, 20]), st.booleans(), cuts, restarts)
def test_window_aggregate(rows, shape, delay, looks_at_window, cuts, restarts):
    # A condition on the window keeps the rows from being aggregated in slices.
    query = window_query(*shape, AGGREGATES, "WHERE window_end > window_start" if looks_at_window else "")
    run = Run(f"{COLUMNS}, WATERMARK FOR ts AS ts - INTERVAL '{delay / 1000:.3f}' SECOND", query)
    expected, late = naive_windows(rows, delay, *shape)

    assert run.play(rows, cuts, restarts) == expected
    assert run.pipeline.dropped[Reason.LATE] == late
    assert run.pipeline.waiting == 0


@seeded
@given(rows, shapes(), cuts, restarts)
def test_float_sums_do_not_depend_on_batches(rows, shape, cuts, restarts):
    columns = f"{COLUMNS}, WATERMARK FOR ts AS ts - INTERVAL '0.010' SECOND"
    floats = "SUM(x), AVG(x), SUM(DISTINCT x), MIN(x)"
    for query in window_query(*shape, floats), f"SELECT k, {floats} FROM t GROUP BY k":
        assert Run(columns, query).play(rows, cuts, restarts) == Run(columns, query).play(rows)


def naive_changelog(changes, key_of, result_of):
    output, groups = [], defaultdict(list)
    for kind, row in changes:
        key, group = key_of(row), groups[key_of(row)]
        before = result_of(group) if group else None
        group.append(row) if kind[0] == "+" else group.remove(row)
        after = result_of(group) if group else None
        if before is None or after is None:
            output.append(("+I", (key, *after)) if group else ("-D", (key, *before)))
        elif before != after:
            output += [("-U", (key, *before)), ("+U", (key, *after))]
    return output


@seeded
@given(rows, cuts, restarts)
def test_group_aggregate_emits_every_change(rows, cuts, restarts):
    expected = naive_changelog([("+I", row) for row in rows], lambda row: row["k"], aggregated)

    output = Run(COLUMNS, f"SELECT k, {AGGREGATES} FROM t GROUP BY k").play(rows, cuts, restarts)

    assert rows_of(output) == [(kind, *row) for kind, row in expected]


@seeded
@given(rows, cuts, restarts)
def test_aggregate_takes_back_retracted_rows(rows, cuts, restarts):
    inner = naive_changelog([("+I", row) for row in rows], lambda row: row["ts"] // 9, lambda g: (len(g), len(g) // 2))
    expected = naive_changelog(
        inner, lambda row: row[1] % 2, lambda g: (len(g), sum(r[1] for r in g), len({r[2] for r in g}))
    )
    query = """
        SELECT MOD(n, 2), COUNT(*), SUM(n), COUNT(DISTINCT half)
        FROM (SELECT COUNT(*) AS n, COUNT(*) / 2 AS half FROM t GROUP BY part) GROUP BY MOD(n, 2)"""

    output = Run("part INT", query).play([{"part": row["ts"] // 9} for row in rows], cuts, restarts)

    assert rows_of(output) == [(kind, *row) for kind, row in expected]


@seeded
@given(rows, cuts, restarts)
def test_batch_mode_gives_what_streaming_adds_up_to(rows, cuts, restarts):
    query = f"SELECT k, {AGGREGATES}, FIRST_VALUE(d), LAST_VALUE(x), LISTAGG(k, '|') FROM t GROUP BY k"

    final = Run(COLUMNS, query, mode="batch").play(rows, cuts, restarts)

    assert {change[0] for change in rows_of(final)} == {"+I"}
    assert folded(final) == folded(Run(COLUMNS, query).play(rows, cuts, restarts))


@seeded
@given(rows, cuts, restarts)
def test_sort_and_limit(rows, cuts, restarts):
    ordered = sorted(rows, key=lambda row: (row["v"] is None, -(row["v"] or 0)))

    output = Run(COLUMNS, "SELECT ts FROM t ORDER BY v DESC LIMIT 5 OFFSET 2", mode="batch").play(rows, cuts, restarts)

    assert rows_of(output) == [("+I", row["ts"]) for row in ordered[2:7]]


def test_key_table_agrees_with_a_dict_as_keys_come_and_go():
    random = np.random.default_rng(7)
    table, known = KeyTable([BIGINT, STRING]), {}
    for _ in range(150):
        length = int(random.integers(0, 300))
        numbers = pa.array(random.integers(0, 40, length) << 40, mask=random.random(length) < 0.1)
        texts = pa.array(random.integers(0, 30, length).astype(str), pa.string(), mask=random.random(length) < 0.1)
        keys = list(zip(numbers.to_pylist(), texts.to_pylist(), strict=True))

        groups, slots, new = table.find_or_add([numbers, texts], length)

        assert new.tolist() == [key not in known for key in dict.fromkeys(keys)]
        assert [known.setdefault(key, slot) for key, slot in zip(keys, slots[groups.ids], strict=True)] == [
            *slots[groups.ids]
        ]
        assert len(set(known.values())) == len(known) == len(table)
        table.release(np.array([known.pop(key) for key in list(known) if random.random() < 0.3], np.int64))
    assert table.capacity < 2000
