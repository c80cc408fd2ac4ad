package extract

import (
	"fmt"
	"strconv"
	"strings"
)

const listLevels = 9

// numbering works out the numbers that Word puts before clauses, which the file does not store.
type numbering struct {
	lists    map[string]*node
	designs  map[string]*node
	counters map[string]*[listLevels]int // how many items each level has had since it last began, by design
	begun    map[string]bool
}

func newNumbering(root *node) *numbering {
	n := &numbering{lists: map[string]*node{}, designs: map[string]*node{}, counters: map[string]*[listLevels]int{}, begun: map[string]bool{}}
	for list := range root.find("num") {
		n.lists[list.attr("numId")] = list
	}
	for design := range root.find("abstractNum") {
		n.designs[design.attr("abstractNumId")] = design
		if style := design.at("styleLink"); style != nil {
			n.designs["style "+style.attr("val")] = design
		}
	}
	return n
}

// level returns a list's format at one depth, its first number, and whether the list starts afresh there.
func (n *numbering) level(list *node, depth int) (format *node, start int, restarts bool) {
	design := n.designs[list.at("abstractNumId").attr("val")]
	if style := design.at("numStyleLink"); style != nil {
		design = n.designs["style "+style.attr("val")]
	}
	for _, parent := range []*node{design, list} {
		for lvl := range parent.find("lvl") {
			if lvl.number("ilvl") == depth {
				format, start = lvl, lvl.at("start").number("val")
			}
		}
	}
	for override := range list.find("lvlOverride") {
		if first := override.at("startOverride"); first != nil && override.number("ilvl") == depth {
			start, restarts = first.number("val"), true
		}
	}
	return format, start, restarts
}

// depthOf returns the level of a list that is tied to a style of paragraph, or else the first.
func (n *numbering) depthOf(id, style string) int {
	for depth := 1; depth < listLevels && style != "" && n.lists[id] != nil; depth++ {
		if format, _, _ := n.level(n.lists[id], depth); format.at("pStyle").attr("val") == style {
			return depth
		}
	}
	return 0
}

// next returns the label of a list's next item, such as "4.2 " or "  - ".
func (n *numbering) next(id string, depth int) string {
	list := n.lists[id]
	if list == nil || depth < 0 || depth >= listLevels {
		return ""
	}
	design := list.at("abstractNumId").attr("val")
	if n.counters[design] == nil {
		n.counters[design] = new([listLevels]int)
	}
	counts := n.counters[design]
	format, _, restarts := n.level(list, depth)
	if key := fmt.Sprint(id, "/", depth); restarts && !n.begun[key] {
		n.begun[key], counts[depth] = true, 0
	}
	counts[depth]++
	for deeper := depth + 1; deeper < listLevels; deeper++ {
		// A level begins again after any above it, unless it names the lowest that does that, or 0 for none.
		below, _, _ := n.level(list, deeper)
		if after := below.at("lvlRestart"); counts[deeper] > 0 && (after == nil || depth < after.number("val")) {
			counts[deeper] = 0
		}
	}
	if format.at("numFmt").attr("val") == "bullet" {
		return strings.Repeat("  ", depth) + "- "
	}
	label := format.at("lvlText").attr("val")
	for d := range depth + 1 {
		counts[d] = max(counts[d], 1)
		above, start, _ := n.level(list, d)
		style := above.at("numFmt").attr("val")
		if format.at("isLgl") != nil {
			style = "decimal"
		}
		label = strings.Replace(label, fmt.Sprint("%", d+1), numeral(start+counts[d]-1, style), 1)
	}
	if label == "" || len(label) > 100 {
		return ""
	}
	return label + " "
}

func numeral(n int, style string) string {
	var text string
	switch {
	case style == "none":
	case style == "decimalZero":
		text = fmt.Sprintf("%02d", n)
	case n < 1 || n > 3999:
		text = strconv.Itoa(n)
	case strings.HasSuffix(style, "Letter"):
		text = strings.Repeat(string(rune('a'+(n-1)%26)), (n-1)/26+1)
	case strings.HasSuffix(style, "Roman"):
		symbols := strings.Fields("m cm d cd c xc l xl x ix v iv i")
		for i, value := range []int{1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1} {
			text += strings.Repeat(symbols[i], n/value)
			n %= value
		}
	default:
		text = strconv.Itoa(n)
	}
	if strings.HasPrefix(style, "upper") {
		return strings.ToUpper(text)
	}
	return text
}
