#!/usr/bin/python3 -B
# SPDX-License-Identifier: GPL-2.0
"""The page of "report --html": its figures, and the selection that its pictures follow."""

import json
import re

from selenium.webdriver import Keys

from browser import CHOICE, expect, expect_in, kspan, run
from runs import disks

QUEUE = "drv:nvme_queue_request"
TITLES = ["Count", "Total", "Mean", "Min", "p50", "p99", "Max"]


def in_terminal(arguments, titles=TITLES):
    """The first row of the command's table, as the page would word it."""
    lines = kspan(f"report {disks()} {arguments}").splitlines()
    at = next(i for i, line in enumerate(lines) if line.startswith("MODULE"))
    row = dict(zip(lines[at].split(), re.split(r"  +", lines[at + 1].replace(" us", " µs"))))
    return [row[title.upper().replace(" ", "-")] for title in titles]


def on_page(page, site, titles=TITLES):
    return [page.row("table", site)[title].replace(",", "") for title in titles]


def the_table_is_the_terminals(page):
    page.open(f"report {disks()}")
    expect(page.text("#headline"), "12,201 spans at 8 sites in 200 ms")
    expect_in("fio job.fio", page.text("#run-info"))
    for site, more in [(QUEUE, ["Net", "Net mean", "Self"]),
                       ("drv:request", ["Cancelled", "Abandoned", "In flight", "Bytes", "Rate"]),
                       ("drv:poll", ["Laps", "Per lap"])]:
        expect(on_page(page, site, TITLES + more), in_terminal(site, TITLES + more))
    expect(on_page(page, "drv:request", ["Cancelled", "Abandoned", "In flight"]), ["4", "2", "1"])


def a_heading_sorts_and_a_word_filters(page):
    page.open(f"report {disks()}")
    expect(page.texts("th[aria-sort=descending]"), ["Net"])
    page.click("#table th", "Count")
    page.click("#table th", "Count")
    expect(page.texts("th[aria-sort=ascending]"), ["Count"])
    expect(page.column("table", "Site")[:2], ["drv:tiny", "drv:poll"])
    page.click("#filter")
    page.press("POLL ")
    expect(page.column("table", "Site"), ["drv:poll"])
    page.open(f"report {disks()} --sort max")
    expect(page.texts("th[aria-sort=descending]"), ["Max"])


def a_site_has_its_own_slowest(page):
    page.open(f"report {disks()}")
    for site in ["drv:poll", "drv:nvme_queue_request_interrupt", "drv:request"]:
        page.click("#table td", site)
        slowest = json.loads(kspan(f"report {disks()} {site} --slowest 10 --json"))["spans"]
        entries = page.texts("#outlier option")
        expect([page.text(CHOICE), page.text("#site-name")], [site, site])
        expect({entry.split()[2].strip(",") for entry in entries}, {site[4:]})
        expect([float(entry.split()[0]) for entry in entries[:10]],
               [float(f"{span['duration_ps']:.2e}") / (1e3 if site == "drv:poll" else 1e6)
                for span in slowest])


def a_tag_narrows_the_rest(page):
    page.open(f"report {disks()}")
    page.click("#tags td", "dev=sda")
    expect(page.column("table", "Site"), ["drv:request"])
    expect(on_page(page, "drv:request"), in_terminal("drv:request --where dev=sda"))
    expect(page.texts("#pending td"), [])
    page.click("#tags td", "op=read")
    expect(page.texts(CHOICE), ["dev=sda", "op=read"])
    expect(on_page(page, "drv:request"), in_terminal("drv:request --where dev=sda --where op=read"))
    expect({entry.split()[3] for entry in page.texts("#outlier option")}, {"dev=sda,op=read,"})
    assert re.match(r"1 span of 1[23]\.\d µs", page.hover(page.top_cells()[0])), "sdb's are drawn"
    page.click("#selection button", "Clear all")
    expect(len(page.table("table")), 8)


def a_drag_chooses_a_stretch(page):
    page.open(f"report {disks()}")
    box = page.box("#heatmap")
    ticks = page.texts("#heatmap text")
    page.drag(*[(box["x"] + box["width"] * share, box["y"] + 80) for share in (0.3, 0.5)])
    assert page.texts("#heatmap text") != ticks, "the map did not zoom"
    start, end = page.read("[columnTime(choice.from), columnTime(choice.to)]")
    assert 50e9 < start < 60e9 and 90e9 < end < 105e9, page.text(CHOICE)
    exact = ["Count", "Total", "Mean", "Min", "Max"]
    for site in [QUEUE, "drv:request"]:
        expect(on_page(page, site, exact),
               in_terminal(f"{site} --from {start}ps --to {end}ps", exact))
    ends = [float(entry.split()[-2]) * 1e12 for entry in page.texts("#outlier option")]
    assert ends and all(start <= each <= end for each in ends), ends
    expect_in(f"all · {page.read('duration(arguments[0])', net_time(start, end))}",
              page.texts("#flame .name"))
    expect(page.texts("#pending td"), [])


