//go:build linux

package torture

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/cabinet/cabinet/internal/app/apptest"
)

// A postgres is a database server of the test's own, which it may crash.
type postgres struct {
	t             *testing.T
	programs, dir string
	port, url     string
	as            *syscall.Credential
	server        *exec.Cmd
}

func startPostgres(t *testing.T) *postgres {
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if path, err := exec.LookPath("initdb"); err == nil {
		found = append(found, path)
	}
	if len(found) == 0 {
		t.Skip("needs PostgreSQL's server programs: initdb is not on the PATH or in /usr/lib/postgresql")
	}
	p := &postgres{t: t, programs: filepath.Dir(found[len(found)-1])}
	var err error
	p.dir, err = os.MkdirTemp("", "cabinet-postgres") // the test's own folder is closed to other users
	p.must(err)
	t.Cleanup(func() { p.must(os.RemoveAll(p.dir)) })
	if os.Geteuid() == 0 { // PostgreSQL refuses to run as root
		nobody, err := user.Lookup("nobody")
		p.must(err)
		uid, _ := strconv.Atoi(nobody.Uid)
		gid, _ := strconv.Atoi(nobody.Gid)
		p.as = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
		p.must(os.Chown(p.dir, uid, gid))
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	p.must(err)
	_, p.port, _ = net.SplitHostPort(free.Addr().String())
	p.url = fmt.Sprintf("postgres://postgres@127.0.0.1:%s/postgres", p.port)
	if out, err := p.command("initdb", "--no-sync", "-U", "postgres", "-A", "trust", "-E", "UTF8").CombinedOutput(); err != nil {
		t.Fatalf("initdb: %v\n%s", err, out)
	}
	p.must(free.Close())
	p.start()
	t.Cleanup(p.crash)
	return p
}

func (p *postgres) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

func (p *postgres) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(p.programs, name), append(args, "-D", p.dir)...)
	cmd.Dir, cmd.SysProcAttr = p.dir, &syscall.SysProcAttr{Credential: p.as}
	return cmd
}

// start leaves out fsync, which matters only when the machine itself goes down.
func (p *postgres) start() {
	p.server = p.command("postgres", "-p", p.port, "-h", "127.0.0.1", "-k", p.dir, "-c", "fsync=off")
	p.must(p.server.Start())
	apptest.Until(p.t, "PostgreSQL to start", func() bool {
		conn, err := pgx.Connect(context.Background(), p.url)
		return err == nil && conn.Close(context.Background()) == nil
	})
}

// crash is PostgreSQL's immediate shutdown, after which it recovers from its log.
func (p *postgres) crash() {
	p.must(p.server.Process.Signal(syscall.SIGQUIT))
	_ = p.server.Wait()
}

func (p *postgres) restart() {
	p.crash()
	p.start()
}
