package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/cabinet/cabinet/internal/cli/client"
	"github.com/cabinet/cabinet/internal/gateway/wren"
	"github.com/cabinet/cabinet/internal/text/untrusted"
	"github.com/cabinet/cabinet/internal/work/schedule"
)

const schedulesPath = "/api/schedules"

func jobPath(id string) string { return schedulesPath + "/" + url.PathEscape(id) }

func scheduleCommand(c *console) *cobra.Command {
	cmd := c.jsonFlag(&cobra.Command{
		Use:   "schedule",
		Short: "List, make and run reminders and routines",
		Example: `  cabinet schedule
  cabinet schedule create "Call Dana" --at "tomorrow 9:00" --reminder
  cabinet schedule create "Check our cash against the plan" --name Cash --cron "0 9 * * MON"
  cabinet schedule history cash`,
		Args: cobra.NoArgs,
		RunE: c.withAPI(c.listSchedules),
	})
	cmd.AddCommand(
		c.jsonFlag(&cobra.Command{
			Use: "list", Short: "List the schedules, with the briefs and the heartbeat", Example: "  cabinet schedule list",
			Args: cobra.NoArgs, RunE: c.withAPI(c.listSchedules),
		}),
		createScheduleCommand(c),
		&cobra.Command{
			Use: "run ID", Short: "Run a schedule now, and show what came of it", Example: "  cabinet schedule run cash",
			Args: cobra.ExactArgs(1), RunE: c.withAPI(c.runSchedule),
		},
		c.jsonFlag(&cobra.Command{
			Use: "history ID", Short: "Show a schedule's latest runs and their cost", Example: "  cabinet schedule history cash",
			Args: cobra.ExactArgs(1), RunE: c.withAPI(c.scheduleHistory),
		}),
	)
	for _, a := range []struct{ name, short, method, path string }{
		{"enable", "Let a schedule run again", http.MethodPost, "/enable"},
		{"disable", "Keep a schedule from running", http.MethodPost, "/disable"},
		{"delete", "Delete a schedule and its history", http.MethodDelete, ""},
	} {
		cmd.AddCommand(&cobra.Command{
			Use: a.name + " ID", Short: a.short, Example: "  cabinet schedule " + a.name + " cash", Args: cobra.ExactArgs(1),
			RunE: c.withAPI(func(ctx context.Context, server *client.Client, args []string) error {
				return c.changeSchedule(ctx, server, a.method, jobPath(args[0])+a.path, nil)
			}),
		})
	}
	return cmd
}

func (c *console) changeSchedule(ctx context.Context, server *client.Client, method, path string, body any) error {
	var done struct{ Message string }
	if err := server.Call(ctx, method, path, body, &done); err != nil {
		return err
	}
	c.say("%s", done.Message)
	return nil
}

func createScheduleCommand(c *console) *cobra.Command {
	var when schedule.When
	var name, hours, channel, agent string
	var reminder, inMain, deleteAfter bool
	cmd := &cobra.Command{
		Use:   "create PROMPT",
		Short: "Make a reminder or a routine",
		Example: `  cabinet schedule create "Call Dana" --at "Friday 4pm" --reminder
  cabinet schedule create "Is any commitment at risk?" --every 4h --hours 08:00-18:00`,
		Args: cobra.MinimumNArgs(1),
		RunE: c.withAPI(func(ctx context.Context, server *client.Client, args []string) error {
			prompt := strings.Join(args, " ")
			if when.At+when.Cron+when.Every == "" {
				return misuse{errors.New("say when, with --at, --cron or --every")}
			}
			if start, end, ok := strings.Cut(hours, "-"); ok {
				when.ActiveHours = &schedule.Hours{Start: start, End: end}
			} else if hours != "" {
				return misuse{errors.New("--hours is a start and an end, such as 08:00-18:00")}
			}
			body := map[string]any{
				"name": cmp.Or(name, untrusted.Line(prompt, 40)), "prompt": prompt, "schedule": when, "reminder": reminder, "agent": agent,
				"isolated": !inMain, "deleteAfterRun": deleteAfter, "createdBy": "cli",
			}
			if channel != "" {
				body["channel"] = channel
			}
			if err := c.changeSchedule(ctx, server, http.MethodPost, schedulesPath, body); err != nil {
				return err
			}
			c.note("Schedules run only while the server does. `cabinet start` keeps it running.")
			return nil
		}),
	}
	f := cmd.Flags()
	f.StringVar(&when.At, "at", "", `once, such as "tomorrow 9:00" or 2027-03-03T09:00+01:00`)
	f.StringVar(&when.Cron, "cron", "", `by the clock, such as "0 9 * * MON-FRI"`)
	f.StringVar(&when.Every, "every", "", "at an interval, such as 30m, 4h or 1d")
	f.StringVar(&hours, "hours", "", "only in these hours, such as 08:00-18:00")
	f.StringVar(&when.Zone, "timezone", "", "an IANA zone, if not your own")
	f.StringVar(&name, "name", "", "its name, from which its id is made")
	f.StringVar(&channel, "channel", "", "where its output goes: "+strings.Join(schedule.Channels(), ", "))
	f.StringVar(&agent, "agent", "", "the agent that does it")
	f.BoolVar(&reminder, "reminder", false, "send the text as it is, without a model")
	f.BoolVar(&inMain, "main", false, "run in your main conversation, not an empty one")
	f.BoolVar(&deleteAfter, "delete-after-run", false, "delete a one-off once it has succeeded")
	return cmd
}

