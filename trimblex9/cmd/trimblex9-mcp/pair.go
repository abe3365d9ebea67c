package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/skip2/go-qrcode"

	"github.com/devicemcp/devicemcp/shared/cli"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api/bridgeclient"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api/route"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/pairing"
	"github.com/devicemcp/devicemcp/trimblex9/internal/settings"
)

// phoneFlags are those of bridge pair, phones and unpair.
type phoneFlags struct {
	bridge, name, role, host string
}

func (f *phoneFlags) declare(inv *invocation) {
	inv.Flags.StringVar(&f.bridge, "bridge", "", "the running bridge, if not at BRIDGE_ADDR, such as https://pi:8795")
	inv.Flags.StringVar(&f.name, "name", "", "pair: the name under which the phone approves and signs")
	inv.Flags.StringVar(&f.role, "role", string(api.Operator), "pair: operator, or viewer to only watch")
	inv.Flags.StringVar(&f.host, "host", "", "pair: the name or address by which the phone reaches the bridge")
}

// phoneAdmin asks the running bridge, as its operator.
type phoneAdmin struct {
	phoneFlags
	settings *settings.Settings
	out      io.Writer
}

func (a phoneAdmin) client() (bridgeclient.Client, error) {
	s := a.settings
	base := a.bridge
	if base == "" {
		base = "http://" + reachable(s.Addr)
		if s.TLSCert != "" {
			base = "https://" + reachable(s.Addr)
		}
	}
	secret := s.PersonToken
	if secret == "" {
		text, err := os.ReadFile(filepath.Join(filepath.Dir(string(s.Tokens)), "operator.token"))
		if err != nil {
			return bridgeclient.Client{}, fmt.Errorf("%w; run 'bridge init', or set SCANNER_PERSON_TOKEN", err)
		}
		secret = strings.TrimSpace(string(text))
	}
	return bridgeclient.New(strings.TrimSuffix(strings.TrimRight(base, "/"), "/v1")+"/v1", secret), nil
}

// reachable turns an address that is listened on into one that this computer can dial.
func reachable(address string) string {
	host, port, err := net.SplitHostPort(address)
	if err == nil && (host == "" || net.ParseIP(host).IsUnspecified()) {
		return net.JoinHostPort("127.0.0.1", port)
	}
	return address
}

func askBridge[T any](ctx context.Context, a phoneAdmin, to bridgeclient.Route, body any) (reply T, err error) {
	client, err := a.client()
	if err != nil {
		return reply, err
	}
	got, err := bridgeclient.Call[T](ctx, client, to, body)
	if _, refused := errors.AsType[*bridgeclient.Refusal](err); err != nil && !refused {
		err = fmt.Errorf("%w; start it with 'trimblex9-mcp bridge', or give its address with --bridge", err)
	}
	return got.Value, err
}

func (a phoneAdmin) pair(ctx context.Context) error {
	hosts := pairing.Hosts(a.settings.Base)
	if a.host != "" {
		hosts = []string{a.host}
	}
	request := api.PairingRequest{Name: a.name, Role: api.Role(a.role), Hosts: hosts}
	if bound := boundHost(a.settings.PhoneAddr); bound != "" {
		request.Hosts = append(slices.Clone(hosts), bound)
	}
	offer, err := askBridge[api.Pairing](ctx, a, bridgeclient.To(route.OfferPairing), request)
	if err != nil {
		return err
	}
	if bound := boundHost(offer.Address); bound != "" {
		hosts = []string{cmp.Or(a.host, bound)}
	}
	if len(hosts) == 0 {
		return errors.New("this computer is on no network that a phone could join; connect it, or give --host")
	}
	_, port, _ := net.SplitHostPort(offer.Address) // it is a listener's
	return a.showOffer(offer, "https://"+net.JoinHostPort(hosts[0], port)+"/ui/#pair="+offer.Code, hosts[1:])
}

// boundHost returns the host of an address that is listened on, or "" if that is every host.
func boundHost(address string) string {
	host, _, _ := net.SplitHostPort(address) // a bad one is refused where it is listened on
	if net.ParseIP(host).IsUnspecified() {
		return ""
	}
	return host
}

func (a phoneAdmin) showOffer(offer api.Pairing, link string, otherHosts []string) error {
	code, err := qrcode.New(link, qrcode.Low)
	if err != nil {
		return err
	}
	for line := range strings.Lines(code.ToSmallString(false)) {
		line = strings.TrimSuffix(line, "\n")
		if cli.IsTerminal(a.out) {
			line = "\x1b[97;40m" + line + "\x1b[0m" // its blocks are the light squares, whatever the theme
		}
		fmt.Fprintln(a.out, line)
	}
	fmt.Fprintf(a.out, "%s\n\n", link)
	fmt.Fprintf(a.out, "Scan it with a phone on this network within %d minutes. ", offer.LifeS/60)
	fmt.Fprintf(a.out, "It signs one phone in, as %q (%s).\n", offer.Name, offer.Role)
	fmt.Fprintln(a.out, "If the browser warns about the certificate, go on only if its SHA-256 fingerprint is")
	fmt.Fprintln(a.out, offer.Fingerprint)
	if len(otherHosts) > 0 {
		fmt.Fprintf(a.out, "If the page does not open, try --host with one of: %s\n", strings.Join(otherHosts, ", "))
	}
	return nil
}

func (a phoneAdmin) list(ctx context.Context) error {
	phones, err := askBridge[[]api.Phone](ctx, a, bridgeclient.To(route.Phones), nil)
	if err != nil {
		return err
	}
	if len(phones) == 0 {
		fmt.Fprintln(a.out, "No phone is paired.")
	}
	table := tabwriter.NewWriter(a.out, 0, 0, 2, ' ', 0)
	for _, p := range phones {
		when := p.PairedAt.Local().Format(time.DateTime)
		fmt.Fprintf(table, "%s\t%s\tpaired by %s at %s\n", p.Name, p.Role, p.PairedBy, when)
	}
	return table.Flush()
}

func (a phoneAdmin) unpair(ctx context.Context, name string) error {
	phones, err := askBridge[[]api.Phone](ctx, a, bridgeclient.To(route.Phones), nil)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(phones, func(p api.Phone) bool { return strings.EqualFold(p.Name, name) })
	if i < 0 {
		return fmt.Errorf("no paired phone is called %q; 'bridge phones' lists them", name)
	}
	if _, err := askBridge[struct{}](ctx, a, bridgeclient.To(route.Unpair, phones[i].PhoneID), nil); err != nil {
		return err
	}
	fmt.Fprintf(a.out, "Unpaired %s. Any permission that it gave holds until it is revoked.\n", phones[i].Name)
	return nil
}
