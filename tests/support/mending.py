"""A person at the floor editor, who points in the floor's metres and counts their actions."""

DOUBLE_CLICK = 450  # ms after which a second click at one place is a click of its own


class Mender:
    """An action is a click, tap, drag or key that picks or commands. Panning and zooming are none."""

    def __init__(self, visitor, *, touch=False):
        self.visitor, self.page, self.touch = visitor, visitor.page, touch
        self.actions, self._clicked = 0, None

    def open(self, id, **parameters):
        self.visitor.open("floor", id=id, **parameters).wait_for_selector(".layers[data-box]")
        return self

    def pixel(self, x, y):
        """Where a point of the floor is on the screen."""
        return self.page.locator(".layers").evaluate(
            """(layers, [x, y]) => {
              layers.closest(".stage").scrollIntoView({ block: "nearest" });
              const [x0, y0, x1, y1] = layers.dataset.box.split(" ").map(Number);
              const { left, top, width, height } = layers.getBoundingClientRect();
              return [left + (width * (x - x0)) / (x1 - x0), top + (height * (y1 - y)) / (y1 - y0)];
            }""",
            [x, y],
        )

    def click(self, x, y):
        if self._clicked == (x, y):
            self.page.wait_for_timeout(DOUBLE_CLICK)
        self._clicked = x, y
        (self.page.touchscreen.tap if self.touch else self.page.mouse.click)(*self.pixel(x, y))
        return self._acted()

    def double_click(self, x, y):
        self.page.mouse.dblclick(*self.pixel(x, y))
        return self._acted()

    def drag(self, start, end, *, shift=False):
        mouse, keyboard = self.page.mouse, self.page.keyboard
        start, end = self.pixel(*start), self.pixel(*end)
        mouse.move(*start)
        if shift:
            keyboard.down("Shift")
        mouse.down()
        mouse.move(*end, steps=4)
        mouse.up()
        if shift:
            keyboard.up("Shift")
        return self._acted()

    def swipe(self, *fingers):
        """Move some fingers at once, each from a start to an end. Only Chromium can."""
        paths = [[complex(*self.pixel(*point)) for point in finger] for finger in fingers]
        screen = self.page.context.new_cdp_session(self.page)
        for kind, share in [("touchStart", 0), *(("touchMove", n / 4) for n in range(1, 5))]:
            points = [start + share * (end - start) for start, end in paths]
            touches = [{"x": each.real, "y": each.imag, "id": n} for n, each in enumerate(points)]
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": touches})
        screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        self.page.wait_for_selector(".leaflet-zoom-anim", state="detached")
        return self._acted()

    def press(self, name):
        """A button, by its label or a pattern of it."""
        button = self.page.get_by_role("button", name=name, exact=True).first
        (button.tap if self.touch else button.click)()
        return self._acted()

    def keys(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self._acted()
        return self

    def counts(self):
        """The bedroom counts that the panel shows, sorted."""
        return sorted(self.page.locator(".flats p > b").all_inner_texts())

    def picked(self):
        return self.page.locator(".work .picked").count()

    def outcome(self):
        return self.page.locator(".outcome").inner_text()

    def _acted(self):
        self.actions += 1
        self.visitor.settled()
        return self