// inZone shows a time of the API on the clocks of a zone.
func inZone(stamp, zone string) string {
	at, err := time.Parse(time.RFC3339, stamp)
	location, unknown := time.LoadLocation(zone)
	if err != nil || unknown != nil {
		return stamp
	}
	return at.In(location).Format("Mon 2006-01-02 15:04 MST")
}

func (c *console) listSchedules(ctx context.Context, server *client.Client, _ []string) error {
	var list struct{ Jobs []wren.Job }
	if done, err := c.fetch(ctx, server, schedulesPath+"?all=true", &list); done {
		return err
	}
	rows := [][]string{{"ID", "WHEN", "NEXT", "CHANNEL", "STATE"}}
	for _, j := range list.Jobs {
		next, state := inZone(*cmp.Or(j.NextRun, new("-")), j.Timezone), string(j.State)
		if j.Running {
			state = "running"
		} else if j.LastError != "" {
			state += ": " + untrusted.Line(j.LastError, 60)
		}
		rows = append(rows, []string{j.JobID, j.Schedule.String(), next, j.Channel, state})
	}
	c.list(rows, "Nothing is scheduled. See `cabinet schedule create --help`.")
	return nil
}

func (c *console) scheduleHistory(ctx context.Context, server *client.Client, args []string) error {
	var history struct{ Runs []wren.Run }
	var job wren.Job
	if done, err := c.fetch(ctx, server, jobPath(args[0])+"/history", &history); done {
		return err
	} else if err := server.Get(ctx, jobPath(args[0]), &job); err != nil {
		return err
	}
	rows := [][]string{{"DUE", "STATUS", "COST", "RESULT"}}
	for _, r := range history.Runs {
		status := string(r.Status)
		if r.Folded > 0 {
			status += fmt.Sprintf(", late, for %d times", r.Folded+1)
		} else if r.Late {
			status += ", late"
		}
		rows = append(rows, []string{inZone(r.DueAt, job.Timezone), status, dollars(r.CostUSD), untrusted.Line(cmp.Or(r.Error, r.Note, r.Output), 80)})
	}
	c.list(rows, "It has not run yet.")
	return nil
}

func (c *console) runSchedule(ctx context.Context, server *client.Client, args []string) error {
	var started struct {
		Message string
		RunID   int64
	}
	if err := server.Post(ctx, jobPath(args[0])+"/run", nil, &started); err != nil {
		return err
	} else if started.RunID == 0 {
		return errors.New(started.Message)
	}
	for {
		var history struct{ Runs []wren.Run }
		err := server.Get(ctx, jobPath(args[0])+"/history?limit=10", &history)
		if client.Status(err) == http.StatusNotFound {
			c.say("It has run, and was then deleted.")
			return nil
		} else if err != nil {
			return err
		}
		for _, r := range history.Runs {
			if r.RunID == started.RunID && r.Error != "" {
				return errors.New(r.Error)
			} else if r.RunID == started.RunID {
				c.say("%s", cmp.Or(strings.TrimSpace(r.Output+"\n\n"+r.Note), "It has run."))
				return nil
			}
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(200 * time.Millisecond):
		}
	}
}
