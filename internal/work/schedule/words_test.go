package schedule

import "testing"

func TestSchedulesAreToldInWords(t *testing.T) {
	for when, want := range map[When]string{
		{Cron: "30 8 * * MON,THU"}:     "every Monday and Thursday at 08:30",
		{Cron: "0 9 * * mon-fri"}:      "every weekday at 09:00",
		{Cron: "0 0 10 * * 6,7"}:       "every Saturday and Sunday at 10:00",
		{Cron: "0 9,17 * * *"}:         "every day at 09:00 and 17:00",
		{Cron: "@monthly"}:             "on the 1st of each month at 00:00",
		{Cron: "0 17 L * *"}:           "on the last day of each month at 17:00",
		{Cron: "0 8 2,13 1,7 *"}:       "on the 2nd and 13th of January and July at 08:00",
		{Cron: "0 8 * * FRI#3"}:        "on the 3rd Friday of each month at 08:00",
		{Cron: "0 8 1 * MON"}:          "every Monday and on the 1st of each month at 08:00",
		{Cron: "0 8 * DEC *"}:          "every day in December at 08:00",
		{Cron: "*/15 * * * *"}:         "every 15 minutes",
		{Cron: "0 9-17 * * 1-5"}:       "every hour from 09:00 to 17:00, every weekday",
		{Cron: "0,10 8,9,12,17 * * *"}: "8 times a day from 08:00 to 17:10",
		{Every: "90m"}:                 "every 90 minutes",
		{Every: "14d"}:                 "every 2 weeks",
		{At: "2026-03-03T09:00"}:       "once",
	} {
		if got := when.String(); got != want {
			t.Errorf("%s%s reads %q, want %q", when.Cron, when.Every, got, want)
		}
	}
}
