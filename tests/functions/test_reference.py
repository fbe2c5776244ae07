"""Every example runs, and docs/functions.md is what the declarations say. Run this file to rewrite that page."""

from itertools import groupby
from pathlib import Path

import pytest

from workbench.functions import reference
from workbench.functions.declaration import DECLARATIONS
from workbench.functions.missing import NOT_YET
from workbench.session import Session, function_docs

PAGE = Path(__file__).parents[2] / "docs" / "functions.md"
INTRODUCTION = Path(__file__).with_name("reference_introduction.md")
EXAMPLES = sorted(
    {declaration.example for declaration in DECLARATIONS} | {(d.example, d.result) for d in function_docs() if d.result}
)


def cell(text):
    return text.replace("|", "\\|")


def page():
    docs = sorted([*function_docs(), *reference(operators=True)], key=lambda doc: (doc.topic, doc.name))
    lines = [INTRODUCTION.read_text("utf-8").rstrip()]
    for topic, entries in groupby(docs, key=lambda doc: doc.topic):
        lines += ["", f"## {topic}", "", "| form | meaning | example |", "| --- | --- | --- |"]
        for doc in entries:
            forms = "<br>".join(f"`{signature}`" for signature in doc.signatures)
            example = f"`{doc.example}`" + (f" is `{doc.result}`" if doc.result else "")
            lines.append(f"| {cell(forms)} | {cell(doc.doc)} | {cell(example)} |")
    lacking = ", ".join(f"`{name}`" for name in sorted(NOT_YET))
    return "\n".join([*lines, "", "## Not supported yet", "", lacking, ""])


@pytest.mark.parametrize(("expression", "expected"), EXAMPLES, ids=[expression for expression, _ in EXAMPLES])
def test_example(tmp_path, expression, expected):
    session = Session(tmp_path)
    session.define("SET 'table.local-time-zone' = 'UTC'")

    result = session.query(f"SELECT CAST({expression} AS STRING)").to_arrow()

    assert result.column(0).to_pylist() == [expected]


def test_page_is_current():
    assert PAGE.read_text("utf-8") == page(), "run: python tests/functions/test_reference.py"


def test_no_function_is_listed_as_missing():
    assert not NOT_YET & {doc.name for doc in function_docs()}


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8", newline="\n")
