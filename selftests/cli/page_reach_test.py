#!/usr/bin/python3 -B
# SPDX-License-Identifier: GPL-2.0
"""That the page can be used with the keys or a finger, in the dark, and in a narrow window."""

from selenium.webdriver import Keys

from browser import CHOICE, expect, expect_in, run
from runs import disks, sides

# For each piece of text, its colour and that of what it lies on, as the browser mixes them.
COLOURS = """(() => {
    const canvas = new OffscreenCanvas(1, 1).getContext("2d", {willReadFrequently: true});
    const mix = colours => {
        for (const colour of colours) {
            canvas.fillStyle = colour;
            canvas.fillRect(0, 0, 1, 1);
        }
        return [...canvas.getImageData(0, 0, 1, 1).data].slice(0, 3);
    };
    const behind = node =>
        node ? [...behind(node.parentElement), getComputedStyle(node).backgroundColor] : [];
    const hasText = node => [...node.childNodes].some(child => child.data?.trim());

    return all("body *").filter(node => node.checkVisibility() && hasText(node)).map(node => {
        const style = getComputedStyle(node), box = node.previousElementSibling;
        const back = [...behind(node), ...node.matches(".box + text") ?
                      [getComputedStyle(box).fill] : []];

        return [node.textContent, mix([...back, node.ownerSVGElement ? style.fill : style.color]),
                mix(back)];
    });
})()"""


def luminance(colour):
    linear = [part / 255 / 12.92 if part <= 10 else ((part / 255 + 0.055) / 1.055) ** 2.4
              for part in colour]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


def contrast(*colours):
    """As WCAG 2 defines it."""
    dark, light = sorted(map(luminance, colours))
    return (light + 0.05) / (dark + 0.05)


def all_text_has_enough_contrast(page):
    for theme in ["light", "dark"]:
        for command, address in [(f"report {disks()} --source src", "site=1"),
                                 (f"report {disks()}", "site=3&tag.dev=sdb"),
                                 (f"diff {sides()}", "")]:
            page.open(command, address, theme=theme)
            assert page.hover(page.middle("#percentiles"))
            colours = page.read(COLOURS)
            assert len(colours) > 50
            expect(luminance(colours[0][2]) < 0.5, theme == "dark")
            expect([(theme, text) for text, *pair in colours if contrast(*pair) < 4.5], [])


def focus(page):
    return page.read("""document.activeElement.id || document.activeElement.closest("[id]")?.id""")


def tab_to(page, name):
    for _ in range(120):
        page.press(Keys.TAB)
        if focus(page) == name and page.read('!document.activeElement.closest("th")'):
            return
    raise AssertionError(f"Tab does not reach {name}")


def the_keys_choose_a_site_and_a_tag(page):
    page.open(f"report {disks()}")
    tab_to(page, "table")
    page.press(Keys.DOWN, Keys.ENTER)
    expect(page.texts(CHOICE), ["drv:nvme_queue_request"])
    page.press(Keys.UP, Keys.SPACE)
    expect(page.texts(CHOICE), ["drv:request"])
    tab_to(page, "tags")
    page.press(Keys.ENTER)
    expect(page.texts(CHOICE), ["drv:request", "dev=sdb"])
    page.press(Keys.ESCAPE)
    expect(page.texts(CHOICE), ["drv:request"])


def the_keys_reach_every_value(page):
    page.open(f"report {disks()}", "site=3")
    for name, word in [("histogram", "span"), ("percentiles", "min: 3.51 µs"), ("sizes", "512 B+"),
                       ("heatmap", "1 span of 75.5 µs"), ("timeline", "running")]:
        tab_to(page, name)
        first = page.text("#tip")
        expect_in(word, first)
        page.press(Keys.RIGHT, Keys.DOWN)
        assert page.text("#tip") not in ["", first], name
    page.open(f"report {disks()}", "site=3")
    tab_to(page, "histogram")
    tips = set()
    for _ in page.texts("#histogram .ink"):
        tips.add(page.text("#tip"))
        page.press(Keys.RIGHT)
    expect(sum(int(tip.split("\n")[1].split()[0]) for tip in tips), 2000)
    page.press(Keys.ESCAPE)
    expect(page.texts("#tip"), [])


def the_keys_work_the_heat_map(page):
    page.open(f"report {disks()}", "site=1")
    tab_to(page, "heatmap")
    page.press(Keys.DOWN, Keys.DOWN, Keys.SPACE, Keys.RIGHT, Keys.RIGHT, Keys.SPACE)
    expect(len(page.texts(CHOICE)), 2)
    assert not page.opened().startswith("90.0 µs"), page.opened()
    page.press(Keys.ESCAPE)
    expect(len(page.texts(CHOICE)), 1)
    page.press(Keys.UP, Keys.UP, Keys.UP, Keys.DOWN)
    when = page.text("#tip").split("ended at ")[1]
    page.press(Keys.ENTER)
    expect_in(when, page.opened())
    expect(focus(page), "outlier")


def the_keys_work_the_flame_graph(page):
    page.open(f"report {disks()}")
    tab_to(page, "flame")
    page.press(Keys.DOWN, Keys.RIGHT, Keys.DOWN)
    expect_in("nvme_queue_request_interrupt\nnet 1.40 ms", page.text("#tip"))
    page.press(Keys.ENTER)
    expect(len(page.texts("#flame .box")), 3)
    page.press(Keys.ESCAPE)
    expect(len(page.texts("#flame .box")), 8)


def a_finger_shows_a_value_and_then_acts(page):
    page.open(f"report {disks()}", width=400)
    page.touch(page.middle("#flame text", "hardirq"))
    expect_in("hardirq\nnet 1.40 ms", page.text("#tip"))
    expect(len(page.texts("#flame .box")), 8)
    page.touch(page.middle("#flame text", "hardirq"))
    expect(len(page.texts("#flame .box")), 3)
    page.touch(page.middle("#percentiles"))
    expect_in("rank above it", page.text("#tip"))
    x, y = page.middle("#heatmap")
    page.touch((x, y), (x + 30, y), (x + 60, y))
    expect_in(" ms to ", page.text(CHOICE))


def a_narrow_window_shows_each_name_with_its_p99(page):
    for width in [400, 700]:
        page.open(f"report {disks()}", width=width)
        expect(page.read("document.documentElement.scrollWidth <= innerWidth"), True)
        expect(page.texts("#table th")[:2], ["Site", "p99"])
        expect(page.read("""all("#table td:nth-child(-n + 2)").filter(cell =>
            cell.getBoundingClientRect().right > all(".scroll")[0].getBoundingClientRect().right ||
            cell.scrollWidth > cell.clientWidth).map(cell => cell.textContent)"""), [])
        names = [text.split(" · ")[0] for text in page.texts("#flame .name")]
        assert len(names) == len(set(names)) > 5, names


run(all_text_has_enough_contrast, the_keys_choose_a_site_and_a_tag, the_keys_reach_every_value,
    the_keys_work_the_heat_map, the_keys_work_the_flame_graph,
    a_finger_shows_a_value_and_then_acts, a_narrow_window_shows_each_name_with_its_p99)
