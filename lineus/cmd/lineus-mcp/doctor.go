package main

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"strings"
	"time"

	"github.com/devicemcp/devicemcp/lineus/internal/device"
	"github.com/devicemcp/devicemcp/lineus/internal/device/driver"
	"github.com/devicemcp/devicemcp/lineus/internal/device/mdns"
	"github.com/devicemcp/devicemcp/lineus/internal/settings"
	"github.com/devicemcp/devicemcp/shared/cli"
)

const browseTime = 2 * time.Second

func checks(ctx context.Context, s *settings.Settings) []cli.Check {
	if s.Link.StateDir == "" { // the report on the settings says why
		return nil
	}
	all := []cli.Check{checkState(string(s.Link.StateDir)), checkArm(ctx, s)}
	addr, err := netip.ParseAddr(s.Link.Host)
	onThisMachine := s.Link.Mock || s.Link.Host == "localhost" || err == nil && addr.IsLoopback()
	if !onThisMachine {
		all = append(all, browse(ctx))
	}
	return all
}

func checkState(dir string) cli.Check {
	var probe string
	err := os.MkdirAll(dir, 0o700)
	if err == nil {
		probe, err = os.MkdirTemp(dir, "doctor")
	}
	if err == nil {
		err = os.Remove(probe)
	}
	if err != nil {
		return cli.Check{Name: "jobs", Detail: err.Error(), Fix: "set LINEUS_STATE_DIR to a folder that can be written"}
	}
	return cli.Check{Name: "jobs", Detail: "they are saved in " + dir}
}

func checkArm(ctx context.Context, s *settings.Settings) cli.Check {
	st, err := device.Open(s.Link, s.Arm)
	if err != nil {
		return cli.Check{Name: "arm", Detail: err.Error(), Fix: "allow listening on 127.0.0.1, or unset LINEUS_MOCK"}
	}
	defer st.Close(ctx)
	status, err := st.Driver.Status(ctx)
	for tries := 1; tries < 3 && errors.Is(err, driver.ErrHung); tries++ { // it may be slow to greet
		status, err = st.Driver.Status(ctx)
	}
	switch {
	case errors.Is(err, driver.ErrBusy):
		return cli.Check{Name: "arm", Detail: err.Error()}
	case errors.Is(err, driver.ErrHung):
		return cli.Check{
			Name:   "arm",
			Detail: driver.ErrHung.Error(),
			Fix:    "close any other app that is connected to it, or else switch it off and on",
		}
	case err != nil:
		return cli.Check{
			Name:   "arm",
			Detail: err.Error(),
			Fix:    "switch the arm on and set LINEUS_HOST, or set LINEUS_MOCK=1 to use the simulator",
		}
	case s.Link.Mock:
		return cli.Check{Name: "arm", Detail: "the simulator answers: " + status.Banner}
	}
	return cli.Check{Name: "arm", Detail: s.Link.Address() + " answers: " + status.Banner}
}

func browse(ctx context.Context) cli.Check {
	ctx, cancel := context.WithTimeout(ctx, browseTime)
	defer cancel()
	found, err := mdns.Browse(ctx, "_lineus._tcp.local")
	var names []string
	for _, arm := range found {
		names = append(names, fmt.Sprintf("%q at %v", arm.Host, arm.Addr))
	}
	detail := strings.Join(names, ", ")
	if err != nil {
		detail = "could not look: " + err.Error()
	} else if len(found) == 0 {
		detail = "none announces itself"
	}
	return cli.Check{Name: "arms on this network", Detail: detail}
}
