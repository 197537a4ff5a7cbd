"""The page as a test drives it."""

from urllib.parse import urlsplit

from playwright.sync_api import expect

from tests.live import until


class Workbench:
    def __init__(self, page, origin):
        self.page, self.faults = page, []
        page.on("pageerror", lambda error: self.faults.append(error.stack))
        page.on("console", lambda entry: "Content Security Policy" in entry.text and self.faults.append(entry.text))
        ours = (origin, "blob:", "data:")
        page.on("request", lambda request: request.url.startswith(ours) or self.faults.append(request.url))

    def open(self, path):
        self.page.goto(path)
        return self.drawn()

    def choose(self, content, name="table.csv"):
        self.page.goto("/")
        content = content.encode() if isinstance(content, str) else content
        self.page.set_input_files("#file", {"name": name, "mimeType": "text/csv", "buffer": content})

    def upload(self, content, name="table.csv"):
        self.choose(content, name)
        return self.drawn()

    def drawn(self):
        self.page.wait_for_function("() => document.getElementById('scatter')?.data?.length > 0")
        return self

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).first.click()

    def says(self, text, where="#story"):
        expect(self.page.locator(where)).to_contain_text(text)

    def view(self, name):
        self.press(name)
        expect(self.page.locator("#workbench")).to_have_attribute("data-view", name.lower())

    def tab(self, name):
        if self.page.get_by_role("tab", name=name, exact=True).is_hidden():
            self.view("Segments" if self.page.locator("#next").is_visible() else "Steps")
        self.page.get_by_role("tab", name=name, exact=True).click()
        self.page.locator("#panel").scroll_into_view_if_needed()
        expect(self.page.locator("#panel")).to_have_attribute("aria-busy", "false")
        expect(self.page.locator("#panel progress:visible")).to_have_count(0)

    def traces(self, plot="scatter"):
        """Each trace's type and points, by its name."""
        return self.page.evaluate(
            """(id) => Object.fromEntries((document.getElementById(id).data ?? []).map((t) =>
                [t.name, { type: t.type, x: [...t.x], y: [...t.y], symbol: t.marker?.symbol }]))""",
            plot,
        )

    def sizes(self):
        return [len(trace["x"]) for name, trace in self.traces().items() if name.startswith("Cluster ")]

    def names(self):
        return self.page.locator(".cluster textarea").evaluate_all("fields => fields.map((field) => field.value)")

    def field(self, label):
        return self.page.locator("#dialog").get_by_label(label, exact=True)

    def in_use(self, setting, value):
        until(lambda: self.api()[setting] == value)
        expect(self.page.locator("#dialog")).to_be_hidden()

    def api(self, path=""):
        """What the API says of the session on screen."""
        return self.page.request.get(f"/api{urlsplit(self.page.url).path}{path}").json()

    def place_by_hand(self):
        """The editor's line takes room from the plot, which is drawn again a frame later."""
        self.press("Place by hand")
        expect(self.page.locator(".handle")).to_have_count(3)
        until(lambda: self.page.evaluate("Math.abs(scatter._fullLayout.height - scatter.clientHeight) <= 1"))

    def click_point(self, plot, index, by_touch=False, trace=0):
        point = self.page.locator(f"{plot} .scatterlayer .trace").nth(trace).locator(".point").nth(index)
        point.scroll_into_view_if_needed()
        box = point.bounding_box()
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        self.page.touchscreen.tap(x, y) if by_touch else self.page.mouse.click(x, y, delay=20)

    def download(self, role, name):
        with self.page.expect_download() as download:
            self.page.get_by_role(role, name=name, exact=True).click()
        return download.value.path().read_bytes()
