package calc

import (
	"errors"
	"fmt"
	"math/big"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/source"
)

// A Lookup returns the one fact of a source, such as "S12", that the words name: its row
// and period, its cell, or the name of a step. If there is none, or several, a fault says so.
type Lookup func(ref, words string) (source.Fact, error)

func isSourceID(word string) bool {
	_, ok := source.ParseRef(word)
	return ok && (word[0] == 'S' || word[0] == 's')
}

// reference reads the rest of an input that is named and not retyped, such as S12("Hosting", "Oct 2026").
func (p *parser) reference(id token) value {
	var words []string
	for p.take(")", "]") == "" {
		t := p.peek()
		if t.kind == end {
			return p.fail(fmt.Errorf(`a bracket is missing; write %s("row", "period")`, id.text))
		}
		p.at++
		if t.text != "," {
			words = append(words, t.text)
		}
	}
	if p.lookup == nil {
		return p.fail(errors.New("sources cannot be named here; type the number"))
	}
	fact, err := p.lookup(id.text, strings.Join(words, " "))
	if err != nil {
		return p.fail(explain(id.text, err))
	}
	v, ok := valueOf(fact)
	if !ok {
		return p.fail(fmt.Errorf("%s is not a number or a date", fact.Value))
	}
	fact.Typed = p.typedSince(id.from)
	p.current.Named = append(p.current.Named, fact)
	p.note(fact.Typed + " is " + strings.TrimSpace(fact.Value+" "+fact.Unit) + ".")
	return v
}

// explain keeps the text of a fault, which is written for the model, and of no other error.
func explain(ref string, err error) error {
	message, ok := fault.Message(err)
	if !ok {
		return fmt.Errorf("%s could not be read; type the number", ref)
	}
	return errors.New(strings.TrimSuffix(message, "."))
}

func valueOf(fact source.Fact) (value, bool) {
	if day, err := time.Parse(time.DateOnly, fact.Value); err == nil {
		return scalar(dateOf(day)), true
	}
	n, ok := new(big.Rat).SetString(fact.Value)
	if !ok {
		return value{}, false
	}
	if fact.Unit == "%" {
		return value{items: []item{{n: n.Quo(n, whole(100))}}, percent: true}, true
	}
	return scalar(item{n: n}), true
}
