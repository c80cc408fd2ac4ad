package company

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/people"
)

// A Department is a part of the company, with its goals.
type Department struct {
	Config    DepartmentConfig
	Goals     []Goal
	Headcount *int
	BudgetUSD *float64 // for leadership
	Members   []int64
	UpdatedAt time.Time
}

// DepartmentConfig is what a department is for and who answers for it.
type DepartmentConfig struct {
	Slug           string            `json:"slug"`
	Title          string            `json:"title"`
	Specialist     *string           `json:"specialist_key"`
	Charter        Charter           `json:"charter"`
	Authority      string            `json:"authority_level"`
	HeadID         *int64            `json:"head_person_id"`
	Cadences       map[string]string `json:"cadences"`
	SlackChannel   *string           `json:"slack_channel_id"`
	DiscordChannel *string           `json:"discord_channel_id"`
	TelegramChat   *string           `json:"telegram_chat_id"`
	Watched        []string          `json:"watched_entities"`
}

// A Charter says what a department does and what it leaves to others.
type Charter struct {
	Mission    string   `json:"mission" required:"false"`
	Scope      []string `json:"scope" required:"false"`
	OutOfScope []string `json:"out_of_scope" required:"false"`
}

// Authorities returns the levels of authority that a department can be marked with.
func Authorities() []string { return []string{"auto_execute", "propose_only", "escalate"} }

// standard returns the usual slug and specialist of a department with a well-known title.
func standard(slug string) (string, *string) {
	for _, line := range []string{
		"cso strategy", "cfo finance", "chro hr people people_talent people_and_talent human_resources", "gc legal",
		"coo operations ops", "cmo marketing", "cpo product", "sales sales", "board_comms board_comms board_investor_comms",
	} {
		if names := strings.Fields(line); slices.Contains(names[1:], slug) {
			return names[1], &names[0]
		}
	}
	return slug, nil
}

