// Package library embeds the text that ships with Cabinet: agents, skills,
// workflows, guides, evaluation scenarios and the demo company.
package library

import "embed"

// FS holds every folder beside this file.
//
//go:embed */*
var FS embed.FS