def net_time(start, end):
    nodes = json.loads(kspan(f"report {disks()} --tree --json --from {start}ps --to {end}ps"))
    return sum(node["net_sum_ps"] for node in nodes["nodes"] if node["depth"] == 0)


def a_short_stretch_has_two_ends(page):
    page.open(f"report {disks()} --from 190.0001ms --to 190.09ms")
    expect_in("From 190.0001 ms to 190.0900 ms only", page.text("#notices"))


def the_topmost_cell_opens_its_span(page):
    page.open(f"report {disks()}", "site=3")
    when = re.search(r"Ended at ([0-9.]+ s)", kspan(f"report {disks()} drv:request --slowest 1"))[1]
    top = page.top_cells()[0]
    expect(page.hover(top), f"1 span of 75.5 µs\nended at {when}")
    page.click("#outlier")
    page.press(Keys.END, Keys.ENTER)
    assert when not in page.opened()
    page.click_at(page.top_cells()[0])
    expect(page.opened(), f"75.5 µs request dev=sdb,op=write, ended at {when}")
    expect_in(f"ended at {when}", page.hover(page.middle("#timeline .slow")))


def a_cell_that_is_not_kept_gives_its_command(page):
    page.open(f"report {disks()}", "site=3&tag.dev=sda&stretch=100,140")
    cell = page.top_cells()[-1]
    length = page.hover(cell).split(" of ")[1].split(" µs")[0]
    page.click_at(cell)
    command = page.text("#heatmap-notes code")
    assert command.startswith(f"kspan report {disks()} drv:request --where dev=sda --from"), command
    assert re.search(rf"^#\d+ +{length} us drv:request", kspan(command[6:]), re.M), command


def a_span_has_all_that_slowest_says(page):
    page.open(f"report {disks()}", "site=1")
    account = page.text("#account")
    said = kspan(f"report {disks()} {QUEUE} --slowest 1")
    for line in said[said.index("#1"):].split("\n\n")[0].splitlines()[1:]:
        expect_in(line.strip(), account)
    for word in ["msleep", "waker", "submit_bio", "take_queue"]:
        expect_in(word, account)
    expect(set(page.read('all("#timeline .box:not([style])").map(box => box.classList[1])')),
           {"running", "hardirq", "softirq", "spinning", "asleep", "runnable"})
    expect_in("40.0 µs asleep", page.hover(page.middle("#timeline .asleep")))
    expect_in("timeout", page.hover(page.middle("#timeline .line")))
    page.click("#table td", "drv:poll")
    expect_in("Record with --stack", page.text("#about-span"))


def a_percentile_has_the_tables_figure(page):
    page.open(f"report {disks()}", "site=1")
    for name in ["p50", "p99", "p99.9"]:
        x, y = page.middle("#percentiles text", name)
        tip = page.hover((x, y - 60))
        expect(tip.split("\n")[0], f"{name}: {page.row('table', QUEUE)[name]}")
        marker = page.read('all("#percentiles .cursor")[0].getBoundingClientRect().toJSON()')
        assert marker["left"] < x < marker["right"], (marker, x)


def the_bars_add_up_to_the_count(page):
    page.open(f"report {disks()}", "site=3")
    box = page.box("#histogram")
    lefts = page.read('all("#histogram .ink").map(bar => bar.getBoundingClientRect().left)')
    tips = {page.hover((left + 1, box["y"] + 60)) for left in lefts}
    expect(sum(int(re.search(r"\n(\d+) span", tip)[1]) for tip in tips), 2000)


def time_is_shown_against_size(page):
    page.open(f"report {disks()}", "site=3&tag.dev=sda")
    x, y = page.middle("#sizes text", "8 KiB")
    sizes = json.loads(kspan(f"report {disks()} drv:request --where dev=sda --by bytes --json"))
    largest = max(sizes["sites"][0]["parts"], key=lambda part: part["max_ps"])
    tip = page.hover((x, y - 60))
    expect_in(f"8 KiB+: {largest['count']} spans", tip)
    expect_in(f"max {largest['max_ps'] / 1e6:.1f} µs", tip)


