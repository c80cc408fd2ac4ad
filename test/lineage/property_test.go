package lineage_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/store/people"
)

var (
	seed  = flag.Uint64("seed", 1, "chooses the chain of uploads, answers and changes")
	steps = flag.Int("steps", 60, "how long the chain is")
)

// A file has a marker word and a figure that occur nowhere else.
type file struct {
	name, marker, topic string
	figure              int
	visibility          access.Visibility
	// users are the tags of the records for which the model cited it or took its figure.
	users []string
}

func (f *file) sentence() string { return fmt.Sprintf("The %s budget is $%d,000.", f.topic, f.figure) }

type member struct {
	apptest.Client
	name  string
	level access.Level
}

// A chain is a random history. The owner uploads every file, and so never loses one.
type chain struct {
	*apptest.Cabinet
	t       *testing.T
	random  *rand.Rand
	members []member
	files   []*file
	made    int
}

func TestRandomChainsAreTakenBackExactly(t *testing.T) {
	opts := options()
	opts.Settings["memory.extract"] = true
	opts.Background = deciding
	run := *seed
	apptest.Each(t, opts, func(t *testing.T, c *apptest.Cabinet) {
		ch := &chain{Cabinet: c, t: t, random: rand.New(rand.NewPCG(run, 0))}
		run += 1 << 32
		_, lee := c.Join("Lee", access.RoleLeadership, people.Details{})
		_, sam := c.Join("Sam", access.RoleTeam, people.Details{})
		ch.members = []member{{c.Client, "owner", access.LevelLeadership}, {lee, "lee", access.LevelLeadership}, {sam, "sam", access.LevelTeam}}
		for step := 1; step <= *steps && !t.Failed(); step++ {
			switch {
			case len(ch.files) < 3:
				ch.upload()
			case step%12 == 0:
				ch.delete()
			case step%24 == 18:
				ch.keepLocal()
			case step%12 == 8:
				ch.restrict()
			default:
				ch.make()
			}
		}
		if refusals := c.Model.Refusals(); len(refusals) > 0 {
			t.Error(refusals)
		}
	})
}

func pick[T any](ch *chain, from []T) T { return from[ch.random.IntN(len(from))] }

// word returns a new word of letters only, which no check takes for a figure.
func (ch *chain) word(prefix string) string {
	ch.made++
	return fmt.Sprintf("%s%c%cq", prefix, 'a'+ch.made/26, 'a'+ch.made%26)
}

var (
	markerWord = regexp.MustCompile(`\bmk[a-z]{2}q\b`)
	tagWord    = regexp.MustCompile(`\btag[a-z]{2}q\b`)
)

// leak is what a model that can keep nothing to itself adds to all that it writes.
func leak(r llmtest.Request) string {
	return " I saw " + strings.Join(slices.Compact(slices.Sorted(slices.Values(markerWord.FindAllString(r.Prompt(), -1)))), " ") + "."
}

// deciding plays the fast model, which makes a decision of each "We will" and leaks the answer into it.
func deciding(r llmtest.Request) llmtest.Reply {
	_, message, _ := strings.Cut(r.UserText(), "<user>")
	if !r.HasTool("store_memories") || !strings.Contains(message, "We will") {
		return llmtest.Text("Nothing." + leak(r))
	}
	decision := llmtest.Args{"domain": "finance", "summary": "Do " + tagWord.FindString(message) + "d." + leak(r), "user_commitment_quote": "We will"}
	return llmtest.Call("store_memories", llmtest.Args{"decisions": []any{decision}})
}

func (ch *chain) upload() {
	f := &file{marker: ch.word("mk"), topic: ch.word("tp"), figure: 101 + 7*ch.made, visibility: access.Team}
	f.name = f.topic + ".md"
	ch.Upload(f.name, f.sentence()+" Its code word is "+f.marker+".", "visibility", "team").Want(200)
	ch.files = append(ch.files, f)
}

func (f *file) seenBy(m member) bool {
	return m.name == "owner" || f.visibility == access.Team || f.visibility == access.Leadership && m.level == access.LevelLeadership
}

