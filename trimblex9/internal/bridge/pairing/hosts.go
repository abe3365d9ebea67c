package pairing

import (
	"cmp"
	"net"
	"net/url"
	"slices"
	"strings"
)

// Hosts returns this computer's IPv4 addresses, those that a phone is likeliest to reach first.
// scannerURL tells which link leads to the scanner.
func Hosts(scannerURL string) []string {
	var links []link
	interfaces, _ := net.Interfaces() // with none, the caller asks for a host
	for _, i := range interfaces {
		addresses, _ := i.Addrs()
		for _, address := range addresses {
			if network, ok := address.(*net.IPNet); ok && i.Flags&net.FlagRunning != 0 {
				links = append(links, link{i.Name, network})
			}
		}
	}
	var scanner net.IP
	if u, err := url.Parse(scannerURL); err == nil {
		scanner = net.ParseIP(u.Hostname())
	}
	return likeliest(links, scanner)
}

// link is one address of a network interface.
type link struct {
	name    string
	network *net.IPNet
}

func likeliest(links []link, scanner net.IP) (hosts []string) {
	slices.SortStableFunc(links, func(a, b link) int { return cmp.Compare(a.rank(scanner), b.rank(scanner)) })
	for _, l := range links {
		if ip := l.network.IP; ip.To4() != nil && ip.IsGlobalUnicast() {
			hosts = append(hosts, ip.String())
		}
	}
	return hosts
}

// rank puts Wi-Fi first, then cables, then the scanner's cable, then tunnels and virtual networks.
func (l link) rank(scanner net.IP) int {
	named := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(strings.ToLower(l.name), p) })
	}
	switch {
	case named("wl", "wi-fi"):
		return 0
	case l.network.Contains(scanner):
		return 2
	case named("en", "eth", "usb"):
		return 1
	}
	return 3
}
