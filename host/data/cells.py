"""What the text of one cell means."""

import re
import unicodedata
from math import isfinite, nan

__all__ = [
    "BOOLEANS",
    "MISSING",
    "class_key",
    "fold",
    "is_amount",
    "is_bit_string",
    "is_data",
    "is_missing_number",
    "is_number",
    "parse_number",
    "printable",
    "quoted",
]

MISSING = "?"
BOOLEANS = {"false": 0.0, "true": 1.0}
_MISSING_NUMBERS = {"", MISSING, "-", "na", "n/a", "#n/a", "nan", "null", "none"}
_GROUPED = {  # by decimal mark: the other mark, a space or an apostrophe may separate thousands
    ".": re.compile(r"[-+]?[1-9]\d{0,2}([,\s'’])\d{3}(\1\d{3})*(\.\d*)?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}([.\s'’])\d{3}(\1\d{3})*(,\d*)?"),
}
_WITH_UNIT = re.compile(r"[-+(]?([$€£¥]\s?-?\d[\d.,\s]*\)?|\d[\d.,\s]*[^\d.,\s]{1,4})")
_BIT_STRING = re.compile("[01]+(_[01]+)*")
_LONGEST_QUOTE = 40


def fold(text: str) -> str:
    """The same for all spellings that differ only in case, spacing, accents' form or full stops."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".")


def class_key(text: str) -> str:
    """The same for all spellings of a class. In a short code, such as a letter, case matters."""
    return fold(text) if len(text) > 2 else text


def parse_number(text: str, decimal: str) -> float:
    """The finite number that `text` spells with this decimal mark, or else NaN."""
    if grouped := _GROUPED[decimal].fullmatch(text):
        text = text.replace(grouped[1], "")
    elif "_" in text or ("," if decimal == "." else ".") in text:  # float() takes 1_2 for 12
        return nan
    try:
        number = float(text.replace(decimal, ".").replace("−", "-"))
    except ValueError:
        return nan
    return number if isfinite(number) else nan


def is_number(text: str) -> bool:
    return any(isfinite(parse_number(text, decimal)) for decimal in ".,")


def is_amount(text: str) -> bool:
    """Whether it is a number, perhaps with a unit or a currency."""
    return is_number(text) or _WITH_UNIT.fullmatch(text) is not None


def is_data(text: str) -> bool:
    """Whether it is a number, a truth value, or a bit string with perhaps a slip in it."""
    is_bits = text.startswith(("0", "1")) and 2 * sum(map(text.count, "01")) > len(text)
    return is_bits or is_number(text) or text.lower() in BOOLEANS


def is_missing_number(text: str) -> bool:
    return text.casefold() in _MISSING_NUMBERS


def is_bit_string(text: str) -> bool:
    return _BIT_STRING.fullmatch(text) is not None


def printable(text: str) -> str:
    """`text` on one line, with nothing in it that a terminal would obey."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def quoted(text: str) -> str:
    return repr(text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "...")
