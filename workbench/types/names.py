"""Names and text, quoted so that they stay names and text in Flink SQL."""

import re
from importlib.resources import files

# The words that Flink 2.3's parser refuses as a bare column name.
RESERVED_WORDS = frozenset((files("workbench.types") / "reserved_words.txt").read_text("ascii").split())

_PLAIN_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")


def backticked(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def quote_name(name: str) -> str:
    """`name` in backticks if it needs them."""
    return name if _PLAIN_NAME.fullmatch(name) and name.upper() not in RESERVED_WORDS else backticked(name)


def quote_text(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