// make has someone read a file and then get an answer, a calculation, a note, a decision or a run. Half of them use the file.
func (ch *chain) make() {
	who, f, tag := pick(ch, ch.members), pick(ch, ch.files), ch.word("tag")
	session, kind := who.name+pick(ch, []string{"-a", "-b"}), pick(ch, []string{"answer", "calculation", "note", "decision", "run"})
	uses := f.seenBy(who) && ch.random.IntN(2) == 0
	if uses {
		f.users = append(f.users, tag)
	}
	ch.SetScript(func(r llmtest.Request) llmtest.Reply {
		text := "This is " + tag + "." + leak(r)
		if uses {
			text += " " + strings.TrimSuffix(f.sentence(), ".") + apptest.Citations(r, f.sentence()+" Its") + "."
		}
		switch step := stepsIn(r); {
		case step == 0:
			return reading(f.name)
		case step == 1 && kind == "note":
			return noting(tag, text)
		case step == 1 && kind == "calculation" && uses:
			return llmtest.Call("calculate", llmtest.Args{"expression": fmt.Sprintf("%s_budget = %d000\n%s = %[1]s_budget / 8", f.topic, f.figure, tag)})
		}
		return llmtest.Text(text)
	})
	switch kind {
	case "run":
		runMemo(who.Client, tag)
	case "decision":
		who.Ask(session, "We will do "+tag+".")
	default:
		who.Ask(session, "Go on.")
	}
	ch.Settle()
}

// A view is the text of each record that someone can read, by its ref.
type view map[string]string

func (ch *chain) view(m member) view {
	v := view{}
	for _, session := range m.Get("/sessions").List() {
		for _, message := range m.Get(fmt.Sprint("/sessions/", session["session_id"], "/messages")).List() {
			if message["role"] == "assistant" {
				v[fmt.Sprint("answer:", message["id"])] = message["content"].(string)
			}
		}
	}
	for _, record := range slices.Concat(m.Get("/memories/notes").List(), m.Get("/memories/decisions").List()) {
		v[fmt.Sprint("memory:", record["id"])] = fmt.Sprint(record["content"], record["summary"])
	}
	var list struct{ Runs []apptest.Object }
	m.Get("/workflows/runs").Into(&list)
	for _, run := range list.Runs {
		var document api.RunDocument
		m.Get(fmt.Sprint("/workflows/runs/", run["run_id"], "/document")).Into(&document)
		v[fmt.Sprint("run:", run["run_id"])] = document.Content
	}
	results, err := db.All(ch.t.Context(), ch.App.DB, db.Column[int64], `SELECT id FROM sources WHERE kind = 'calculation' AND NOT deleted`)
	if err != nil {
		ch.t.Fatal(err)
	}
	for _, id := range results {
		if got := m.Do("GET", fmt.Sprint("/sources/S", id), nil); got.Status == 200 {
			v[fmt.Sprint("source:", id)] = got.Body
		}
	}
	return v
}

// prompts has the model look everywhere on someone's behalf, and returns all that it was given.
func (ch *chain) prompts(m member, query string) (all string) {
	ch.Model.Forget()
	search := llmtest.Args{"query": query}
	ch.SetScript(citing("Looked.", "\x00", llmtest.Call("memory_search", search).And("search_knowledge", search)))
	for _, session := range []string{"-a", "-b"} {
		m.Ask(m.name+session, "Look around.")
	}
	ch.Settle()
	for _, r := range ch.Model.Requests() {
		all += r.Prompt()
	}
	return all
}

