import re

from playwright.sync_api import expect

RATES = """SELECT date, source, Y010p0 AS rate FROM zero_rates
WHERE date BETWEEN '2020-01-06' AND '2020-01-10' AND source IN ('DEU', 'ITA', 'USA')"""


def drawn(tab, mark):
    return tab.chart.locator(f"[aria-label={mark}] > *")


def test_every_type_draws_each_series(tab):
    tab.run(RATES)
    expect(tab.chart).to_have_accessible_name("Line chart of rate by date and source")
    expect(tab.page.get_by_role("list", name="Legend").get_by_role("listitem")).to_have_count(3)
    for name, mark, count in [
        ("Line", "line", 3),
        ("Point", "dot", 15),
        ("Bar", "rect", 15),
        ("Area", "area", 3),
        ("Smooth", "line", 3),
        ("Density", "area", 3),
        ("Box", "rect", 15),
        ("Violin", "area", 15),
        ("Heat map", "bar", 15),
    ]:
        tab.choose("Chart type", name)
        expect(tab.chart).to_have_accessible_name(re.compile(f"^{name} chart"))
        expect(drawn(tab, mark)).to_have_count(count)
        assert "NaN" not in tab.chart.inner_html()
    tab.run("SELECT quantity FROM order_items WHERE quantity < 4")
    expect(tab.chart).to_have_accessible_name("Histogram chart of quantity")
    expect(drawn(tab, "rect")).to_have_count(3)


def test_options_change_the_chart_and_preferences_last(tab):
    tab.run(
        "SELECT * FROM (VALUES ('a', 1.0), ('b', 10), ('c', 100), ('d', 0)) v(k, n)", source="yield_curves"
    )
    bars = drawn(tab, "rect")
    expect(bars).to_have_count(4)
    bars.nth(2).hover()
    expect(tab.chart.locator("[aria-label=tip]")).to_contain_text("n: 100.0")

    tab.button("Options").click()
    tab.choose("Scale", "Log")
    expect(tab.page.get_by_text("A log scale leaves out 1 value")).to_be_visible()
    expect(bars).to_have_count(3)
    one, ten, hundred = (float(bar.get_attribute("width")) for bar in bars.all())
    assert abs((hundred - ten) - (ten - one)) < 1
    tab.choose("Facets", "k")
    expect(tab.chart.locator("svg")).to_have_count(3)
    tab.choose("Split by", "k")
    legend = tab.page.get_by_role("list", name="Legend")
    tab.choose("Legend", "Right")
    assert legend.bounding_box()["x"] > tab.chart.bounding_box()["x"]
    tab.check_accessibility()
    tab.choose("Legend", "Hidden")
    tab.choose("Palette", "Vivid")
    tab.page.keyboard.press("Escape")

    divider = tab.page.get_by_role("separator", name="Resize the chart")
    divider.drag_to(tab.page.get_by_role("columnheader").first)
    divider.press("ArrowDown")
    place = divider.bounding_box()
    tab.run(RATES)
    tab.page.reload()
    expect(drawn(tab, "line").first).to_have_attribute("stroke", "#2f7bff")
    expect(legend).to_be_hidden()
    assert divider.bounding_box() == place
    assert int(divider.get_attribute("aria-valuenow")) > 60


def test_the_copied_picture_has_the_charts_colours(tab):
    tab.run(RATES)
    expect(drawn(tab, "line")).to_have_count(3)
    tab.button("Copy chart as PNG").click()
    expect(tab.page.get_by_text("Chart copied")).to_be_visible()
    counts = tab.page.evaluate("""async () => {
      const [item] = await navigator.clipboard.read();
      const image = await createImageBitmap(await item.getType("image/png"));
      const pen = new OffscreenCanvas(image.width, image.height).getContext("2d");
      pen.drawImage(image, 0, 0);
      const pixels = new Uint32Array(pen.getImageData(0, 0, image.width, image.height).data.buffer);
      return [0xff8a9412, 0xff3a83e8, 0xffe07f5b].map((colour) => pixels.filter((p) => p === colour).length);
    }""")
    assert min(counts) > 2000, "more than a swatch of each"


def test_awkward_values_break_no_type(tab):
    tab.run(
        """SELECT * FROM (VALUES (TIME '09:30', NULL, 'NaN'::DOUBLE, 5), (TIME '09:30', '', 1e300, 5),
        (NULL, 'a', 'Infinity', 5), (TIME '10:00', 'a', -1e-300, NULL)) v(t, k, wild, flat)""",
        source="yield_curves",
    )
    tab.button("Chart").click()
    types = tab.page.get_by_role("combobox", name="Chart type")
    expect(types).to_be_visible()
    for scale in ("Linear", "Log"):
        tab.button("Options").click()
        tab.choose("Scale", scale)
        tab.page.keyboard.press("Escape")
        for name in types.locator("option").all_inner_texts():
            types.select_option(label=name)
            expect(tab.chart).to_have_accessible_name(re.compile(f"^{name} chart"))
            assert '"NaN"' not in tab.chart.inner_html(), name
