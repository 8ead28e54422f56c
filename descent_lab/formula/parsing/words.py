"""Runs of letters: `xsinx` is three words and `xy` two, but `sinn` is a mistake."""

import re
from collections.abc import Collection
from difflib import get_close_matches
from functools import lru_cache

from descent_lab.formula.syntax import mistake
from descent_lab.formula.vocabulary import FUNCTIONS, GREEK, GREEK_NAMES, SPELLINGS

# Within a longer run these would swallow products, such as the x·i of `xi`.
_SHORT_GREEK = {"xi", "nu", "mu"}
_INNER_WORDS = (SPELLINGS.keys() | GREEK.keys()) - _SHORT_GREEK
_ALWAYS_VARIABLES = set("xyz")
_USUAL_VARIABLES = set("xyzwuvt")
AMPLITUDES = {"Asin", "Acos", "Atan"}
_HINTS = {
    "acosh": "Write log(x + sqrt(x^2 - 1)).",
    "atanh": "Write log((1 + x)/(1 - x))/2.",
    "lg": "Write log2 or log10.",
    "tg": "Write tan.",
    "sum": "Write the terms out, as in x1^2 + x2^2.",
    "norm": "Write it out, as in sqrt(x^2 + y^2).",
    "if": "Build cases from max, min, abs and sign.",
    "where": "Build cases from max, min, abs and sign.",
    "inf": "Every number must be finite.",
    "nan": "Every number must be finite.",
}


@lru_cache(maxsize=64)
def _word_pattern(declared: frozenset[str]) -> re.Pattern[str]:
    words = sorted(_INNER_WORDS | declared, key=len, reverse=True)
    return re.compile("|".join([*words, "."]))


def split_run(run: str, declared: frozenset[str]) -> list[str]:
    """The longest known words from the left, and single letters between them."""
    if len(run) == 1 or run in declared or run in SPELLINGS or run in GREEK:
        return [run]
    if run in AMPLITUDES:
        return ["A", run[1:]]
    if run.lower() in SPELLINGS or run.lower() == "pi":
        return [run.lower()]
    words: list[str] = _word_pattern(frozenset(w for w in declared if len(w) > 1)).findall(run)
    return words


def unknown_word(word: str, position: int, called: bool) -> Exception:
    nearest = get_close_matches(word.lower(), SPELLINGS, 1, 0.65)
    if word.lower() in _HINTS:
        advice = _HINTS[word.lower()]
    elif nearest:
        advice = f"Did you mean {nearest[0]}? For a product, put * between the factors."
    elif called:
        advice = f"For a product, write * before the bracket. Functions: {', '.join(FUNCTIONS)}."
    else:
        advice = f"Put * between the factors of a product, or declare it: f({word[:30]}) = …"
    what = "function" if called else "function or variable"
    return mistake(f"“{word[:30]}” is not a known {what}. {advice}", position)


def is_product(words: list[str], called: bool, familiar: Collection[str]) -> bool:
    """Whether a run that split into several `words` is believable as their product.

    `called` says that a bracket follows. `familiar` names are declared, or stand alone elsewhere.
    """
    if "".join(words).lower() in _HINTS:
        return False
    usual = _ALWAYS_VARIABLES if called else _USUAL_VARIABLES
    strangers = [
        index
        for index, word in enumerate(words)
        if len(word) == 1 and word not in usual and word not in familiar and word not in GREEK_NAMES
    ]
    if (
        words[-1] == "e"
        and not called
        and words[-2] not in SPELLINGS
        and len(words) - 1 in strangers
    ):
        strangers.pop()  # the e of axe^x
    if not strangers or (words[0] == "pi" and len(words) == 2 and not called):
        return True
    if strangers == [0]:  # a coefficient, as in bxy and Asin(x), unless it is a stutter: ssin(x)
        misspelt = called and words[-1] not in SPELLINGS and _resembles_function(words)
        return not misspelt and not words[1].startswith(words[0])
    if called or any(len(word) > 1 for word in words):
        return False
    in_order = words == sorted(set(words))  # abc, abx
    return len(words) == 2 or (in_order and len(words) <= 4 and not _resembles_function(words))


def _resembles_function(words: list[str]) -> bool:
    run = "".join(words).lower()
    return run == "ex" or (len(run) > 2 and bool(get_close_matches(run, SPELLINGS, 1, 0.65)))
