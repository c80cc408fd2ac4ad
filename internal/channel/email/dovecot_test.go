//go:build linux

package email_test

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/channel/channeltest"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// certificate returns the test servers' certificate for 127.0.0.1, also as PEM with its key.
func certificate() (tls.Certificate, []byte) {
	server := httptest.NewTLSServer(nil)
	defer server.Close()
	c := server.TLS.Certificates[0]
	key := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(c.PrivateKey))})
	return c, append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: c.Certificate[0]}), key...)
}

// TestMain has the process trust that certificate.
func TestMain(m *testing.M) {
	file := must(os.CreateTemp("", "roots"))
	defer os.Remove(file.Name())
	_, text := certificate()
	must(file.Write(text))
	must(0, cmp.Or(file.Close(), os.Setenv("SSL_CERT_FILE", file.Name())))
	m.Run()
}

func TestConnectionsAreEncryptedAndCertificatesChecked(t *testing.T) {
	cert, _ := certificate()
	f := channeltest.NewMail(t, &tls.Config{Certificates: []tls.Certificate{cert}})
	c := channeltest.Connect(t, f, apptest.Options{Settings: map[string]any{"channels.email.imap.security": "tls", "channels.email.smtp.security": "starttls"}})
	c.Say(said{Text: "ping1"})
	c.Await("Heard ping1")
	must(0, c.App.Config.Set("channels.email.imap.host", "localhost"))
	awaitProblem(c, "certificate")
}

const dovecotConfig = `base_dir = DIR/run
state_dir = DIR/state
log_path = DIR/log
protocols = imap
listen = 127.0.0.1
ssl_cert = <DIR/tls.pem
ssl_key = <DIR/tls.pem
default_internal_user = USER
default_internal_group = GROUP
default_login_user = USER
first_valid_uid = 1
mail_location = maildir:DIR/mail
mailbox_idle_check_interval = 1s
passdb {
  driver = static
  args = password=PASSWORD
}
userdb {
  driver = static
  args = uid=USER gid=GROUP
}
service anvil {
  chroot =
}
service imap-login {
  chroot =
  inet_listener imap {
    port = PORT
  }
  inet_listener imaps {
    port = 0
  }
}
`

// dovecot runs the server until the test ends. It returns its port, and a client that is signed in.
func dovecot(t *testing.T) (int, *imapclient.Client) {
	program, err := exec.LookPath("dovecot")
	if err != nil {
		program, err = exec.LookPath("/usr/sbin/dovecot")
	}
	if err != nil {
		t.Skip("Dovecot is not installed")
	} else if version := must(exec.Command(program, "--version").Output()); !strings.HasPrefix(string(version), "2.3") {
		t.Skipf("the test's configuration is for Dovecot 2.3, not %s", version)
	}
	account := must(user.Current())
	if account.Uid == "0" { // Dovecot reads no mail as root
		account = must(user.Lookup("nobody"))
	}
	dir := must(os.MkdirTemp("/tmp", "dovecot")) // that account must reach it, by a path short enough for sockets
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	free := must(net.Listen("tcp", "127.0.0.1:0"))
	port := free.Addr().(*net.TCPAddr).Port
	config := strings.NewReplacer("DIR", dir, "USER", account.Username, "GROUP", must(user.LookupGroupId(account.Gid)).Name,
		"PASSWORD", channeltest.MailPassword, "PORT", fmt.Sprint(port)).Replace(dovecotConfig)
	_, cert := certificate()
	must(0, cmp.Or(os.Chmod(dir, 0o777), os.WriteFile(filepath.Join(dir, "conf"), []byte(config), 0o644), os.WriteFile(filepath.Join(dir, "tls.pem"), cert, 0o600), free.Close()))
	server := exec.Command(program, "-F", "-c", filepath.Join(dir, "conf"))
	server.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	output := must(os.OpenFile(filepath.Join(dir, "log"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o644))
	defer output.Close()
	server.Stderr = output
	must(0, server.Start())
	t.Cleanup(func() {
		_ = syscall.Kill(-server.Process.Pid, syscall.SIGKILL)
		_ = server.Wait()
		if t.Failed() {
			t.Log(string(must(os.ReadFile(output.Name()))))
		}
	})
	var client *imapclient.Client
	apptest.Until(t, "Dovecot to listen", func() bool {
		client, err = imapclient.DialInsecure(free.Addr().String(), nil)
		return err == nil
	})
	t.Cleanup(func() { _ = client.Close() })
	if err := client.Login(channeltest.MailAddress, channeltest.MailPassword).Wait(); err != nil {
		t.Fatal(err)
	}
	return port, client
}

func TestAgainstDovecot(t *testing.T) {
	port, client := dovecot(t)
	const folder = "Für die Leitung"
	deliver := func(raw string) {
		raw = strings.ReplaceAll(raw, "\n", "\r\n")
		command := client.Append(folder, int64(len(raw)), nil)
		must(command.Write([]byte(raw)))
		must(0, command.Close())
		must(command.Wait())
	}
	must(0, client.Create(folder, nil).Wait())
	deliver(letter(9, "Date: ", "Date: Mon, 05 Jan 2026 10:00:00 +0000\nX-Copied: "))
	deliver(letter(1))
	c, f := connect(t, apptest.Options{Settings: map[string]any{
		"channels.email.imap.port": port, "channels.email.imap.security": "starttls", "channels.email.mailbox": folder,
	}})
	c.Await("Heard ping1")

	// The clock stands still, so only IDLE can bring this one.
	deliver(channeltest.Letter(said{N: 2, From: channeltest.MailOwner, Text: "ping2", FileName: "lease.txt", FileData: []byte("The lease ends in May.")}))
	c.Await("Heard ping2")
	if !strings.Contains(c.Turns()[1].Prompt(), "The lease ends in May.") {
		t.Error("the attachment was not read")
	}
	apptest.Until(t, "all but the old mail to be marked as read", func() bool {
		return *must(client.Status(folder, &imap.StatusOptions{NumUnseen: true}).Wait()).NumUnseen == 1
	})
	c.Quiet()

	c.Stop()
	must(0, cmp.Or(client.Delete(folder).Wait(), client.Create(folder, nil).Wait())) // a new UIDVALIDITY
	deliver(letter(3))
	deliver(letter(1))
	c.Resume()
	deliver(letter(4))
	c.Await("ping4")
	c.Quiet()
	if channeltest.Count(f, "ping") != 4 || channeltest.Count(f, "ping3") != 1 || problem(c) != "" {
		t.Errorf("%d mails were answered, want four; the status is %q", channeltest.Count(f, "ping"), problem(c))
	}
}
