"""Why a download from the hub failed, and what to do about it."""

import os
from contextlib import suppress
from urllib.parse import urlsplit

from huggingface_hub import HfApi, is_offline_mode
from huggingface_hub.errors import GatedRepoError, LocalEntryNotFoundError

from nlplab.engine.data.catalogue import TIMEOUT
from nlplab.engine.errors import InputError, RunError, quoted
from nlplab.engine.files import reason
from nlplab.engine.messages import _

REFUSALS = (401, 403, 404)  # the hub does not tell a private model from a missing one


def explained(error: Exception, api: HfApi, repository: str, revision: str | None) -> Exception:
    if isinstance(error, LocalEntryNotFoundError) and isinstance(error.__cause__, Exception):
        error = error.__cause__  # the client looked in its cache after the real failure
    host = urlsplit(api.endpoint).netloc.rpartition("@")[2] or api.endpoint
    message = _("copy the folder of {repository} to this machine, and name that instead.")
    by_hand = message.format(repository=repository)
    if isinstance(error, GatedRepoError):
        message = _("{repository} is gated. Accept its terms on {host}, and set HF_TOKEN.")
        return InputError(message.format(repository=repository, host=host))
    # The client's HTTP library, and so the kind of error, has changed between versions.
    status = getattr(getattr(error, "response", None), "status_code", None)
    if status in REFUSALS:
        if revision and _exists(api, repository):
            message = _("{repository} has no revision {revision}.")
            return InputError(message.format(repository=repository, revision=quoted(revision)))
        return InputError(
            _("{host} has no open model called {repository}.", host=host, repository=repository)
        )
    if is_offline_mode():
        message = _("{repository} is not on this machine. Unset HF_HUB_OFFLINE, or {by_hand}")
        return RunError(message.format(repository=repository, by_hand=by_hand))
    if isinstance(error, ImportError) and "socks" in str(error).lower():
        message = _(
            "A SOCKS proxy is set, and downloading {repository} through it needs a library: pip "
            "install socksio. Or unset the proxy, and set HF_ENDPOINT to a mirror's address."
        )
        return RunError(message.format(repository=repository))
    cause = (reason(error) or type(error).__name__).splitlines()[0].rstrip(".")
    mirror = (
        _("Check HF_ENDPOINT") if "HF_ENDPOINT" in os.environ else _("Set HF_ENDPOINT to a mirror")
    )
    message = _("Cannot download {repository} from {host}: {cause}. {mirror}, or {by_hand}")
    advice = {"mirror": mirror, "by_hand": by_hand}
    return RunError(message.format(repository=repository, host=host, cause=cause, **advice))


def _exists(api: HfApi, repository: str) -> bool:
    with suppress(Exception):
        api.model_info(repository, timeout=TIMEOUT)
        return True
    return False
