# SPDX-License-Identifier: GPL-2.0
"""The captures that the tests of the HTML page share. A cycle is a nanosecond."""

import os

from browser import capture

SOURCE = """static int nvme_queue_request(struct dev *dev)
{
	map_data(dev);
	/* This one can sleep. */
	ring_doorbell(dev);
}
"""


def slow_submission(at):
    """A span of 90 us with every part of a split, of which 40 us are asleep."""
    return [
        f"sched hardirq 0 7 0 {at + 2000} nvme0q1", f"sched hardirq-end 0 7 0 {at + 10000}",
        f"sched softirq 0 7 0 {at + 10000} BLOCK", f"sched softirq-end 0 7 0 {at + 19000}",
        f"sched spin 0 7 0 {at + 20000} - 2", f"sched spin-end 0 7 0 {at + 30000}",
        f"sched sleep 0 7 0 {at + 31000} idle 1", f"sched wake 0 7 9 {at + 71000} waker",
        f"sched preempt 0 0 7 {at + 82000} fio",
    ]


def submission(i):
    at = 100000 * i
    doorbell = 89000 if i == 1200 else 1000 + i * 37 % 900 + (20000 + i if i % 100 == 50 else 0)
    lines = [f"span 2 0 7 task {at + 100} {400 + i % 200}", f"span 6 0 7 task {at} 1000 cost=150"]
    if i == 1200:
        lines += slow_submission(at) + [f"log 8 0 7 {at + 85000} timeout"]
    return lines + [f"span 7 0 7 task {at + 1000} {doorbell}",
                    f"span 1 0 7 task {at} {1000 + doorbell} cost=150 cover={1000 + doorbell}"
                    " stack=1"]


def completion(i):
    at = 100000 * i
    slow = i % 4 == 3
    size = 512 << i % 5
    length = (30000 if slow else 3000) + size + i * 53 % 2000 + (40000 if i == 403 else 0)
    return [f"tags dev={'sdb' if slow else 'sda'} op={'write' if i % 3 else 'read'}",
            f"span 3 1 0 hardirq {at} {length} bytes={size} by=7 from=0", "tags",
            f"span 4 1 0 hardirq {at + 91000} {200 + i * 7 % 1000}",
            f"span 9 1 0 hardirq {at + 93000} 1" if i == 5 else "",
            f"span 5 1 8 task {at + 95000} 300 laps=3 extent=900" if i % 10 == 0 else ""]


def disks(first=""):
    """200 ms of a driver with two disks, of which sdb is slow, and one request that is stuck."""
    os.makedirs("src", exist_ok=True)
    with open("src/pci.c", "w") as file:
        file.write(SOURCE)
    lines = [
        first, "why", "net", "source src/pci.c",
        "site 1 scope drv nvme_queue_request pci.c 2 nvme_queue_request",
        "site 2 scope drv nvme_queue_request_map_data pci.c 20",
        "site 3 timer drv request pci.c 100",
        "site 4 scope drv nvme_queue_request_interrupt pci.c 30",
        "site 5 accum drv poll pci.c 40",
        "stage 6 1 map_data(dev); 3", "stage 7 1 ring_doorbell(dev); 5",
        "site 8 log drv hello pci.c 50", "site 9 scope drv tiny pci.c 60",
        "stack 1 submit_bio+0x1/0x2 vfs_read+0x3/0x4",
        "sched-stack 1 msleep+0x1/0x2 ring+0x1/0x2",
        "sched-stack 2 _raw_spin_lock+0x1/0x2 take_queue+0x1/0x2",
    ]
    for i in range(2000):
        lines += submission(i) + completion(i) + [f"mark {100000 * i + 99000}"]
    lines += ["tags dev=sdb op=read", "unended 3 1 4 2 1",
              "pending 3 0 7 task 150000000 0xbeef submit_bio+0x1/0x2"]
    return capture(f"disks{first}", "\n".join(filter(None, lines)) + "\n")


def sides():
    """The arguments of a diff, in which "read" doubles, "idle" stays, and "fresh" is new."""
    def one_run(side, number, factor):
        lines = ["site 1 scope drv idle a.c 1", "site 2 scope drv read a.c 2"]
        for i in range(200):
            lines += [f"span 1 0 7 task {100000 * i} {500 + i + number}",
                      f"span 2 0 7 task {100000 * i + 1000} {factor * (1000 + 10 * i + number)}"]
        if side == "new":
            lines += ["site 3 scope drv <img/src=x> a.c 3", "span 3 1 7 task 0 5000"]
        return capture(f"{side}{number}", "\n".join(lines) + "\n")

    return " ".join([one_run("old", i, 1) for i in range(6)] + ["--vs"] +
                    [one_run("new", i, 2) for i in range(6)])
