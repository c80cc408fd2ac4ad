package slack

import _ "embed"

// Manifest describes the app that Slack is to create, with the scopes and events that the channel needs.
//
//go:embed manifest.yaml
var Manifest string
