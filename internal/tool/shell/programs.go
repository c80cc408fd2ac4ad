package shell

import (
	"slices"
	"strings"
)

// This file holds what is known of particular programs. A mistake here cannot
// do harm where there is a sandbox: a program taken for a reader cannot write,
// and one taken for local has no network.

func among(word, words string) bool { return slices.Contains(strings.Fields(words), word) }

// reader reports whether the program changes nothing, risky flags aside.
func reader(program string) bool {
	return among(program, "ls find cat head tail grep wc sort uniq jq df du ps lsof date echo which "+
		"basename cmp comm cut diff dirname nl paste printf pwd seq sha256sum sleep stat tac tr uname")
}

// local reports whether the command writes files and has no use for the network.
func local(program, subcommand string) bool {
	return among(program, "mv cp mkdir touch rm rmdir ln tee tar zip unzip gzip gunzip sed awk") ||
		program == "git" && !networked(program, subcommand)
}

// networked reports whether the command is of no use without the network.
func networked(program, subcommand string) bool {
	return among(program, "curl wget ping npm npx pip ssh scp rsync nc dig agent-browser") ||
		program == "git" && among(subcommand, "clone fetch pull push ls-remote submodule")
}

// riskyFlag returns the argument with which a reader would run or write something.
func riskyFlag(program string, args []string) string {
	for _, arg := range args {
		var risky bool
		switch program {
		case "find":
			risky = among(arg, "-exec -execdir -ok -okdir -delete -fls -fprint -fprint0 -fprintf")
		case "sort":
			risky = short(arg, "oT", "kSt") || long(arg, "--output", "--compress-program", "--temporary-directory")
		case "date":
			risky = short(arg, "s", "dfIr") || long(arg, "--set")
		case "lsof":
			risky = strings.HasPrefix(arg, "-D")
		}
		if risky {
			return arg
		}
	}
	if program == "uniq" {
		return uniqOutput(args)
	}
	return ""
}

// short looks for one of the letters in a cluster such as -ro. A letter that
// takes a value ends the cluster.
func short(arg, letters, valued string) bool {
	i := strings.IndexAny(arg, letters+valued)
	return strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--") && i > 0 && strings.Contains(letters, arg[i:i+1])
}

// long allows for abbreviations, as GNU programs do.
func long(arg string, options ...string) bool {
	name, _, _ := strings.Cut(arg, "=")
	return len(name) > 2 && slices.ContainsFunc(options, func(option string) bool { return strings.HasPrefix(option, name) })
}

// uniqOutput returns uniq's second operand, a file that it overwrites.
func uniqOutput(args []string) string {
	var operands []string
	for i := 0; i < len(args); i++ {
		if among(args[i], "-f -s -w --skip-fields --skip-chars --check-chars") {
			i++
		} else if args[i] == "-" || !strings.HasPrefix(args[i], "-") {
			operands = append(operands, args[i])
		}
	}
	if len(operands) > 1 {
		return operands[1]
	}
	return ""
}

// subcommand returns the first operand. It is not certain if an option before it
// might take it as a value, which would leave the real subcommand unchecked.
func subcommand(program string, args []string) (name string, certain bool) {
	certain = true
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case program == "git" && arg == "-C":
			i++
		case !strings.HasPrefix(arg, "-"):
			return arg, certain
		case arg != "--no-pager" && !strings.Contains(arg, "="):
			certain = false
		}
	}
	return "", true
}
