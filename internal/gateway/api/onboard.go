package api

import (
	"context"
	"errors"
	"io"
	"mime/multipart"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/company"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/work/onboard"
)

// An OnboardingID names an interview or a form in a body.
type OnboardingID struct {
	SessionID string `json:"session_id"`
}

type onboardingPath struct {
	SessionID string `path:"session_id"`
}

type interviewMessage struct {
	OnboardingID
	Message string `json:"message"`
}

type interviewCommit struct {
	OnboardingID
	onboard.Result
}

type formAnswer struct {
	OnboardingID
	Answer string `json:"answer"`
}

// interviewStart is read by hand, because a client with no file to send makes a plain form, or no body at all.
type interviewStart struct{ request *http.Request }

// Resolve implements huma.Resolver.
func (in *interviewStart) Resolve(ctx huma.Context) []error {
	in.request, _ = humago.Unwrap(ctx)
	return nil
}

func (in *interviewStart) read() (description string, files []onboard.File, err error) {
	r := in.request
	err = r.ParseMultipartForm(8 << 20)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return "", nil, fault.TooLarge("The attachments may have at most 50 MiB in all.")
	}
	if plain := errors.Is(err, http.ErrNotMultipart); err != nil && !plain || plain && r.ContentLength > 0 && len(r.PostForm) == 0 {
		return "", nil, fault.Invalid("Send a form with the fields description and files.")
	}
	for _, header := range zeroIfNil(r.MultipartForm).File["files"] {
		data, err := attached(header)
		if err != nil {
			return "", nil, err
		}
		files = append(files, onboard.File{Name: header.Filename, Data: data})
	}
	return r.PostFormValue("description"), files, nil
}

func attached(header *multipart.FileHeader) ([]byte, error) {
	file, err := header.Open()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(file)
}

func describeInterviewStart(op *huma.Operation) {
	op.Description = "The body is a form, multipart or plain, with the optional fields description (20,000 characters) and files (five, 50 MiB in all)."
}

// onboarded gives each failure of onboarding its status.
func onboarded[T any](value T, err error) (T, error) {
	text, _ := fault.Message(err)
	switch {
	case errors.Is(err, onboard.ErrModel):
		return value, &Problem{Status: http.StatusBadGateway, Detail: text}
	case errors.Is(err, onboard.ErrTimeout):
		return value, &Problem{Status: http.StatusGatewayTimeout, Detail: text}
	case errors.Is(err, onboard.ErrFile), errors.Is(err, onboard.ErrFinished):
		return value, &Problem{Status: http.StatusBadRequest, Detail: text}
	}
	return value, as422(err)
}

// Onboarding adds the routes of the interview and of the form.
func Onboarding(s *Server, o *onboard.Service) {
	Route(s, "POST /onboard/interview/start", "Start an interview about the company", func(ctx context.Context, by people.Person, in *interviewStart) (onboard.Turn, error) {
		description, files, err := in.read()
		if err != nil {
			return onboard.Turn{}, err
		}
		return onboarded(o.Start(ctx, by, description, files))
	}, ForOwner, Upload(50), Describe(describeInterviewStart))
	Route(s, "POST /onboard/interview/message", "Answer a question, or correct the draft", func(ctx context.Context, by people.Person, in *struct{ Body interviewMessage }) (onboard.Turn, error) {
		return onboarded(o.Message(ctx, by, in.Body.SessionID, in.Body.Message))
	})
	Route(s, "POST /onboard/interview/draft", "End the questions and draft", func(ctx context.Context, by people.Person, in *struct{ Body OnboardingID }) (onboard.Turn, error) {
		return onboarded(o.Draft(ctx, by, in.Body.SessionID))
	})
	Route(s, "GET /onboard/interview/{session_id}", "Show an interview", func(ctx context.Context, by people.Person, in *onboardingPath) (onboard.Interview, error) {
		return o.Interview(ctx, by, in.SessionID)
	})
	Route(s, "POST /onboard/interview/commit", "Save the edited draft", func(ctx context.Context, by people.Person, in *struct{ Body interviewCommit }) (company.Profile, error) {
		p, err := o.Commit(ctx, by, in.Body.SessionID, in.Body.Result)
		return p, s.noteChange(ctx, by, "company_profile_changed", "Saved the onboarding interview", err)
	}, ForOwner)

	Route(s, "POST /onboard/save", "Save a profile and its people without an interview", func(ctx context.Context, by people.Person, in *struct{ Body onboard.Result }) (company.Profile, error) {
		p, err := o.Save(ctx, in.Body)
		return p, s.noteChange(ctx, by, "company_profile_changed", "Saved the company profile", err)
	}, ForOwner)

	Route(s, "GET /onboard/start", "Start the twelve-step form", func(ctx context.Context, by people.Person, _ *None) (onboard.Status, error) {
		return o.StartForm(ctx, by)
	}, ForOwner)
	Route(s, "GET /onboard/status/{session_id}", "Show where a form stands", func(ctx context.Context, by people.Person, in *onboardingPath) (onboard.Status, error) {
		return o.Form(ctx, by, in.SessionID)
	})
	Route(s, "POST /onboard/answer", "Answer the form's present step", func(ctx context.Context, by people.Person, in *struct{ Body formAnswer }) (onboard.Status, error) {
		return onboarded(o.Answer(ctx, by, in.Body.SessionID, in.Body.Answer))
	}, ForOwner)
}
