#!/usr/bin/python3 -B
# SPDX-License-Identifier: GPL-2.0
"""The page of a capture that is odd, narrowed, incomplete or too large."""

import subprocess

from browser import capture, expect, expect_in, kspan, run
from runs import disks

HOSTILE = r'</script><!--<script>alert(1)</script><img/src=x>"&amp;\x1b\xff'


def hostile_text_stays_text(page):
    name = capture("hostile", f"""site 1 scope drv {HOSTILE} {HOSTILE} 40 {HOSTILE}
        site 2 log drv hello a.c 30
        stack 1 {HOSTILE}
        log 2 0 7 150 {HOSTILE}
        tags dev=<b>'$(x)
        span 1 0 7 task 100 100 stack=1
        pending 1 0 7 task 190 1 {HOSTILE}
        """.rstrip(" "))
    page.open(f"report {name}")
    page.click("#tags td")
    page.driver.refresh()
    expect([page.read('all("script").length'), page.texts("img, main b:not(h1 b)")], [2, []])
    expect(page.text(".chip"), "dev=<b>'$(x)")
    expect([page.table("table")[0][title] for title in ["Site", "Where"]],
           [f"drv:{HOSTILE}", f"{HOSTILE}:40"])
    for part in [".log", "#account", "#pending-notes"]:
        expect_in(HOSTILE, page.text(part))


def it_says_what_was_selected(page):
    page.open(f"report {disks()} drv:request --where dev=sdb")
    expect_in("drv:request", page.text("#notices"))
    expect_in("dev=sdb", page.text("#notices"))
    expect_in("the selectors chose none", page.text("#flame-notes"))
    expect(page.column("table", "Count"), ["500"])


def a_row_of_by_chooses_its_tags(page):
    page.open(f"report {disks()} drv:request --by dev")
    expect(page.column("table", "Count"), ["2,000", "500", "1,500"])
    page.click("#filter")
    page.press("sdb")
    page.click("#table .part")
    expect(page.texts(".chip"), ["drv:request", "dev=sdb"])
    expect(page.column("table", "Count"), ["500"])


def another_row_of_by_says_what_is_of_its_whole_site(page):
    page.open(f"report {disks()} --by cpu")
    assert "Thinned" not in page.text("#notices")
    page.click("#table .part")
    for part in ["heatmap", "sizes", "slowest"]:
        expect_in("of the whole site", page.text(f"#{part}-notes"))


def a_stage_has_its_own_slowest(page):
    lines = ["site 1 scope drv work a.c 1", "stage 2 1 first 2", "stage 3 1 second 3"]
    for i in range(100):
        first, second = 900 if i == 7 else 100 + (i == 95), 1000 + 100 * i
        lines += [f"span 2 0 7 task {i}00000 {first}",
                  f"span 3 0 7 task {i * 100000 + first} {second}",
                  f"span 1 0 7 task {i}00000 {first + second}"]
    page.open("report " + capture("staged", "\n".join(lines) + "\n"), "site=2")
    expect_in("ended at 0.009510601 s", page.opened())
    expect_in("took 900 ns", page.text("#slowest-notes"))
    expect_in("first time: 900 ns", shown_by(page, "#slowest-notes"))


def shown_by(page, notes):
    return kspan(page.text(f"{notes} code").removeprefix("kspan "))


def a_command_shows_no_namesake_and_no_neighbour(page):
    lines = ["site 1 scope drv dup a.c 1", "site 2 scope drv dup b.c 2"]
    for i in range(1, 513):
        end = i * 1024
        lines += ["tags dev=a*b", f"span 1 0 7 task {end - 100 - i} {100 + i}",
                  f"span 2 1 8 task {end - 900} 900",
                  "tags dev=axb", f"span 1 2 9 task {end - 800} 800"]
    page.open("report " + capture("alike", "\n".join(lines) + "\n"),
              "site=1&tag.dev=a*b&stretch=6400,7680")
    expect_in("took 219 ns", page.text("#slowest-notes"))
    expect_in("#1 219 ns drv:dup (a.c:1)", shown_by(page, "#slowest-notes"))


def the_heaviest_of_many_values_are_listed(page):
    lines = ["site 1 timer drv io a.c 1"]
    for i in range(600):
        lines += [f"tags q={i} op={'w' if i == 599 else 'r'}", f"span 1 0 7 task {i}0000 {100 + i}"]
    page.open("report " + capture("queues", "\n".join(lines) + "\n"))
    expect(page.column("tags", "Tag")[:3], ["op=r", "op=w", "q=599"])
    expect_in("Only the 250 values", page.text("#tags-notes"))


def sizes_of_zero_are_drawn(page):
    name = capture("zero", "site 1 timer drv io a.c 1\nspan 1 0 7 task 0 9 bytes=0\n")
    page.open(f"report {name}")
    expect_in("0 B", page.texts("#sizes text"))


