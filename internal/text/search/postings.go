package search

// A posting says that an entry has a word: its slot, then a bit for the title and three for how often.
type posting = uint32

const (
	postingBits = 4
	inTitle     = 8
	mostTimes   = 7
)

// postings lists, for each word, the entries that have it. Nearly every figure of a
// spreadsheet is in one entry only, so a single posting stands in the map itself.
type postings struct {
	of    map[term]uint32 // a posting, or listed and an index of lists
	lists [][]posting
}

const listed = 1 << 31

func (p *postings) list(word term) []posting {
	switch found, known := p.of[word]; {
	case !known:
		return nil
	case found&listed == 0:
		return []posting{found}
	default:
		return p.lists[found&^listed]
	}
}

// add counts a word in an entry, which is the last that it was counted in or a later one.
func (p *postings) add(word term, at slot, field int) {
	fresh := counted(at<<postingBits, field)
	switch found, known := p.of[word]; {
	case !known:
		p.of[word] = fresh
	case found&listed != 0:
		list := &p.lists[found&^listed]
		if last := &(*list)[len(*list)-1]; *last>>postingBits == at {
			*last = counted(*last, field)
		} else {
			*list = append(*list, fresh)
		}
	case found>>postingBits == at:
		p.of[word] = counted(found, field)
	default:
		p.of[word], p.lists = listed|uint32(len(p.lists)), append(p.lists, []posting{found, fresh})
	}
}

func counted(p posting, field int) posting {
	if p&mostTimes < mostTimes {
		p++
	}
	if field == titleField {
		p |= inTitle
	}
	return p
}
