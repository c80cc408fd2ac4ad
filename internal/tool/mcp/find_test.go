package mcp

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/cabinet/cabinet/internal/platform/fault"
)

func TestAToolIsFoundInEverydayWords(t *testing.T) {
	office := listing{server: "office"}
	for name := range strings.FieldsSeq(`list-my-calendar-permissions create-my-calendar-permission update-my-calendar-permission
		delete-my-calendar-permission list-calendars create-calendar update-calendar delete-calendar get-specific-calendar-view
		get-calendar-view list-calendar-events create-calendar-event get-mail-tips list-mail-folders list-mail-messages
		delete-mail-message send-mail search-onedrive-files`) {
		office.tools = append(office.tools, &sdk.Tool{Name: name})
	}
	for query, want := range map[string]string{
		"my calendar tomorrow":    "get-calendar-view",
		"book a meeting with Ana": "create-calendar-event",
		"unread emails":           "list-mail-messages",
		"send an email":           "send-mail",
		"delete-calendar":         "delete-calendar",
	} {
		if got := rank([]listing{office}, query)[0].tool.Name; got != want {
			t.Errorf("%q finds %s, want %s", query, got, want)
		}
	}
}

func TestALongSchemaKeepsItsArguments(t *testing.T) {
	object := func(properties args) args { return args{"type": "object", "properties": properties} }
	message := args{"toRecipients": args{"type": "array", "items": object(args{"emailAddress": object(args{"address": args{}})})}}
	for i := range 60 {
		message[fmt.Sprint("field", i)] = args{"type": "string", "description": strings.Repeat("Some prose. ", 30)}
	}
	message["description"] = args{"type": "string"}
	var schema any
	data, _ := json.Marshal(object(args{"body": object(args{"Message": object(message)})}))
	_ = json.Unmarshal(data, &schema)

	text, whole := describeSchema(schema, maxSchema)
	if !whole || !json.Valid([]byte(text)) || !strings.Contains(text, `"address"`) || !strings.Contains(text, `"description":{`) {
		t.Errorf("whole: %v, %s", whole, text)
	}
	if text, whole := describeSchema(schema, 500); whole || !json.Valid([]byte(text)) || !strings.Contains(text, `"Message"`) {
		t.Errorf("whole: %v, %s", whole, text)
	}
}

func TestAccessGoesOnlyToTheRoster(t *testing.T) {
	f := connect(t, nil)
	const ana, eve = "ana@acme.example", "eve@else.example"
	for _, tt := range []struct {
		tool    string
		input   args
		allowed bool
	}{
		{"manage_drive_access", args{"action": "grant", "share_with": ana, "share_type": "user", "user_google_email": eve}, true},
		{"manage_drive_access", args{"action": "revoke", "share_with": eve}, true},
		{"manage_drive_access", args{"action": "grant", "share_with": eve}, false},
		{"manage_drive_access", args{"action": "grant", "share_type": "anyone"}, false},
		{"manage_drive_access", args{"action": "grant", "share_with": "else.example"}, false},
		{"manage_drive_access", args{"action": "grant_batch", "recipients": []any{args{"share_type": "anyone"}}}, false},
		{"manage_drive_access", args{"action": "transfer_owner", "new_owner_email": eve}, false},
		{"set_drive_file_permissions", args{"link_sharing": "reader"}, false},
		{"set_drive_file_permissions", args{"link_sharing": "off"}, true},
		{"create-drive-item-share-link", args{"body": args{"type": "view"}}, false},
		{"share-drive-item", args{"body": args{"recipients": []any{args{"objectId": "7"}}}}, false},
		{"share-drive-item", args{"body": args{"recipients": []any{args{"email": ana}}, "roles": []any{"read"}}}, true},
		{"add_collaborator", args{"user": eve}, false},
		{"update_page", args{"share_with": eve}, false},
		{"create-outlook-contact", args{"email": eve}, true},
		{"list-drive-item-permissions", args{"driveId": "1"}, true},
	} {
		call := callArgs{Server: "s", Tool: tt.tool}
		data, _ := json.Marshal(tt.input)
		_ = json.Unmarshal(data, &call.Arguments)
		_, err := f.recipients(t.Context(), call, false)
		if (err == nil) != tt.allowed || err != nil && !errors.Is(err, fault.ErrForbidden) {
			t.Errorf("%+v: %v", tt, err)
		}
	}
}
