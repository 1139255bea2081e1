"""The explorer in a real browser: as a file, in a notebook's frame, in MLflow, and with its server."""

import re
import threading
from contextlib import contextmanager
from itertools import combinations

import numpy as np
import pytest
from playwright.sync_api import expect

from artm_engine import ARTM, Corpus
from artm_engine.explore.page import Explorer
from artm_engine.explore.search.index import Index
from artm_flows.browsing.app import application
from artm_flows.servers import access, listening
from tests.explore.marked_up import FRAME, MARKUP, collection
from tests.models.themes import TEXTS

WIDE, NARROW = {"width": 1400, "height": 900}, {"width": 360, "height": 700}
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def explorer():
    return Explorer(collection(), title=MARKUP)


@pytest.fixture
def opened(browser, tmp_path):
    """Opens some HTML or an address. There must be no console error and no request elsewhere."""

    @contextmanager
    def open_page(source, expected_errors=(), **options):
        if not (address := source).startswith("http"):
            (tmp_path / "page.html").write_bytes(source.encode())
            address = (tmp_path / "page.html").as_uri()
        with browser.new_page(**{"viewport": WIDE} | options) as page:
            problems = []
            page.on("console", lambda message: problems.append(message.text))
            page.on("pageerror", lambda error: problems.append(str(error)))
            page.on("request", lambda sent: sent.url.startswith(address) or problems.append(sent.url))
            page.goto(address)
            yield page
            assert [text for text in problems if not any(each in text for each in expected_errors)] == []

    return open_page


def sound(view):
    """No markup has come alive, no number is missing, and nothing sticks out sideways."""
    state = view.locator("html").evaluate(
        """root => [window.hit, root.querySelectorAll("img, script").length, root.scrollWidth <= innerWidth,
                    /NaN|undefined|Infinity|\\[object/.exec(root.querySelector("main").innerHTML)]"""
    )
    assert state == [None, 2, True, None]


def arrives(view, heading):
    expect(view.locator("h1")).to_have_text(heading)
    sound(view)


def tour(view):
    """From the map to the marked-up topic, its first document, a word of it, and the finder."""
    arrives(view, MARKUP)
    view.locator(".spectrum").get_by_role("link", name="onerror").click()
    expect(view.locator(".kicker")).to_contain_text("Topic")
    arrives(view, MARKUP)
    view.get_by_role("button", name="tags", exact=True).first.click()
    view.locator(".word-rows").get_by_role("link", name="onerror").click()
    expect(view.locator(".kicker")).to_have_text("tags")
    sound(view)
    view.locator(".documents").get_by_role("link", name="Report 0 from afar</script>").click()
    arrives(view, FRAME["title"][0])
    assert view.locator(".text").text_content() == FRAME["text"][0]
    expect(view.locator(".details")).to_contain_text(FRAME["id"][0])
    # Two emoji come first, so this is the word only if offsets are converted.
    first = re.search("[a-z]+", FRAME["text"][0])[0]
    assert view.locator(".text .word").first.text_content() == first
    view.locator(".text .word").first.click()
    arrives(view, first)
    return first


@pytest.mark.parametrize(("viewport", "scheme"), [(WIDE, "light"), (NARROW, "dark")])
def test_every_view_opens_and_markup_stays_text(opened, explorer, viewport, scheme):
    with opened(explorer.html, viewport=viewport, color_scheme=scheme) as page:
        word = tour(page)
        page.go_back()
        arrives(page, FRAME["title"][0])
        page.go_forward()
        page.reload()
        arrives(page, word)
        page.get_by_role("searchbox").fill(MARKUP)
        expect(page.locator(".card h2").first).to_have_text("Topics")
        arrives(page, MARKUP)
        for typed, label in ("СУГР", "сугроб"), ("股", "股票"), ("новый г", "Новый год"):
            page.get_by_role("searchbox").fill(typed)
            page.locator(".chips").get_by_role("link", name=label).first.click()
            arrives(page, label)
            expect(page.locator(".documents mark").first).to_have_text(label)
        for address in "#/topic/999", "#/document/x", "#/word/-1", "#/constructor":
            page.goto(page.url.partition("#")[0] + address)
            arrives(page, "Not found")


