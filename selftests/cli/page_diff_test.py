#!/usr/bin/python3 -B
# SPDX-License-Identifier: GPL-2.0
"""The page of "diff --html"."""

import os
import subprocess

from browser import expect, expect_in, kspan, run
from runs import sides


def the_worst_change_comes_first(page):
    page.open(f"diff {sides()}")
    expect(page.text("#headline"), "6 old runs against 6 new runs")
    expect([(row["Site"], row["Verdict"]) for row in page.table("table")],
           [("drv:read", "regression"), ("drv:idle", "no change"),
            ("drv:<img/src=x>", "only in new")])
    expect(page.text("#site-name"), "drv:read")
    expect(page.texts("img"), [])


def its_figures_are_the_terminals(page):
    page.open(f"diff {sides()}")
    printed = " ".join(kspan(f"diff {sides()}").split()).replace(" us", " µs")
    expect(page.column("changes", "Figure"), ["mean", "p50", "p99"])
    for row in page.table("changes"):
        expect_in(" ".join(row[title] for title in ["Old", "New", "Change"]), printed)


def old_and_new_lie_over_each_other(page):
    def extent(side):
        boxes = page.read(f'all("#histogram .ink.{side}").map(bar => bar.getBBox())'
                          ".map(box => [box.x, box.x + box.width])")
        return round(boxes[0][0]), round(boxes[-1][1])

    page.open(f"diff {sides()}")
    old, new = extent("old"), extent("new")
    assert old[0] < new[0] < old[1] < new[1], (old, new)
    x, y = page.middle("#percentiles text", "p50")
    tip = page.hover((x, y - 60))
    expect([line for line in tip.split("\n") if "p50" in line],
           ["old p50: 2.00 µs", "new p50: 4.00 µs"])
    page.click("#table td", "drv:idle")
    page.driver.refresh()
    expect(page.text("#site-name"), "drv:idle")
    expect(extent("old"), extent("new"))
    page.click("#table td", "drv:<img")
    expect([len(page.texts(f".curve.{side}")) for side in ["old", "new"]], [0, 1])


def a_gate_still_fails_with_a_page(page):
    command = ["kspan", "diff", *sides().split(), "--fail-above", "10", "--html", "-o", "gate.html"]
    expect(subprocess.run(command, stderr=subprocess.DEVNULL).returncode, 3)
    page.driver.get(f"file://{os.path.abspath('gate.html')}")
    expect(len(page.table("table")), 3)


run(the_worst_change_comes_first, its_figures_are_the_terminals, old_and_new_lie_over_each_other,
    a_gate_still_fails_with_a_page)
