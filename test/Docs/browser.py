# RUN: %pytest %s
"""The site of Inputs/, as a reader meets it in headless Chromium."""

import re
import shutil
import threading
from functools import partial
from html import unescape
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait
from support import sites

INPUTS = Path(__file__).parent / "Inputs"
RECORDS = INPUTS / "records" / "Coin.td"
AWKWARD = re.search(r"Awkward = \[\{(.*)\}\];", RECORDS.read_text())[1]
DESKTOP, PHONE = 1400, 375
SHOWN = "return [...document.querySelectorAll(arguments[0])].filter(e => e.offsetWidth)"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("with space")
    catalog = sites.write_catalog(RECORDS.parent, folder / "generated")
    opt = sites.write_opt(RECORDS, folder / "coin-opt")
    result = sites.build_site(catalog, folder / "site", INPUTS / "pages", opt)
    assert result.returncode == 0, result.stderr
    return folder / "site"


@pytest.fixture(scope="module")
def server(site):
    handler = partial(SimpleHTTPRequestHandler, directory=site)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as running:
        threading.Thread(target=running.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{running.server_port}"
        running.shutdown()


class Reader:
    def __init__(self, driver, site):
        self.driver, self.site = driver, site

    def open(self, page, width=DESKTOP, root=None):
        metrics = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        self.driver.get(f"{root or self.site.as_uri()}/{page}")

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        """What is shown of the elements, in one call: a call for each is slow."""
        return self.driver.execute_script(f"{SHOWN}.map(e => e.innerText.trim())", selector)

    def wait(self, condition):
        stale = [StaleElementReferenceException]
        return WebDriverWait(self.driver, 60, 0.1, stale).until(lambda _: condition())

    def click(self, selector, text):
        script = f"{SHOWN}.find(e => e.innerText.trim() == arguments[1])"
        self.wait(lambda: self.driver.execute_script(script, selector, text)).click()

    def arrives_at(self, page):
        """Search adds the words to highlight as a query."""
        return self.wait(lambda: re.sub(r"\?[^#]*", "", self.driver.current_url).endswith(page))

    def search(self, query):
        """Types the query, and waits until the results answer all of it."""
        self.all(".md-search__input")[0].send_keys(query)
        word = re.findall(r"\w+", query)[-1].lower()
        self.wait(lambda: word in "".join(self.texts(".md-search-result mark")).lower())


@pytest.fixture(scope="module")
def driver():
    assert shutil.which("chromedriver"), "this test needs chromium and chromium-driver"
    options = webdriver.ChromeOptions()
    # Chromium's sandbox does not start as root or in most containers. No name resolves.
    rules = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    options.add_argument("--force-prefers-reduced-motion")
    for flag in ("--headless", "--no-sandbox", "--disable-dev-shm-usage", rules):
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as chrome:
        yield chrome


@pytest.fixture
def reader(driver, site):
    yield Reader(driver, site)
    # A script's error shows here, and so does any attempt to fetch from elsewhere.
    assert [entry for entry in driver.get_log("browser") if entry["level"] == "SEVERE"] == []


def test_every_link_leads_somewhere_and_nothing_is_loaded_from_elsewhere(site):
    pages = {path: path.read_text() for path in site.rglob("*.html") if path.name != "404.html"}
    anchors = {path: set(re.findall(r' id="(.*?)"', html)) for path, html in pages.items()}
    assert len(pages) > 30
    for path, html in pages.items():
        for tag, target in set(re.findall(r'<(\w+)[^<>]* (?:href|src)="(.*?)"', html)):
            url = urlsplit(unescape(target))
            if url.scheme or url.netloc:
                assert (tag, url.scheme) in (("a", "http"), ("a", "https")), (path, target)
                continue
            file = (path.parent / unquote(url.path)).resolve() if url.path else path
            assert file.is_file(), (path, target)
            assert not url.fragment or url.fragment in anchors[file], (path, target)


def test_navigation(reader):
    reader.open("index.html")
    tabs = ["Home", "Manual", "Passes", "Pipelines", "Dialects", "Ops", "Upstream"]
    assert reader.texts(".md-tabs__link") == tabs
    reader.click(".md-tabs__link", "Manual")
    reader.arrives_at("guide.html")
    menu = reader.texts(".md-nav--primary a.md-nav__link")
    assert menu == ["Guide", "Answers", "About"]
    assert reader.texts(".highlight .nf") == ["coin.flip"]
    assert reader.texts("article td") == ["heads|tails"]
    reader.click("article a", "--mint")
    reader.click(".rw-step a", "--lower-coin")
    reader.click("article a", "coin.flip")
    reader.arrives_at("ops/coin.html#coin.flip")
    reader.click("article a", "Its definition")
    reader.arrives_at("dialects/coin.html#coin.flip")
    assert "coin.spin" in reader.texts(".md-nav--secondary a")


def test_navigation_on_a_phone(reader):
    reader.open("index.html", PHONE)
    reader.all(".md-header [for=__drawer]")[0].click()
    reader.wait(lambda: reader.all(".md-sidebar--primary")[0].rect["x"] == 0)
    reader.click(".md-nav__link", "Manual")
    reader.wait(lambda: reader.all("[data-md-level='1']")[0].rect["x"] == 0)
    reader.click(".md-nav__link", "Guide")
    reader.arrives_at("guide.html")
    for page in ("passes/lower-coin", "passes/mint", "dialects/coin", "ops", "upstream"):
        reader.open(f"reference/{page}.html", PHONE)
        assert reader.driver.execute_script("return document.body.scrollWidth") <= PHONE, page


@pytest.mark.parametrize(
    ("query", "page", "served"),
    [
        ("--lower-coin", "passes/lower-coin.html", True),
        ("lower-co", "passes/lower-coin.html", False),
        ("numismatist", "guide.html#minting", False),
        ("obverse", "dialects/coin.html#coin.flip", False),
        ("arith.xori", "ops/arith.html#arith.xori", False),
        ("passes::createMint", "passes/mint.html#use", False),
        ("scf-for-to-while", "upstream/scf.html#scf-for-to-while", False),
    ],
)
def test_search(reader, server, query, page, served):
    reader.open("reference/passes.html", root=server if served else None)
    reader.search(query)

    def find():
        links = reader.all(".md-search-result__item:first-child > a")
        return [a for a in links if re.sub(r"\?[^#]*", "", a.get_property("href")).endswith(page)]

    reader.wait(lambda: [link.click() for link in find()])
    reader.arrives_at(page)


@pytest.mark.parametrize(
    ("page", "copies"), [("passes/lower-coin", 4), ("passes/mint", 3), ("dialects/coin", 3)]
)
def test_text_stays_text(reader, page, copies):
    reader.open(f"reference/{page}.html")
    assert reader.texts("article")[0].count(AWKWARD) == copies
    assert not reader.all("article :is(script, img, [onclick], [href^=javascript])")
    reader.search("injected")
    assert not reader.all(".md-search-result :is(script, img)")
    assert reader.driver.execute_script("return window.injected") is None


def test_descriptions_are_markdown(reader):
    reader.open("reference/passes/lower-coin.html")
    assert reader.texts("article li em") == ["item"]
    assert reader.texts("article th") == ["left", "right"]
    assert reader.texts("article td") == ["1", "picture"]
    assert "code <b>" in reader.texts("article li code")
    reader.click("article a", "the guide")
    reader.arrives_at("guide.html#minting")
    reader.open("reference/dialects/coin.html")
    assert "Shows the obverse. See broadcasting." in reader.texts("article p")


def test_a_pass_shows_its_record(reader):
    reader.open("reference/passes/lower-coin.html")
    reader.click(".tabbed-labels label", "C++")
    text = reader.texts("article")[0]
    for fact in (
        "Runs on\nModuleOp",
        "A step of\n--mint",
        "metal enum, default old-copper",
        "weight int from 1 to 9, default 3",
        "Needs\nno coin.spin ops that are <anywhere>",
        "Converts\ncoin ops",
        "LowerFlip matches coin.flip",
        "coin::SideType",
        "options.setMetal(passes::Metal::OldCopper);",
        r'options.setMints({"a \"b\""});',
        "pm.addPass(passes::createLowerCoin(options));",
    ):
        assert fact in text


def test_examples_show_the_real_output_side_by_side(reader):
    reader.open("reference/passes/lower-coin.html")
    before, after = reader.all(".rw-before")[0], reader.all(".rw-after")[0]
    assert before.rect["y"] == after.rect["y"]
    assert before.rect["x"] + before.rect["width"] < after.rect["x"]
    assert (
        "coin-opt --lower-coin='metal=gold weight=2' input.mlir" in reader.texts(".rw-example")[0]
    )
    marked = reader.texts(".rw-after .rw-marked")
    assert "%0 = arith.xori %arg0, %true : i1" in marked
    assert "coin.keep" in after.text and "coin.keep" not in marked
    assert "arith.xori" in reader.texts(".rw-after .nf")
    assert re.match(
        r"The pass fails\n.*input\.mlir:2:3: error: ", reader.texts(".rw-after")[1], re.S
    )


def test_a_pipeline_is_drawn(reader):
    reader.open("reference/passes/mint.html")
    steps = ["--lower-coin", "--constant-fold", "--cse", "--tosa-validate"]
    assert reader.texts(".rw-step > a") == steps
    assert reader.texts(".rw-repeat .rw-step > a") == steps[1:3]
    assert reader.texts(".rw-repeat .rw-repeat .rw-step > a") == ["--cse"]
    assert [re.search(r"\d+", note)[0] for note in reader.texts(".rw-repeat > div")] == ["3", "7"]
    assert sorted(reader.texts(".rw-step .rw-note code")) == ["metal", "weight=5"]
    reader.click(".rw-step a", "--tosa-validate")
    reader.arrives_at("upstream/rewright.html#tosa-validate")


def test_the_op_index(reader):
    reader.open("reference/ops/coin.html")
    assert reader.texts("[id='coin.flip'] + section li") == [
        "--canonicalize: a pattern matches it",
        "--lower-coin: a pattern matches it; an example removes it; converted",
    ]
    assert reader.texts("[id='coin.keep'] + section li") == ["--lower-coin: legal in the result"]
    assert "refused as input, on a condition" in reader.texts("[id='coin.spin'] + section li")[0]
    reader.open("reference/ops/func.html")
    assert reader.texts("[id='func.return'] + section li") == [
        "--lower-coin: an example changes it"
    ]


def test_replaced_passes_are_marked(reader):
    reader.open("reference/upstream.html")
    marked = reader.texts("dt:has(+ dd .rw-badge)")
    assert marked.count("--tosa-validate") == 1
    assert "--cse" not in marked and "--cse" in reader.texts("dt:has([href$='#cse'])")
