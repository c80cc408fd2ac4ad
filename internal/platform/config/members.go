package config

// A Member is one key of a settings file, with its value as written. An object has none: its own members follow it.
type Member struct {
	Key    string
	Value  any
	Object bool
}

// Members lists what is in force in any file of the settings' syntax, in file order.
func Members(data []byte) ([]Member, error) {
	root, err := parseFile(decodeText(data))
	if err != nil {
		return nil, err
	}
	var members []Member
	for _, e := range inForce(flatten(root, "")) {
		members = append(members, Member{e.path, plainValue(e.value), e.object})
	}
	return members, nil
}
