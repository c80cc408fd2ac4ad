package onboard

import (
	"encoding/json"
	"testing"
)

func TestAnswersAreReadAsMeantOrAskedAgain(t *testing.T) {
	const again = "again"
	for _, c := range []struct {
		step         int
		answer, want string
	}{
		{0, "  ", again},
		{1, "Logistics software, seed", `{"industry":"Logistics software","stage":"seed"}`},
		{1, "Seed distribution (Series A)", `{"industry":"Seed distribution","stage":"Series A"}`},
		{1, "We're a pre-seed fintech", `{"industry":"fintech","stage":"pre-seed"}`},
		{1, "Public transport", `{"industry":"Public transport"}`},
		{2, "14 people, founded 2022", `{"founding_year":2022,"headcount":14}`},
		{2, "Founded in 2019, twenty-five of us", `{"founding_year":2019,"headcount":25}`},
		{2, "2000 employees since 1998", `{"founding_year":1998,"headcount":2000}`},
		{2, "1,200 / 2004", `{"founding_year":2004,"headcount":1200}`},
		{2, "2021 - 12 people", `{"founding_year":2021,"headcount":12}`},
		{2, "12, 2021", `{"founding_year":2021,"headcount":12}`},
		{2, "just me, started 3 years ago", `{"founding_year":2023,"headcount":1}`},
		{2, "10-15 people", again},
		{2, "a handful", again},
		{3, "B2B SaaS, $1.2M ARR", `{"annual_revenue_arr":1200000,"business_model":"B2B SaaS","currency":"USD"}`},
		{3, "Abos, 1,2 Mio", `{"annual_revenue_arr":1200000,"business_model":"Abos"}`},
		{3, "3D printing with about 40k a month", `{"annual_revenue_arr":480000,"business_model":"3D printing"}`},
		{3, "€40k MRR from 2,000 customers, up 30%", `{"annual_revenue_arr":480000,"business_model":"up 30%","currency":"EUR"}`},
		{3, "$99 per seat; raised $3M; revenue in 2025 was 850.000", `{"annual_revenue_arr":850000,"business_model":"$99 per seat"}`},
		{3, "Subscriptions billed monthly, 1.2M ARR", `{"annual_revenue_arr":1200000,"business_model":"Subscriptions billed monthly"}`},
		{3, "Monthly subscriptions making $1.2M", again},
		{3, "SaaS at $500 per seat with ARR of $1.2M", `{"annual_revenue_arr":1200000,"business_model":"SaaS, $500 per seat","currency":"USD"}`},
		{3, "half a million", `{"annual_revenue_arr":500000}`},
		{3, "two and a half million", `{"annual_revenue_arr":2500000}`},
		{3, "Marketplace, pre-revenue", `{"annual_revenue_arr":0,"business_model":"Marketplace"}`},
		{3, "Two-sided marketplace, $500K ARR", `{"annual_revenue_arr":500000,"business_model":"Two-sided marketplace","currency":"USD"}`},
		{3, "Plans from $2,000 a month", again},
		{3, "1-2M", again},
		{3, "-5", again},
		{3, "SaaS, ARR -$50k", again},
		{3, "SaaS - $50k ARR", `{"annual_revenue_arr":50000,"business_model":"SaaS","currency":"USD"}`},
		{3, "between 1 and 2 million", again},
		{3, "1,250M", again},
		{3, "ARR 1.2", again},
		{3, "a few million", again},
		{3, "a few hundred thousand", again},
		{3, "a couple hundred k", again},
		{4, "Acme, Globex and Initech. Our advantage is faster setup", `{"competitive_advantages":["faster setup"],"primary_competitors":["Acme","Globex","Initech"]}`},
		{5, "Reach 1,000 shops, hire a CTO. North star: weekly orders", `{"current_year":["Reach 1,000 shops","hire a CTO"],"north_star_metric":"weekly orders"}`},
		{7, "about 40k a month", `{"burn_rate_monthly":40000}`},
		{7, "18 months at £40,000/mo", `{"burn_rate_monthly":40000,"currency":"GBP","runway_months":18}`},
		{7, "burn 600k a year, runway 1,5 years", `{"burn_rate_monthly":50000,"runway_months":18}`},
		{7, "40k burn 18m runway", `{"burn_rate_monthly":40000,"runway_months":18}`},
		{7, "40k, 18", `{"burn_rate_monthly":40000,"runway_months":18}`},
		{7, "40k - 18 months", `{"burn_rate_monthly":40000,"runway_months":18}`},
		{7, "$80K monthly burn, a year of runway", `{"burn_rate_monthly":80000,"currency":"USD","runway_months":12}`},
		{7, "900k in the bank, gross 90k, net 50k", `{"burn_rate_monthly":50000,"key_metrics":{"cash":900000}}`},
		{7, "we are profitable", `{"burn_rate_monthly":0}`},
		{7, "skip", `{}`},
		{7, "40", again},
		{7, "40-50k", again},
		{7, "40k, 12 to 18 months", again},
		{7, "quite a lot", again},
		{8, "Vision: cold everywhere. Mission: less waste.", `{"mission":"less waste","vision":"cold everywhere"}`},
		{9, "I'm Ana Ruiz, CEO, ana@acme.example", `[{"full_name":"Ana Ruiz","role":"CEO","is_principal":true,"email":"ana@acme.example"}]`},
		{10, "Ben Ito (CTO, leadership) and Cy Park (designer)", `[{"full_name":"Ben Ito","role":"CTO","is_principal":false,"leadership":true},{"full_name":"Cy Park","role":"designer","is_principal":false}]`},
		{10, "Ben Ito, CTO, Cy Park, designer", again},
		{11, "Dee Shah - CFO", `[{"full_name":"Dee Shah","role":"Fractional CFO","is_principal":false}]`},
	} {
		f := &form{Step: c.step, Fields: map[string]any{}, year: 2026}
		f.take(c.answer)
		got, _ := json.Marshal(f.Fields)
		if f.People != nil {
			got, _ = json.Marshal(f.People)
		}
		if f.Step == c.step {
			got = []byte(again)
		}
		if string(got) != c.want {
			t.Errorf("%q:\n got %s\nwant %s", c.answer, got, c.want)
		}
	}
}
