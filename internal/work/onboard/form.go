package onboard

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/people"
)

// ErrFinished marks the fault of answering a form that is complete.
var ErrFinished = errors.New("the form is finished")

// A Status is where a form stands.
type Status struct {
	SessionID string  `json:"session_id"`
	Step      int     `json:"current_step"` // from 0
	Steps     int     `json:"total_steps"`
	Question  *string `json:"current_question"`
	Progress  int     `json:"progress_percent"`
	Completed bool    `json:"completed"`
	Optional  bool    `json:"optional"`
}

// A form holds what the answers so far have said.
type form struct {
	Step   int            `json:"step"`
	Again  string         `json:"again"`  // the question that replaces the step's own after an unclear answer
	Fields map[string]any `json:"fields"` // of the profile, for its Merge
	People []Person       `json:"people"`
	year   int            // the present one
	known  records
}

type step struct {
	question string
	optional bool
	// read notes what the answer says, and returns a further question if it is unclear.
	read func(f *form, answer string) (again string)
}

func steps() []step {
	const leaders = ` Add "leadership" to those who may see financials and confidential files.`
	return []step{
		{"What is the company called?", false, readName},
		{`What industry is it in, and at what stage? For example "Logistics software, seed".`, false, readIndustry},
		{`How many people work there, and when was it founded? For example "14 people, founded 2022".`, false, readSize},
		{`How does it make money, and what is its annual revenue? For example "Subscriptions, $1.2M ARR", "€900k a year" or "pre-revenue".`, false, readRevenue},
		{`Who are the main competitors, and what are your advantages? For example "Acme, Globex. Advantages: faster setup".`, false, readCompetition},
		{`What are this year's priorities, and the one number that matters most? For example "Launch in Spain, hire a CTO. North star: weekly orders".`, false, readPriorities},
		{"What values does the company work by?", true, readValues},
		{`What is the monthly burn, and how long is the runway? For example "about 40k a month, 18 months".`, true, readBurn},
		{`What is the company's mission, and its vision? For example "Mission: ... Vision: ...".`, true, readMission},
		{`What are your name, role and email address? For example "Ana Ruiz, CEO, ana@example.com".`, true, readIdentity},
		{`Who is on the team, and who is leadership? For example "Ben Ito, CTO, leadership; Cy Park, designer".` + leaders, true, readTeam},
		{`Do you have fractional executives? For example "Dee Shah, CFO, leadership".` + leaders, true, readFractional},
	}
}

// StartForm begins the form, which needs no model.
func (s *Service) StartForm(ctx context.Context, by people.Person) (Status, error) {
	at, err := newSession(by, "form")
	if err != nil {
		return Status{}, err
	}
	f := &form{Fields: map[string]any{}}
	_, err = s.store(ctx, at, f, nil)
	return f.status(at.id), err
}

// Form returns where a form stands.
func (s *Service) Form(ctx context.Context, by people.Person, id string) (Status, error) {
	var f form
	_, err := s.load(ctx, by, "form", id, &f)
	return f.status(id), err
}

// Answer answers a form's present step. An unclear answer leaves it at that step
// with a narrower question, and the last answer saves the company.
func (s *Service) Answer(ctx context.Context, by people.Person, id, answer string) (Status, error) {
	if err := mayOnboard(by); err != nil {
		return Status{}, err
	}
	f := &form{year: s.Clock.Now().Year()}
	at, err := s.load(ctx, by, "form", id, f)
	switch {
	case err != nil:
		return Status{}, err
	case at.saved:
		return Status{}, errors.Join(fault.Conflict("This form is finished. Edit the company profile, or start a new form."), ErrFinished)
	case utf8.RuneCountInString(answer) > 10_000:
		return Status{}, fault.Invalid("An answer may have at most 10,000 characters.")
	}
	if f.known, err = s.readRecords(ctx); err != nil {
		return Status{}, err
	}
	f.take(answer)
	var result *commit
	if f.Step == len(steps()) {
		profile, err := json.Marshal(f.Fields)
		if err != nil {
			return Status{}, err
		}
		if result, err = s.prepare(ctx, Result{Profile: profile, People: f.People}, Result{}); err != nil {
			return Status{}, err
		}
	}
	_, err = s.store(ctx, at, f, result)
	return f.status(id), err
}

// re compiles a pattern that ignores case. Forms are rare, so none is kept.
func re(pattern string) *regexp.Regexp { return regexp.MustCompile(`(?is)` + pattern) }

func (f *form) take(answer string) {
	present := steps()[f.Step]
	answer = strings.TrimSpace(strings.ReplaceAll(answer, "\r\n", "\n"))
	skipped := re(`^(skip|none|no|nope|nobody|n/?a|-|not yet|unknown|not sure|(i )?don['’]?t know)?[.!]?$`).MatchString(answer)
	switch {
	case !present.optional && (answer == "" || f.Step == 0 && strings.EqualFold(answer, "skip")):
		f.Again = "This step needs an answer. " + present.question
	case skipped && f.Step > 0:
		f.Again = ""
	default:
		f.Again = present.read(f, answer)
	}
	maps.DeleteFunc(f.Fields, func(_ string, value any) bool { return value == "" })
	if f.Again == "" {
		f.Step++
	}
}

func (f *form) status(id string) Status {
	all := steps()
	s := Status{SessionID: id, Step: f.Step, Steps: len(all), Progress: 100 * f.Step / len(all), Completed: f.Step == len(all)}
	if !s.Completed {
		s.Question, s.Optional = &all[f.Step].question, all[f.Step].optional
	}
	if f.Again != "" {
		s.Question = &f.Again
	}
	return s
}
