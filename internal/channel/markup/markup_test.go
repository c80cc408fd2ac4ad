package markup_test

import (
	"flag"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/cabinet/cabinet/internal/channel/channeltest"
	"github.com/cabinet/cabinet/internal/channel/discord"
	"github.com/cabinet/cabinet/internal/channel/markup"
	"github.com/cabinet/cabinet/internal/channel/slack"
	"github.com/cabinet/cabinet/internal/channel/telegram"
)

// A service is a dialect, and the reader that refuses what the service would.
type service struct {
	markup.Dialect
	read func(string) (string, error)
}

func services() map[string]service {
	return map[string]service{
		"telegram": {telegram.Dialect(), channeltest.ReadTelegram},
		"slack":    {slack.Dialect(), channeltest.ReadSlack},
		"discord":  {discord.Dialect(), channeltest.ReadDiscord},
	}
}

// isWord knows the characters that the property follows. No markup has them, so each must come out as it went in.
func isWord(r rune) bool { return r >= 'α' && r <= 'ω' || r >= 0x1F300 || r >= 0x4E00 && r <= 0x9FFF }

func words(text string) string {
	return strings.Map(func(r rune) rune {
		if isWord(r) {
			return r
		}
		return -1
	}, text)
}

// anyMarkdown mixes words with Markdown's punctuation in any order, so that most of it is malformed.
func anyMarkdown() *rapid.Generator[string] {
	syntax := rapid.SampledFrom([]string{
		" ", " ", "\n", "\n\n", "\r\n", "\t", "    ", "*", "**", "_", "__", "~~", "`", "``", "```", "\n```\n", "\n```go\n", "\n~~~\n", "\\", "\n# ", "\n> ", "\n- ",
		"\n  - ", "\n1. ", "\n---\n", "|", "\n| a | b |\n|---|--:|\n| ", "[", "]", "![", "](https://example.com/a_b?c=1&d=2)", "](tg://user?id=1)", " https://example.com/x ",
		"<", ">", "&", "&amp;", "&#0;", "&#1;", "<b>", "</pre>", "<br>", "<!-- ", "<!channel>", "<@U1>", "@everyone", "\x00", "\x1b", "\xff", "\u200b", "a", "(", ")", `"`,
		"\n[", "]: ", `](x "`, `")`,
	})
	word := rapid.OneOf(rapid.StringMatching(`[α-ω]{1,8}`), rapid.SampledFrom([]string{"🚀", "👨‍👩‍👧", "👍🏽", "語"}))
	run := rapid.Custom(func(t *rapid.T) string {
		unit := strings.Join(rapid.SliceOfN(rapid.OneOf(word, syntax), 1, 4).Draw(t, "unit"), "")
		return strings.Repeat(unit, rapid.IntRange(1, 5000/len(unit)).Draw(t, "times"))
	})
	return rapid.Map(rapid.SliceOfN(rapid.OneOf(word, word, word, syntax, syntax, syntax, syntax, syntax, syntax, run), 0, 40), func(pieces []string) string {
		return strings.Join(pieces, "")
	})
}

func TestSplittingLosesNothingAndExceedsNoLimit(t *testing.T) {
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		if err := flag.Set("rapid.seed", "1"); err != nil {
			t.Fatal(err)
		}
	}
	all := services()
	rapid.Check(t, func(t *rapid.T) {
		markdown := anyMarkdown().Draw(t, "markdown")
		for name, s := range all {
			var shown strings.Builder
			for _, part := range s.Split(markdown) {
				text, err := s.read(part)
				if size := len(utf16.Encode([]rune(part))); err != nil || size > s.Limit || !utf8.ValidString(part) {
					t.Fatalf("%s: a part of %d units is refused (%v): %q", name, size, err, part)
				}
				shown.WriteString(text)
			}
			if got, want := words(shown.String()), words(markdown); got != want {
				t.Fatalf("%s shows %q, want %q", name, got, want)
			}
		}
	})
}

func TestEachServiceGetsItsOwnFormatting(t *testing.T) {
	const answer = "## Plan\n\n**Hire** one, see [the memo](https://example.com/m?a=1&b=2).\n\n" +
		"| Role | Start | Cost |\n|---|---|--:|\n| Engineer | May | 9,000 |\n| PM | October | 800 |\n\n- first\n- `a<b`"
	const table = "Role      Start     Cost\n--------  -------  -----\nEngineer  May      9,000\nPM        October    800"
	for name, want := range map[string]string{
		"telegram": "<b>Plan</b>\n\n<b>Hire</b> one, see <a href=\"https://example.com/m?a=1&amp;b=2\">the memo</a>.\n\n<pre>" + table + "</pre>\n\n• first\n• <code>a&lt;b</code>",
		"slack":    "*Plan*\n\n*Hire* one, see <https://example.com/m?a=1&amp;b=2|the memo>.\n\n```\n" + table + "\n```\n\n• first\n• `a&lt;b`",
		"discord":  "**Plan**\n\n**Hire** one, see [the memo](<https://example.com/m?a=1&b=2>).\n\n```\n" + table + "\n```\n\n• first\n• `a<b`",
	} {
		if got := services()[name].Split(answer); !slices.Equal(got, []string{want}) {
			t.Errorf("%s gets\n%s\nwant\n%s", name, strings.Join(got, "\n=====\n"), want)
		}
	}
}

