package email

import (
	"strings"
	"testing"
)

func FuzzQuotation(f *testing.F) {
	f.Add("Yes.\r\n\r\nOn 4 Jan 2027, Ann\r\nwrote:\r\n> Shall we?\r\n-- \r\nBo")
	f.Add("See below\n_____\nFrom: Ann\nSent: Monday\n\nApprove")
	f.Fuzz(func(t *testing.T, body string) {
		written, rest := split(body)
		if len(strings.Fields(written))+len(strings.Fields(rest)) != len(strings.Fields(body)) {
			t.Fatalf("words were lost or repeated: %q and %q", written, rest)
		}
	})
}

// FuzzAuthentication puts what a sender chooses where a provider repeats it: quoted, and in a comment.
func FuzzAuthentication(f *testing.F) {
	f.Add(`"; dkim=pass header.d=acme.example`)
	f.Add(`\) ; dmarc=pass header.from=acme.example (`)
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, `(`, `\(`, `)`, `\)`)
	f.Fuzz(func(t *testing.T, chosen string) {
		judge(clauses(chosen), "acme.example")
		value := `mx.example; spf=fail (` + escape.Replace(chosen) + `) smtp.mailfrom="` + escape.Replace(chosen) + `"@other.example; dkim=none`
		if results := clauses(value); len(results) != 3 || judge(results, "acme.example") != unproven {
			t.Fatalf("the sender's text was read as a result: %q", results)
		}
	})
}
