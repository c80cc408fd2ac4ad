package web

import "github.com/cabinet/cabinet/internal/gateway/web/ui"

// A sourceGuide is the set-up of one kind of source.
type sourceGuide struct {
	kind, title, about string
	name               string // suggested for the source
	steps              []string
	inputs             []ui.Input
	hasFiles           bool // which may be the company's books
}

var sourceGuides = []sourceGuide{
	{
		kind: "folder", title: "A folder", name: "office", hasFiles: true,
		about: "Files on Cabinet’s own computer, also those that Drive, Dropbox or OneDrive keep there.",
		steps: []string{
			"Choose a folder on the computer that runs Cabinet. Everything inside it is read, subfolders too.",
			"If Drive, Dropbox or OneDrive keeps it, make it available offline.",
			"Paste its full path below.",
		},
		inputs: []ui.Input{{Name: "folder", Label: "The folder’s path", Placeholder: "/srv/office", Wide: true}},
	},
	{
		kind: "url", title: "An address", name: "sheet", hasFiles: true,
		about: "One file on the web, such as a Google Sheet that is shared by link.",
		steps: []string{
			"In a Google Sheet or Doc, press Share, and let anyone with the link view it.",
			"Press Copy link. For any other file, copy the address that downloads it.",
			"Paste it below. Cabinet keeps it secret.",
		},
		inputs: []ui.Input{{Name: "url", Label: "The address", Type: "password", Wide: true}},
	},
	{
		kind: "drive", title: "Google Drive", name: "drive", hasFiles: true,
		about: "A folder in Drive, with its Docs, Sheets and Slides.",
		steps: []string{
			"In the Google Cloud console, choose a project and enable the Google Drive API.",
			"Under Service accounts, create one. On its Keys tab, add a JSON key, which downloads as a file.",
			"In Drive, share the folder with the service account’s email address, as a viewer.",
			"Paste the folder’s link and all the text of the key file below.",
		},
		inputs: []ui.Input{
			{Name: "drive", Label: "The folder’s link", Wide: true},
			{
				Name: "key", Label: "The key file’s text", Type: "code", Rows: 4, Wide: true,
				Hint: "If your organisation forbids such keys, use Drive’s desktop app and add its folder instead.",
			},
		},
	},
	{
		kind: "stripe", title: "Stripe", name: "stripe",
		about: "Monthly recurring revenue by customer, from your invoices, straight into the books.",
		steps: []string{
			"In Stripe’s dashboard, open Developers, then API keys, and create a restricted key.",
			"Give it Read on Invoices, Subscriptions and Prices, and nothing else.",
			"Paste the key below. Cabinet keeps it secret.",
		},
		inputs: []ui.Input{{Name: "stripe", Label: "The restricted key", Type: "password", Wide: true}},
	},
	{
		kind: "calendar", title: "Your calendar",
		about: "Your meetings, so that the morning brief knows your day.",
		steps: []string{
			"In Google Calendar, open the calendar’s Settings and sharing, and copy the secret address in iCal format.",
			"In Outlook, open Settings, Calendar, Shared calendars. Publish the calendar with all details, and copy the ICS link.",
			"Paste it below. Cabinet keeps it secret.",
		},
		inputs: []ui.Input{{Name: "calendar", Label: "The private address", Type: "password", Wide: true}},
	},
}