def test_the_controls_work_by_keyboard(opened, explorer):
    with opened(explorer.html) as page:
        names = page.locator(".spectrum .named").all_text_contents()
        page.get_by_role("button", name="Size").press("Enter")
        sizes = [float(text.strip("<%")) for text in page.locator(".spectrum .value").all_text_contents()]
        assert sizes == sorted(sizes, reverse=True)
        page.locator(".node").first.press("Enter")
        for name in names:
            arrives(page, name)
            expect(page.locator("h1")).to_be_focused()
            page.keyboard.press("]")
        for button in page.get_by_role("group", name="Column").get_by_role("button").all():
            button.press("Space")
            expect(page.locator(".intervals li").first).to_be_visible()
            sound(page)
        topic = int(page.url.rpartition("/")[2])
        lists = []
        for key, relevance in ("End", 1), ("Home", 0):
            page.get_by_role("slider").press(key)
            expected = explorer.plots.words(topic, relevance).axes[0].get_yticklabels()
            lists.append(page.locator(".word-rows .label").all_text_contents())
            assert lists[-1][0] in [label.get_text() for label in expected[:3]]
        assert lists[0] != lists[1]
        page.keyboard.press("/")
        page.keyboard.type("boat\n\n", delay=20)
        expect(page.locator(".kicker")).to_contain_text("Topic")
        light = page.locator("body").evaluate("body => getComputedStyle(body).backgroundColor")
        page.get_by_role("button", name="Light or dark").press("Enter")
        expect(page.locator("body")).not_to_have_css("background-color", light)


def test_the_labels_of_200_topics_are_readable_and_apart(opened):
    random = np.random.default_rng(0)
    counts = random.poisson(30 * np.eye(200).repeat(3, axis=1) + 0.02)
    tokens = [f"{['WWW', 'шшшшшш', '股票', 'illi'][w % 4] * (1 + w % 3)}{w}" for w in range(600)]
    corpus = Corpus.from_matrix(counts, tokens)
    model = ARTM(200, init="random", max_passes=8, n_jobs=1).fit(corpus)
    with opened(Explorer.of(model, corpus).html) as page:
        for viewport in WIDE, NARROW:
            page.set_viewport_size(viewport)
            page.wait_for_function("() => document.querySelector('.map').viewBox.baseVal.width <= innerWidth")
            boxes = page.locator(".node").evaluate_all("all => all.map(node => node.getBoundingClientRect())")
            assert len(boxes) == 200 - model.topics()["dead"].sum() > 150
            for a, b in combinations(boxes, 2):
                assert min(a["right"], b["right"]) <= max(a["left"], b["left"]) or min(
                    a["bottom"], b["bottom"]
                ) <= max(a["top"], b["top"])
            sizes = page.locator(".node text").evaluate_all(
                "all => all.map(t => t.getAttribute('font-size'))"
            )
            assert np.median(np.array(sizes, float)) > 10


def dead_topics():
    model = ARTM(12, regularizers=[{"kind": "select_topics", "tau": 0.9}], n_background=1, n_jobs=1).fit(
        TEXTS
    )
    assert model.topics()["dead"].any()
    return Explorer.of(model, TEXTS)


def nothing_known():
    model = ARTM(2, max_passes=1, n_jobs=1).fit(TEXTS)
    model.hide_topics(0)
    return Explorer.of(model, ["", "unheard"])


def fitted_on(X, n_topics, **options):
    return Explorer.of(ARTM(n_topics, max_passes=3, n_jobs=1).fit(X), X, **options)


@pytest.mark.parametrize(
    "make",
    [
        dead_topics,
        nothing_known,
        lambda: fitted_on(np.array([[3, 1, 0, 0], [0, 0.5, 2, 0], [0, 0, 0, 0]]), 2),
        lambda: fitted_on(Corpus.from_texts([[MARKUP, "b"], [MARKUP, "c", "c"], ["b", "c"]]), 3),
        lambda: fitted_on(TEXTS[:1], 1),
        lambda: Explorer.of(collection().model, FRAME, excerpts=False),
    ],
    ids=["dead topics", "no known word", "matrix", "bags", "one of each", "no excerpts"],
)
def test_unusual_models_have_every_view(opened, make):
    with opened(make().html) as page:
        arrives(page, "Topic explorer")
        topics = page.locator(".spectrum a").evaluate_all("all => all.map(a => a.getAttribute('href'))")
        for address in [*topics[:1], *topics[-2:], "#/document/0", "#/word/0", "#/find?text=b"]:
            page.goto(page.url.partition("#")[0] + address)
            expect(page.locator("main")).to_have_class(f"view-{re.split('[/?]', address)[1]}")
            expect(page.locator("h1")).not_to_have_text("Not found")
            sound(page)


