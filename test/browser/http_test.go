package browser

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/app/apptest"
)

func TestEveryPageHasThePolicyAndSurvivesAnOddAddress(t *testing.T) {
	for name, postgres := range map[string]bool{"sqlite": false, "postgres": true} {
		t.Run(name, func(t *testing.T) {
			c := fill(demoOn(t, postgres))
			const odd = "q=%25%27%22&page=99999999999999999999&version=-1&at=x&before=-1&run=x&show=x&since=x&turn=x&agent=..%2F&figure=%3Cb%3E"
			for _, address := range listings(c) {
				if policy := c.Get(address).Header.Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none'; script-src 'self';") {
					t.Errorf("%s has the policy %q", address, policy)
				}
				path, _, _ := strings.Cut(address, "?")
				for _, changed := range []string{path + "?" + odd, path + "9999999999", path + "%00"} {
					if r := c.Do(http.MethodGet, changed, nil); r.Status >= 500 || strings.Contains(r.Body, "<b>") {
						t.Errorf("%s: status %d", changed, r.Status)
					}
				}
			}
		})
	}
}

func TestAnOpenPageDoesNotHoldUpAShutdown(t *testing.T) {
	c := demo(t)
	apptest.Client{T: t, URL: c.URL}.Do(http.MethodGet, "/app/changes?topics=alerts", nil).Want(http.StatusUnauthorized)
	changes := c.Stream(http.MethodGet, "/app/changes?topics=alerts", nil)
	c.Restart()
	if frames := fmt.Sprint(changes.Finish().Frames); frames != "[map[]]" && frames != "[]" {
		t.Errorf("the stream told %s", frames)
	}
}
