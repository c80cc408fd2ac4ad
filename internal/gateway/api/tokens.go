package api

import (
	"context"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/people"
)

type tokenRequest struct {
	IDPath
	Body *struct {
		Name string `json:"name,omitempty" doc:"What it is for."`
		Days int    `json:"expires_in_days,omitempty" minimum:"0" maximum:"3650" doc:"0 for never."`
	}
}

type linkRequest struct {
	IDPath
	ShownToken
}

type tokenList struct {
	Tokens []people.Token `json:"tokens"`
}

type tokenPath struct {
	IDPath
	TokenID int64 `path:"token_id"`
}

func (r peopleRoutes) tokenRoutes() {
	s := r.Server
	Route(s, "POST /people/{id}/tokens", "Issue a token, which is shown this once", r.issueToken, ForOwner)
	Route(s, "POST /people/{id}/links", "Make a one-time sign-in link for a person", r.issueLink, ForOwner)
	Route(s, "GET /people/{id}/tokens", "List a person's tokens and browser sessions", r.listTokens)
	Action(s, "DELETE /people/{id}/tokens/{token_id}", "Revoke a token, and sign out what used it", r.revokeToken)
}

func (r peopleRoutes) issueToken(ctx context.Context, by people.Person, in *tokenRequest) (people.Token, error) {
	body := zeroIfNil(in.Body)
	token, err := r.People.IssueToken(ctx, in.ID, body.Name, time.Duration(body.Days)*24*time.Hour)
	return token, r.note(ctx, by, "Issued a token to", in.ID, err)
}

func (r peopleRoutes) issueLink(ctx context.Context, by people.Person, in *linkRequest) (link signInLink, err error) {
	if in.ID == by.ID {
		link, err = r.ownLink(ctx, by, &in.ShownToken)
	} else {
		// A colleague stays signed in when the owner's own browser or token is revoked.
		link.URL, err = r.SignInLink(ctx, in.ID, people.Origin{})
	}
	return link, r.note(ctx, by, "Made a sign-in link for", in.ID, err)
}

func (r peopleRoutes) listTokens(ctx context.Context, by people.Person, in *IDPath) (tokenList, error) {
	if err := r.mayManageTokens(ctx, by, in.ID); err != nil {
		return tokenList{}, err
	}
	tokens, err := r.People.Tokens(ctx, in.ID)
	return tokenList{tokens}, err
}

func (r peopleRoutes) revokeToken(ctx context.Context, by people.Person, in *tokenPath) error {
	if err := r.mayManageTokens(ctx, by, in.ID); err != nil {
		return err
	}
	return r.note(ctx, by, "Revoked a token of", in.ID, r.People.Revoke(ctx, in.ID, in.TokenID))
}

func (r peopleRoutes) mayManageTokens(ctx context.Context, by people.Person, id int64) error {
	if by.Role != access.RoleOwner && by.ID != id {
		return fault.Forbidden("Only the owner may see or revoke another person's tokens.")
	}
	_, err := r.People.Get(ctx, id)
	return err
}
