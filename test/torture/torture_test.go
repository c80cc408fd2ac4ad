//go:build linux

// Package torture runs every kind of work while processes, the database, the disk
// and the model fail, and then checks that nothing was lost or repeated. The seed
// fixes the faults and their order; the instants at which they land still vary.
//
//	go test ./test/torture -v -timeout 2h -run SQLite -kills 1000
//	go test ./test/torture -v -timeout 2h -run Replicas -kills 200
package torture

import (
	"flag"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/channel/channeltest"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/test/rig"
)

var (
	kills = flag.Int("kills", 12, "how many times a process is killed")
	seed  = flag.Uint64("seed", 1, "chooses the faults")
)

func TestTortureOnSQLite(t *testing.T) {
	t.Parallel()
	start(t, 1, nil).torture()
}

func TestTortureOnThreeReplicas(t *testing.T) {
	t.Parallel()
	start(t, 3, startPostgres(t)).torture()
}

// A cluster is the product, the services around it, and a record of what it has acknowledged.
type cluster struct {
	*testing.T
	rig.Workspace
	postgres *postgres
	model    *llmtest.Server
	telegram *channeltest.Telegram
	random   *rand.Rand
	progress chan struct{} // a request has reached the model, or was acknowledged
	log      *os.File
	busy     sync.WaitGroup

	mu       sync.Mutex
	servers  []*rig.Server
	calm     bool
	mishaps  *rand.Rand
	accepted map[string][]string // by kind of work
	answered int                 // replies that the model began
}

func (c *cluster) must(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

func start(t *testing.T, replicas int, pg *postgres) *cluster {
	c := &cluster{
		T: t, postgres: pg, telegram: channeltest.NewTelegram(t, secret), progress: make(chan struct{}, 1000), accepted: map[string][]string{},
		random: rand.New(rand.NewPCG(*seed, 1)), mishaps: rand.New(rand.NewPCG(*seed, 2)), servers: make([]*rig.Server, replicas),
	}
	c.model = llmtest.Start(t, c.play)
	binary, err := rig.Build(t.TempDir())
	c.must(err)
	settings := c.telegram.Facts().Setup()
	maps.Copy(settings, map[string]any{
		"budget.dailyUsd": 1e6, "budget.monthlyUsd": 1e6, "channels.rateLimit.maxMessages": 1e6, "memory.extract": true,
		"providers.anthropic.idleTimeoutSeconds": 1, "scheduler.runHistory.logRetention": 1e6,
	})
	env := append(c.telegram.Facts().Env, "ANTHROPIC_BASE_URL="+c.model.URL, "ANTHROPIC_API_KEY="+llmtest.Key)
	if pg != nil {
		env = append(env, "DATABASE_URL="+pg.url)
	}
	c.Workspace, err = rig.NewWorkspace(binary, t.TempDir(), settings, env...)
	c.must(err)
	for name, text := range map[string]string{"workflows/diamond.yaml": diamond, "files/original": "text"} {
		c.must(os.MkdirAll(filepath.Dir(filepath.Join(c.Home, name)), 0o700))
		c.must(os.WriteFile(filepath.Join(c.Home, name), []byte(text), 0o600))
	}
	c.log, err = os.Create(filepath.Join(t.ArtifactDir(), "servers.log"))
	c.must(err)
	t.Cleanup(func() {
		for _, server := range c.servers {
			if server != nil {
				server.Kill()
			}
		}
		c.must(c.log.Close())
	})
	for i := range replicas {
		c.serve(i)
	}
	return c
}

func (c *cluster) serve(i int) {
	// A pipe, because a limit on the size of files would also stop the log.
	server, err := c.Serve(io.MultiWriter(c.log))
	c.must(err)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.servers[i] = server
}

func (c *cluster) torture() {
	c.must(c.post("/api/schedules", apptest.Object{"name": "tick", "prompt": "tick", "schedule": apptest.Object{"cron": "*/2 * * * * *"}, "channel": "web"}, nil))
	faults := map[string]int{}
	for round := 1; faults["kill"] < *kills; round++ {
		c.submit(round)
		c.await(1 + c.random.IntN(24))
		victim := c.random.IntN(len(c.servers))
		// The first rounds go through every fault, so that a short run has them all.
		kind := c.random.IntN(30)
		if round <= 3 {
			kind = round - 1
		}
		switch {
		case kind == 0:
			faults["pause"]++
			c.pause(victim)
		case kind == 1:
			faults["full disk"]++
			c.fillDisk(round, victim)
		case kind == 2 && c.postgres != nil:
			faults["database restart"]++
			c.postgres.restart()
		default:
			faults["kill"]++
			c.servers[victim].Kill()
			c.serve(victim)
		}
	}
	c.Log("faults:", faults)
	c.busy.Wait()
	c.mu.Lock()
	c.calm = true
	c.mu.Unlock()
	c.check()
}

// await lets the work go on for so many steps, or until it is stuck.
func (c *cluster) await(steps int) {
	for len(c.progress) > 0 {
		<-c.progress
	}
	for range steps {
		select {
		case <-c.progress:
		case <-time.After(300 * time.Millisecond):
			return
		}
	}
}

// pause stops a process. A replica stays stopped until the others have taken over its work.
func (c *cluster) pause(victim int) {
	server := c.servers[victim]
	c.must(server.Signal(syscall.SIGSTOP))
	if c.postgres == nil {
		c.await(100)
	} else {
		began := time.Now()
		apptest.Until(c, "the paused replica to be given up", func() bool {
			time.Sleep(100 * time.Millisecond)
			return c.count(`SELECT COUNT(*) FROM replicas`) < len(c.servers)
		})
		c.Logf("a paused replica's work moved after %.1f s", time.Since(began).Seconds())
		c.await(10)
	}
	c.must(server.Signal(syscall.SIGCONT))
	apptest.Until(c, "the replica to be back", func() bool { return c.postgres == nil || c.count(`SELECT COUNT(*) FROM replicas`) >= len(c.servers) })
}

// fillDisk fails every write of a process to a file for a while, which needs no small file system.
func (c *cluster) fillDisk(round, victim int) {
	pid := c.servers[victim].Pid
	var before unix.Rlimit
	c.must(unix.Prlimit(pid, unix.RLIMIT_FSIZE, nil, &before))
	c.must(unix.Prlimit(pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: 0, Max: before.Max}, nil))
	c.submit(1e6 + round)
	c.await(20)
	c.must(unix.Prlimit(pid, unix.RLIMIT_FSIZE, &before, nil))
}

// column runs a query on the product's database, from outside.
func (c *cluster) column(query string, args ...any) (values []string) {
	c.Helper()
	url := ""
	if c.postgres != nil {
		url = c.postgres.url
	}
	conns, err := db.Attach(filepath.Join(c.Home, "cabinet.db"), url)
	c.must(err)
	defer conns.Close()
	rows, err := conns.Query(query, args...)
	c.must(err)
	for rows.Next() {
		value, err := db.Column[string](rows)
		c.must(err)
		values = append(values, value)
	}
	c.must(rows.Err())
	return values
}

func (c *cluster) count(query string, args ...any) int {
	c.Helper()
	n, err := strconv.Atoi(c.column(query, args...)[0])
	c.must(err)
	return n
}
