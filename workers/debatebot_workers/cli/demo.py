"""`debatebot demo`."""


def demo() -> None:
    """Watch a whole debate, and open its gate. Needs no account."""
    from debatebot_workers.demo.story import run_demo

    run_demo()
