"""Text to plan. sqlglot parses, and we bind: its optimizer and its function rewrites would change Flink's meaning."""

import sqlglot.parser

if not sqlglot.parser.__file__.endswith(".py"):
    raise ImportError(
        "The workbench extends sqlglot's parser, which its compiled build forbids: pip uninstall sqlglotc"
    )
