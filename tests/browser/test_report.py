"""The report, as a reader uses it."""

import itertools

import pytest
from playwright.sync_api import expect

MARKUP = "</script><script>window.ran=1</script>"
CLIQUES = [
    *itertools.combinations(["Ada", "Bo", "Cy", "Di", "Émile"], 2),
    *itertools.combinations("vwxyz", 2),
    ("Ada", "v"),
]
NODES = list(dict.fromkeys(itertools.chain(*CLIQUES)))
PRESSURES = "node,p\n" + "".join(f"{node},{101325 + 1.5 * i}\n" for i, node in enumerate(NODES))
PHONE = {"viewport": {"width": 320, "height": 600}}


def painted(page, figure):
    """The canvas of a figure, once it is on the screen and painted."""
    canvas = page.locator(f"#{figure} canvas")
    canvas.evaluate("canvas => canvas.scrollIntoView({ block: 'center' })")
    canvas.evaluate(
        """async canvas => {
            const view = views.find(view => view.canvas === canvas);
            // On a busy machine, the old picture stands in for a moment after a move.
            const isCurrent = ({ scale, centre }) =>
                scale === view.scale && centre.join() === view.centre.join();
            do await new Promise(requestAnimationFrame);
            while (!view.picture || !isCurrent(view.dots));
        }"""
    )
    return canvas


def state(page, figure):
    picture = painted(page, figure).evaluate("canvas => canvas.toDataURL()")
    return page.inner_text(f"#{figure} figcaption"), picture


def place_of(page, figure, name):
    painted(page, figure)
    return page.evaluate(
        "([id, name]) => views.find(view => view.figure.id === id).windowPlace(names.indexOf(name))",
        [figure, name],
    )


def needs_chromium(browser):
    if browser.browser_type.name != "chromium":
        pytest.skip("only Chromium can be sent touches")


def test_names_that_are_markup_stay_text(open_report):
    edges = [("a", "b"), ("b", MARKUP), (MARKUP, "c"), (MARKUP, "d"), ("d", "e")]
    rows = "".join(f"{node},{i},{i % 2}\n" for i, node in enumerate([MARKUP, *"abcde"]))
    table = f"node,<img src=x>,y\n{rows}"
    page = open_report(edges, "--title", MARKUP, signal=table, coordinates=table)
    page.mouse.click(*place_of(page, "filters", MARKUP))
    assert page.inner_text("#tip") == f"{MARKUP}: 0"
    assert page.inner_text("h1") == page.inner_text("#card b") == MARKUP
    assert page.evaluate("window.ran") is None and page.locator("img").count() == 0


def test_a_node_is_found_and_pointed_at_for_its_true_value(open_report):
    page = open_report(CLIQUES, signal=PRESSURES)
    page.fill("#find", "emil")
    page.press("#find", "Enter")
    expect(page.locator("#card")).to_contain_text("Émile: 4 neighbours; cluster")
    expect(page.locator("#filters output")).to_have_text("Émile: 101331")
    assert page.locator("#filters .ends span").all_inner_texts() == ["101325", "101338.5"]
    page.mouse.move(*place_of(page, "filters", "Bo"))
    expect(page.locator("#tip")).to_have_text("Bo: 101326.5")
    page.fill("#find", "nobody")
    expect(page.locator("#matches")).to_have_text("No node has that in its name.")


def test_the_cut_and_the_generations_are_listed(open_report):
    page = open_report(CLIQUES)
    *sides, across = (
        set(part.locator("button").all_inner_texts())
        for part in page.locator("#sides details").all()
    )
    assert sorted(sides, key=min) == [set(NODES[:5]), set(NODES[5:])] and across == {"Ada", "v"}
    headings = page.locator("#impulses figcaption b").all_inner_texts()
    assert headings == [f"{rank} generation" for rank in ["First", *["Second"] * 3, "Third"]]


def test_an_outlier_is_marked_in_the_legend(open_report):
    values = [1000, *(i / 200 for i in range(1, 200))]
    signal = "node,x\n" + "".join(f"n{i},{value}\n" for i, value in enumerate(values))
    page = open_report([(f"n{i}", f"n{i + 1}") for i in range(199)], signal=signal)
    legend = page.inner_text("#filters .legend")
    assert "≥ 0.99" in legend and "up to 1000" in legend


def test_the_keyboard_reaches_nodes_zooms_and_leaves(open_report):
    page = open_report(CLIQUES, signal=PRESSURES)
    painted(page, "filters")
    page.focus("#filters input")
    page.keyboard.press("Tab")
    expect(page.locator("#tip")).to_have_text("Ada: 101325")
    page.keyboard.press("Tab")
    expect(page.locator("#tip")).to_have_text("v: 101332.5")
    visited = set()
    for key in ["PageUp", *["PageDown"] * 9]:
        page.keyboard.press(key)
        visited.add(page.inner_text("#filters output b"))
    assert visited == set(NODES)

    for _ in NODES:
        page.keyboard.press("ArrowLeft")
    leftmost = min(NODES, key=lambda name: place_of(page, "filters", name)[0])
    assert page.inner_text("#filters output b") == leftmost

    whole = state(page, "filters")
    page.keyboard.press("+")
    zoomed = state(page, "filters")
    page.keyboard.press("Shift+ArrowRight")
    assert len({whole, zoomed, state(page, "filters")}) == 3
    page.keyboard.press("0")
    assert state(page, "filters") == whole
    page.keyboard.press("Escape")
    page.keyboard.press("Tab")
    expect(page.locator("#filters .in")).to_be_focused()


