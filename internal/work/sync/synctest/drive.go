package synctest

import (
	"crypto"
	"crypto/md5"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/text/workbook/workbooktest"
)

// What the fake of Drive calls things.
const (
	DriveRoot    = "1RootFolder_id"
	DriveAccount = "cabinet@example.iam.gserviceaccount.com"
	DriveFolder  = "application/vnd.google-apps.folder"
	DriveSheet   = "application/vnd.google-apps.spreadsheet"

	driveToken = "ya29.token-of-the-fake"
)

type object = map[string]any

// A DriveFile is a file or a folder.
type DriveFile struct {
	Name, Parent, MimeType string
	// Content is a Sheet's in the form of workbooktest.File.
	Content string
	Trashed bool
	// Large is past what the API exports, and Locked may not be downloaded by viewers.
	Large, Locked bool

	modified time.Time
}

// A Drive is Google Drive with its token endpoint. It checks the signed assertion, gives only the
// fields that are asked for, lists the trash unless told not to, and has short pages.
type Drive struct {
	*Server
	// Incomplete has every listing leave all files out, and say so.
	Incomplete bool

	key   *rsa.PrivateKey
	files map[string]DriveFile
	edits int
}

// NewDrive starts the fake with an empty folder and one subfolder.
func NewDrive(t testing.TB) *Drive {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		t.Fatal(err)
	}
	d := &Drive{key: key, files: map[string]DriveFile{
		DriveRoot: {Name: "Company", MimeType: DriveFolder},
		"sub":     {Name: "Board", MimeType: DriveFolder, Parent: DriveRoot},
	}}
	d.Server = Serve(t, d.handle, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/token" {
			d.handle(w, r)
			return
		}
		driveError(w, http.StatusForbidden, "userRateLimitExceeded")
	})
	return d
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

func driveError(w http.ResponseWriter, status int, reason string) {
	writeJSON(w, status, object{"error": object{"code": status, "errors": []object{{"reason": reason}}}})
}

func (d *Drive) handle(w http.ResponseWriter, r *http.Request) {
	id, action, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/drive/v3/files/"), "/")
	file, exists := d.files[id]
	query := r.URL.Query()
	switch {
	case r.URL.Path == "/token":
		d.token(w, r)
	case r.Method != http.MethodGet:
		d.refuse(w, r, "a source only reads")
	case r.Header.Get("Authorization") != "Bearer "+driveToken || d.revoked:
		driveError(w, http.StatusUnauthorized, "authError")
	case r.URL.Path == "/drive/v3/files":
		d.list(w, r)
	case !exists:
		driveError(w, http.StatusNotFound, "notFound")
	case action != "":
		d.export(w, r, file, action)
	case query.Get("supportsAllDrives") != "true":
		d.refuse(w, r, "a file in a shared drive would not be found")
	case query.Get("alt") != "media":
		writeJSON(w, http.StatusOK, d.describe(id, query.Get("fields")))
	case file.isGoogles():
		driveError(w, http.StatusForbidden, "fileNotDownloadable")
	case file.Locked:
		driveError(w, http.StatusForbidden, "cannotDownloadFile")
	default:
		_, _ = fmt.Fprint(w, file.Content)
	}
}

func (f DriveFile) isGoogles() bool {
	return strings.HasPrefix(f.MimeType, "application/vnd.google-apps.")
}

func (d *Drive) token(w http.ResponseWriter, r *http.Request) {
	parts := strings.Split(r.PostFormValue("assertion"), ".")
	if r.PostFormValue("grant_type") != "urn:ietf:params:oauth:grant-type:jwt-bearer" || len(parts) != 3 {
		d.refuse(w, r, "not a service account's grant")
		return
	}
	var claims struct{ Iss, Scope, Aud string }
	text, _ := base64.RawURLEncoding.DecodeString(parts[1])
	signature, _ := base64.RawURLEncoding.DecodeString(parts[2])
	digest := sha256.Sum256([]byte(parts[0] + "." + parts[1]))
	switch {
	case d.revoked || rsa.VerifyPKCS1v15(&d.key.PublicKey, crypto.SHA256, digest[:], signature) != nil:
		writeJSON(w, http.StatusBadRequest, object{"error": "invalid_grant"})
	case json.Unmarshal(text, &claims) != nil || claims.Iss != DriveAccount || claims.Aud != d.URL+"/token":
		d.refuse(w, r, "the assertion names another account or audience")
	case claims.Scope != "https://www.googleapis.com/auth/drive.readonly":
		d.refuse(w, r, "the scope is not read-only")
	default:
		writeJSON(w, http.StatusOK, object{"access_token": driveToken, "expires_in": 3599, "token_type": "Bearer"})
	}
}

const xlsxType = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"

