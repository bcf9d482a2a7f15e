"""200 items against a scripted endpoint that takes a second to reply."""

import math
import time

from tests.perf import workloads
from tests.perf.measuring import installation, row, timed_command
from tests.support.endpoint import ScriptedEndpoint


def slowly(request):
    time.sleep(1)
    return "Answer: B"


def measure():
    with installation() as site:
        site.run("import", "d", workloads.questions(site.home, 200))
        for concurrency in (8, 32):
            with ScriptedEndpoint(slowly) as endpoint:
                options = [*endpoint.options, "--label", f"at-{concurrency}", "--concurrency", concurrency]
                seconds = timed_command(site, "run", "d", *options).seconds
            assert len(endpoint.requests) == 200
            against = f"{seconds / math.ceil(200 / concurrency):.2f} of the ideal"
            row(f"`run` on 200 items, {concurrency} at a time", f"{seconds:.1f} s", against)
