"""Fetching a remote repository into a cached bare clone."""

import shutil
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from debatebot.core.evidence import Repository
from debatebot_workers.scan.cache import locked
from debatebot_workers.scan.git import Git, ScanError
from debatebot_workers.scan.repositories import split_credentials

_HEAD, _BASE, _REVIEWED = "refs/scan/head", "refs/scan/base", "refs/scan/reviewed"
# printf is built into the shell, so the token is on no command line.
_CREDENTIAL_HELPER = """!f() { printf 'username=%s\\npassword=%s\\n' "$SCAN_USER" "$SCAN_PASSWORD"; }; f"""
# Makes a file's log and blame several times quicker. A huge history is indexed a part at each fetch.
_INDEX_HISTORY = ("commit-graph", "write", "--reachable", "--split", "--changed-paths", "--max-new-filters=50000")
_STALLED = (("http.lowSpeedLimit", "1"), ("http.lowSpeedTime", "120"))


def bare_repository(slot: Path) -> Git:
    clone = slot / "clone.git"
    with locked(slot / "create.lock"):
        if not clone.exists():
            draft = slot / "draft.git"
            shutil.rmtree(draft, ignore_errors=True)
            Git(slot).run("init", "--quiet", "--bare", "--template=", draft.name)
            draft.rename(clone)
    return Git(clone, variables={"GIT_DIR": str(clone)})


def fetch(repository: Repository, slot: Path) -> tuple[Git, str, str | None]:
    """The clone, the commit to read and the commit of the base."""
    clone = bare_repository(slot)
    with locked(slot / "fetch.lock"):
        for stale in (*clone.folder.glob("refs/scan/*.lock"), *clone.folder.glob("objects/info/**/*.lock")):
            stale.unlink()  # left by a worker that was killed
        commit, base = _fetch_together(clone, repository) or _fetch_apart(clone, repository)
        if repository.since and not clone.commit(repository.since.head):
            with suppress(ScanError):  # a force-push may have done away with it
                _fetch(clone, repository, repository.since.head, _REVIEWED)
        clone.ask(*_INDEX_HISTORY)
        return clone, commit, base


def _fetch_together(clone: Git, repository: Repository) -> tuple[str, str] | None:
    """A change's head and base, over one connection. None if either is lacking."""
    if not repository.base:
        return None
    head = repository.ref or repository.commit or "HEAD"
    try:
        _download(clone, repository, f"+{head}:{_HEAD}", f"+{repository.base}:{_BASE}")
    except ScanError:
        return None
    commit, base = clone.commit(repository.commit or _HEAD), clone.commit(_BASE)
    return (commit, base) if commit and base else None


def _fetch_apart(clone: Git, repository: Repository) -> tuple[str, str | None]:
    """Tries other ways to the head, and says what is lacking."""
    commit = _fetch_head(clone, repository)
    return commit, _fetch(clone, repository, repository.base, _BASE) if repository.base else None


def _fetch_head(clone: Git, repository: Repository) -> str:
    if not repository.commit:
        return _fetch(clone, repository, repository.ref or "HEAD", _HEAD)
    if clone.commit(_HEAD) == repository.commit:
        return repository.commit
    try:
        _fetch(clone, repository, repository.ref or repository.commit, _HEAD)
    except ScanError:
        if repository.ref:
            return _fetch(clone, repository, repository.commit, _HEAD)  # the branch may have been deleted
        _fetch(clone, repository, "HEAD", _HEAD)  # some servers give out only what a ref names
    return clone.commit(repository.commit) or _fetch(clone, repository, repository.commit, _HEAD)


def _fetch(clone: Git, repository: Repository, source: str, target: str) -> str:
    try:
        _download(clone, repository, f"+{source}:{target}")
    except ScanError as error:
        url = split_credentials(repository.url)[0]
        raise ScanError(_explain(repository.name, source, str(error).replace(url, repository.name))) from None
    if commit := clone.commit(target):
        return commit
    raise ScanError(f"{source} in {repository.name} is not a commit.")


def _download(clone: Git, repository: Repository, *refspecs: str) -> None:
    url, login = split_credentials(repository.url)
    token = repository.token.get_secret_value() if repository.token else login
    _online(clone, url, token).run("fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--", url, *refspecs)


def _online(clone: Git, url: str, token: str | None) -> Git:
    variables = {**clone.variables, "GIT_ALLOW_PROTOCOL": "https:http:ssh:git:file"}
    if not token or not url.lower().startswith(("https://", "http://")):
        return Git(clone.folder, _STALLED, variables)
    user, password = token.split(":", 1) if ":" in token else ("x-access-token", token)
    origin = "://".join(urlsplit(url)[:2])
    # The empty value drops the operator's helpers, which would save the token. Ours answers for this host alone.
    helpers = (("credential.helper", ""), (f"credential.{origin}.helper", _CREDENTIAL_HELPER))
    return Git(clone.folder, _STALLED + helpers, variables | {"SCAN_USER": user, "SCAN_PASSWORD": password})


def _explain(name: str, source: str, complaint: str) -> str:
    if "couldn't find remote ref HEAD" in complaint:
        return f"{name} is empty: its default branch has no commits."
    if "couldn't find remote ref" in complaint or "not our ref" in complaint:
        return f"{name} has no {source}. It may have been deleted, or replaced by a force-push."
    if "could not read Username" in complaint:
        return f"Can't fetch {name}: it is private or doesn't exist, and there is no token for its host."
    if "Authentication failed" in complaint:
        return f"Can't fetch {name}: its host refused the token. Check that it is current and may read the repository."
    return f"Can't fetch {name}: {complaint}"
