"""What a real server keeps after it has shown many long responses."""

import psutil

from benchmarks import limits
from tests.support.datasets import write_table
from tests.support.raters import ScriptedRater

RESPONSES = 2000


def long_response(number):
    """About 20,000 characters. One emoji makes Python keep each of them in four bytes."""
    step = "**Step {0}.** It follows from \\(x_{{{0}}} = {1}\\). " + "The working goes on for a while. " * 28
    return f"This is response {number} 🚀.\n\n" + "\n\n".join(step.format(index, number) for index in range(20))


def resident(server):
    listener = psutil.Process(server.pid)
    return sum(process.memory_info().rss for process in [listener, *listener.children(recursive=True)])


def test_serving_long_responses_adds_little_memory(site, tmp_path):
    rows = [
        {"id": number, "claim": "It is one.", "sentence": f"This is response {number} 🚀.", "response": response}
        for number, response in enumerate(map(long_response, range(RESPONSES)))
    ]
    site.run("import", "d", write_table(tmp_path / "claims.csv", rows))
    link = site.study(name="s", dataset="d", practice=False, raters_per_item=1, items_per_rater=RESPONSES)
    site.serve()
    rater = ScriptedRater(link, over_http=True, htmx=True).start()
    before = resident(site.servers[0])
    for _ in range(RESPONSES):
        assert "<mark>This is response" in rater.page
        rater.post(answer="yes")
    added = (resident(site.servers[0]) - before) / limits.MB
    print(f"{added:.0f} MB added")
    assert rater.code and added < 50
