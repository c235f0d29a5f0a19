"""Persona files, in both forms."""

DELIBERATORS_PERSONA = """\
name: Night Porter
model: opus
role: analyst
domains:
  - software_operations
  - Staffing
reasoning_style: Thinks about the quiet hours
forbidden:
  - Assuming that someone is awake
  - Never say: it can wait
focus: Nights, weekends and caf\u00e9 opening hours
output_format:
  position: true
  challenges: false
system_prompt: |
  You are the Night Porter. Ask who is there at three in the morning.

  FORMAT YOUR RESPONSE as:
  ## POSITION
  - one paragraph

  You MUST NOT guess at rotas.
"""


def persona_text(name, **changes):
    fields = {
        "name": name,
        "role": "analyst",
        "domains": "[gardening]",
        "reasoning_style": "patient",
        "focus": "soil, seasons",
        "method": "Wait a season.",
        "forbidden": "[hurrying, guessing]",
    }
    return "".join(f"{key}: {value}\n" for key, value in (fields | changes).items())


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path