def the_source_has_its_times(page):
    page.open(f"report {disks()} --source src", "site=1")
    expect([text.strip() for text in page.column("source", "Source")][2:5],
           ["map_data(dev);", "/* This one can sleep. */", "ring_doorbell(dev);"])
    printed = re.findall(r"[0-9.]+%", kspan(f"report {disks()} {QUEUE} --annotate --source src"))
    expect([share for share in page.column("source", "Share") if share], printed[:2])
    page.click("#source td", "2,000")
    expect(page.text("#site-name"), f"{QUEUE} > map_data(dev);")
    page.open(f"report {disks()}")
    assert "This one can sleep" not in page.driver.page_source, "the source went in unasked"
    expect_in("--source DIR", page.text("#source-notes"))


def what_is_pending_has_its_sender(page):
    page.open(f"report {disks()}")
    row = page.table("pending")[0]
    expect([row["Site"], row["Age"], row["Tags"], row["Key"]],
           ["drv:request", "50.0 ms", "dev=sdb,op=read", "0xbeef"])
    expect_in("submit_bio+0x1/0x2", page.text("#pending-notes"))


def the_flame_graph_zooms_and_counts_thin_frames(page):
    page.open(f"report {disks()}")
    expect_in("Too narrow to draw: 1 frame.", page.text("#flame-notes"))
    expect_in(f"net {page.row('table', QUEUE)['Net']}",
              page.hover(page.middle("#flame text", "nvme_queue_request ·")))
    page.click("#flame text", "map_data(dev);")
    expect({text.split(" · ")[0] for text in page.texts("#flame .name")},
           {"all", "task", "nvme_queue_request", "map_data(dev);", "nvme_queue_request_map_data"})
    page.click("#table td", "drv:tiny")
    expect(page.texts("#flame .name")[-1], "tiny · 1.00 ns")


def the_timeline_zooms_and_pans(page):
    def slow():
        box = page.box("#timeline .slow")
        return round(box["x"]), round(box["width"])

    page.open(f"report {disks()}", "site=1")
    first = slow()
    page.click("#zoom-in")
    zoomed = slow()
    assert zoomed[1] > 1.3 * first[1], (first, zoomed)
    x, y = page.middle("#timeline")
    page.drag((x, y), (x + 300, y))
    assert slow()[0] > zoomed[0] + 100, (zoomed, slow())
    zoomed = slow()
    page.press("-", held=Keys.CONTROL)
    expect(slow(), zoomed)
    page.click("#zoom-reset")
    expect(slow(), first)


def wander(page):
    page.open(f"report {disks()}")
    page.click("#table th", "Max")
    page.click("#filter")
    page.press("queue")
    page.click("#table td", QUEUE)
    page.click("#heatmap-in")
    page.click("#flame text", "map_data(dev);")
    page.click("#outlier")
    page.press(Keys.DOWN, Keys.ENTER)
    page.click("#zoom-in")
    expect(re.findall(r"(\w+)=", page.driver.current_url),
           ["filter", "frame", "site", "sort", "span", "stretch", "zoom"])
    return page.picture()


def the_address_keeps_the_view(page):
    seen = wander(page)
    address = page.driver.current_url.split("#")[1]
    page.driver.refresh()
    expect(page.picture(), seen)
    page.open(f"report {disks()}", address)
    expect(page.picture(), seen)


def back_restores_controls_and_pictures(page):
    seen = wander(page)
    page.driver.get("about:blank")
    page.driver.back()
    page.settle()
    expect(page.picture(), seen)
    page.click("#selection button", "Clear all")
    page.driver.back()
    page.settle()
    expect(page.picture(), seen)


def a_mangled_address_gives_the_usual_view(page):
    page.open(f"report {disks()}")
    seen = page.picture()
    page.open(f"report {disks()}", "site=99&span=x&stretch=9,2&zoom=,&frame=-7&sort=no&pending=1e9")
    expect(page.picture(), seen)


def scrolling_hides_a_tip(page):
    page.open(f"report {disks()}")
    page.touch(page.top_cells()[0])
    expect_in("1 span of 75.5 µs", page.text("#tip"))
    page.box("h1")
    expect(page.texts("#tip"), [])


run(the_table_is_the_terminals, a_heading_sorts_and_a_word_filters, a_site_has_its_own_slowest,
    a_tag_narrows_the_rest, a_drag_chooses_a_stretch, a_short_stretch_has_two_ends,
    the_topmost_cell_opens_its_span, a_cell_that_is_not_kept_gives_its_command,
    a_span_has_all_that_slowest_says, a_percentile_has_the_tables_figure,
    the_bars_add_up_to_the_count, time_is_shown_against_size, the_source_has_its_times,
    what_is_pending_has_its_sender, the_flame_graph_zooms_and_counts_thin_frames,
    the_timeline_zooms_and_pans, the_address_keeps_the_view, back_restores_controls_and_pictures,
    a_mangled_address_gives_the_usual_view, scrolling_hides_a_tip)
