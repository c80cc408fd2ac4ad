package schedule

import (
	"strings"
	"testing"
	"time"
)

func berlin(t *testing.T, wall string) time.Time {
	t.Helper()
	zone, _ := time.LoadLocation("Europe/Berlin")
	at, err := time.ParseInLocation("2006-01-02 15:04", wall, zone)
	if err != nil {
		t.Fatal(err)
	}
	return at
}

func TestInstants(t *testing.T) {
	night := &Hours{"22:00", "06:00"}
	for name, tt := range map[string]struct {
		when      When
		now, want string // on Berlin's clocks; the first instants in UTC
	}{
		"nine across the autumn change": {When{Cron: "0 9 * * *"}, "2026-10-24 09:00", "10-25 08:00, 10-26 08:00"},
		"a repeated hour comes once":    {When{Cron: "30 2 * * *"}, "2026-10-24 12:00", "10-25 00:30, 10-26 01:30"},
		"a skipped hour still comes":    {When{Cron: "30 2 * * *"}, "2026-03-28 12:00", "03-29 01:00, 03-30 00:30"},
		"hourly keeps its pace":         {When{Cron: "0 * * * *"}, "2026-10-25 01:30", "10-25 00:00, 10-25 01:00, 10-25 02:00"},
		"seconds first":                 {When{Cron: "0 15 9 * * MON"}, "2026-03-02 10:00", "03-09 08:15"},
		"seven is Sunday":               {When{Cron: "0 9 * * 7"}, "2026-03-02 10:00", "03-08 08:00"},
		"day or weekday":                {When{Cron: "0 9 4 * fri"}, "2026-03-02 10:00", "03-04 08:00, 03-06 08:00"},
		"the month's last day":          {When{Cron: "0 17 L * *"}, "2026-02-02 10:00", "02-28 16:00, 03-31 15:00"},
		"another zone":                  {When{Cron: "@daily", Zone: "Asia/Tokyo"}, "2026-03-02 10:00", "03-02 15:00"},
		"thirty days":                   {When{Every: "30d"}, "2026-03-02 10:00", "04-01 09:00, 05-01 09:00"},
		"hours across midnight":         {When{Every: "3h", ActiveHours: night}, "2026-03-02 20:00", "03-02 22:00, 03-03 01:00, 03-03 04:00, 03-03 21:00"},
		"hours up to midnight":          {When{Every: "2h", ActiveHours: &Hours{"08:00", "00:00"}}, "2026-03-02 21:00", "03-02 22:00, 03-03 07:00"},
		"hours all day":                 {When{Every: "2h", ActiveHours: &Hours{"00:00", "00:00"}}, "2026-03-02 21:00", "03-02 22:00, 03-03 00:00"},
		"cron within hours":             {When{Cron: "0 */5 * * *", ActiveHours: night}, "2026-03-02 10:00", "03-02 23:00, 03-03 04:00, 03-03 23:00"},
		"an offset":                     {When{At: "2026-03-03T09:00:00+09:00"}, "2026-03-02 10:00", "03-03 00:00"},
		"UTC with milliseconds":         {When{At: "2026-03-03T09:00:00.000Z"}, "2026-03-02 10:00", "03-03 09:00"},
		"a wall time":                   {When{At: "2026-07-03 09:00"}, "2026-03-02 10:00", "07-03 07:00"},
		"tomorrow, over a clock change": {When{At: "Tomorrow at 9"}, "2026-03-28 23:30", "03-29 07:00"},
		"a time that has passed":        {When{At: "9:30 am"}, "2026-03-02 10:00", "03-03 08:30"},
		"a weekday":                     {When{At: "on Friday, 4pm"}, "2026-03-02 10:00", "03-06 15:00"},
		"next Monday, said on a Monday": {When{At: "next monday noon"}, "2026-03-02 10:00", "03-09 11:00"},
		"from now":                      {When{At: "in 1h 30 minutes"}, "2026-03-02 10:00", "03-02 10:30"},
	} {
		now := berlin(t, tt.now)
		table, err := tt.when.read(now.Location(), now)
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		var got []string
		for at := table.first(now); len(got) <= strings.Count(tt.want, ","); at = table.next(at) {
			got = append(got, at.UTC().Format("01-02 15:04"))
		}
		if strings.Join(got, ", ") != tt.want {
			t.Errorf("%s: got %v, want %s", name, got, tt.want)
		}
	}
}

func TestBadTimingNamesItsField(t *testing.T) {
	for field, whens := range map[string][]When{
		"schedule.cron":        {{Cron: "61 * * * *"}, {Cron: "daily"}, {Cron: "*/0 * * * *"}, {Cron: "TZ=UTC"}, {Cron: " "}, {Cron: "@every 1s"}},
		"schedule.every":       {{Every: "0m"}, {Every: "-5m"}, {Every: "30"}, {Every: "1 month"}, {Every: "999999d"}},
		"schedule.at":          {{At: "soon"}, {At: "2026-02-30T09:00"}, {At: "tomorrow"}, {At: "03/04/2026 9:00"}},
		"schedule.activeHours": {{Every: "1h", ActiveHours: &Hours{Start: "25:00"}}},
		"schedule.timezone":    {{Every: "1h", Zone: "Mars/Base"}},
		"exactly one":          {{}, {Cron: "* * * * *", Every: "1h"}},
	} {
		for _, when := range whens {
			if _, err := when.read(time.UTC, time.Now()); err == nil || !strings.Contains(err.Error(), field) {
				t.Errorf("%+v: %v, want an error about %s", when, err, field)
			}
		}
	}
}
