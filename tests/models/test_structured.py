import pytest

from moot.models.ports import ChatReply, ChatRequest, ModelError
from moot.models.structured import ask

pytestmark = pytest.mark.anyio

SCHEMA = {"type": "object", "properties": {"vote": {"type": "string"}}}
STAY, MOVE = '{"vote": "stay"}', '{"vote": "move"}'


class Says:
    def __init__(self, text):
        self.text = text

    async def request(self, request):
        return ChatReply(text=self.text)


async def parsed(text):
    return await ask(Says(text), ChatRequest(task="ballot", shared="", prompt="", schema=SCHEMA), dict)


@pytest.mark.parametrize(
    "text",
    [
        f"```json\n{STAY}\n```",
        f"```{STAY}```",
        f"Here it is:\n```JSON\n{STAY}\n```\nAnything else?",
        f"<think>\nPerhaps\n{MOVE}\n</think>\n{STAY}",
        f"Perhaps\n{MOVE}\n</think>{STAY}",
    ],
)
async def test_thoughts_and_chatter_around_a_reply_are_passed_over(text):
    assert await parsed(text) == {"vote": "stay"}


@pytest.mark.parametrize(
    "text", [f"{STAY}\n{MOVE}", f"<think>\n{MOVE}", f"Hm\n{MOVE}\n</think>I pass.", f"I will not say {MOVE}."]
)
async def test_a_draft_a_mention_or_two_answers_are_no_vote(text):
    with pytest.raises(ModelError, match="not JSON"):
        await parsed(text)
