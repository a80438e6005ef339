from debatebot_workers.cli import main

main()
