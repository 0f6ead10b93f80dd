# SPDX-License-Identifier: GPL-2.0
#
# The rules of selftests/includes. The arguments are all the sources, named from the tree's root.

BEGIN {
	# What each layer may include, besides itself.
	below["user/cli/commands"] = "user/cli user/render user/analysis user/source user/core include/uapi"
	below["user/cli"] = "user/render user/analysis user/source user/core include/uapi"
	below["user/render"] = "user/analysis user/core include/uapi"
	below["user/analysis"] = "user/source/source.h user/source/capture/window.h " \
				 "user/core include/uapi"
	below["user/source"] = "user/core include/uapi"
	below["user/build"] = "user/core"
	below["user/core"] = "include/uapi"
	below["kmod"] = "include include/uapi"
	below["include"] = "include/uapi"
	below["include/uapi"] = ""

	for (i = 1; i < ARGC; i++)
		ours[ARGV[i]]
}

function fault(place, rule)
{
	print place ": " rule
	faults++
}

function parent(path)
{
	sub(/\/?[^\/]*$/, "", path)
	return path
}

function layer_of(path)
{
	while (path != "" && !(path in below))
		path = parent(path)
	return path
}

# Returns "" for a header of the system. No compiler is given the last two
# places; they are here so that a reach into kmod/ is refused by its rule.
function resolve(name, quoted)
{
	gsub(/\/(\.?\/)+/, "/", name)
	sub(/^\.\//, "", name)
	if (quoted && (parent(FILENAME) "/" name) in ours)
		return parent(FILENAME) "/" name
	if (("user/" name) in ours)
		return "user/" name
	if (("include/" name) in ours)
		return "include/" name
	if (quoted && ("kmod/" name) in ours)
		return "kmod/" name
	return name in ours ? name : ""
}

function check_layers(header,    allowed)
{
	allowed = layer " " below[layer]
	if (index(" " allowed " ", " " layer_of(header) " ") || index(allowed, " " header " "))
		return
	sub(/ $/, "", allowed)
	gsub(/ /, ", ", allowed)
	fault(here, "includes " header ", but " layer " may include only " allowed)
}

function check_include(name, quoted,    header)
{
	# In a kernel's tree, this is the only path from kspan's headers to its uapi.
	if (parent(FILENAME) == "include/kspan" && name ~ /^\.\.\/uapi\/[^\/]+$/)
		name = substr(name, 4)
	if (name ~ /^\/|(^|\/)\.\.\//)
		return fault(here, name " leaves the include path; write it with no ../ or root")

	header = resolve(name, quoted)
	if (header != "") {
		check_layers(header)
		edge[FILENAME, ++edges[FILENAME]] = header
		edge_at[FILENAME, edges[FILENAME]] = here
	} else if (quoted && name !~ /\.skel\.h$/) {
		fault(here, name " is not ours; correct it, or put a system header in <>")
	}
}

function check_silence(code)
{
	gsub(/"([^"\\]|\\.)*"/, "", code)
	sub(/\/\*.*|^[ \t]+\*( .*)?$/, "", code)
	if (code ~ /(^|[^A-Za-z0-9_])(std(err|out)([^A-Za-z0-9_]|$)|(exit|printf|puts|perror)\()/ ||
	    code ~ /(^|[^A-Za-z0-9_])(err|errx|warn|warnx|error)\(/)
		fault(here, "only user/cli prints messages or exits; return an error instead")
}

# Depth first. A file is open while it is on the path that led here.
function find_cycles(file, path,    i, header)
{
	state[file] = "open"
	for (i = 1; i <= edges[file]; i++) {
		header = edge[file, i]
		if (state[header] == "open")
			fault(edge_at[file, i], "includes make a cycle:" \
			      substr(path, index(path, " " header " ")) header)
		else if (state[header] == "")
			find_cycles(header, path header " -> ")
	}
	state[file] = "done"
}

{ here = FILENAME ":" FNR }

FNR == 1 && (layer = layer_of(FILENAME)) == "" {
	fault(here, "is in no layer; move it, or add its folder to selftests/includes.awk")
}

layer == "" { next }

sub(/^[ \t]*#[ \t]*include(_next)?[ \t]*/, "") {
	if (match($0, /^("[^"]*"|<[^>]*>)/))
		check_include(substr($0, 2, RLENGTH - 2), $0 ~ /^"/)
	else
		fault(here, "an include must name its file, and not a macro")
	next
}

layer ~ /^user\// && layer !~ /^user\/(cli|build)/ { check_silence($0) }

END {
	for (i = 1; i < ARGC; i++)
		if (state[ARGV[i]] == "")
			find_cycles(ARGV[i], " " ARGV[i] " -> ")
	exit faults > 0
}
