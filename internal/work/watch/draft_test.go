package watch_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/channel/channeltest"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/number/numbertest"
	"github.com/cabinet/cabinet/internal/store/people"
)

const update = `# Investor update: October 2025

Revenue was $56,000 in October, up 12% on September and $1,000 ahead of plan.

| Metric | October 2025 | September 2025 | Change |
|---|--:|--:|--:|
| Revenue | $56,000 | $50,000 | +12% |
| Gross margin | 80.4% | 80.0% | +0.4 points |
`

func TestACorrectionOfChangesAndMarginsCanBeSentAsItIsDrafted(t *testing.T) {
	mail := channeltest.NewMail(t, nil)
	chat := channeltest.Connect(t, mail, december)
	c := chat.Cabinet
	c.Join("Ana", access.RoleContact, people.Details{Email: "ana@fund.example"})
	closing(c)
	id := answer(c, c.Client, "update", "Write the update.", update)
	route := fmt.Sprint("/deliverables/", c.Do("POST", "/deliverables", object{"session_id": "update", "message_id": id}).Object()["id"])
	sending := c.Do("POST", route+"/sendings", object{"to": []string{"Ana"}, "format": "md"}).Object()
	c.Do("POST", fmt.Sprint(route, "/sendings/", sending["id"], "/approve"), nil).Want(http.StatusOK)
	chat.PassTime("the update", func() bool { return len(mail.Sent()) > 0 })

	upload(c.Client, "books.csv", numbertest.ProfitAndLoss("Acme Inc.", numbertest.September, numbertest.OctoberRestated), "books", "actual")
	corrections(c.Client)
	marks := []string{"!(untraced)", "!(conflict)", "!(stale)", "!(assumed)"}
	draft := c.Do("POST", route+"/corrections/draft", nil).Want(http.StatusOK).Object()
	text := c.Get(fmt.Sprint("/deliverables/", draft["id"], "/download?format=md")).Want(http.StatusOK).Body
	apptest.Holds(t, text, marks...)
	apptest.Holds(t, text,
		"Revenue, October 2025: $52,000, restated from $56,000",
		"Revenue, October 2025, change since September 2025: 4%, restated from 12%",
		"Revenue, October 2025, against budget: −$3,000, restated from $1,000",
		"Gross margin, October 2025: 78.8%, restated from 80.4%")

	apptest.Holds(t, c.Get(fmt.Sprint("/app/deliverables/", draft["id"])).Body, "!has a newer version")

	c.Do("POST", route+"/corrections/version", nil).Want(http.StatusOK)
	apptest.Holds(t, c.Get(route+"/download?format=md").Body, append(marks, "78.8%", "| −1.2 points", "!80.4%")...)
}
