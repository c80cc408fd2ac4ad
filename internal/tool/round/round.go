// Package round works out a priced financing round: what SAFEs and convertible notes convert
// into, the price of a share, and who owns what afterwards. It follows Y Combinator's forms.
package round

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/cabinet/cabinet/internal/platform/fault"
)

// A Holder has shares, or options, before the round.
type Holder struct {
	Name   string
	Shares float64
	Pool   bool // these are the options that have been neither granted nor promised
}

// A Basis is the shares by which a valuation cap is divided.
type Basis string

// The bases.
const (
	PostMoney Basis = "post"     // those before the round and all that convert, as in a post-money SAFE
	PreMoney  Basis = "pre"      // those before the round and the pool's increase, as in a pre-money SAFE
	AsRound   Basis = "round"    // the same as the round's own valuation, as in many notes
	Existing  Basis = "existing" // only those before the round
)

// An Instrument is a SAFE or a note.
type Instrument struct {
	Name     string
	Amount   float64
	Cap      float64 // 0 for none
	Basis    Basis
	Discount float64 // 0.2 for 20% off
	Interest float64 // simple, a year
	Date     time.Time
	MFN      bool // it may take the terms of any later instrument
	ProRata  bool // it may buy its share of the new money
}

// A Method says who bears the dilution from the instruments.
type Method string

// The methods.
const (
	Percentage Method = "percentage" // the valuation includes them, so the existing holders do
	Excluded   Method = "pre_money"  // it does not, so the new investors share it
	Dollars    Method = "dollars"    // their amounts are added to it
)

// Terms are the round's.
type Terms struct {
	PreMoney, NewMoney float64
	Method             Method
	// The pool grows by PoolIncrease shares, or until what is unissued is PoolTarget of all shares after the round.
	PoolIncrease, PoolTarget float64
	Closing                  time.Time // for interest
	// Exact leaves prices unrounded, and rounds shares to the nearest. Otherwise prices have
	// four decimals and converted shares are rounded down, as in Y Combinator's examples.
	Exact bool
}

// A Conversion is what an instrument turns into.
type Conversion struct {
	Instrument
	Converts float64 // its amount with interest
	Price    float64
	At       string // "cap", "discount" or "round price"
	TermsOf  string // the later instrument whose terms it takes, if any
	Shares   float64
	// ProRataShares is how many of the new shares it may buy.
	ProRataShares float64
}

// An Outcome is a round worked out.
type Outcome struct {
	Price        float64
	Before       float64 // all shares before the round
	Conversions  []Conversion
	PoolIncrease float64
	NewShares    float64
	Total        float64
}

// A solver holds the round's figures while they settle: each depends on the others.
type solver struct {
	Terms
	Outcome
	pool       float64
	converted  float64
	isRounding bool
}

// Convert works a round out. Its errors are faults.
func Convert(holders []Holder, instruments []Instrument, terms Terms) (Outcome, error) {
	s := &solver{Terms: terms}
	s.Outcome.PoolIncrease = terms.PoolIncrease
	for _, h := range holders {
		s.Before += h.Shares
		if h.Pool {
			s.pool += h.Shares
		}
	}
	for _, in := range instruments {
		years := math.Round(terms.Closing.Sub(in.Date).Hours()/24) / 365
		s.Conversions = append(s.Conversions, Conversion{Instrument: in, Converts: in.Amount * (1 + in.Interest*years)})
	}
	if err := s.check(); err != nil {
		return Outcome{}, err
	}
	if !s.settle(s.step) {
		return Outcome{}, fault.Invalid("These terms give away the whole company: no share price satisfies them. " +
			"Check the valuation, the caps and the pool.")
	}
	s.Outcome.PoolIncrease = math.Round(s.Outcome.PoolIncrease)
	if !terms.Exact {
		s.isRounding = true
		s.Price = roundPrice(s.Price)
		s.settle(s.convertAll)
	}
	s.converted = 0
	for i := range s.Conversions {
		s.Conversions[i].Shares = math.Round(s.Conversions[i].Shares)
		s.converted += s.Conversions[i].Shares
	}
	s.NewShares = math.Round(terms.NewMoney / s.Price)
	s.Total = s.Before + s.converted + s.Outcome.PoolIncrease + s.NewShares
	for i, c := range s.Conversions {
		if c.ProRata {
			s.Conversions[i].ProRataShares = math.Floor(s.NewShares * c.Shares / (s.Before + s.converted))
		}
	}
	return s.Outcome, nil
}

