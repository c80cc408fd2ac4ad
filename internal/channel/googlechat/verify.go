package googlechat

import (
	"context"
	"crypto"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"

	"github.com/cabinet/cabinet/internal/channel"
)

const chatAccount = "chat@system.gserviceaccount.com"

// keys are those with which Google signs requests. As an oidc.KeySet it is Chat's own, which come as certificates.
type keys struct {
	accounts oidc.KeySet // of ID tokens
	address  string
	http     *http.Client

	mu      sync.Mutex
	known   []crypto.PublicKey
	fetched time.Time
}

func newKeys(host string) *keys {
	client := &http.Client{Timeout: 10 * time.Second}
	return &keys{
		accounts: oidc.NewRemoteKeySet(oidc.ClientContext(context.Background(), client), host+"/oauth2/v3/certs"),
		address:  host + "/service_accounts/v1/metadata/x509/" + chatAccount, http: client,
	}
}

// VerifySignature fetches the keys again when they are old or do not fit, but bad tokens cannot make it do so often.
func (k *keys) VerifySignature(ctx context.Context, token string) ([]byte, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	payload, err := (&oidc.StaticKeySet{PublicKeys: k.known}).VerifySignature(ctx, token)
	if age := time.Since(k.fetched); age < 10*time.Second || err == nil && age < time.Hour {
		return payload, err
	}
	k.fetched = time.Now()
	var certificates map[string]string
	if resp, failed := k.http.Get(k.address); failed != nil || read(resp, &certificates, "") != nil {
		return payload, err
	}
	k.known = nil
	for _, text := range certificates {
		if block, _ := pem.Decode([]byte(text)); block == nil {
			continue
		} else if certificate, err := x509.ParseCertificate(block.Bytes); err == nil {
			k.known = append(k.known, certificate.PublicKey)
		}
	}
	return (&oidc.StaticKeySet{PublicKeys: k.known}).VerifySignature(ctx, token)
}

type claims struct {
	Issuer   string `json:"iss"`
	Email    string `json:"email"`
	Verified bool   `json:"email_verified"`
}

var errToken = errors.New("the token is not Google Chat's")

// verify checks a request's token. One that is Chat's, but for another audience, gives a Refusal.
func (b *bot) verify(ctx context.Context, token string) error {
	// The claims are read first to choose the keys, and count once the signature has been checked.
	var c claims
	pieces := strings.Split(token, ".")
	if len(pieces) != 3 {
		return errToken
	} else if payload, err := base64.RawURLEncoding.DecodeString(pieces[1]); err != nil || json.Unmarshal(payload, &c) != nil {
		return errToken
	}
	issuer, set, audience := chatAccount, oidc.KeySet(b.keys), b.ProjectNumber
	if c.Issuer != chatAccount {
		// Anyone can have Google sign a token for this address, so it matters whose it is.
		if !c.Verified || c.Email != chatAccount && c.Email != "service-"+b.ProjectNumber+"@gcp-sa-gsuiteaddons.iam.gserviceaccount.com" {
			return errToken
		}
		issuer, set, audience = "https://accounts.google.com", b.keys.accounts, b.URL()+Path
	}
	verified, err := oidc.NewVerifier(issuer, set, &oidc.Config{SkipClientIDCheck: true}).Verify(ctx, token)
	if err == nil && !slices.Contains(verified.Audience, audience) {
		refusal := channel.Misconfigured("channels.googlechat.projectNumber",
			fmt.Sprintf("A request from Google Chat was refused, because it was not made out to %s.", audience),
			"Check {setting} and Cabinet's public address against the app's configuration.")
		refusal.Terminal += " The address is gateway.publicUrl."
		return refusal
	}
	return err
}
