package mdns

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"golang.org/x/net/dns/dnsmessage"
)

// IsLocal reports whether host is a name that multicast DNS serves.
func IsLocal(host string) bool { return strings.HasSuffix(canonical(host), ".local.") }

// Resolve returns the address of a .local host. It asks until ctx ends.
func Resolve(ctx context.Context, host string) (netip.Addr, error) {
	name := canonical(host)
	heard, err := query(ctx, name, dnsmessage.TypeA, func(r *records) bool { return r.hosts[name].IsValid() })
	if err == nil && !heard.hosts[name].IsValid() {
		err = fmt.Errorf("nothing on this network answers to the name %s", host)
	}
	return heard.hosts[name], err
}

// Service is one device that offers a service.
type Service struct {
	Host string // such as "line-us.local"
	Addr netip.AddrPort
}

// Browse returns the devices that offer a service, such as
// "_lineus._tcp.local", sorted by name. It listens until ctx ends.
func Browse(ctx context.Context, service string) ([]Service, error) {
	name := canonical(service)
	heard, err := query(ctx, name, dnsmessage.TypePTR, func(*records) bool { return false })
	var found []Service
	for _, instance := range slices.Sorted(maps.Keys(heard.instances)) {
		if i := heard.instances[instance]; strings.HasSuffix(instance, "."+name) {
			addr := netip.AddrPortFrom(cmp.Or(heard.hosts[i.host], i.sender), i.port)
			found = append(found, Service{strings.TrimSuffix(i.host, "."), addr})
		}
	}
	return found, err
}

type instance struct {
	host   string
	port   uint16
	sender netip.Addr
}

// records are the answers heard so far, by canonical name.
type records struct {
	hosts     map[string]netip.Addr
	instances map[string]instance
}

func newRecords() *records { return &records{map[string]netip.Addr{}, map[string]instance{}} }

// add takes the answers from a packet. Anything else on the network is ignored.
func (r *records) add(data []byte, sender netip.Addr) {
	var message dnsmessage.Message
	if message.Unpack(data) != nil || !message.Response {
		return
	}
	for _, record := range append(message.Answers, message.Additionals...) {
		if record.Header.TTL == 0 { // a goodbye
			continue
		}
		name := canonical(record.Header.Name.String())
		switch body := record.Body.(type) {
		case *dnsmessage.AResource:
			r.hosts[name] = netip.AddrFrom4(body.A)
		case *dnsmessage.SRVResource:
			r.instances[name] = instance{canonical(body.Target.String()), body.Port, sender}
		}
	}
}
