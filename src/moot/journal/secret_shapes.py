"""What secrets look like. Every pattern here is bounded or possessive, so a scan takes linear time."""

import re
from collections.abc import Iterator

Span = tuple[int, int]

# Raise this whenever a rule changes, so that caches of redacted text are rebuilt.
RULES_VERSION = 2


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
_URL_PASSWORD = re.compile(
    r"""://[^\s:/?#"'\\<>\[]{0,200}+:(?!\d{1,5}[/?#,])"""
    r"""([^\s/"\\<>]{1,300}|(?![/$%{]|(?i:port)\b)[^\s"\\<>@]{1,300}+(?<!/))@"""
)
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
_BARE = r"""[^\s"'`\\,;&(){}\[\]<>]"""
_ASSIGNMENT = re.compile(
    rf"(?=[pPsStTaA_;]){_NAME}"
    r"""(?:\\?["']\]?|[*_`]{1,3}+)?"""
    r"""(?P<sign>[ \t]{0,40}+(?::[ ]?str[ ]?=|:=|=>|=(?!=)|:(?!:))(?:[*_]{1,3}+(?=[ \t]))?+[ \t]{0,40}+)"""
    r"""(?:"(?P<double>(?:[^"\\\n]|\\.){1,500}+)"|'(?P<single>[^'\n]{1,500}+)'|\\"(?P<escaped>[^"\\\n]{1,500}+)\\"|"""
    rf"""\*{{0,2}}`(?P<ticked>(?!\s)[^`\n]{{1,500}}+(?<!\s))`|(?P<bare>{_BARE}{{1,4000}}+)(?![(\[{{<]))"""
)
# These marks end a value only where a space or the next field follows.
_REST_OF_PASSWORD = re.compile(rf"(?:[&;,]{{1,3}}+(?![\w.-]{{1,40}}+[=:]){_BARE}{{1,200}}+){{0,8}}+")
_BLANKS = r"(?:\s|\\[nrt]){0,40}+"
_ELEMENT = re.compile(rf"<[\w:.-]{{0,40}}?{_NAME}>{_BLANKS}(?P<value>[^\s<>\\]{{1,500}}+){_BLANKS}</")
_CURL_USER = re.compile(
    r"""curl\b(?:[^\n]|(?<=\\)\n){0,300}?[ \t](?:-u|--user)[ =]?\\?["']?[^\s:"']{0,100}+:([^\s"'`\\]{1,300}+)"""
)
# With no sign of assignment, or a name that has other meanings, only a value that looks made up is taken.
_LOOSE_VALUE = r"""(?![$%{])([^\s"'`\\|<>]{8,500}+)"""
_LOOSE = (
    ("--", re.compile(rf"""--[a-z-]{{0,20}}(?:password|passphrase|secret|token|api-key) \\?["']?{_LOOSE_VALUE}""")),
    ("requirepass", re.compile(rf"""requirepass \\?["']?{_LOOSE_VALUE}""")),
    ("; value: ", re.compile(rf"(?i:(?:password|secret|token|api key)[*`]{{0,2}}; value: )`?{_LOOSE_VALUE}")),
    ("sig", re.compile(r"[?&](?:sig|[\w-]{0,10}[Ss]ignature)=([\w%+/=-]{16,}+)")),
    ("cookie:", re.compile(r"(?i:cookie:[^\n]{0,200}?(?:session|sess|sid|auth)\w{0,10}=)([\w%+/=.-]{16,}+)")),
    ('"auth', re.compile(r'"auth\\?": ?\\?"([A-Za-z0-9+/]{16,}+=*+)')),
)
# In a shell or an .env file the value runs to the next space, whatever it looks like.
_SHELL_PASSWORD = re.compile(r"""PASSWORD=(?![$=\[{<(]|os\.|env\b)([^\s"'`\\]{1,500}+)""")
_PLACEHOLDER = re.compile(r"\$\{.*|\$[A-Z_]+|\{.*\}|<.*>|(?:%(?:\(\w+\))?s:?)+|%\w+%|\$\d|[\W_]*|x+|X+")
_CODE = re.compile(r"[A-Za-z_$]\w*(?:\.[A-Za-z_]\w*)+[:!]?|[A-Za-z]*(?:_[A-Za-z]*)+:?|[a-z]*(?i:password|secret)[:.]?")
_CALL_OR_TYPE = re.compile(r"[\w.]+[(\[].*[)\]]")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*[.:?]?")
_MORE_WORDS = re.compile(r"[,;]? [\w(|=]")
_NOT_A_VALUE = re.compile(
    r"(?i:none|null|nil|undefined|true|false|yes|no|str|string|secretstr|bytes|text|any|bool|int|value|required"
    r"|optional|await|new|pwd?|passwd)[.:]?"
)
_LETTER_AND_DIGIT = re.compile(r"(?=\D*+\d)(?=[^A-Za-z]*+[A-Za-z])")
_HINTS = re.compile(
    "|".join(
        [
            *(re.escape(prefix.lower()) for prefix, _ in _TOKENS if prefix != "gh"),
            "gh._",
            "[:=<]",
            "--",
            "bearer",
            "requirepass",
        ]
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
    if "curl" in text:
        yield from (match.span(1) for match in _CURL_USER.finditer(text) if _is_literal(match[1], password=True))
    for hint, pattern in _LOOSE:
        if hint in lowered:
            yield from (match.span(1) for match in pattern.finditer(text) if _looks_made_up(match[1]))
    if any(hint in lowered for hint in _NAME_HINTS):
        if "=" in text or ":" in text:
            yield from (_assigned(match) for match in _ASSIGNMENT.finditer(text) if _assigns_secret(match))
        if "</" in text:
            elements = _ELEMENT.finditer(text)
            yield from (m.span("value") for m in elements if _is_literal(m["value"], password=bool(m["password"])))


def is_secret_field(name: str, value: str) -> bool:
    """Whether a JSON field, such as {"api_key": ...}, holds a secret."""
    named = _SECRET_NAME.search(name[-30:])
    return named is not None and _could_be_secret(value, password=bool(named["password"]))


def _is_credential(match: re.Match[str]) -> bool:
    value = match[2]
    if match[1]:
        return not _CODE.fullmatch(value)
    return bool(_LETTER_AND_DIGIT.match(value)) or (len(value) >= 24 and not _CODE.fullmatch(value))


def _assigned(match: re.Match[str]) -> Span:
    start, end = match.span(match.lastgroup or 0)
    rest = _REST_OF_PASSWORD.match(match.string, end) if match["bare"] and match["password"] else None
    return start, rest.end() if rest else end


def _looks_made_up(value: str) -> bool:
    return bool(_LETTER_AND_DIGIT.match(value)) and _is_literal(value, password=False)


def _is_literal(value: str, *, password: bool) -> bool:
    """Whether it is a secret itself, and no name or type that stands for one."""
    stands_in = any(pattern.fullmatch(value) for pattern in (_CODE, _CALL_OR_TYPE, _NOT_A_VALUE))
    return not stands_in and _could_be_secret(value, password=password)


def _assigns_secret(match: re.Match[str]) -> bool:
    value = match[match.lastgroup or 0]
    if match["ticked"]:
        return _is_literal(value, password=bool(match["password"]))
    if match["bare"]:
        value = value.strip("*")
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
