"""Running git so that it asks nothing and executes nothing that a repository names."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from subprocess import PIPE, Popen, TimeoutExpired

from debatebot.core.base import DebatebotError
from debatebot.core.redaction import redact

_TIMEOUT_SECONDS = 1800
_CONFIG = (
    ("core.hooksPath", os.devnull),
    ("core.fsmonitor", "false"),
    ("gc.autoDetach", "false"),
    ("safe.directory", "*"),  # a mounted folder often has another owner, and we run nothing from its config
)
_ENVIRONMENT = {
    "GIT_ALLOW_PROTOCOL": "",
    "GIT_ASKPASS": "",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
    "SSH_ASKPASS_REQUIRE": "never",
}
# The operator's way of reaching a host is kept. GIT_DIR, GIT_TRACE and the like are not.
_INHERITED = ("GIT_SSH", "GIT_SSL_", "GIT_EXEC_PATH", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM")


class ScanError(DebatebotError):
    """A repository can't be read. The message says why."""


class _Process(Popen[bytes]):
    def wait(self, timeout: float | None = None) -> int:
        """Git's pipes close only as it ends. With a limit, Popen would poll, and sleep 1 ms after most commands."""
        return super().wait()


@dataclass(frozen=True)
class Git:
    folder: Path
    config: tuple[tuple[str, str], ...] = ()
    variables: Mapping[str, str] = field(default_factory=dict, repr=False)

    def run(self, *arguments: str, stdin: bytes = b"", fine: tuple[int, ...] = (0,)) -> bytes:
        """Raises ScanError with git's own complaint, unless its exit status is `fine`."""
        try:
            process = _Process(
                ["git", "-C", str(self.folder), *arguments],
                stdin=PIPE,
                stdout=PIPE,
                stderr=PIPE,
                env=self._environment(),
                start_new_session=_has_terminal(),  # or ssh could prompt. A worker's git stays in the worker's group.
            )
        except FileNotFoundError as error:
            raise ScanError("git is not installed, or is not on PATH.") from error
        with process:
            try:
                output, stderr = process.communicate(stdin, _TIMEOUT_SECONDS)
            except TimeoutExpired:
                raise ScanError(f"git {arguments[0]} took more than {_TIMEOUT_SECONDS // 60} minutes.") from None
            finally:
                process.kill()  # unless it has ended
        if process.returncode not in fine:
            raise ScanError(_complaint(stderr) or f"git {arguments[0]} ended with status {process.returncode}.")
        return output

    def ask(self, *arguments: str) -> str | None:
        """The output of a command for which failing is an answer."""
        try:
            return os.fsdecode(self.run(*arguments)).removesuffix("\n")
        except ScanError:
            return None

    def commit(self, name: str) -> str | None:
        return self.ask("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")

    def without_filters(self) -> "Git":
        """Looking at a work tree would run the clean filters that the folder's config names."""
        filters = (self.ask("config", "--name-only", "--get-regexp", r"^filter\.") or "").splitlines()
        return replace(self, config=(*self.config, *((key, "") for key in filters)))

    def _environment(self) -> dict[str, str]:
        kept = {k: v for k, v in os.environ.items() if not k.startswith("GIT_") or k.startswith(_INHERITED)}
        config = (*_CONFIG, *self.config)
        for n, (key, value) in enumerate(config):
            kept |= {f"GIT_CONFIG_KEY_{n}": key, f"GIT_CONFIG_VALUE_{n}": value}
        return {**kept, **_ENVIRONMENT, **self.variables, "GIT_CONFIG_COUNT": str(len(config))}


def _has_terminal() -> bool:
    try:
        os.close(os.open("/dev/tty", os.O_RDONLY))
    except OSError:
        return False
    return True


def _complaint(stderr: bytes) -> str:
    lines = [line.strip() for line in stderr.decode(errors="replace").splitlines()]
    causes = [line.removeprefix("fatal: ").removeprefix("error: ") for line in lines if line and line[:5] != "hint:"]
    return redact(" ".join(causes[:2]))[:400]
