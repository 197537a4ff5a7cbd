"""In a browser: from a click on "Next iteration" to the updated plot, against a bare Plotly.react of the same points.

python -m benchmarks.page [click] [leak]
"""

import sys
import tempfile

import numpy as np
from playwright.sync_api import Page, sync_playwright

from benchmarks.server import as_csv, new_session
from benchmarks.timing import blobs, print_header, print_row
from tests.live import Client, Server, launch_browser

# Both are timed until Plotly has drawn. A bare plot has no hover text, labels, theme or page around it.
CLICK_AND_BARE = """async () => {
    const settle = () => new Promise((resolve) => setTimeout(resolve, 900));
    await settle();
    let began = performance.now();
    const drawn = new Promise((resolve) => scatter.once("plotly_react", resolve));
    next.click();
    await drawn;
    const ours = performance.now() - began;
    const bare = async (id, traces) => {
        await settle();
        const plot = (window[id] ??= document.body.appendChild(document.createElement("div")));
        const data = traces.map(({ type, mode, x, y, z, marker }) => structuredClone({ type, mode, x, y, z, marker }));
        const layout = { width: scatter.clientWidth, height: scatter.clientHeight, showlegend: false };
        began = performance.now();
        await Plotly.react(plot, data, layout);
        return performance.now() - began;
    };
    const rows = scatter.data.filter(({ name }) => name.startsWith("Cluster "));
    return [ours, await bare("samePoints", scatter.data), await bare("rowsAlone", rows)];
}"""
COUNT_CONTEXTS = """{
    window.canvases = new WeakSet();
    window.n_contexts = 0;
    const getContext = HTMLCanvasElement.prototype.getContext;
    HTMLCanvasElement.prototype.getContext = function (kind, ...more) {
        if (kind.includes("webgl") && !canvases.has(this)) n_contexts += Boolean(canvases.add(this));
        return getContext.call(this, kind, ...more);
    };
}"""
STEPS = """async (n) => {
    for (let i = 0; i < n; i++) {
        const drawn = new Promise((resolve) => scatter.once("plotly_react", resolve));
        (next.ariaDisabled === "true" ? reseed : next).click();
        await drawn;
        await new Promise(requestAnimationFrame);
    }
}"""


def open_session(page: Page, server: Server, n_rows: int) -> None:
    client = Client(server)
    session = new_session(client, client.upload(as_csv(blobs(n_rows, 3, 6))), 6, init="random")
    page.context.add_cookies([{"name": each.name, "value": each.value, "url": server.url} for each in client.cookies])
    page.goto(f"{server.url}/{session}")
    page.locator("#verdict strong").wait_for(timeout=300_000)


def click(page: Page, server: Server) -> None:
    print_header("Rows", "Click to plot, ms", "Bare, same points, ms", "Ratio", "Bare, rows alone, ms", "Ratio")
    for n_rows in 20_000, 1_000_000:
        open_session(page, server, n_rows)
        ours, bare, rows = np.median([page.evaluate(CLICK_AND_BARE) for _ in range(11)][2:], axis=0)
        print_row(f"{n_rows:,}", round(ours), round(bare), f"{ours / bare:.2f}", round(rows), f"{ours / rows:.2f}")


def leak(page: Page, server: Server) -> None:
    page.emulate_media(reduced_motion="reduce")
    page.add_init_script(COUNT_CONTEXTS)
    open_session(page, server, 1000)
    tools = page.context.new_cdp_session(page)
    print_header("Steps", "Heap, MB", "DOM nodes", "WebGL contexts ever made")
    for n in range(100, 501, 100):
        page.evaluate(STEPS, 100)
        tools.send("HeapProfiler.collectGarbage")
        heap, nodes = tools.send("Runtime.getHeapUsage")["usedSize"], tools.send("Memory.getDOMCounters")["nodes"]
        print_row(n, f"{heap / 1e6:.1f}", nodes, page.evaluate("() => n_contexts"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Server(folder) as running, sync_playwright() as playwright:
        browser = launch_browser(playwright)
        for name in sys.argv[1:] or ("click", "leak"):
            with browser.new_context(viewport={"width": 1366, "height": 768}) as context:
                {"click": click, "leak": leak}[name](context.new_page(), running)
