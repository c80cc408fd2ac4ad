package config

import (
	"errors"
	"strings"
)

// A Source is something that Cabinet reads again and again. It has one of Folder, URL, Drive, Stripe and Calendar.
type Source struct {
	Folder     string `key:"folder" doc:"A folder on the server. A relative path starts at the workspace."`
	URL        string `key:"url" secret:"true" doc:"The address of one file, such as a link-shared Google Sheet."`
	Drive      string `key:"drive" doc:"The link or id of a Google Drive folder. It needs key."`
	Stripe     string `key:"stripe" secret:"true" doc:"A restricted Stripe key, which starts with rk_."`
	Calendar   string `key:"calendar" secret:"true" doc:"The private iCal address of a calendar."`
	Key        string `key:"key" secret:"true" doc:"For Drive: a service account's JSON key, or the path of its file."`
	Person     string `key:"person" doc:"Whose source it is, by email address or user name. Unset means the owner's."`
	Visibility string `key:"visibility" default:"leadership" enum:"team leadership private" doc:"Who may see what it brings."`
	LocalOnly  bool   `key:"localOnly" doc:"Keep what it brings from hosted models."`
	Books      string `key:"books" check:"books" doc:"actual or budget: the statements and exports in it are the company's own. Unset means off, but actual for Stripe."`
	Every      string `key:"every" check:"interval" doc:"How often it is read, such as 30m, 6h or 1d. Unset means 5m for a folder, 6h for Stripe and 30m otherwise."`
	BaseURL    string `key:"baseUrl" check:"url" doc:"The address of Stripe's or Drive's API, if it is not the usual one."`
}

// Kinds returns the keys that say where the source is. A source that is set up rightly has one.
func (s Source) Kinds() (kinds []string) {
	for _, kind := range []string{"folder", "url", "drive", "stripe", "calendar"} {
		if s.Place(kind) != "" {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

// Place returns the value of one of the keys that Kinds can name.
func (s Source) Place(kind string) string {
	places := map[string]string{
		"folder": s.Folder, "url": s.URL, "drive": s.Drive, "stripe": s.Stripe, "calendar": s.Calendar,
	}
	return strings.TrimSpace(places[kind])
}

func checkBooks(text string) (string, error) {
	switch strings.ToLower(text) {
	case "actual", "actuals", "true", "yes":
		return "actual", nil
	case "budget":
		return "budget", nil
	case "off", "false", "no":
		return "off", nil
	}
	return "", errors.New("must be actual, budget or off")
}
