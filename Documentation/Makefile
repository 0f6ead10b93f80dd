# SPDX-License-Identifier: GPL-2.0
#
# make man    the man pages, in $(O)/man; needs only docutils
# make html   the whole manual, in $(O)/html; needs Sphinx, and Linux's kernel-doc
#
# A warning is an error in both.

O ?= output
RST2MAN ?= rst2man
SPHINXBUILD ?= sphinx-build
# Linux's scripts/kernel-doc. It is fetched if none is named.
KERNELDOC ?= $$(../selftests/vm/source 6.12 scripts/kernel-doc)/scripts/kernel-doc

uapi := ../include/uapi/kspan.h
version := $(shell sed -n 's/^.define KSPAN_VERSION\s*"\(.*\)"/\1/p' $(uapi))
pages := $(patsubst man/%.rst,$(O)/man/%.1,$(wildcard man/*.rst))

.PHONY: man html clean
.DELETE_ON_ERROR:

man: $(pages)

# The two roles are links in Sphinx (see conf.py), and only type here.
$(O)/man/%.1: man/%.rst $(wildcard man/options/*.rst) $(uapi) Makefile
	@echo '  MAN     $@'
	@mkdir -p $(@D)
	@printf '.. %s\n' 'role:: manpage(strong)' 'role:: page(emphasis)' 'include:: $<' | \
		$(RST2MAN) --halt=warning --input-encoding=utf-8 --output-encoding=utf-8 >$@
	@sed -i 's/^\.TH .*/.TH "\U$*\E" 1 "" "kspan $(version)" "kspan manual"/' $@

# -E reads every page again, or a second run would forget the first one's warnings.
html:
	@KERNELDOC="$(KERNELDOC)" $(SPHINXBUILD) -q -E -W --keep-going -n -b html \
		-D version=$(version) -D release=$(version) -d $(O)/doctrees . $(O)/html
	@echo '  HTML    $(abspath $(O))/html/index.html'

clean:
	@rm -rf $(O)/man $(O)/html $(O)/doctrees
	@rmdir $(O) 2>/dev/null || true