def losses_are_told_of(page):
    name = capture("lossy", "site 1 scope drv work a.c 1\nspan 1 0 7 task 0 100 times=900\n"
                   "lost 1 0 95000 5000\ncut 100000\n")
    page.open(f"report {name}")
    expect_in("Lost while recording: 1 ", page.text("#notices"))
    expect(page.column("table", "Count"), ["901"])
    expect_in("took 5.00 µs, and is only in the capture's statistics", page.text("#slowest-notes"))
    page.click("#heatmap-in")
    expect_in("lack those that were lost", page.text("#table-notes"))


def statistics_alone_say_what_is_missing(page):
    page.open(f"report {disks('stats-only')}")
    page.click("#tags td", "dev=sdb")
    expect(page.column("table", "Count"), ["500"])
    expect(len(page.texts("#percentiles .curve")), 1)
    for part in ["heatmap", "sizes", "flame", "slowest"]:
        expect_in("without --stats-only", page.text(f"#{part}-notes"))


def a_run_with_no_sites_says_so(page):
    page.open("report " + capture("empty", "site 1 log drv hello a.c 1\ncut 1000\n"))
    expect(page.table("table"), [])
    expect(page.text("#table-notes"), "There are no sites of spans.")


def an_instant_is_exact_past_2_to_the_53(page):
    name = capture("late", "site 1 scope drv late a.c 1\nspan 1 0 7 task 9000000000000001 5\n")
    page.open(f"report {name}")
    expect(page.opened(), "5.00 ns late, ended at 9000000.000000006 s")


def a_trigger_comes_first(page):
    subprocess.run(["env", f"KSPAN_FAKE={disks()}", "kspan-fake", "record", "-o", "spike.kspan",
                    "--why", "--last", "5ms", "--after", "1ms", "--when", "drv:*_request>80us"],
                   check=True, capture_output=True, timeout=300)
    page.open("report spike.kspan")
    expect(page.texts("h2")[0], "Slowest spans")
    expect_in("drv:nvme_queue_request took 90.0 us", page.text("#trigger"))
    expect(page.opened(), "Trigger: 90.0 µs nvme_queue_request, ended at 0.120090000 s")
    expect([len(page.texts(f"#{name} line.trigger")) for name in ["timeline", "heatmap"]], [1, 1])
    page.open("report spike.kspan --to 118ms")
    expect(page.texts("#heatmap line.trigger"), [])


def crowd():
    """Every part overflows: long names that escape badly, wide histograms, crowded timelines."""
    name = "<" * 250
    spans = [((site * 7 + i * 13) % 997 * 10 ** 7, round(2 ** (5 + i * 7 % 173 / 10)), site, 0, 7)
             for site in range(1, 10001) for i in range(2000 if site <= 64 else 30)]
    spans += [(0, 10 ** 10 + site, site, 2, 100 + site) for site in range(1, 25)]
    return capture("crowd", "".join(
        [f"site {site} scope drv {name}{site} {name} {site} {name}\n" for site in range(1, 10001)] +
        [f"site 10001 log drv {name} a.c 1\n"] +
        [f"span {site} {cpu} {tid} task {begin} {length}\n"
         for begin, length, site, cpu, tid in sorted(spans, key=lambda span: span[0] + span[1])] +
        [f"log 10001 1 8 {5 * 10 ** 9 + i} {name}\n" for i in range(300)]))


def it_stays_under_10_mb_and_says_what_it_thinned(page):
    assert 6e6 < page.open(f"report {crowd()}") < 1e7
    expect(len(page.table("table")), 500)
    expect_in("of 10,000 sites", page.text("#notices"))
    expect_in("flame graph is thinned", page.text("#flame-notes"))
    expect_in("of the 426,103 spans around", page.text("#about-span"))
    expect_in("of the 300 log lines", page.text("#about-span"))


def each_of_thousands_of_sites_can_be_found(page):
    name = capture("many", "".join(
        [f"site {site} scope drv function_{site} a.c {site}\n" for site in range(1, 5001)] +
        [f"span {site} 0 7 task {site * 10 ** 6} {100 + site} times=20\n"
         for site in range(1, 5001)]))
    assert page.open(f"report {name}") < 1e7
    expect_in("The first 500 of 5,000", page.text("#table-notes"))
    page.click("#filter")
    page.press("_1234")
    page.click("#table td")
    expect(page.text("#site-name"), "drv:function_1234")
    expect_in("20 spans of 1.33 µs", page.hover(page.top_cells()[0]))
    expect_in("#1 1.33 us drv:function_1234", shown_by(page, "#slowest-notes"))


run(hostile_text_stays_text, it_says_what_was_selected, a_row_of_by_chooses_its_tags,
    another_row_of_by_says_what_is_of_its_whole_site, a_stage_has_its_own_slowest,
    a_command_shows_no_namesake_and_no_neighbour, the_heaviest_of_many_values_are_listed,
    sizes_of_zero_are_drawn, losses_are_told_of, statistics_alone_say_what_is_missing,
    a_run_with_no_sites_says_so, an_instant_is_exact_past_2_to_the_53, a_trigger_comes_first,
    it_stays_under_10_mb_and_says_what_it_thinned, each_of_thousands_of_sites_can_be_found)
