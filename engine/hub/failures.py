"""Why a download from the hub failed, and what to do about it."""

import os
from contextlib import suppress
from urllib.parse import urlsplit

from huggingface_hub import HfApi, is_offline_mode
from huggingface_hub.errors import GatedRepoError, LocalEntryNotFoundError

from nlplab.engine.data.catalogue import TIMEOUT
from nlplab.engine.errors import InputError, RunError, quoted
from nlplab.engine.files import reason

REFUSALS = (401, 403, 404)  # the hub does not tell a private model from a missing one


def explained(error: Exception, api: HfApi, repository: str, revision: str | None) -> Exception:
    if isinstance(error, LocalEntryNotFoundError) and isinstance(error.__cause__, Exception):
        error = error.__cause__  # the client looked in its cache after the real failure
    host = urlsplit(api.endpoint).netloc.rpartition("@")[2] or api.endpoint
    by_hand = f"copy the folder of {repository} to this machine, and name that instead."
    if isinstance(error, GatedRepoError):
        return InputError(f"{repository} is gated. Accept its terms on {host}, and set HF_TOKEN.")
    # The client's HTTP library, and so the kind of error, has changed between versions.
    status = getattr(getattr(error, "response", None), "status_code", None)
    if status in REFUSALS:
        if revision and _exists(api, repository):
            return InputError(f"{repository} has no revision {quoted(revision)}.")
        return InputError(f"{host} has no open model called {repository}.")
    if is_offline_mode():
        return RunError(f"{repository} is not on this machine. Unset HF_HUB_OFFLINE, or {by_hand}")
    if isinstance(error, ImportError) and "socks" in str(error).lower():
        return RunError(
            f"A SOCKS proxy is set, and downloading {repository} through it needs a library: pip "
            "install socksio. Or unset the proxy, and set HF_ENDPOINT to a mirror's address."
        )
    cause = (reason(error) or type(error).__name__).splitlines()[0].rstrip(".")
    mirror = "Check HF_ENDPOINT" if "HF_ENDPOINT" in os.environ else "Set HF_ENDPOINT to a mirror"
    return RunError(f"Cannot download {repository} from {host}: {cause}. {mirror}, or {by_hand}")


def _exists(api: HfApi, repository: str) -> bool:
    with suppress(Exception):
        api.model_info(repository, timeout=TIMEOUT)
        return True
    return False
