"""Training as the window's child process, at a low priority.

It reads `train`'s arguments as JSON, and prints a line of JSON for each piece of news. With no
`output` it only reports on the takes. When its reader goes, the next line fails, which cancels it.
"""

import json
import sys
from contextlib import suppress

from livegroove.errors import LivegrooveError
from livegroove.ports.priority import give_way


def main() -> None:
    request = json.loads(sys.stdin.buffer.read())
    if "output" in request:
        give_way()
    from livegroove.trainer.adapting.takes import read_takes
    from livegroove.trainer.adapting.verb import train

    def tell(**news: object) -> None:
        print(json.dumps(news), flush=True)

    with suppress(BrokenPipeError):
        try:
            if "output" in request:
                trained = train(
                    **request,
                    on_report=lambda takes: tell(report=str(takes)),
                    on_progress=lambda now: tell(share=now.share, left=str(now)),
                )
                tell(done=trained.findings)
            else:
                takes = read_takes(**request)
                tell(report=str(takes))
                takes.check()
                tell(done="")
        except LivegrooveError as error:
            tell(error=str(error))


if __name__ == "__main__":
    main()