func (d *Drive) export(w http.ResponseWriter, r *http.Request, file DriveFile, action string) {
	switch {
	case file.MimeType != DriveSheet || r.URL.Query().Get("mimeType") != xlsxType:
		d.refuse(w, r, "that export is not offered")
	case file.Large && action == "export":
		driveError(w, http.StatusForbidden, "exportSizeLimitExceeded")
	default:
		_, _ = w.Write(redated(d.t, workbooktest.File(file.Content), d.requests))
	}
}

var driveQuery = regexp.MustCompile(`^'([\w-]+)' in parents( and trashed ?= ?false)?$`)

func (d *Drive) list(w http.ResponseWriter, r *http.Request) {
	const pageSize = 7
	query := r.URL.Query()
	asked, fields := driveQuery.FindStringSubmatch(query.Get("q")), query.Get("fields")
	size, _ := strconv.Atoi(query.Get("pageSize"))
	if asked == nil || size > 1000 || query.Get("supportsAllDrives") != "true" || query.Get("includeItemsFromAllDrives") != "true" {
		d.refuse(w, r, "the query or its parameters are wrong")
		return
	}
	var all []object
	for _, id := range slices.Sorted(maps.Keys(d.files)) {
		file := d.files[id]
		isLeftOut := file.Trashed && asked[2] != "" || d.Incomplete && file.MimeType != DriveFolder
		if file.Parent == asked[1] && !isLeftOut {
			all = append(all, d.describe(id, fields))
		}
	}
	from, _ := strconv.Atoi(query.Get("pageToken"))
	to := min(from+pageSize, len(all))
	page := object{"files": all[from:to]}
	if to < len(all) && strings.Contains(fields, "nextPageToken") {
		page["nextPageToken"] = strconv.Itoa(to)
	}
	if strings.Contains(fields, "incompleteSearch") {
		page["incompleteSearch"] = d.Incomplete
	}
	writeJSON(w, http.StatusOK, page)
}

func (d *Drive) describe(id, fields string) object {
	file := d.files[id]
	all := object{"id": id, "name": file.Name, "mimeType": file.MimeType, "modifiedTime": file.modified, "trashed": file.Trashed}
	if file.isGoogles() {
		all["exportLinks"] = object{xlsxType: d.URL + "/drive/v3/files/" + id + "/link?mimeType=" + xlsxType}
	} else {
		all["md5Checksum"] = fmt.Sprintf("%x", md5.Sum([]byte(file.Content)))
		all["size"] = strconv.Itoa(len(file.Content))
	}
	wanted := strings.FieldsFunc(fields, func(r rune) bool { return strings.ContainsRune(",()", r) })
	maps.DeleteFunc(all, func(field string, _ any) bool { return !slices.Contains(wanted, field) })
	return all
}

// Set stores a file. Its time moves only with its content.
func (d *Drive) Set(id string, file DriveFile) {
	d.Lock()
	defer d.Unlock()
	d.edits++
	file.modified = time.Unix(1_700_000_000+int64(d.edits), 0).UTC()
	if was, exists := d.files[id]; exists && was.Content == file.Content {
		file.modified = was.modified
	}
	d.files[id] = file
}

// Key returns the service account's JSON key.
func (d *Drive) Key() string {
	der, _ := x509.MarshalPKCS8PrivateKey(d.key)
	text, _ := json.MarshalIndent(object{
		"type":         "service_account",
		"client_email": DriveAccount,
		"private_key":  string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der})),
		"token_uri":    d.URL + "/token",
	}, "", "  ")
	return string(text)
}

// Settings implements Remote.
func (d *Drive) Settings(name string) map[string]any {
	return map[string]any{
		"sync." + name + ".drive":   "https://drive.google.com/drive/u/0/folders/" + DriveRoot + "?usp=sharing",
		"sync." + name + ".key":     d.Key(),
		"sync." + name + ".baseUrl": d.URL,
	}
}

// Secrets implements Remote.
func (*Drive) Secrets() []string { return []string{"PRIVATE KEY", driveToken} }

// Put implements Remote. Every third item is a Sheet, and every other one is in the subfolder.
func (d *Drive) Put(item int, word string) {
	file := DriveFile{Name: fmt.Sprintf("note %d.md", item), MimeType: "text/markdown", Content: "A note on " + word + "."}
	if item%3 == 0 {
		file = DriveFile{Name: fmt.Sprint("Sheet ", item), MimeType: DriveSheet, Content: "# Deals\nDeal | Amount\n" + word + " | 5"}
	}
	file.Parent = []string{DriveRoot, "sub"}[item%2]
	d.Set(fmt.Sprint("item", item), file)
}

// Remove implements Remote.
func (d *Drive) Remove(item int) {
	d.Lock()
	defer d.Unlock()
	id := fmt.Sprint("item", item)
	file := d.files[id]
	file.Trashed = true
	d.files[id] = file
}
