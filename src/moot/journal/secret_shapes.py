"""What secrets look like. Every pattern here is bounded or possessive, so a scan takes linear time."""

import re
from collections.abc import Iterator

Span = tuple[int, int]

# Raise this whenever a rule changes, so that caches of redacted text are rebuilt.
RULES_VERSION = 1


def _token(prefix: str, rest: str) -> tuple[str, re.Pattern[str]]:
    """The prefix comes first, for `re`'s fast search. It must begin a word, or follow an escape such as \\n."""
    literal = re.escape(prefix)
    return prefix, re.compile(rf"{literal}(?:(?<![A-Za-z0-9]{literal})|(?<=\\[nrt]{literal})){rest}", re.ASCII)


# A capital or a long run with a digit tells `sk-proj-Ab3...` from `sk-learn-compatible-estimators`.
_RANDOM = r"(?=[\w-]{0,60}?(?:[A-Z]|[a-z0-9]{16}|\d{6}))"
_TOKENS = (
    _token("sk-", rf"(?:(?:ant|proj|or|svcacct)-[\w-]{{12,}}+|{_RANDOM}[\w-]{{20,}}+)"),
    _token("sk_", r"(?:live|test)_[A-Za-z0-9]{16,}+"),
    _token("rk_", r"(?:live|test)_[A-Za-z0-9]{16,}+"),
    _token("whsec_", r"[A-Za-z0-9]{24,}+"),
    _token("gsk_", r"[A-Za-z0-9]{30,}+"),
    _token("xai-", r"[A-Za-z0-9]{40,}+"),
    _token("AIza", r"[\w-]{30,}+"),
    _token("ya29.", r"[\w.-]{20,}+"),
    _token("GOCSPX-", r"[\w-]{20,}+"),
    _token("AKIA", r"[A-Z0-9]{16}\b"),
    _token("ASIA", r"[A-Z0-9]{16}\b"),
    _token("gh", r"[pousr]_[A-Za-z0-9]{20,}+"),
    _token("github_pat_", r"\w{20,}+"),
    _token("glpat-", r"[\w-]{20,}+"),
    _token("xox", r"[abeprs]-[A-Za-z0-9-]{10,}+"),
    _token("xapp-", r"\d-[A-Za-z0-9-]{10,}+"),
    _token("hooks.slack.com/services/", r"[A-Za-z0-9/]{20,}+"),
    _token("hf_", r"[A-Za-z0-9]{30,}+"),
    _token("npm_", r"[A-Za-z0-9]{30,}+"),
    _token("pypi-", r"AgE[\w-]{30,}+"),
    _token("SG.", r"[\w-]{16,64}+\.[\w-]{16,}+"),
    _token("eyJ", r"(?<!(?:-|_)eyJ)[\w-]{8,2000}+\.[\w-]{8,}+\.[\w-]*+"),
)
_URL_PASSWORD = re.compile(r"""://[^\s:/?#"'\\<>\[]{0,200}+:(?!\d{1,5}[/?#,])([^\s/"\\<>]{1,300})@""")
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:((?:[^-]|-(?!----)){0,20000}+)-----END [A-Z0-9 ]{0,40}-----"
    r"|((?:(?:\s|\\[nr]){1,40}+[A-Za-z0-9+/=]{16,}+)++))"  # A key whose end was cut off.
)
_KEY_MATERIAL = re.compile(r"[A-Za-z0-9+/]{12}")
_CREDENTIAL = re.compile(
    r"(?i:(authorization[\"'\\]{0,2}[ \t]{0,3}[:=][ \t]{0,3}[\"'\\]{0,2}(?:basic|bearer|token))|bearer)"
    r"[ \t]{1,3}([\w.~+/-]{8,}+=*+)",
    re.ASCII,
)

