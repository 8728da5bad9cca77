"""What a user can say about a file of scores."""

from dataclasses import dataclass

from rationale.data.tables.questions import NO_FIELD
from rationale.options import option

PREDICTED = "predicted"


@dataclass(frozen=True, kw_only=True)
class ScoreChoices:
    """A field is given by its name or by a JMESPath. Whatever is None is found from the file."""

    field: str | None = option(
        None, f"The field with the scores, quotes or answers, or {NO_FIELD}.", rare=True
    )
    id_field: str | None = option(None, f"The field with the ids, or {NO_FIELD}.", rare=True)
    tokens_field: str | None = option(None, "The field with the system's own tokens.", rare=True)
    position_field: str | None = option(
        None, f"The field that puts a document's tokens in order, or {NO_FIELD}.", rare=True
    )
    prediction_field: str | None = option(
        None, "The field with the predicted label or the probabilities.", rare=True
    )
    records: str | None = option(None, "Where a JSON object holds the records.", rare=True)
    encoding: str | None = option(None, "The file's encoding, such as cp1251.", rare=True)
    labels: dict[str, str] = option(
        {},
        "The system's own label for a class, or several with | between.",
        flag="--label",
        metavar="CLASS=LABEL",
        rare=True,
    )
    shown_class: str | None = option(
        None,
        f"Whose scores are measured: a class's name, or {PREDICTED}.",
        label="Measure the scores for",
        flag="--class",
        rare=True,
    )


UNSAID = ScoreChoices()
