//go:build linux && (amd64 || arm64)

package shell

import (
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"unsafe"

	landlock "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

const (
	readRights = landlock.AccessFSExecute | landlock.AccessFSReadFile | landlock.AccessFSReadDir
	fileRights = landlock.AccessFSExecute | landlock.AccessFSReadFile | landlock.AccessFSWriteFile | landlock.AccessFSTruncate
	devices    = landlock.AccessFSMakeChar | landlock.AccessFSMakeBlock | landlock.AccessFSIoctlDev
)

func canConfine() bool {
	version, err := landlock.LandlockGetABIVersion()
	return err == nil && version >= 1
}

// startConfined starts the command from a thread that gives up its own rights
// first. The child inherits the limits, and the thread ends with its goroutine.
func startConfined(cmd *exec.Cmd, limits limits) error {
	done := make(chan error)
	go func() {
		runtime.LockOSThread()
		if unix.Gettid() == unix.Getpid() {
			// Go never ends the main thread. While it is held here, the work goes to another.
			defer runtime.UnlockOSThread()
			done <- startConfined(cmd, limits)
			return
		}
		if err := confineThread(limits); err != nil {
			done <- fmt.Errorf("confine command: %w", err)
			return
		}
		done <- cmd.Start()
	}()
	return <-done
}

func confineThread(limits limits) error {
	var noCapabilities [2]unix.CapUserData
	return errors.Join(
		// The thread shares the server's memory and, briefly, the child's sandbox.
		// Without this the child could read our environment through it.
		unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0),
		unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0),
		restrictFiles(limits),
		restrictCalls(limits.network),
		unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &noCapabilities[0]),
	)
}

func restrictFiles(limits limits) error {
	version, err := landlock.LandlockGetABIVersion()
	if err != nil {
		return err
	}
	ruleset := landlock.RulesetAttr{HandledAccessFS: landlock.AccessFSRefer - 1}
	for since, right := range map[int]uint64{2: landlock.AccessFSRefer, 3: landlock.AccessFSTruncate, 5: landlock.AccessFSIoctlDev} {
		if version >= since {
			ruleset.HandledAccessFS |= right
		}
	}
	if version >= 6 {
		ruleset.Scoped = landlock.ScopeAbstractUnixSocket | landlock.ScopeSignal
	}
	fd, err := landlock.LandlockCreateRuleset(&ruleset, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	for _, path := range limits.read {
		err = errors.Join(err, allow(fd, path, readRights))
	}
	for _, path := range limits.write {
		err = errors.Join(err, allow(fd, path, ruleset.HandledAccessFS&^devices))
	}
	return errors.Join(err, landlock.LandlockRestrictSelf(fd, 0))
}

func allow(ruleset int, path string, rights uint64) error {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil // what this system lacks needs no rule
	}
	defer unix.Close(fd)
	var stat unix.Stat_t
	if err := unix.Fstat(fd, &stat); err != nil {
		return err
	}
	if stat.Mode&unix.S_IFMT != unix.S_IFDIR {
		rights &= fileRights
	}
	return landlock.LandlockAddPathBeneathRule(ruleset, &landlock.PathBeneathAttr{AllowedAccess: rights, ParentFd: fd}, 0)
}

// restrictCalls closes what Landlock leaves open on most kernels in use: UDP, the
// sockets of local services, and truncating a file by its name.
func restrictCalls(network bool) error {
	const (
		load, equal, atLeast  = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, unix.BPF_JMP | unix.BPF_JEQ, unix.BPF_JMP | unix.BPF_JGE
		number, arch, domain  = 0, 4, 16 // offsets in seccomp_data
		firstNumberOfOtherABI = 0x40000000
	)
	refuse := unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EACCES)}
	permit := unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW}
	native := uint32(unix.AUDIT_ARCH_X86_64)
	if runtime.GOARCH == "arm64" {
		native = unix.AUDIT_ARCH_AARCH64
	}
	filter := []unix.SockFilter{
		{Code: load, K: arch}, {Code: equal, K: native, Jt: 1}, refuse,
		{Code: load, K: number}, {Code: atLeast, K: firstNumberOfOtherABI, Jf: 1}, refuse,
		{Code: equal, K: unix.SYS_IO_URING_SETUP, Jf: 1}, refuse,
		{Code: equal, K: unix.SYS_TRUNCATE, Jf: 1}, refuse,
		{Code: equal, K: unix.SYS_SOCKET, Jt: 1}, permit,
	}
	if network {
		filter = append(filter, unix.SockFilter{Code: load, K: domain}, unix.SockFilter{Code: equal, K: unix.AF_UNIX, Jt: 1}, permit)
	}
	filter = append(filter, refuse)
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if _, _, errno := unix.RawSyscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(&program))); errno != 0 {
		return errno
	}
	return nil
}
