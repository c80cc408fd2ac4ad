package stripe

import "time"

// Stripe allows an account 500 reads for each transaction over 30 days, and at least 10,000. The company's
// own software needs them too. So Cabinet has a reserve of a quarter of the least, which refills by a
// quarter of the account's ration in 30 days, and it can never use more than half.
const (
	rationPeriod        = 30 * 24 * time.Hour
	leastRation         = 10_000
	readsPerTransaction = 500
	reserve             = leastRation / 4
)

// A ration is how much of the reserve was used at some time.
type ration struct {
	Used float64   `json:"used"`
	At   time.Time `json:"at"`
}

// take uses one read. If there is none, it returns how long it takes until a run's worth is back.
func (r *ration) take(now time.Time, transactions int) (wait time.Duration) {
	const runsWorth = 10
	refill := max(leastRation, readsPerTransaction*transactions) / 4
	perRead := rationPeriod / time.Duration(refill)
	if now.After(r.At) {
		r.Used = max(0, r.Used-float64(now.Sub(r.At))/float64(perRead))
		r.At = now
	}
	if r.Used+1 > reserve {
		return runsWorth * perRead
	}
	r.Used++
	return 0
}
