package config

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/joho/godotenv"

	"github.com/cabinet/cabinet/internal/platform/fault"
)

// variables lays the process environment over .env. An empty variable is unset.
func variables(environ []string, fromFile map[string]string) map[string]string {
	env := map[string]string{}
	maps.Copy(env, fromFile)
	for _, pair := range environ {
		if name, value, _ := strings.Cut(pair, "="); value != "" {
			env[name] = value
		}
	}
	return env
}

// ParseEnv reads the text of a .env file.
func ParseEnv(data []byte) (map[string]string, error) {
	// The library would take the $ in a password for a variable. Only ${NAME} is one.
	const dollar = "\ue000"
	lines := strings.SplitAfter(strings.NewReplacer("${", "${", "$", dollar).Replace(decodeText(data))+"\n", "\n")
	env, err := godotenv.Unmarshal(strings.Join(lines, ""))
	if err == nil {
		for name, value := range env {
			env[name] = strings.ReplaceAll(value, dollar, "$")
		}
		return env, nil
	}
	// The library's error quotes the file, secrets included, so only the line is named.
	good := len(lines) - 1
	for ; good > 0; good-- {
		if _, err := godotenv.Unmarshal(strings.Join(lines[:good], "")); err == nil {
			break
		}
	}
	return nil, fault.Invalid("%s line %d cannot be read. Write NAME=value, close any quotes, and start a comment with #.", EnvName, good+1)
}

// SetSecret gives a variable a value in .env, leaving every other line as it is.
// The empty value removes it, and a mask changes nothing.
func (s *Store) SetSecret(name, value string) error {
	if !regexp.MustCompile(`^[A-Za-z_]\w*$`).MatchString(name) {
		return fault.Invalid("A variable's name is made of letters, digits and underscores, such as ANTHROPIC_API_KEY.")
	}
	if value = strings.TrimSpace(value); IsMask(value) {
		return nil
	}
	if own := variables(s.environ, nil)[name]; own != "" && own != value {
		return fault.Conflict("%s is set in Cabinet's environment, which outranks %s. Change it there and restart.", name, EnvName)
	}
	return s.locked(func() error { return s.writeSecret(name, value) })
}

// SetSecretKey gives a secret setting a value that is kept in .env: under the
// variable that the key refers to, or its usual one, or one named after the key.
func (s *Store) SetSecretKey(key, value string) error {
	p, err := mustLocate(key)
	if err != nil {
		return err
	}
	if p.group() || value == "" || IsMask(value) || strings.Contains(value, "${env:") {
		return s.Set(key, ParseValue(key, value))
	}
	written, err := s.Written()
	if err != nil {
		return err
	}
	usual, _, _ := strings.Cut(p.tag.Get("env"), " ")
	for _, known := range KnownProviders() {
		if p.String() == "providers."+known.Name+".apiKey" {
			usual = known.KeyEnv
		}
	}
	name := cmp.Or(usual, regexp.MustCompile(`\W`).ReplaceAllString(strings.ToUpper(p.String()), "_"))
	old, inFile := written[p.String()].(string)
	if isReference(old) {
		name = old[len("${env:") : len(old)-1]
	}
	if err := s.SetSecret(name, value); err != nil || name == usual && !inFile {
		return err
	}
	return s.Set(key, "${env:"+name+"}")
}

func (s *Store) writeSecret(name, value string) error {
	text, err := s.envWith(name, value)
	if err != nil {
		return err
	}
	settings, err := s.read(FileName)
	if err != nil {
		return err
	}
	if _, err := s.parse([]byte(settings), []byte(text)); err != nil {
		return err
	}
	return WriteFile(s.Path(EnvName), []byte(text))
}

// SetVariable sets a variable in the .env of a workspace that is not open, whatever the state of its settings.
func SetVariable(home, name, value string) error {
	s := &Store{home: home}
	text, err := s.envWith(name, value)
	if err != nil {
		return err
	}
	return WriteFile(s.Path(EnvName), []byte(text))
}

// envWith returns the text of .env with one variable changed.
func (s *Store) envWith(name, value string) (string, error) {
	old, err := s.read(EnvName)
	if err != nil {
		return "", err
	}
	want, err := ParseEnv([]byte(old))
	if err != nil {
		return "", err
	}
	line := ""
	delete(want, name)
	if value != "" {
		want[name] = value
		line = name + "=" + quoteVariable(value) + newline(old)
	}
	if old != "" && !strings.HasSuffix(old, "\n") {
		old += newline(old)
	}
	assignment := regexp.MustCompile(`(?m)^[ \t]*(export[ \t]+)?` + name + `[ \t]*[=:].*\n`)
	text := assignment.ReplaceAllStringFunc(old, func(string) string {
		first := line
		line = ""
		return first
	})
	text += line
	if got, err := ParseEnv([]byte(text)); err != nil || got[name] != value || len(got) != len(want) {
		return "", fault.Invalid("That value cannot be written for %s. Edit %s by hand.", name, s.Path(EnvName))
	}
	return text, nil
}

func quoteVariable(value string) string {
	switch {
	case !strings.ContainsAny(value, " \t\r\n#$'\"\\`"):
		return value
	case !strings.ContainsAny(value, "'\r\n"):
		return "'" + value + "'"
	}
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "\n", `\n`, "\r", `\r`).Replace(value) + `"`
}

// read returns the text of a file of the workspace, which may be absent.
func (s *Store) read(name string) (string, error) {
	data, err := os.ReadFile(s.Path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return decodeText(data), err
}

// newline returns the line ending that a text uses.
func newline(text string) string {
	if strings.Contains(text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

// Variable returns a variable of the process or of a workspace's .env, whatever
// the state of the settings file.
func Variable(home string, environ []string, name string) string {
	data, _ := os.ReadFile(filepath.Join(home, EnvName))
	fromFile, _ := ParseEnv(data)
	return variables(environ, fromFile)[name]
}

// DatabaseURL returns the PostgreSQL address of a workspace, or "" for SQLite,
// without creating anything. If the settings are broken only the variable counts.
func DatabaseURL(home string, environ []string) string {
	if current := (&Store{home: home, environ: environ}).Current(); current != nil {
		return current.Database.URL
	}
	return Variable(home, environ, "DATABASE_URL")
}
