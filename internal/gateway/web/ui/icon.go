package ui

import "github.com/a-h/templ"

// Icon draws a named symbol. It is decoration: the words beside it carry the meaning.
func Icon(name string) templ.Component {
	return templ.Raw(`<svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d="` + icons[name] + `"/></svg>`)
}

const ring = "M8 1.8a6.2 6.2 0 1 0 0 12.4A6.2 6.2 0 0 0 8 1.8z"

var icons = map[string]string{
	"agents":    "M8 1.8l1.6 4.6L14.2 8l-4.6 1.6L8 14.2 6.4 9.6 1.8 8l4.6-1.6z",
	"alert":     "M8 2.2l6.3 11.1H1.7zM8 6.6v3M8 11.4v.1",
	"attach":    "M13 7.5l-5 5a3.2 3.2 0 0 1-4.5-4.5l5.2-5.2a2.1 2.1 0 0 1 3 3L6.6 10.9a1 1 0 0 1-1.5-1.5L9.7 4.8",
	"audit":     "M5.5 4h8M5.5 8h8M5.5 12h8M2.5 4h.1M2.5 8h.1M2.5 12h.1",
	"back":      "M9.5 3.5L5 8l4.5 4.5",
	"chat":      "M4 2.8h8a2 2 0 0 1 2 2v4.4a2 2 0 0 1-2 2H7.5L4.5 14v-2.8H4a2 2 0 0 1-2-2V4.8a2 2 0 0 1 2-2z",
	"check":     "M3 8.5l3.2 3.2L13 4.8",
	"clock":     ring + "M8 4.7V8l2.2 1.4",
	"close":     "M4 4l8 8M12 4l-8 8",
	"company":   "M3 14V2.5h7V14M10 6.5h3V14M1.8 14h12.4M5.5 5.5h2M5.5 8h2M5.5 10.5h2",
	"copy":      "M6.5 5.5h6a1 1 0 0 1 1 1v6a1 1 0 0 1-1 1h-6a1 1 0 0 1-1-1v-6a1 1 0 0 1 1-1zM3 10.4a1 1 0 0 1-.5-.9v-6a1 1 0 0 1 1-1h6a1 1 0 0 1 .9.5",
	"decisions": ring + "M5.3 8.2l1.9 1.9 3.5-3.9",
	"document":  "M9 1.8H4.5a1 1 0 0 0-1 1v10.4a1 1 0 0 0 1 1h7a1 1 0 0 0 1-1V5.3zM9 1.8v3.5h3.5M6 8.5h4M6 11h4",
	"down":      "M5 9V2.5H2.5V9zM5 9l2.5 4.8c1.2 0 1.8-.9 1.6-2L8.8 10h3.7a1.2 1.2 0 0 0 1.2-1.5l-1.1-5a1.3 1.3 0 0 0-1.2-1H5",
	"download":  "M8 2.5v8M4.8 7.5L8 10.7l3.2-3.2M2.8 13.5h10.4",
	"edit":      "M2.5 13.5l.7-3 7.8-7.8 2.3 2.3-7.8 7.8z",
	"lock":      "M3.5 7h9v6.5h-9zM5.5 7V5a2.5 2.5 0 0 1 5 0v2",
	"mail":      "M2 3.5h12v9H2zM2.3 4L8 8.7 13.7 4",
	"menu":      "M2.5 4.5h11M2.5 8h11M2.5 11.5h11",
	"numbers":   "M2 2.5v11h12M4.5 10.5l3-3.5 2.3 2 3.7-4.8",
	"out":       "M6.5 2.5h-4v11h4M10.5 5l3 3-3 3M13.3 8H6.5",
	"plus":      "M8 3v10M3 8h10",
	"search":    "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM10.3 10.3l3.2 3.2",
	"send":      "M8 13V3M3.8 7.2L8 3l4.2 4.2",
	"settings":  "M2 4.5h6.5M12 4.5h2M2 11.5h2M7.5 11.5H14M10.2 2.8a1.7 1.7 0 1 0 0 3.4 1.7 1.7 0 0 0 0-3.4zM5.8 9.8a1.7 1.7 0 1 0 0 3.4 1.7 1.7 0 0 0 0-3.4z",
	"spend":     "M2.5 13.5h11M4.5 11V8M8 11V3M11.5 11V6",
	"stop":      "M4.5 4.5h7v7h-7z",
	"sum":       "M12 3H4l4.5 5L4 13h8",
	"theme":     ring + "M8 1.8v12.4M8 5h5.3M8 8h6.2M8 11h5.3",
	"today":     "M8 5.2a2.8 2.8 0 1 0 0 5.6 2.8 2.8 0 0 0 0-5.6zM8 1.5v1.3M8 13.2v1.3M1.5 8h1.3M13.2 8h1.3M3.4 3.4l.9.9M11.7 11.7l.9.9M3.4 12.6l.9-.9M11.7 4.3l.9-.9",
	"up":        "M5 7v6.5H2.5V7zM5 7l2.5-4.8c1.2 0 1.8.9 1.6 2L8.8 6h3.7a1.2 1.2 0 0 1 1.2 1.5l-1.1 5a1.3 1.3 0 0 1-1.2 1H5",
	"upload":    "M8 10.5v-8M4.8 5.5L8 2.3l3.2 3.2M2.8 13.5h10.4",
	"workflows": "M2 2.5h5v4H2zM9 9.5h5v4H9zM4.5 6.5v3a2 2 0 0 0 2 2H9",
}
