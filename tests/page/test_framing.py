"""A sample inside a course's page. To a browser, `localhost` and 127.0.0.1 are two sites."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from playwright.sync_api import expect

from tests.live import Server


def test_a_named_site_can_frame_a_sample_and_its_visitor_can_step(browser, tmp_path):
    (site := tmp_path / "site").mkdir()
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=site)) as course:
        threading.Thread(target=course.serve_forever, daemon=True).start()
        address = f"http://localhost:{course.server_port}"
        with Server(tmp_path / "data", workers=1, frame_ancestors=address) as server, browser.new_context() as context:
            (site / "index.html").write_text(f'<iframe src="{server.url}/samples/iris" width=1200 height=700></iframe>')
            page = context.new_page()
            page.goto(address)
            frame = page.frame_locator("iframe")
            expect(frame.get_by_text("Iteration 0").first).to_be_visible(timeout=60_000)
            frame.get_by_role("button", name="Next iteration").click()
            expect(frame.get_by_text("Iteration 1").first).to_be_visible(timeout=60_000)
        course.shutdown()
