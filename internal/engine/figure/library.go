package figure

import (
	"slices"

	"github.com/cabinet/cabinet/internal/platform/source"
)

// A Correction is a person's word that a fact of a file is wrong. It holds for every
// version of that file which still gives the same value under the same labels.
type Correction struct {
	Was source.Fact `json:"was"`
	Now source.Fact `json:"now"`
}

// Corrects reports whether the correction is about a fact.
func (c Correction) Corrects(f source.Fact) bool {
	was := c.Was
	return f.Origin == was.Origin && f.Value == was.Value && slices.Equal(f.Subject, was.Subject) &&
		f.Column == was.Column && f.Period == was.Period && f.Scenario == was.Scenario
}

// addCorrections makes each corrected value a fact that a person has stated.
func (e *evidence) addCorrections() {
	for _, c := range e.Corrections {
		b := &body{isStated: true}
		b.addCarried([]source.Fact{c.Now})
		e.corrected = append(e.corrected, b)
		e.addBody(b)
	}
}

// correctionOf returns the value that a person has last given in place of a fact, or nil.
func (e *evidence) correctionOf(f *fact) *fact {
	if f == nil || f.body.Kind != source.Document {
		return nil
	}
	for i, c := range slices.Backward(e.Corrections) {
		if c.Was.Origin == f.body.Origin && c.Corrects(f.labels()) && len(e.corrected[i].facts) > 0 {
			return e.corrected[i].facts[0]
		}
	}
	return nil
}

// A Library says what has become of stored facts, by the rules that make a figure stale. It serves one goroutine.
type Library struct{ e *evidence }

// NewLibrary returns the library of some files and of what people have corrected in them.
func NewLibrary(files []*File, corrections []Correction) Library {
	return Library{gather(Input{Files: files, Corrections: corrections}, nil)}
}

// Successor returns the fact that has replaced one of a file with another value, or nil.
// Without one, withdrawn says that the file's latest version covers the fact's period and no longer has it.
func (l Library) Successor(stored source.Fact) (now *source.Fact, withdrawn bool) {
	stored.Source = ""
	f := l.e.relocate(stored)
	if f == nil {
		return nil, false
	}
	if successor := l.e.successorOf(f); successor != nil {
		return new(successor.labels()), false
	}
	return nil, l.e.wasWithdrawn(f)
}

// Overruling returns the heads of the files that win over a version where both give a figure, the strongest first.
func (l Library) Overruling(origin string, version int64) []source.Source {
	own := l.e.fileOf(origin, version)
	if own == nil {
		return nil
	}
	var heads []source.Source
	for _, winner := range l.e.overruling(own) {
		heads = append(heads, source.Source{Origin: winner.Origin, Version: winner.Version})
	}
	return heads
}
