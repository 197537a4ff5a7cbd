"""What the page and Python must agree on: how values read, and which settings there are."""

import numpy as np

from lloydlab.formatting import counted, number, percent, score
from lloydlab.settings.clustering import Settings
from lloydlab.settings.fields import declared
from tests.live import until

LOAD = "await import(new URL('../lib/{}.js', document.querySelector('script[type=module]').src))"


def test_the_page_prints_numbers_as_python_does(bench):
    rng = np.random.default_rng(0)
    values = [0, 1, 1000, 1234.5, 999.99, 1e15, 1e-5, *(rng.normal(size=300) * 10.0 ** rng.integers(-9, 19, 300))]
    shares = [0, 1, 0.5, 12.34, 0.9995, 0.0005, *rng.random(200) ** 3, *(1 - rng.random(100) ** 6)]
    bench.page.goto("/")
    script = f"""async ([name, cases]) => {{
        const print = ({LOAD.format("format")})[name];
        return cases.map((given) => print(...given));
    }}"""
    for function, cases in [
        (number, [[float(value)] for value in values]),
        (percent, [[float(share)] for share in shares]),
        (score, [[float(share)] for share in shares]),
        (counted, [[1, "row"], [0, "row"], [1234567, "row"]]),
    ]:
        assert bench.page.evaluate(script, [function.__name__, cases]) == [function(*case) for case in cases]


def test_dates_and_latitudes_read_as_in_the_file(bench):
    lines = [f"2023-12-{31 - i} 14:00,{51.5074 + i / 1000:.4f}" for i in range(12)]
    page = bench.upload("\n".join(["when,latitude", *lines])).page
    bench.says("51.5074 to 51.5184", "#columns")
    page.get_by_role("checkbox", name="when").check()
    hovers = "() => scatter.data.flatMap((trace) => trace.text ?? []).join()"
    until(lambda: "when: 2023-12-31<br>latitude: 51.5074" in page.evaluate(hovers))
    assert "2024" not in page.evaluate(hovers)


def test_every_labelled_setting_has_a_control_that_starts_a_session(bench):
    page = bench.open("/samples/students").page
    for name, setting in declared(Settings).items():
        assert page.locator(f"#settings [name={name}]").count() == 1 or not setting.label
    page.click("#more summary")
    page.get_by_label("Clip outliers").check()
    page.get_by_label("Start", exact=True).select_option("canopy")
    page.get_by_label("Tight").fill("0.5")
    page.keyboard.press("Tab")
    until(lambda: (bench.api()["clip"], bench.api()["tight"]) == (True, 0.5))
    page.get_by_label("Start", exact=True).select_option("random")
    until(lambda: bench.api()["tight"] is None)


def test_only_the_latest_call_gets_past_a_wait(bench):
    bench.page.goto("/")
    script = f"""async () => {{
        const {{ latest }} = {LOAD.format("async")};
        const seen = [], early = Promise.withResolvers();
        const load = latest(async (current, answer) => seen.push(await current(answer).catch(String)));
        const calls = [load(early.promise), load(Promise.reject("old fault")), load("new")];
        await Promise.all(calls);
        early.resolve("old");
        await new Promise(requestAnimationFrame);
        return seen;
    }}"""
    assert bench.page.evaluate(script) == ["new"]