def test_the_mouse_zooms_about_a_point_and_drags(open_report):
    page = open_report(CLIQUES)
    x, y = place_of(page, "clusters", "Ada")
    far = place_of(page, "clusters", "z")
    page.mouse.click(x, y)
    page.mouse.wheel(0, -200)
    expect(page.locator("#clusters canvas")).to_have_class("zoomed")
    assert place_of(page, "clusters", "Ada") == pytest.approx([x, y], abs=2)
    assert place_of(page, "clusters", "z") != pytest.approx(far, abs=20)
    page.mouse.down()
    page.mouse.move(x + 40, y + 10)
    page.mouse.up()
    assert place_of(page, "clusters", "Ada") == pytest.approx([x + 40, y + 10], abs=3)


def test_fingers_tap_pinch_and_drag(open_report, browser):
    needs_chromium(browser)
    page = open_report(CLIQUES, signal=PRESSURES, has_touch=True, is_mobile=True, **PHONE)
    page.touchscreen.tap(*place_of(page, "filters", "Cy"))
    expect(page.locator("#tip")).to_have_text("Cy: 101328")
    expect(page.locator("#tip")).to_be_visible()

    session = page.context.new_cdp_session(page)
    y = page.locator("#filters canvas").bounding_box()["y"] + 60

    def gesture(*steps):
        for index, xs in enumerate([*steps, []]):
            kind = "touchStart" if index == 0 else "touchMove" if xs else "touchEnd"
            points = [{"x": x, "y": y, "id": finger} for finger, x in enumerate(xs)]
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    def width():
        return abs(place_of(page, "filters", "Cy")[0] - place_of(page, "filters", "z")[0])

    before = width()
    gesture([130, 190], [115, 205], [100, 220])
    assert width() == pytest.approx(2 * before, rel=0.05)
    x = place_of(page, "filters", "Cy")[0]
    gesture([150], [175], [200])
    assert place_of(page, "filters", "Cy")[0] == pytest.approx(x + 50, abs=2)


def test_sliders_agree_with_their_pictures_after_back(open_report, tmp_path):
    page = open_report(CLIQUES)
    states = {}
    for figure in ("vectors", "filters"):
        before = state(page, figure)
        page.press(f"#{figure} input", "ArrowRight")
        states[figure] = state(page, figure)
        assert all(old != new for old, new in zip(before, states[figure], strict=True))
    # Without the cache of whole pages, the browser builds this one anew and restores its sliders.
    page.evaluate("addEventListener('unload', () => {})")
    (tmp_path / "other.html").write_text("<!doctype html><meta charset=utf-8><p>Other")
    page.goto((tmp_path / "other.html").as_uri())
    page.go_back(wait_until="commit")
    expect(page.locator("#vectors input")).to_have_value("2")
    expect(page.locator("#filters input")).to_have_value("1")
    assert {figure: state(page, figure) for figure in states} == states


def test_a_narrow_screen_holds_long_names_and_numbers(open_report):
    start = "https://example.org/" + "a_long_way_down/" * 8
    edges = [(start + a, start + b) for a, b in CLIQUES]
    signal = "node,p\n" + "".join(
        f"{start}{node},{-1234567.1234567 + i / 1000}\n" for i, node in enumerate(NODES)
    )
    page = open_report(edges, signal=signal, **PHONE)
    for node in NODES:
        page.mouse.click(*place_of(page, "filters", start + node))
        expect(page.locator("#tip b")).to_have_text(start + node)
        tip = page.locator("#tip").bounding_box()
        assert 0 <= tip["x"] <= 320 - tip["width"] and 0 <= tip["y"] <= 600 - tip["height"]
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    tops = "number => new Set([...number.getClientRects()].map(box => box.bottom)).size"
    lines = page.locator("figure .number, #tip .number").evaluate_all(f"all => all.map({tops})")
    assert set(lines) == {1}


def test_a_large_graph_is_whole_and_the_largest_component_fills_its_drawings(open_report):
    start = "a name that begins like twenty-five thousand others "
    ring = [(f"{start}{i}", f"{start}{(i + step) % 400}") for i in range(400) for step in (1, 7)]
    pairs = [(f"{start}{i}", f"{start}{i + 1}") for i in range(400, 26000, 2)]
    page = open_report(ring + pairs)
    page.fill("#find", "others 25999")
    page.press("#find", "Enter")
    expect(page.locator("#vectors output")).to_have_text(
        f"{start}25999: not in the largest component"
    )
    assert "of 800 edges in the largest component" in page.inner_text("#vectors figcaption")
    box = painted(page, "vectors").bounding_box()
    xs, ys = zip(
        *(place_of(page, "vectors", f"{start}{i}") for i in range(0, 400, 25)), strict=True
    )
    assert max((max(xs) - min(xs)) / box["width"], (max(ys) - min(ys)) / box["height"]) > 0.7
    inked = """canvas => canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height)
        .data.filter((value, at) => at % 4 === 3 && value > 0).length"""
    assert painted(page, "clusters").evaluate(inked) > 26000
