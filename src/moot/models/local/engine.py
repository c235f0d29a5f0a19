"""The program that holds the model: one JSON request a line on stdin, one JSON reply a line on stdout.

It is a process of its own because native code that stalls or crashes cannot be stopped from a thread. It runs as a
script, and imports nothing of Moot's.
"""

import ctypes
import faulthandler
import json
import os
import signal
import sys
from typing import Any

IDLE_SECONDS = 900
CACHED_PREFIXES = 4
_PR_SET_PDEATHSIG = 1


def main(folder: str, quantisation: str, parent: int, load_seconds: float) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        if os.getppid() != parent:
            return
    replies = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(2, 1)  # The library logs to stdout.

    def send(reply: dict[str, Any]) -> None:
        print(json.dumps(reply), file=replies, flush=True)
        _end_after(IDLE_SECONDS)

    _end_after(load_seconds)
    try:
        import mistralrs

        library: Any = mistralrs  # Its stubs declare the variants of `Which` in a way that cannot be called.
        model = library.Runner(
            which=library.Which.Plain(model_id=folder),
            in_situ_quant=quantisation,
            max_seqs=1,
            prefix_cache_n=CACHED_PREFIXES,
            token_source="none",
        )
    except (ImportError, ValueError, RuntimeError) as error:
        send({"error": str(error)})
        return
    send({})
    for line in sys.stdin:
        asked = json.loads(line)
        _end_after(asked.pop("seconds"))
        try:
            request = library.ChatCompletionRequest(model="default", enable_thinking=False, **asked)
            send(_reply(model.send_chat_completion_request(request)))
        except (ValueError, RuntimeError) as error:
            send({"error": str(error)})


def _end_after(seconds: float) -> None:
    """This watchdog needs no interpreter lock, so it also ends a stalled process whose parent is gone."""
    faulthandler.dump_traceback_later(seconds, exit=True)


def _reply(response: Any) -> dict[str, Any]:
    choice = response.choices[0]
    first = choice.logprobs.content[0].top_logprobs if choice.logprobs and choice.logprobs.content else ()
    return {
        "text": choice.message.content or "",
        "cut_off": choice.finish_reason == "length",
        "first_tokens": [(token.bytes or "", token.logprob) for token in first],
        "input_tokens": response.usage.prompt_tokens,
        "output_tokens": response.usage.completion_tokens,
    }


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], int(sys.argv[3]), float(sys.argv[4]))
    os._exit(0)  # The library's threads are not waited for.
