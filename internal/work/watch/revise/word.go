package revise

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/engine/figure/mention"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/text/phrase"
	"github.com/cabinet/cabinet/internal/text/quantity"
	"github.com/cabinet/cabinet/internal/work/publish/proof"
)

// A Text is read only once a figure in it has changed, and then once for all of them.
type Text struct {
	Words    string
	mentions []mention.Mention
}

func (t *Text) mentionOf(f figure.Figure) mention.Mention {
	if t.mentions == nil {
		t.mentions = mention.Answer(t.Words).Mentions
	}
	i := slices.IndexFunc(t.mentions, func(m mention.Mention) bool { return m.Start < f.End && f.Start < m.End })
	if i < 0 {
		return mention.Mention{}
	}
	return t.mentions[i]
}

// KnowsItIsOld reports whether the text gives a figure as a former value, as in "restated from $146,350".
func (t *Text) KnowsItIsOld(f figure.Figure) bool { return t.mentionOf(f).Former }

// Reword writes a new value as the text wrote a figure's old one. It returns the figure's own text if that is still right.
func (t *Text) Reword(f figure.Figure, value string) string {
	was, wasNumber := numberOf(f.Fact.Value)
	now, isNumber := numberOf(value)
	m := t.mentionOf(f)
	amounts := quantity.Amounts(f.Text)
	switch {
	case !wasNumber || !isNumber:
		return rewordDate(f.Text, value)
	case m.Kind == mention.Multiple && near(was, now, 0.05):
		return f.Text
	case m.Kind == mention.Multiple:
		return grouped(now, 1) + "x"
	case len(amounts) == 0:
		return Written(*f.Fact, value)
	}
	a := amounts[0]
	written, decimals := digitsOf(a)
	scale := math.Abs(factor(was, written))
	if was == 0 {
		scale = math.Pow10(-a.Scale)
	}
	size := roundLike(written, decimals, math.Abs(was)*scale, math.Abs(now)*scale, m.Cues)
	turns := was*now < 0 || was == 0 && now < 0
	if near(size, written, exactly) && (!turns || size == 0) {
		return f.Text
	}
	return respell(f.Text, a, grouped(size, decimals), turns)
}

// digitsOf returns an amount without its sign, scale or unit: 1.2 for "-$1.2M".
func digitsOf(a quantity.Amount) (value float64, decimals int) {
	return math.Round(math.Abs(a.Float())/a.Step().InexactFloat64()) / math.Pow10(a.Decimals()), a.Decimals()
}

// roundLike rounds a new value as a writer rounded the old one.
func roundLike(written float64, decimals int, was, now float64, cues mention.Cues) float64 {
	const boundReach = 0.25 // how far beyond "more than $100" a value may lie
	step := math.Pow10(-decimals)
	// The zeros of "$150,000" are rounding if the old value had other digits there, or if the text says "about".
	if cues.Hedged || cues.Bound != 0 || math.Abs(written-was) >= step {
		for written != 0 && near(written, math.Round(written/step/10)*step*10, exactly) {
			step *= 10
		}
	}
	beyond := (now - written) * float64(cues.Bound)
	const slack = 1e-9
	wasCutOff := was-written > step*(0.5+slack) // as whole months are
	switch {
	case cues.Bound != 0 && beyond >= 0 && beyond <= boundReach*written:
		return written
	case math.Abs(now-written) <= step/2 && cues.Bound == 0:
		return written
	}
	for step > now && now > 0 && step > math.Pow10(-decimals)*(1+slack) {
		step /= 10 // so that a value which has shrunk is not rounded away
	}
	switch {
	case cues.Bound < 0:
		return math.Ceil(now/step) * step
	case cues.Bound > 0 || wasCutOff:
		return math.Floor(now/step+slack) * step
	}
	return math.Round(now/step+slack) * step
}

// respell puts new digits into a figure. One whose sign has turned gains or loses a minus,
// so that "beat the plan by $6,350" cannot come to say the opposite of the truth unnoticed.
func respell(text string, a quantity.Amount, digits string, turns bool) string {
	switch {
	case a.Shows == quantity.Comma:
		digits = strings.NewReplacer(",", ".", ".", ",").Replace(digits)
	case len(a.Digits) > 3 && !strings.Contains(a.Digits, ",") && math.Abs(a.Float()) >= 1000 && a.Scale == 0:
		digits = strings.ReplaceAll(digits, ",", "")
	}
	if strings.Contains(text, a.Digits) && !a.Spelled {
		text = strings.Replace(text, a.Digits, digits, 1)
	} else {
		scale := map[int]string{3: " thousand", 6: " million", 9: " billion"}[a.Scale]
		text = text[:a.Start] + phrase.Measure(digits, string(a.Currency), "") + scale + string(a.Unit) + text[a.End:]
	}
	switch {
	case !turns:
		return text
	case a.Negative:
		return strings.NewReplacer("-", "", "−", "", "(", "", ")", "").Replace(text)
	}
	return "−" + strings.TrimPrefix(text, "+")
}

func rewordDate(text, value string) string {
	now, isDate := quantity.ParsePeriod(value)
	said := quantity.Periods(text)
	switch {
	case !isDate:
		return value
	case len(said) == 0:
	case now.Compare(said[0]) == quantity.Same, now.Compare(said[0]) == quantity.Within:
		return text
	case said[0].Grain == quantity.Monthly:
		return now.To.Time().Format("January 2006")
	}
	return phrase.Period(value)
}

// Written words a value in a fact's currency or unit, such as "$134,350" or "4.5%".
func Written(f source.Fact, value string) string {
	f.Value = value
	text := proof.Written(f)
	if size, isNegative := strings.CutPrefix(text, "-"); isNegative {
		return "−" + size
	}
	return text
}

func grouped(v float64, decimals int) string {
	return phrase.Grouped(strconv.FormatFloat(v, 'f', decimals, 64))
}
