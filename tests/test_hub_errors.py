from unittest.mock import Mock

import huggingface_hub
import pytest
from huggingface_hub import errors

from rationale import hub_errors
from rationale.errors import RationaleError
from rationale.workspace import transfer


def answer(kind, status):
    return kind("Refused", response=Mock(status_code=status, headers={}))


@pytest.mark.parametrize(
    ("kind", "status", "cause"),
    [
        (errors.GatedRepoError, 403, "a-lab/a-run is gated. Accept its terms"),
        (errors.HfHubHTTPError, 429, "limiting this machine's requests"),
        (errors.RepositoryNotFoundError, 401, "Check its spelling. If it is private"),
        (errors.HfHubHTTPError, 503, "answered 503"),
    ],
)
def test_the_hubs_reason_is_named_even_under_another_error(monkeypatch, kind, status, cause):
    def download(*arguments, **options):
        raise errors.LocalEntryNotFoundError("Not in the cache") from answer(kind, status)

    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    with pytest.raises(RationaleError, match=cause):
        transfer.locate("a-lab/a-run")


def test_an_error_of_another_origin_is_not_blamed_on_the_hub():
    assert hub_errors.explained(OSError("Bad weights"), "a-lab/a-run") is None