// Slug returns the name in addresses of a department with this title.
func Slug(title string) string {
	parts := strings.FieldsFunc(strings.ToLower(title), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	slug, _ := standard(strings.Join(parts, "_"))
	return slug
}

const selectDepartments = `SELECT config, headcount, budget_usd, updated_at FROM departments `

func scanDepartment(row db.Row) (Department, error) {
	d := Department{Goals: []Goal{}, Members: []int64{}}
	err := row.Scan(db.JSON(&d.Config), &d.Headcount, &d.BudgetUSD, db.Time(&d.UpdatedAt))
	return d, db.IfNoRows(err, noDepartment())
}

func noDepartment() error { return fault.NotFound("There is no such department.") }

// Departments returns the departments, by slug, with what the clearance may see of each.
func (s *Store) Departments(ctx context.Context, c access.Clearance) ([]Department, error) {
	all, err := db.All(ctx, s.db, scanDepartment, selectDepartments+`WHERE $1 ORDER BY slug`, c.Level >= access.LevelTeam)
	if err != nil || len(all) == 0 {
		return all, err
	}
	goals, err := db.All(ctx, s.db, scanGoal, selectGoals+`WHERE `+c.SQL("goals")+` ORDER BY id`)
	if err != nil {
		return nil, err
	}
	staff, err := s.roster.List(ctx, c, people.Filter{})
	for i := range all {
		d := &all[i]
		if c.Level < access.LevelLeadership {
			d.BudgetUSD = nil
		}
		for _, goal := range goals {
			if goal.Department == d.Config.Slug {
				d.Goals = append(d.Goals, goal)
			}
		}
		for _, p := range staff {
			if slices.Contains(p.Departments, d.Config.Slug) {
				d.Members = append(d.Members, p.ID)
			}
		}
	}
	return all, err
}

// Department returns one of Departments.
func (s *Store) Department(ctx context.Context, c access.Clearance, slug string) (Department, error) {
	all, err := s.Departments(ctx, c)
	for _, d := range all {
		if d.Config.Slug == slug {
			return d, err
		}
	}
	return Department{}, cmp.Or(err, noDepartment())
}

// CreateDepartment adds a department and returns its slug.
func (s *Store) CreateDepartment(ctx context.Context, title, mission string) (string, error) {
	return db.Result(ctx, s.db, func(tx *db.Tx) (string, error) {
		return s.MergeDepartment(ctx, tx, title, func(d *Department) error {
			if !d.UpdatedAt.IsZero() {
				return fault.Conflict("A department with this title exists. Change that one, or choose another title.")
			}
			d.Config.Charter.Mission = mission
			return nil
		})
	})
}

// MergeDepartment calls edit on the department that has this title or its slug,
// or on a new one, stores it and returns its slug.
func (s *Store) MergeDepartment(ctx context.Context, tx *db.Tx, title string, edit func(*Department) error) (string, error) {
	if err := tx.Lock(ctx, "departments"); err != nil {
		return "", err
	}
	all, err := db.All(ctx, tx, scanDepartment, selectDepartments+`ORDER BY slug`)
	if err != nil {
		return "", err
	}
	d := Department{Config: DepartmentConfig{Title: title}}
	d.Config.Slug, d.Config.Specialist = standard(Slug(title))
	if i := slices.IndexFunc(all, func(old Department) bool {
		return old.Config.Slug == d.Config.Slug || Slug(old.Config.Title) == d.Config.Slug
	}); i >= 0 {
		d = all[i]
	}
	return d.Config.Slug, s.storeDepartment(ctx, tx, d, edit)
}

// UpdateDepartment changes a department, but not its slug, by calling edit.
func (s *Store) UpdateDepartment(ctx context.Context, slug string, edit func(*Department) error) error {
	return s.db.Write(ctx, func(tx *db.Tx) error { return s.UpdateDepartmentTx(ctx, tx, slug, edit) })
}

// UpdateDepartmentTx is UpdateDepartment inside a transaction.
func (s *Store) UpdateDepartmentTx(ctx context.Context, tx *db.Tx, slug string, edit func(*Department) error) error {
	if err := tx.Lock(ctx, "departments"); err != nil {
		return err
	}
	d, err := scanDepartment(tx.QueryRow(ctx, selectDepartments+`WHERE slug = $1`, slug))
	if err != nil {
		return err
	}
	return s.storeDepartment(ctx, tx, d, edit)
}

func (s *Store) storeDepartment(ctx context.Context, tx *db.Tx, d Department, edit func(*Department) error) error {
	slug := d.Config.Slug
	if err := edit(&d); err != nil {
		return err
	}
	d.Config.Slug = slug
	if err := d.tidy(); err != nil {
		return err
	}
	if err := s.checkPerson(ctx, tx, d.Config.HeadID); err != nil {
		return err
	}
	_, err := tx.Exec(ctx, `INSERT INTO departments (slug, config, headcount, budget_usd, updated_at) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (slug) DO UPDATE SET config = $2, headcount = $3, budget_usd = $4, updated_at = $5`,
		slug, db.JSON(d.Config), d.Headcount, d.BudgetUSD, s.clock.Now())
	return err
}

func (s *Store) checkPerson(ctx context.Context, tx *db.Tx, id *int64) error {
	if id == nil {
		return nil
	}
	_, err := s.roster.GetTx(ctx, tx, *id)
	if errors.Is(err, fault.ErrNotFound) {
		return fault.Invalid("The person named is not on the roster. Add them first.")
	}
	return err
}

func (d *Department) tidy() error {
	c := &d.Config
	c.Title, c.Authority = strings.Join(strings.Fields(c.Title), " "), cmp.Or(c.Authority, "propose_only")
	for _, list := range []*[]string{&c.Charter.Scope, &c.Charter.OutOfScope, &c.Watched} {
		*list = append([]string{}, *list...)
	}
	if c.Cadences == nil {
		c.Cadences = map[string]string{}
	}
	switch {
	case Slug(c.Title) == "" || utf8.RuneCountInString(c.Title) > 128:
		return fault.Invalid("A department needs a title of at most 128 characters, with a letter or digit in it.")
	case utf8.RuneCountInString(c.Charter.Mission) > 1024:
		return fault.Invalid("A department's mission may have at most 1,024 characters.")
	case !slices.Contains(Authorities(), c.Authority):
		return fault.Invalid("authority_level must be auto_execute, propose_only or escalate.")
	case deref(d.Headcount) < 0 || deref(d.BudgetUSD) < 0:
		return fault.Invalid("A department's headcount and budget cannot be negative.")
	}
	return nil
}

// DeleteDepartment removes a department and its goals, and takes everybody out of it.
func (s *Store) DeleteDepartment(ctx context.Context, slug string) error {
	return s.db.Write(ctx, func(tx *db.Tx) error {
		if err := s.roster.LeaveDepartment(ctx, tx, slug); err != nil {
			return err
		}
		removed, err := tx.Exec(ctx, `DELETE FROM departments WHERE slug = $1`, slug)
		return db.IfUnchanged(removed, err, noDepartment())
	})
}
