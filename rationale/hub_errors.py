"""Say why the Hugging Face hub did not give a model, a dataset or a run."""

from collections.abc import Iterator

from rationale.errors import RationaleError


def explained(error: BaseException, repository: str) -> RationaleError | None:
    """Return a message for a failed download, or None if the hub had no part in the failure.

    Libraries wrap the hub's errors in their own, so the whole chain of causes is searched.
    """
    from huggingface_hub import errors

    causes = list(_causes(error))
    statuses = [each.response.status_code for each in causes if type(each) is errors.HfHubHTTPError]

    def caused_by(*kinds: type[BaseException]) -> bool:
        return any(isinstance(each, kinds) for each in causes)

    if caused_by(errors.GatedRepoError):
        said = (
            f"{repository} is gated. Accept its terms on its page on the Hugging Face hub, and "
            "then sign in with: hf auth login"
        )
    elif 429 in statuses:
        said = (
            f"The hub is limiting this machine's requests, so {repository} was not fetched. Wait "
            "some minutes, or raise the limit by signing in with: hf auth login"
        )
    elif caused_by(errors.RevisionNotFoundError):
        said = f"The hub no longer has the wanted revision of {repository}. Ask its owners."
    elif caused_by(errors.RepositoryNotFoundError, errors.HFValidationError):
        said = (
            f"{repository} is neither a path on this machine nor a public repository on the hub. "
            "Check its spelling. If it is private, sign in with: hf auth login"
        )
    elif 401 in statuses or 403 in statuses:
        said = f"The hub refused your token for {repository}. Sign in again with: hf auth login"
    elif statuses:
        said = f"The hub answered {statuses[0]} when asked for {repository}. Try again later."
    elif caused_by(errors.LocalEntryNotFoundError, errors.OfflineModeIsEnabled):
        said = (
            f"{repository} is not on this machine, and the hub cannot be reached. Check its "
            "spelling and the network, and that HF_HUB_OFFLINE is not set."
        )
    else:
        return None
    return RationaleError(said)


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__ or error.__context__
