"""What exported Python calls for the text operators. None is the undefined value."""
# The exporter copies each import on its own, so they stand apart.
# ruff: noqa: I001

import functools

import re

import sys

import unicodedata


def substr(text: str, start: int, count: int) -> str:
    return text[start : start + count] if start >= 0 and count > 0 else ""


def char_at(text: str, position: int) -> str:
    return substr(text, position, 1)


def index_of(text: str, needle: str, start: int) -> int:
    return text.find(needle, start) if 0 <= start <= len(text) else -1


def replace_first(text: str, old: str, new: str) -> str:
    return text.replace(old, new, 1)


def replace_all(text: str, old: str, new: str) -> str:
    return text.replace(old, new) if old else text


def to_int(text: str) -> int:
    return int(text) if text.isascii() and text.isdigit() else -1


def from_int(value: int) -> str:
    return str(value) if value >= 0 else ""


def to_code(text: str) -> int:
    return ord(text) if len(text) == 1 else -1


def from_code(code: int) -> str | None:
    if 0xD800 <= code <= 0xDFFF:
        return None
    return chr(code) if 0 <= code <= 0x2FFFF else ""


def before(text: str, mark: str) -> str:
    return text[: text.find(mark)] if mark in text else text


def after(text: str, mark: str) -> str:
    return text[text.find(mark) + len(mark) :] if mark in text else text


def before_last(text: str, mark: str) -> str:
    return text[: text.rfind(mark)] if mark in text else text


def after_last(text: str, mark: str) -> str:
    return text[text.rfind(mark) + len(mark) :] if mark in text else text


def split(text: str, mark: str) -> list[str]:
    return text.split(mark) if mark else [text]


def item(items: list[str], n: int) -> str:
    return items[n - 1 if n > 0 else n] if 0 < abs(n) <= len(items) else ""


def part(text: str, mark: str, n: int) -> str:
    return item(split(text, mark), n)


def word(text: str, n: int) -> str:
    return item(text.split(), n)


def first(text: str, n: int) -> str:
    return text[: max(n, 0)]


def last(text: str, n: int) -> str:
    return text[-n:] if n > 0 else ""


def drop_first(text: str, n: int) -> str:
    return text[max(n, 0) :]


def drop_last(text: str, n: int) -> str:
    return text[:-n] if n > 0 else text


def trim(text: str) -> str:
    return text.strip()


def squeeze(text: str) -> str:
    return " ".join(text.split())


def proper(text: str) -> str:
    return "".join(piece[:1].upper() + piece[1:].lower() for piece in re.split("([ -])", text))


def translate(text: str, old: str, new: str) -> str:
    return "".join(new[old.index(letter) :][:1] if letter in old else letter for letter in text)


def pad_start(text: str, width: int, filler: str) -> str | None:
    return first(filler * max(width, 0), width - len(text)) + text if width <= 4096 else None


def pad_end(text: str, width: int, filler: str) -> str | None:
    return text + first(filler * max(width, 0), width - len(text)) if width <= 4096 else None


def occurrences(text: str, mark: str) -> int:
    return text.count(mark) if mark else 0


def or_else(text: str | None, fallback: str | None) -> str | None:
    return text or fallback


@functools.cache
def category_letters(category: str) -> str:
    letters = map(chr, range(sys.maxunicode + 1))
    return "".join(re.escape(letter) for letter in letters if unicodedata.category(letter).startswith(category))


@functools.cache
def compiled(pattern: str) -> re.Pattern[str] | None:
    # Python has no classes for Unicode categories, and its $ also matches before a last line break.
    def spell_out(found: re.Match[str]) -> str:
        inside = re.sub(r"\\p\{(\w+)\}|\\.", lambda m: category_letters(m[1]) if m[1] else m[0], found[0])
        return f"[{inside}]" if found[1] else r"\Z" if inside == "$" else inside

    try:
        return re.compile(re.sub(r"(\\p\{\w+\})|\\.|\[(?:\\.|[^\]])*\]|\$", spell_out, pattern))
    except re.error:
        return None


def tokens(text: str, pattern: str) -> list[str] | None:
    regex = compiled(pattern)
    return [found[0] for found in regex.finditer(text) if found[0]] if regex else None


def token(text: str, pattern: str, n: int) -> str | None:
    found = tokens(text, pattern)
    return None if found is None else item(found, n)


def extract(text: str, pattern: str) -> str | None:
    return token(text, pattern, 1)


def before_match(text: str, pattern: str) -> str | None:
    regex = compiled(pattern)
    return (text[: found.start()] if (found := regex.search(text)) else text) if regex else None


def after_match(text: str, pattern: str) -> str | None:
    regex = compiled(pattern)
    return (text[found.end() :] if (found := regex.search(text)) else text) if regex else None


def from_match(text: str, pattern: str) -> str | None:
    regex = compiled(pattern)
    return (text[found.start() :] if (found := regex.search(text)) else "") if regex else None


def erase(text: str, pattern: str) -> str | None:
    regex = compiled(pattern)
    return regex.sub("", text) if regex else None


def has_match(text: str, pattern: str) -> bool:
    regex = compiled(pattern)
    return bool(regex and regex.search(text))


def each_first(items: list[str], n: int) -> list[str]:
    return [first(text, n) for text in items]


def each_word(items: list[str], n: int) -> list[str]:
    return [word(text, n) for text in items]


def each_trim(items: list[str]) -> list[str]:
    return [text.strip() for text in items]


def each_erase(items: list[str], pattern: str) -> list[str] | None:
    regex = compiled(pattern)
    return [regex.sub("", text) for text in items] if regex else None


def matching(items: list[str], pattern: str) -> list[str] | None:
    regex = compiled(pattern)
    return [text for text in items if regex.search(text)] if regex else None


def not_matching(items: list[str], pattern: str) -> list[str] | None:
    regex = compiled(pattern)
    return [text for text in items if not regex.search(text)] if regex else None


def lookup(key: str, table: list[str]) -> str | None:
    return next((value for known, value in zip(table[::2], table[1::2], strict=False) if known == key), None)
