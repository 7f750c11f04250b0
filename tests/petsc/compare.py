"""Compares what a program printed with sellhip's types with what it printed with PETSc's."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import zip_longest

# Programs print about six digits, and errors and last residuals that are mere rounding.
RELATIVE_TOLERANCE, ABSOLUTE_TOLERANCE = 1e-4, 1e-9
# How many times as far as aij's own roundings ours may stray, in a number and in the count of lines.
NUMBER_MARGIN, LINE_MARGIN = 4, 2

NUMBER = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)")
# What a view says of how a matrix is stored and who works on it, which is meant to differ.
IMPLEMENTATION_LINE = re.compile(
    r"\s*(sellhip( \w+)?:|triangular solves |nodes of up to |falls back to solver type petsc"
    r"|package used to perform factorization|(not )?using I-node|using \w+ Mat\w+\(\) implementation|block size is 1$)"
)
IMPLEMENTATION_WORDS = re.compile(r"sellhip|\(mffd_\)|, allocated nonzeros=\d+")


@dataclass(frozen=True)
class Line:
    text: str
    words: str
    numbers: tuple[float, ...]

    @property
    def place(self) -> tuple[str, tuple[float, ...]]:
        """A monitor's line starts with its iteration."""
        return self.words, self.numbers[:1] if re.match(r"\s*\d+ [A-Z]", self.text) else ()


def parse(output: str) -> list[Line]:
    lines = []
    for text in output.splitlines():
        if not IMPLEMENTATION_LINE.match(text):
            # Splitting at a group leaves words at the even places, and numbers at the odd ones.
            parts = NUMBER.split(IMPLEMENTATION_WORDS.sub("", text))
            words = "#".join(" ".join(part.split()) for part in parts[::2])
            lines.append(Line(text, words, tuple(map(float, parts[1::2]))))
    return lines


def is_close(a: float, b: float, slack: float = 0) -> bool:
    return math.isclose(a, b, rel_tol=RELATIVE_TOLERANCE, abs_tol=ABSOLUTE_TOLERANCE + slack)


def show(line: Line, expected: Line) -> str:
    return f"aij:     {expected.text}\nsellhip: {line.text}"


def first_difference(lines: list[Line], expected: list[Line]) -> str:
    for line, other in zip_longest(lines, expected, fillvalue=Line("(the end)", "(the end)", ())):
        if line.words != other.words or not all(map(is_close, line.numbers, other.numbers)):
            return show(line, other)
    return ""


def align(lines: list[Line], expected: list[Line]) -> tuple[dict[int, Line], Counter[str]]:
    """The line that answers to each place in `expected`, and how many of each kind on either side have no partner."""
    places, expected_places = [line.place for line in lines], [line.place for line in expected]
    if places == expected_places:
        return dict(enumerate(lines)), Counter()
    partners: dict[int, Line] = {}
    single: Counter[str] = Counter()
    for kind, i, i_end, j, j_end in SequenceMatcher(None, expected_places, places, autojunk=False).get_opcodes():
        if kind == "equal":
            partners.update(zip(range(i, i_end), lines[j:j_end]))
        else:
            single.update(line.words for line in expected[i:i_end] + lines[j:j_end])
    return partners, single


def beyond_rounding(lines: list[Line], expected: list[Line], rounded_otherwise: list[list[Line]]) -> str:
    """Allows a difference only in a place where aij, rounding in another direction, differs from itself about as much."""
    partners, single = align(lines, expected)
    others = [align(other, expected) for other in rounded_otherwise]
    for words, count in single.items():
        own = max((other_single[words] for _, other_single in others), default=0)
        if count > LINE_MARGIN * own:
            return f"{count} lines are missing or extra, and rounding explains {own}: {words}"
    for place, line in partners.items():
        for i, (number, wanted) in enumerate(zip(line.numbers, expected[place].numbers)):
            spread = max((abs(other[place].numbers[i] - wanted) for other, _ in others if place in other), default=0)
            if not is_close(number, wanted, NUMBER_MARGIN * spread):
                return f"{show(line, expected[place])}\nrounding moves {wanted:g} by {spread:g}"
    return ""
