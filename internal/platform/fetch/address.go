package fetch

import (
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"
)

// reserved holds the ranges that look global to net/netip and are not, or that
// carry an IPv4 address which may be private.
var reserved = sync.OnceValue(func() (ranges []netip.Prefix) {
	for _, r := range []string{
		"0.0.0.0/8", "100.64.0.0/10", "168.63.129.16/32", "192.0.0.0/24", "192.0.2.0/24", "192.88.99.0/24", "198.18.0.0/15",
		"198.51.100.0/24", "203.0.113.0/24", "240.0.0.0/4", "2001::/23", "2001:db8::/32", "2002::/16", "3fff::/20",
	} {
		ranges = append(ranges, netip.MustParsePrefix(r))
	}
	return ranges
})

// Public reports whether the address belongs to the public internet.
func Public(addr netip.Addr) bool {
	addr = addr.Unmap().WithZone("")
	if netip.MustParsePrefix("64:ff9b::/96").Contains(addr) { // NAT64
		addr = netip.AddrFrom4([4]byte(addr.AsSlice()[12:]))
	}
	if addr.Is6() && !netip.MustParsePrefix("2000::/3").Contains(addr) {
		return false
	}
	return addr.IsGlobalUnicast() && !addr.IsPrivate() &&
		!slices.ContainsFunc(reserved(), func(r netip.Prefix) bool { return r.Contains(addr) })
}

// listed reports whether hostPort is in the list, with its port or without one.
func listed(hosts []string, hostPort string) bool {
	host, _, _ := net.SplitHostPort(hostPort)
	return slices.ContainsFunc(hosts, func(entry string) bool {
		return strings.EqualFold(entry, hostPort) || strings.EqualFold(strings.Trim(entry, "[]"), host)
	})
}
