"""Hashes, and other spellings of text and numbers."""

import base64
import binascii
import hashlib

from workbench.errors import WorkbenchError
from workbench.functions.declaration import scalar
from workbench.types.names import quote_text

_AS_UNSIGNED = 2**64 - 1
_SHA2_LENGTHS = (224, 256, 384, 512)


def _bytes(value: str | bytes) -> bytes:
    return value.encode() if isinstance(value, str) else value


def _hash(algorithm: str, start_for_a: str) -> None:
    def kernel(value: str | bytes) -> str:
        return hashlib.new(algorithm, _bytes(value), usedforsecurity=False).hexdigest()

    kernel.__doc__ = (
        f"The {algorithm} hash, as {hashlib.new(algorithm, usedforsecurity=False).digest_size * 2} hexadecimal digits."
    )
    scalar(f"{algorithm}(STRING | BYTES) -> STRING", example=(f"LEFT({algorithm}('a'), 8)", start_for_a))(kernel)


_hash("MD5", "0cc175b9")
_hash("SHA1", "86f7e437")
_hash("SHA224", "abd37534")
_hash("SHA256", "ca978112")
_hash("SHA384", "54a59b9f")
_hash("SHA512", "1f40fc92")


@scalar("SHA2(STRING | BYTES, INT) -> STRING", example=("LEFT(SHA2('a', 256), 8)", "ca978112"))
def sha2(value: str | bytes, bits: int) -> str:
    """The SHA-2 hash of 224, 256, 384 or 512 bits, in hexadecimal."""
    if bits not in _SHA2_LENGTHS:
        raise WorkbenchError(f"SHA2 has no hash of {bits} bits.", fix="Use 224, 256, 384 or 512.")
    return hashlib.new(f"sha{bits}", _bytes(value)).hexdigest()


@scalar("TO_BASE64(STRING | BYTES) -> STRING", example=("TO_BASE64('día')", "ZMOtYQ=="))
def to_base64(value: str | bytes) -> str:
    """The bytes in Base64."""
    return base64.b64encode(_bytes(value)).decode()


@scalar("FROM_BASE64(STRING | BYTES) -> STRING", example=("FROM_BASE64('ZMOtYQ==')", "día"))
def from_base64(value: str | bytes) -> str:
    """The text that Base64 spells."""
    data = _bytes(value)
    try:
        return base64.b64decode(data if b"=" in data else data + b"=" * (-len(data) % 4), validate=True).decode(
            errors="replace"
        )
    except binascii.Error:
        raise WorkbenchError(f"{quote_text(data[:200].decode(errors='replace'))} is not Base64.") from None


@scalar("HEX(BIGINT) -> STRING", "HEX(STRING) -> STRING", example=("HEX(255)", "FF"))
def hexadecimal(value: int | str) -> str:
    """A number, or a string's bytes, in hexadecimal."""
    return f"{value & _AS_UNSIGNED:X}" if isinstance(value, int) else value.encode().hex().upper()


@scalar("BIN(BIGINT) -> STRING", example=("BIN(5)", "101"))
def binary(value: int) -> str:
    """A number in binary."""
    return f"{value & _AS_UNSIGNED:b}"


@scalar("CHR(BIGINT) -> STRING", example=("CHR(65)", "A"))
def character(code: int) -> str:
    """The character with this code, modulo 256."""
    return chr(code % 256) if code >= 0 else ""


@scalar("ASCII(STRING) -> INT", example=("ASCII('A')", "65"))
def ascii_code(text: str) -> int:
    """The first byte, which is negative beyond ASCII; 0 for an empty string."""
    return int.from_bytes(text[:1].encode()[:1], signed=True)
