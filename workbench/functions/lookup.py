"""Choosing a declaration for a call, and saying why when there is none."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC
from functools import cache

import pyarrow as pa

from workbench.errors import UnsupportedError, WorkbenchError, did_you_mean
from workbench.functions.calls import Argument, Context, Resolved
from workbench.functions.declaration import DECLARATIONS, Declaration
from workbench.functions.missing import ELSEWHERE, NOT_YET
from workbench.functions.signatures import Signature, accepts, is_operator, spell_call
from workbench.types.datatype import STRINGS, DataType, Kind


@dataclass(frozen=True)
class FunctionDoc:
    """`example` is an expression; `result` is its value as text, where it has one on its own."""

    name: str
    signatures: tuple[str, ...]
    doc: str
    example: str
    result: str = ""
    topic: str = ""


def resolve(name: str, arguments: Sequence[Argument]) -> Resolved:
    """The first declared form of `name` that takes these arguments."""
    name = name.upper()
    forms = _forms().get(name)
    if forms is None:
        if name in NOT_YET:
            raise UnsupportedError(f"The function {name} is not supported yet.")
        fix = f"Flink has {ELSEWHERE[name]}." if name in ELSEWHERE else did_you_mean(name, [*_forms(), *NOT_YET])
        raise WorkbenchError(f"There is no function `{name}`.", fix=fix)
    for signature, declaration in forms:
        widened = signature.match([argument.type for argument in arguments])
        wanted = declaration.coerce(widened) if widened is not None and declaration.coerce else widened
        if wanted is not None:
            return _resolved(signature, declaration, arguments, wanted)
    given = spell_call(name, [_spell_type(argument.type) for argument in arguments])
    fix = "Its forms are:\n" + "\n".join(f"  {text}" for text in _spell_forms(forms))
    if any(argument.type.kind is Kind.NULL for argument in arguments):
        fix = f"A NULL needs a type here, as in CAST(NULL AS INT). {fix}"
    elif name == "-" and len(arguments) == 2 and all(accepts("DATETIME", argument.type) for argument in arguments):
        fix = "To measure between two times, write TIMESTAMPDIFF(SECOND, start, end)."
    raise WorkbenchError(f"Cannot compute {given}.", fix=fix)


def reference(*, operators: bool = False) -> list[FunctionDoc]:
    """The scalar functions, or else the operators, by name."""
    return [
        FunctionDoc(
            name,
            _spell_forms(forms),
            " ".join(dict.fromkeys(declaration.doc for _, declaration in forms)),
            *forms[0][1].example,
            forms[0][1].topic,
        )
        for name, forms in sorted(_forms().items())
        if operators == (is_operator(name) or name in {"ITEM", "LIKE", "OVERLAPS"})
        and name != "FIELD"  # ITEM tells of it
    ]


@cache
def _forms() -> dict[str, list[tuple[Signature, Declaration]]]:
    forms: dict[str, list[tuple[Signature, Declaration]]] = {}
    for declaration in DECLARATIONS:
        for signature in declaration.signatures:
            forms.setdefault(signature.name, []).append((signature, declaration))
    return forms


def _resolved(
    signature: Signature, declaration: Declaration, arguments: Sequence[Argument], wanted: Sequence[DataType]
) -> Resolved:
    cast = [Argument(to.with_nullable(a.type.nullable), a.literal) for a, to in zip(arguments, wanted, strict=True)]
    result = declaration.returns(cast) if declaration.returns else signature.result or cast[0].type
    nullable = any(a.type.nullable for a in arguments) if signature.nullable is None else signature.nullable
    types = tuple(argument.type for argument in cast)
    resolved = Resolved(
        signature.name, result.with_nullable(nullable), types, declaration.deterministic, declaration.kernel
    )
    plain = declaration.kernel.plain_positions(len(cast))
    if 0 < len(plain) < len(cast) and all(cast[i].literal is not None for i in plain):
        # A trial on one row of NULLs finds a bad unit or pattern while planning.
        row = [pa.array([a.value if i in plain else None], a.type.arrow) for i, a in enumerate(cast)]
        resolved(row, Context(UTC, 0, 1))
    return resolved


def _spell_forms(forms: Sequence[tuple[Signature, Declaration]]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(declaration.syntax or signature.text for signature, declaration in forms))


def _spell_type(given: DataType) -> str:
    return "STRING" if given.kind in STRINGS else str(given.with_nullable(True))
