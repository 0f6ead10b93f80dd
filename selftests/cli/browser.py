# SPDX-License-Identifier: GPL-2.0
"""Uses a page in headless Chromium as a person would, and reports the cases as TAP.

The mouse, the keys and a finger are the browser's own. A script only ever reads the page.
"""

import itertools
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import traceback

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import WebDriverWait

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update",
         "--disable-smooth-scrolling", "--host-resolver-rules=MAP * ~NOTFOUND"]

CHOICE = "#selection .chip"


def kspan(line):
    return subprocess.run(["kspan", *shlex.split(line)], check=True, text=True,
                          stdout=subprocess.PIPE).stdout


def capture(name, script):
    """Makes NAME.kspan, once, from the lines that mkcapture reads."""
    if not os.path.exists(f"{name}.kspan"):
        with open(f"{name}.kspan", "wb") as file:
            subprocess.run(["mkcapture"], input=script.encode(), stdout=file, check=True)
    return f"{name}.kspan"


def expect(actual, expected):
    if isinstance(actual, list) and len(actual) > 20:
        for pair in itertools.zip_longest(actual, expected):
            expect(*pair)
    assert actual == expected, f"expected {expected!r}, got {actual!r}"


def expect_in(part, whole):
    assert part in whole, f"{part!r} is not in {whole!r}"


class Page:
    def __init__(self):
        options = webdriver.ChromeOptions()
        for flag in FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else []):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        service = Service(shutil.which("chromedriver"))
        self.driver = webdriver.Chrome(service=service, options=options)
        self.made = {}

    def devtools(self, method, **parameters):
        return self.driver.execute_cdp_cmd(method, parameters)

    def open(self, command, address="", width=1400, theme="light"):
        """Opens the page that a kspan command makes, and returns its size."""
        if command not in self.made:
            self.made[command] = os.path.abspath(f"page{len(self.made)}.html")
            kspan(f"{command} --html -o {self.made[command]}")
        self.driver.get("about:blank")
        self.devtools("Emulation.setDeviceMetricsOverride", width=width, height=900,
                      deviceScaleFactor=1, mobile=False)
        self.devtools("Emulation.setEmulatedMedia",
                      features=[{"name": "prefers-color-scheme", "value": theme}])
        self.driver.get(f"file://{self.made[command]}#{address}")
        return os.path.getsize(self.made[command])

    def read(self, expression, *arguments):
        return self.driver.execute_script(
            f"const all = query => [...document.querySelectorAll(query)]; return {expression}",
            *arguments)

    def wait_for(self, condition):
        WebDriverWait(self.driver, 60, 0.05).until(lambda _: condition())

    def settle(self):
        """Waits until the events so far have been handled, and the address is up to date."""
        self.driver.execute_async_script(
            "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")
        self.wait_for(lambda: self.read("!view.timer"))

    def texts(self, query):
        """Those that can be seen."""
        return self.read("""all(arguments[0]).filter(node => !node.closest("[hidden]"))
                            .map(node => node.textContent)""", query)

    def text(self, query):
        return "\n".join(self.texts(query))

    def table(self, name):
        heads = self.texts(f"#{name} th")
        cells = self.texts(f"#{name} td")
        return [dict(zip(heads, cells[i:i + len(heads)])) for i in range(0, len(cells), len(heads))]

    def column(self, name, title):
        return [row[title] for row in self.table(name)]

    def row(self, name, first):
        return next(row for row in self.table(name) if next(iter(row.values())) == first)

    def find(self, query, text=None):
        """The first that matches, and whose text begins so."""
        if text is None:
            return self.driver.find_element(By.CSS_SELECTOR, query)
        found = self.read("all(arguments[0]).find(n => n.textContent.startsWith(arguments[1]))",
                          query, text)
        assert found, f"no {query} begins with {text!r}"
        return found

    def box(self, query, text=None):
        """Scrolls it into sight, and returns where it is."""
        element = self.find(query, text)
        self.read('arguments[0].scrollIntoView({block: "center"})', element)
        self.settle()
        return self.read("arguments[0].getBoundingClientRect().toJSON()", element)

    def middle(self, query, text=None):
        box = self.box(query, text)
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def top_cells(self):
        """The middles of the heat map's cells, from the top down."""
        box = self.box("#heatmap svg")
        cells = self.read(r"""all("#heatmap path").flatMap(path =>
            [...path.getAttribute("d").matchAll(/M(\S+) (\S+?)h(\S+?)v(\S+?)h/g)]
            .map(match => match.slice(1).map(Number)))""")
        return [(box["x"] + x + width / 2, box["y"] + y + height / 2)
                for x, y, width, height in sorted(cells, key=lambda cell: (cell[1], cell[0]))]

    def mouse(self, event, at, **more):
        self.devtools("Input.dispatchMouseEvent", type=event, x=at[0], y=at[1], **more)

    def hover(self, at):
        self.mouse("mouseMoved", at)
        self.settle()
        return self.text("#tip")

    def drag(self, start, end):
        self.mouse("mouseMoved", start)
        self.mouse("mousePressed", start, button="left", clickCount=1)
        if end != start:
            self.mouse("mouseMoved", end, button="left", buttons=1)
        self.mouse("mouseReleased", end, button="left", clickCount=1)
        self.settle()

    def click_at(self, at):
        self.drag(at, at)

    def click(self, query, text=None):
        self.click_at(self.middle(query, text))

    def touch(self, *points):
        """A tap, or with more points a swipe."""
        for i, (x, y) in enumerate(points):
            self.devtools("Input.dispatchTouchEvent", type="touchMove" if i else "touchStart",
                          touchPoints=[{"x": x, "y": y}])
        self.devtools("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])
        self.settle()

    def press(self, *keys, held=None):
        actions = webdriver.ActionChains(self.driver)
        if held:
            actions.key_down(held)
        actions.send_keys(*keys)
        if held:
            actions.key_up(held)
        actions.perform()
        self.settle()

    def opened(self):
        """The menu's entry for the span that is open."""
        return self.text("#outlier option:checked")

    def picture(self):
        """Everything that is drawn or set, to compare with another time's."""
        return self.read("""[...all("main :not(.cursor, :has(*), [hidden] *)").map(node =>
                                 node.outerHTML.replace(/ tabindex="[^"]*"/g, "")),
                             ...all("input, select").map(control => control.value)]""")


def run(*cases):
    failures = 0

    print("TAP version 13", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ["HOME"] = scratch
        page = Page()
        try:
            for number, case in enumerate(cases, 1):
                verdict = "ok"
                try:
                    case(page)
                    expect(page.driver.get_log("browser"), [])
                except Exception:
                    for line in traceback.format_exc().splitlines():
                        print(f"# {line[:1000]}")
                    for entry in page.driver.get_log("browser"):
                        print(f"# {entry['message']}")
                    verdict = "not ok"
                    failures += 1
                print(verdict, number, case.__name__.replace("_", " "), flush=True)
        finally:
            page.driver.quit()
    print(f"1..{len(cases)}")
    sys.exit(failures > 0)
