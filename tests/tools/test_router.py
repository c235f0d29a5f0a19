import sys

import pytest
from pydantic import ValidationError

from moot.errors import InputError
from moot.record.evidence import Passage
from moot.tools.calculator import Calculator
from moot.tools.documents import ReadTool, SearchTool
from moot.tools.policy import Policy
from moot.tools.registry import Registry, installed_tools
from moot.tools.router import Router

pytestmark = pytest.mark.anyio

PASSAGE = Passage.at("a.md", "line 1", "Redis lost jobs.")
ARGUMENTS = {"expression": "1 + 1", "query": "jobs", "source": "a.md"}
PLUGIN = """
class Echo:
    name, description, reads = "echo", "Says it back.", "ledger"

    async def run(self, arguments):
        return arguments["say"]
"""


async def find(*_):
    return [PASSAGE]


async def call(name, *policies, arguments=ARGUMENTS, journal=None, tools=None, **more):
    entries = {} if journal is None else journal

    async def record(path, kind, request, perform):
        if (path, kind) not in entries:
            entries[path, kind] = await perform()
        return entries[path, kind]

    registry = Registry([Calculator(), SearchTool(find), ReadTool(find)] if tools is None else tools)
    router = Router(registry, [Policy.model_validate(policy) for policy in policies], record)
    return await router.call("step/1", name, arguments, role="analyst", step="research", **more)


@pytest.fixture
def install(tmp_path, monkeypatch):
    def install_plugin(source):
        (tmp_path / "echo_plugin.py").write_text(source)
        info = tmp_path / "echo_plugin-1.dist-info"
        info.mkdir()
        (info / "METADATA").write_text("Name: echo-plugin\nVersion: 1\n")
        (info / "entry_points.txt").write_text("[moot.tools]\necho = echo_plugin:Echo\n")
        monkeypatch.syspath_prepend(tmp_path)
        installed_tools.cache_clear()

    yield install_plugin
    installed_tools.cache_clear()
    sys.modules.pop("echo_plugin", None)


@pytest.mark.parametrize("name", ["search", "read"])
async def test_documents_come_back_as_passages(name):
    assert await call(name, {"roles": {"editor": {"allow": []}}}) == {"passages": [PASSAGE.model_dump()]}
    assert "must be given" in (await call(name, arguments={}))["error"]


@pytest.mark.parametrize(
    ("policies", "rule"),
    [
        ([{"deny": ["search"], "roles": {"analyst": {"allow": ["search"]}}}], "the global policy denies search"),
        ([{"allow": ["search"], "roles": {"Analyst": {"deny": ["s*"]}}}], "the policy for role analyst denies search"),
        ([{"steps": {"research": {"allow": ["read"]}}}], "the policy for step research allows only read"),
        ([{"allow": ["search"]}, {"allow": []}], "the global policy allows no tool"),
        ([{"max_calls": 9}, {"max_calls": 2}], "the budget of 2 tool calls (max_calls) is spent"),
    ],
)
async def test_the_strictest_rule_wins_and_is_journalled(policies, rule):
    journal = {}
    assert await call("search", *policies, spent=2, journal=journal) == {"denied": rule}
    assert journal == {("step/1", "tool"): {"denied": rule}}


async def test_a_checking_step_reads_nothing_beyond_the_ledger():
    assert "denied" in await call("search", checking=True)
    assert await call("calculator", {"max_calls": 2}, checking=True, spent=1) == {"value": 2}


async def test_a_replay_needs_no_tool():
    journal = {}
    await call("calculator", journal=journal)
    assert await call("calculator", journal=journal, tools=[]) == {"value": 2}
    assert "no tool 'calculator'" in (await call("calculator", tools=[]))["error"]


@pytest.mark.parametrize("policy", [{"denny": []}, {"roles": {"a": {"max_calls": 1}}}, {"max_calls": -1}])
def test_a_mistyped_policy_is_refused(policy):
    with pytest.raises(ValidationError):
        Policy.model_validate(policy)


async def test_a_plugin_is_found_and_its_faults_are_results(install):
    install(PLUGIN)
    assert await call("echo", arguments={"say": {"a": 1}}, checking=True) == {"a": 1}
    assert "KeyError" in (await call("echo", arguments={}))["error"]
    assert "JSON object" in (await call("echo", arguments={"say": [1]}))["error"]
    assert "ValueError" in (await call("echo", arguments={"say": {"a": float("nan")}}))["error"]


@pytest.mark.parametrize("source", ["import absent_package", "class Echo: ...", PLUGIN.replace("ledger", "disk")])
async def test_a_broken_plugin_is_named_and_spares_the_built_in_tools(install, source):
    install(source)
    assert await call("calculator") == {"value": 2}
    with pytest.raises(InputError, match="plug-in 'echo'"):
        await call("echo")
