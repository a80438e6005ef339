"""The demo as `make demo` runs it, on the service in this process. test_processes.py runs `--github` on real ones."""

import tomllib
from contextlib import nullcontext

from debatebot_workers.demo import story


class InThisProcess:
    """In place of a `Deployment`."""

    url, log = "http://127.0.0.1", ""

    def __init__(self, bot, folder, variables, config):
        bot.configure(tomllib.loads(config), **{name.lower(): value for name, value in variables.items()})
        self._bot, self.redis = bot, bot.redis

    def deliver(self, tracker, deliveries):
        self._bot.deliver([(tracker, it) for it in deliveries])
        self._bot.settle()

    def is_idle(self):
        return True

    def wait_until(self, condition, seconds):
        assert any(condition() for _ in range(20))


def test_with_no_option_the_demo_ends_when_the_gate_opens(terminal, bot, monkeypatch):
    monkeypatch.setattr(story, "Deployment", lambda *given: nullcontext(InThisProcess(bot, *given)))
    monkeypatch.setattr(story.signal, "signal", lambda *_: None)  # its handler would outlast the test

    result = terminal.run("demo")

    assert result.code == 0, result.err
    before, _, after = result.out.partition("The gate is open.")
    assert before.index("debate:blocked") < before.index("C2 needs a reason") < before.index("debate:passed")
    assert after.strip().startswith("No model is configured")