func TestPartsEndBetweenParagraphsAndNeverInsideAnEmoji(t *testing.T) {
	const family = "👨‍👩‍👧"
	paragraph := strings.Repeat("word ", 150) + "end."
	whole := regexp.MustCompile("^(" + family + ")+$")
	for name, s := range services() {
		for _, part := range s.Split(strings.Repeat(paragraph+"\n\n", 12)) {
			if strings.TrimSpace(strings.ReplaceAll(part, paragraph, "")) != "" {
				t.Errorf("%s cut a paragraph: %q", name, part)
			}
		}
		for _, part := range s.Split(strings.Repeat(family, 1200)) {
			if !whole.MatchString(part) {
				t.Errorf("%s cut an emoji: %q", name, part)
			}
		}
	}
}

func TestWhatMarkdownWouldHideIsShown(t *testing.T) {
	for _, markdown := range []string{"[S1]: plan.pdf", "| a |\n|---|\n| b | plan.pdf |", "```see plan.pdf\nx\n```", `[a](https://example.com "plan.pdf")`} {
		if got := strings.Join(telegram.Dialect().Split(markdown), ""); !strings.Contains(got, "plan.pdf") {
			t.Errorf("%q became %q", markdown, got)
		}
	}
}

func TestBackticksBesideCodeOpenNoBlock(t *testing.T) {
	for name, s := range services() {
		for _, part := range s.Split("\\`\\`&#x61;\\`&#96;`code`") {
			if _, err := s.read(part); err != nil {
				t.Errorf("%s gets %q: %v", name, part, err)
			}
		}
	}
}

func TestALinkCannotMentionAnyone(t *testing.T) {
	for name, s := range services() {
		got := strings.Join(s.Split("[all](!channel) [you](tg://user?id=1) <!here> [x](https://a.example/>|<!channel>)"), "")
		if _, err := s.read(got); err != nil || strings.Contains(got, "href=\"tg:") {
			t.Errorf("%s gets %q: %v", name, got, err)
		}
	}
}

func TestLiteralTextAndAnOpenFenceDoNotRestyleWhatFollows(t *testing.T) {
	got := telegram.Dialect().Split(markup.Close("```go\nx := 1") + "\n\n" + markup.Literal("q1_*final*_[v2] <b>.xlsx"))
	if want := "<pre><code class=\"language-go\">x := 1</code></pre>\n\nq1_*final*_[v2] &lt;b&gt;.xlsx"; !slices.Equal(got, []string{want}) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func BenchmarkSplit(b *testing.B) {
	for _, times := range []int{100, 1000, 10000} {
		text := strings.Repeat("Some **bold** words and a [link](https://example.com/a) in one line. ", times)
		b.Run(fmt.Sprint(len(text), "B"), func(b *testing.B) {
			for b.Loop() {
				discord.Dialect().Split(text)
			}
		})
	}
}

func TestACodeBlockAcrossACutIsCodeInEachPart(t *testing.T) {
	var lines strings.Builder
	for i := range 300 {
		fmt.Fprintf(&lines, "step(%03d, \"🚀\")\n", i)
	}
	prose := strings.Repeat("α 🚀 ", 190)
	markdown := prose + "\n\n```go\n" + lines.String() + "```\n\n" + prose
	for name, limit := range map[string]int{"telegram": 4096, "discord": 2000} {
		s, shown := services()[name], ""
		for _, part := range s.Split(markdown) {
			text, err := s.read(part)
			fenced := strings.Contains(part, "</pre>") || strings.Count(part, "```") == 2
			if size := len(utf16.Encode([]rune(part))); err != nil || size > limit || fenced != strings.Contains(text, "step(") {
				t.Errorf("%s: a part of %d units (%v): %q", name, size, err, part)
			}
			shown += text + "\n"
		}
		if steps := regexp.MustCompile(`step.*\n`).FindAllString(shown, -1); strings.Join(steps, "") != lines.String() || words(shown) != words(markdown) {
			t.Errorf("%s shows %q", name, shown)
		}
	}
}

func FuzzSplit(f *testing.F) {
	f.Add("# α\n\n**β** [γ](https://example.com) `δ`\n\n> - ε\n\n| ζ | η |\n|---|--:|\n| θ | 1 |\n\n```go\nι\n```", uint8(0))
	f.Add("_α ~~β~~_ <b> & ", uint8(255))
	all := services()
	f.Fuzz(func(t *testing.T, markdown string, repeats uint8) {
		markdown = strings.Repeat(markdown, min(1+int(repeats), 1+10_000/(1+len(markdown))))
		for name, s := range all {
			for _, part := range s.Split(markdown) {
				if _, err := s.read(part); err != nil || len(utf16.Encode([]rune(part))) > s.Limit || !utf8.ValidString(part) {
					t.Fatalf("%s: a part is too long or refused (%v): %q", name, err, part)
				}
			}
		}
	})
}