func (s *solver) check() error {
	switch {
	case s.Before <= 0:
		return fault.Invalid("The cap table has no shares.")
	case s.PreMoney <= 0 || s.NewMoney < 0:
		return fault.Invalid("The pre-money valuation must be above zero, and the new money not below it.")
	case s.PoolTarget < 0 || s.PoolTarget >= 1 || s.Terms.PoolIncrease < 0:
		return fault.Invalid("The pool is a fraction of the company, such as 0.1, or a number of new options.")
	}
	sold := 0.0
	for _, c := range s.Conversions {
		switch {
		case c.Amount <= 0 || c.Cap < 0 || c.Discount < 0 || c.Discount >= 1 || c.Interest < 0 || c.Interest >= 1:
			return fault.Invalid(
				"%s needs an amount above zero, and its discount and interest as fractions, such as 0.2.",
				c.Name,
			)
		case c.Interest > 0 && (c.Date.IsZero() || s.Closing.Before(c.Date)):
			return fault.Invalid("%s bears interest, so it needs its date, and a closing date after that.", c.Name)
		case c.Basis == PostMoney && c.Cap > 0:
			sold += c.Converts / c.Cap
		}
	}
	if sold >= 1 {
		return fault.Invalid(
			"The post-money SAFEs add up to %.0f%% of the company. Check their amounts and caps.",
			sold*100,
		)
	}
	return nil
}

// settle repeats a step until the converted shares and the pool stop changing, and reports whether they did.
func (s *solver) settle(step func()) bool {
	for range 10_000 {
		before := s.converted + s.Outcome.PoolIncrease
		step()
		after := s.converted + s.Outcome.PoolIncrease
		if math.Abs(after-before) < 1e-7 {
			return s.Price > 0
		}
	}
	return false
}

func (s *solver) step() {
	valuation, shares := s.PreMoney, s.Before+s.Outcome.PoolIncrease+s.converted
	switch s.Method {
	case Excluded:
		shares -= s.converted
	case Dollars:
		for _, c := range s.Conversions {
			valuation += c.Converts
		}
	}
	s.Price = valuation / shares
	s.convertAll()
	if s.PoolTarget > 0 {
		total := s.Before + s.converted + s.Outcome.PoolIncrease + s.NewMoney/s.Price
		s.Outcome.PoolIncrease = max(0, s.PoolTarget*total-s.pool)
	}
}

func (s *solver) convertAll() {
	converted := 0.0
	for i := range s.Conversions {
		c := &s.Conversions[i]
		c.Price, c.At = s.priceOn(c.Instrument)
		c.TermsOf = ""
		for j, later := range s.Conversions {
			isLater := cmp.Or(dateOrder(later.Date, c.Date), j-i) > 0
			if price, at := s.priceOn(later.Instrument); c.MFN && isLater && price < c.Price {
				c.Price, c.At, c.TermsOf = price, at, later.Name
			}
		}
		c.Shares = c.Converts / c.Price
		if s.isRounding {
			c.Shares = math.Floor(c.Shares + 1e-6)
		}
		converted += c.Shares
	}
	s.converted = converted
}

// dateOrder compares two dates, and calls them equal if either is unknown.
func dateOrder(a, b time.Time) int {
	if a.IsZero() || b.IsZero() {
		return 0
	}
	return a.Compare(b)
}

// priceOn returns the lowest price that an instrument's terms give.
func (s *solver) priceOn(in Instrument) (price float64, at string) {
	type offer struct {
		price float64
		at    string
	}
	rounded := func(price float64) float64 {
		if s.isRounding {
			return roundPrice(price)
		}
		return price
	}
	offers := []offer{{s.Price, "round price"}, {rounded(s.Price * (1 - in.Discount)), "discount"}}
	switch {
	case in.Cap == 0:
	case in.Basis == PreMoney:
		offers = append(offers, offer{rounded(in.Cap / (s.Before + s.Outcome.PoolIncrease)), "cap"})
	case in.Basis == AsRound:
		offers = append(offers, offer{rounded(s.Price * in.Cap / s.PreMoney), "cap"})
	case in.Basis == Existing:
		offers = append(offers, offer{rounded(in.Cap / s.Before), "cap"})
	default:
		// A post-money SAFE buys a share of the company, which a rounded price would miss.
		offers = append(offers, offer{in.Cap / (s.Before + s.converted), "cap"})
	}
	best := slices.MinFunc(offers, func(a, b offer) int { return cmp.Compare(a.price, b.price) })
	return best.price, best.at
}

// roundPrice keeps four decimals, and more of a price so low that they would be under four digits.
func roundPrice(price float64) float64 {
	scale := math.Pow10(max(4, 3-int(math.Floor(math.Log10(price)))))
	return math.Round(price*scale) / scale
}
