"""Real touches, sent through DevTools, so that the browser's own scrolling and zooming take part."""

import time

STEPS = 6
FRAME_SECONDS = 0.016
REST_SECONDS = 0.45


class Fingers:
    def __init__(self, page):
        self.page = page
        self.devtools = page.context.new_cdp_session(page)
        self.clock = 0

    def send(self, kind, points):
        """A gesture keeps its own time, so that a slow machine does not turn a swipe into a long press."""
        self.clock += FRAME_SECONDS
        touches = [{"x": x, "y": y, "id": number} for number, (x, y) in enumerate(points)]
        self.devtools.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": touches, "timestamp": self.clock})

    def land(self, *points):
        """One after another, as fingers do."""
        self.clock = max(self.clock, time.time())
        for count in range(1, len(points) + 1):
            self.send("touchStart", points[:count])

    def rest(self):
        self.page.wait_for_timeout(REST_SECONDS * 1000)
        self.clock += REST_SECONDS

    def slide(self, starts, ends):
        for step in range(1, STEPS + 1):
            share = step / STEPS
            paths = zip(starts, ends, strict=True)
            self.send("touchMove", [(x + (to_x - x) * share, y + (to_y - y) * share) for (x, y), (to_x, to_y) in paths])

    def lift(self):
        self.send("touchEnd", [])
        self.page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")

    def tap(self, point):
        self.land(point)
        self.lift()

    def stroke(self, start, end):
        self.land(start)
        self.rest()
        self.slide([start], [end])
        self.lift()

    def swipe(self, start, end):
        self.land(start)
        self.slide([start], [end])
        self.rest()  # or the page would glide on
        self.lift()

    def pinch(self, middle, apart, to_apart, to_middle=None):
        x, y = middle
        to_x, to_y = to_middle or middle
        starts = [(x - apart / 2, y), (x + apart / 2, y)]
        self.land(*starts)
        self.slide(starts, [(to_x - to_apart / 2, to_y), (to_x + to_apart / 2, to_y)])
        self.lift()

    def scroll(self, start, end):
        self.pinch(start, 60, 62, end)
