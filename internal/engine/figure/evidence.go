package figure

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/figure/mention"
	"github.com/cabinet/cabinet/internal/engine/figure/term"
	"github.com/cabinet/cabinet/internal/platform/collect"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/text/extract"
	"github.com/cabinet/cabinet/internal/text/quantity"
)

// evidence is all the facts that can support a text's figures.
type evidence struct {
	Input
	bodies []*body
	byID   map[int64]*body
	// shown has, for a fact of a whole file, the given sources in which the model saw it.
	shown map[*fact][]int64
	// aliases has the words that a query put beside a file's fact.
	aliases map[*fact][]term.Term
	// sizes counts the facts that each given source shows.
	sizes   map[int64]int
	columns map[int64][]*queryColumn
	winners map[*body][]*body // memo of overruling
	// corrected has a body for each of the Corrections.
	corrected []*body

	assumed     []*fact          // the constants that no source gives
	typed       map[float64]bool // memo of wasTyped
	effort      int              // see mostEffort
	rescaled    body             // copies of files' facts, in the scales that passages state; see showFrom
	entityTerms [][]term.Term    // memo of entities

	claims  []*claim         // those of the text, once they are read
	periods []mention.Period // all that the text and its question name
	framing []mention.Period // those among them that are not only compared with

	question        []term.Term
	questionPeriods []mention.Period
	questionSetting string
	asksWhatIf      bool
}

func gather(in Input, cited []int64) *evidence {
	e := &evidence{
		Input: in, byID: map[int64]*body{}, shown: map[*fact][]int64{}, aliases: map[*fact][]term.Term{},
		sizes: map[int64]int{}, columns: map[int64][]*queryColumn{}, winners: map[*body][]*body{},
	}
	for _, file := range in.Files {
		e.bodies = append(e.bodies, file.body)
	}
	e.addBody(&e.rescaled)
	e.addSaid()
	e.addCorrections()
	var workings []source.Source
	for _, src := range in.Sources {
		switch {
		case src.Deleted || e.byID[src.ID] != nil, src.Kind == source.Chart:
		case src.Kind == source.Knowledge && !slices.Contains(cited, src.ID): // a guide's numbers are examples
		case (src.Kind == source.Query || src.Kind == source.Calculation) && len(src.Facts()) == 0:
			workings = append(workings, src)
		case src.Kind == source.Conversation, src.Kind == source.Memory:
			e.addRecalled(src)
		default:
			e.addPassage(src)
		}
	}
	// A calculation may use the result of a query, and of an earlier calculation.
	slices.SortStableFunc(workings, func(a, b source.Source) int { return cmp.Compare(a.ID, b.ID) })
	for _, src := range workings {
		if src.Kind == source.Query {
			e.addQuery(src)
		}
	}
	for _, src := range workings {
		if src.Kind == source.Calculation {
			e.addCalculation(src)
		}
	}
	return e
}

func (e *evidence) addBody(b *body) {
	e.bodies = append(e.bodies, b)
	if b.ID != 0 {
		e.byID[b.ID] = b
		e.sizes[b.ID] += len(b.facts)
	}
}

var bracketed = regexp.MustCompile(`\([^()]*\)`)

// withoutComparisons drops the asides that hold an amount. In "MRR $350K (August $338K)", August is not what is asked about.
func withoutComparisons(question string) string {
	return bracketed.ReplaceAllStringFunc(question, func(aside string) string {
		if slices.ContainsFunc(quantity.Amounts(aside), func(a quantity.Amount) bool { return !a.YearLike() }) {
			return ""
		}
		return aside
	})
}

func (e *evidence) addSaid() {
	const longestQuestion, mostRead = 2000, 200_000
	read := 0
	for i, words := range e.Said {
		if i == 0 {
			question := words[:min(len(words), longestQuestion)]
			e.question, e.questionPeriods, e.questionSetting = mention.Question(withoutComparisons(question))
			e.asksWhatIf = whatIfs.Any(term.Words(question))
		}
		if read += len(words); read > mostRead && i > 0 {
			break
		}
		b := &body{isStated: true}
		b.addText(extract.Tabulate(words), "")
		e.addBody(b)
	}
	confirmed := &body{isStated: true}
	confirmed.addCarried(e.Confirmed)
	e.addBody(confirmed)
}

// fileOf returns the whole file that a version of a document is, if the check has it.
func (e *evidence) fileOf(origin string, version int64) *body {
	for _, file := range e.Files {
		if file.body.Origin == origin && file.body.Version == version {
			return file.body
		}
	}
	return nil
}

