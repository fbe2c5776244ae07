"""The options in docs/connectors.md are what the declarations say. Run this file to rewrite them."""

from pathlib import Path

from workbench.connectors import CONNECTORS
from workbench.connectors.generators import ColumnOptions
from workbench.formats import FORMATS
from workbench.options import declared

PAGE = Path(__file__).parents[2] / "docs" / "connectors.md"
MARKER = "<!-- The rest is generated: python tests/connectors/test_reference.py -->\n"


def default(option):
    if option.required:
        return "required"
    value = str(option.default).lower() if isinstance(option.default, bool) else option.default
    return "" if value in (None, "") else f"`{value}`"


def option_table(options, prefix="", inert=()):
    lines = ["| Option | Default | Meaning |", "| --- | --- | --- |"] if declared(options) else ["It has no options."]
    for option in declared(options):
        choices = f" It is {' or '.join(f'`{choice}`' for choice in option.choices)}." if option.choices else ""
        lines.append(
            f"| `{prefix}{option.key}`{'' if option.portable else ' †'} | {default(option)} | {option.help}{choices} |"
        )
    accepted = f"\n\nAccepted, with no effect: {', '.join(f'`{prefix}{key}`' for key in inert)}." if inert else ""
    return "\n".join(lines) + accepted


def page():
    parts = []
    for name, connector in CONNECTORS.items():
        role = " and ".join(role for role in ("source", "sink") if getattr(connector, role)).capitalize()
        parts += [f"### {name}", f"{role}: {connector.summary}."]
        parts.append(option_table(connector.options, inert=connector.inert_options))
        if name == "datagen":
            parts += [ColumnOptions.__doc__, option_table(ColumnOptions, "fields.#.")]
    for name, format in FORMATS.items():
        parts += [f"### {name}", format.__doc__, option_table(format.options_type, f"{name}.", format.inert_options)]
    return PAGE.read_text("utf-8").partition(MARKER)[0] + MARKER + "\n" + "\n\n".join(parts) + "\n"


def test_page_is_current():
    assert PAGE.read_text("utf-8") == page(), "run: python tests/connectors/test_reference.py"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8", newline="\n")
