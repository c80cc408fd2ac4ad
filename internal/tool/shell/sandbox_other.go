//go:build !linux || !(amd64 || arm64)

package shell

import (
	"errors"
	"os/exec"
)

func canConfine() bool { return false }

func startConfined(*exec.Cmd, limits) error { return errors.ErrUnsupported }
