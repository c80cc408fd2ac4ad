package onboard

import (
	"context"
	"strings"
	"unicode/utf8"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/company"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/untrusted"
)

// MaxQuestions is the most that an interview asks.
const MaxQuestions = 8

// Limits, in characters unless they count files.
const (
	maxMessage    = 20_000
	maxFiles      = 5
	maxDeck       = 60_000 // of all files together; the rest is not read
	maxTranscript = 200_000
)

const openingQuestion = "Tell me about your company: what does it sell, to whom, and how far along is it?"

// A Turn is where an interview stands: at a question or at a draft.
type Turn struct {
	SessionID      string           `json:"session_id"`
	Phase          string           `json:"phase"` // "question" or "draft"
	QuestionsAsked int              `json:"questions_asked"`
	MaxQuestions   int              `json:"max_questions"`
	Question       *string          `json:"question"`
	Hint           *string          `json:"question_hint"`
	Draft          *company.Profile `json:"draft"`
	People         []Person         `json:"draft_people"`
	Departments    []Department     `json:"draft_departments"`
	Goals          []Goal           `json:"draft_goals"`
	Notes          []string         `json:"confidence_notes"`
	Summary        *string          `json:"summary"`
}

// A Line is one thing said in an interview.
type Line struct {
	Role string `json:"role"` // "user" or "assistant"
	Text string `json:"text"`
}

// An Interview is a Turn with all that led to it.
type Interview struct {
	Turn
	Lines []Line `json:"turns"`
	Saved bool   `json:"saved"`
}

// A File is a deck or one-pager given at the start.
type File struct {
	Name string
	Data []byte
}

type interviewState struct {
	Turn    Turn     `json:"turn"`
	Lines   []Line   `json:"lines"`
	Deck    string   `json:"deck"`
	Notices []string `json:"notices"` // about the deck
	// OnRecord is what Cabinet knew when the draft was made.
	OnRecord Result `json:"on_record,omitzero"`
}

// Start begins an interview from a description and files, both optional.
func (s *Service) Start(ctx context.Context, by people.Person, description string, files []File) (Turn, error) {
	at, err := newSession(by, "interview")
	if err != nil {
		return Turn{}, err
	}
	state := &interviewState{Lines: []Line{}, Turn: Turn{SessionID: at.id, Phase: "question", MaxQuestions: MaxQuestions,
		People: []Person{}, Departments: []Department{}, Goals: []Goal{}, Notes: []string{}}}
	if err := state.hear(description); err != nil {
		return Turn{}, err
	}
	if err := s.readDeck(ctx, state, files); err != nil {
		return Turn{}, err
	}
	if !state.empty() {
		return s.advance(ctx, by, at, state, false)
	}
	state.ask(openingQuestion, "A few sentences are enough. You will review everything before it is saved.")
	_, err = s.store(ctx, at, state, nil)
	return state.Turn, err
}

// Message answers the open question, or corrects the draft.
func (s *Service) Message(ctx context.Context, by people.Person, id, text string) (Turn, error) {
	at, state, err := s.open(ctx, by, id)
	if err != nil {
		return Turn{}, err
	}
	if strings.TrimSpace(text) == "" {
		return Turn{}, fault.Invalid("The message is empty.")
	}
	if err := state.hear(text); err != nil {
		return Turn{}, err
	}
	return s.advance(ctx, by, at, state, false)
}

// Draft ends the questions and drafts from what has been said.
func (s *Service) Draft(ctx context.Context, by people.Person, id string) (Turn, error) {
	at, state, err := s.open(ctx, by, id)
	switch {
	case err != nil:
		return Turn{}, err
	case state.empty():
		return Turn{}, fault.Invalid("There is nothing to draft from yet. Describe the company first.")
	case state.Turn.Phase == "draft":
		return state.Turn, nil
	}
	return s.advance(ctx, by, at, state, true)
}

// Interview returns an interview, to resume it.
func (s *Service) Interview(ctx context.Context, by people.Person, id string) (Interview, error) {
	var state interviewState
	at, err := s.load(ctx, by, "interview", id, &state)
	return Interview{state.Turn, state.Lines, at.saved}, err
}

// open loads an interview that can still change.
func (s *Service) open(ctx context.Context, by people.Person, id string) (session, *interviewState, error) {
	state := new(interviewState)
	at, err := s.load(ctx, by, "interview", id, state)
	if err == nil && at.saved {
		err = fault.Conflict("This interview has been saved. Edit the company profile, or start a new interview.")
	}
	return at, state, err
}

// advance has the model take its turn. If that fails the stored interview is
// unchanged, so the same request can be sent again.
func (s *Service) advance(ctx context.Context, by people.Person, at session, state *interviewState, draftNow bool) (Turn, error) {
	if err := s.consult(ctx, by, state, draftNow || state.Turn.QuestionsAsked >= MaxQuestions); err != nil {
		return Turn{}, err
	}
	_, err := s.store(ctx, at, state, nil)
	return state.Turn, err
}

func (s *Service) readDeck(ctx context.Context, state *interviewState, files []File) error {
	if len(files) > maxFiles {
		return fault.Invalid("Attach at most %d files. Others can be uploaded as documents afterwards.", maxFiles)
	}
	for _, file := range files {
		doc, err := s.Reader.Read(ctx, file.Name, file.Data)
		if err != nil {
			return unreadable(err, file.Name)
		}
		text := untrusted.Cut(doc.Text(), maxDeck/len(files))
		if len(text) < len(doc.Text()) {
			state.Notices = append(state.Notices, "Only the beginning of "+file.Name+" was read.")
		}
		state.Notices = append(state.Notices, doc.Notices...)
		state.Deck += untrusted.Wrap("ATTACHMENT", file.Name+"\n"+text) + "\n\n"
	}
	return nil
}

func (state *interviewState) empty() bool {
	return state.Deck == "" && (len(state.Lines) == 0 || len(state.Lines) == 1 && state.Lines[0].Role != "user")
}

func (state *interviewState) hear(text string) error {
	total := len(text)
	for _, line := range state.Lines {
		total += len(line.Text)
	}
	switch text = strings.TrimSpace(text); {
	case utf8.RuneCountInString(text) > maxMessage:
		return fault.Invalid("A message may have at most 20,000 characters.")
	case total > maxTranscript:
		return fault.Invalid("This interview is full. Ask for the draft, and edit that.")
	case text != "":
		state.Lines = append(state.Lines, Line{"user", text})
	}
	return nil
}

// ask moves to a question. An earlier draft stays beside it.
func (state *interviewState) ask(question, hint string) {
	t := &state.Turn
	t.Phase, t.Question, t.Hint = "question", &question, nil
	if hint != "" {
		t.Hint = &hint
	}
	t.QuestionsAsked++
	state.Lines = append(state.Lines, Line{"assistant", question})
}
