"""Read a line of OpenAI's or Anthropic's batch results."""

import json
from typing import Any

from rationale.data.scores.answers import Answer, parse

_CUT_OFF = ("length", "max_output_tokens", "max_tokens", "model_context_window_exceeded")


def answers_in(record: dict[str, Any]) -> list[Answer] | None:
    """Return the line's answers, or its failure as one, or None if it is no such line."""
    match record if "custom_id" in record else None:
        case {"response": {"body": {"choices": [*choices]}}}:  # chat, or plain completions
            return [_answer(_parts(each), each.get("finish_reason")) for each in choices]
        case {"response": {"body": {"output": [_, *_] as items} as body}}:  # the Responses API
            messages = [each["content"] for each in items if each["type"] == "message"]
            reason = (body.get("incomplete_details") or {}).get("reason")
            return [_answer(messages[-1] if messages else items, reason)]
        case {"result": {"message": {"content": parts} as message}}:
            return [_answer(parts, message.get("stop_reason"))]
        case (
            {"error": {"code": cause}}
            | {"response": {"body": {"error": {"message": cause}}}}
            | {"response": {"status_code": cause}}
            | {"result": {"error": {"error": {"message": cause}}}}
            | {"result": {"type": cause}}  # expired or canceled
        ):
            return [Answer(failure=str(cause))]
    return None


def _parts(choice: dict[str, Any]) -> Any:
    message = choice.get("message") or {"content": choice.get("text")}
    calls = [call.get("function", {}) for call in message.get("tool_calls") or ()]
    return calls or message.get("content") or message.get("refusal") or ""


def _answer(parts: str | list[dict[str, Any]], stop_reason: str | None) -> Answer:
    """Read a message's text and the arguments of the tools that it calls, but not its thinking."""
    text = parts if isinstance(parts, str) else "".join(map(_text, parts))
    if stop_reason in ("content_filter", "refusal"):
        return Answer(failure=stop_reason)
    return Answer(text=text, cut_off=True) if stop_reason in _CUT_OFF else parse(text)


def _text(part: dict[str, Any]) -> str:
    if part.get("type") == "tool_use":
        return json.dumps(part["input"])
    return str(part.get("text") or part.get("arguments") or part.get("refusal") or "")
