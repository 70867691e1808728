"""`python -m livegroove` is the `livegroove` command."""

from livegroove.cli import main

if __name__ == "__main__":
    main()
