"""Expressions follow the columns that they use."""

from collections.abc import Mapping

from workbench.errors import WorkbenchError
from workbench.sql.statement_parser import parse_expression
from workbench.sql.syntax import Path, span_of
from workbench.sql.tokens import Text
from workbench.types.names import quote_name


def with_new_names(expression: str, new_names: Mapping[str, str]) -> str:
    """Only references to columns change: no text, function or ROW field. What is not SQL stays as it is."""
    try:
        names = [path.expressions[0] for path in parse_expression(Text(expression)).find_all(Path)]
    except (WorkbenchError, RecursionError):
        return expression
    places = [(span.start, span.end, name.name) for name in names if name.name in new_names and (span := span_of(name))]
    for start, end, old in sorted(set(places), reverse=True):
        expression = expression[:start] + quote_name(new_names[old]) + expression[end:]
    return expression
