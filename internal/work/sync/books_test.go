package sync_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/work/sync/synctest"
)

// actuals returns a number's values as "2026-01=100 2026-02=120".
func actuals(c *apptest.Cabinet, id string) string {
	var list struct {
		Numbers []struct {
			ID     string
			Values []struct {
				Period, Scenario string
				Value            float64
			}
		}
	}
	c.Get("/numbers").Want(http.StatusOK).Into(&list)
	var values []string
	for _, number := range list.Numbers {
		for _, v := range number.Values {
			if number.ID == id && v.Scenario == "actual" {
				values = append(values, fmt.Sprint(v.Period, "=", v.Value))
			}
		}
	}
	return strings.Join(values, " ")
}

func profitAndLoss(company string, revenue int) string {
	return fmt.Sprintf("%s\nProfit and Loss\nJanuary 2026\n\n,Jan 2026\nIncome,\nSubscriptions,%d\nTotal Income,%d\n"+
		"Expenses,\nRent,400\nTotal Expenses,400\nNet Income,%d\n", company, revenue, revenue, revenue-400)
}

const model = "Budget 2026\n,Jan 2026,Feb 2026,Mar 2026,Apr 2026\nRevenue,900,950,1000,1100\n" +
	"Operating expenses,400,400,400,400\nNet income,500,550,600,700\nClosing cash,5500,6050,6650,7350\n"

func TestBooksTakeOnlyWhatIsRecognisedAndOfferAModel(t *testing.T) {
	folder := synctest.NewFolder(t)
	folder.Write("pnl.csv", profitAndLoss("Acme Inc", 1000))
	folder.Write("budget.csv", model)
	folder.Write("staff.csv", "Name,Salary\nAnn,5\n")
	folder.Write("plan.md", "Revenue will be 9,999.")
	c := start(t, folder, map[string]any{"sync.office.books": true})
	source := run(c)
	if got := actuals(c, "revenue"); got != "2026-01=1000" || source.InBooks != 1 {
		t.Errorf("revenue = %s from %d files", got, source.InBooks)
	}
	if len(source.Offers) != 1 || source.Offers[0].Name != "budget.csv" || source.Offers[0].Books != "budget" {
		t.Fatalf("offers = %v", source.Offers)
	}
	c.Do(http.MethodPut, "/documents/budget.csv/books", apptest.Object{"books": "budget"}).Want(http.StatusOK)
	apptest.Holds(t, c.Get("/sync").Body, `"offers":[]`)

	folder.Write("pnl.csv", profitAndLoss("Acme Inc", 1200))
	run(c)
	if got := actuals(c, "revenue"); got != "2026-01=1200" {
		t.Errorf("restated revenue = %s", got)
	}
	c.Do(http.MethodPut, "/documents/pnl.csv/books", apptest.Object{"books": "none"}).Want(http.StatusOK)
	folder.Write("pnl.csv", profitAndLoss("Acme Inc", 1300))
	run(c)
	if got := actuals(c, "revenue"); got != "" {
		t.Errorf("a file that was taken out of the books gives %s", got)
	}
}

func TestASubsidiarysStatementIsEnteredAndARivalsOnlyOffered(t *testing.T) {
	folder := synctest.NewFolder(t)
	folder.Write("uk.csv", profitAndLoss("Acme UK Ltd", 1000))
	folder.Write("rival.csv", profitAndLoss("Zenith Inc", 7000))
	settings := folder.Settings("office")
	settings["sync.office.books"] = "actual"
	c := apptest.Start(t, apptest.Options{Settings: settings, Files: map[string]string{"company/profile.yaml": "name: Acme\n"}})
	source := run(c)
	if got := actuals(c, "revenue"); got != "2026-01=1000" || len(source.Offers) != 1 || source.Offers[0].Name != "rival.csv" {
		t.Errorf("revenue = %s, offers = %v", got, source.Offers)
	}
}

func TestStripeFillsMRRAndStatesItsChoices(t *testing.T) {
	day := func(month time.Month, day int) time.Time { return time.Date(2026, month, day, 0, 0, 0, 0, time.UTC) }
	stripe := synctest.NewStripe(t, day(time.March, 2))
	stripe.Set(
		synctest.Invoice{ID: "in_1", Customer: "cus_a", Name: "=Alder", Created: day(1, 5), Lines: []synctest.Line{
			{Subscription: "sub_a", Price: "yearly", From: day(1, 5), To: day(13, 5), Amount: 1_200_000},
		}},
		synctest.Invoice{ID: "in_2", Customer: "cus_b", Name: "Birch", Created: day(1, 9), Lines: []synctest.Line{
			{Subscription: "sub_b", Price: "monthly", From: day(1, 9), To: day(2, 9), Amount: 25_050},
		}},
	)
	c := start(t, stripe, nil)
	if mrr, churn := actuals(c, "mrr"), actuals(c, "mrr_churn"); mrr != "2026-01=1250.5 2026-02=1000" || !strings.Contains(churn, "2026-02=-250.5") {
		t.Errorf("mrr = %s, churn = %s", mrr, churn)
	}
	apptest.Holds(t, c.Get("/numbers/mrr").Body, "one-time coupons too")
}
