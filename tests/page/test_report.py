"""The downloaded report, opened from disk."""

import numpy as np
import pandas as pd

from lloydlab import cluster

MARKUP = '<a href="x">a</a></script>'


def test_the_report_draws_offline_and_keeps_text_as_text(browser, tmp_path):
    values = np.random.default_rng(0).normal(size=(90, 3)) + np.arange(90)[:, None] // 30 * 6
    frame = pd.DataFrame(values, columns=["<img src=x>", "$b$", "{{ 7 * 7 }}"]).assign(
        kind=["<b>x</b>"] * 30 + ["y"] * 60
    )
    frame.to_csv(tmp_path / "<i>.csv", index=False)
    cluster(tmp_path / "<i>.csv", seed=41).named(MARKUP).save(tmp_path / "report.html")

    with browser.new_context() as context:
        page, requests, faults = context.new_page(), [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.goto((tmp_path / "report.html").as_uri())
        page.wait_for_selector("#scatter canvas", state="attached")
        assert page.locator(".figure:has(.modebar)").count() == page.locator(".figure").count() == 10
        assert page.title() == "3 segments of 90 rows: <i>.csv"
        assert page.locator("main").locator("a, img, b, i").count() == 0
        assert all(
            text in page.text_content("#heat_map") for text in ("</script>", "<img src=x>", "$b$", "{{ 7 * 7 }}")
        )
        assert "--seed 41" in page.inner_text("pre")
        buttons = page.eval_on_selector_all(".modebar-btn", "all => all.map(each => each.dataset.title)")
        assert {title.split()[0] for title in buttons} == {"Download", "Reset"}
        for kind, start in ("PNG", b"\x89PNG"), ("SVG", b"<svg"):
            with page.expect_download() as download:
                page.click(f"#heat_map [data-title='Download as {kind}']")
            assert download.value.path().read_bytes().startswith(start)
        assert ([url for url in requests[1:] if not url.startswith("blob:")], faults) == ([], [])


def test_the_axes_of_the_3d_plot_read_as_the_columns_do(browser, tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 3)), columns=["R&D", "$ per $", "<b>x"])
    cluster(frame, 2).save(tmp_path / "report.html")
    with browser.new_page() as page:
        page.goto((tmp_path / "report.html").as_uri())
        labels = page.wait_for_function("() => scatter._fullLayout?.scene._scene?.glplot.axes.labels").json_value()
    assert labels == ["R&D", "$ per $", "<\u2060b>x"]
