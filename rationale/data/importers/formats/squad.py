"""SQuAD and CUAD: a document for each question, with its context as the text.

They are turned into a table with a row for each question.
"""

from collections.abc import Iterator, Mapping
from typing import Any


def recognises(row: Mapping[str, Any]) -> bool:
    paragraphs = row.get("paragraphs")
    return isinstance(paragraphs, list) and any(
        isinstance(each, dict) and "qas" in each for each in paragraphs[:1]
    )


def rows(article: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    for paragraph in article["paragraphs"]:
        for question in paragraph["qas"]:
            yield {
                "id": question.get("id"),
                "text": paragraph["context"],
                "question": question["question"],
                "evidence": question.get("answers"),
                "title": article.get("title"),
            }
