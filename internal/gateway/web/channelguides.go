package web

import "github.com/cabinet/cabinet/internal/gateway/web/ui"

// A channelGuide is what an owner has to do at one service.
type channelGuide struct {
	name, about, site string
	steps             []string
	inputs            []ui.Input        // named by their settings
	settings          map[string]string // the setting of each input that is named otherwise
}

func secretInput(key, label, placeholder string) ui.Input {
	return ui.Input{Name: "channels." + key, Label: label, Type: "password", Placeholder: placeholder, Optional: true, Wide: true}
}

var mailAddress = ui.Input{Name: "channels.email.address", Label: "The Executive’s address", Type: "email", Required: true, Wide: true}

var channelGuides = []channelGuide{
	{name: "telegram", about: "The quickest to set up, with a bot of your own.", site: "https://t.me/BotFather", steps: []string{
		"In Telegram, open the chat with BotFather and send /newbot.", "Choose a name for the bot, and copy the token that you are given.",
	}, inputs: []ui.Input{secretInput("telegram.botToken", "Bot token", "123456:ABC…")}},
	{name: "slack", about: "Direct messages, and mentions in channels.", site: "https://api.slack.com/apps", steps: []string{
		"Choose Create New App, then From a manifest, and paste the manifest.", "Install the app in your workspace, and copy the bot token from OAuth & Permissions.",
		"Under Basic Information, make an app-level token with the scope connections:write.",
	}, inputs: []ui.Input{secretInput("slack.botToken", "Bot token", "xoxb-…"), secretInput("slack.appToken", "App-level token", "xapp-…")}},
	{name: "discord", about: "Direct messages, and mentions on your server.", site: "https://discord.com/developers/applications", steps: []string{
		"Create an application. Under Bot, reset the token and copy it.",
		"Under OAuth2, make a URL with the scope bot and the permissions View Channels, Send Messages and Send Messages in Threads.",
		"Open that URL, and add the bot to a server that you are in.",
	}, inputs: []ui.Input{secretInput("discord.botToken", "Bot token", "")}},
	{name: "googlechat", about: "Needs help from whoever runs Cabinet’s server.", site: "https://console.cloud.google.com/apis/library/chat.googleapis.com", steps: []string{
		"Google calls Cabinet, so ask whoever runs the server for its public HTTPS address.",
		"In a Google Cloud project, enable the Google Chat API and create a service account. Have its key file put on the server.",
		"Fill in the form and save it.",
		"On the API’s configuration page, let the app receive direct messages and join spaces. Its HTTP endpoint is the address that you can then copy here.",
	}, inputs: []ui.Input{
		{Name: "gateway.publicUrl", Label: "Cabinet’s public address", Type: "url", Placeholder: "https://cabinet.example.com", Required: true, Wide: true},
		{Name: "channels.googlechat.projectNumber", Label: "Project number", Required: true, Hint: "All digits, on the project’s first page."},
		{Name: "channels.googlechat.serviceAccountFile", Label: "Where the key file is", Hint: "Not needed if the server runs at Google as that service account."},
	}},
	{name: "email", about: "A mailbox that the Executive reads and answers."},
}

// mailWays are the ways to sign in to a mailbox. Each one's about is its tab.
var mailWays = map[string]channelGuide{
	"password": {name: "email", about: "With an app password", steps: []string{
		"Make a mailbox for the Executive that nobody else uses.", "Create an app password for it. At Google, that needs 2-Step Verification.",
	}, inputs: []ui.Input{
		mailAddress, secretInput("email.password", "App password", ""),
		{Name: "channels.email.imap.host", Label: "Incoming server (IMAP)", Hint: "At Google Workspace it is imap.gmail.com. An @gmail.com address needs none."},
		{Name: "channels.email.smtp.host", Label: "Outgoing server (SMTP)", Hint: "Not needed for Google."},
		{Name: "channels.email.authServId", Label: "The provider’s signature", Wide: true, Hint: "Not needed for Google. It is the first word of the topmost Authentication-Results header of any mail in that mailbox."},
	}},
	"microsoft": {name: "email", about: "Microsoft 365", steps: []string{
		"Make a mailbox for the Executive that nobody else uses.",
		"Copy the request, and send it to your mail’s administrator. It says all that they need to do.",
		"Enter the client ID that they send back, and sign in as that mailbox.",
	}, inputs: []ui.Input{
		{Name: "address", Label: mailAddress.Label, Type: "email", Required: true, Wide: true},
		{Name: "client_id", Label: "Client ID", Required: true, Wide: true},
	}, settings: map[string]string{"address": mailAddress.Name, "client_id": "channels.email.oauth.clientId"}},
	"google": {name: "email", about: "Google, without a password", steps: []string{
		"Some companies switch app passwords off. Your mail’s administrator then has to let Cabinet in.",
		"Copy the request, and send it to them. It says all that they need to do.",
		"Enter what they send back.",
	}, inputs: []ui.Input{
		mailAddress,
		{Name: "channels.email.oauth.clientId", Label: "Client ID", Required: true, Wide: true},
		secretInput("email.oauth.clientSecret", "Client secret", ""),
		secretInput("email.oauth.refreshToken", "Refresh token", ""),
	}},
}

const microsoftRequest = `Could you let Cabinet read and send the mail of one Microsoft 365 mailbox? Security defaults can stay on.

1. Check that IMAP is switched on for the mailbox. Authenticated SMTP is not needed.
2. In Entra ID, register an app. Under Authentication, add the platform Mobile and desktop applications, with the redirect address %s
3. Under API permissions, add Microsoft Graph's delegated permissions IMAP.AccessAsUser.All, Mail.Send and offline_access, and grant consent.
4. Give me the app's application (client) ID. It needs no secret.`

const googleRequest = `Could you let Cabinet read and send the mail of one Google Workspace mailbox, by IMAP and SMTP with OAuth?

1. In the Cloud console, create an OAuth client for a web application, with an internal consent screen and the redirect address https://developers.google.com/oauthplayground.
2. In that playground, with your own credentials, authorise the scope https://mail.google.com/ as the mailbox, and exchange the code for a refresh token.
3. Give me the client ID, the client secret and the refresh token.

The refresh token opens the mailbox, so please hand it over as you would a password.`
