"""Telling what a person wrote from what they pasted: logs, stack traces, code and an issue template's boilerplate."""

import re

_BLOCKS = (("<!--", "-->"), ("```", "```"), ("~~~", "~~~"), ("{code", "{code}"), ("{noformat}", "{noformat}"))
_MACHINE_STARTS = (
    *(">>>", "...", "$ ", "in [", "out[", "traceback (", 'file "', "caused by:", "diff --git", "@@", "+++", "--- "),
    *("def ", "#include", "exception in thread", "goroutine ", "npm err", "npm warn", "|", "during handling of"),
    *("[info", "[warn", "[error", "[debug", "error:", "warning:", "panic:", "fatal:", "e   ", "//", "(last modified"),
)
_LOG_LEVELS = frozenset(("INFO", "WARN", "WARNING", "ERROR", "DEBUG", "TRACE", "FATAL", "FAILED", "PASSED"))
_TEMPLATE_STARTS = (
    *("describe the", "description", "steps to", "to reproduce", "how to reproduce", "expected", "actual", "versions"),
    *("environment", "additional", "screenshots", "bug summary", "bug report", "summary", "code for", "what happened"),
    *("what did you", "anything else", "system info", "operating system", "acceptance criteria", "checklist"),
)
_BOILERPLATE = ("a clear and concise", "_no response_", "is your feature request", "if applicable", "add any other")
_FORM_FIELDS = ("os", "browser", "version", "platform", "python", "node", "device", "priority", "severity", "labels")
_TIMESTAMP = re.compile(r"\d\d:\d\d:\d\d")
_SYMBOLS = str.maketrans("", "", "=(){}[]<>;_/\\|*+^$#@0123456789")


def separate(text: str) -> tuple[list[str], str]:
    """The lines of prose, and everything that was pasted."""
    pasted = []
    for opening, closing in _BLOCKS:
        text, blocks = _cut_blocks(text, opening, closing)
        pasted += blocks
    prose: list[str] = []
    in_trace = False
    for line in text.splitlines():
        if not (stripped := line.strip()):
            continue
        in_trace = (in_trace and line[0] in " \t") or stripped.startswith(("Traceback (", 'File "'))
        if prose and _is_template(stripped.lower()):
            continue
        if in_trace or (prose and _is_pasted(line, stripped)):
            pasted.append(line)
        else:
            prose.append(stripped)
    # The first line is the title, however much code it names, unless it is plainly a heading or a log line.
    if len(prose) > 1 and (_is_template(prose[0].lower()) or _is_output(prose[0])):
        del prose[0]
    return prose, "\n".join(pasted)


def example_words(pasted: str) -> int:
    """The size of the code that was pasted to show a behaviour, as against logs and traces."""
    count, in_frame = 0, False
    for line in dict.fromkeys(line.strip() for line in pasted.splitlines()):
        is_session = line.startswith((">>>", "...", "In [", "Out[", "def ", "class "))
        is_code = ("=" in line or line.endswith((")", "{", ";", ":", ","))) and not line.startswith(("at ", "+", "-"))
        if is_session or (is_code and not in_frame and not _is_output(line)):
            count += len(line.split())
        in_frame = line.startswith('File "')
    return count


def _cut_blocks(text: str, opening: str, closing: str) -> tuple[str, list[str]]:
    kept, blocks, position = [], [], 0
    while (start := text.find(opening, position)) >= 0:
        end = text.find(closing, start + len(opening))
        end = len(text) if end < 0 else end
        kept.append(text[position:start])
        blocks.append(text[start + len(opening) : end])
        position = end + len(closing)
    return "\n".join([*kept, text[position:]]), blocks


def _is_template(line: str) -> bool:
    bare = line.lstrip("#*->_ ").rstrip("*:?_ ")
    words = bare.split()
    if line.startswith(_BOILERPLATE) or bare.startswith(("[x] i ", "[ ] i ", "[x] i'", "[ ] i'")):
        return True
    if ":" in bare and len(words) <= 6 and words[0].strip("*:") in _FORM_FIELDS:
        return True
    return len(words) <= 5 and bare.startswith(_TEMPLATE_STARTS) and ":" not in bare


def _is_output(line: str) -> bool:
    has_level = any(word.strip("[]:") in _LOG_LEVELS for word in line.split(maxsplit=3)[:3])
    return has_level or line.lower().startswith(_MACHINE_STARTS) or bool(_TIMESTAMP.search(line, 0, 60))


def _is_pasted(line: str, stripped: str) -> bool:
    words = stripped.split()
    if _is_output(stripped) or words[0].endswith(("Error:", "Exception:")):
        return True
    if words[0] in ("import", "from", "at", "class", "return") and len(words) <= 5 and words[1:2] != ["the"]:
        return True
    if sum(word.strip(".,:?!").isalpha() for word in words) >= max(6, len(words) * 0.6):
        return False
    is_item = words[0] in ("-", "*", "+") or words[0].rstrip(".)").isdigit()
    if is_item:
        stripped = stripped[len(words[0]) :].lstrip(" [x]")
    symbols = len(stripped) - len(stripped.translate(_SYMBOLS))
    indented = line.startswith(("    ", "\t")) and not is_item
    return indented or " = " in stripped or stripped.endswith(("{", "}", ";")) or symbols > len(stripped) * 0.08
