from datetime import UTC

import numpy as np
import pyarrow as pa
import pytest

from workbench.types.datatype import DataType, Kind
from workbench.types.text import to_text


@pytest.mark.parametrize("precision", range(10))
@pytest.mark.parametrize("reach", [10**9, 10**17, 2**62])
def test_timestamps_are_spelled_in_any_year_with_the_digits_of_their_type(precision, reach):
    type = DataType(Kind.TIMESTAMP, precision=precision)
    values = np.random.default_rng(precision).integers(-reach, reach, 200).view(f"M8[{type.arrow.unit}]")
    expected = []
    for value in values:
        whole, fraction = str(value).replace("T", " ").split(".")
        expected.append(f"{whole}.{fraction[:precision]}".removesuffix("."))
    column = pa.concat_arrays([pa.array(values), pa.nulls(1, type.arrow)])
    assert to_text(column, type, UTC).to_pylist() == [*expected, None]
