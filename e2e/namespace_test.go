//go:build integration && linux && !race

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// isolate runs a test again in network and mount namespaces of its own, where it is root
// and has only loopback. It returns true there. Outside it returns false, once that run has passed.
func isolate(t *testing.T) (inside bool) {
	if os.Getenv(binDirVariable) != "" {
		t.Setenv("PATH", os.Getenv("PATH")+":/usr/sbin")
		configure(t, "mount --make-rprivate / && ip link set lo up")
		return true
	}
	watchSources()
	if out, err := inNamespaces("sh", "-c", "PATH=$PATH:/usr/sbin; ip link && nft list tables").CombinedOutput(); err != nil {
		require.Empty(t, os.Getenv("CI"), "%v: %s", err, out)
		t.Skipf("this needs user namespaces, iproute2 and nftables: %v: %s", err, out)
	}
	test := inNamespaces(os.Args[0], "-test.run", "^"+t.Name()+"$", "-test.v", "-test.timeout", (5 * patience).String())
	test.Env = append(os.Environ(), binDirVariable+"="+binDir)
	out, err := test.CombinedOutput()
	require.NoError(t, err, "%s", out)
	require.Contains(t, string(out), "--- PASS: "+t.Name())
	t.Logf("%s", out)
	return false
}

func inNamespaces(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	return cmd
}

func configure(t *testing.T, lines ...string) {
	t.Helper()
	out, err := exec.Command("sh", "-ec", strings.Join(lines, "\n")).CombinedOutput()
	require.NoError(t, err, "%s", out)
}

// becomeHost gives an isolated test's machine an address, and a name for it.
func becomeHost(t *testing.T, name, ip string) {
	hosts := filepath.Join(t.TempDir(), "hosts")
	require.NoError(t, os.WriteFile(hosts, []byte(ip+" "+name+"\n"), 0o600))
	configure(t,
		// Chromium takes loopback for 127.0.0.1 alone. Both ends of this cable stay in the namespace.
		"ip link add near up type veth peer name far",
		"ip link set far up",
		"ip address add "+ip+" dev near",
		"mount --bind '"+hosts+"' /etc/hosts")
}

// blockUDP silently drops an isolated test's UDP, but for what passes between signald's relay ports.
func blockUDP(t *testing.T) {
	configure(t,
		"echo 32768 49151 > /proc/sys/net/ipv4/ip_local_port_range",
		"nft add table inet school",
		"nft add chain inet school input '{ type filter hook input priority 0; }'",
		"nft add rule inet school input udp sport 49152-65535 udp dport 49152-65535 accept",
		"nft add rule inet school input meta l4proto udp drop")
}
