"""Notice a prompt that the server shortened to fit its context, as Ollama does without a word.

The only sign is the count of tokens that it reports. No tokenizer is at hand, so that count is held
against the fewest tokens that the prompt can have.
"""

import re
from collections.abc import Sequence

from rationale.systems.language_model.prompt import Message

_SMALLEST_CONTEXT = 2048  # tokens; a prompt of fewer bytes always fits
_FEWEST_BYTES_A_TOKEN = 2
# No token spans a space, and few span more than three Chinese or Japanese characters.
_AT_LEAST_A_TOKEN = re.compile(r"[\u3040-\u9fff]{1,3}|[^\s\u3040-\u9fff]+")


def shortened(prompts: Sequence[Sequence[Message]], tokens_read: Sequence[int]) -> list[bool]:
    """Say of each prompt whether the model read only part of it. A count of 0 is unknown."""
    counted = [
        ("\n".join(each["content"] for each in prompt[:-1]), prompt[-1]["content"], tokens)
        for prompt, tokens in zip(prompts, tokens_read, strict=True)
    ]
    # What the examples take is best known from the prompt with the shortest document after them.
    of_examples: dict[str, int] = {}
    for examples, last, tokens in sorted(counted, key=lambda each: len(each[1])):
        if examples and tokens and examples not in of_examples:
            measured = tokens - len(last.encode()) // _FEWEST_BYTES_A_TOKEN
            of_examples[examples] = max(_fewest_tokens(examples), measured)
    return [
        len((examples + last).encode()) > _SMALLEST_CONTEXT
        and 0 < tokens < of_examples.get(examples, 0) + _fewest_tokens(last)
        for examples, last, tokens in counted
    ]


def _fewest_tokens(text: str) -> int:
    return len(_AT_LEAST_A_TOKEN.findall(text))
