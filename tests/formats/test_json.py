import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.tables import read
from workbench.errors import WorkbenchError

OBJECTS = [{"id": 1, "name": '李 "}]\n'}, {"id": 2, "name": None}]


@pytest.mark.parametrize("block_size", [1, 9, 4096])
@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("\n".join(map(json.dumps, OBJECTS)), {}),
        ("\ufeff" + "\r\n\r\n  ".join(map(json.dumps, OBJECTS)) + "\r\n", {}),
        (json.dumps(OBJECTS), {}),
        (json.dumps(OBJECTS), {"multiline": "true"}),
        (json.dumps(OBJECTS, indent=2), {"multiline": "true"}),
        ("\n".join(json.dumps(each, indent=2) for each in OBJECTS), {"multiline": "true"}),
    ],
)
def test_files_as_people_save_them(tmp_path, content, options, block_size):
    rows = read(tmp_path, "id INT, name STRING", content, "json", options, block_size=block_size)
    assert rows == [("1", OBJECTS[0]["name"]), ("2", None)]


@pytest.mark.parametrize(
    ("content", "options", "place", "cause", "fix"),
    [
        ('{"id":1}\n\n{"id":"x"}\n', {}, 3, "Column `id` holds 'x'", "json.ignore-parse-errors"),
        ('{"id":1,"tags":[1,2]}\n{"id":2,"tags":[3,"x"]}\n', {}, 2, "Column `tags` holds 'x'", "ignore-parse-errors"),
        ('{"id":1}\n{"ID":2}\n', {}, 2, "Column `id` is NOT NULL", "the row has `ID`"),
        ('{"id":1}\n{"id":\n', {}, 2, "not JSON", "json.ignore-parse-errors"),
        ('{"id":1}{"id":2}\n', {}, 1, "goes on after", "json.ignore-parse-errors"),
        ('[\n{"id":1}\n]', {}, 1, "not JSON", "json.multiline"),
        ('{"id":1}\n7\n', {}, 2, "must be a JSON object", "json.ignore-parse-errors"),
        ('{"id":1,"tags":[]}\n{"id":1}\n', {"fail-on-missing-field": "true"}, 2, "Key `tags` is missing", "Fill"),
        ('[\n{"id":1},\n{"id":\n"x"}]', {"multiline": "true"}, 3, "holds 'x'", "json.ignore-parse-errors"),
    ],
)
def test_a_bad_row_is_named(tmp_path, content, options, place, cause, fix):
    with pytest.raises(WorkbenchError) as raised:
        read(tmp_path, "id INT NOT NULL, tags ARRAY<INT>", content, "json", options)
    assert raised.value.message.startswith(f"data.json:{place}: ")
    assert cause in raised.value.message
    assert fix in raised.value.fix


def test_a_key_in_another_case_is_null(tmp_path):
    assert read(tmp_path, "id INT, name STRING", '{"id":1,"Name":"Ada"}', "json") == [("1", None)]


SCALARS = st.sampled_from([None, 7, -300, 1.005, 2**40, 1e-7, True, "7", "x", "", "2025-03-04 09:00:00"])
VALUES = st.recursive(
    SCALARS, lambda inner: st.lists(inner, max_size=2) | st.fixed_dictionaries({"a": inner}), max_leaves=3
)
TYPES = ["TINYINT", "INT", "BIGINT", "FLOAT", "DOUBLE", "DECIMAL(5, 2)", "BOOLEAN", "STRING", "TIMESTAMP(3)"]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.lists(VALUES, min_size=1, max_size=3),
    st.sampled_from(TYPES),
    st.sampled_from(["{}", "ARRAY<{}>", "ROW<a {}>", "ARRAY<ROW<a {}>>"]),
)
def test_arrow_and_the_exact_reader_agree(tmp_path_factory, values, type, shape):
    folder, columns = tmp_path_factory.getbasetemp(), f"v {shape.format(type)}"
    lines = [json.dumps({"v": value}) for value in values]
    by_arrow = read(folder, columns, "\n".join(lines), "json", {"ignore-parse-errors": "true"})
    exactly = read(folder, columns, "\n".join(lines), "json", {"ignore-parse-errors": "true", "multiline": "true"})
    assert by_arrow == exactly