def test_the_health_figure_leads_to_the_flagged_topics(opened):
    with opened(dead_topics().html) as page:
        page.get_by_role("button", name="flagged").click()
        expect(page.locator(".spectrum tbody tr").first.locator(".flag")).to_be_in_viewport()


def test_it_works_in_a_notebooks_frame(opened, explorer):
    with opened(f"<meta charset=utf-8>{explorer._repr_html_()}") as page:
        frame, address = page.frame_locator("iframe"), page.url
        word = tour(frame)
        frame.get_by_role("button", name="Back").click()
        arrives(frame, FRAME["title"][0])
        frame.get_by_role("button", name="Forward").click()
        arrives(frame, word)
        assert page.url == address


def test_a_runs_page_works_in_mlflows_artifact_view(served, browser, texts):
    report = served[0].json("run", texts, "--topics", 3, "--max-passes", 5)
    with browser.new_page(viewport={"width": 1500, "height": 1000}) as page:
        page.goto(report["run_url"])
        page.get_by_role("tab", name="Artifacts").click()
        page.get_by_text("explorer.html", exact=True).first.click()
        frame, name = page.frame_locator("iframe"), report["topics"][1]["name"]
        frame.locator(".spectrum").get_by_role("link", name=name).click()
        arrives(frame, name)
        frame.locator(".documents a").first.click()
        expect(frame.locator(".text .word")).to_have_count(30)
        frame.get_by_role("button", name="Back").click()
        arrives(frame, name)


@pytest.fixture
def address():
    server = listening.guarded(application(Index.build(collection().model, FRAME), MARKUP), None)
    with access.listen("127.0.0.1", 0) as listener:
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        yield access.url("127.0.0.1", listener.getsockname()[1])
        server.should_exit = True
        thread.join()


def test_the_served_page_searches_filters_and_learns(opened, address):
    with opened(address, expected_errors=["status of 400"]) as page:
        tour(page)
        page.get_by_role("link", name="Search", exact=True).click()
        query, results = page.get_by_role("textbox", name="Query"), page.locator(".group li")

        def ask(text):
            query.fill(text)
            query.press("Enter")
            expect(page).to_have_url(re.compile(f"query={text[:4]}"))

        ask("zzzz")
        expect(page.get_by_role("status")).to_contain_text("zzzz")
        expect(results).to_have_count(0)
        ask("boat")
        expect(results).to_have_count(20)
        expect(page.locator(".group h2").first).to_have_text(MARKUP)
        expect(results.locator("mark").first).to_have_text("boat")
        sound(page)

        rejected = results.first.get_by_role("link").first.get_attribute("href")
        results.first.get_by_role("button", name="Not relevant").click()
        expect(page.locator(".conditions")).to_contain_text("1 marked not relevant")
        expect(page.locator(f".group a[href='{rejected}']")).to_have_count(0)
        results.first.get_by_role("button", name="Relevant", exact=True).click()
        expect(page.locator(".conditions")).to_contain_text("1 marked relevant")

        page.get_by_label("year: From").fill("2008")
        page.get_by_label("desk").fill("farm")
        page.get_by_role("button", name="Apply").click()
        expect(results.locator(".about").first).to_contain_text("farm")
        assert all(re.match("200[89]farm", text) for text in results.locator(".about").all_text_contents())
        page.reload()
        expect(page.get_by_label("desk")).to_have_value("farm")

        results.first.get_by_role("link", name="More like this").click()
        expect(page.locator(".conditions")).to_contain_text("Like 1 document")
        page.get_by_role("button", name="Only this topic").first.click()
        expect(page.locator(".conditions")).to_contain_text("Only")
        page.set_viewport_size(NARROW)
        results.first.get_by_role("link").first.click()
        expect(page.locator(".text")).to_contain_text("apple tree")
        page.goto(f"{address}#/search?topics=999")
        expect(page.get_by_role("status")).to_contain_text("999")
        sound(page)