// addPassage adds a source's facts. Where its whole file has the same number, the file's fact
// stands for it, since the passage may be cut off from its headings.
func (e *evidence) addPassage(src source.Source) {
	b := &body{Source: src, isStated: src.Kind == source.Company && src.Title == ProfileTitle}
	file := e.fileOf(src.Origin, src.Version)
	if file != nil && src.Kind == source.Document && e.locate(src, file) {
		e.addBody(b)
		return
	}
	b.read(src)
	if src.Kind == source.External && len(src.Facts()) == 0 {
		b.facts = slices.DeleteFunc(b.facts, e.wasTyped)
	}
	if src.Kind == source.Document || src.Kind == source.Web {
		b.survey()
	}
	if file != nil && src.Kind == source.Document {
		e.sizes[src.ID] = len(b.facts)
		b.about, b.fiscalLag = file.about, file.fiscalLag
		b.facts = slices.DeleteFunc(b.facts, func(printed *fact) bool { return e.showFrom(file, printed, src.ID) })
	}
	e.addBody(b)
}

// locate finds a passage's lines in the text of its file, and notes the facts on them. It reports whether it could.
func (e *evidence) locate(passage source.Source, file *body) bool {
	lines := strings.Split(passage.Text, "\n")
	longest := slices.MaxFunc(lines, func(a, b string) int { return len(a) - len(b) })
	anchor := strings.Index(file.Text, longest)
	if anchor < 0 || longest == "" {
		return false
	}
	showLine := func(start int, line string) {
		first, _ := slices.BinarySearchFunc(file.facts, start, func(f *fact, at int) int { return f.Start - at })
		for _, f := range file.facts[first:] {
			if f.Start >= start+len(line) {
				break
			}
			e.show(f, passage.ID)
			e.sizes[passage.ID]++
		}
	}
	middle := slices.Index(lines, longest)
	at := anchor
	for _, line := range slices.Backward(lines[:middle]) {
		if found := strings.LastIndex(file.Text[:at], line); found >= 0 {
			at = found
			showLine(at, line)
		}
	}
	at = anchor
	for _, line := range lines[middle:] {
		if found := strings.Index(file.Text[at:], line); found >= 0 {
			showLine(at+found, line)
			at += found + len(line)
		}
	}
	return true
}

// showFrom notes the file's facts that a passage prints, and reports whether there are any.
func (e *evidence) showFrom(file *body, printed *fact, id int64) bool {
	same := file.near(printed.Kind, printed.position(), printed.Step/2)
	isSameRow := func(f *fact) bool { return f.Label == printed.Label || sharesWord(f.Own, printed.Own) }
	if slices.ContainsFunc(same, isSameRow) {
		same = slices.DeleteFunc(same, func(f *fact) bool { return !isSameRow(f) })
	} else if !printed.isCell() {
		return false // a number in a title or a note
	}
	const mostAlike = 40
	for _, f := range same[:min(len(same), mostAlike)] {
		e.show(f, id)
		// The passage may state a scale, in a corner of its table, that the sheet's facts lack.
		if printed.scale() > 0 && len(f.Scales) == 0 && f.carried != nil && f.Unit == "" {
			scaled := *f
			scaled.Scales, scaled.carried = printed.Scales, new(*f.carried)
			scaled.carried.Value, scaled.carried.Scale = decimal(scaled.amount()), scaled.scale()
			e.show(&scaled, id)
			e.rescaled.facts = append(e.rescaled.facts, &scaled)
		}
	}
	return len(same) > 0
}

func (e *evidence) show(f *fact, id int64) {
	e.shown[f] = collect.Distinct(e.shown[f], id)
}

// wasShown reports whether the model saw a fact, and did not only have its file on the shelf.
func (e *evidence) wasShown(f *fact) bool {
	return f.body.ID != 0 || f.body.isStated || len(e.shown[f]) > 0
}

// citedIn returns the first of some cited sources that shows a fact, or 0.
func (e *evidence) citedIn(f *fact, cites []int64) int64 {
	for _, id := range cites {
		if f.body.ID == id || slices.Contains(e.shown[f], id) {
			return id
		}
	}
	return 0
}

// sourceOf returns the given source to which a fact leads, a cited one if there is a choice, or 0.
func (e *evidence) sourceOf(f *fact, cites []int64) int64 {
	if id := e.citedIn(f, cites); id != 0 && (f.body.ID == id || e.byID[id].Kind != source.Calculation) {
		return id
	}
	if f.body.isStated && f.body.ID == 0 {
		return 0
	}
	if f.body.ID != 0 {
		return f.body.ID
	}
	for _, id := range slices.Backward(e.shown[f]) {
		if b := e.byID[id]; b != nil && b.Kind != source.Calculation {
			return id
		}
	}
	return e.ofSameFile(f, cites)
}

// ofSameFile returns the first of some sources that is a part of a fact's file, or 0.
func (e *evidence) ofSameFile(f *fact, ids []int64) int64 {
	for _, id := range ids {
		if b := e.byID[id]; b != nil && b.Origin != "" && b.Origin == f.body.Origin && b.Version == f.body.Version {
			return id
		}
	}
	return 0
}
