"""Word's equations on one line, with the brackets that keep 1 over 3 from reading as 13."""

from collections.abc import Callable
from typing import Any

Element = Any

MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_LEADS = {"den": "/", "sup": "^", "sub": "_", "lim": "_"}


def math_text(element: Element, text_of: Callable[[Element], str]) -> str:
    """`text_of` reads a child, which may be mathematics or not."""
    name = element.tag.removeprefix(MATH)
    if name == "t":
        return element.text or ""
    parts = [text for child in element if (text := text_of(child))]
    text = "".join(parts)
    if name == "num" or name in _LEADS:
        return text and _LEADS.get(name, "") + (text if text.lstrip("-−").replace(".", "").isalnum() else f"({text})")
    if name == "d":
        inside = _sign(element, "sepChr", "|").join(parts)
        return _sign(element, "begChr", "(") + inside + _sign(element, "endChr", ")")
    if name == "rad" and parts:
        return f"({parts[-1]})^(1/{parts[0] if len(parts) > 1 else 2})"
    if name == "nary":
        return _sign(element, "chr", "∫") + " ".join(parts)
    if name == "f":
        return f"({text})"
    return {"m": "; ", "mr": ", ", "eqArr": "; ", "oMathPara": "; ", "func": " "}.get(name, "").join(parts)


def _sign(element: Element, name: str, default: str) -> str:
    found = element.find(f"{element.tag}Pr/{MATH}{name}")
    return default if found is None else str(found.get(f"{MATH}val", ""))
