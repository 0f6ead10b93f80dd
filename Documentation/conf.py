# SPDX-License-Identifier: GPL-2.0
"""Sphinx's settings. The Makefile gives the version, and $KERNELDOC."""

import os
import re
import subprocess
from pathlib import Path

import sphinx
from docutils import nodes
from docutils.parsers.rst import directives
from docutils.statemachine import StringList, string2lines
from sphinx.addnodes import pending_xref
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective, SphinxRole, switch_source_input

project = "kspan"
exclude_patterns = ["man/options", "output", "samples"]
highlight_language = "none"
smartquotes = False  # They would turn the dashes of an option into one.
nitpick_ignore = [("c:identifier", "u64")]

html_title = "kspan manual"
html_show_copyright = False
html_copy_source = False
html_static_path = ["static"]
html_sidebars = {"**": ["about.html", "searchbox.html", "navigation.html"]}
html_theme_options = {
    "page_width": "1140px",
    "sidebar_width": "250px",
    "body_max_width": "none",
    "code_font_size": "0.8em",
    "font_family": "sans-serif",
    "font_size": "16px",
    "show_powered_by": False,
}

ROOT = Path(__file__).resolve().parent.parent

# What is changed in kernel-doc's output.
TIDYING = [
    # A macro's parameters join its heading.
    (r"(\.\. c:macro:: )\w+\n\n``(\w+) (.*)``", r"\1\2\3"),
    # A structure with only private fields has no definition to show.
    (r"\.\. container:: \w+\n\n +\*\*Definition\*\*::\s+struct \w+ \{\s+\};\s+\*\*Members\*\*"
     r"(\s+\*\*Description\*\*)?", ""),
    (r"\b((?:kspan|KSPAN)_\w+)\(\)", r":c:func:`\1`"),
]


class KernelDoc(SphinxDirective):
    """The comments of one header: those of :identifiers:, or the overview named by :doc:."""

    required_arguments = 1
    option_spec = {"identifiers": directives.unchanged, "doc": directives.unchanged}

    def run(self) -> list[nodes.Node]:
        header = str(ROOT / self.arguments[0])
        command = ["perl", os.environ["KERNELDOC"], "-rst", "-Wall", "-Werror"]
        command += ["-sphinx-version", sphinx.__version__]
        for name in self.options.get("identifiers", "").split() or [self.options["doc"]]:
            command += ["-function", name]

        self.env.note_dependency(header)
        result = subprocess.run([*command, header], capture_output=True, text=True, check=False)
        if result.returncode or result.stderr:
            raise self.error(f"kernel-doc: {result.stderr}")

        text = result.stdout
        for pattern, replacement in TIDYING:
            text = re.sub(pattern, replacement, text)
        lines = StringList(string2lines(text), header)
        parsed = nodes.Element()
        with switch_source_input(self.state, lines):
            self.state.nested_parse(lines, 0, parsed)
        return parsed.children


class PageLink(SphinxRole):
    """The two kinds of link that a man page has, which rst2man only sets in type.

    :page:`clocks` leads to a page of the manual, and :manpage:`kspan-stat(1)` to a man page.
    """

    def run(self) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        is_page = self.name == "page"
        if not is_page and not self.text.startswith("kspan"):
            return [nodes.strong(text=self.text)], []
        link = pending_xref(
            "",
            nodes.inline(text=self.text),
            refdomain="std",
            reftype="doc",
            reftarget="/" + self.text if is_page else "/man/" + self.text.removesuffix("(1)"),
            refexplicit=not is_page,
            refwarn=True,
        )
        self.set_source_info(link)
        return [link], []


def demote_subtitle(app: Sphinx, doctree: nodes.document) -> None:
    """rst2man makes NAME of a subtitle, which Sphinx would take for a section around the rest."""
    if not app.env.docname.startswith("man/"):
        return
    section = doctree.next_node(nodes.section).next_node(nodes.section)
    title, *body = section.children
    summary = title.astext()
    section.parent.remove(section)
    doctree.next_node(nodes.section).extend(
        [nodes.paragraph(text=f"{summary[0].upper()}{summary[1:]}."), *body]
    )


def setup(app: Sphinx) -> None:
    app.add_directive("kernel-doc", KernelDoc)
    app.add_role("page", PageLink())
    app.add_role("manpage", PageLink(), override=True)
    # Before the table of contents is collected.
    app.connect("doctree-read", demote_subtitle, priority=100)
