// Package mdns finds hosts and services on the local network by multicast DNS
// (RFC 6762 and 6763), over IPv4 and with no help from the system.
package mdns

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/dns/dnsmessage"
	"golang.org/x/net/ipv4"

	"github.com/devicemcp/devicemcp/shared/rescue"
)

const resendEvery = 400 * time.Millisecond // Wi-Fi loses multicast freely

var group = &net.UDPAddr{IP: net.IPv4(224, 0, 0, 251), Port: 5353}

// query keeps asking on every interface until ctx ends or enough says so.
// enough is given all that has been heard.
func query(ctx context.Context, name string, kind dnsmessage.Type, enough func(*records) bool) (*records, error) {
	heard := newRecords()
	question, err := pack(name, kind)
	if err != nil {
		return heard, err
	}
	interfaces, err := net.Interfaces()
	if err != nil {
		return heard, err
	}
	interfaces = slices.DeleteFunc(interfaces, func(i net.Interface) bool {
		return i.Flags&net.FlagUp == 0 || i.Flags&net.FlagMulticast == 0
	})
	own, err := net.ListenUDP("udp4", nil)
	if err != nil {
		return heard, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	// A responder should answer our own port, but small ones only answer the group.
	packets := make(chan packet)
	receive(ctx, own, packets)
	for _, i := range interfaces {
		if shared, err := net.ListenMulticastUDP("udp4", &i, group); err == nil {
			receive(ctx, shared, packets)
		}
	}

	if err := send(own, interfaces, question); err != nil {
		return heard, err
	}
	resend := time.NewTicker(resendEvery)
	defer resend.Stop()
	for {
		select {
		case <-ctx.Done():
			return heard, nil
		case <-resend.C:
			_ = send(own, interfaces, question) // one has gone out, and may yet be answered
		case p := <-packets:
			heard.add(p.data, p.from)
			if enough(heard) {
				return heard, nil
			}
		}
	}
}

func pack(name string, kind dnsmessage.Type) ([]byte, error) {
	n, err := dnsmessage.NewName(name)
	if err != nil {
		return nil, err
	}
	message := dnsmessage.Message{Questions: []dnsmessage.Question{{Name: n, Type: kind, Class: dnsmessage.ClassINET}}}
	return message.Pack()
}

// send fails only if no interface took the question.
func send(conn *net.UDPConn, interfaces []net.Interface, question []byte) error {
	out := ipv4.NewPacketConn(conn)
	_ = out.SetMulticastTTL(255) // the RFC's wish; the default works too
	sent, failure := false, errors.New("no network interface can send multicast")
	for _, i := range interfaces {
		err := out.SetMulticastInterface(&i)
		if err == nil {
			_, err = conn.WriteToUDP(question, group)
		}
		if err != nil {
			failure = err
		}
		sent = sent || err == nil
	}
	if sent {
		return nil
	}
	return failure
}

type packet struct {
	data []byte
	from netip.Addr
}

// receive passes on what arrives until ctx ends, and then closes conn.
func receive(ctx context.Context, conn *net.UDPConn, packets chan<- packet) {
	context.AfterFunc(ctx, func() { conn.Close() })
	rescue.Go(func() {
		for {
			data := make([]byte, 9000)
			n, from, err := conn.ReadFromUDPAddrPort(data)
			if err != nil {
				return
			}
			select {
			case packets <- packet{data[:n], from.Addr().Unmap()}:
			case <-ctx.Done():
			}
		}
	})
}

// canonical returns a name in lower case with its final dot.
func canonical(name string) string { return strings.ToLower(strings.TrimSuffix(name, ".")) + "." }
