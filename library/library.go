// Package library embeds the text that ships with Cabinet: agents, skills,
// workflows, guides, evaluation scenarios and the demo company.
package library

import (
	"embed"
	"io/fs"
	"strings"
)

// FS holds every folder beside this file.
//
//go:embed */*
var FS embed.FS

// Prose returns the text of the guides, skills, agents and workflows, which is ordinary business English.
// It leaves out the demo company and the scenarios, with their names.
func Prose() string {
	var text strings.Builder
	for _, folder := range []string{"knowledge", "skills", "agents", "workflows"} {
		_ = fs.WalkDir(FS, folder, func(name string, _ fs.DirEntry, _ error) error {
			content, _ := FS.ReadFile(name) // embedded files can always be read, and a folder has no content
			text.Write(content)
			return nil
		})
	}
	return text.String()
}
