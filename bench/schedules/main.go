// Command schedules measures, on the real binary, what stored schedules cost
// while none is due and how soon a due one starts. It reads /proc, so it needs Linux.
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/cabinet/cabinet/test/rig"
)

type object = map[string]any

func main() {
	stored := flag.Int("schedules", 10000, "how many to store")
	idle := flag.Duration("idle", 2*time.Minute, "how long to watch; the scheduler looks around once a minute")
	flag.Parse()
	if err := run(*stored, *idle); err != nil {
		log.Fatal(err)
	}
}

func run(stored int, idle time.Duration) error {
	dir, err := os.MkdirTemp("", "schedules")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	binary, err := rig.Build(dir)
	if err != nil {
		return err
	}
	workspace, err := rig.NewWorkspace(binary, dir, nil)
	if err != nil {
		return err
	}
	server, err := workspace.Serve(io.Discard)
	if err != nil {
		return err
	}
	defer server.Stop()
	if err := store(server, stored); err != nil {
		return err
	}
	time.Sleep(2 * time.Second)
	before, err := cpuTime(server.Pid)
	if err != nil {
		return err
	}
	time.Sleep(idle)
	after, err := cpuTime(server.Pid)
	if err != nil {
		return err
	}
	fmt.Printf("%d schedules, idle for %s: %.2f%% of one core\n", stored, idle, 100*(after-before).Seconds()/idle.Seconds())
	delays, err := startDelays(server)
	if err == nil {
		fmt.Printf("from due to started, %d jobs: median %s, longest %s\n", len(delays), delays[len(delays)/2], delays[len(delays)-1])
	}
	return err
}

// store makes jobs of all three timings, none of them due within a day.
func store(server *rig.Server, n int) error {
	var g errgroup.Group
	g.SetLimit(8)
	for i := range n {
		at := time.Now().UTC().AddDate(0, 0, 2+i%25)
		when := []object{{"cron": fmt.Sprintf("%d 9 %d %d *", i%60, at.Day(), at.Month())}, {"every": fmt.Sprint(2+i%25, "d")}, {"at": at.Format(time.RFC3339)}}[i%3]
		g.Go(func() error {
			return call(server, http.MethodPost, "", object{"name": fmt.Sprint("Job ", i), "prompt": "Check the plan.", "schedule": when}, new(object))
		})
	}
	return g.Wait()
}

func startDelays(server *rig.Server) (delays []time.Duration, err error) {
	const jobs, apart = 20, 100 * time.Millisecond
	first := time.Now().Add(2 * time.Second).Truncate(time.Millisecond)
	due := func(i int) time.Time { return first.Add(time.Duration(i) * apart) }
	for i := range jobs {
		job := object{"name": fmt.Sprint("due-", i), "prompt": "Now.", "reminder": true, "schedule": object{"at": due(i).Format(time.RFC3339Nano)}}
		if err := call(server, http.MethodPost, "", job, new(object)); err != nil {
			return nil, err
		}
	}
	time.Sleep(time.Until(due(jobs)) + time.Second)
	for i := range jobs {
		var history struct{ Runs []struct{ TS int64 } }
		if err := call(server, http.MethodGet, fmt.Sprint("/due-", i, "/history"), nil, &history); err != nil {
			return nil, err
		} else if len(history.Runs) != 1 {
			return nil, errors.New("a job did not run exactly once within a second")
		}
		delays = append(delays, time.UnixMilli(history.Runs[0].TS).Sub(due(i)))
	}
	slices.Sort(delays)
	return delays, nil
}

func call(server *rig.Server, method, path string, body, out any) error {
	text, err := json.Marshal(body)
	if err != nil {
		return err
	}
	req, err := http.NewRequest(method, server.URL+"/api/schedules"+path, bytes.NewReader(text))
	if err != nil {
		return err
	}
	req.Header.Set("Authorization", "Bearer "+rig.Token)
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode >= http.StatusBadRequest {
		return fmt.Errorf("%s /api/schedules%s: %s", method, path, resp.Status)
	}
	return json.NewDecoder(resp.Body).Decode(out)
}

// cpuTime returns the user and system time of a process, which Linux gives in hundredths of a second.
func cpuTime(pid int) (time.Duration, error) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return 0, err
	}
	var user, system time.Duration
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	_, err = fmt.Sscan(fields[11]+" "+fields[12], &user, &system)
	return (user + system) * 10 * time.Millisecond, err
}
