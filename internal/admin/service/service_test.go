package service

import (
	"encoding/xml"
	"strings"
	"testing"
)

func TestOddPathsStayOneValue(t *testing.T) {
	spec := Spec{OS: "linux", Program: "/opt/my tools/cabinet", Home: `/srv/R&D "100%"`, Path: "/bin", Account: "cabinet"}
	unit, _ := Describe(spec)
	for _, want := range []string{`ExecStart="/opt/my tools/cabinet" serve`, `"CABINET_HOME=/srv/R&D \"100%%\""`, "User=cabinet\n"} {
		if !strings.Contains(unit.Text, want) {
			t.Errorf("no %s in\n%s", want, unit.Text)
		}
	}
	spec.OS = "darwin"
	unit, _ = Describe(spec)
	var plist struct {
		Environment []string `xml:"dict>dict>string"`
	}
	if err := xml.Unmarshal([]byte(unit.Text), &plist); err != nil || plist.Environment[0] != spec.Home {
		t.Errorf("%v, %q in\n%s", err, plist.Environment, unit.Text)
	}
}
