package web

import "github.com/cabinet/cabinet/internal/gateway/web/ui"

// A channelGuide is what an owner has to do at one service.
type channelGuide struct {
	name, about, site string
	steps             []string
	inputs            []ui.Input // named by their settings
}

func secretInput(key, label, placeholder string) ui.Input {
	return ui.Input{Name: "channels." + key, Label: label, Type: "password", Placeholder: placeholder, Optional: true, Wide: true}
}

var mailAddress = ui.Input{Name: "channels.email.address", Label: "The Executive’s address", Type: "email", Required: true, Wide: true}

var channelGuides = []channelGuide{
	{"telegram", "The quickest to set up, with a bot of your own.", "https://t.me/BotFather", []string{
		"In Telegram, open the chat with BotFather and send /newbot.", "Choose a name for the bot, and copy the token that you are given.",
	}, []ui.Input{secretInput("telegram.botToken", "Bot token", "123456:ABC…")}},
	{"slack", "Direct messages, and mentions in channels.", "https://api.slack.com/apps", []string{
		"Choose Create New App, then From a manifest, and paste the manifest.", "Install the app in your workspace, and copy the bot token from OAuth & Permissions.",
		"Under Basic Information, make an app-level token with the scope connections:write.",
	}, []ui.Input{secretInput("slack.botToken", "Bot token", "xoxb-…"), secretInput("slack.appToken", "App-level token", "xapp-…")}},
	{"discord", "Direct messages, and mentions on your server.", "https://discord.com/developers/applications", []string{
		"Create an application. Under Bot, reset the token and copy it.",
		"Under OAuth2, make a URL with the scope bot and the permissions View Channels, Send Messages and Send Messages in Threads.",
		"Open that URL, and add the bot to a server that you are in.",
	}, []ui.Input{secretInput("discord.botToken", "Bot token", "")}},
	{"googlechat", "Needs help from whoever runs Cabinet’s server.", "https://console.cloud.google.com/apis/library/chat.googleapis.com", []string{
		"Google calls Cabinet, so ask whoever runs the server for its public HTTPS address.",
		"In a Google Cloud project, enable the Google Chat API and create a service account. Have its key file put on the server.",
		"Fill in the form and save it.",
		"On the API’s configuration page, let the app receive direct messages and join spaces. Its HTTP endpoint is the address that you can then copy here.",
	}, []ui.Input{
		{Name: "gateway.publicUrl", Label: "Cabinet’s public address", Type: "url", Placeholder: "https://cabinet.example.com", Required: true, Wide: true},
		{Name: "channels.googlechat.projectNumber", Label: "Project number", Required: true, Hint: "All digits, on the project’s first page."},
		{Name: "channels.googlechat.serviceAccountFile", Label: "Where the key file is", Hint: "Not needed if the server runs at Google as that service account."},
	}},
	{"email", "A mailbox that the Executive reads and answers.", "", []string{
		"Make a mailbox for the Executive that nobody else uses.", "Create an app password for it. At Google, that needs 2-Step Verification.",
	}, []ui.Input{
		mailAddress, secretInput("email.password", "App password", ""),
		{Name: "channels.email.imap.host", Label: "Incoming server (IMAP)", Hint: "At Google Workspace it is imap.gmail.com. An @gmail.com address needs none."},
		{Name: "channels.email.smtp.host", Label: "Outgoing server (SMTP)", Hint: "Not needed for Google."},
		{Name: "channels.email.authServId", Label: "The provider’s signature", Wide: true, Hint: "Not needed for Google. It is the first word of the topmost Authentication-Results header of any mail in that mailbox."},
	}},
}

// mailByOAuth is the way to a mailbox that takes no password.
var mailByOAuth = channelGuide{name: "email", steps: []string{
	"Microsoft 365 takes no passwords, and some companies switch them off at Google. Your mail’s administrator then has to let Cabinet in.",
	"Copy the request, and send it to them. It says all that they need to do.",
	"Enter what they send back.",
}, inputs: []ui.Input{
	mailAddress,
	{Name: "channels.email.oauth.provider", Label: "Mail provider", Options: ui.Options("microsoft", "Microsoft 365", "google", "Google Workspace")},
	{Name: "channels.email.oauth.clientId", Label: "Client ID", Required: true},
	secretInput("email.oauth.refreshToken", "Refresh token", ""),
	{Name: "channels.email.oauth.clientSecret", Label: "Client secret", Type: "password", Optional: true, Wide: true, Hint: "Only for Google."},
}}

const oauthRequest = `Could you let Cabinet read and send the mail of one mailbox, by IMAP and SMTP with OAuth?

At Microsoft 365:
1. Switch on IMAP and Authenticated SMTP for the mailbox.
2. In Entra ID, register an app and allow public client flows.
3. With the device code flow, sign in as the mailbox for the scopes https://outlook.office.com/IMAP.AccessAsUser.All, https://outlook.office.com/SMTP.Send and offline_access.
4. Give me the app's client ID and the refresh token.

At Google Workspace:
1. In the Cloud console, create an OAuth client for a web application, with an internal consent screen and the redirect address https://developers.google.com/oauthplayground.
2. In that playground, with your own credentials, authorise the scope https://mail.google.com/ as the mailbox, and exchange the code for a refresh token.
3. Give me the client ID, the client secret and the refresh token.

The refresh token opens the mailbox, so please hand it over as you would a password.`
