package config

import (
	"cmp"
	"strings"
)

// Email holds the settings of the Executive's mailbox.
type Email struct {
	Address            string     `key:"address" env:"EXEC_EMAIL_ADDRESS" doc:"The Executive's address."`
	Username           string     `key:"username" doc:"The name to sign in with, if it is not the address."`
	Password           string     `key:"password" env:"EMAIL_PASSWORD" secret:"true" doc:"The mailbox's app password."`
	IMAP               MailServer `key:"imap"`
	SMTP               MailServer `key:"smtp"`
	Mailbox            string     `key:"mailbox" default:"INBOX" doc:"The folder to watch."`
	AuthServID         string     `key:"authServId" doc:"The name under which the mail provider writes Authentication-Results. Gmail and Microsoft 365 need none."`
	PollSeconds        int        `key:"pollSeconds" env:"EMAIL_POLL_INTERVAL_SECONDS" default:"60" min:"1" doc:"How often to look for mail that the server has not announced."`
	TurnTimeoutSeconds int        `key:"turnTimeoutSeconds" env:"EMAIL_TURN_TIMEOUT_S" default:"300" min:"1" doc:"The longest that the answer to one mail may take."`
	OAuth              struct {
		Provider     string `key:"provider" enum:"google microsoft" doc:"Whose OAuth to use in place of a password."`
		ClientID     string `key:"clientId" env:"EMAIL_OAUTH_CLIENT_ID" doc:"The OAuth client's id. For Google, GOOGLE_OAUTH_CLIENT_ID serves too."`
		ClientSecret string `key:"clientSecret" env:"EMAIL_OAUTH_CLIENT_SECRET" secret:"true" doc:"The OAuth client's secret. For Google, GOOGLE_OAUTH_CLIENT_SECRET serves too."`
		RefreshToken string `key:"refreshToken" env:"EMAIL_OAUTH_REFRESH_TOKEN" secret:"true" doc:"The mailbox's refresh token."`
		TokenURL     string `key:"tokenUrl" check:"endpoint" doc:"The token endpoint, if it is not the provider's usual one."`
		GraphURL     string `key:"graphUrl" default:"https://graph.microsoft.com/v1.0" check:"url" doc:"The address of Microsoft Graph, through which a Microsoft 365 mailbox sends."`
	} `key:"oauth"`
}

// A MailServer is an IMAP or SMTP server.
type MailServer struct {
	Host     string `key:"host" doc:"The server's name."`
	Port     int    `key:"port" min:"0" max:"65535" doc:"Its port. 0 means the usual one."`
	Security string `key:"security" enum:"tls starttls none" doc:"How the connection is protected."`
}

// completeEmail lends the mailbox the Google client that MCP servers use too, unless it is Microsoft's.
func (s *Settings) completeEmail() {
	mail := &s.Channels.Email
	if mail.OAuth.Provider == "microsoft" || strings.EqualFold(mail.IMAP.Host, "outlook.office365.com") {
		return
	}
	mail.OAuth.ClientID = cmp.Or(mail.OAuth.ClientID, s.env["GOOGLE_OAUTH_CLIENT_ID"])
	mail.OAuth.ClientSecret = cmp.Or(mail.OAuth.ClientSecret, s.env["GOOGLE_OAUTH_CLIENT_SECRET"])
}
