package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/devicemcp/devicemcp/trimblex9/internal/settings"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/scannersim"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/world"
)

var simCommand = command{
	Name: "sim", Usage: "[--listen ADDRESS]", Run: runSim,
	Summary: "Serve a simulated scanner, as the SCANNER_SIM_ settings describe, until Ctrl-C.",
}

func runSim(ctx context.Context, inv *invocation) error {
	address := inv.Flags.String("listen", "127.0.0.1:34567", "where to listen; port 0 takes a free one")
	if _, err := inv.Parse(0, 0); err != nil {
		return err
	}
	s, err := inv.Settings()
	if err != nil {
		return err
	}
	sim, err := scannersim.Listen(*address, simOptions(s))
	if err != nil {
		return err
	}
	defer sim.Close()
	fmt.Fprintf(inv.Stdout, "SCANNER_BASE=%s\n", sim.URL)
	<-ctx.Done()
	return nil
}

func simOptions(s *settings.Settings) scannersim.Options {
	usual := "room"
	if s.Mock == "bridge" {
		usual = "house"
	}
	return scannersim.Options{World: world.Named(cmp.Or(s.SimWorld, usual)), Speed: s.SimSpeed, Density: s.SimDensity}
}
