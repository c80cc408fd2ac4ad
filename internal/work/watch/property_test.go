package watch_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/text/phrase"
)

var accounts = []string{"Rent", "Hosting", "Travel", "Insurance", "Advertising", "Payroll"}

// A derivation is a record with one figure, and the test's own way to work that out.
type derivation struct {
	name    string // as "answer 3"
	written string
	now     func() string
	told    string // what its figure was last reported to be
}

type world struct {
	*apptest.Cabinet
	random  *rand.Rand
	amounts []int // October's, of each account
	file    string
	held    []*derivation
	notices int
}

func dollars(amount int) string { return "$" + phrase.Grouped(strconv.Itoa(amount)) }

func (w *world) publish() {
	rows := []string{"Acme Inc.", "Profit and Loss", "Account,Sep 2026,Oct 2026"}
	for _, i := range w.random.Perm(len(accounts)) {
		rows = append(rows, fmt.Sprintf("%s,%d,%d", accounts[i], 711+i*13, w.amounts[i]))
	}
	w.Clock.Advance(time.Millisecond)
	upload(w.Client, w.file, strings.Join(rows, "\n"))
}

// derive makes a record from the books as they are now: a quotation, a rounding, a calculation, a decision or a deliverable.
func (w *world) derive(session string) {
	picked := w.random.Perm(len(accounts))
	a, b := picked[0], picked[1]
	d := &derivation{now: func() string { return dollars(w.amounts[a]) }}
	question := fmt.Sprintf("What did %s and %s cost?", accounts[a], accounts[b])
	ask := func(text string, calls ...llmtest.Reply) int64 {
		id := answer(w.Cabinet, w.Client, session, question, fmt.Sprintf(text, d.now()), calls...)
		d.name = fmt.Sprint("answer ", id)
		return id
	}
	quotation := accounts[a] + " was %s in October 2026."
	switch w.random.IntN(6) {
	case 0:
		ask(quotation)
	case 1:
		d.now = func() string { return fmt.Sprintf("$%dK", (w.amounts[a]+500)/1000) }
		ask(quotation)
	case 2:
		d.now = func() string { return dollars(w.amounts[a] + w.amounts[b]) }
		ask("Together they came to %s.", calculate(fmt.Sprintf("together = %d + %d", w.amounts[a], w.amounts[b])))
	case 3:
		d.now = func() string { return dollars(12 * (w.amounts[a] + w.amounts[b])) }
		ask("The yearly figure is %s.", calculate(fmt.Sprintf("both = %d + %d\nyearly = both * 12", w.amounts[a], w.amounts[b])))
	case 4:
		d.name = "decision " + decide(w.Client, fmt.Sprintf("Go on with plan %c. "+quotation, 'A'+len(w.held), d.now()))
	case 5:
		made := w.Do("POST", "/deliverables", object{"session_id": session, "message_id": ask(quotation)}).Object()
		w.held = append(w.held, &derivation{name: fmt.Sprint("deliverable ", made["id"]), written: d.now(), now: d.now, told: d.now()})
	}
	d.written, d.told = d.now(), d.now()
	w.held = append(w.held, d)
}

// correct changes some amounts, by a little or by a lot, and returns what must be reported.
func (w *world) correct(round int) (want []string) {
	for _, i := range w.random.Perm(len(accounts))[:1+w.random.IntN(2)] {
		w.amounts[i] += []int{7, -11, 1300, -2100}[w.random.IntN(4)]
	}
	if w.random.IntN(3) == 0 {
		w.file = fmt.Sprintf("closing %c.csv", 'a'+round)
	}
	w.publish()
	for _, d := range w.held {
		if now := d.now(); now != d.told && now != d.written {
			want = append(want, fmt.Sprintf("%s: %s → %s", d.name, d.written, now))
		}
		d.told = d.now()
	}
	return want
}

func TestEveryHolderOfAChangedFigureIsReportedOnceAndNoOther(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			w := &world{Cabinet: apptest.Start(t, december), random: rand.New(rand.NewPCG(seed, 22)), file: "books.csv"}
			for i := range accounts {
				w.amounts = append(w.amounts, 112_345+i*i*41_017+i*97_003+w.random.IntN(9000))
			}
			w.publish()
			var lastID int64
			for round := range 6 {
				for i := range 3 {
					w.derive(fmt.Sprintf("s%d-%d", round, i))
				}
				want := w.correct(round)
				w.interrupt()
				fresh := slices.DeleteFunc(corrections(w.Client), func(c api.Correction) bool { return c.ID <= lastID })
				wantAffected(t, fresh, want...)
				if len(fresh) > 0 {
					lastID = fresh[0].ID
					w.notices++
				}
			}
			if got := len(notices(w.Cabinet)); got != w.notices || got == 0 {
				t.Errorf("there were %d notices of %d corrections", got, w.notices)
			}
		})
	}
}

// interrupt restarts the server before the change is followed, or after it has been but before that was recorded.
func (w *world) interrupt() {
	ctx, database := w.T.Context(), w.App.DB
	switch w.random.IntN(3) {
	case 0:
		return
	case 1:
		_, copyErr := database.Exec(ctx, `CREATE TABLE unfinished AS SELECT * FROM watch_events`)
		followErr := w.App.Watch.Follow(ctx)
		_, restoreErr := database.Exec(ctx, `INSERT OR IGNORE INTO watch_events SELECT * FROM unfinished`)
		_, dropErr := database.Exec(ctx, `DROP TABLE unfinished`)
		if err := errors.Join(copyErr, followErr, restoreErr, dropErr); err != nil {
			w.T.Fatal(err)
		}
	}
	w.Restart()
}
