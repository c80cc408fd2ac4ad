// Package browser uses the web app in a real Chromium, as its people would.
package browser

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/cabinet/cabinet/internal/app/apptest"
)

// patience is how long a page may take to do something, on a machine that is busy with other things.
const patience = 90 * time.Second

// helpers are what the tests' expressions may use in a page. Controls are found as a person finds them: by their words.
const helpers = `
const all = (selector) => [...document.querySelectorAll(selector)];
const shown = (selector) => all(selector).filter((e) => e.checkVisibility() && (!document.querySelector(":modal") || e.closest(":modal")));
const words = (e) => (e.ariaLabel ?? (e.labels?.[0]?.querySelector("span") ?? e).textContent).trim();
const named = (selector, name) => shown(selector).find((e) => words(e) === name) ?? shown(selector).find((e) => words(e).startsWith(name));
`

// A tab is a browser of its own, with its own cookies.
type tab struct {
	t    testing.TB
	ctx  context.Context
	base string
}

// open starts a browser. The test fails if a script throws or the content security policy has to stop something.
func open(t testing.TB, base string) *tab {
	t.Helper()
	program, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("Chromium is not installed")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program), chromedp.DisableGPU,
		chromedp.WSURLReadTimeout(patience), chromedp.Flag("no-sandbox", os.Getuid() == 0), chromedp.Flag("hide-scrollbars", true),
		chromedp.Flag("host-resolver-rules", "MAP "+apptest.LoginHost+" 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"), chromedp.Flag("no-proxy-server", true))
	allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, cancel := chromedp.NewContext(allocator)
	messages, read := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(read)
		for m, err := range messages {
			if err == nil && (strings.Contains(m.Text, "Uncaught") || m.Type == chromedp.ConsoleException || strings.Contains(m.Text, "Content Security Policy")) {
				t.Errorf("the browser's console says: %s", m.Text)
			}
		}
	}()
	t.Cleanup(func() { cancel(); release(); <-read })
	b := &tab{t, ctx, base}
	b.look(wide, "light")
	return b
}

// signedIn opens a browser with a one-time link, as cabinet open does.
func signedIn(t testing.TB, client apptest.Client) *tab {
	t.Helper()
	b := open(t, client.URL)
	link := client.Do(http.MethodPost, "/auth/links", apptest.Object{}).Want(http.StatusOK).Object()["url"].(string)
	b.visit(link[strings.Index(link, "/auth"):])
	b.click("Sign in")
	b.until(`location.pathname.startsWith("/app")`)
	return b
}

func (b *tab) do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	b.must(chromedp.Do(ctx, actions...))
}

func (b *tab) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

type screen struct{ width, height int64 }

var wide, narrow = screen{1280, 800}, screen{390, 844}

// look sets the window's size and the system's colour scheme.
func (b *tab) look(s screen, scheme string) {
	b.t.Helper()
	b.do(chromedp.EmulateViewport(s.width, s.height))
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{
		{Name: "prefers-color-scheme", Value: scheme}, {Name: "prefers-reduced-motion", Value: "reduce"},
	}})
	b.must(err)
}

func (b *tab) visit(path string) {
	b.t.Helper()
	b.do(chromedp.Navigate(b.base + path))
}

// script fills in an expression's %s with JavaScript strings.
func script(expression string, texts ...string) string {
	for _, text := range texts {
		quoted, _ := json.Marshal(text)
		expression = strings.Replace(expression, "%s", string(quoted), 1)
	}
	return expression
}

func evaluate[T any](b *tab, expression string) (T, error) {
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	return chromedp.Run(ctx, chromedp.Evaluate[T](fmt.Sprintf("(async () => {%s return %s})()", helpers, expression), chromedp.EvalAwaitPromise))
}

// read returns an expression's value.
func read[T any](b *tab, expression string, texts ...string) T {
	b.t.Helper()
	value, err := evaluate[T](b, script(expression, texts...))
	b.must(err)
	return value
}

// until waits for an expression to hold in a loaded page. An error counts as not yet, since the page may be changing.
func (b *tab) until(expression string, texts ...string) {
	b.t.Helper()
	expression = script(expression, texts...)
	look, limit := time.NewTicker(25*time.Millisecond), time.After(patience)
	defer look.Stop()
	for {
		holds, err := evaluate[bool](b, `document.readyState === "complete" && !window.leaving && !!(`+expression+`)`)
		if holds {
			return
		}
		select {
		case <-look.C:
		case <-limit:
			b.t.Fatalf("gave up waiting for %s (%v) on this page:\n%s", expression, err, read[string](b, `location.href + "\n" + document.body.innerText`))
		}
	}
}

// see waits until the page shows the texts, and no form is still at work. The page must then be in plain words.
func (b *tab) see(texts ...string) {
	b.t.Helper()
	for _, text := range texts {
		b.until(`document.body.innerText.includes(%s) && !all("form[aria-busy]").length`, text)
	}
	b.plainSpoken("beside "+texts[0], `document`)
}

// lose waits until the page no longer shows a text.
func (b *tab) lose(text string) {
	b.t.Helper()
	b.until(`!document.body.innerText.includes(%s)`, text)
}

// click waits for a link or a button, and presses it once. A page that leaves at once may never
// answer, so it is for what the test waits for next to tell whether the press worked.
// Nothing is looked for in a page that is being left.
func (b *tab) click(name string) {
	b.t.Helper()
	const ready = `named("a, button, summary", %s) && !all("form[aria-busy]").length`
	for {
		b.until(ready, name)
		pressed, err := evaluate[bool](b, script(`!!(`+ready+`) && (
			navigation.onnavigate = (e) => { window.leaving = !e.destination.sameDocument && e.downloadRequest === null; },
			named("a, button, summary", %s).click(), true)`, name, name))
		if pressed || err != nil {
			return
		}
	}
}

// fill waits for a field and gives it a value.
func (b *tab) fill(label, value string) {
	b.t.Helper()
	b.until(`Object.assign(named("input, textarea, select", %s), {value: %s}).dispatchEvent(new Event("input", {bubbles: true}))`, label, value)
}

// keys types on the keyboard.
func (b *tab) keys(keys string) {
	b.t.Helper()
	b.do(chromedp.KeyEvent(keys))
}

// ask sends a chat message.
func (b *tab) ask(message string) {
	b.t.Helper()
	b.fill("Message", message)
	b.click("Send")
}

// blames waits until an error stands beside a field, which then has the focus.
func (b *tab) blames(field, text string) {
	b.t.Helper()
	b.until(`document.activeElement.name === %s && document.activeElement.closest(".field").querySelector(".error")`, field)
	b.see(text)
}
