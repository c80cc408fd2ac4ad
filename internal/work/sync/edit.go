package sync

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/work/sync/feed"
)

// An Edit sets a source up or changes it. What it leaves empty stays as it is.
type Edit struct {
	Folder     string `json:"folder,omitempty"`
	URL        string `json:"url,omitempty"`
	Drive      string `json:"drive,omitempty"`
	Stripe     string `json:"stripe,omitempty"`
	Calendar   string `json:"calendar,omitempty"`
	Key        string `json:"key,omitempty" doc:"For Drive: the text of a service account's JSON key."`
	Visibility string `json:"visibility,omitempty" enum:"team,leadership,private"`
	Books      string `json:"books,omitempty" enum:"actual,budget,off"`
	Every      string `json:"every,omitempty" pattern:"^[1-9][0-9]{0,4}[mhd]$" doc:"Such as 30m, 6h or 1d."`
	LocalOnly  *bool  `json:"local_only,omitempty"`
}

// over returns the settings as they would be after the edit.
func (e Edit) over(s config.Source) config.Source {
	for field, typed := range map[*string]string{
		&s.Folder: e.Folder, &s.URL: e.URL, &s.Drive: e.Drive, &s.Stripe: e.Stripe, &s.Calendar: e.Calendar,
		&s.Key: e.Key, &s.Visibility: e.Visibility, &s.Books: e.Books, &s.Every: e.Every,
	} {
		*field = cmp.Or(strings.TrimSpace(typed), *field)
	}
	if e.LocalOnly != nil {
		s.LocalOnly = *e.LocalOnly
	}
	return s
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// Add tests a new source and, if it can be read, saves it and starts its first run.
// The owner can add any kind, and everybody else a calendar of their own.
func (s *Service) Add(ctx context.Context, by people.Person, name string, edit Edit) (Status, error) {
	src := sourceOf("", edit.over(config.Source{Visibility: string(access.Leadership)}))
	if by.Role != access.RoleOwner {
		src.Person = cmp.Or(by.Address(people.Email), by.Handle)
		if src.Person == "" {
			return Status{}, fault.Invalid("You have no email address on the roster. Ask the owner to add it first.")
		}
	}
	// The name becomes part of a setting's key and of a variable's name.
	src.name = strings.Trim(notInName.ReplaceAllString(strings.ToLower(name), "-"), "-")
	if src.name == "" || len(src.name) > 60 {
		return Status{}, fault.Invalid("Give the source a short name with letters from a to z, such as finance.")
	}
	for other := range s.Config.Current().Sync {
		if notInName.ReplaceAllString(strings.ToLower(other), "-") == src.name {
			return Status{}, fault.Conflict("There is already a source with the name %s. Choose another.", src.name)
		}
	}
	return s.saveSettings(ctx, by, config.Source{}, src)
}

// Change edits a source. A new place or key is tested first.
func (s *Service) Change(ctx context.Context, by people.Person, name string, edit Edit) (Status, error) {
	if err := s.checkManages(ctx, by, name); err != nil {
		return Status{}, err
	}
	was := s.Config.Current().Sync[name]
	src := sourceOf(name, edit.over(was))
	// The owner sees that a colleague's private source exists, and may remove it, but not open it up.
	if was.Visibility == string(access.Private) && src.Visibility != was.Visibility {
		keeper, err := s.keeper(ctx, src)
		if err != nil || keeper.ID != by.ID {
			return Status{}, cmp.Or(err, fault.Forbidden("Only %s can share this source more widely.", keeper.Name))
		}
	}
	return s.saveSettings(ctx, by, was, src)
}

// MayManage reports whether a person may change or remove the source.
func (st Status) MayManage(by people.Person) bool {
	return by.Role == access.RoleOwner || st.Kind == "calendar" && st.Label.OwnerID == by.ID
}

var errNotOwner = fault.Forbidden("Only the owner can set up or change a source, other than a calendar of your own.")

func (s *Service) checkManages(ctx context.Context, by people.Person, name string) error {
	status, err := s.Status(ctx, by, name)
	if err == nil && !status.MayManage(by) {
		return errNotOwner
	}
	return err
}

func (s *Service) saveSettings(ctx context.Context, by people.Person, was config.Source, src source) (Status, error) {
	if by.Role != access.RoleOwner && (src.kind != "calendar" || src.Key != was.Key || src.Books != was.Books) {
		return Status{}, errNotOwner
	}
	changes := changesFrom(was, src.Source)
	for _, value := range changes {
		// The setting would take the variable's value, and could then send a secret away.
		if text, _ := value.(string); strings.Contains(text, "${env:") {
			return Status{}, fault.Invalid("A value may not hold ${env:...} here. Give the value itself.")
		}
	}
	if src.place() != sourceOf(src.name, was).place() || src.Key != was.Key {
		if err := s.try(ctx, src); err != nil {
			return Status{}, err
		}
	}
	err := s.EditFiles(ctx, by, "Set up the source "+src.name, func() error { return s.write(src.name, changes) })
	if err != nil {
		return Status{}, err
	}
	if _, err := s.ask(ctx, src.name); err != nil {
		return Status{}, err
	}
	return s.Status(ctx, by, src.name)
}

// try words a failed test as a fault in what was given, whatever the service's own status was.
func (s *Service) try(ctx context.Context, src source) error {
	open, err := s.opener(src)
	if err == nil {
		err = feed.Try(ctx, open, s.setupOf(src, nil))
	}
	if notice := fault.NoticeOf(err); notice.Code == feed.PassingCode {
		return fault.Invalid("%s", notice.Cause) // nothing is saved, so nothing will be tried again
	}
	if reason, isFault := fault.Message(err); isFault && !errors.Is(err, fault.ErrInvalid) {
		return fault.Invalid("%s", reason)
	}
	return err
}

// changesFrom returns the settings that differ, by their keys.
func changesFrom(was, now config.Source) map[string]any {
	changes := map[string]any{}
	for key, pair := range map[string][2]any{
		"folder": {was.Folder, now.Folder}, "url": {was.URL, now.URL}, "drive": {was.Drive, now.Drive},
		"stripe": {was.Stripe, now.Stripe}, "calendar": {was.Calendar, now.Calendar}, "key": {was.Key, now.Key},
		"person": {was.Person, now.Person}, "visibility": {was.Visibility, now.Visibility},
		"books": {was.Books, now.Books}, "every": {was.Every, now.Every}, "localOnly": {was.LocalOnly, now.LocalOnly},
	} {
		if pair[0] != pair[1] {
			changes[key] = pair[1]
		}
	}
	return changes
}

// write puts secrets into .env, and does so last, so that no run starts before its label is set.
func (s *Service) write(name string, changes map[string]any) error {
	plain, secrets := map[string]any{}, map[string]string{}
	for key, value := range changes {
		key = "sync." + name + "." + key
		if text, isText := value.(string); isText && config.IsSecret(key) {
			secrets[key] = text
		} else {
			plain[key] = value
		}
	}
	err := s.Config.Edit(plain, nil)
	for key, secret := range secrets {
		if err == nil {
			err = s.Config.SetSecretKey(key, secret)
		}
	}
	return err
}

// Remove takes a source and its secrets out of the settings. Its documents stay, and a source
// that is later given the same name takes them up again.
func (s *Service) Remove(ctx context.Context, by people.Person, name string) error {
	if err := s.checkManages(ctx, by, name); err != nil {
		return err
	}
	err := s.EditFiles(ctx, by, "Removed the source "+name, func() error { return s.Config.Forget("sync." + name) })
	if err != nil {
		return err
	}
	return s.forget(ctx, name)
}