_NAME = (
    r"(?i:(?P<password>pass(?:word|wd|phrase)|[_;]pwd|_pass)"
    r"|secret|token|(?:api|access|secret|private|account)[_ -]?key(?:_base)?)"
)
_NAME_HINTS = ("pass", "pwd", "secret", "token", "key")
_SECRET_NAME = re.compile(rf"{_NAME}\Z")
_ASSIGNMENT = re.compile(
    rf"(?=[pPsStTaA_;]){_NAME}"
    r"""(?:\\?["']\]?)?(?P<sign>[ \t]{0,40}+(?::[ ]?str[ ]?=|:=|=>|=(?!=)|:(?!:))[ \t]{0,40}+)"""
    r"""(?:"(?P<double>(?:[^"\\\n]|\\.){1,500}+)"|'(?P<single>[^'\n]{1,500}+)'|\\"(?P<escaped>[^"\\\n]{1,500}+)\\"|"""
    r"""(?P<bare>[^\s"'`\\,;&(){}\[\]<>]{1,4000}+)(?![(\[{<]))"""
)
# In a shell or an .env file the value runs to the next space, whatever it looks like.
_SHELL_PASSWORD = re.compile(r"""PASSWORD=(?![$=\[{<(]|os\.|env\b)([^\s"'`\\]{1,500}+)""")
_PLACEHOLDER = re.compile(r"\$\{.*|\$[A-Z_]+|\{.*\}|<.*>|(?:%(?:\(\w+\))?s:?)+|%\w+%|\$\d|[\W_]*|x+|X+")
_CODE = re.compile(r"[A-Za-z_$]\w*(?:\.[A-Za-z_]\w*)+[:!]?|[A-Za-z]*(?:_[A-Za-z]*)+:?|[a-z]*(?i:password|secret)[:.]?")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*[.:?]?")
_MORE_WORDS = re.compile(r"[,;]? [\w(|=]")
_NOT_A_VALUE = re.compile(
    r"(?i:none|null|nil|undefined|true|false|yes|no|str|string|secretstr|bytes|text|any|bool|int|value|required"
    r"|optional|await|new|pwd?|passwd)[.:]?"
)
_LETTER_AND_DIGIT = re.compile(r"(?=\D*+\d)(?=[^A-Za-z]*+[A-Za-z])")
_HINTS = re.compile(
    "|".join(
        [*(re.escape(prefix.lower()) for prefix, _ in _TOKENS if prefix != "gh"), "gh._", "[:=]", "-----", "bearer"]
    )
)
_SHORT = 120


def secret_spans(text: str) -> Iterator[Span]:
    """Where the text holds something shaped like a secret. Spans may overlap."""
    lowered = text.lower()
    if len(text) < _SHORT and not _HINTS.search(lowered):
        return
    for prefix, pattern in _TOKENS:
        if prefix in text:
            yield from (match.span() for match in pattern.finditer(text))
    if "@" in text:
        yield from (match.span(1) for match in _URL_PASSWORD.finditer(text) if not _PLACEHOLDER.fullmatch(match[1]))
    if "PASSWORD=" in text:
        yield from (match.span(1) for match in _SHELL_PASSWORD.finditer(text) if not _PLACEHOLDER.fullmatch(match[1]))
    if "PRIVATE KEY" in text:
        keys = _PRIVATE_KEY.finditer(text)
        yield from (match.span() for match in keys if _KEY_MATERIAL.search(match[1] or match[2] or ""))
    if "bearer" in lowered or "authorization" in lowered:
        yield from (match.span(2) for match in _CREDENTIAL.finditer(text) if _is_credential(match))
    if ("=" in text or ":" in text) and any(hint in lowered for hint in _NAME_HINTS):
        yield from (match.span(match.lastgroup or 0) for match in _ASSIGNMENT.finditer(text) if _assigns_secret(match))


def is_secret_field(name: str, value: str) -> bool:
    """Whether a JSON field, such as {"api_key": ...}, holds a secret."""
    named = _SECRET_NAME.search(name[-30:])
    return named is not None and _could_be_secret(value, password=bool(named["password"]))


def _is_credential(match: re.Match[str]) -> bool:
    value = match[2]
    if match[1]:
        return not _CODE.fullmatch(value)
    return bool(_LETTER_AND_DIGIT.match(value)) or (len(value) >= 24 and not _CODE.fullmatch(value))


def _assigns_secret(match: re.Match[str]) -> bool:
    value = match[match.lastgroup or 0]
    if match["bare"]:
        if _CODE.fullmatch(value) or _NOT_A_VALUE.fullmatch(value):
            return False
        plain = _WORD.fullmatch(value) or (value.isdigit() and len(value) < 4)
        if plain and match["sign"] != "=" and (value.endswith(".") or _MORE_WORDS.match(match.string, match.end())):
            return False  # A sentence: "Password: must be changed every year".
    return _could_be_secret(value, password=bool(match["password"]))


def _could_be_secret(value: str, *, password: bool) -> bool:
    """A password can be any word. Tokens and keys have other meanings too, so theirs must look made up."""
    if _PLACEHOLDER.fullmatch(value):
        return False
    if password:
        return True
    if " " in value or len(value) < 8:
        return False
    return bool(_LETTER_AND_DIGIT.match(value)) or (len(value) >= 20 and not _CODE.fullmatch(value))