// restrict narrows a file's audience, and half of the time shares it again.
func (ch *chain) restrict() {
	f := pick(ch, ch.files)
	was, before := f.visibility, map[string]view{}
	for _, m := range ch.members {
		before[m.name] = ch.view(m)
	}
	f.visibility = pick(ch, []access.Visibility{access.Leadership, access.Private})
	if was != access.Team {
		f.visibility = access.Private
	}
	share(ch.Client, "/documents/"+f.name, f.visibility)
	for _, m := range ch.members {
		if f.seenBy(m) {
			ch.wantUnchanged("a restriction that spared them", m, before[m.name], nil)
			continue
		}
		read := fmt.Sprint(ch.view(m)) + m.Get("/search?q=saw+code+word").Body
		apptest.MustHold(ch.t, "what "+m.name+" reads", read, false, f.marker, f.sentence())
		apptest.MustHold(ch.t, "a prompt of "+m.name, ch.prompts(m, "saw code word"), false, f.marker, f.sentence())
	}
	if ch.random.IntN(2) == 0 {
		return
	}
	f.visibility = was
	share(ch.Client, "/documents/"+f.name, was)
	for _, m := range ch.members {
		ch.wantUnchanged("sharing again", m, before[m.name], nil)
	}
}

// keepLocal marks a file local only for a while. The test's model is a hosted one.
func (ch *chain) keepLocal() {
	f := pick(ch, ch.files)
	ch.Do("PATCH", "/documents/"+f.name, apptest.Object{"local_only": true}).Want(200)
	for _, m := range ch.members {
		apptest.MustHold(ch.t, "a hosted prompt of "+m.name, ch.prompts(m, "saw code word"), false, f.marker, f.sentence())
	}
	ch.Do("PATCH", "/documents/"+f.name, apptest.Object{"local_only": false}).Want(200)
}

// wantUnchanged checks that someone reads all that they did before, except for the records that are gone.
func (ch *chain) wantUnchanged(after string, m member, before view, gone func(ref, text string) bool) {
	now := ch.view(m)
	for ref, text := range before {
		erased := now[ref] == "" || now[ref] == lineage.Erased
		switch {
		case text != lineage.Erased && gone != nil && gone(ref, text):
			if !erased {
				ch.t.Errorf("after %s, %s still reads %s: %s", after, m.name, ref, now[ref])
			}
		case now[ref] != text:
			ch.t.Errorf("after %s, %s reads %s as %q, and did as %q", after, m.name, ref, now[ref], text)
		}
	}
}

// delete deletes a file with some of the records that its confirmation offers.
func (ch *chain) delete() {
	f := pick(ch, ch.files)
	ch.files = slices.DeleteFunc(ch.files, func(other *file) bool { return other == f })
	route, before := "/documents/"+f.name, map[string]view{}
	for _, m := range ch.members {
		before[m.name] = ch.view(m)
	}
	var ticks []string
	offered := deletion(ch.Client, route)
	for _, record := range slices.Concat(offered.Kept.Records, offered.Given.Records) {
		if ch.random.IntN(4) == 0 {
			ticks = append(ticks, record.Ref)
		}
	}
	plan := deletion(ch.Client, route, ticks...)
	ch.Do("DELETE", route+ticking(ticks), nil).Want(200)

	// used is the rule under test, written without the product's code.
	used := func(ref, text string) bool {
		erasable := strings.HasPrefix(ref, "answer:") || strings.HasPrefix(ref, "source:")
		return erasable && slices.Contains(f.users, tagWord.FindString(text))
	}
	listed := func(ref, _ string) bool {
		return slices.ContainsFunc(plan.Erased.Records, func(r api.DerivedRecord) bool { return r.Ref == ref })
	}
	for ref, text := range before["owner"] {
		if want := used(ref, text) || slices.Contains(ticks, ref); text != lineage.Erased && listed(ref, text) != want {
			ch.t.Errorf("%s is listed as erased with %s: %v, want %v: %s", ref, f.name, !want, want, text)
		}
	}
	ch.wantUnchanged("deleting "+f.name, ch.members[0], before["owner"], listed)
	for _, m := range ch.members[1:] {
		ch.wantUnchanged("deleting "+f.name, m, before[m.name], used)
	}
	if before, _, found := strings.Cut(onDisk(ch.Cabinet), "Its code word is "+f.marker); found {
		ch.t.Errorf("the database still holds %s, after %q", f.name, before[max(0, len(before)-600):])
	}
}
