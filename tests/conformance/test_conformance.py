"""Every case gives Flink's recorded answer, or is listed in `unsupported.txt` and raises UnsupportedError."""

from pathlib import Path

import pytest
from check import judge
from suite import case_files, read_answers, read_cases

HERE = Path(__file__).parent
FILES = case_files([HERE / "cases"])
CASES = [case for file in FILES for case in read_cases(file)]
ANSWERS = {file: read_answers(file) for file in FILES}
UNSUPPORTED = set((HERE / "unsupported.txt").read_text("utf-8").split())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.id)
def test_case(case):
    answer = ANSWERS[case.file][case.name]
    assert answer["digest"] == case.digest, "the case has changed: run record.py"

    outcome, why = judge(case, answer)

    assert outcome == ("unsupported" if case.id in UNSUPPORTED else "passed"), why


def test_only_cases_are_listed_as_unsupported():
    assert not UNSUPPORTED - {case.id for case in CASES}
