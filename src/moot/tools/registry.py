"""What a tool is, and where tools are found."""

from collections.abc import Iterable
from functools import cache
from typing import Any, Literal, Protocol, get_args

from moot.errors import InputError

ENTRY_POINT_GROUP = "moot.tools"

Reads = Literal["nothing", "ledger", "evidence", "network"]


class Tool(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def description(self) -> str: ...

    @property
    def reads(self) -> Reads:
        """The furthest that the tool reaches. Checking steps get only tools that read nothing, or the ledger."""

    async def run(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """Arguments and result are plain JSON."""


class Registry:
    """The tools given, and behind them the installed ones, which are imported only if a name is not among the first."""

    def __init__(self, tools: Iterable[Tool]) -> None:
        self._tools: dict[str, Tool] = {}
        for tool in tools:
            if self._tools.setdefault(tool.name, tool) is not tool:
                raise InputError(f"Two tools are named {tool.name!r}. Rename or uninstall one.")

    def get(self, name: str) -> Tool | None:
        return self._tools.get(name) or next((tool for tool in installed_tools() if tool.name == name), None)

    def names(self) -> list[str]:
        return sorted({*self._tools, *(tool.name for tool in installed_tools())})


@cache
def installed_tools() -> tuple[Tool, ...]:
    """The tools of installed packages. An entry point names a tool, or a class or function that makes one."""
    from importlib.metadata import entry_points

    tools: dict[str, Tool] = {}
    for entry in sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda entry: entry.name):
        try:
            tool = _as_tool(entry.load())
            if tools.setdefault(tool.name, tool) is not tool:
                raise ValueError(f"another plug-in's tool is also named {tool.name!r}")
        except Exception as error:
            raise InputError(
                f"The tool plug-in {entry.name!r} ({entry.value}) cannot be loaded: {error}. Repair or uninstall it.",
                code="broken_plugin",
            ) from error
    return tuple(tools.values())


def _as_tool(loaded: Any) -> Tool:
    tool: Tool = loaded() if isinstance(loaded, type) or not hasattr(loaded, "run") else loaded
    if missing := [part for part in ("name", "description", "reads", "run") if not hasattr(tool, part)]:
        raise TypeError(f"it has no {' and no '.join(missing)}")
    if tool.reads not in get_args(Reads):
        raise ValueError(f"`reads` is {tool.reads!r}, and must be one of: {', '.join(get_args(Reads))}")
    return tool
